"""Lists the open orders that a disruption or a loss may have to find, so that none is searched for.

An order on a dock is in a ring of its source. Any other is in a ring of its route, if its buyer has
another route to move it to. There, those that a supplier is still working on come last.
"""

from twin.kernel.codes import Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import OpenOrder, Route, State
from twin.kernel.storage import NONE


@inlined
def is_in_work(order: OpenOrder) -> bool:
    """Whether the order is with a supplier, and isn't ready to ship."""
    return order.stage == Stage.SUPPLIER_QUEUE or order.stage == Stage.LEAD_TIME


@inlined
def is_listed_on(order: OpenOrder, route: Route) -> bool:
    """Whether a row of the orders, in use or not, is in the ring of a route that has one."""
    return order.units > 0 and order.route == route.number and order.stage != Stage.ON_DOCK


@inlined
def buyers_routes(state: State, route: Route) -> tuple[int, int]:
    """The span of the routes that lead to this one's buyer, without the lateral ones."""
    if route.demand == NONE:
        stock = state.stocks[route.stock]
        return stock.first_route, stock.end_route
    demand = state.demand[route.demand]
    return demand.first_route, demand.end_route


@compiled
def _link(state: State, first: int, index: int) -> int:
    """Adds an order at the end of a ring, and returns the ring's first."""
    order = state.orders[index]
    if first == NONE:
        order.next_listed = order.previous_listed = index
        return index
    order.next_listed = first
    order.previous_listed = state.orders[first].previous_listed
    state.orders[order.previous_listed].next_listed = index
    state.orders[first].previous_listed = index
    return first


@compiled
def _unlink(state: State, first: int, index: int) -> int:
    order = state.orders[index]
    if order.next_listed == index:
        return NONE
    state.orders[order.previous_listed].next_listed = order.next_listed
    state.orders[order.next_listed].previous_listed = order.previous_listed
    return order.next_listed if first == index else first


@inlined
def enlist(state: State, index: int) -> None:
    """Call this once an order has its route and its stage."""
    order = state.orders[index]
    route = state.routes[order.route]
    if order.stage == Stage.ON_DOCK:
        source = state.stocks[route.source]
        source.first_docked = _link(state, source.first_docked, index)
    elif route.has_alternative:
        first = _link(state, route.first_open, index)
        route.first_open = first if is_in_work(order) else index


@inlined
def delist(state: State, index: int) -> None:
    """Call this when an order's last units go, or before it moves to or from a dock."""
    order = state.orders[index]
    route = state.routes[order.route]
    if order.stage == Stage.ON_DOCK:
        source = state.stocks[route.source]
        source.first_docked = _unlink(state, source.first_docked, index)
    elif route.has_alternative:
        route.first_open = _unlink(state, route.first_open, index)
