"""Follows a line of a customer's order to its end: shipped in time, shipped late or lost."""

from twin.clock import NEVER
from twin.kernel.agenda import DRAWN_TURNS, next_id, schedule
from twin.kernel.bookings import book
from twin.kernel.causes import blame
from twin.kernel.codes import Due, Phase, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim
from twin.kernel.customer_orders import add_line, close_if_done, close_part, fail
from twin.kernel.followups import call_to_reorder
from twin.kernel.levels import add_to_level, day_of, today
from twin.kernel.quantities import plus
from twin.kernel.records import (
    DemandTerms,
    IncomingLine,
    Miss,
    OpenOrder,
    OrderLine,
    Route,
    State,
    StockState,
)
from twin.kernel.storage import NONE
from twin.kernel.ties import mixed, turn_for
from twin.kernel.trace import log_order


@inlined
def is_counted(state: State, due: int) -> bool:
    """Whether the service KPIs cover a line that is placed now."""
    return state.clock.now >= state.clock.warmup and due < state.clock.horizon


@inlined
def _deadline(demand: DemandTerms, incoming: IncomingLine) -> int:
    """A line that is booked for after its terms' deadline has their time for the way on top."""
    if demand.deliver_in == NEVER:
        return NEVER
    by_terms = incoming.placed + demand.deliver_in
    if incoming.due <= max(by_terms, incoming.placed + demand.due_in):
        return by_terms
    return incoming.due + max(demand.deliver_in - demand.due_in, 0)


@compiled
def new_line(state: State, incoming: IncomingLine, number: int, due: int) -> int:
    """Starts the record of a line of the order `number`. `due` is within its source's hours."""
    demand = state.demand[incoming.demand]
    index = claim(state.order_lines)
    line = state.order_lines[index]
    line.id = next_id(state)
    line.demand = incoming.demand
    line.known = incoming.known
    line.priority = incoming.priority
    line.price = incoming.price
    line.due = due
    line.opens = incoming.due - demand.earliest
    if state.clock.booking_days > 0:
        by_terms = max(incoming.placed, line.opens) + demand.notice
        line.needed = min(by_terms if incoming.needed == NONE else incoming.needed, incoming.due)
    line.deadline = _deadline(demand, incoming)
    line.value = 0.0
    line.series = state.routes[demand.first_route].series
    line.unfinished = 0
    line.waiting_part = NONE
    line.missed = False
    line.counted = is_counted(state, due)
    if line.counted:
        demand.lines += 1
    add_line(state, number, index)
    if line.deadline < NEVER and demand.fine + demand.fine_share > 0:
        tick = max(line.deadline, state.clock.now)
        schedule(state, tick, Phase.OVERDUE, 0, Due.DELIVERY_DUE, index, line.id)
    return index


@inlined
def open_part(state: State, line: OrderLine) -> None:
    """Counts one more open order for the line."""
    line.unfinished += 1
    state.customer_orders[line.order].open_parts += 1


@inlined
def end_part(state: State, line: OrderLine) -> None:
    """One of the line's open orders has wholly shipped, been lost or moved to another route."""
    line.unfinished -= 1
    close_part(state, line.order)


@inlined
def last_chance(state: State, line: OrderLine) -> int:
    """The tick after which what hasn't shipped of the line is lost."""
    return line.due + state.demand[line.demand].patience


@inlined
def min_life_of(state: State, order: OpenOrder) -> int:
    """The shelf life that must be left when an open order ships."""
    if not order.has_conditions:
        return 0
    return state.demand[state.order_lines[order.line].demand].min_life


@compiled
def change_backlog(state: State, order: OpenOrder, units: float) -> None:
    """Adds units of a customer's order to its source's backlog, or takes them off."""
    route = state.routes[order.route]
    now = state.clock.now
    source = state.stocks[route.source]
    day = today(state, route.series)
    add_to_level(source.backlog, now, units)
    day.backlog = plus(day.backlog, units)
    if state.clock.booking_days > 0:
        book(state, source, order, units)
    if order.overdue:
        add_to_level(route.overdue, now, units)
        add_to_level(day.backorder_cost, now, units * route.backorder_cost)
    else:
        source.not_yet_due = plus(source.not_yet_due, units)


@compiled
def schedule_deadline(state: State, index: int) -> None:
    """Schedules a part's due moment, or the end of its patience.

    Patience ends in the earlier phase, since an order that is lost may let another ship in time.
    """
    order = state.orders[index]
    line = state.order_lines[order.line]
    tick = last_chance(state, line)
    phase = Phase.PATIENCE
    kind = Due.PATIENCE_END
    if tick > line.due and not order.overdue:
        tick = line.due
        phase = Phase.OVERDUE
        kind = Due.ORDER_DUE
    turn = turn_for(state, mixed(state.routes[order.route].names, order.draw))
    if order.stage == Stage.ON_DOCK:
        # Later, or what it frees would go on the dock again, for orders that lapse with it.
        turn += DRAWN_TURNS
    schedule(state, max(tick, state.clock.now), phase, turn, kind, index, order.stamp)


