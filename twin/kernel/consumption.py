"""Known orders replace some of the demand that is drawn."""

from twin.kernel.compiler import compiled
from twin.kernel.quantities import SMALLEST_ORDER, round_up
from twin.kernel.records import DemandTerms, State
from twin.kernel.rounding import without_bias


@compiled
def unconsumed(state: State, demand: DemandTerms, units: float) -> float:
    """What this week's known orders leave of a line that has been drawn.

    It is rounded to its route's multiple without bias, since raising it would undo their effect.
    """
    while state.consumption[demand.week].end <= state.clock.now:
        demand.week += 1
    left = state.consumption[demand.week].factor
    multiple = state.routes[demand.first_route].multiple
    if left == 1 or multiple == 0 or units < SMALLEST_ORDER:
        return left * units
    count = left * round_up(units, multiple) / multiple
    return multiple * without_bias(state, demand.week_rounding, count)
