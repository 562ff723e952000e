"""What the sources of a buyer's routes have in stock for an order, for the rules that go by that.

Suppliers hold no stock. While an order is weighed, each source's `wanted` is what has been taken
of it so far, since two routes may share a source.
"""

import numpy as np

from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import (
    SMALLEST_ORDER,
    covers,
    free_units,
    order_size,
    part_of,
    plus,
    slack,
)
from twin.kernel.queues import queued_units
from twin.kernel.quotas import (
    end_of_priority,
    first_usable,
    give_whole,
    has_more_claim,
    set_portions,
)
from twin.kernel.records import Route, State
from twin.kernel.stocks import usable_units
from twin.kernel.storage import NONE


@inlined
def is_available(state: State, route: Route, units: float) -> bool:
    """Whether the route's source is a stock that could ship the units now, after its queue."""
    source = state.stocks[route.source]
    wanted = queued_units(source) + order_size(route, units)
    is_free_stock = source.supply == NONE and wanted < np.inf
    return is_free_stock and not route.shut and covers(source, wanted)


@inlined
def _best_available(state: State, first: int, end: int, units: float) -> int:
    """Of the routes of one priority that have the units, the one furthest below its share."""
    best = NONE
    for index in range(first, end):
        route = state.routes[index]
        if not is_available(state, route, units):
            continue
        if best == NONE or has_more_claim(state, route, state.routes[best], units):
            best = index
    return best


@compiled
def give_to_available(state: State, first: int, end: int, units: float) -> int:
    """Gives an order whole to a route of the best priority that has it in stock, or to NONE."""
    start = first_usable(state, first, end)
    while start < end:
        stop = end_of_priority(state, start, end)
        set_portions(state, start, stop, False)
        taker = _best_available(state, start, stop, units)
        if taker != NONE:
            give_whole(state, start, stop, taker, units)
            return taker
        start = first_usable(state, stop, end)
    return NONE


@compiled
def spare_units(state: State, route: Route) -> float:
    """What the source has for the route's buyer, beyond all that it owes. A backlog is negative."""
    source = state.stocks[route.source]
    if source.supply != NONE:
        return 0.0
    min_life = 0 if route.demand == NONE else state.demand[route.demand].min_life
    units = usable_units(state, source, min_life)
    if queued_units(source) < np.inf:
        # Those of this moment's orders that can't wait aren't owed yet.
        units -= queued_units(source)
    if free_units(source) < units - slack(source, units):
        units = free_units(source)
    return units - source.wanted - (source.reserve if route.lateral else 0.0)


@compiled
def offer_of(state: State, route: Route, wanted: float, room: float) -> float:
    """How much of an order could leave on the route now, if its buyer has so much `room`."""
    if route.shut:
        return 0.0
    spare = min(spare_units(state, route), room)
    units = part_of(state.stocks[route.source], route, order_size(route, wanted), spare)
    return units if min(units, spare) >= SMALLEST_ORDER else 0.0


@inlined
def _best_offer(
    state: State, first: int, end: int, wanted: float, room: float
) -> tuple[int, float]:
    """A route that has all that is wanted, or else some: the one furthest below its share."""
    best = NONE
    best_units = 0.0
    for index in range(first, end):
        route = state.routes[index]
        units = offer_of(state, route, wanted, room) if route.offered == 0 else 0.0
        if units == 0:
            continue
        has_all = plus(wanted, -units) == 0
        is_better = best == NONE or has_all
        if best != NONE and has_all == (plus(wanted, -best_units) == 0):
            is_better = has_more_claim(state, route, state.routes[best], wanted)
        if is_better:
            best = index
            best_units = units
    return best, best_units


@compiled
def take_offers(
    state: State, first: int, end: int, wanted: float, room: float, only_whole: bool
) -> float:
    """Sets what is `offered` on routes of one priority, the first of which must be usable.

    Returns the sum as multiples will raise it, which is within the `room`. Call `stop_weighing`
    afterwards.
    """
    set_portions(state, first, end, False)
    taken = 0.0
    left = wanted
    while left > 0:
        index, units = _best_offer(state, first, end, left, room - taken)
        rest = plus(left, -units)
        if index == NONE or (only_whole and rest > 0):
            break
        route = state.routes[index]
        give_whole(state, first, end, index, units)
        route.offered = min(units, left)
        state.stocks[route.source].wanted += units
        taken += units
        left = rest
    return taken


@inlined
def stop_weighing(state: State, first: int, end: int) -> None:
    """Clears what weighing an order has noted on a span of routes, except what is `offered`."""
    for index in range(first, end):
        route = state.routes[index]
        route.part = 0.0
        state.stocks[route.source].wanted = 0.0
