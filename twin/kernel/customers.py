"""Takes customer orders.

All the lines of one moment are gathered before any is placed. A line ships at once, without
waiting in any queue, if its stock has enough for all that could be ordered of it at that moment.
"""

import math

from twin.kernel.agenda import moment_of, next_id
from twin.kernel.arrivals import demand_at, tick_at
from twin.kernel.codes import PHASE_BITS, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue
from twin.kernel.customer_orders import new_order, seal, stop_growing
from twin.kernel.learning import observe
from twin.kernel.line_units import as_drawn, as_ordered, draw_units
from twin.kernel.lookahead import STRIDE, fetch_for_arrivals
from twin.kernel.placing import (
    can_ship_at_once,
    draw_of_line,
    due_at_source,
    place_line,
    ship_at_once,
    ship_incoming_at_once,
)
from twin.kernel.prices import price_now
from twin.kernel.quantities import SMALLEST_ORDER, round_up
from twin.kernel.queues import queue_key
from twin.kernel.records import Basket, DemandTerms, IncomingLine, State
from twin.kernel.rounding import whole_up
from twin.kernel.sourcing import drawn_first_choice
from twin.kernel.storage import NONE


@inlined
def _end_of_turn(state: State) -> int:
    """The arrival at which the limit on events, or the room in the trace, is reached."""
    clock = state.clock
    count = clock.event_limit - clock.events
    if clock.tracing:
        free_rows = state.counts.entries - clock.entries - clock.margin
        count = min(count, free_rows // 2 + 1)
    return min(clock.arrivals, clock.next_arrival + count)


@compiled
def take_orders(state: State, limit: int, review_tick: int) -> bool:
    """Takes arrivals before the moment `limit`, for as long as they leave nothing to follow up.

    Args:
        state: The replication.
        limit: The moment of whatever comes next.
        review_tick: The tick of the next event if that is a review, or else NEVER.

    Returns:
        False if the lines of one moment need more room.
    """
    clock = state.clock
    first = clock.next_arrival
    last_tick = (limit - Phase.ORDER.value - 1) >> PHASE_BITS
    end = _take_lone_lines(state, min(last_tick, review_tick - 1))
    if end == first:
        return _gather_moment(state, tick_at(state, first) == review_tick)
    clock.moment = moment_of(clock.now, Phase.ORDER)
    clock.next_arrival = end
    clock.events += end - first
    return True


@inlined
def _take_lone_lines(state: State, last_tick: int) -> int:
    """Takes random lines that each have a tick to themselves. Returns the arrival after them."""
    clock = state.clock
    place = int(clock.next_arrival)
    # The last arrival has no next one to tell whether it is alone.
    end = min(_end_of_turn(state), clock.arrivals - 1)
    end_of_fetching = clock.arrivals - 3 * STRIDE if clock.looks_ahead else 0
    next_tick = tick_at(state, place)
    settled = True
    while place < end and settled:
        now = next_tick
        next_tick = tick_at(state, place + 1)
        index = demand_at(state, place)
        if now > last_tick or now == next_tick or index == NONE:
            break
        place += 1
        if place < end_of_fetching:
            fetch_for_arrivals(state, place)
        clock.now = now
        settled = _take_lone_line(state, index)
    return place


@inlined
def _take_lone_line(state: State, index: int) -> bool:
    """The way of most random orders. Returns whether nothing is left to do."""
    clock = state.clock
    demand = state.demand[index]
    units = draw_units(state, demand)
    if not units >= SMALLEST_ORDER:
        return True
    _tell_learner(state, demand, units)
    if not can_ship_at_once(state, demand, units):
        take_single_line(state, index, units, clock.now + demand.due_in, 0)
        return False
    ship_at_once(state, demand, units)
    return clock.tasks + clock.notices + clock.costs_to_spread == 0


@inlined
def _tell_learner(state: State, demand: DemandTerms, units: float) -> None:
    if state.clock.has_learners and demand.learner != NONE:
        observe(state, demand.learner, units)


@compiled
def take_single_line(state: State, index: int, units: float, due: int, salt: int) -> None:
    """Takes an order of one line, on the terms of a row of demand, and has it wait its turn."""
    line = _line_on_terms(state, index, units)
    line.due = due
    line.salt = salt
    number = _new_order(state, line, next_id(state))
    place_line(state, line, number)
    stop_growing(state, state.customer_orders[number])
    seal(state, number)


@inlined
def _new_order(state: State, line: IncomingLine, order_id: int) -> int:
    # The line's own draw won't do: it is the least of its order's, or it wouldn't be the first.
    ships_complete = state.demand[line.demand].ship_complete
    order_draw = draw_of_line(state, line, ~line.salt) if ships_complete else 0
    return new_order(state, order_id, line.placed, order_draw)


@inlined
def take_order_of_process(state: State, index: int, units: float, due: int) -> None:
    """As `take_single_line`, for units that may be neither whole nor a multiple."""
    demand = state.demand[index]
    units = whole_up(units) if demand.whole else units
    units = round_up(units, demand.multiple)
    _tell_learner(state, demand, units)
    # With the salt of a date's first listed line, it meets the ties that a table's order would.
    take_single_line(state, index, units, due, 1)


@inlined
def _line_on_terms(state: State, index: int, units: float) -> IncomingLine:
    """Fills in the next free row of this moment's lines."""
    clock = state.clock
    demand = state.demand[index]
    line = state.incoming[clock.incoming]
    line.demand = index
    line.units = units
    line.placed = clock.now
    line.due = clock.now + demand.due_in
    line.needed = NONE
    line.priority = demand.priority
    line.price = price_now(state, demand)
    line.basket = demand.basket
    line.known = NONE
    line.salt = 0
    return line


@inlined
def _next_listed_line(state: State) -> IncomingLine:
    clock = state.clock
    listed = state.listed[clock.next_listed]
    clock.next_listed += 1
    demand = state.demand[listed.demand]
    if listed.is_resampled:
        units = as_drawn(state, demand, listed.units, 1.0)
    else:
        units = as_ordered(state, demand, listed.units, 1.0)
    line = _line_on_terms(state, listed.demand, units)
    line.placed = listed.placed
    line.due = listed.due
    line.needed = listed.needed
    line.known = listed.known
    line.salt = listed.salt
    if listed.basket != NONE:
        line.basket = listed.basket
    if not math.isnan(listed.priority):
        line.priority = listed.priority
    if not math.isnan(listed.price):
        line.price = listed.price
    return line


@compiled
def _gather_moment(state: State, has_review: bool) -> bool:
    """Gathers all the arrivals of the next tick, if there is room for them."""
    clock = state.clock
    first = clock.next_arrival
    now = tick_at(state, first)
    end = first + 1
    while end < clock.arrivals and tick_at(state, end) == now:
        end += 1
    clock.incoming_needed = end - first
    if clock.incoming_needed >= state.counts.incoming:
        return False
    clock.now = now
    clock.moment = moment_of(now, Phase.ORDER)
    clock.next_arrival = end
    clock.events += end - first
    for place in range(first, end):
        index = demand_at(state, place)
        if index == NONE:
            line = _next_listed_line(state)
        else:
            line = _line_on_terms(state, index, draw_units(state, state.demand[index]))
        _gather(state, line)
    _weigh_lines(state, has_review or clock.incoming > 1)
    return True


@compiled
def _gather(state: State, line: IncomingLine) -> None:
    """Keeps a line, and counts it in its basket and at each stock that it might go to."""
    basket = state.baskets[line.basket]
    if not line.units >= SMALLEST_ORDER:
        # It is no line, but it may be what an order of several dates waits for to be sealed.
        if basket.order == NONE:
            return
        line.units = 0.0
    state.clock.incoming += 1
    if basket.to_place == 0:
        basket.lines = 0
        basket.is_prompt = basket.order == NONE and basket.last_placed <= state.clock.now
    basket.lines += 1
    basket.to_place += 1
    if line.placed == state.clock.now:
        _tell_learner(state, state.demand[line.demand], line.units)
    demand = state.demand[line.demand]
    for index in range(demand.first_route, _end_of_sources(state, demand)):
        route = state.routes[index]
        state.stocks[route.source].wanted += round_up(line.units, route.multiple)


@inlined
def _end_of_sources(state: State, demand: DemandTerms) -> int:
    """Where the routes end that a line might take."""
    if state.routes[demand.first_route].direct and not demand.goes_by_stock:
        return demand.first_route + 1
    return demand.end_route


@compiled
def _weigh_lines(state: State, sites_may_order: bool) -> None:
    """Finds the lines that can ship at once, and the orders that have only such lines."""
    clock = state.clock
    for place in range(clock.incoming):
        line = state.incoming[place]
        demand = state.demand[line.demand]
        stock = state.stocks[demand.first_source]
        is_contested = stock.is_contested or (stock.is_backup and clock.bypassed > 0)
        line.is_prompt = (
            line.placed == clock.now
            and not (sites_may_order and is_contested)
            and can_ship_at_once(state, demand, stock.wanted)
        )
        if not (line.is_prompt and _is_due_in_run(state, demand, line)):
            state.baskets[line.basket].is_prompt = False


@inlined
def _is_due_in_run(state: State, demand: DemandTerms, line: IncomingLine) -> bool:
    due = line.due
    if demand.moves_due:
        due = due_at_source(state, state.routes[demand.first_route], due)
    return due < state.clock.horizon


@inlined
def has_lines_to_place(state: State) -> bool:
    """Whether some of the lines that were gathered have yet to be placed."""
    return state.clock.incoming > 0


@compiled
def place_next_line(state: State) -> None:
    """Places one line. Those that must wait go last, in a drawn order.

    The very last are those that choose their source, in the order of allocation.
    """
    clock = state.clock
    if clock.next_incoming < clock.incoming:
        index = clock.next_incoming
        clock.next_incoming += 1
        _place_or_put_off(state, index)
    else:
        index = clock.first_put_off
        clock.first_put_off = dequeue(state.incoming, index)
        _place(state, state.incoming[index])
    if clock.next_incoming == clock.incoming and clock.first_put_off == NONE:
        clock.incoming = 0
        clock.next_incoming = 0


@inlined
def _place_or_put_off(state: State, index: int) -> None:
    line = state.incoming[index]
    demand = state.demand[line.demand]
    for place in range(demand.first_route, _end_of_sources(state, demand)):
        state.stocks[state.routes[place].source].wanted = 0.0
    if demand.ship_complete:
        line.is_prompt &= state.baskets[line.basket].is_prompt
    if line.is_prompt or state.clock.incoming == 1:
        _place(state, line)
        return
    line.key = -math.inf
    if demand.goes_by_stock:
        usual = state.routes[drawn_first_choice(state, demand.first_route, demand.end_route)]
        line.key = queue_key(state.stocks[usual.source], line.priority, line.due)
    line.serial = line.placed
    line.draw = draw_of_line(state, line, line.salt)
    state.clock.first_put_off = enqueue(state.incoming, state.clock.first_put_off, index)


@compiled
def _place(state: State, line: IncomingLine) -> None:
    basket = state.baskets[line.basket]
    is_first = basket.to_place == basket.lines and basket.order == NONE
    if is_first:
        basket.id = next_id(state)
    if is_first and not basket.is_prompt:
        basket.order = _new_order(state, line, basket.id)
    if line.is_prompt and line.units > 0:
        ship_incoming_at_once(state, line, basket)
    elif line.units > 0:
        place_line(state, line, basket.order)
    basket.to_place -= 1
    if basket.to_place == 0 and basket.order != NONE:
        _close_basket(state, basket)


@inlined
def _close_basket(state: State, basket: Basket) -> None:
    stop_growing(state, state.customer_orders[basket.order])
    if basket.last_placed <= state.clock.now:
        seal(state, basket.order)
        basket.order = NONE
