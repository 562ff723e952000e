"""Fetches rows shortly before they are needed, since a large network mostly waits for memory."""

from twin.kernel.addresses import prefetch, prefetch_line, prefetch_whole, prefetch_wide
from twin.kernel.agenda import is_on_order
from twin.kernel.arrivals import demand_at
from twin.kernel.codes import Due
from twin.kernel.compiler import inlined
from twin.kernel.records import DemandTerms, Event, Route, State, StockState
from twin.kernel.storage import NONE

STRIDE = 6
"""How many arrivals pass between fetching a row and following its links."""


@inlined
def _demand_ahead(state: State, place: int) -> DemandTerms:
    return state.demand[max(demand_at(state, place), 0)]


@inlined
def fetch_for_arrivals(state: State, place: int) -> None:
    """Fetches for three later arrivals, each one link further from its row of demand."""
    prefetch_line(_demand_ahead(state, place + 3 * STRIDE))
    demand = _demand_ahead(state, place + 2 * STRIDE)
    prefetch(state.routes[demand.first_route])
    prefetch(state.stocks[demand.first_source])
    prefetch_line(state.streams[demand.quantity])
    demand = _demand_ahead(state, place + STRIDE)
    route = state.routes[demand.first_route]
    if not route.instant:
        prefetch_line(state.streams[route.transit])
    if demand.moves_due:
        prefetch_wide(demand)
        prefetch(state.stocks[demand.first_source].backlog)


@inlined
def fetch_for_order(state: State, index: int) -> None:
    """Fetches what shipping an open order will touch."""
    if index != NONE and state.orders[index].units > 0:
        order = state.orders[index]
        prefetch(state.routes[order.route])
        prefetch_line(state.streams[state.routes[order.route].transit])
        prefetch(state.orders[max(order.child, 0)])
        if order.line == NONE:
            prefetch(state.receipts[order.receipt])
        else:
            prefetch(state.order_lines[order.line])


@inlined
def fetch_for_event(state: State, event: Event) -> None:
    """Fetches what handling an event will touch."""
    if is_on_order(event.kind):
        fetch_for_order(state, event.subject)
        source = state.stocks[state.routes[state.orders[event.subject].route].source]
        prefetch(state.receipts[max(source.first_receipt, 0)])
    elif event.kind == Due.RECEIPT:
        goods = state.goods[event.subject]
        prefetch(state.receipts[max(goods.receipt, 0)])
        prefetch(state.stocks[goods.stock])
        prefetch(state.stocks[goods.stock].backlog)


@inlined
def fetch_for_stock(state: State, index: int) -> None:
    """Fetches what serving a stock will touch."""
    stock = state.stocks[index]
    prefetch(stock.backlog)
    prefetch(state.stocks[max(stock.child, 0)])
    fetch_for_order(state, stock.first_order)


@inlined
def fetch_for_shipment(state: State, route: Route) -> None:
    """Fetches what a shipment on the route will touch."""
    if state.clock.looks_ahead:
        prefetch_line(state.shipments[route.company])
        prefetch_line(state.streams[route.transit])
        prefetch_whole(state.stocks[max(route.stock, 0)])


@inlined
def fetch_for_queue(state: State, first: int) -> None:
    """Fetches for the next three orders of a queue, each one link further from the order."""
    second = state.orders[first].child
    if second == NONE or not state.clock.looks_ahead:
        return
    fetch_for_shipment(state, state.routes[state.orders[second].route])
    third = state.orders[second].child
    if third != NONE:
        order = state.orders[third]
        prefetch_wide(state.routes[order.route])
        prefetch(state.receipts[max(order.receipt, 0)])
        prefetch(state.orders[max(order.child, 0)])


@inlined
def fetch_for_review(state: State, stock: StockState) -> None:
    """Fetches the route that the stock is likely to order on."""
    if state.clock.looks_ahead and stock.first_route < stock.end_route:
        prefetch_wide(state.routes[stock.first_route])


@inlined
def fetch_for_tasks(state: State) -> None:
    """Tasks mostly come in a row, so this fetches for the next and for a turn soon after."""
    clock = state.clock
    later = clock.first_task + 2
    if clock.looks_ahead and clock.tasks > 2 and later < clock.first_line_turn:
        fetch_for_review(state, state.stocks[state.turns[clock.first_task].subject])
        prefetch_whole(state.stocks[state.turns[later].subject])
