"""Follows each stock's open supply, and notes what holds it up."""

from twin.clock import NEVER
from twin.kernel.codes import Cause, Happening, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, release, remove
from twin.kernel.levels import plus
from twin.kernel.records import Order, Promise, State, Stock
from twin.kernel.stocks import move_position, reason, receive
from twin.kernel.storage import NONE
from twin.kernel.trace import log, log_transport


@inlined
def need_by(state: State, stock: Stock) -> int:
    """When supply ordered now is due: with the first order that waits for it, or else when the position runs out."""
    if stock.need_by < NEVER:
        return stock.need_by
    cover = (
        max(stock.position, 0.0) / stock.demand_rate
        if stock.demand_rate > 0
        else float(state.clock.horizon)
    )
    return state.clock.now + int(min(cover, float(state.clock.horizon)))


@compiled
def promise_supply(
    state: State, stock: Stock, units: float, order: int, due: int, way: int, lead_time: float
) -> int:
    index = claim(state.promises)
    promise, now = state.promises[index], state.clock.now
    promise.id, promise.due, promise.stock, promise.way, promise.stage = (
        order,
        due,
        stock.number,
        way,
        Stage.MOVING.value,
    )
    promise.placed, promise.since, promise.expected = now, now, now + lead_time
    promise.units, promise.parts, promise.held, promise.longest = 0.0, 1, 0, 0.0
    promise.reason, promise.lost_before = (
        reason(Cause.POLICY.value, stock.number, NONE),
        stock.all_lost,
    )
    stock.first_promise = append(state.promises, stock.first_promise, index)
    expect(state, promise, units)
    return index


@inlined
def expect(state: State, promise: Promise, change: float) -> None:
    stock = state.stocks[promise.stock]
    promise.units += change
    stock.on_order += change
    move_position(state, stock, change)


@inlined
def note_holdup(promise: Promise, why: int, length: float) -> None:
    if length > promise.longest:
        promise.reason, promise.longest = why, length


@inlined
def move_on_to(state: State, index: int, stage: int, why: int) -> None:
    """Ends a stage, all of which was a wait for the reason `why`. Customers' orders have no promise."""
    if index != NONE:
        promise = state.promises[index]
        note_holdup(promise, why, float(state.clock.now - promise.since))
        promise.stage, promise.since = stage, state.clock.now


@compiled
def leave_source(state: State, order: Order, stage: int, why: int) -> None:
    """Call this once units have been taken off a stock's order. While any are left, the promise stays with them."""
    promise = state.promises[order.promise]
    if order.units == 0:
        move_on_to(state, order.promise, stage, why)
    else:
        note_holdup(promise, why, float(state.clock.now - promise.since))
        promise.parts += 1


@compiled
def drop_part(state: State, index: int) -> None:
    promise = state.promises[index]
    promise.parts -= 1
    if promise.parts == 0:
        stock = state.stocks[promise.stock]
        stock.first_promise = remove(state.promises, stock.first_promise, index)
        stock.on_order = 0.0 if stock.first_promise == NONE else stock.on_order - promise.units
        # A loss is made good by the first supply ordered after it, unless the chain is still catching up.
        catching_up = stock.first_order != NONE and state.clock.now > promise.expected + 1
        if promise.placed >= stock.loss_time and not catching_up:
            stock.loss = 0.0
        log(state, Happening.CLOSED.value, promise.stock, 0.0, promise.id)
        release(state.promises, index)


@compiled
def shortfall(stock: Stock, lost_before: float) -> float:
    """What is wanted now and isn't there, with what was lost meanwhile."""
    owed = plus(stock.on_order - stock.position, -stock.not_yet_due)
    return max(owed + stock.all_lost - lost_before, stock.dust + 1e-300)


@compiled
def late_share(state: State, stock: Stock, promise: Promise) -> float:
    """How much of the shortfall would be covered had nothing held the stock's supply, judged by its oldest part.

    Younger supply, and the supply that lost sales would have called for, is taken to be spread evenly and as late.
    """
    now = state.clock.now
    lateness = now - promise.expected
    if lateness <= 0.5:
        return 0.0
    younger = stock.on_order - promise.units + stock.all_lost - promise.lost_before
    late = promise.units + younger * min(lateness / max(now - promise.placed, 1), 1.0)
    return max(min(late / shortfall(stock, promise.lost_before), 1.0), 0.0)


@compiled
def fulfil(state: State, index: int, units: float, lots: int, route: int, shipment: int) -> None:
    """Puts promised units into stock. Whatever was waiting for them inherits the reason why they came only now."""
    promise = state.promises[index]
    stock = state.stocks[promise.stock]
    if stock.first_order != NONE or stock.awaited > 0:
        if stock.loss >= 0.5 * shortfall(stock, promise.lost_before):
            stock.reason = stock.loss_reason
        elif late_share(state, stock, promise) >= 0.5:
            stock.reason = promise.reason
        else:
            stock.reason = reason(Cause.POLICY.value, stock.number, NONE)
    promise.units -= units
    stock.on_order -= units
    log_transport(
        state,
        Happening.RECEIVED.value,
        stock.number,
        route,
        units,
        promise.id,
        shipment,
        0.0,
        NEVER,
    )
    drop_part(state, index)
    receive(state, stock, units, lots)
