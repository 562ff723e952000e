"""A MILP as matrices, so that a search can change it and solve parts without Pyomo's overhead."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

TOLERANCE = 1e-6
"""A value this near a whole number, or a bound, counts as on it."""


class Inequalities(NamedTuple):
    """The rows `matrix` @ x ≥ `low`.

    Attributes:
        matrix: A row for each inequality, and a column for each of the program's.
        low: Each row's lower bound.
    """

    matrix: sparse.csr_array
    low: np.ndarray


@dataclass(frozen=True)
class Program:
    """Minimises `cost` @ x + `offset`.

    Attributes:
        cost: What a unit of each column costs.
        offset: The cost that no column changes.
        matrix: The constraints, which are `row_low` ≤ `matrix` @ x ≤ `row_high`.
        row_low: Each row's lower bound, or minus infinity.
        row_high: Each row's upper bound, or infinity.
        low: Each column's lower bound.
        high: Each column's upper bound.
        is_integer: Whether each column must be a whole number.
        first_cut: The rows from this one on are cuts, which only tighten the relaxation.
    """

    cost: np.ndarray
    offset: float
    matrix: sparse.csc_array
    row_low: np.ndarray
    row_high: np.ndarray
    low: np.ndarray
    high: np.ndarray
    is_integer: np.ndarray
    first_cut: int

    def objective(self, values: np.ndarray) -> float:
        """What a solution costs."""
        return float(self.cost @ values + self.offset)

    def fractional(self, values: np.ndarray) -> np.ndarray:
        """The numbers of the integer columns whose values aren't whole."""
        is_off = np.abs(values - values.round()) > TOLERANCE
        return np.flatnonzero(self.is_integer & is_off)

    def rounded(self, values: np.ndarray) -> np.ndarray:
        """The values, with those of the integer columns made exactly whole."""
        return np.where(self.is_integer, values.round(), values)

    def with_cuts(self, cuts: Inequalities) -> "Program":
        """The program with further cuts."""
        unbounded = np.full(len(cuts.low), np.inf)
        return replace(
            self,
            matrix=sparse.vstack([self.matrix, cuts.matrix], "csc"),
            row_low=np.append(self.row_low, cuts.low),
            row_high=np.append(self.row_high, unbounded),
        )

    def without_slack_cuts(self, values: np.ndarray) -> "Program":
        """The program with only those cuts that bind at a solution of its relaxation."""
        slack = self.matrix @ values - self.row_low
        is_slack = slack > TOLERANCE * (1 + self.row_low)
        is_slack[: self.first_cut] = False
        kept = np.flatnonzero(~is_slack)
        return replace(
            self,
            matrix=self.matrix[kept],
            row_low=self.row_low[kept],
            row_high=self.row_high[kept],
        )

    def part(self, free: np.ndarray, values: np.ndarray) -> "Program":
        """What is left to choose when only some columns may change.

        Args:
            free: Whether each column may change.
            values: A value for every column. Those that aren't free keep theirs.

        Returns:
            A program of the free columns, whose `offset` includes the cost of the others. Rows
            with no free column are dropped unchecked, and so are cuts with no free integer column.
            A cap on a single column becomes its bound.
        """
        fixed = np.where(free, 0, values)
        used = self.matrix @ fixed
        row_low = self.row_low - used
        row_high = self.row_high - used
        matrix = self.matrix[:, np.flatnonzero(free)].tocsr()
        is_integer = self.is_integer[free]

        caps = _caps(matrix, row_low)
        low = self.low[free]
        high = _capped(self.high[free], matrix, caps, row_high)

        is_needed = np.diff(matrix.indptr) > 0
        is_needed[caps] = False
        cuts = matrix[self.first_cut :]
        is_needed[self.first_cut :] = abs(cuts) @ is_integer > 0
        rows = np.flatnonzero(is_needed)
        return Program(
            cost=self.cost[free],
            offset=self.objective(fixed),
            matrix=matrix[rows].tocsc(),
            row_low=row_low[rows],
            row_high=row_high[rows],
            low=low,
            high=_without_rounding_error(high, low, is_integer),
            is_integer=is_integer,
            first_cut=int(np.searchsorted(rows, self.first_cut)),
        )

    def with_part(self, free: np.ndarray, values: np.ndarray, part: np.ndarray) -> np.ndarray:
        """The `values`, with a solution of the `part` in place of those of the `free` columns."""
        joined = values.copy()
        joined[free] = np.where(self.is_integer[free], part.round(), part)
        return joined


def _caps(matrix: sparse.csr_array, row_low: np.ndarray) -> np.ndarray:
    """The rows that say no more than that one column is at most so much."""
    has_one_entry = np.diff(matrix.indptr) == 1
    rows = np.flatnonzero(has_one_entry & (row_low == -np.inf))
    coefficients = matrix.data[matrix.indptr[rows]]
    return np.asarray(rows[coefficients > 0])


def _capped(
    high: np.ndarray, matrix: sparse.csr_array, caps: np.ndarray, row_high: np.ndarray
) -> np.ndarray:
    """Upper bounds that allow no more than the rows `caps` do."""
    entries = matrix.indptr[caps]
    most = row_high[caps] / matrix.data[entries]
    capped = high.copy()
    np.minimum.at(capped, matrix.indices[entries], most)
    return capped


def _without_rounding_error(
    high: np.ndarray, low: np.ndarray, is_integer: np.ndarray
) -> np.ndarray:
    """An upper bound that is a hair below a whole number, or below `low`, moves up to it."""
    is_feasible = high > low - TOLERANCE
    continuous = np.where(is_feasible, np.maximum(high, low), high)
    return np.where(is_integer, np.floor(high + TOLERANCE), continuous)
