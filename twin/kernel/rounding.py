"""Keeps the amounts of a whole product whole."""

import numpy as np

from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Rounding, State
from twin.kernel.ties import fraction_for


@inlined
def _margin(count: float) -> float:
    """How far from a whole number is still that number. A large one carries a larger error."""
    return 1e-9 + 1e-14 * count


@inlined
def whole_up(count: float) -> float:
    """The least whole number that is as much."""
    return float(np.ceil(count - _margin(count)))


@inlined
def whole_down(count: float) -> float:
    """The greatest whole number that is no more."""
    return float(np.floor(count + _margin(count)))


@compiled
def without_bias(state: State, rounding: Rounding, units: float) -> float:
    """Rounds up or down, and carries the difference over to the next amount.

    The carry starts at random, so each amount is right on average, and their sum within a unit.
    """
    below = whole_down(units)
    if below == whole_up(units):
        return below
    so_far = fraction_for(state, rounding.key) + rounding.carry
    rounded = below + 1 if so_far + (units - below) >= 1 else below
    rounding.carry += units - rounded
    return rounded


@inlined
def scaled(state: State, rounding: Rounding, is_whole: bool, units: float, factor: float) -> float:
    """The units after a yield, a loss or a factor on demand."""
    exact = units * factor
    if is_whole and exact != np.floor(exact):
        return without_bias(state, rounding, exact)
    return exact
