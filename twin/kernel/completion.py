"""Orders that leave only when all their lines can.

Such an order reserves nothing. When one of its lines comes to the front of a queue, all are looked
at. If one holds the order up, that line alone goes on waiting, and the others lie dormant. It waits
only for goods, an opening or an ordinary order, and so no two complete orders wait for each other.
"""

from twin.clock import NEVER
from twin.kernel.causes import holdup_on_route
from twin.kernel.codes import Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import goes_before
from twin.kernel.customer_orders import close_part, next_line
from twin.kernel.fulfilment import min_life_of
from twin.kernel.quantities import covers, slack
from twin.kernel.queues import wait_aside
from twin.kernel.reasons import reason_at
from twin.kernel.records import CustomerOrder, OpenOrder, State, StockState
from twin.kernel.short_lines import wait_for_more
from twin.kernel.standing import is_early, wake
from twin.kernel.stocks import usable_units
from twin.kernel.storage import NONE
from twin.kernel.throughput import has_throughput_for, throughput_cause
from twin.kernel.ties import draw_for
from twin.kernel.transport import is_open


@inlined
def ships_complete(state: State, index: int) -> bool:
    """Whether an open order is a line that waits for the rest of its order."""
    order = state.orders[index]
    return order.has_conditions and state.order_lines[order.line].waiting_part == index


@inlined
def _source_of(state: State, part: OpenOrder) -> StockState:
    return state.stocks[state.routes[part.route].source]


@compiled
def _has_goods(state: State, part: OpenOrder, wanted: float) -> bool:
    source = _source_of(state, part)
    usable = usable_units(state, source, min_life_of(state, part))
    return usable >= wanted - slack(source, wanted)


@inlined
def _is_behind(state: State, part: OpenOrder) -> bool:
    """Whether an ordinary order has its turn first at the part's stock."""
    first = _source_of(state, part).first_order
    if first == NONE or state.orders[first].units == 0 or ships_complete(state, first):
        return False
    return goes_before(state.orders[first], part)


@compiled
def _is_ready(state: State, part: OpenOrder, wanted: float) -> bool:
    """Whether a line could leave, if its stock is to give so many units to the whole order."""
    is_there = part.stage == Stage.AT_SOURCE and _has_goods(state, part, wanted)
    has_way = is_open(state, _source_of(state, part)) and not state.routes[part.route].shut
    return is_there and has_way and not (is_early(state, part) or _is_behind(state, part))


@inlined
def _clear_wanted(state: State, order: CustomerOrder, last: int) -> None:
    """Clears what a search has added up at stocks and sites, as far as the line `last`."""
    index = order.first_line
    while index != NONE:
        part = state.order_lines[index].waiting_part
        if part != NONE:
            source = _source_of(state, state.orders[part])
            source.wanted = 0.0
            state.sites[source.site].wanted = 0.0
        index = NONE if index == last else next_line(state, order, index)


@compiled
def first_not_ready(state: State, order: CustomerOrder) -> tuple[int, bool]:
    """A line's open order that can't leave, or NONE; and whether it lacks goods.

    The next search starts from that line, so an order of many lines isn't read again and again.
    """
    index = order.first_line
    while index != NONE:
        waiting = state.order_lines[index].waiting_part
        if waiting != NONE:
            part = state.orders[waiting]
            source = _source_of(state, part)
            source.wanted += part.units
            if not _is_ready(state, part, source.wanted):
                lacks_goods = not _has_goods(state, part, source.wanted)
                _clear_wanted(state, order, index)
                order.first_line = index
                return waiting, lacks_goods
        index = next_line(state, order, index)
    _clear_wanted(state, order, NONE)
    return NONE, False


@inlined
def throttling_site(state: State, part: OpenOrder) -> int:
    """The site whose throughput a line uses as it leaves its stock, or NONE."""
    source = _source_of(state, part)
    is_free = not source.regulated or source.load == 0 or state.routes[part.route].docked
    return NONE if is_free else source.site


