"""What follows when a waiting job is added or changes its size."""

from twin.kernel.backlogs import replan
from twin.kernel.batches import planned_units
from twin.kernel.codes import PHASE_BITS
from twin.kernel.compiler import compiled, inlined
from twin.kernel.components import units_to_owe
from twin.kernel.containers import following
from twin.kernel.lottery import made_product
from twin.kernel.receipts import expect
from twin.kernel.records import LineGroup, ScheduledReceipt, State, StockState, WaitingJob
from twin.kernel.rounding import whole_up
from twin.kernel.sequencing import offer_job
from twin.kernel.stocks import owe
from twin.kernel.storage import NONE

_MOST_JOBS_SEARCHED = 64
"""Behind a longer queue, units wait so long that it hardly matters whose they are."""


@inlined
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
def offer_to_lines(state: State, group: LineGroup) -> None:
    """Tells a group's routings that their first job may have changed."""
    for routing in range(group.first_routing, group.end_routing):
        offer_job(state, routing)


@compiled
def first_group_with_job(state: State, stock: StockState) -> int:
    """The first of the stock's groups that has a job in its queue, or NONE."""
    made = made_product(state, stock)
    for index in range(made.first_group, made.end_group):
        if state.groups[index].first_job != NONE:
            return index
    return NONE


@compiled
def resize(state: State, job: WaitingJob, wanted: float) -> float:
    """Has a job make fewer good units, with all that it owes. Returns how many fewer it plans."""
    routing = state.routings[job.routing]
    planned = planned_units(routing, wanted)
    fewer = job.planned - planned
    job.wanted = wanted
    replan(state, job, planned)
    receipt = state.receipts[job.receipt]
    owe_components(state, state.stocks[routing.stock], -fewer, receipt)
    expect(state, receipt, -fewer * routing.mean_yield)
    return fewer * routing.mean_yield


@compiled
def pass_on_scrap(state: State, stock: StockState, scrap: float, moment: int) -> None:
    """Cuts the later steps of a job that was ordered at a moment, and has yielded too little.

    The job so goes on with what is good, and the finished stock's policy decides about the rest.
    What can't be cut is still owed between the steps, and so is made again.
    """
    while stock.in_progress and min(scrap, -stock.position) > stock.tolerance:
        short = min(scrap, -stock.position)
        stock = state.stocks[made_product(state, stock).next_step]
        group = first_group_with_job(state, stock)
        if group == NONE:
            return
        scrap = _cut(state, _job_ordered_at(state, state.groups[group], moment), short)


@inlined
def _job_ordered_at(state: State, group: LineGroup, moment: int) -> WaitingJob:
    """The last waiting job that was ordered by that tick, or else the first."""
    index = group.first_job
    for _ in range(_MOST_JOBS_SEARCHED):
        later = following(state.jobs, group.first_job, index)
        if later == NONE or state.jobs[later].moment >> PHASE_BITS > moment >> PHASE_BITS:
            break
        index = later
    return state.jobs[index]


@inlined
def _cut(state: State, job: WaitingJob, short: float) -> float:
    """Has a job start so many units less, as far as its batches allow. Returns the good ones."""
    routing = state.routings[job.routing]
    units = job.planned - (whole_up(short) if routing.whole else short)
    if units <= 2 * job.tolerance:
        return 0.0
    wanted = min(job.wanted, units * routing.mean_yield)
    if planned_units(routing, wanted) > units + 2 * job.tolerance:
        return 0.0
    fewer = resize(state, job, wanted)
    offer_to_lines(state, state.groups[routing.group])
    return fewer
