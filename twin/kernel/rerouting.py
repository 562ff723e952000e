"""Takes open orders back from their source, and moves them on when their route is passed over."""

from twin.clock import NEVER
from twin.kernel.codes import Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue
from twin.kernel.docks import call_to_load, reserve
from twin.kernel.followups import call_to_revisit, call_to_serve
from twin.kernel.fulfilment import change_backlog, end_part, record_ordered
from twin.kernel.job_moves import move_one_job
from twin.kernel.laterals import decline_loans, find_loans, take_loans
from twin.kernel.line_groups import can_make
from twin.kernel.listing import buyers_routes, delist, is_in_work, is_listed_on
from twin.kernel.make_or_buy import make_or_buy
from twin.kernel.purchases import cancel_open_order, is_of_pipeline
from twin.kernel.quantities import SMALLEST_ORDER, fits, headroom, order_size, plus, take_rejects
from twin.kernel.queues import join_queue
from twin.kernel.quotas import first_usable
from twin.kernel.receipts import drop_part, expect
from twin.kernel.records import OpenOrder, Route, State
from twin.kernel.short_lines import stop_waiting
from twin.kernel.sourcing import choose_routes, order_for_customer
from twin.kernel.stocks import move_position, offer_stock
from twin.kernel.storage import NONE
from twin.kernel.trace import id_of, log_order


@compiled
def withdraw(state: State, index: int) -> float:
    """Takes all units off an order, frees what it held, and returns the units."""
    order = state.orders[index]
    route = state.routes[order.route]
    source = state.stocks[route.source]
    if order.is_short:
        stop_waiting(state, source, index)
    units = order.units
    order.units = 0.0
    delist(state, index)
    if order.stage == Stage.ON_DOCK:
        reserve(state, order, -units)
        offer_stock(state, source)
        call_to_load(state, route.lane)
    if source.supply == NONE:
        move_position(state, source, units - order.unowed)
    if order.dormant:
        # Its row is freed when it comes to the front.
        join_queue(state, source, index)
    call_to_serve(state, route.source)
    if order.line != NONE:
        change_backlog(state, order, -units)
    return units


@inlined
def revisit_other_routes(state: State, route: Route) -> None:
    """A route has opened again, so the orders on its buyer's bypassed ones may move to it."""
    first, end = buyers_routes(state, route)
    if route.demand == NONE:
        end = state.stocks[route.stock].end_lateral
    for index in range(first, end):
        call_to_revisit(state, state.routes[index])
        if state.routes[index].chooses:
            for mode in range(state.freight[index].first_mode, state.freight[index].end_mode):
                call_to_revisit(state, state.routes[mode])


@inlined
def _may_move(state: State, route: Route, order: OpenOrder) -> bool:
    """What is in work at a supplier that is itself open stays there."""
    return not is_in_work(order) or state.stocks[route.source].shut


@inlined
def _move_one(state: State, route: Route) -> bool:
    """Moves an order off the route, or part of one. Returns whether there was any to move."""
    index = route.first_open
    if index == NONE:
        return False
    order = state.orders[index]
    if not (order.is_loan or (route.bypassed and _may_move(state, route, order))):
        return False
    first, end = buyers_routes(state, route)
    has_lines = route.demand == NONE and can_make(state, state.stocks[route.stock])
    if order.is_loan or has_lines or first_usable(state, first, end) < end:
        _reroute(state, route, index)
        return True
    return route.demand == NONE and _borrow_for_stranded(state, route)


@compiled
def revisit_next(state: State) -> None:
    """Moves one order off the first route that is to be revisited, or has done with that route."""
    if state.clock.first_to_revisit >= state.counts.routes:
        _revisit_jobs(state, state.clock.first_to_revisit)
        return
    route = state.routes[state.clock.first_to_revisit]
    if not _move_one(state, route):
        route.to_revisit = False
        state.clock.first_to_revisit = dequeue(state.revisits, route.number)


@inlined
def _revisit_jobs(state: State, row: int) -> None:
    made = state.made[row - state.counts.routes]
    stock = state.stocks[state.routings[state.groups[made.first_group].first_routing].stock]
    if not move_one_job(state, stock):
        made.to_revisit = False
        state.clock.first_to_revisit = dequeue(state.revisits, row)


@inlined
def _good_share(state: State, order: OpenOrder) -> float:
    """The share of a stock's order that counts in its position."""
    has_yield = is_in_work(order) and not is_of_pipeline(state, order)
    return state.routes[order.route].mean_yield if has_yield else 1.0


@inlined
def _borrowable(state: State, order: OpenOrder) -> float:
    """The good units of a stock's order that may move to a lateral route."""
    return order.units * _good_share(state, order) - order.lent


