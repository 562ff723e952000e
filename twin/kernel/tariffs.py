"""What a shipment costs: a charge when it sets off, and a charge for each unit on it.

Only this module reads a route's `shipment_cost` and `unit_cost`. They are the rates now in force,
with handling and disruptions counted in, and come from `twin.network.Tariffs`.
"""

from twin.kernel.compiler import inlined
from twin.kernel.levels import today
from twin.kernel.records import Route, State


@inlined
def departure_cost(route: Route) -> float:
    """What a shipment costs, whatever is on it."""
    return route.shipment_cost


@inlined
def carriage_cost(route: Route, units: float) -> float:
    """What so many units on a shipment add to that."""
    return units * route.unit_cost


@inlined
def charge(state: State, route: Route, cost: float) -> None:
    """Books a cost of transport to a route, or takes one off."""
    if cost != 0:
        route.cost += cost
        today(state, route.series).transport_cost += cost
