"""Carries goods from their source to their buyer's gate, and in."""

from twin.clock import NEVER
from twin.kernel.agenda import next_id, schedule
from twin.kernel.causes import holdup_at_gate
from twin.kernel.codes import Cause, Due, Phase, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, release, remove
from twin.kernel.followups import call_to_serve
from twin.kernel.fulfilment import record_delivered, record_shipped
from twin.kernel.levels import add_to_level, today
from twin.kernel.lots import discard_lots, fresh_lot
from twin.kernel.reasons import on_lane, reason
from twin.kernel.receipts import fulfil, leave_source, move_on_to, note_holdup
from twin.kernel.records import Goods, OpenOrder, Route, ScheduledReceipt, State, StockState
from twin.kernel.stocks import owe, release_from_hold, take_lots
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.suppliers import pay
from twin.kernel.tariffs import charge_carriage, charge_departure, cost_of_units
from twin.kernel.trace import id_of, log_transport


@inlined
def is_open(state: State, stock: StockState) -> bool:
    """Whether the stock's site is within its hours, and not shut."""
    return state.calendars[stock.calendar].is_open and not stock.shut


@inlined
def set_off(state: State, source: StockState, route: Route) -> tuple[float, int]:
    """Starts one shipment. Returns the transit time drawn, and the arrival."""
    route.shipments += 1
    charge_departure(state, source, route)
    if route.instant:
        return 0.0, state.clock.now
    transit = draw(state, route.transit)
    arrival = state.clock.now + whole_ticks(transit * route.slowdown)
    if not route.overtaking:
        lane = state.lanes[route.lane]
        arrival = lane.last_arrival = max(arrival, lane.last_arrival)
    return transit, arrival


@inlined
def carry(state: State, source: StockState, route: Route, units: float, arrival: int) -> None:
    """Counts units as shipped, with their cost and their time in transit."""
    clock = state.clock
    route.shipped += units
    charge_carriage(state, source, route, units)
    if arrival > clock.now:
        measured = min(arrival, clock.horizon) - max(clock.now, clock.warmup)
        route.transit_area += units * max(measured, 0)


@inlined
def sell(state: State, source: StockState, route: Route, units: float) -> None:
    """Counts units as shipped to a customer, with their revenue."""
    day = today(state, source.series)
    day.shipped_units += units
    day.revenue += units * route.price


@compiled
def ship_alone(state: State, order: OpenOrder, units: float, why: int) -> None:
    """As `ship`, for units that are a shipment of their own."""
    route = state.routes[order.route]
    transit, arrival = set_off(state, state.stocks[route.source], route)
    ship(state, order, units, why, next_id(state), True, transit, arrival)


@compiled
def ship(
    state: State,
    order: OpenOrder,
    units: float,
    why: int,
    shipment: int,
    is_alone: bool,
    transit: float,
    arrival: int,
) -> None:
    """Puts units of an order, which has waited for the reason `why`, on a departing shipment."""
    route = state.routes[order.route]
    source = state.stocks[route.source]
    order.units -= units
    lots = _take_from_source(state, source, order, units, shipment)
    carry(state, source, route, units, arrival)
    if state.clock.tracing:
        order_id = id_of(state, order)
        cost = cost_of_units(route, units, is_alone)
        log_transport(
            state,
            TraceEvent.SHIPPED,
            route.source,
            order.route,
            units,
            order_id,
            shipment,
            cost,
            arrival,
        )
    if order.customer_order != NONE:
        sell(state, source, route, units)
        if lots != NONE:
            discard_lots(state, lots)
        if route.stock != NONE:
            state.customer_orders[order.customer_order].travelling += 1
            _send(state, order, units, NONE, shipment, arrival)
        record_shipped(state, order, units)
        return
    _note_departure(state, order, why)
    _note_transit(state, state.receipts[order.receipt], route, transit, arrival)
    if arrival == state.clock.now and is_open(state, state.stocks[route.stock]):
        fulfil(state, order.receipt, units, lots, order.route, shipment)
    else:
        _send(state, order, units, lots, shipment, arrival)


@inlined
def _take_from_source(
    state: State, source: StockState, order: OpenOrder, units: float, shipment: int
) -> int:
    """Takes the units out of stock, or pays the supplier for them. Returns their chain of lots."""
    if source.supply == NONE:
        lots = take_lots(state, source, units)
        if not order.owed:
            owe(state, source, units, id_of(state, order), state.clock.now)
    else:
        lots = fresh_lot(state, source, units)
        pay(state, order, units * order.paid_share, shipment)
    return lots


