"""Moves waiting jobs off lines that a disruption has shut: to other lines, or to routes.

Jobs that have started stay, and so do those that are tied to a line.
"""

from twin.clock import NEVER
from twin.kernel.batches import planned_units
from twin.kernel.codes import Standing, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import following, release, remove
from twin.kernel.handovers import earlier_step
from twin.kernel.jobs import first_group_with_job, offer_to_lines, resize
from twin.kernel.laterals import decline_loans, find_loans, take_loans
from twin.kernel.line_groups import best_group, can_buy, can_make, follows_step, standing_of
from twin.kernel.lottery import made_product
from twin.kernel.make_or_buy import make_or_buy
from twin.kernel.quantities import SMALLEST_ORDER, fits, headroom, plus
from twin.kernel.receipts import drop_part, expect
from twin.kernel.records import LineGroup, State, StockState, WaitingJob
from twin.kernel.storage import NONE
from twin.kernel.trace import log_order

MOST_JOBS_CUT = 4
"""At one step, for one job that moves. Any others make goods that wait for the next order."""


@compiled
def move_one_job(state: State, finished: StockState) -> bool:
    """Moves a job of a stock or of one of its steps, or part of one. Returns whether it did."""
    stock = finished
    while True:
        stuck = _shut_group_with_job(state, stock)
        if stuck != NONE:
            first = state.groups[stuck].first_job
            if not stock.in_progress:
                return _move_finished(state, stock, first)
            if best_group(state, stock)[1] == Standing.SHUT:
                # No line is left for the step, so the newest orders are given up altogether.
                last = _last_job(state, finished)
                return last != NONE and _move_finished(state, finished, last)
            _reorder(state, stock, first)
            return True
        if not follows_step(state, stock):
            return False
        stock = earlier_step(state, stock)


@inlined
def _shut_group_with_job(state: State, stock: StockState) -> int:
    made = made_product(state, stock)
    for index in range(made.first_group, made.end_group):
        group = state.groups[index]
        if group.first_job != NONE and standing_of(state, group) == Standing.SHUT:
            return index
    return NONE


@inlined
def _last_job(state: State, stock: StockState) -> int:
    group = first_group_with_job(state, stock)
    return NONE if group == NONE else state.jobs[state.groups[group].first_job].previous


@inlined
def _group_of(state: State, job: WaitingJob) -> LineGroup:
    return state.groups[state.routings[job.routing].group]


@compiled
def _move_finished(state: State, stock: StockState, index: int) -> bool:
    """Lateral routes get what they are asked for first. With no other source, the rest stays."""
    has_other_source = can_make(state, stock) or can_buy(state, stock)
    if stock.end_route < stock.end_lateral:
        borrowing = index if has_other_source else _first_to_borrow_for(state, index)
        if _borrow_for(state, stock, borrowing):
            return True
    if has_other_source:
        _reorder(state, stock, index)
    return has_other_source


@inlined
def _first_to_borrow_for(state: State, index: int) -> int:
    """The first job of this one's queue that does more than replace loans; or else this one."""
    first = _group_of(state, state.jobs[index]).first_job
    other = first
    while other != NONE and state.jobs[other].wanted - state.jobs[other].lent < SMALLEST_ORDER:
        other = following(state.jobs, first, other)
    return index if other == NONE else other


@inlined
def _borrow_for(state: State, stock: StockState, index: int) -> bool:
    job = state.jobs[index]
    routing = state.routings[job.routing]
    borrowed = find_loans(state, stock, job.wanted, job.lent, job.wanted)
    left = plus(job.wanted, -borrowed)
    cut = job.planned - planned_units(routing, left)
    if borrowed == 0 or not fits(plus(borrowed, -cut * routing.mean_yield), headroom(stock)):
        decline_loans(state, stock)
        stock.has_stranded = True
        return False
    old = state.receipts[job.receipt]
    log_order(state, TraceEvent.WITHDRAWN, stock.number, NONE, cut, old.id, NEVER, 0)
    take_loans(state, stock, old.id, old.due, old.placed, TraceEvent.REROUTED)
    _give_up(state, stock, index, left)
    return True


@compiled
def _reorder(state: State, stock: StockState, index: int) -> None:
    """The new supply comes first, so that the position never seems to fall."""
    job = state.jobs[index]
    old = state.receipts[job.receipt]
    log_order(state, TraceEvent.WITHDRAWN, stock.number, NONE, job.planned, old.id, NEVER, 0)
    lent = min(job.lent, job.wanted)
    make_or_buy(state, stock, job.wanted, old.id, old.due, old.placed, TraceEvent.REROUTED, lent)
    _give_up(state, stock, index, 0.0)


@compiled
def _give_up(state: State, stock: StockState, index: int, left: float) -> None:
    """Leaves a job with so many good units, and cuts the earlier steps by what that frees."""
    _cut(state, index, left)
    while follows_step(state, stock):
        stock = earlier_step(state, stock)
        for _ in range(MOST_JOBS_CUT):
            last = _last_job(state, stock)
            if last == NONE or stock.position <= stock.tolerance:
                break
            job = state.jobs[last]
            good = job.planned * state.routings[job.routing].mean_yield
            _cut(state, last, min(job.wanted, plus(good, -stock.position)))


@compiled
def _cut(state: State, index: int, left: float) -> None:
    job = state.jobs[index]
    group = _group_of(state, job)
    resize(state, job, left if left > job.tolerance else 0.0)
    if job.planned == 0:
        group.first_job = remove(state.jobs, group.first_job, index)
        receipt = state.receipts[job.receipt]
        receipt.held -= 1
        if receipt.parts == 1:
            # Its earlier batches left what they had rounded for the last one to settle.
            expect(state, receipt, -receipt.units)
        drop_part(state, job.receipt)
        release(state.jobs, index)
    offer_to_lines(state, group)
