"""Reads cumulative demand off a DemandCurve."""

from twin.kernel.compiler import inlined
from twin.kernel.records import DemandCurve, State


@inlined
def steps_begun(curve: DemandCurve, tick: int) -> int:
    """How many of the curve's steps begin before a tick."""
    return max(tick - curve.origin + curve.step - 1, 0) // curve.step


@inlined
def units_at(state: State, curve: DemandCurve, steps: float) -> float:
    """The units of so many steps, and of a part of the next in proportion."""
    steps = min(max(steps, 0.0), float(curve.count))
    whole = int(steps)
    before = state.curve_units[curve.first + whole]
    return before + (steps - whole) * (state.curve_units[curve.first + whole + 1] - before)


@inlined
def units_before(state: State, curve: DemandCurve, tick: int) -> float:
    """The units that are ordered before a tick."""
    if curve.is_steady:
        return state.curve_units[curve.first + min(steps_begun(curve, tick), curve.count)]
    return units_at(state, curve, (tick - curve.origin) / curve.step)


@inlined
def units_spread_by(state: State, curve: DemandCurve, tick: int) -> float:
    """As `days_of_cover` counts them: a steady order is spread over the interval before it."""
    steps = (tick - curve.origin) / curve.step
    return units_at(state, curve, steps + 1 if curve.is_steady else steps)
