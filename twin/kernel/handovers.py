"""Remembers when each batch reached the next step, and what had held it up until then.

So a late job is blamed on the step where it waited longest, and not on the last. The batches
between two steps form a ring, oldest first. Each is a row of `receipts` that no stock expects: its
`units` have been there `since`, were `expected` then, and waited `longest` for their `reason`.
"""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, release, remove
from twin.kernel.lottery import made_product
from twin.kernel.quantities import slack
from twin.kernel.receipts import note_holdup
from twin.kernel.records import Machine, Routing, ScheduledReceipt, State, StockState, WaitingJob
from twin.kernel.storage import NONE


@inlined
def earlier_step(state: State, stock: StockState) -> StockState:
    """The work in progress that a stock's routings take. They must be `after_step`."""
    return state.stocks[state.needs[stock.first_need].component]


@compiled
def hand_over(state: State, routing: Routing, receipt: ScheduledReceipt, units: float) -> None:
    """Notes the good units of a batch that is ending."""
    made = state.made[routing.made]
    index = claim(state.receipts)
    batch = state.receipts[index]
    batch.parts = 0
    batch.units = units
    batch.since = state.clock.now + routing.hold
    batch.expected = min(receipt.expected, float(state.clock.now)) + routing.hold
    batch.longest = receipt.longest
    batch.reason = receipt.reason
    made.first_handover = append(state.receipts, made.first_handover, index)
    made.handed_over += units


@compiled
def last_needed(state: State, between: StockState, units: float) -> int:
    """The batch that completes the oldest `units` between two steps, or NONE. Drops older ones."""
    made = made_product(state, between)
    beyond = max(between.on_hand.amount - units, 0.0) + slack(between, made.handed_over)
    index = made.first_handover
    while index != NONE and state.receipts[index].next != index:
        if made.handed_over - state.receipts[index].units <= beyond:
            break
        made.handed_over -= state.receipts[index].units
        made.first_handover = remove(state.receipts, index, index)
        release(state.receipts, index)
        index = made.first_handover
    return index


@compiled
def take_over(state: State, stock: StockState, machine: Machine) -> None:
    """A job that starts inherits the delays of its units, unless they were there before it."""
    index = last_needed(state, earlier_step(state, stock), machine.units)
    receipt = state.receipts[machine.receipt]
    if index != NONE and state.receipts[index].since > receipt.placed:
        batch = state.receipts[index]
        receipt.ready = min(batch.since, state.clock.now)
        receipt.expected = max(receipt.expected, batch.expected + machine.work)
        note_holdup(receipt, batch.reason, batch.longest)


@inlined
def time_upstream(state: State, routing: Routing, units: float) -> float:
    """The mean time that the earlier steps take for a batch, as far as its units aren't there."""
    missing = min(units - earlier_step(state, state.stocks[routing.stock]).position, units)
    if missing <= 0:
        return 0.0
    made = state.made[routing.made]
    return made.earlier_batch_time + missing * made.earlier_unit_time


@compiled
def waiting_job(state: State, index: int) -> int:
    """The job of a scheduled receipt, if that is the next to start at its step; else NONE."""
    group = state.groups[state.receipts[index].group]
    if group.first_job != NONE and state.jobs[group.first_job].receipt == index:
        return group.first_job
    for number in range(group.first_routing, group.end_routing):
        tied = state.routings[number].first_job
        if tied != NONE and state.jobs[tied].receipt == index:
            return tied
    return NONE


@inlined
def planned_batch(state: State, job: WaitingJob) -> float:
    """The units of a job's next batch, on the routing that plans it."""
    return min(job.planned, state.routings[job.routing].max_batch)


@compiled
def awaited_receipt(state: State, index: int) -> int:
    """Follows a scheduled receipt back through its steps, to the one that its units are at."""
    while True:
        stock = state.stocks[state.receipts[index].stock]
        job = waiting_job(state, index)
        if job == NONE or not state.routings[stock.first_routing].after_step:
            return index
        between = earlier_step(state, stock)
        units = planned_batch(state, state.jobs[job])
        has_come = between.on_hand.amount >= units - slack(between, units)
        if has_come or between.first_receipt == NONE:
            return index
        index = between.first_receipt
