"""Splits an order among its buyer's routes, and lodges each part with its source."""

from twin.kernel.agenda import next_serial
from twin.kernel.codes import Allocation
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim
from twin.kernel.records import State, Stock
from twin.kernel.shipping import join_queue
from twin.kernel.stocks import move_position, note_size
from twin.kernel.storage import NONE
from twin.kernel.suppliers import accept, purchase_size

SITE_PRIORITY = 1.0


@inlined
def chosen_routes(state: State, first: int, end: int) -> tuple[int, int]:
    """The span of a buyer's routes that its next order goes to."""
    last = first + 1
    while last < end and state.routes[last].priority == state.routes[first].priority:
        last += 1
    return first, last


@inlined
def queue_key(stock: Stock, priority: float, due: int) -> float:
    if stock.allocation == Allocation.FIRST_COME:
        return 0.0
    return priority if stock.allocation == Allocation.PRIORITY else float(due)


@compiled
def lodge(state: State, route: int, units: float, key: float, ticket: int) -> int:
    source = state.routes[route].source
    stock = state.stocks[source]
    index = claim(state.orders)
    order = state.orders[index]
    order.route, order.units, order.ticket, order.overdue = route, units, ticket, False
    order.key, order.serial = key, next_serial(state)
    if stock.supply == NONE:
        note_size(stock, units)
        move_position(state, source, -units)
        join_queue(state, source, index)
    else:
        accept(state, state.supplies[stock.supply], index)
    return index


@compiled
def buy(state: State, stock: Stock, wanted: float) -> None:
    """Orders `wanted` good units for a stock through its lanes."""
    first, end = chosen_routes(state, stock.first_route, stock.end_route)
    for route in range(first, end):
        units = expected = wanted * state.routes[route].share
        if units > 0:
            source = state.stocks[state.routes[route].source]
            if source.supply != NONE:
                supply = state.supplies[source.supply]
                units = purchase_size(supply, units)
                expected = units * supply.mean_yield
            stock.position += expected
            lodge(state, route, units, queue_key(source, SITE_PRIORITY, state.clock.now), NONE)
