"""The inventory policies: when a stock is reviewed, and how much it then orders.

Only this, `reorder_rules` and `netting` know one policy from another.
"""

import numpy as np

from twin.clock import DAY
from twin.kernel.agenda import schedule
from twin.kernel.codes import Alert, Due, Phase, PolicyCode
from twin.kernel.compiler import compiled, inlined
from twin.kernel.followups import call_to_review, notify
from twin.kernel.forecasts import cover_correction
from twin.kernel.mrp import review_by_mrp
from twin.kernel.records import State, StockState
from twin.kernel.reorder_rules import reorder_level, units_wanted
from twin.kernel.replenishment import replenish


@inlined
def is_custom(stock: StockState) -> bool:
    """Whether a SimPy process decides what the stock orders."""
    return stock.policy == PolicyCode.CUSTOM


@inlined
def orders_now(state: State, stock: StockState) -> bool:
    """Whether a fall of the stock's position at this moment may set off an order."""
    has_policy = stock.policy != PolicyCode.NONE and not is_custom(stock)
    is_continuous = stock.review_period == 0 and stock.first_review <= state.clock.now
    return has_policy and (is_continuous or stock.to_review)


@inlined
def _expected_until(state: State, stock: StockState, day: float) -> float:
    """The demand expected from the start until a time in days."""
    whole_days = int(day)
    place = stock.curve + whole_days
    that_day = state.curves[place + 1] - state.curves[place]
    return state.curves[place] + (day - whole_days) * that_day


@inlined
def _top_level(state: State, stock: StockState) -> float:
    """The position to order up to. For `days_of_cover`, `order_up_to` holds the safety stock."""
    if stock.policy != PolicyCode.DAYS_OF_COVER:
        return stock.order_up_to
    day = state.clock.now / DAY
    until_now = _expected_until(state, stock, day)
    until_covered = _expected_until(state, stock, day + stock.cover)
    top_level = stock.order_up_to + until_covered - until_now
    if state.clock.has_outlooks:
        return max(top_level + cover_correction(state, stock), stock.order_up_to)
    return top_level


@compiled
def set_trigger(stock: StockState) -> None:
    """Sets the position at or below which a fall calls for a review."""
    if stock.review_period > 0:
        stock.trigger = -np.inf
    elif stock.policy == PolicyCode.DAYS_OF_COVER or stock.end_route < stock.end_lateral:
        stock.trigger = np.inf
    else:
        stock.trigger = reorder_level(stock, stock.order_up_to)


@compiled
def review(state: State, stock: StockState) -> None:
    """Orders what the stock's policy asks for now."""
    if stock.policy == PolicyCode.MRP:
        review_by_mrp(state, stock)
        return
    top_level = _top_level(state, stock)
    level = reorder_level(stock, top_level)
    if stock.position > level or state.clock.now < stock.first_review:
        return
    if is_custom(stock):
        state.clock.interrupted = True
        notify(state, Alert.REVIEW, stock.number)
        return
    units = units_wanted(stock, stock.position, level, top_level)
    if units > 0:
        replenish(state, stock, units)


@compiled
def review_cycle(state: State, index: int) -> None:
    """Calls every stock that now has the cycle's rhythm, and schedules its next round."""
    cycle = state.cycles[index]
    for place in range(cycle.first_stock, cycle.end_stock):
        stock = state.stocks[state.cycle_stocks[place]]
        if stock.review_period == cycle.period and stock.first_review == cycle.first:
            call_to_review(state, stock.number)
    if cycle.period > 0:
        schedule(state, state.clock.now + cycle.period, Phase.REVIEW, 0, Due.REVIEW, index, 0)
