"""Fetches rows shortly before they are needed. In a large network, waiting for memory is most of the time."""

from twin.kernel.addresses import prefetch
from twin.kernel.agenda import is_on_order
from twin.kernel.arrivals import demand_at
from twin.kernel.codes import Due
from twin.kernel.compiler import inlined
from twin.kernel.records import Event, State
from twin.kernel.storage import NONE

STRIDE = 4
"""How many arrivals pass between fetching a row and following its links."""


@inlined
def fetch_for_arrivals(state: State, place: int) -> None:
    prefetch(state.demand[max(demand_at(state, place + 3 * STRIDE), 0)])
    demand = state.demand[max(demand_at(state, place + 2 * STRIDE), 0)]
    prefetch(state.routes[demand.first_route])
    prefetch(state.stocks[demand.first_source])
    prefetch(state.streams[demand.quantity])
    demand = state.demand[max(demand_at(state, place + STRIDE), 0)]
    route = state.routes[demand.first_route]
    if not route.instant:
        prefetch(state.streams[route.transit])
    if demand.moves_due:
        prefetch(state.stocks[demand.first_source].backlog)


@inlined
def fetch_for_order(state: State, index: int) -> None:
    if state.clock.looks_ahead and index != NONE and state.orders[index].units > 0:
        order = state.orders[index]
        prefetch(state.routes[order.route])
        prefetch(state.streams[state.routes[order.route].transit])
        prefetch(state.orders[max(order.child, 0)])
        if order.ticket == NONE:
            prefetch(state.promises[order.promise])
        else:
            prefetch(state.demand[state.tickets[order.ticket].demand])


@inlined
def fetch_for_event(state: State, event: Event) -> None:
    if is_on_order(event.kind):
        fetch_for_order(state, event.subject)
        source = state.stocks[state.routes[state.orders[event.subject].route].source]
        prefetch(state.promises[max(source.first_promise, 0)])
    elif event.kind == Due.RECEIPT:
        goods = state.goods[event.subject]
        prefetch(state.promises[max(goods.promise, 0)])
        prefetch(state.stocks[goods.stock])
        prefetch(state.stocks[goods.stock].backlog)


@inlined
def fetch_for_stock(state: State, index: int) -> None:
    stock = state.stocks[index]
    prefetch(stock.backlog)
    prefetch(state.stocks[max(stock.child, 0)])
    fetch_for_order(state, stock.first_order)
