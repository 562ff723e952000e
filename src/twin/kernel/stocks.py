"""Counts units in and out of a stock, so that rounding dust never becomes an order or a shortage."""

import numpy as np

from twin.kernel.agenda import call_to_review, call_to_serve, call_to_start
from twin.kernel.codes import Policy
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Level, State, Stock
from twin.kernel.storage import NONE

TOLERANCE = 1e-9
SMALLEST_ORDER = 1e-6


@inlined
def set_level(level: Level, now: int, amount: float) -> None:
    level.area += level.amount * (now - level.since)
    level.amount, level.since = amount, now


@inlined
def add_to_level(level: Level, now: int, change: float) -> None:
    amount = level.amount + change
    set_level(level, now, amount if amount > TOLERANCE * abs(change) else 0.0)


@inlined
def slack(stock: Stock, units: float) -> float:
    """How far from `units` still counts as equal. A stock's sums also carry dust from its largest amounts."""
    return TOLERANCE * abs(units) + stock.dust


@inlined
def note_size(stock: Stock, units: float) -> None:
    stock.dust = max(stock.dust, min(1e-11 * units, SMALLEST_ORDER / 2))


@inlined
def covers(stock: Stock, units: float) -> bool:
    return stock.on_hand.amount >= units - slack(stock, units)


@inlined
def round_up(units: float, multiple: float) -> float:
    return float(np.ceil(units / multiple * (1 - TOLERANCE))) * multiple if multiple > 0 else units


@inlined
def reorder_level(stock: Stock) -> float:
    """The highest position at which the policy orders."""
    if stock.policy == Policy.NONE:
        return -np.inf
    if stock.policy == Policy.BASE_STOCK:
        return stock.order_up_to - slack(stock, stock.order_up_to)
    return stock.reorder_point + slack(stock, stock.reorder_point)


@inlined
def move_position(state: State, index: int, change: float) -> None:
    stock = state.stocks[index]
    stock.position += change
    if stock.position <= stock.trigger and change < 0:
        call_to_review(state, index)


@inlined
def take(state: State, stock: Stock, units: float) -> None:
    left = stock.on_hand.amount - units
    set_level(stock.on_hand, state.clock.now, left if left > slack(stock, units) else 0.0)


@compiled
def receive(state: State, index: int, units: float) -> None:
    stock = state.stocks[index]
    set_level(stock.on_hand, state.clock.now, stock.on_hand.amount + units)
    note_size(stock, stock.on_hand.amount)
    if stock.first_order != NONE:
        call_to_serve(state, index)
    if stock.awaited > 0:
        for user in range(stock.first_user, stock.end_user):
            line = state.lines[state.users[user]]
            line.recheck = True
            if line.idle_machines >= 1:
                call_to_start(state, state.users[user])
