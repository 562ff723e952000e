"""Follows a waiting customer order to its end: shipped in time, shipped late or lost."""

from twin.kernel.agenda import call_to_serve, schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled
from twin.kernel.containers import release
from twin.kernel.records import Order, Route, State, Ticket
from twin.kernel.stocks import add_to_level


@compiled
def record_shipped(state: State, order: Order, units: float) -> None:
    """Call this once `units` have been taken off the order."""
    route, ticket = state.routes[order.route], state.tickets[order.ticket]
    late = state.clock.now > ticket.due
    ticket.late |= late
    if ticket.counted:
        route.delivered += units
        route.filled += 0.0 if late else units
    _settle(state, order, units)


@compiled
def record_lost(route: Route, ticket: Ticket, units: float) -> None:
    ticket.lost = True
    route.all_lost += units
    if ticket.counted:
        route.lost += units


@compiled
def _settle(state: State, order: Order, units: float) -> None:
    route = state.routes[order.route]
    add_to_level(route.backlog, state.clock.now, -units)
    if order.overdue:
        add_to_level(route.overdue, state.clock.now, -units)
    if order.units == 0:
        close_part(state, order.ticket)


@compiled
def close_part(state: State, index: int) -> None:
    ticket = state.tickets[index]
    ticket.open_parts -= 1
    if ticket.open_parts == 0:
        if ticket.counted and not ticket.lost:
            demand = state.demand[ticket.demand]
            demand.completed += 1
            demand.wait += state.clock.now - ticket.placed
            demand.in_full += not ticket.late
        release(state.tickets, index)


@compiled
def fall_due(state: State, index: int) -> None:
    order = state.orders[index]
    route, ticket = state.routes[order.route], state.tickets[order.ticket]
    order.overdue = True
    add_to_level(route.overdue, state.clock.now, order.units)
    end = ticket.due + state.demand[ticket.demand].patience
    schedule(state, end, Phase.PATIENCE.value, route.source, Due.PATIENCE_END.value, index, order.serial)


@compiled
def give_up(state: State, index: int) -> None:
    """The emptied order stays in its queue, which drops it on reaching it."""
    order = state.orders[index]
    route = state.routes[order.route]
    units, order.units = order.units, 0.0
    record_lost(route, state.tickets[order.ticket], units)
    _settle(state, order, units)
    state.stocks[route.source].position += units
    call_to_serve(state, route.source)
