"""Customer orders.

Demand doesn't depend on the state of the chain, so it is drawn a window ahead, one row at a time, and NumPy sorts it.
An arrival is one number: its tick within the window, and below that 0 for the next listed order or 1 + its demand row.
"""

from twin.kernel.agenda import moment_of, schedule
from twin.kernel.codes import PHASE_BITS, Due, Phase, Status
from twin.kernel.compiler import compiled, inlined, prefetch
from twin.kernel.containers import claim
from twin.kernel.records import Demand, State
from twin.kernel.shipping import depart, shippable
from twin.kernel.sourcing import chosen_routes, lodge, queue_key
from twin.kernel.stocks import SMALLEST_ORDER, add_to_level, move_position, take
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, draw_here, whole_ticks
from twin.kernel.tickets import close_part, record_lost

LOOK_AHEAD = 4
"""In a large network each order touches rows that aren't in the cache, so they are fetched this many orders early."""


@compiled
def draw_window(state: State) -> int:
    """Draws the next window's arrivals. If they outgrow their table, goes on from there at the next call."""
    clock = state.clock
    start, bits = clock.window_end, clock.demand_bits
    end = min(start + clock.window_length, clock.horizon)
    count, room = clock.drawn_arrivals, state.counts.arrivals
    while count < room and clock.drawn_listed < state.counts.listed and state.listed[clock.drawn_listed].placed < end:
        state.arrivals[count] = max(state.listed[clock.drawn_listed].placed - start, 0) << bits
        clock.drawn_listed += 1
        count += 1
    while count < room and clock.drawn_cadences < state.counts.cadences:
        cadence = state.cadences[clock.drawn_cadences]
        stream, tick, stop, row = (
            state.streams[cadence.interval],
            cadence.next,
            min(end, cadence.last + 1),
            cadence.demand + 1,
        )
        while tick < stop and count < room:
            state.arrivals[count] = (max(tick - start, 0) << bits) + row
            count += tick >= 0
            tick += whole_ticks(draw_here(state, stream))
        cadence.next = tick
        clock.drawn_cadences += tick >= stop
    clock.drawn_arrivals = count
    if count == room:
        return Status.CROWDED.value
    clock.window_start, clock.window_end, clock.next_arrival, clock.arrivals = start, end, 0, count
    clock.drawn_arrivals = clock.drawn_cadences = 0
    return Status.UNSORTED.value


@inlined
def arrival_moment(state: State) -> int:
    clock = state.clock
    return moment_of(clock.window_start + (state.arrivals[clock.next_arrival] >> clock.demand_bits), Phase.ORDER.value)


@inlined
def _demand_at(state: State, place: int) -> Demand:
    return state.demand[max((state.arrivals[place] & ((1 << state.clock.demand_bits) - 1)) - 1, 0)]


@compiled
def take_orders(state: State, limit: int) -> None:
    """Takes arrivals up to the moment `limit`, for as long as they leave nothing to follow up."""
    clock = state.clock
    first, bits, start = clock.next_arrival, clock.demand_bits, clock.window_start
    end = min(clock.arrivals, first + clock.event_limit - clock.events)
    last_tick = (limit - Phase.ORDER.value - 1) >> PHASE_BITS
    place, settled = first, True
    while place < end and settled:
        arrival = state.arrivals[place]
        now, index = start + (arrival >> bits), (arrival & ((1 << bits) - 1)) - 1
        if now > last_tick:
            break
        place += 1
        if place + 2 * LOOK_AHEAD < clock.arrivals:
            prefetch(_demand_at(state, place + 2 * LOOK_AHEAD))
            soon = _demand_at(state, place + LOOK_AHEAD)
            prefetch(state.routes[soon.first_route])
            prefetch(state.stocks[soon.first_source])
        clock.now, clock.moment = now, moment_of(now, Phase.ORDER.value)
        if index == NONE:
            listed = state.listed[clock.next_listed]
            clock.next_listed += 1
            index, units, placed, due = listed.demand, listed.units, listed.placed, listed.due
        else:
            units, placed, due = draw(state, state.demand[index].quantity), now, now + state.demand[index].due_in
        if units >= SMALLEST_ORDER:
            settled = place_order(state, index, units, placed, due) and clock.tasks == 0
    clock.next_arrival = place
    clock.events += place - first


@inlined
def place_order(state: State, index: int, units: float, placed: int, due: int) -> bool:
    """Returns whether the order simply shipped, which needs no record of it."""
    clock, demand = state.clock, state.demand[index]
    counted = clock.now >= clock.warmup and due < clock.horizon
    demand.orders += counted
    route = state.routes[demand.first_route]
    stock = state.stocks[demand.first_source]
    if not (route.direct and stock.first_order == NONE and stock.on_hand.amount >= units and placed == clock.now):
        _open_ticket(state, index, demand, units, placed, due, counted)
        return False
    take(state, stock, units)
    move_position(state, route.source, -units)
    depart(state, route, units)
    if counted:
        route.prompt += units
        demand.prompt += 1
    return True


@compiled
def _open_ticket(state: State, index: int, demand: Demand, units: float, placed: int, due: int, counted: bool) -> None:
    now = state.clock.now
    number = claim(state.tickets)
    ticket = state.tickets[number]
    ticket.demand, ticket.placed, ticket.due, ticket.counted = index, placed, due, counted
    ticket.open_parts, ticket.late, ticket.lost = 1, False, False
    first, end = chosen_routes(state, demand.first_route, demand.end_route)
    for place in range(first, end):
        route = state.routes[place]
        stock = state.stocks[route.source]
        part, key = units * route.share, queue_key(stock, demand.priority, due)
        route.ordered += part if counted else 0.0
        if due + demand.patience <= now and stock.supply == NONE:
            # With no time to wait, the order is owed only what can ship now.
            is_first = stock.first_order == NONE or key < state.orders[stock.first_order].key
            available = shippable(stock, route, part) if is_first else 0.0
            if available < part:
                record_lost(route, ticket, part - available)
            part = available
        if part > 0:
            ticket.open_parts += 1
            add_to_level(route.backlog, now, part)
            order = lodge(state, place, part, key, number)
            stamp = state.orders[order].serial
            schedule(state, max(due, now), Phase.PATIENCE.value, route.source, Due.ORDER_DUE.value, order, stamp)
    close_part(state, number)
