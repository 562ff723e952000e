"""Finds the best of a buyer's routes, for the rules that send an order whole to one."""

import math

from twin.kernel.availability import spare_units
from twin.kernel.codes import Sourcing
from twin.kernel.compiler import compiled, inlined
from twin.kernel.landings import duty_at
from twin.kernel.quantities import SMALLEST_ORDER
from twin.kernel.records import Route, State
from twin.kernel.storage import NONE
from twin.kernel.ties import draw_for


@inlined
def seeks_best(sourcing: int) -> bool:
    """Whether a rule takes one route, whatever its priority."""
    return sourcing >= Sourcing.MOST_STOCK


@inlined
def _landed_cost(state: State, route: Route) -> float:
    """Of a good unit that is ordered now, with the duty of the day that it should arrive."""
    merit = state.merits[route.number]
    supply = state.stocks[route.source].supply
    price = merit.value if supply == NONE else state.supplies[supply].unit_cost
    cost = price / route.mean_yield + merit.carriage
    if route.landing == NONE:
        return cost
    arrival = state.clock.now + int(route.mean_lead_time)
    return cost + duty_at(state, state.landings[route.landing], price, arrival)


@compiled
def _distance_or_cost(state: State, route: Route, sourcing: int) -> float:
    if sourcing == Sourcing.CLOSEST:
        return state.merits[route.number].distance
    return _landed_cost(state, route)


@inlined
def _merit(state: State, route: Route, sourcing: int) -> float:
    """More is better. A route that chooses a mode is as good as the one that it would take."""
    if sourcing == Sourcing.MOST_STOCK:
        return spare_units(state, route)
    if not route.chooses:
        return -_distance_or_cost(state, route, sourcing)
    best = (math.inf, math.inf)
    freight = state.freight[route.number]
    for index in range(freight.first_mode, freight.end_mode):
        mode = state.routes[index]
        if not mode.bypassed:
            lateness = state.merits[index].late_time if sourcing == Sourcing.CHEAPEST else 0.0
            offer = (lateness, _distance_or_cost(state, mode, sourcing))
            if offer < best:
                best = offer
    return -best[1]


@inlined
def _wins_tie(state: State, route: Route, other: Route) -> bool:
    if route.priority != other.priority:
        return route.priority < other.priority
    return draw_for(state, route.names) < draw_for(state, other.names)


@compiled
def best_route(state: State, first: int, end: int, sourcing: int) -> int:
    """The best of a span that isn't bypassed, or NONE. One that is shut has no stock to give."""
    best = NONE
    most = 0.0
    for index in range(first, end):
        route = state.routes[index]
        if route.bypassed or (route.shut and sourcing == Sourcing.MOST_STOCK):
            continue
        merit = _merit(state, route, sourcing)
        is_better = best == NONE or merit > most
        if best != NONE and abs(merit - most) < SMALLEST_ORDER:
            is_better = _wins_tie(state, route, state.routes[best])
        if is_better:
            best = index
            most = merit
    return best
