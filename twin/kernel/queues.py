"""The queue of open orders at a stock, and the ways in which an order stands aside from it."""

import numpy as np

from twin.kernel.codes import Allocation
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue, meld
from twin.kernel.followups import call_to_serve, call_to_serve_in_turn
from twin.kernel.records import OpenOrder, State, StockState
from twin.kernel.storage import NONE

SITE_PRIORITY = 1.0
"""The priority of a stock's order, beside those of customers."""


@inlined
def queue_key(stock: StockState, priority: float, due: int) -> float:
    """What the stock's allocation rule sorts an order by, before its time of arrival."""
    if stock.allocation == Allocation.FIRST_COME:
        return 0.0
    return float(due) if stock.allocation == Allocation.DUE_DATE else priority


@inlined
def set_key(state: State, stock: StockState, order: OpenOrder) -> None:
    """Gives an order that is in no queue its key. A site's order is due when it is placed."""
    if order.line == NONE:
        order.key = queue_key(stock, SITE_PRIORITY, order.serial)
    else:
        line = state.order_lines[order.line]
        order.key = queue_key(stock, line.priority, line.due)


@inlined
def has_orders(stock: StockState) -> bool:
    """Whether an order is in the stock's queue, or would be if the stock had enough for it."""
    return stock.first_order != NONE or stock.first_short != NONE


@inlined
def queued_units(stock: StockState) -> float:
    """What the stock's queue will take. An order that it couldn't serve holds up any amount."""
    if stock.first_order == NONE:
        return 0.0
    return stock.newly_ordered if stock.newly_ordered > 0 else np.inf


@compiled
def join_queue(state: State, stock: StockState, index: int) -> None:
    """Has an open order wait at the stock, in its turn."""
    order = state.orders[index]
    order.dormant = False
    stock.newly_ordered = queued_units(stock) + order.units
    stock.first_order = enqueue(state.orders, stock.first_order, index)
    if stock.first_order == index or stock.allocation == Allocation.FAIR_SHARE:
        call_to_serve_in_turn(state, stock)


@inlined
def leave_queue(state: State, stock: StockState) -> int:
    """Takes the first order out of the stock's queue, and returns it."""
    index = stock.first_order
    stock.first_order = dequeue(state.orders, index)
    return index


@inlined
def wait_aside(state: State, stock: StockState, index: int) -> None:
    """Has an order that is in no queue wait for more of the stock, holding up no other."""
    state.orders[index].dormant = False
    stock.first_aside = enqueue(state.orders, stock.first_aside, index)


@compiled
def rejoin_queue(state: State, stock: StockState, first: int) -> None:
    """Puts a whole queue of orders that stood aside back in their turns."""
    if stock.first_order == NONE:
        stock.first_order = first
    else:
        stock.first_order = meld(state.orders, stock.first_order, first)
    stock.newly_ordered = 0.0
    call_to_serve(state, stock.number)
