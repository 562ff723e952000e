"""Follows a customer's order as a whole: whether it is on time and in full, and its fine.

An order's figures are shared evenly among its lines, so that those of its products add up.
"""

from twin.clock import NEVER
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, following, release
from twin.kernel.levels import today
from twin.kernel.records import CustomerOrder, OrderLine, State
from twin.kernel.storage import NONE


@inlined
def new_order(state: State, order_id: int, placed: int, draw: int) -> int:
    """Starts the record of an order. It stays open until it is sealed."""
    number = claim(state.customer_orders)
    order = state.customer_orders[number]
    order.id = order_id
    order.placed = placed
    order.draw = draw
    order.held_at = NONE
    order.first_line = NONE
    order.lines = 0
    order.open_parts = 1
    order.travelling = 0
    order.awaited = 0
    order.counted = False
    order.judged = True
    order.failed = False
    order.lost = False
    order.has_fine = False
    order.fined = False
    return number


@inlined
def add_line(state: State, number: int, index: int) -> None:
    """Puts a line, which has its terms, on an order."""
    order = state.customer_orders[number]
    line = state.order_lines[index]
    demand = state.demand[line.demand]
    ends_in_run = line.deadline == NEVER or line.deadline < state.clock.horizon
    line.order = number
    order.first_line = append(state.order_lines, order.first_line, index)
    order.lines += 1
    order.is_growing = True
    order.counted |= line.counted
    order.judged &= line.counted and ends_in_run
    order.has_fine |= demand.fine + demand.fine_share > 0


@inlined
def next_line(state: State, order: CustomerOrder, index: int) -> int:
    """The order's line after this one, or NONE."""
    return following(state.order_lines, order.first_line, index)


@inlined
def stop_growing(state: State, order: CustomerOrder) -> None:
    """The order has all its lines of the present moment."""
    order.is_growing = False
    if order.failed:
        fail(state, order)


@compiled
def seal(state: State, number: int) -> None:
    """The order has all its lines, so it can be counted."""
    order = state.customer_orders[number]
    weight = 1 / order.lines
    index = order.first_line
    while index != NONE:
        demand = state.demand[state.order_lines[index].demand]
        demand.orders += weight if order.counted else 0.0
        demand.judged += weight if order.judged else 0.0
        index = next_line(state, order, index)
    close_part(state, number)


@compiled
def fail(state: State, order: CustomerOrder) -> None:
    """The order can no longer be on time and in full. It is fined once."""
    order.failed = True
    is_settled = order.fined or not order.has_fine
    if order.is_growing or is_settled:
        return
    index = order.first_line
    while index != NONE:
        line = state.order_lines[index]
        _charge_fine(state, line, state.demand[line.demand].fine / order.lines)
        index = next_line(state, order, index)
    order.fined = True


@compiled
def _charge_fine(state: State, line: OrderLine, flat: float) -> None:
    demand = state.demand[line.demand]
    fine = flat + demand.fine_share * line.value
    demand.fines += fine
    today(state, line.series).fines += fine


@inlined
def fine_later_line(state: State, line: OrderLine) -> None:
    """A line that joins an order after its fine adds to the value that is fined."""
    if state.customer_orders[line.order].fined:
        _charge_fine(state, line, 0.0)


@compiled
def close_part(state: State, number: int) -> None:
    """One part of an order has wholly shipped, been lost or moved to another route."""
    order = state.customer_orders[number]
    order.open_parts -= 1
    if order.open_parts == 0 and order.counted and not order.lost:
        _count_completed(state, order)
    close_if_done(state, number)


@inlined
def _count_completed(state: State, order: CustomerOrder) -> None:
    weight = 1 / order.lines
    wait = state.clock.now - order.placed
    index = order.first_line
    while index != NONE:
        demand = state.demand[state.order_lines[index].demand]
        demand.completed += weight
        demand.wait += weight * wait
        index = next_line(state, order, index)


@inlined
def _count_in_full(state: State, order: CustomerOrder) -> None:
    index = order.first_line
    while index != NONE:
        state.demand[state.order_lines[index].demand].in_full += 1 / order.lines
        index = next_line(state, order, index)


@compiled
def close_if_done(state: State, number: int) -> None:
    """Judges an order that has all shipped and met its deadlines. Frees one that has arrived."""
    order = state.customer_orders[number]
    if order.open_parts > 0 or order.awaited > 0:
        return
    if order.judged and not order.failed:
        _count_in_full(state, order)
    order.judged = False
    if order.travelling > 0:
        return
    index = order.first_line
    for _ in range(order.lines):
        following_line = state.order_lines[index].next
        release(state.order_lines, index)
        index = following_line
    release(state.customer_orders, number)