@compiled
def record_ordered(state: State, route: Route, line: OrderLine, units: float) -> None:
    """Counts units as ordered over the route, on the day that they are due."""
    day_of(state, line.due, route.series).due_units += units
    line.value += units * line.price
    if line.counted:
        route.ordered += units
    if line.known != NONE:
        state.known[line.known].due = line.due
        state.known[line.known].ordered += units


@inlined
def count_prompt_units(route: Route) -> None:
    """Adds the units that shipped at once to the route's service figures."""
    route.ordered += route.prompt
    route.filled += route.prompt
    route.delivered += route.prompt
    route.prompt = 0.0


@inlined
def note_known_shipped(state: State, index: int, units: float, in_time: bool) -> None:
    """Adds shipped units to a KnownLine."""
    known = state.known[index]
    known.shipped += units
    known.filled += units if in_time else 0.0
    known.last_shipped = state.clock.now


@compiled
def record_shipped(state: State, order: OpenOrder, units: float) -> None:
    """Call this once `units` have been taken off the order."""
    route = state.routes[order.route]
    line = state.order_lines[order.line]
    if line.counted:
        route.delivered += units
        route.filled += 0.0 if order.overdue else units
    if line.known != NONE:
        note_known_shipped(state, line.known, units, not order.overdue)
    change_backlog(state, order, -units)
    if order.units == 0:
        end_part(state, line)


@compiled
def record_missed(state: State, route: Route, line: OrderLine, units: float, why: int) -> None:
    """Counts units that didn't ship by their due moment, and books them to their causes."""
    demand = state.demand[line.demand]
    # A line of a complete order can be lost with the others, though due later or after the run.
    if line.due < state.clock.horizon:
        day_of(state, line.due, route.series).missed_units += units
        day_of(state, line.due, line.series).missed_lines += 0 if line.missed else 1
        _todays_miss(state, state.stocks[route.source]).units += units
    log_order(state, TraceEvent.MISSED_DUE, route.source, route.number, units, line.id, line.due, 0)
    if line.counted:
        demand.missed_lines += 0 if line.missed else 1
        blame(state, why, units, demand.patience < NEVER)
    line.missed = True
    if line.deadline == NEVER:
        fail(state, state.customer_orders[line.order])


@inlined
def _todays_miss(state: State, source: StockState) -> Miss:
    clock = state.clock
    if source.last_miss == NONE or state.misses[source.last_miss].day != clock.day:
        source.last_miss = clock.misses
        clock.misses += 1
        miss = state.misses[source.last_miss]
        miss.stock = source.number
        miss.day = clock.day
        miss.units = 0.0
    return state.misses[source.last_miss]


@compiled
def record_lost(state: State, route: Route, line: OrderLine, units: float) -> None:
    """Counts units that the customer has given up."""
    order = state.customer_orders[line.order]
    day = today(state, route.series)
    route.all_lost += units
    state.stocks[route.source].all_lost += units
    day.lost_units += units if line.due < state.clock.horizon else 0.0
    day.lost_cost += units * route.lost_cost
    if line.counted:
        route.lost += units
    if line.known != NONE:
        state.known[line.known].lost += units
    log_order(state, TraceEvent.LOST, route.source, route.number, units, line.id, line.due, 0)
    order.lost = True
    fail(state, order)
    source = state.stocks[route.source]
    if state.clock.bypassed > 0 and source.has_stranded and source.review_period == 0:
        # The position doesn't fall, so no review would ask again.
        call_to_reorder(state, source)


@inlined
def follow_shipment(state: State, line: OrderLine) -> None:
    """A shipment of the line has left, and will be heard of again when it is let in."""
    order = state.customer_orders[line.order]
    line.unfinished += 1
    order.travelling += 1
    order.awaited += 1 if line.deadline < NEVER else 0


@compiled
def record_delivered(state: State, line: OrderLine) -> None:
    """One shipment of the line has been let in."""
    order = state.customer_orders[line.order]
    if state.clock.now > line.deadline:
        fail(state, order)
    line.unfinished -= 1
    order.travelling -= 1
    order.awaited -= 1 if line.deadline < NEVER else 0
    close_if_done(state, line.order)


@inlined
def pass_delivery_deadline(state: State, line: OrderLine, line_id: int) -> None:
    """An order is fined as soon as a line is late, since the run may end before that arrives."""
    if line.id == line_id and line.unfinished > 0:
        fail(state, state.customer_orders[line.order])
