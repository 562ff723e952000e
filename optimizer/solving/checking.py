"""Holds a solution against every row and bound of its program.

The solver's word isn't enough. HiGHS drops coefficients under 1e-9 with only a warning, and a
binary that it takes for 0 may be 1e-6, which a large coefficient turns into a real amount.
"""

from typing import Literal, NamedTuple

import numpy as np

import twin
from optimizer.solving.program import TOLERANCE, Program

Kind = Literal["row", "bound", "integrality"]


class Violation(NamedTuple):
    """Something that a solution breaks.

    Attributes:
        kind: A `row`, a column's `bound`, or a column's `integrality`.
        number: That of the row or the column.
        amount: By how much it is broken.
    """

    kind: Kind
    number: int
    amount: float


def violations(program: Program, values: np.ndarray) -> list[Violation]:
    """All that a solution breaks by more than rounding explains.

    Args:
        program: The program as it was posed, whatever the solver made of it.
        values: A value for each column.

    Returns:
        The broken rows, bounds and integralities, in that order. A row or a bound may be off by a
        millionth of 1 plus the size of its terms.
    """
    activity = program.matrix @ values
    row_excess = np.maximum(program.row_low - activity, activity - program.row_high)
    row_size = abs(program.matrix) @ np.abs(values)
    bound_excess = np.maximum(program.low - values, values - program.high)
    fraction = np.abs(values - program.rounded(values))
    return [
        *_beyond_tolerance("row", row_excess, row_size),
        *_beyond_tolerance("bound", bound_excess, np.abs(values)),
        *_beyond_tolerance("integrality", fraction, 0),
    ]


def _beyond_tolerance(kind: Kind, excess: np.ndarray, size: np.ndarray | float) -> list[Violation]:
    # NaN compares as false, so it counts as broken.
    holds = excess <= TOLERANCE * (1 + size)
    broken = np.flatnonzero(~holds).tolist()
    return [Violation(kind, number, float(excess[number])) for number in broken]


def check(program: Program, values: np.ndarray) -> None:
    """Refuses a solution that has any `violations`.

    Args:
        program: The program as it was posed.
        values: A value for each column.

    Raises:
        InputError: If the solution breaks a row, a bound or an integrality.
    """
    broken = violations(program, values)
    if broken:
        worst = max(each.amount for each in broken)
        raise twin.InputError(
            f"The solver's answer breaks {len(broken):,} of the model's limits, by up to "
            f"{worst:.3g}. Look for a figure that is far larger or smaller than the rest."
        )
