"""Splits an order among its buyer's routes, places each part, and moves it on if a route shuts."""

from twin.clock import NEVER
from twin.kernel.codes import Allocation, Cause, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim
from twin.kernel.docks import call_to_load, reserve
from twin.kernel.followups import call_to_serve
from twin.kernel.fulfilment import (
    change_backlog,
    close_part,
    record_lost,
    record_ordered,
    schedule_deadline,
)
from twin.kernel.quantities import covers, give_whole_order, order_size, part_for, split_by_shares
from twin.kernel.reasons import reason_at
from twin.kernel.receipts import drop_part, expect, note_holdup, schedule_receipt
from twin.kernel.records import OpenOrder, Route, ScheduledReceipt, State, StockState
from twin.kernel.stocks import join_queue, move_position, offer_stock, owe
from twin.kernel.storage import NONE
from twin.kernel.suppliers import accept
from twin.kernel.trace import id_of, log_order

SITE_PRIORITY = 1.0
"""The priority of a stock's order, beside those of customers."""


@inlined
def _is_available(state: State, route: Route, units: float) -> bool:
    """Whether the route's source is a stock that could ship all the units now."""
    source = state.stocks[route.source]
    is_free_stock = source.supply == NONE and source.first_order == NONE
    return is_free_stock and covers(source, units) and not route.shut


@compiled
def choose_routes(
    state: State, first: int, end: int, prefers_available: bool, units: float
) -> tuple[int, int]:
    """The span of a buyer's routes that its order goes to, with each one's `portion` of it set."""
    routes = state.routes
    if first + 1 == end:
        give_whole_order(routes[first])
        return first, end
    if prefers_available:
        for index in range(first, end):
            if _is_available(state, routes[index], units):
                give_whole_order(routes[index])
                return index, index + 1
    start = first
    while start < end and routes[start].bypassed:
        start += 1
    must_wait = start == end
    if must_wait:
        start = first
    stop = start
    while stop < end and routes[stop].priority == routes[start].priority:
        stop += 1
    split_by_shares(state, start, stop, must_wait)
    return start, stop


@inlined
def queue_key(stock: StockState, priority: float, due: int) -> float:
    """What the stock's allocation rule sorts an order by, before its time of arrival."""
    if stock.allocation == Allocation.FIRST_COME:
        return 0.0
    return priority if stock.allocation == Allocation.PRIORITY else float(due)


@inlined
def _new_order(state: State, route: Route, units: float, serial: int) -> int:
    index = claim(state.orders)
    order = state.orders[index]
    is_purchase = state.stocks[route.source].supply != NONE
    order.route = route.number
    order.units = units
    order.serial = serial
    order.stage = Stage.SUPPLIER_QUEUE if is_purchase else Stage.AT_SOURCE
    order.receipt = NONE
    order.customer_order = NONE
    order.overdue = False
    order.owed = True
    return index


@compiled
def _place_with_source(state: State, index: int, due: int) -> None:
    order = state.orders[index]
    source = state.stocks[state.routes[order.route].source]
    if source.supply == NONE:
        if order.owed:
            owe(state, source, order.units, id_of(state, order), due)
        join_queue(state, source, index)
    else:
        accept(state, state.supplies[source.supply], index)


@compiled
def order_for_customer(
    state: State, route: Route, number: int, units: float, serial: int, overdue: bool
) -> None:
    """Places one part of the customer order `number` with the route's source."""
    sale = state.customer_orders[number]
    priority = state.demand[sale.demand].priority
    index = _new_order(state, route, units, serial)
    order = state.orders[index]
    order.customer_order = number
    order.overdue = overdue
    order.key = queue_key(state.stocks[route.source], priority, sale.due)
    order.owed = not route.docked or sale.due + sale.patience > state.clock.now
    sale.open_parts += 1
    change_backlog(state, order, units)
    schedule_deadline(state, index)
    _place_with_source(state, index, sale.due)


@compiled
def order_on_route(
    state: State, route: Route, units: float, order_id: int, due: int, serial: int, event: int
) -> int:
    """Orders for a stock, by the minimum and the multiple. Returns the scheduled receipt."""
    stock = state.stocks[route.stock]
    units = order_size(state, route, units)
    good = units * _good_share(state, route)
    receipt = schedule_receipt(
        state, stock, good, order_id, due, route.number, route.mean_lead_time
    )
    index = _new_order(state, route, units, serial)
    order = state.orders[index]
    order.receipt = receipt
    order.key = queue_key(state.stocks[route.source], SITE_PRIORITY, state.clock.now)
    state.receipts[receipt].stage = order.stage
    log_order(state, event, route.source, route.number, units, order_id, due, stock.last_order)
    _place_with_source(state, index, due)
    return receipt


