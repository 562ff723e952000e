"""Takes customer orders."""

from twin.clock import NEVER
from twin.kernel.agenda import moment_of, next_id, next_serial
from twin.kernel.arrivals import demand_at, tick_at
from twin.kernel.calendars import due_in_open_hours
from twin.kernel.causes import holdup_on_route
from twin.kernel.codes import PHASE_BITS, Cause, Happening, Phase, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim
from twin.kernel.levels import day_of
from twin.kernel.lookahead import STRIDE, fetch_for_arrivals
from twin.kernel.records import Demand, Route, State, Ticket
from twin.kernel.shipping import in_stock
from twin.kernel.sourcing import choose_routes, order_for_customer, queue_key
from twin.kernel.stocks import SMALLEST_ORDER, move_position, reason, take, unreserved
from twin.kernel.storage import NONE
from twin.kernel.streams import draw
from twin.kernel.throughput import throughput_cause, within_throughput
from twin.kernel.tickets import close_part, record_lost, record_missed, record_ordered
from twin.kernel.trace import backdate, log_order, log_transport
from twin.kernel.transport import carry, is_open, sell, set_off


@compiled
def take_orders(state: State, limit: int) -> None:
    """Takes arrivals before the moment `limit`, for as long as they leave nothing to follow up."""
    clock = state.clock
    first = clock.next_arrival
    end = min(clock.arrivals, first + clock.event_limit - clock.events)
    if clock.tracing:
        end = min(end, first + (state.counts.entries - clock.entries - clock.margin) // 2 + 1)
    last_tick = (limit - Phase.ORDER.value - 1) >> PHASE_BITS
    place, settled, last_ahead = (
        first,
        True,
        clock.arrivals - 3 * STRIDE if clock.looks_ahead else 0,
    )
    while place < end and settled:
        now, index = tick_at(state, place), demand_at(state, place)
        if now > last_tick:
            break
        place += 1
        if place < last_ahead:
            fetch_for_arrivals(state, place)
        clock.now = now
        if index == NONE:
            listed = state.listed[clock.next_listed]
            clock.next_listed += 1
            index, units, placed, due, bundle = (
                listed.demand,
                listed.units,
                listed.placed,
                listed.due,
                listed.bundle,
            )
        else:
            demand = state.demand[index]
            units, placed, due, bundle = (
                draw(state, demand.quantity),
                now,
                now + demand.due_in,
                NONE,
            )
            if demand.step != NONE:
                while state.steps[demand.step].end <= now:
                    demand.step += 1
                units *= state.steps[demand.step].factor
        if units >= SMALLEST_ORDER:
            settled = (
                place_order(state, index, units, placed, due, bundle)
                and clock.tasks + clock.notices == 0
            )
    clock.next_arrival, clock.moment = place, moment_of(clock.now, Phase.ORDER.value)
    clock.events += place - first


@compiled
def _moved_due(state: State, demand: Demand, chosen: int, due: int) -> int:
    """By the hours of the sites that would serve the order were nothing shut, so that a disruption never moves it."""
    by_choice = demand.prefers_available and not state.routes[demand.first_route].shut
    if demand.first_route + 1 == demand.end_route or (
        by_choice and state.routes[chosen].portion == 1
    ):
        return due_in_open_hours(
            state, state.calendars[state.stocks[state.routes[chosen].source].calendar], due
        )
    latest = due
    for index in range(demand.first_route, demand.end_route):
        if state.routes[index].priority == state.routes[demand.first_route].priority:
            calendar = state.calendars[state.stocks[state.routes[index].source].calendar]
            latest = max(latest, due_in_open_hours(state, calendar, due))
    return latest


@inlined
def place_order(state: State, index: int, units: float, placed: int, due: int, bundle: int) -> bool:
    """Returns whether the order simply shipped, which needs no ticket."""
    clock, demand = state.clock, state.demand[index]
    route, stock = state.routes[demand.first_route], state.stocks[demand.first_source]
    simple = route.direct and stock.first_order == NONE and unreserved(stock) >= units
    if not (
        simple
        and placed == clock.now
        and bundle == NONE
        and (not demand.moves_due or is_open(state, stock))
    ):
        clock.moment = moment_of(clock.now, Phase.ORDER.value)
        open_ticket(state, index, units, placed, due, bundle)
        return False
    if demand.moves_due:
        due = due_in_open_hours(state, state.calendars[stock.calendar], due)
    take(state, stock, units)
    move_position(state, stock, -units)
    arrival = set_off(state, stock, route)[1]
    carry(state, stock, route, units, arrival)
    sell(state, stock, route, units)
    day_of(state, due, stock.series).due_units += units
    if stock.position < -stock.dust:
        stock.need_by = min(stock.need_by, due)
    if clock.now >= clock.warmup and due < clock.horizon:
        route.ordered += units
        route.filled += units
        route.delivered += units
        demand.prompt += 1
    if clock.tracing:
        order = stock.last_order = next_id(state)
        cost = route.shipment_cost + units * route.unit_cost
        log_order(
            state, Happening.CUSTOMER_ORDER.value, stock.number, route.number, units, order, due, 0
        )
        log_transport(
            state,
            Happening.SHIPPED.value,
            stock.number,
            route.number,
            units,
            order,
            next_id(state),
            cost,
            arrival,
        )
    return True


@compiled
def open_ticket(state: State, index: int, units: float, placed: int, due: int, bundle: int) -> None:
    clock, demand = state.clock, state.demand[index]
    first, end = choose_routes(
        state, demand.first_route, demand.end_route, demand.prefers_available, units
    )
    if demand.moves_due:
        due = _moved_due(state, demand, first, due)
    number = claim(state.tickets)
    ticket = state.tickets[number]
    ticket.id, ticket.demand, ticket.bundle, ticket.placed, ticket.due = (
        next_id(state),
        index,
        bundle,
        placed,
        due,
    )
    ticket.open_parts, ticket.travelling, ticket.late, ticket.lost = 1, 0, False, False
    ticket.deadline = NEVER if demand.deliver_in == NEVER else placed + demand.deliver_in
    ticket.patience = demand.patience
    ticket.counted = clock.now >= clock.warmup and due < clock.horizon
    ticket.judged = ticket.counted and (ticket.deadline == NEVER or ticket.deadline < clock.horizon)
    demand.orders += ticket.counted
    if ticket.judged:
        if bundle != NONE:
            state.bundles[bundle].unjudged -= 1
        demand.judged += bundle == NONE or state.bundles[bundle].unjudged == 0
    serial = next_serial(state)
    for place in range(first, end):
        route = state.routes[place]
        part = units * route.portion
        if part > 0:
            record_ordered(state, route, ticket, part)
            log_order(
                state, Happening.CUSTOMER_ORDER.value, route.source, place, part, ticket.id, due, 0
            )
            backdate(state, placed)
            if due < clock.now:
                record_missed(
                    state,
                    route,
                    ticket,
                    part,
                    reason(Cause.OPENING_BACKLOG.value, route.source, NONE),
                )
            if due + demand.patience <= clock.now and state.stocks[route.source].supply == NONE:
                part = _cut_to_what_ships(state, route, ticket, part)
            if part > 0:
                order_for_customer(state, route, number, part, serial, due < clock.now)
    close_part(state, number)


@compiled
def _cut_to_what_ships(state: State, route: Route, ticket: Ticket, units: float) -> float:
    """An order with no time to wait is owed only what can ship now."""
    stock = state.stocks[route.source]
    key = queue_key(stock, state.demand[ticket.demand].priority, ticket.due)
    is_first = stock.first_order == NONE or key < state.orders[stock.first_order].key
    stocked = (
        in_stock(stock, route, units)
        if is_first and is_open(state, stock) and not route.shut
        else 0.0
    )
    shipping = (
        within_throughput(state, stock, route, stocked)
        if stock.regulated and not route.docked
        else stocked
    )
    if shipping < units:
        record_lost(state, route, ticket, units - shipping)
        if ticket.due == state.clock.now:
            why = holdup_on_route(state, route, Stage.AT_SOURCE.value)
            why = (
                reason(throughput_cause(state, stock), stock.number, NONE)
                if shipping < stocked
                else why
            )
            record_missed(state, route, ticket, units - shipping, why)
    return shipping
