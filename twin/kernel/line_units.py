"""How many units a customer's line is for."""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.consumption import unconsumed
from twin.kernel.quantities import SMALLEST_ORDER, round_up
from twin.kernel.records import DemandTerms, State
from twin.kernel.rounding import scaled
from twin.kernel.storage import NONE
from twin.kernel.streams import draw


@inlined
def as_ordered(state: State, demand: DemandTerms, units: float, factor: float) -> float:
    """The units after a factor on demand: whole if they must be, and raised to their multiple."""
    units = scaled(state, demand.rounding, demand.whole, units, factor)
    if demand.multiple > 0 and units >= SMALLEST_ORDER:
        return round_up(units, demand.multiple)
    return units


@inlined
def as_drawn(state: State, demand: DemandTerms, units: float, factor: float) -> float:
    """As `as_ordered`, for a random line, which its order may lack and known orders replace."""
    if demand.inclusion != NONE:
        units *= draw(state, demand.inclusion)
    units = as_ordered(state, demand, units, factor)
    if demand.week != NONE:
        return unconsumed(state, demand, units)
    return units


@compiled
def _shaped(state: State, demand: DemandTerms, units: float) -> float:
    factor = 1.0
    if demand.step != NONE:
        while state.steps[demand.step].end <= state.clock.now:
            demand.step += 1
        factor = state.steps[demand.step].factor
    return as_drawn(state, demand, units, factor)


@inlined
def draw_units(state: State, demand: DemandTerms) -> float:
    """The units of the next random line, or 0 if its order has none."""
    units = draw(state, demand.quantity)
    if demand.is_as_drawn and demand.step == NONE:
        return units
    return _shaped(state, demand, units)
