"""Carries goods from their source to their buyer's gate, and in."""

from twin.clock import NEVER
from twin.kernel.agenda import schedule
from twin.kernel.capital import own_off_hand, sell_on_credit
from twin.kernel.causes import holdup_at_gate
from twin.kernel.codes import Cause, Due, Phase, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, release, remove
from twin.kernel.followups import call_to_serve
from twin.kernel.fulfilment import follow_shipment, min_life_of, record_delivered, record_shipped
from twin.kernel.landings import charge_at_once, charge_goods, customs_value, pays_on_arrival
from twin.kernel.levels import add_to_level, today
from twin.kernel.listing import delist
from twin.kernel.lots import discard_lots
from twin.kernel.purchases import hand_over, is_of_pipeline, take_off_pipeline
from twin.kernel.quantities import take_unowed
from twin.kernel.reasons import on_lane, reason
from twin.kernel.receipts import fulfil, leave_source, move_on_to, note_holdup
from twin.kernel.records import (
    DayTotals,
    Goods,
    OpenOrder,
    Route,
    ScheduledReceipt,
    State,
    StockState,
)
from twin.kernel.shipments import arrival_of, board, carry, shipment_of
from twin.kernel.stocks import owe, release_from_hold, take_fresh_lots, take_lots
from twin.kernel.storage import NONE
from twin.kernel.tariffs import carriage_cost
from twin.kernel.ties import turn_for
from twin.kernel.trace import id_of, log_transport, note_vehicles


@inlined
def is_open(state: State, stock: StockState) -> bool:
    """Whether the stock's site is within its hours, and not shut."""
    return state.calendars[stock.calendar].is_open and not stock.shut


@inlined
def sell(state: State, day: DayTotals, route: Route, units: float, price: float) -> None:
    """Counts units as shipped to a customer on that day, with their revenue."""
    revenue = units * price
    route.revenue += revenue
    day.shipped_units += units
    day.revenue += revenue
    if state.clock.has_terms:
        sell_on_credit(state, route, revenue)


@compiled
def log_shipped(
    state: State,
    route: Route,
    units: float,
    order_id: int,
    departure: float,
    rated: tuple[float, int],
    arrival: int,
) -> None:
    """Traces units that leave, with the cost and the vehicles that they add to their shipment."""
    shipment = shipment_of(state, route).id
    cost = departure + carriage_cost(route, units) + rated[0]
    source = route.source
    log_transport(
        state, TraceEvent.SHIPPED, source, route.number, units, order_id, shipment, cost, arrival
    )
    note_vehicles(state, rated[1])


@compiled
def ship(state: State, index: int, units: float, why: int) -> None:
    """Puts units of an order, which has waited for the reason `why`, on this moment's shipment."""
    order = state.orders[index]
    route = state.routes[order.route]
    cost = board(state, route)
    arrival = arrival_of(state, route)
    shipment = shipment_of(state, route)
    lots = _take_from_source(state, state.stocks[route.source], order, units, shipment.id)
    order.units -= units
    if order.units == 0:
        delist(state, index)
    rated = carry(state, route, units, arrival)
    if state.clock.tracing:
        log_shipped(state, route, units, id_of(state, order), cost, rated, arrival)
    if order.line != NONE:
        _ship_to_customer(state, order, units, lots, arrival)
        return
    _note_departure(state, order, why)
    _note_transit(state, state.receipts[order.receipt], route, shipment.transit, arrival)
    buyer = state.stocks[route.stock]
    if arrival == state.clock.now and is_open(state, buyer):
        if pays_on_arrival(state, route):
            charge_at_once(state, order, units, shipment.id)
        fulfil(state, order.receipt, units, lots, order.route, shipment.id)
    else:
        own_off_hand(state, buyer, units)
        _send(state, order, units, lots, arrival)


@inlined
def _ship_to_customer(
    state: State, order: OpenOrder, units: float, lots: int, arrival: int
) -> None:
    route = state.routes[order.route]
    line = state.order_lines[order.line]
    sell(state, today(state, route.series), route, units, line.price)
    if lots != NONE:
        discard_lots(state, lots)
    if route.stock != NONE:
        follow_shipment(state, line)
        _send(state, order, units, NONE, arrival)
    record_shipped(state, order, units)


@inlined
def _take_from_source(
    state: State, source: StockState, order: OpenOrder, units: float, shipment: int
) -> int:
    """Takes the units out of stock, or pays the supplier for them. Returns their chain of lots."""
    if source.supply != NONE:
        return hand_over(state, source, order, units, shipment)
    if is_of_pipeline(state, order):
        take_off_pipeline(state, order, units)
    if order.unowed > 0:
        owe(state, source, take_unowed(order, units), id_of(state, order), state.clock.now)
    min_life = min_life_of(state, order)
    if min_life > 0:
        return take_fresh_lots(state, source, units, min_life)
    return take_lots(state, source, units)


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
def _send(state: State, order: OpenOrder, units: float, lots: int, arrival: int) -> None:
    route = state.routes[order.route]
    # Of the goods that reach a stock together, none comes first for its origin's name.
    turn = turn_for(state, route.names) if route.has_alternative else route.stock
    goods = send_goods(state, route.stock, order.receipt, units, lots, arrival, turn)
    goods.route = order.route
    goods.line = order.line
    goods.shipment = shipment_of(state, route).id
    if pays_on_arrival(state, route):
        goods.customs_value = customs_value(state, order)


@compiled
def send_goods(
    state: State, stock: int, receipt: int, units: float, lots: int, arrival: int, turn: int
) -> Goods:
    """Has goods arrive at a stock, in their `turn`. The caller fills in where they come from."""
    index = claim(state.goods)
    goods = state.goods[index]
    goods.stock = stock
    goods.receipt = receipt
    goods.units = units
    goods.lots = lots
    goods.route = NONE
    goods.line = NONE
    goods.shipment = 0
    goods.in_hold = False
    schedule(state, arrival, Phase.RECEIPT, turn, Due.RECEIPT, index, 0)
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
    if state.clock.has_landings and not goods.in_hold:
        charge_goods(state, goods)
    if goods.in_hold:
        left = release_from_hold(state, state.stocks[stock], units)
        log_transport(state, TraceEvent.RELEASED, stock, NONE, left, 0, shipment, 0.0, NEVER)
    elif goods.line == NONE:
        own_off_hand(state, state.stocks[stock], -units)
        fulfil(state, goods.receipt, units, goods.lots, goods.route, shipment)
    else:
        line = state.order_lines[goods.line]
        log_transport(
            state, TraceEvent.DELIVERED, stock, goods.route, units, line.id, shipment, 0.0, NEVER
        )
        record_delivered(state, line)
    goods.units = 0
    release(state.goods, index)
