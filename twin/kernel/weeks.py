"""Notes each Monday what has been ordered so far, and what is forecast for the week."""

from twin.clock import NEVER
from twin.kernel.compiler import compiled
from twin.kernel.forecasts import WEEK, forecast_of_week
from twin.kernel.records import State


@compiled
def begin_week(state: State) -> None:
    """Fills a row of `weekly`: a cell for each row of demand, stock and forecaster, in turn."""
    clock = state.clock
    counts = state.counts
    place = clock.weeks * (counts.demand + counts.stocks + counts.forecasters)
    for index in range(counts.demand):
        units = 0.0
        for number in range(state.demand[index].first_route, state.demand[index].end_route):
            units += state.routes[number].ordered + state.routes[number].prompt
        state.weekly[place + index] = units
    place += counts.demand
    for index in range(counts.stocks):
        state.weekly[place + index] = state.stocks[index].ordered
    place += counts.stocks
    for index in range(counts.forecasters):
        forecaster = state.forecasters[index]
        state.weekly[place + index] = forecast_of_week(state, forecaster, clock.next_monday)
    clock.weeks += 1
    clock.next_monday += WEEK
    if clock.next_monday > clock.horizon:
        clock.next_monday = -NEVER
