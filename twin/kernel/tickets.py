"""Follows a waiting customer order to its end: shipped in time, shipped late or lost."""

from twin.clock import NEVER
from twin.kernel.agenda import schedule
from twin.kernel.causes import blame, holdup_on_route
from twin.kernel.codes import Due, Happening, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import release
from twin.kernel.levels import add_to_level, day_of, plus, today
from twin.kernel.records import Order, Route, State, Ticket
from twin.kernel.storage import NONE
from twin.kernel.trace import log_order


@compiled
def change_backlog(state: State, order: Order, units: float) -> None:
    route, now = state.routes[order.route], state.clock.now
    source = state.stocks[route.source]
    day = today(state, source.series)
    add_to_level(source.backlog, now, units)
    day.backlog = plus(day.backlog, units)
    if order.overdue:
        add_to_level(source.backorder_cost, now, units * route.backorder_cost)
        add_to_level(day.backorder_cost, now, units * route.backorder_cost)
    else:
        source.not_yet_due = plus(source.not_yet_due, units)


@compiled
def keep_time(state: State, index: int) -> None:
    """Schedules a part's due moment or the end of its patience. An order that is lost may let another ship in time."""
    order = state.orders[index]
    ticket, source = state.tickets[order.ticket], state.routes[order.route].source
    tick, phase, kind = ticket.due, Phase.OVERDUE.value, Due.ORDER_DUE.value
    if order.overdue or ticket.patience == 0:
        tick, phase, kind = tick + ticket.patience, Phase.PATIENCE.value, Due.PATIENCE_END.value
    schedule(state, max(tick, state.clock.now), phase, source, kind, index, order.serial)


@compiled
def record_ordered(state: State, route: Route, ticket: Ticket, units: float) -> None:
    day_of(state, ticket.due, state.stocks[route.source].series).due_units += units
    if ticket.counted:
        route.ordered += units


@compiled
def record_shipped(state: State, order: Order, units: float) -> None:
    """Call this once `units` have been taken off the order."""
    route, ticket = state.routes[order.route], state.tickets[order.ticket]
    ticket.late |= order.overdue and ticket.deadline == NEVER
    if ticket.counted:
        route.delivered += units
        route.filled += 0.0 if order.overdue else units
    change_backlog(state, order, -units)
    if order.units == 0:
        close_part(state, order.ticket)


@compiled
def record_missed(state: State, route: Route, ticket: Ticket, units: float, why: int) -> None:
    clock, source = state.clock, state.stocks[route.source]
    today(state, source.series).missed_units += units
    if source.last_miss == NONE or state.misses[source.last_miss].day != clock.day:
        miss, source.last_miss = state.misses[clock.misses], clock.misses
        miss.stock, miss.day, miss.units = route.source, clock.day, 0.0
        clock.misses += 1
    state.misses[source.last_miss].units += units
    log_order(
        state,
        Happening.MISSED_DUE.value,
        route.source,
        route.number,
        units,
        ticket.id,
        ticket.due,
        0,
    )
    if ticket.counted:
        blame(state, why, units, ticket.patience < NEVER)


@compiled
def record_lost(state: State, route: Route, ticket: Ticket, units: float) -> None:
    source = state.stocks[route.source]
    day = today(state, source.series)
    ticket.lost = True
    route.all_lost += units
    source.all_lost += units
    day.lost_units += units
    day.lost_cost += units * route.lost_cost
    if ticket.counted:
        route.lost += units
    log_order(
        state, Happening.LOST.value, route.source, route.number, units, ticket.id, ticket.due, 0
    )


@compiled
def close_part(state: State, index: int) -> None:
    ticket = state.tickets[index]
    ticket.open_parts -= 1
    if ticket.open_parts == 0 and ticket.counted and not ticket.lost:
        state.demand[ticket.demand].completed += 1
        state.demand[ticket.demand].wait += state.clock.now - ticket.placed
    _close_if_done(state, index)


@compiled
def record_delivered(state: State, index: int) -> None:
    ticket = state.tickets[index]
    ticket.late |= state.clock.now > ticket.deadline
    ticket.travelling -= 1
    _close_if_done(state, index)


@inlined
def _close_if_done(state: State, index: int) -> None:
    ticket = state.tickets[index]
    # Without a deadline for delivery, the order is judged as soon as it has all shipped.
    if (
        ticket.judged
        and ticket.open_parts == 0
        and (ticket.travelling == 0 or ticket.deadline == NEVER)
    ):
        ticket.judged = False
        if not (ticket.late or ticket.lost):
            if ticket.bundle != NONE:
                state.bundles[ticket.bundle].unmet -= 1
            state.demand[ticket.demand].in_full += (
                ticket.bundle == NONE or state.bundles[ticket.bundle].unmet == 0
            )
    if ticket.open_parts == 0 and ticket.travelling == 0:
        release(state.tickets, index)


@compiled
def fall_due(state: State, order: Order) -> None:
    route = state.routes[order.route]
    change_backlog(state, order, -order.units)
    order.overdue = True
    change_backlog(state, order, order.units)
    record_missed(
        state,
        route,
        state.tickets[order.ticket],
        order.units,
        holdup_on_route(state, route, order.stage),
    )
