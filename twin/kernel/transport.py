"""Carries goods from their source to their buyer's gate, and in."""

from twin.clock import NEVER
from twin.kernel.agenda import next_id, schedule
from twin.kernel.causes import holdup_at_gate
from twin.kernel.codes import Cause, Due, Happening, Phase, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, release, remove
from twin.kernel.followups import call_to_serve
from twin.kernel.levels import add_to_level, today
from twin.kernel.lots import discard_lots, fresh_lot
from twin.kernel.promises import fulfil, leave_source, move_on_to, note_holdup
from twin.kernel.records import Goods, Order, Route, State, Stock
from twin.kernel.stocks import on_lane, owe, reason, release_from_hold, take_lots
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.suppliers import pay
from twin.kernel.tickets import record_delivered, record_shipped
from twin.kernel.trace import id_of, log_transport


@inlined
def is_open(state: State, stock: Stock) -> bool:
    return state.calendars[stock.calendar].is_open and not stock.shut


@inlined
def _charge(state: State, source: Stock, route: Route, cost: float) -> None:
    if cost > 0:
        route.cost += cost
        today(state, source.series).transport_cost += cost


@inlined
def set_off(state: State, source: Stock, route: Route) -> tuple[float, int]:
    """Starts one shipment. Returns the transit time drawn, and the arrival."""
    route.shipments += 1
    _charge(state, source, route, route.shipment_cost)
    if route.instant:
        return 0.0, state.clock.now
    transit = draw(state, route.transit)
    arrival = state.clock.now + whole_ticks(transit * route.slowdown)
    if not route.overtaking:
        lane = state.lanes[route.lane]
        arrival = lane.last_arrival = max(arrival, lane.last_arrival)
    return transit, arrival


@inlined
def carry(state: State, source: Stock, route: Route, units: float, arrival: int) -> None:
    clock = state.clock
    route.shipped += units
    _charge(state, source, route, units * route.unit_cost)
    if arrival > clock.now:
        route.transit_area += units * max(
            min(arrival, clock.horizon) - max(clock.now, clock.warmup), 0
        )


@inlined
def sell(state: State, source: Stock, route: Route, units: float) -> None:
    day = today(state, source.series)
    day.shipped_units += units
    day.revenue += units * route.price


@compiled
def ship_alone(state: State, order: Order, units: float, why: int) -> None:
    route = state.routes[order.route]
    transit, arrival = set_off(state, state.stocks[route.source], route)
    ship(state, order, units, why, next_id(state), route.shipment_cost, transit, arrival)


@compiled
def ship(
    state: State,
    order: Order,
    units: float,
    why: int,
    shipment: int,
    fee: float,
    transit: float,
    arrival: int,
) -> None:
    """Puts units of an order, which has waited for the reason `why`, on a shipment that has set off."""
    route = state.routes[order.route]
    source = state.stocks[route.source]
    order.units -= units
    if source.supply == NONE:
        lots = take_lots(state, source, units)
        if not order.owed:
            owe(state, source, units, id_of(state, order), state.clock.now)
    else:
        lots = fresh_lot(state, source, units)
        pay(state, order, units * order.paid_share, shipment)
    carry(state, source, route, units, arrival)
    cost = fee + units * route.unit_cost
    log_transport(
        state,
        Happening.SHIPPED.value,
        route.source,
        order.route,
        units,
        id_of(state, order),
        shipment,
        cost,
        arrival,
    )
    if order.ticket != NONE:
        sell(state, source, route, units)
        if lots != NONE:
            discard_lots(state, lots)
        if route.stock != NONE:
            state.tickets[order.ticket].travelling += 1
            _send(state, order, units, NONE, shipment, arrival)
        record_shipped(state, order, units)
        return
    promise = state.promises[order.promise]
    if order.stage != Stage.ON_DOCK:
        leave_source(state, order, Stage.MOVING.value, why)
    else:
        note_holdup(promise, why, float(state.clock.now - order.since))
        promise.parts += order.units > 0
        if order.units == 0 and promise.stage == Stage.ON_DOCK and order.since == promise.since:
            promise.stage = Stage.MOVING.value
    if promise.stage == Stage.MOVING:
        promise.expected += transit - route.mean_transit
    if arrival > state.clock.now:
        cause = Cause.DISRUPTION.value if route.slowdown > 1 else Cause.TRANSPORT.value
        note_holdup(
            promise,
            reason(cause, route.source, on_lane(route.lane)),
            arrival - state.clock.now - transit - 1,
        )
    if arrival == state.clock.now and is_open(state, state.stocks[route.stock]):
        fulfil(state, order.promise, units, lots, order.route, shipment)
    else:
        _send(state, order, units, lots, shipment, arrival)


@compiled
def _send(state: State, order: Order, units: float, lots: int, shipment: int, arrival: int) -> None:
    goods = send_goods(state, state.routes[order.route].stock, order.promise, units, lots, arrival)
    goods.route, goods.ticket, goods.shipment = order.route, order.ticket, shipment


@compiled
def send_goods(
    state: State, stock: int, promise: int, units: float, lots: int, arrival: int
) -> Goods:
    index = claim(state.goods)
    goods = state.goods[index]
    goods.stock, goods.promise, goods.units, goods.lots = stock, promise, units, lots
    goods.route, goods.ticket, goods.shipment, goods.in_hold = NONE, NONE, 0, False
    schedule(state, arrival, Phase.RECEIPT.value, stock, Due.RECEIPT.value, index, 0)
    return goods


@compiled
def arrive(state: State, index: int) -> None:
    goods = state.goods[index]
    stock = state.stocks[goods.stock]
    if goods.in_hold or is_open(state, stock):
        _unload(state, index)
    else:
        stock.first_at_gate = append(state.goods, stock.first_at_gate, index)
        add_to_level(state.clock.at_gates, state.clock.now, goods.units)
        if goods.promise != NONE:
            promise = state.promises[goods.promise]
            if promise.stage == Stage.MOVING:
                promise.stage, promise.since = Stage.AT_GATE.value, state.clock.now
        stock.reason = holdup_at_gate(stock)
        call_to_serve(state, goods.stock)


@compiled
def let_in(state: State, stock: Stock) -> None:
    index = stock.first_at_gate
    goods = state.goods[index]
    stock.first_at_gate = remove(state.goods, index, index)
    add_to_level(state.clock.at_gates, state.clock.now, -goods.units)
    if goods.promise != NONE and state.promises[goods.promise].stage == Stage.AT_GATE:
        move_on_to(state, goods.promise, Stage.MOVING.value, stock.reason)
    _unload(state, index)


@compiled
def _unload(state: State, index: int) -> None:
    goods = state.goods[index]
    if goods.in_hold:
        units = release_from_hold(state, state.stocks[goods.stock], goods.units)
        log_transport(
            state, Happening.RELEASED.value, goods.stock, NONE, units, 0, goods.shipment, 0.0, NEVER
        )
    elif goods.ticket == NONE:
        fulfil(state, goods.promise, goods.units, goods.lots, goods.route, goods.shipment)
    else:
        order = state.tickets[goods.ticket].id
        log_transport(
            state,
            Happening.DELIVERED.value,
            goods.stock,
            goods.route,
            goods.units,
            order,
            goods.shipment,
            0.0,
            NEVER,
        )
        record_delivered(state, goods.ticket)
    goods.units = 0
    release(state.goods, index)
