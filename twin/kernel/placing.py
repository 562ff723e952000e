"""Ships a customer's line from stock at once, or places its parts with their sources."""

from twin.kernel.agenda import next_id
from twin.kernel.calendars import due_in_open_hours
from twin.kernel.causes import holdup_on_route
from twin.kernel.codes import Cause, Sourcing, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.customer_orders import fine_later_line
from twin.kernel.fulfilment import (
    is_counted,
    last_chance,
    new_line,
    note_known_shipped,
    record_lost,
    record_missed,
    record_ordered,
)
from twin.kernel.instant_supply import owe_at_once
from twin.kernel.levels import day_of, today
from twin.kernel.prices import price_now
from twin.kernel.quantities import order_size, unreserved
from twin.kernel.quotas import next_part
from twin.kernel.reasons import reason_at
from twin.kernel.records import Basket, DemandTerms, IncomingLine, OrderLine, Route, State
from twin.kernel.shipments import arrival_of, board, carry, collect
from twin.kernel.sourcing import choose_routes, order_for_customer
from twin.kernel.stocks import move_position, note_need, take
from twin.kernel.storage import NONE
from twin.kernel.ties import draw_for, mixed
from twin.kernel.trace import backdate, label, log_order
from twin.kernel.transport import is_open, log_shipped, sell


@inlined
def can_ship_at_once(state: State, demand: DemandTerms, units: float) -> bool:
    """Whether so many units could leave on the demand's usual route now, with nobody waiting."""
    stock = state.stocks[demand.first_source]
    return (
        state.routes[demand.first_route].direct
        and stock.first_order == NONE
        and unreserved(stock) >= units
        and (not demand.moves_due or is_open(state, stock))
    )


@inlined
def due_at_source(state: State, route: Route, due: int) -> int:
    """A due moment, moved out of the closed hours of the route's origin."""
    calendar = state.stocks[route.source].calendar
    return due_in_open_hours(state, state.calendars[calendar], due)


@inlined
def _usual_due(state: State, demand: DemandTerms, due: int) -> int:
    if demand.moves_due:
        return due_at_source(state, state.routes[demand.first_route], due)
    return due


@inlined
def _sell_from_stock(
    state: State, demand: DemandTerms, units: float, due: int, price: float, line_id: int
) -> bool:
    """Ships a line whose row in the trace has just been written. Returns whether it counts."""
    route = state.routes[demand.first_route]
    stock = state.stocks[demand.first_source]
    day = today(state, route.series)
    due_day = day if due == state.clock.now else day_of(state, due, route.series)
    due_day.due_units += units
    due_day.due_lines += 1
    sell(state, day, route, units, price)
    take(state, stock, units)
    move_position(state, stock, -units)
    note_need(stock, due)
    if not collect(state, route, units):
        _send_off(state, route, units, line_id)
    counts = is_counted(state, due)
    if counts:
        route.prompt += units
    return counts


@inlined
def _send_off(state: State, route: Route, units: float, line_id: int) -> None:
    cost = board(state, route)
    arrival = arrival_of(state, route)
    rated = carry(state, route, units, arrival)
    if state.clock.tracing:
        state.stocks[route.source].last_order = line_id
        log_shipped(state, route, units, line_id, cost, rated, arrival)


@inlined
def _log_line(
    state: State, route: Route, units: float, line_id: int, due: int, order_id: int, known: int
) -> None:
    log_order(state, TraceEvent.CUSTOMER_ORDER, route.source, route.number, units, line_id, due, 0)
    label(state, order_id, known)


@inlined
def ship_at_once(state: State, demand: DemandTerms, units: float) -> None:
    """Ships a random order of one line, which needs no record."""
    route = state.routes[demand.first_route]
    due = _usual_due(state, demand, state.clock.now + demand.due_in)
    line_id = 0
    if state.clock.tracing:
        order_id = next_id(state)
        line_id = next_id(state)
        _log_line(state, route, units, line_id, due, order_id, NONE)
    if _sell_from_stock(state, demand, units, due, price_now(state, demand), line_id):
        demand.prompt_lines += 1
        demand.prompt_orders += 1


