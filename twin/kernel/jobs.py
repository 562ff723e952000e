"""What follows when a waiting job is added or changes its size."""

from twin.kernel.backlogs import replan
from twin.kernel.batches import planned_units
from twin.kernel.codes import PHASE_BITS
from twin.kernel.compiler import compiled, inlined
from twin.kernel.components import units_to_owe
from twin.kernel.containers import following
from twin.kernel.lottery import made_product
from twin.kernel.receipts import expect
from twin.kernel.records import ScheduledReceipt, State, StockState, WaitingJob
from twin.kernel.rounding import whole_up
from twin.kernel.sequencing import offer_job
from twin.kernel.stocks import owe
from twin.kernel.storage import NONE

_MOST_JOBS_SEARCHED = 64
"""Behind a longer queue, units wait so long that it hardly matters whose they are."""


@compiled
def owe_components(
    state: State, stock: StockState, units: float, receipt: ScheduledReceipt
) -> None:
    """Takes what so many more units of a job need off the components' positions."""
    for index in range(stock.first_need, stock.end_need):
        need = state.needs[index]
        component = state.stocks[need.component]
        owed = units_to_owe(component, units * need.quantity)
        owe(state, component, owed, receipt.id, receipt.due)


@inlined
def offer_to_lines(state: State, stock: StockState) -> None:
    """Tells a stock's routings that their first job may have changed."""
    for routing in range(stock.first_routing, stock.end_routing):
        offer_job(state, routing)


@compiled
def pass_on_scrap(state: State, stock: StockState, scrap: float, moment: int) -> None:
    """Cuts the later steps of a job that was ordered at a moment, and has yielded too little.

    The job so goes on with what is good, and the finished stock's policy decides about the rest.
    What can't be cut is still owed between the steps, and so is made again.
    """
    while stock.in_progress and min(scrap, -stock.position) > stock.tolerance:
        short = min(scrap, -stock.position)
        stock = state.stocks[made_product(state, stock).next_step]
        if stock.first_job == NONE:
            return
        scrap = _cut(state, stock, _job_ordered_at(state, stock, moment), short)


@inlined
def _job_ordered_at(state: State, stock: StockState, moment: int) -> WaitingJob:
    """The last waiting job that was ordered by that tick, or else the first."""
    index = stock.first_job
    for _ in range(_MOST_JOBS_SEARCHED):
        later = following(state.jobs, stock.first_job, index)
        if later == NONE or state.jobs[later].moment >> PHASE_BITS > moment >> PHASE_BITS:
            break
        index = later
    return state.jobs[index]


@inlined
def _cut(state: State, stock: StockState, job: WaitingJob, short: float) -> float:
    """Has a job start so many units less, as far as its batches allow. Returns the good ones."""
    routing = state.routings[job.routing]
    units = job.planned - (whole_up(short) if routing.whole else short)
    if units <= 2 * job.tolerance:
        return 0.0
    wanted = min(job.wanted, units * routing.mean_yield)
    planned = planned_units(routing, wanted)
    if planned > units + 2 * job.tolerance:
        return 0.0
    fewer = job.planned - planned
    job.wanted = wanted
    replan(state, job, planned)
    receipt = state.receipts[job.receipt]
    owe_components(state, stock, -fewer, receipt)
    expect(state, receipt, -fewer * routing.mean_yield)
    offer_to_lines(state, stock)
    return fewer * routing.mean_yield