@inlined
def _good_share(state: State, route: Route) -> float:
    supply = state.stocks[route.source].supply
    return 1.0 if supply == NONE else state.supplies[supply].mean_yield


@compiled
def buy(
    state: State,
    stock: StockState,
    wanted: float,
    order_id: int,
    due: int,
    serial: int,
    placed: int,
    event: int,
) -> None:
    """Orders `wanted` good units for a stock through its lanes, as of the tick `placed`."""
    first, end = choose_routes(
        state, stock.first_route, stock.end_route, stock.prefers_available, wanted
    )
    usual = state.routes[stock.first_route]
    for index in range(first, end):
        route = state.routes[index]
        if route.portion > 0:
            units = part_for(route, wanted) / _good_share(state, route)
            number = order_on_route(state, route, units, order_id, due, serial, event)
            receipt = state.receipts[number]
            receipt.expected -= state.clock.now - placed
            if usual.bypassed:
                _note_detour(state, receipt, usual, route)


@inlined
def _note_detour(state: State, receipt: ScheduledReceipt, usual: Route, backup: Route) -> None:
    """Whatever time the backup adds is the disruption's doing."""
    receipt.expected -= max(backup.mean_lead_time - usual.mean_lead_time, 0.0)
    delay = state.clock.now + backup.mean_lead_time - receipt.expected
    note_holdup(receipt, reason_at(Cause.DISRUPTION, usual.source), delay)


@compiled
def _withdraw(state: State, order: OpenOrder) -> float:
    """Takes all units off an order, frees what it held, and returns the units."""
    route = state.routes[order.route]
    source = state.stocks[route.source]
    units = order.units
    order.units = 0.0
    if order.stage == Stage.ON_DOCK:
        reserve(state, order, -units)
        offer_stock(state, source)
        call_to_load(state, route.lane)
    if source.supply == NONE and order.owed:
        move_position(state, source, units)
    call_to_serve(state, route.source)
    if order.customer_order != NONE:
        change_backlog(state, order, -units)
    return units


@compiled
def give_up(state: State, order: OpenOrder) -> None:
    """The customer's patience has ended, so what is still open is lost."""
    units = _withdraw(state, order)
    sale = state.customer_orders[order.customer_order]
    record_lost(state, state.routes[order.route], sale, units)
    close_part(state, order.customer_order)


@inlined
def _choose_again(state: State, order: OpenOrder) -> tuple[int, int]:
    """As `choose_routes`, for the buyer of an open order."""
    units = order.units
    if order.customer_order == NONE:
        stock = state.stocks[state.routes[order.route].stock]
        return choose_routes(
            state, stock.first_route, stock.end_route, stock.prefers_available, units
        )
    demand = state.demand[state.customer_orders[order.customer_order].demand]
    return choose_routes(
        state, demand.first_route, demand.end_route, demand.prefers_available, units
    )


@compiled
def reroute(state: State, order: OpenOrder) -> bool:
    """Moves an order from a bypassed route to its buyer's others, if any is usable.

    It keeps its turn. Returns whether it moved.
    """
    route = state.routes[order.route]
    if order.units == 0 or not route.bypassed:
        return False
    in_work = order.stage == Stage.SUPPLIER_QUEUE or order.stage == Stage.LEAD_TIME
    if in_work and not state.stocks[route.source].shut:
        return False
    first, end = _choose_again(state, order)
    if state.routes[first].bypassed:
        return False
    units = _withdraw(state, order)
    order_id = id_of(state, order)
    log_order(state, TraceEvent.WITHDRAWN, route.source, route.number, units, order_id, NEVER, 0)
    if order.customer_order != NONE:
        _reroute_for_customer(state, order, units, first, end)
    else:
        good_share = _good_share(state, route) if in_work else 1.0
        _reroute_for_stock(state, order, units * good_share)
    return True


@inlined
def _reroute_for_stock(state: State, order: OpenOrder, wanted: float) -> None:
    old = state.receipts[order.receipt]
    stock = state.stocks[state.routes[order.route].stock]
    # The new supply comes first, so that the position never seems to fall.
    buy(state, stock, wanted, old.id, old.due, order.serial, old.placed, TraceEvent.REROUTED)
    expect(state, old, -wanted)
    drop_part(state, order.receipt)


@inlined
def _reroute_for_customer(
    state: State, order: OpenOrder, units: float, first: int, end: int
) -> None:
    number = order.customer_order
    sale = state.customer_orders[number]
    for index in range(first, end):
        route = state.routes[index]
        part = part_for(route, units)
        if part > 0:
            if not order.overdue:
                record_ordered(state, state.routes[order.route], sale, -part)
                record_ordered(state, route, sale, part)
            log_order(state, TraceEvent.REROUTED, route.source, index, part, sale.id, sale.due, 0)
            order_for_customer(state, route, number, part, order.serial, order.overdue)
    close_part(state, number)