@inlined
def _note_departure(state: State, order: OpenOrder, why: int) -> None:
    """Ends the wait of a stock's order at its source or on the dock."""
    if order.stage != Stage.ON_DOCK:
        leave_source(state, order, Stage.MOVING, why)
        return
    receipt = state.receipts[order.receipt]
    note_holdup(receipt, why, float(state.clock.now - order.since))
    if order.units > 0:
        receipt.parts += 1
    was_docked_last = receipt.stage == Stage.ON_DOCK and order.since == receipt.since
    if order.units == 0 and was_docked_last:
        receipt.stage = Stage.MOVING


@inlined
def _note_transit(
    state: State, receipt: ScheduledReceipt, route: Route, transit: float, arrival: int
) -> None:
    """The transit time that was drawn is ordinary. Only what comes on top of it is a holdup."""
    if receipt.stage == Stage.MOVING:
        receipt.expected += transit - route.mean_transit
    if arrival > state.clock.now:
        cause = Cause.DISRUPTION if route.slowdown > 1 else Cause.TRANSPORT
        delay = arrival - state.clock.now - transit - 1
        note_holdup(receipt, reason(cause, route.source, on_lane(route.lane)), delay)


@compiled
def _send(
    state: State, order: OpenOrder, units: float, lots: int, shipment: int, arrival: int
) -> None:
    goods = send_goods(state, state.routes[order.route].stock, order.receipt, units, lots, arrival)
    goods.route = order.route
    goods.customer_order = order.customer_order
    goods.shipment = shipment


@compiled
def send_goods(
    state: State, stock: int, receipt: int, units: float, lots: int, arrival: int
) -> Goods:
    """Has goods arrive at a stock. The caller fills in where they come from."""
    index = claim(state.goods)
    goods = state.goods[index]
    goods.stock = stock
    goods.receipt = receipt
    goods.units = units
    goods.lots = lots
    goods.route = NONE
    goods.customer_order = NONE
    goods.shipment = 0
    goods.in_hold = False
    schedule(state, arrival, Phase.RECEIPT, stock, Due.RECEIPT, index, 0)
    return goods


@compiled
def arrive(state: State, index: int) -> None:
    """Unloads goods, or has them wait at the gate of a site that isn't open."""
    goods = state.goods[index]
    stock = state.stocks[goods.stock]
    if goods.in_hold or is_open(state, stock):
        _unload(state, index)
    else:
        stock.first_at_gate = append(state.goods, stock.first_at_gate, index)
        add_to_level(state.clock.at_gates, state.clock.now, goods.units)
        if goods.receipt != NONE:
            receipt = state.receipts[goods.receipt]
            if receipt.stage == Stage.MOVING:
                receipt.stage = Stage.AT_GATE
                receipt.since = state.clock.now
        stock.reason = holdup_at_gate(stock)
        call_to_serve(state, goods.stock)


@compiled
def let_in(state: State, stock: StockState) -> None:
    """Unloads the goods that have waited longest at the gate."""
    index = stock.first_at_gate
    goods = state.goods[index]
    stock.first_at_gate = remove(state.goods, index, index)
    add_to_level(state.clock.at_gates, state.clock.now, -goods.units)
    if goods.receipt != NONE and state.receipts[goods.receipt].stage == Stage.AT_GATE:
        move_on_to(state, goods.receipt, Stage.MOVING, stock.reason)
    _unload(state, index)


@compiled
def _unload(state: State, index: int) -> None:
    goods = state.goods[index]
    stock = goods.stock
    units = goods.units
    shipment = goods.shipment
    if goods.in_hold:
        left = release_from_hold(state, state.stocks[stock], units)
        log_transport(state, TraceEvent.RELEASED, stock, NONE, left, 0, shipment, 0.0, NEVER)
    elif goods.customer_order == NONE:
        fulfil(state, goods.receipt, units, goods.lots, goods.route, shipment)
    else:
        order_id = state.customer_orders[goods.customer_order].id
        log_transport(
            state, TraceEvent.DELIVERED, stock, goods.route, units, order_id, shipment, 0.0, NEVER
        )
        record_delivered(state, goods.customer_order)
    goods.units = 0
    release(state.goods, index)