@inlined
def _adds_too_much_load(state: State, part: OpenOrder) -> bool:
    if throttling_site(state, part) == NONE:
        return False
    source = _source_of(state, part)
    site = state.sites[source.site]
    site.wanted += part.units * source.load
    return not has_throughput_for(state, site, site.wanted)


@compiled
def first_past_throughput(state: State, order: CustomerOrder) -> int:
    """The open order of a line whose site can't ship all its lines today, or NONE."""
    index = order.first_line
    while index != NONE:
        waiting = state.order_lines[index].waiting_part
        if waiting != NONE and _adds_too_much_load(state, state.orders[waiting]):
            _clear_wanted(state, order, index)
            return waiting
        index = next_line(state, order, index)
    _clear_wanted(state, order, NONE)
    return NONE


@inlined
def leave_to_holdup(state: State, index: int, holdup: int, lacks_goods: bool) -> None:
    """Has a line that is out of its queue lie dormant, and the one that holds it up wait."""
    state.orders[index].dormant = True
    waiting = state.orders[holdup]
    source = _source_of(state, waiting)
    if not (lacks_goods and waiting.dormant):
        wake(state, holdup)
    elif covers(source, waiting.units):
        # The units are too old for it, or wanted by another of the order's lines too.
        wait_aside(state, source, holdup)
    else:
        wait_for_more(state, source, holdup)


@compiled
def holdup_of(state: State, index: int) -> int:
    """Why an open order waits. A line that could leave waits for one, at random, that can't."""
    part = state.orders[index]
    if not ships_complete(state, index) or not _is_ready(state, part, part.units):
        return holdup_on_route(state, state.routes[part.route], part.stage)
    order = state.customer_orders[state.order_lines[part.line].order]
    if order.held_at != state.clock.now:
        note_holdup_of_order(state, order, index)
    return order.held_by


@inlined
def _draw_holdup(state: State, order: CustomerOrder, by_throughput: bool) -> int:
    """One of the lines that can't leave, or else of those that need throughput; or NONE."""
    chosen = NONE
    least_draw = NEVER
    index = order.first_line
    while index != NONE:
        waiting = state.order_lines[index].waiting_part
        index = next_line(state, order, index)
        if waiting == NONE:
            continue
        part = state.orders[waiting]
        draw = draw_for(state, state.routes[part.route].names)
        if draw < least_draw and _holds_up(state, part, by_throughput):
            chosen = waiting
            least_draw = draw
    return chosen


@inlined
def _holds_up(state: State, part: OpenOrder, by_throughput: bool) -> bool:
    if by_throughput:
        return state.sites[_source_of(state, part).site].exhausted
    return not _is_ready(state, part, part.units)


@compiled
def note_holdup_of_order(state: State, order: CustomerOrder, otherwise: int) -> None:
    """Draws one of the lines that can't leave, to answer for the order at this moment."""
    order.held_at = state.clock.now
    unready = _draw_holdup(state, order, False)
    throttled = _draw_holdup(state, order, True) if unready == NONE else NONE
    if throttled != NONE:
        source = _source_of(state, state.orders[throttled])
        order.held_by = reason_at(throughput_cause(state, source), source.number)
    else:
        part = state.orders[otherwise if unready == NONE else unready]
        order.held_by = holdup_on_route(state, state.routes[part.route], part.stage)


@inlined
def begin_leaving(state: State, order: CustomerOrder, is_lost: bool) -> None:
    """Has all the order's waiting lines ship, or be lost, before anything else happens."""
    # It stays open meanwhile, so that its lines aren't freed.
    order.open_parts += 1
    state.clock.next_of_complete = order.first_line
    state.clock.loses_complete = is_lost


@inlined
def next_to_leave(state: State) -> int:
    """The open order of the next line of the order that is leaving; NONE if that has none."""
    return state.order_lines[state.clock.next_of_complete].waiting_part


@inlined
def move_on(state: State) -> None:
    """That line has left."""
    index = state.clock.next_of_complete
    line = state.order_lines[index]
    line.waiting_part = NONE
    state.clock.next_of_complete = next_line(state, state.customer_orders[line.order], index)
    if state.clock.next_of_complete == NONE:
        close_part(state, line.order)
