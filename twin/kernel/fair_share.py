"""Shares a stock among its waiting orders of one priority, in proportion to what they lack.

The orders that get a share go to the front of the queue, and return to their turn once it has left.
"""

import numpy as np

from twin.kernel.compiler import compiled, inlined
from twin.kernel.completion import ships_complete
from twin.kernel.containers import dequeue, enqueue
from twin.kernel.fulfilment import min_life_of
from twin.kernel.quantities import SMALLEST_ORDER, part_of, round_down, slack, unreserved
from twin.kernel.queues import leave_queue, set_key
from twin.kernel.records import OpenOrder, State, StockState
from twin.kernel.standing import must_stand_aside, stand_aside
from twin.kernel.stocks import usable_units
from twin.kernel.storage import NONE

_REMAINDER_STEPS = 1e9
"""Remainders that differ by less than one such step are equal, and so go by turn."""
_SLIVER = 1e-3
"""Of the largest lack. Parts that were shared again at each tier would multiply without end."""


@inlined
def _lack(state: State, stock: StockState, order: OpenOrder) -> float:
    """The units that the order wants, unless it could take none or only some of the stock."""
    usable = usable_units(state, stock, min_life_of(state, order))
    most = part_of(stock, state.routes[order.route], order.units, usable)
    return most if most == 0 or usable < unreserved(stock) else order.units


@inlined
def _least_part(state: State, order: OpenOrder, share: float, sliver: float) -> float:
    """What a share of the order must be a multiple of, or 0. None is cut finer than a `sliver`."""
    route = state.routes[order.route]
    if not route.partial:
        return order.units
    is_sliver = order.units * share < sliver and route.multiple == 0
    return min(sliver, order.units) if is_sliver else route.multiple


@compiled
def _gather_sharers(state: State, stock: StockState) -> tuple[int, float, float]:
    """Takes the orders of the best priority out of the queue.

    Returns their chain, their total lack and the largest.
    Each order's own lack is left in `allotted`. The line of a complete order takes no share.
    """
    priority = state.orders[stock.first_order].key
    chain = NONE
    lacking = 0.0
    largest = 0.0
    while stock.first_order != NONE and state.orders[stock.first_order].key == priority:
        index = leave_queue(state, stock)
        order = state.orders[index]
        if must_stand_aside(state, order):
            stand_aside(state, stock, index)
            continue
        order.allotted = 0.0 if ships_complete(state, index) else _lack(state, stock, order)
        order.next = chain
        chain = index
        lacking += order.allotted
        largest = max(largest, order.allotted)
    return chain, lacking, largest


@inlined
def _round_shares_down(state: State, chain: int, share: float, sliver: float) -> tuple[int, float]:
    """Returns the orders as a queue by largest remainder, and the units allotted to them."""
    queue = NONE
    allotted = 0.0
    while chain != NONE:
        order = state.orders[chain]
        exact = order.allotted * share
        if share < 1:
            order.allotted = round_down(exact, _least_part(state, order, share, sliver))
        order.key = -float(np.rint((exact - order.allotted) * _REMAINDER_STEPS))
        allotted += order.allotted
        queue = enqueue(state.orders, queue, chain)
        chain = order.next
    return queue, allotted


@inlined
def _top_up(state: State, stock: StockState, order: OpenOrder, least: float, left: float) -> float:
    """Adds to a share that was rounded down, if what is `left` allows. Returns the units."""
    units = min(least, order.units - order.allotted)
    route = state.routes[order.route]
    if route.partial and route.multiple == 0 and left >= SMALLEST_ORDER + slack(stock, left):
        units = min(units, left)
    if order.key < 0 and units <= left + slack(stock, left):
        order.allotted += units
        return units
    return 0.0


@compiled
def share_out(state: State, stock: StockState) -> None:
    """Allots the stock. What rounding leaves over goes to the largest remainders."""
    chain, lacking, largest = _gather_sharers(state, stock)
    sliver = max(_SLIVER * largest, SMALLEST_ORDER)
    available = unreserved(stock)
    share = 1.0 if lacking <= available + slack(stock, lacking) else available / lacking
    queue, allotted = _round_shares_down(state, chain, share, sliver)
    left = available - allotted
    while queue != NONE:
        index = queue
        queue = dequeue(state.orders, index)
        order = state.orders[index]
        left -= _top_up(state, stock, order, _least_part(state, order, share, sliver), left)
        if order.allotted > 0:
            order.key = -np.inf
        else:
            set_key(state, stock, order)
        stock.first_order = enqueue(state.orders, stock.first_order, index)
