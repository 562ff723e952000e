"""Keeps count of the work that has yet to start."""

from twin.kernel.compiler import inlined
from twin.kernel.quantities import plus
from twin.kernel.records import State, WaitingJob
from twin.kernel.storage import NONE


@inlined
def replan(state: State, job: WaitingJob, units: float) -> None:
    """Sets the units that are planned for a job."""
    routing = state.routings[job.routing]
    if routing.limit != NONE:
        limit = state.limits[routing.limit]
        limit.waiting = plus(limit.waiting, (units - job.planned) * routing.mean_yield)
    job.planned = units
