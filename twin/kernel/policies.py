"""Reviews a stock, and orders what its policy asks for."""

import numpy as np

from twin.clock import DAY, NEVER
from twin.kernel.agenda import drop_first_event, next_id, next_serial, schedule
from twin.kernel.codes import Alert, Due, Happening, Phase, Policy
from twin.kernel.compiler import compiled, inlined
from twin.kernel.followups import call_to_review, notify
from twin.kernel.production import make
from twin.kernel.promises import need_by
from twin.kernel.records import State, Stock
from twin.kernel.sourcing import buy
from twin.kernel.stocks import slack
from twin.kernel.storage import NONE


@inlined
def _expected_until(state: State, stock: Stock, day: float) -> float:
    place = stock.curve + int(day)
    return state.curves[place] + (day - int(day)) * (state.curves[place + 1] - state.curves[place])


@inlined
def _top_level(state: State, stock: Stock) -> float:
    """For `days_of_cover`, `order_up_to` is the safety stock, and a curve holds the demand expected until each day."""
    if stock.policy != Policy.DAYS_OF_COVER:
        return stock.order_up_to
    day = state.clock.now / DAY
    return (
        stock.order_up_to
        + _expected_until(state, stock, day + stock.cover)
        - _expected_until(state, stock, day)
    )


@compiled
def _reorder_level(stock: Stock, top_level: float) -> float:
    """The highest position at which the policy orders."""
    if stock.policy == Policy.NONE:
        return -np.inf
    if stock.policy == Policy.BASE_STOCK or stock.policy == Policy.DAYS_OF_COVER:
        return top_level - slack(stock, top_level)
    return stock.reorder_point + slack(stock, stock.reorder_point)


@compiled
def set_trigger(stock: Stock) -> None:
    """A fall of the position to the trigger calls for a review."""
    if stock.review_period > 0:
        stock.trigger = -np.inf
    else:
        stock.trigger = (
            np.inf
            if stock.policy == Policy.DAYS_OF_COVER
            else _reorder_level(stock, stock.order_up_to)
        )


@compiled
def review(state: State, stock: Stock) -> None:
    top_level = _top_level(state, stock)
    level = _reorder_level(stock, top_level)
    if stock.position > level:
        return
    if stock.policy == Policy.CUSTOM:
        state.clock.interrupted = True
        notify(state, Alert.REVIEW.value, stock.number)
    elif stock.policy == Policy.REORDER_QUANTITY:
        batches = float(np.floor((level - stock.position) / stock.order_quantity)) + 1
        replenish(state, stock, batches * stock.order_quantity)
    elif top_level - stock.position > slack(stock, top_level):
        replenish(state, stock, top_level - stock.position)


@inlined
def open_order(state: State, stock: Stock) -> tuple[int, int]:
    """Returns a new order's id, and when it is due."""
    due, stock.need_by = need_by(state, stock), NEVER
    stock.replenishments += 1
    state.clock.events += 1
    return next_id(state), due


@compiled
def replenish(state: State, stock: Stock, wanted: float) -> None:
    order, due = open_order(state, stock)
    if stock.first_routing < stock.end_routing:
        make(state, stock, wanted, order, due, NONE, 0.0)
    else:
        buy(
            state,
            stock,
            wanted,
            order,
            due,
            next_serial(state),
            state.clock.now,
            Happening.STOCK_ORDER.value,
        )


@compiled
def review_cycles(state: State, index: int) -> None:
    """Calls every stock whose review falls on this moment, so that they take their turns in one order."""
    clock = state.clock
    while True:
        cycle = state.cycles[index]
        for place in range(cycle.first_stock, cycle.end_stock):
            if state.stocks[state.cycle_stocks[place]].review_period == cycle.period:
                call_to_review(state, state.cycle_stocks[place])
        if cycle.period > 0:
            schedule(
                state, clock.now + cycle.period, Phase.REVIEW.value, 0, Due.REVIEW.value, index, 0
            )
        if (
            clock.agenda == 0
            or state.agenda[0].moment != clock.moment
            or state.agenda[0].kind != Due.REVIEW
        ):
            return
        index = state.agenda[0].subject
        drop_first_event(state)
