"""The lines of complete orders that wait for more of a stock than it has.

A receipt must find the first in turn that it covers, without reading a long backlog. So they are in
a search tree by turn, in which each row knows the fewest units wanted in its branch. `child` is the
earlier branch, `sibling` the later and `next` the parent. Random heights keep it shallow (a treap).
"""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import enqueue, goes_before
from twin.kernel.quantities import covers
from twin.kernel.records import OpenOrder, State, StockState
from twin.kernel.storage import NONE, Bits
from twin.kernel.ties import mixed


@inlined
def _is_higher(index: int, other: int) -> bool:
    return bool(mixed(Bits(0), index) > mixed(Bits(0), other))


@inlined
def _note_least(state: State, order: OpenOrder) -> None:
    order.least_units = order.units
    for branch in (order.child, order.sibling):
        if branch != NONE:
            order.least_units = min(order.least_units, state.orders[branch].least_units)


@compiled
def _replace(state: State, stock: StockState, parent: int, old: int, new: int) -> None:
    """Hangs a branch, which may be NONE, in the place of another."""
    if parent == NONE:
        stock.first_short = new
    elif state.orders[parent].child == old:
        state.orders[parent].child = new
    else:
        state.orders[parent].sibling = new
    if new != NONE:
        state.orders[new].next = parent


@compiled
def _lift(state: State, stock: StockState, index: int) -> None:
    """Has a row change places with its parent. Their turns stay as they are."""
    order = state.orders[index]
    above = order.next
    parent = state.orders[above]
    _replace(state, stock, parent.next, above, index)
    if parent.child == index:
        _replace(state, stock, above, index, order.sibling)
        order.sibling = above
    else:
        _replace(state, stock, above, index, order.child)
        order.child = above
    parent.next = index
    _note_least(state, parent)
    _note_least(state, order)


@compiled
def wait_for_more(state: State, stock: StockState, index: int) -> None:
    """Has a dormant line wait until the stock covers it, holding up no other."""
    order = state.orders[index]
    order.dormant = False
    order.is_short = True
    order.least_units = order.units
    order.child = order.sibling = order.next = NONE
    below = stock.first_short
    while below != NONE:
        parent = state.orders[below]
        parent.least_units = min(parent.least_units, order.units)
        order.next = below
        below = parent.child if goes_before(order, parent) else parent.sibling
    if order.next == NONE:
        stock.first_short = index
    elif goes_before(order, state.orders[order.next]):
        state.orders[order.next].child = index
    else:
        state.orders[order.next].sibling = index
    while order.next != NONE and _is_higher(index, order.next):
        _lift(state, stock, index)


@compiled
def stop_waiting(state: State, stock: StockState, index: int) -> None:
    """Takes a line that `is_short` out of the tree, and leaves it dormant."""
    order = state.orders[index]
    while order.child != NONE and order.sibling != NONE:
        is_child_higher = _is_higher(order.child, order.sibling)
        _lift(state, stock, order.child if is_child_higher else order.sibling)
    above = order.next
    _replace(state, stock, above, index, order.sibling if order.child == NONE else order.child)
    while above != NONE:
        _note_least(state, state.orders[above])
        above = state.orders[above].next
    order.is_short = False
    order.dormant = True


@inlined
def _first_covered(state: State, stock: StockState) -> int:
    index = stock.first_short
    if not covers(stock, state.orders[index].least_units):
        return NONE
    while True:
        order = state.orders[index]
        if order.child != NONE and covers(stock, state.orders[order.child].least_units):
            index = order.child
        elif covers(stock, order.units):
            return index
        else:
            index = order.sibling


@compiled
def recall_short_line(state: State, stock: StockState) -> None:
    """Brings the first line that the stock covers to the front of its queue, if it is its turn."""
    index = _first_covered(state, stock)
    if index == NONE:
        return
    first = stock.first_order
    if first == NONE or goes_before(state.orders[index], state.orders[first]):
        stop_waiting(state, stock, index)
        state.orders[index].dormant = False
        stock.first_order = enqueue(state.orders, first, index)
