"""Takes customer orders."""

from twin.kernel.agenda import moment_of, next_id, next_serial
from twin.kernel.arrivals import demand_at, tick_at
from twin.kernel.calendars import due_in_open_hours
from twin.kernel.causes import holdup_on_route
from twin.kernel.codes import PHASE_BITS, Cause, Phase, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.fulfilment import (
    close_part,
    new_customer_order,
    record_lost,
    record_missed,
    record_ordered,
)
from twin.kernel.levels import day_of
from twin.kernel.lookahead import STRIDE, fetch_for_arrivals
from twin.kernel.quantities import SMALLEST_ORDER, part_for, part_in_stock, scaled, unreserved
from twin.kernel.reasons import reason_at
from twin.kernel.records import CustomerOrder, DemandTerms, Route, State
from twin.kernel.sourcing import choose_routes, order_for_customer, queue_key
from twin.kernel.stocks import move_position, note_need, take
from twin.kernel.storage import NONE
from twin.kernel.streams import draw
from twin.kernel.tariffs import cost_of_units
from twin.kernel.throughput import throughput_cause, within_throughput
from twin.kernel.trace import backdate, log_order, log_transport
from twin.kernel.transport import carry, is_open, sell, set_off


@inlined
def _end_of_turn(state: State) -> int:
    """The arrival at which the limit on events, or the room in the trace, is reached."""
    clock = state.clock
    count = clock.event_limit - clock.events
    if clock.tracing:
        free_rows = state.counts.entries - clock.entries - clock.margin
        count = min(count, free_rows // 2 + 1)
    return min(clock.arrivals, clock.next_arrival + count)


@inlined
def _draw_units(state: State, demand: DemandTerms) -> float:
    units = draw(state, demand.quantity)
    if demand.step == NONE:
        return units
    while state.steps[demand.step].end <= state.clock.now:
        demand.step += 1
    return scaled(units, state.steps[demand.step].factor)


@compiled
def take_orders(state: State, limit: int) -> None:
    """Takes arrivals before the moment `limit`, for as long as they leave nothing to follow up."""
    clock = state.clock
    first = clock.next_arrival
    end = _end_of_turn(state)
    last_tick = (limit - Phase.ORDER.value - 1) >> PHASE_BITS
    end_of_fetching = clock.arrivals - 3 * STRIDE if clock.looks_ahead else 0
    place = first
    settled = True
    while place < end and settled:
        now = tick_at(state, place)
        index = demand_at(state, place)
        if now > last_tick:
            break
        place += 1
        if place < end_of_fetching:
            fetch_for_arrivals(state, place)
        clock.now = now
        settled = _take_order(state, index)
    clock.next_arrival = place
    clock.moment = moment_of(clock.now, Phase.ORDER)
    clock.events += place - first


@inlined
def _take_order(state: State, index: int) -> bool:
    """Takes the order of a row of demand, or the next listed one. True if nothing is left to do."""
    clock = state.clock
    if index == NONE:
        listed = state.listed[clock.next_listed]
        clock.next_listed += 1
        index = listed.demand
        units = listed.units
        placed = listed.placed
        due = listed.due
        bundle = listed.bundle
    else:
        placed = clock.now
        units = _draw_units(state, state.demand[index])
        due = placed + state.demand[index].due_in
        bundle = NONE
    if not units >= SMALLEST_ORDER:
        return True
    demand = state.demand[index]
    if _can_ship_at_once(state, demand, units) and placed == clock.now and bundle == NONE:
        _ship_at_once(state, demand, units, due)
        return clock.tasks + clock.notices == 0
    clock.moment = moment_of(clock.now, Phase.ORDER)
    open_customer_order(state, index, units, placed, due, bundle)
    return False


@inlined
def _can_ship_at_once(state: State, demand: DemandTerms, units: float) -> bool:
    stock = state.stocks[demand.first_source]
    return (
        state.routes[demand.first_route].direct
        and stock.first_order == NONE
        and unreserved(stock) >= units
        and (not demand.moves_due or is_open(state, stock))
    )


@inlined
def _ship_at_once(state: State, demand: DemandTerms, units: float, due: int) -> None:
    """The way of most orders, which needs no record of the order."""
    clock = state.clock
    route = state.routes[demand.first_route]
    stock = state.stocks[demand.first_source]
    if demand.moves_due:
        due = due_in_open_hours(state, state.calendars[stock.calendar], due)
    take(state, stock, units)
    move_position(state, stock, -units)
    _, arrival = set_off(state, stock, route)
    carry(state, stock, route, units, arrival)
    sell(state, stock, route, units)
    day_of(state, due, stock.series).due_units += units
    note_need(stock, due)
    if clock.now >= clock.warmup and due < clock.horizon:
        route.ordered += units
        route.filled += units
        route.delivered += units
        demand.prompt += 1
    if clock.tracing:
        _log_prompt_order(state, route, units, due, arrival)


@inlined
def _log_prompt_order(state: State, route: Route, units: float, due: int, arrival: int) -> None:
    stock = route.source
    order_id = next_id(state)
    shipment = next_id(state)
    cost = cost_of_units(route, units, True)
    state.stocks[stock].last_order = order_id
    log_order(state, TraceEvent.CUSTOMER_ORDER, stock, route.number, units, order_id, due, 0)
    log_transport(
        state, TraceEvent.SHIPPED, stock, route.number, units, order_id, shipment, cost, arrival
    )


@inlined
def _due_at_source(state: State, route: Route, due: int) -> int:
    calendar = state.stocks[route.source].calendar
    return due_in_open_hours(state, state.calendars[calendar], due)


@compiled
def _moved_due(state: State, demand: DemandTerms, chosen: int, due: int) -> int:
    """Goes by the sites that would serve the order were nothing shut, so no disruption moves it."""
    usual = state.routes[demand.first_route]
    has_one_route = demand.first_route + 1 == demand.end_route
    by_choice = demand.prefers_available and not usual.shut
    if has_one_route or (by_choice and state.routes[chosen].portion == 1):
        return _due_at_source(state, state.routes[chosen], due)
    latest = due
    for index in range(demand.first_route, demand.end_route):
        route = state.routes[index]
        if route.priority == usual.priority:
            latest = max(latest, _due_at_source(state, route, due))
    return latest


@compiled
def open_customer_order(
    state: State, index: int, units: float, placed: int, due: int, bundle: int
) -> None:
    """Records an order on a row of demand, and places its parts with their sources."""
    demand = state.demand[index]
    first, end = choose_routes(
        state, demand.first_route, demand.end_route, demand.prefers_available, units
    )
    if demand.moves_due:
        due = _moved_due(state, demand, first, due)
    number = new_customer_order(state, index, placed, due, bundle)
    serial = next_serial(state)
    for place in range(first, end):
        route = state.routes[place]
        part = part_for(route, units)
        if part > 0:
            _place_part(state, route, number, part, serial)
    close_part(state, number)


@inlined
def _place_part(state: State, route: Route, number: int, units: float, serial: int) -> None:
    sale = state.customer_orders[number]
    source = route.source
    record_ordered(state, route, sale, units)
    log_order(state, TraceEvent.CUSTOMER_ORDER, source, route.number, units, sale.id, sale.due, 0)
    backdate(state, sale.placed)
    is_overdue = sale.due < state.clock.now
    if is_overdue:
        record_missed(state, route, sale, units, reason_at(Cause.OPENING_BACKLOG, source))
    cannot_wait = sale.due + sale.patience <= state.clock.now
    if cannot_wait and state.stocks[source].supply == NONE:
        units = _cut_to_what_ships(state, route, sale, units)
    if units > 0:
        order_for_customer(state, route, number, units, serial, is_overdue)


@compiled
def _cut_to_what_ships(state: State, route: Route, sale: CustomerOrder, units: float) -> float:
    """An order with no time to wait is owed only what can ship now. The rest is lost."""
    stock = state.stocks[route.source]
    key = queue_key(stock, state.demand[sale.demand].priority, sale.due)
    is_first = stock.first_order == NONE or key < state.orders[stock.first_order].key
    stocked = 0.0
    if is_first and is_open(state, stock) and not route.shut:
        stocked = part_in_stock(stock, route, units)
    shipping = stocked
    if stock.regulated and not route.docked:
        shipping = within_throughput(state, stock, route, stocked)
    if shipping < units:
        record_lost(state, route, sale, units - shipping)
        if sale.due == state.clock.now:
            if shipping < stocked:
                why = reason_at(throughput_cause(state, stock), stock.number)
            else:
                why = holdup_on_route(state, route, Stage.AT_SOURCE)
            record_missed(state, route, sale, units - shipping, why)
    return shipping
