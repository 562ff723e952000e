"""Follows each stock's scheduled receipts, and notes what holds them up."""

from twin.clock import NEVER
from twin.kernel.codes import Cause, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, following, release, remove
from twin.kernel.quantities import plus
from twin.kernel.queues import has_orders
from twin.kernel.reasons import reason_at
from twin.kernel.records import OpenOrder, ScheduledReceipt, State, StockState
from twin.kernel.stocks import move_position, receive
from twin.kernel.storage import NONE
from twin.kernel.ties import draw_for, mixed
from twin.kernel.trace import log, log_transport

_MOST_RECEIPTS_SEARCHED = 32
"""With more open than that, they are as good as spread evenly."""


@inlined
def _is_for_pipeline(state: State, receipt: ScheduledReceipt) -> bool:
    """The rows of the pipeline have the first ids, and keep them when they are rerouted."""
    return receipt.id <= state.counts.pipeline


@inlined
def schedule_receipt(
    state: State, stock: StockState, units: float, order: int, due: int, way: int, lead_time: float
) -> int:
    """Adds good units to a stock's open supply, by a route or routing `way`. Returns its row."""
    index = claim(state.receipts)
    receipt = state.receipts[index]
    now = state.clock.now
    receipt.id = order
    receipt.due = due
    receipt.stock = stock.number
    receipt.way = way
    receipt.pipeline_row = NONE
    receipt.stage = Stage.MOVING
    receipt.placed = now
    receipt.since = now
    receipt.expected = now + lead_time
    receipt.units = 0.0
    receipt.parts = 1
    receipt.held = 0
    receipt.longest = 0.0
    receipt.reason = reason_at(Cause.POLICY, stock.number)
    receipt.lost_before = stock.all_lost
    stock.first_receipt = append(state.receipts, stock.first_receipt, index)
    if _is_for_pipeline(state, receipt):
        state.pipeline[order - 1].parts += 1
    expect(state, receipt, units)
    return index


@inlined
def expect(state: State, receipt: ScheduledReceipt, change: float) -> None:
    """Changes the units expected, and with them the stock's position."""
    stock = state.stocks[receipt.stock]
    receipt.units += change
    stock.on_order += change
    move_position(state, stock, change)


@inlined
def note_holdup(receipt: ScheduledReceipt, why: int, length: float) -> None:
    """Keeps the reason for a wait, if it is the longest so far."""
    if length > receipt.longest:
        receipt.reason = why
        receipt.longest = length


@inlined
def move_on_to(state: State, index: int, stage: int, why: int) -> None:
    """Ends a stage, all of which was a wait for the reason `why`. `index` may be NONE."""
    if index != NONE:
        receipt = state.receipts[index]
        note_holdup(receipt, why, float(state.clock.now - receipt.since))
        receipt.stage = stage
        receipt.since = state.clock.now


@compiled
def leave_source(state: State, order: OpenOrder, stage: int, why: int) -> None:
    """Call this once units are off a stock's order. The receipt's stage follows the last."""
    receipt = state.receipts[order.receipt]
    if order.units == 0:
        move_on_to(state, order.receipt, stage, why)
    else:
        note_holdup(receipt, why, float(state.clock.now - receipt.since))
        receipt.parts += 1


@inlined
def drop_part(state: State, index: int) -> None:
    """One part of the supply has come or been given up. The last closes the receipt."""
    receipt = state.receipts[index]
    receipt.parts -= 1
    if receipt.parts != 0:
        return
    stock = state.stocks[receipt.stock]
    stock.first_receipt = remove(state.receipts, stock.first_receipt, index)
    if stock.first_receipt == NONE:
        stock.on_order = 0.0
    else:
        stock.on_order -= receipt.units
    # The first supply ordered after a loss makes it good, unless the chain is still catching up.
    catching_up = stock.first_order != NONE and state.clock.now > receipt.expected + 1
    if receipt.placed >= stock.loss_time and not catching_up:
        stock.loss = 0.0
    if _is_for_pipeline(state, receipt):
        state.pipeline[receipt.id - 1].parts -= 1
    log(state, TraceEvent.CLOSED, receipt.stock, 0.0, receipt.id)
    release(state.receipts, index)


@compiled
def shortfall(stock: StockState, lost_before: float) -> float:
    """What is wanted now and isn't there, with what was lost meanwhile."""
    owed = plus(stock.on_order - stock.position, -stock.not_yet_due)
    return max(owed + stock.all_lost - lost_before, stock.tolerance + 1e-300)


@compiled
def late_share(state: State, stock: StockState, receipt: ScheduledReceipt) -> float:
    """The share of the shortfall that supply would cover had nothing held it, by its oldest part.

    Younger supply, and that which lost sales would have called for, is taken to be spread evenly
    and as late.
    """
    now = state.clock.now
    lateness = now - receipt.expected
    if lateness <= 0.5:
        return 0.0
    age = max(now - receipt.placed, 1)
    younger = stock.on_order - receipt.units + stock.all_lost - receipt.lost_before
    late = receipt.units + younger * min(lateness / age, 1.0)
    share = late / shortfall(stock, receipt.lost_before)
    return max(min(share, 1.0), overdue_share(state, stock, receipt.lost_before))


@compiled
def overdue_share(state: State, stock: StockState, lost_before: float) -> float:
    """Likewise by each receipt's own date, where MRP times supply to come just as it is needed."""
    if not stock.is_planned:
        return 0.0
    late = 0.0
    index = stock.first_receipt
    for _ in range(_MOST_RECEIPTS_SEARCHED):
        if state.receipts[index].expected <= state.clock.now + 0.5:
            late += state.receipts[index].units
        index = following(state.receipts, stock.first_receipt, index)
        if index == NONE:
            break
    return max(min(late / shortfall(stock, lost_before), 1.0), 0.0)


@inlined
def _speaks_for_the_tick(state: State, stock: StockState, index: int) -> bool:
    """Of the receipts that come together, that with the highest draw gives the stock its reason."""
    draw = draw_for(state, mixed(stock.names, -index))
    if stock.reason_time == state.clock.now and draw < stock.reason_draw:
        return False
    stock.reason_time = state.clock.now
    stock.reason_draw = draw
    return True


@compiled
def fulfil(state: State, index: int, units: float, lots: int, route: int, shipment: int) -> None:
    """Puts expected units into stock. What waited for them inherits the reason for their delay."""
    receipt = state.receipts[index]
    stock = state.stocks[receipt.stock]
    is_awaited = has_orders(stock) or stock.first_aside != NONE or stock.awaited > 0
    if is_awaited and _speaks_for_the_tick(state, stock, index):
        if stock.loss >= 0.5 * shortfall(stock, receipt.lost_before):
            stock.reason = stock.loss_reason
        elif late_share(state, stock, receipt) >= 0.5:
            stock.reason = receipt.reason
        else:
            stock.reason = reason_at(Cause.POLICY, stock.number)
    receipt.units -= units
    stock.on_order -= units
    if _is_for_pipeline(state, receipt):
        row = state.pipeline[receipt.id - 1]
        row.received += units
        row.arrived = state.clock.now
    log_transport(
        state, TraceEvent.RECEIVED, stock.number, route, units, receipt.id, shipment, 0.0, NEVER
    )
    drop_part(state, index)
    receive(state, stock, units, lots)