@inlined
def ship_incoming_at_once(state: State, incoming: IncomingLine, basket: Basket) -> None:
    """Ships a line. It gets a record only if its order has one."""
    demand = state.demand[incoming.demand]
    route = state.routes[demand.first_route]
    units = incoming.units
    due = _usual_due(state, demand, incoming.due)
    if basket.is_prompt:
        line_id = next_id(state)
        if is_counted(state, due):
            demand.prompt_lines += 1
            demand.prompt_orders += 1 / basket.lines
    else:
        line = state.order_lines[new_line(state, incoming, basket.order, due)]
        line.value = units * line.price
        line_id = line.id
        fine_later_line(state, line)
    _log_line(state, route, units, line_id, due, basket.id, incoming.known)
    _sell_from_stock(state, demand, units, due, incoming.price, line_id)
    if incoming.known != NONE:
        state.known[incoming.known].due = due
        state.known[incoming.known].ordered = units
        note_known_shipped(state, incoming.known, units, True)


@compiled
def _moved_due(state: State, demand: DemandTerms, first: int, end: int, due: int) -> int:
    """Goes by the sites that would serve the line were nothing shut, so no disruption moves it."""
    latest = due
    if demand.first_route + 1 == demand.end_route:
        return due_at_source(state, state.routes[first], due)
    is_any_shut = False
    for index in range(demand.first_route, demand.end_route):
        route = state.routes[index]
        if route.priority == state.routes[demand.first_route].priority:
            latest = max(latest, due_at_source(state, route, due))
            is_any_shut |= route.shut
    has_chosen = first + 1 == end and (demand.goes_by_stock or demand.sourcing == Sourcing.CHEAPEST)
    if is_any_shut or not (has_chosen or demand.sourcing == Sourcing.SPLIT):
        return latest
    latest = due
    for index in range(first, end):
        route = state.routes[index]
        if route.part > 0:
            latest = max(latest, due_at_source(state, route, due))
    return latest


@compiled
def place_line(state: State, incoming: IncomingLine, number: int) -> None:
    """Records a line of the order `number`, and places its parts with their sources."""
    demand = state.demand[incoming.demand]
    first, end = choose_routes(
        state,
        demand.first_route,
        demand.end_route,
        demand.sourcing,
        incoming.units,
        not demand.ship_complete,
    )
    due = incoming.due
    if demand.moves_due:
        due = _moved_due(state, demand, first, end, due)
    index = new_line(state, incoming, number, due)
    _post_line(state, state.order_lines[index], first, end)
    place = next_part(state, first, end)
    while place != NONE:
        route = state.routes[place]
        _place_part(state, route, incoming, index, order_size(route, route.part))
        route.part = 0.0
        place = next_part(state, first, end)
    fine_later_line(state, state.order_lines[index])


@inlined
def _post_line(state: State, line: OrderLine, first: int, end: int) -> None:
    """Counts a line in the daily series of the route that takes most of it."""
    most = (0.0, 0)
    for place in range(first, end):
        route = state.routes[place]
        claim = (route.part, draw_for(state, route.names) if end > first + 1 else 0)
        if claim > most:
            most = claim
            line.series = route.series
    day_of(state, line.due, line.series).due_lines += 1


@inlined
def draw_of_line(state: State, line: IncomingLine, salt: int) -> int:
    """What a line breaks ties by, whichever routes it takes."""
    route = state.routes[state.demand[line.demand].first_route]
    return draw_for(state, mixed(route.names, salt))


@inlined
def _is_lost_already(state: State, route: Route, line: OrderLine) -> bool:
    """Whether a line that can't wait finds its stock empty, so that it needn't join the queue."""
    stock = state.stocks[route.source]
    is_empty = stock.on_hand.amount == 0 and not stock.supplied_at_once
    return is_empty and last_chance(state, line) <= state.clock.now


@inlined
def _place_part(
    state: State, route: Route, incoming: IncomingLine, index: int, units: float
) -> None:
    line = state.order_lines[index]
    order = state.customer_orders[line.order]
    ships_complete = state.demand[line.demand].ship_complete
    record_ordered(state, route, line, units)
    _log_line(state, route, units, line.id, line.due, order.id, line.known)
    backdate(state, incoming.placed)
    is_overdue = line.due < state.clock.now
    if is_overdue:
        record_missed(state, route, line, units, reason_at(Cause.OPENING_BACKLOG, route.source))
    if not ships_complete and _is_lost_already(state, route, line):
        if not is_overdue:
            record_missed(state, route, line, units, holdup_on_route(state, route, Stage.AT_SOURCE))
        record_lost(state, route, line, units)
        return
    # The lines of a complete order share a draw, so that it has the same turn at every stock.
    draw = order.draw if ships_complete else draw_of_line(state, incoming, incoming.salt)
    part = order_for_customer(
        state, route, index, units, incoming.placed, draw, is_overdue, ships_complete
    )
    if ships_complete:
        # It will have left its queue by the time that the stock is reviewed.
        owe_at_once(state, state.stocks[route.source], state.orders[part])
