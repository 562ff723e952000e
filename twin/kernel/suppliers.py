"""An order at a supplier: its turn at the capacity, its lead time and its yield.

Time stands still while the supplier is shut. An order of the pipeline, whether a purchase or a
transfer, has only the rest of its wait, which passes as a lead time does.
"""

from twin.kernel.agenda import next_serial, schedule
from twin.kernel.causes import holdup_on_route
from twin.kernel.codes import Cause, Due, Phase, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue, release
from twin.kernel.followups import call_to_revisit, call_to_serve_in_turn
from twin.kernel.levels import area_until
from twin.kernel.listing import buyers_routes, delist, enlist
from twin.kernel.purchases import is_of_pipeline, pay
from twin.kernel.queues import join_queue
from twin.kernel.reasons import reason_at
from twin.kernel.receipts import drop_part, expect, move_on_to, note_holdup
from twin.kernel.records import OpenOrder, Route, ScheduledReceipt, State, StockState, Supply
from twin.kernel.rounding import scaled
from twin.kernel.stocks import note_need
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.working_days import counts_working_days, days_off, lasting, time_shut, worked_by


@inlined
def _stands_in(state: State, route: Route) -> bool:
    """Whether the route takes orders that a disruption keeps from another."""
    if state.clock.bypassed == 0:
        return False
    first, end = buyers_routes(state, route)
    for index in range(first, end):
        other = state.routes[index]
        if other.bypassed and other.priority <= route.priority:
            return True
    return False


@compiled
def accept(state: State, supply: Supply, index: int) -> None:
    """Takes an order. If capacity is limited, it queues with all the others of this moment."""
    if supply.unit_time == 0:
        _begin_lead_time(state, supply, index)
    else:
        supply.first_order = enqueue(state.orders, supply.first_order, index)
        supply.disrupted |= _stands_in(state, state.routes[state.orders[index].route])
        if supply.in_turn == NONE:
            call_to_serve_in_turn(state, state.stocks[supply.outlet])


@inlined
def take_up_work(state: State, supply: Supply) -> None:
    """Has a supplier that is idle begin the first order in its queue."""
    if supply.in_turn == NONE and supply.first_order != NONE:
        _begin_turn(state, supply)


@compiled
def _begin_turn(state: State, supply: Supply) -> None:
    supply.in_turn = supply.first_order
    if supply.in_turn == NONE:
        supply.disrupted = supply.speed < 1
    else:
        supply.first_order = dequeue(state.orders, supply.in_turn)
        supply.left = state.orders[supply.in_turn].units * supply.unit_time
        supply.since = state.clock.now
        _schedule_turn_end(state, supply)


@compiled
def _schedule_turn_end(state: State, supply: Supply) -> None:
    supply.stamp = next_serial(state)
    if supply.speed > 0:
        end = state.clock.now + whole_ticks(supply.left / supply.speed)
        number = state.stocks[supply.outlet].supply
        schedule(state, end, Phase.WORK, supply.outlet, Due.SUPPLIER_TURN_END, number, supply.stamp)


@inlined
def _source_of(state: State, order: OpenOrder) -> StockState:
    return state.stocks[state.routes[order.route].source]


@inlined
def _note_disruption(source: StockState, receipt: ScheduledReceipt, delay: float) -> None:
    note_holdup(receipt, reason_at(Cause.DISRUPTION, source.number), delay)


@inlined
def _note_pause(state: State, source: StockState, receipt: ScheduledReceipt, delay: float) -> None:
    """An order of the pipeline may be late anyway, and has sat out all of its source's downtime."""
    if receipt.pipeline_row != NONE:
        delay = area_until(source.downtime, state.clock.now)
    _note_disruption(source, receipt, delay)


@compiled
def set_speed(state: State, supply: Supply, speed: float) -> None:
    """Changes the factor on the supplier's capacity. At 0 it is shut."""
    now = state.clock.now
    supply.left = max(supply.left - (now - supply.since) * supply.speed, 0.0)
    supply.speed = speed
    supply.since = now
    has_work = supply.in_turn != NONE or supply.first_order != NONE
    supply.disrupted = speed < 1 or (supply.disrupted and has_work)
    if supply.in_turn != NONE:
        if state.orders[supply.in_turn].units == 0:
            supply.left = 0.0
        _schedule_turn_end(state, supply)


@compiled
def end_turn(state: State, supply: Supply) -> None:
    """The order in work has had its share of the capacity, and the next begins."""
    _begin_lead_time(state, supply, supply.in_turn)
    _begin_turn(state, supply)


@compiled
def _begin_lead_time(state: State, supply: Supply, index: int) -> None:
    order = state.orders[index]
    if order.units == 0:
        release(state.orders, index)
        return
    lead_time = draw(state, supply.lead_time)
    why = holdup_on_route(state, state.routes[order.route], order.stage)
    move_on_to(state, order.receipt, Stage.LEAD_TIME, why)
    order.stage = Stage.LEAD_TIME
    outlet = state.stocks[supply.outlet]
    if order.receipt != NONE:
        receipt = state.receipts[order.receipt]
        receipt.expected += lead_time + days_off(state, outlet, lead_time) - supply.mean_lead_time
    _begin_wait(state, outlet, index, lead_time, supply.slowdown)


