"""What a shipment costs: a charge when it sets off, and a charge for each unit on it.

Only this module reads a route's `shipment_cost` and `unit_cost`. They are the rates now in force,
with handling and disruptions counted in, and come from `twin.network.Tariffs`.
"""

from twin.kernel.compiler import inlined
from twin.kernel.levels import today
from twin.kernel.records import Route, State, StockState


@inlined
def departure_cost(route: Route) -> float:
    """What a shipment costs, whatever is on it."""
    return route.shipment_cost


@inlined
def _carriage_cost(route: Route, units: float) -> float:
    return units * route.unit_cost


@inlined
def cost_of_units(route: Route, units: float, is_whole_shipment: bool) -> float:
    """What the trace shows for shipped units. A shared vehicle's own cost has a row to itself."""
    departure = departure_cost(route) if is_whole_shipment else 0.0
    return departure + _carriage_cost(route, units)


@inlined
def _charge(state: State, source: StockState, route: Route, cost: float) -> None:
    if cost > 0:
        route.cost += cost
        today(state, source.series).transport_cost += cost


@inlined
def charge_departure(state: State, source: StockState, route: Route) -> None:
    """Books the cost of a shipment that sets off."""
    _charge(state, source, route, departure_cost(route))


@inlined
def charge_carriage(state: State, source: StockState, route: Route, units: float) -> None:
    """Books the cost of the units that are put on a shipment."""
    _charge(state, source, route, _carriage_cost(route, units))
