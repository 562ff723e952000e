"""Splits an order among its buyer's routes, lodges each part with its source, and moves it on if that shuts."""

from twin.clock import NEVER
from twin.kernel.codes import Allocation, Cause, Happening, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim
from twin.kernel.docks import call_to_load, reserve
from twin.kernel.followups import call_to_serve
from twin.kernel.levels import round_up
from twin.kernel.promises import drop_part, expect, note_holdup, promise_supply
from twin.kernel.records import Order, Route, State, Stock
from twin.kernel.stocks import covers, join_queue, move_position, offer_stock, owe, reason
from twin.kernel.storage import NONE
from twin.kernel.suppliers import accept
from twin.kernel.tickets import change_backlog, close_part, keep_time, record_lost, record_ordered
from twin.kernel.trace import id_of, log_order

SITE_PRIORITY = 1.0


@compiled
def choose_routes(
    state: State, first: int, end: int, prefers_available: bool, units: float
) -> tuple[int, int]:
    """The span of a buyer's routes that its order goes to, with each one's `portion` of it set."""
    routes = state.routes
    if first + 1 == end:
        routes[first].portion = 1.0
        return first, end
    if prefers_available:
        for index in range(first, end):
            source = state.stocks[routes[index].source]
            if (
                source.supply == NONE
                and source.first_order == NONE
                and covers(source, units)
                and not routes[index].shut
            ):
                routes[index].portion = 1.0
                return index, index + 1
    start = first
    while start < end and routes[start].bypassed:
        start += 1
    must_wait = start == end
    start = stop = first if must_wait else start
    shares = usable = 0.0
    while stop < end and routes[stop].priority == routes[start].priority:
        routes[stop].portion = 1.0 if must_wait or not routes[stop].bypassed else 0.0
        shares += routes[stop].portion * routes[stop].share
        usable += routes[stop].portion
        stop += 1
    for index in range(start, stop):
        routes[index].portion *= routes[index].share / shares if shares > 0 else 1 / usable
    return start, stop


@inlined
def queue_key(stock: Stock, priority: float, due: int) -> float:
    if stock.allocation == Allocation.FIRST_COME:
        return 0.0
    return priority if stock.allocation == Allocation.PRIORITY else float(due)


@inlined
def _new_order(state: State, route: Route, units: float, serial: int) -> int:
    index = claim(state.orders)
    order = state.orders[index]
    order.route, order.units, order.serial = route.number, units, serial
    order.stage = (
        Stage.AT_SOURCE.value
        if state.stocks[route.source].supply == NONE
        else Stage.SUPPLIER_QUEUE.value
    )
    order.promise, order.ticket, order.overdue, order.owed = NONE, NONE, False, True
    return index


@compiled
def _lodge(state: State, index: int, due: int) -> None:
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
    index = _new_order(state, route, units, serial)
    order, ticket = state.orders[index], state.tickets[number]
    order.ticket, order.overdue = number, overdue
    order.key = queue_key(
        state.stocks[route.source], state.demand[ticket.demand].priority, ticket.due
    )
    order.owed = not route.docked or ticket.due + ticket.patience > state.clock.now
    ticket.open_parts += 1
    change_backlog(state, order, units)
    keep_time(state, index)
    _lodge(state, index, ticket.due)


@compiled
def order_on_route(
    state: State, route: Route, units: float, order_id: int, due: int, serial: int, happening: int
) -> int:
    """Orders for a stock, raised to the supplier's minimum and to the multiples. Returns the promise."""
    stock, source = state.stocks[route.stock], state.stocks[route.source]
    good_share = 1.0
    if source.supply != NONE:
        units, good_share = (
            max(units, state.supplies[source.supply].min_order),
            state.supplies[source.supply].mean_yield,
        )
    units = round_up(units, route.multiple)
    promise = promise_supply(
        state, stock, units * good_share, order_id, due, route.number, route.mean_lead_time
    )
    index = _new_order(state, route, units, serial)
    order = state.orders[index]
    order.promise, order.key = promise, queue_key(source, SITE_PRIORITY, state.clock.now)
    state.promises[promise].stage = order.stage
    log_order(state, happening, route.source, route.number, units, order_id, due, stock.last_order)
    _lodge(state, index, due)
    return promise


