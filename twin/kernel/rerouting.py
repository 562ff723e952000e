"""Takes open orders back from their source, and moves them on when their route is passed over."""

from twin.clock import NEVER
from twin.kernel.codes import Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue
from twin.kernel.docks import call_to_load, reserve
from twin.kernel.followups import call_to_revisit, call_to_serve
from twin.kernel.fulfilment import change_backlog, end_part, record_ordered
from twin.kernel.listing import buyers_routes, delist, is_in_work
from twin.kernel.purchases import cancel_open_order, is_of_pipeline
from twin.kernel.queues import join_queue
from twin.kernel.receipts import drop_part, expect
from twin.kernel.records import OpenOrder, Route, State
from twin.kernel.short_lines import stop_waiting
from twin.kernel.sourcing import buy, choose_routes, first_usable, order_for_customer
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
    for index in range(first, end):
        call_to_revisit(state, state.routes[index])


@inlined
def _has_order_to_move(state: State, route: Route) -> bool:
    """What is in work at a supplier that is itself open stays there."""
    if not route.bypassed or route.first_open == NONE:
        return False
    if is_in_work(state.orders[route.first_open]) and not state.stocks[route.source].shut:
        return False
    first, end = buyers_routes(state, route)
    return first_usable(state, first, end) < end


@compiled
def revisit_next(state: State) -> None:
    """Moves one order off the first route that is to be revisited, or has done with that route."""
    route = state.routes[state.clock.first_to_revisit]
    if _has_order_to_move(state, route):
        _reroute(state, route, route.first_open)
    else:
        route.to_revisit = False
        state.clock.first_to_revisit = dequeue(state.revisits, route.number)


@inlined
def _reroute(state: State, route: Route, index: int) -> None:
    """The order keeps its age, and with that its turn."""
    order = state.orders[index]
    units = withdraw(state, index)
    order_id = id_of(state, order)
    log_order(state, TraceEvent.WITHDRAWN, route.source, route.number, units, order_id, NEVER, 0)
    if order.line != NONE:
        _reroute_for_customer(state, index, units)
    elif is_of_pipeline(state, order):
        cancel_open_order(state, order, units)
        _reroute_for_stock(state, order, units)
    else:
        good_share = route.mean_yield if is_in_work(order) else 1.0
        _reroute_for_stock(state, order, units * good_share)


@inlined
def _reroute_for_stock(state: State, order: OpenOrder, wanted: float) -> None:
    old = state.receipts[order.receipt]
    stock = state.stocks[state.routes[order.route].stock]
    # The new supply comes first, so that the position never seems to fall.
    buy(state, stock, wanted, old.id, old.due, order.serial, TraceEvent.REROUTED)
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
        demand.prefers_available,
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
