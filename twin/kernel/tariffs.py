"""What a shipment costs: a charge when it sets off, and a charge for each unit, and its rates.

Only this module reads a route's `shipment_cost` and `unit_cost`. They are the rates now in force,
with handling and disruptions counted in, and come from `twin.network.Tariffs`.
"""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import today
from twin.kernel.rates import price_of, vehicles_for
from twin.kernel.records import Route, State
from twin.kernel.storage import NONE


@inlined
def departure_cost(route: Route) -> float:
    """What a shipment costs, whatever is on it."""
    return route.shipment_cost


@inlined
def carriage_cost(route: Route, units: float) -> float:
    """What so many units on a shipment add to that."""
    return units * route.unit_cost


@compiled
def rerate(state: State, route: Route, units: float) -> tuple[float, int]:
    """Adds units to a rated shipment. Returns what that adds to its cost, and to its vehicles."""
    freight = state.freight[route.number]
    payload = state.payloads[route.company]
    payload.weight += units * freight.weight
    payload.load += units * state.stocks[route.source].load
    payload.factor = max(payload.factor, freight.factor)
    # A fleet's vehicles set off one by one.
    is_fleets = state.lanes[route.lane].fleet != NONE
    vehicles = 1 if is_fleets else vehicles_for(freight, payload.weight, payload.load)
    price = payload.factor * price_of(state, freight, payload.weight, payload.load, vehicles)
    price += (vehicles - 1) * state.shipments[route.company].cost
    added = (price - payload.paid, vehicles - payload.vehicles)
    payload.paid = price
    payload.vehicles = vehicles
    return added


@inlined
def charge(state: State, route: Route, cost: float) -> None:
    """Books a cost of transport to a route, or takes one off."""
    if cost != 0:
        route.cost += cost
        today(state, route.series).transport_cost += cost
