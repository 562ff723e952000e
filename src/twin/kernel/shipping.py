"""Serves the orders that wait at a stock, and carries the goods to their buyer."""

from twin.kernel.agenda import call_to_serve, schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim, dequeue, enqueue, release
from twin.kernel.records import Order, Route, State, Stock
from twin.kernel.stocks import covers, receive, take
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.tickets import record_shipped


@inlined
def join_queue(state: State, source: int, index: int) -> None:
    stock = state.stocks[source]
    stock.first_order = enqueue(state.orders, stock.first_order, index)
    if stock.first_order == index:
        call_to_serve(state, source)


@inlined
def shippable(stock: Stock, route: Route, units: float) -> float:
    if covers(stock, units):
        return units
    return stock.on_hand.amount if route.partial else 0.0


@compiled
def serve(state: State, source: int) -> None:
    """Ships what it can of the first waiting order, and comes back for the next."""
    stock = state.stocks[source]
    index = stock.first_order
    if index == NONE:
        return
    order = state.orders[index]
    units = shippable(stock, state.routes[order.route], order.units)
    if units > 0:
        _ship(state, stock, order, units)
    if order.units == 0:
        stock.first_order = dequeue(state.orders, index)
        release(state.orders, index)
        if stock.first_order != NONE:
            call_to_serve(state, source)


@inlined
def _ship(state: State, stock: Stock, order: Order, units: float) -> None:
    route = state.routes[order.route]
    order.units -= units
    if stock.supply == NONE:
        take(state, stock, units)
    else:
        route.purchase_cost += units * order.paid_share * state.supplies[stock.supply].unit_cost
    arrival = depart(state, route, units)
    if order.ticket != NONE:
        record_shipped(state, order, units)
    elif arrival == state.clock.now:
        receive(state, route.stock, units)
    else:
        send_goods(state, route.stock, units, arrival)


@inlined
def depart(state: State, route: Route, units: float) -> int:
    """Sends one shipment on its way, and returns when it arrives."""
    clock = state.clock
    route.shipments += 1
    route.shipped += units
    route.cost += units * route.unit_cost + route.shipment_cost
    transit = draw(state, route.transit)
    if transit == 0 and route.overtaking:
        return clock.now
    arrival = clock.now + whole_ticks(transit)
    if not route.overtaking:
        lane = state.lanes[route.lane]
        arrival = lane.last_arrival = max(arrival, lane.last_arrival)
    route.transit_area += units * max(min(arrival, clock.horizon) - max(clock.now, clock.warmup), 0)
    return arrival


@compiled
def send_goods(state: State, stock: int, units: float, arrival: int) -> None:
    index = claim(state.goods)
    goods = state.goods[index]
    goods.stock, goods.units = stock, units
    schedule(state, arrival, Phase.RECEIPT.value, stock, Due.RECEIPT.value, index, 0)


@compiled
def unload(state: State, index: int) -> None:
    goods = state.goods[index]
    receive(state, goods.stock, goods.units)
    goods.units = 0
    release(state.goods, index)
