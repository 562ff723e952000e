"""The price of what a customer orders now."""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import DemandTerms, State
from twin.kernel.storage import NONE


@compiled
def _price_factor(state: State, demand: DemandTerms) -> float:
    if demand.price_step == NONE:
        return 1.0
    while state.price_steps[demand.price_step].end <= state.clock.now:
        demand.price_step += 1
    return state.price_steps[demand.price_step].factor


@inlined
def price_now(state: State, demand: DemandTerms) -> float:
    """That of the terms, times their profile's factor."""
    price = state.routes[demand.first_route].price
    return price * _price_factor(state, demand) if state.clock.has_price_steps else price