@inlined
def _good_share(state: State, route: Route) -> float:
    supply = state.stocks[route.source].supply
    return 1.0 if supply == NONE else state.supplies[supply].mean_yield


@compiled
def buy(
    state: State,
    stock: Stock,
    wanted: float,
    order_id: int,
    due: int,
    serial: int,
    placed: int,
    happening: int,
) -> None:
    """Orders `wanted` good units for a stock through its lanes."""
    first, end = choose_routes(
        state, stock.first_route, stock.end_route, stock.prefers_available, wanted
    )
    usual = state.routes[stock.first_route]
    for index in range(first, end):
        route = state.routes[index]
        if route.portion > 0:
            units = wanted * route.portion / _good_share(state, route)
            promise = state.promises[
                order_on_route(state, route, units, order_id, due, serial, happening)
            ]
            promise.expected -= state.clock.now - placed
            if usual.bypassed:
                # Whatever time the backup adds is the disruption's doing.
                promise.expected -= max(route.mean_lead_time - usual.mean_lead_time, 0.0)
                why = reason(Cause.DISRUPTION.value, usual.source, NONE)
                note_holdup(promise, why, state.clock.now + route.mean_lead_time - promise.expected)


@compiled
def _withdraw(state: State, order: Order) -> float:
    route = state.routes[order.route]
    source = state.stocks[route.source]
    units, order.units = order.units, 0.0
    if order.stage == Stage.ON_DOCK:
        reserve(state, order, -units)
        offer_stock(state, source)
        call_to_load(state, route.lane)
    if source.supply == NONE and order.owed:
        move_position(state, source, units)
    call_to_serve(state, route.source)
    if order.ticket != NONE:
        change_backlog(state, order, -units)
    return units


@compiled
def give_up(state: State, order: Order) -> None:
    record_lost(
        state, state.routes[order.route], state.tickets[order.ticket], _withdraw(state, order)
    )
    close_part(state, order.ticket)


@compiled
def reroute(state: State, order: Order) -> bool:
    """Moves an order from a route that is passed over to its buyer's others, if one is usable. It keeps its turn."""
    route = state.routes[order.route]
    if order.units == 0 or not route.bypassed:
        return False
    in_work = order.stage == Stage.SUPPLIER_QUEUE or order.stage == Stage.LEAD_TIME
    if in_work and not state.stocks[route.source].shut:
        return False
    if order.ticket == NONE:
        stock = state.stocks[route.stock]
        first, end, prefers_available = stock.first_route, stock.end_route, stock.prefers_available
    else:
        demand = state.demand[state.tickets[order.ticket].demand]
        first, end, prefers_available = (
            demand.first_route,
            demand.end_route,
            demand.prefers_available,
        )
    first, end = choose_routes(state, first, end, prefers_available, order.units)
    if state.routes[first].bypassed:
        return False
    units, moved = _withdraw(state, order), Happening.REROUTED.value
    log_order(
        state,
        Happening.WITHDRAWN.value,
        route.source,
        route.number,
        units,
        id_of(state, order),
        NEVER,
        0,
    )
    if order.ticket == NONE:
        promise = state.promises[order.promise]
        wanted = units * _good_share(state, route) if in_work else units
        # The new supply comes first, so that the position never seems to fall.
        buy(
            state,
            state.stocks[route.stock],
            wanted,
            promise.id,
            promise.due,
            order.serial,
            promise.placed,
            moved,
        )
        expect(state, promise, -wanted)
        drop_part(state, order.promise)
        return True
    ticket = state.tickets[order.ticket]
    for index in range(first, end):
        other, part = state.routes[index], units * state.routes[index].portion
        if part > 0:
            if not order.overdue:
                record_ordered(state, route, ticket, -part)
                record_ordered(state, other, ticket, part)
            log_order(state, moved, other.source, index, part, ticket.id, ticket.due, 0)
            order_for_customer(state, other, order.ticket, part, order.serial, order.overdue)
    close_part(state, order.ticket)
    return True
