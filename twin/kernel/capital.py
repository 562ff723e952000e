"""Keeps the working capital: the value of the goods owned, and what is owed for those shipped.

A payment is booked at once on the day that it falls due, so it needs no event.
"""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import day_of, set_level, today
from twin.kernel.records import Credit, Route, State, StockState


@inlined
def value_of(state: State, stock: StockState, units: float) -> float:
    """What so many units of the stock's product are worth."""
    return units * state.values[stock.valued_as]


@inlined
def own_value_off_hand(state: State, stock: StockState, change: float) -> None:
    """Changes the value of what is on its way to a stock, or in a job for it."""
    level = state.clock.value_off_hand
    set_level(level, state.clock.now, level.amount + change)
    today(state, stock.series).value_gained += change


@inlined
def own_off_hand(state: State, stock: StockState, units: float) -> None:
    """Likewise, for so many more units of its own product."""
    own_value_off_hand(state, stock, value_of(state, stock, units))


@inlined
def _extend(state: State, credit: Credit, amount: float, due: int) -> None:
    clock = state.clock
    measured = min(due, clock.horizon) - max(clock.now, clock.warmup)
    credit.area += amount * max(measured, 0)
    if clock.now < clock.warmup <= due:
        credit.growth -= amount
    if due >= clock.horizon:
        credit.growth += amount


@compiled
def sell_on_credit(state: State, route: Route, amount: float) -> None:
    """Has the customer pay for what ships now when its terms run out."""
    due = state.clock.now + state.payment_terms[route.number].customer
    if due > state.clock.now:
        _extend(state, state.clock.receivables, amount, due)
        today(state, route.series).receivables_gained += amount
        day_of(state, due, route.series).receivables_gained -= amount


@compiled
def buy_on_credit(state: State, route: Route, amount: float) -> None:
    """Pays the supplier for what ships now when its terms run out."""
    due = state.clock.now + state.payment_terms[route.number].supplier
    if due > state.clock.now:
        series = state.stocks[route.source].series
        _extend(state, state.clock.payables, amount, due)
        today(state, series).payables_gained += amount
        day_of(state, due, series).payables_gained -= amount