@inlined
def _next_stranded(state: State, route: Route) -> int:
    """An order on the route that loans could replace, or NONE. It goes on from the last found."""
    start = route.next_stranded
    if start == NONE or not is_listed_on(state.orders[start], route):
        start = route.first_open
    index = start
    while True:
        order = state.orders[index]
        if _may_move(state, route, order) and _borrowable(state, order) >= SMALLEST_ORDER:
            route.next_stranded = index
            return index
        index = order.next_listed
        if index == start:
            return NONE


@compiled
def _borrow_for_stranded(state: State, route: Route) -> bool:
    """Has loans replace what they can of an order with nowhere else to go. The rest stays."""
    stock = state.stocks[route.stock]
    if stock.end_route == stock.end_lateral:
        return False
    index = _next_stranded(state, route)
    if index == NONE:
        return False
    order = state.orders[index]
    good_share = _good_share(state, order)
    good_units = order.units * good_share
    borrowed = find_loans(state, stock, good_units, order.lent, good_units)
    cut = _units_to_cut(state, order, borrowed / good_share)
    surplus = plus(borrowed, -cut * good_share)
    if borrowed == 0 or not fits(surplus, headroom(stock)):
        decline_loans(state, stock)
        stock.has_stranded = True
        return False
    old = state.receipts[order.receipt]
    if cut > 0:
        log_order(state, TraceEvent.WITHDRAWN, route.source, route.number, cut, old.id, NEVER, 0)
    take_loans(state, stock, old.id, old.due, order.serial, TraceEvent.REROUTED)
    order.lent += surplus
    _cut_back(state, index, cut, good_share)
    return True


@inlined
def _units_to_cut(state: State, order: OpenOrder, unwanted: float) -> float:
    """What is left of an order still meets its minimum and its multiple."""
    rest = plus(order.units, -unwanted)
    if rest > 0 and not is_of_pipeline(state, order):
        rest = order_size(state.routes[order.route], rest)
    return plus(order.units, -rest)


@inlined
def _cut_back(state: State, index: int, units: float, good_share: float) -> None:
    """Takes units off a stock's order, which keeps its place and the work done on it."""
    order = state.orders[index]
    route = state.routes[order.route]
    source = state.stocks[route.source]
    if is_of_pipeline(state, order):
        cancel_open_order(state, order, units)
    expect(state, state.receipts[order.receipt], -units * good_share)
    if units == order.units:
        route.next_stranded = order.next_listed
        withdraw(state, index)
        drop_part(state, order.receipt)
        return
    take_rejects(source, order, units)
    order.units -= units
    if source.supply == NONE:
        move_position(state, source, units)
    elif state.supplies[source.supply].in_turn == index:
        # The supplier is shut, so the end of the turn has yet to be scheduled.
        supply = state.supplies[source.supply]
        supply.left = plus(supply.left, -units * supply.unit_time)


@inlined
def _reroute(state: State, route: Route, index: int) -> None:
    """The order keeps its age, and with that its turn."""
    order = state.orders[index]
    units = withdraw(state, index)
    order_id = id_of(state, order)
    log_order(state, TraceEvent.WITHDRAWN, route.source, route.number, units, order_id, NEVER, 0)
    if order.line != NONE:
        _reroute_for_customer(state, index, units)
        return
    if is_of_pipeline(state, order):
        cancel_open_order(state, order, units)
    _reroute_for_stock(state, order, units * _good_share(state, order))


@inlined
def _reroute_for_stock(state: State, order: OpenOrder, wanted: float) -> None:
    old = state.receipts[order.receipt]
    stock = state.stocks[state.routes[order.route].stock]
    # The new supply comes first, so that the position never seems to fall.
    event = TraceEvent.REROUTED
    lent = min(order.lent, wanted)
    if stock.on_cycle:
        left = plus(wanted, -find_loans(state, stock, wanted, lent, wanted))
        take_loans(state, stock, old.id, old.due, order.serial, event)
        expect(state, old, left - wanted)
        wanted = left
    if wanted > 0:
        make_or_buy(state, stock, wanted, old.id, old.due, order.serial, event, lent)
    expect(state, old, -wanted)
    drop_part(state, order.receipt)


@inlined
def _reroute_for_customer(state: State, index: int, units: float) -> None:
    """The customer has ordered what it has, so another lane's multiple doesn't raise it."""
    order = state.orders[index]
    line = state.order_lines[order.line]
    demand = state.demand[line.demand]
    ships_complete = line.waiting_part == index
    first, end = choose_routes(
        state,
        demand.first_route,
        demand.end_route,
        demand.sourcing,
        units,
        not ships_complete,
    )
    for place in range(first, end):
        route = state.routes[place]
        part = route.part
        if part == 0:
            continue
        if not order.overdue:
            record_ordered(state, state.routes[order.route], line, -part)
            record_ordered(state, route, line, part)
        log_order(state, TraceEvent.REROUTED, route.source, place, part, line.id, line.due, 0)
        order_for_customer(
            state, route, order.line, part, order.serial, order.draw, order.overdue, ships_complete
        )
    end_part(state, line)