@compiled
def resume_open_order(state: State, index: int) -> None:
    """An order of the pipeline goes on with the wait that it has left."""
    order = state.orders[index]
    if order.units == 0:
        release(state.orders, index)
        return
    source = _source_of(state, order)
    row = state.pipeline[state.receipts[order.receipt].pipeline_row]
    if source.supply == NONE:
        # Only now that all the open transfers are owed, so that their order doesn't matter.
        note_need(source, row.wait)
    slowdown = 1.0 if source.supply == NONE else state.supplies[source.supply].slowdown
    if row.wait > 0 and counts_working_days(state, source):
        _wait_for_date(state, source, index, state.clock.now + row.wait)
    else:
        _begin_wait(state, source, index, float(row.wait), slowdown)


@compiled
def _wait_for_date(state: State, outlet: StockState, index: int, end: int) -> None:
    """A promise stands even for a day off. A disruption acts on the working time until then."""
    supply = state.supplies[outlet.supply]
    work = worked_by(state, supply, end) - worked_by(state, supply, state.clock.now)
    if work == 0 or supply.slowdown == 1:
        _schedule_wait_end(state, outlet, index, end)
    else:
        _begin_wait(state, outlet, index, float(work), supply.slowdown)


@inlined
def _begin_wait(state: State, source: StockState, index: int, wait: float, slowdown: float) -> None:
    order = state.orders[index]
    if order.receipt != NONE:
        more_days_off = days_off(state, source, wait * slowdown) - days_off(state, source, wait)
        delay = wait * (slowdown - 1) + more_days_off
        _note_disruption(source, state.receipts[order.receipt], delay)
    order.since = whole_ticks(wait * slowdown)
    if order.since == 0:
        _make_ready(state, source, index)
    else:
        _resume_lead_time(state, source, index)


@compiled
def _resume_lead_time(state: State, source: StockState, index: int) -> None:
    """`since` holds the lead time left; from here on it holds the source's downtime so far."""
    order = state.orders[index]
    if source.shut:
        order.next = source.first_paused
        source.first_paused = index
    else:
        end = state.clock.now + lasting(state, source, order.since)
        _schedule_wait_end(state, source, index, end)


@inlined
def _schedule_wait_end(state: State, source: StockState, index: int, end: int) -> None:
    schedule(state, end, Phase.WORK, source.number, Due.LEAD_TIME_END, index, 0)
    state.orders[index].since = time_shut(state, source)


@inlined
def resume_first_paused(state: State, source: StockState) -> None:
    """Lets one order go on whose lead time stood still while its source was shut."""
    index = source.first_paused
    order = state.orders[index]
    source.first_paused = order.next
    if order.units > 0 and order.receipt != NONE:
        receipt = state.receipts[order.receipt]
        ready = state.clock.now + lasting(state, source, order.since)
        delay = ready - receipt.expected + state.routes[order.route].mean_transit
        _note_pause(state, source, receipt, delay)
    _resume_lead_time(state, source, index)


@compiled
def end_lead_time(state: State, index: int) -> None:
    """The order is ready, or waits on for as long as its source was shut meanwhile."""
    order = state.orders[index]
    source = _source_of(state, order)
    order.since = time_shut(state, source) - order.since
    if order.units == 0:
        release(state.orders, index)
    elif order.since == 0:
        _make_ready(state, source, index)
    else:
        if order.receipt != NONE:
            receipt = state.receipts[order.receipt]
            delay = receipt.longest + lasting(state, source, order.since)
            _note_pause(state, source, receipt, delay)
        _resume_lead_time(state, source, index)


@compiled
def _make_ready(state: State, source: StockState, index: int) -> None:
    """Has the order's good units wait to be shipped. Those of the pipeline are all good."""
    order = state.orders[index]
    delist(state, index)
    order.stage = Stage.AT_SOURCE
    if order.receipt != NONE:
        receipt = state.receipts[order.receipt]
        receipt.stage = order.stage
        receipt.since = state.clock.now
    if not is_of_pipeline(state, order):
        _draw_yield(state, source, order)
    if order.units == 0:
        pay(state, order, order.rejects, 0)
        drop_part(state, order.receipt)
        release(state.orders, index)
        return
    enlist(state, index)
    join_queue(state, source, index)
    call_to_revisit(state, state.routes[order.route])


@inlined
def _draw_yield(state: State, outlet: StockState, order: OpenOrder) -> None:
    supply = state.supplies[outlet.supply]
    good_share = min(draw(state, supply.good_share), 1.0)
    good = scaled(state, supply.rounding, outlet.whole, order.units, good_share)
    if order.receipt != NONE:
        expect(state, state.receipts[order.receipt], good - order.units * supply.mean_yield)
    order.rejects = order.units - good
    order.units = good
