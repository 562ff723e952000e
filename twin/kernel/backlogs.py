"""Keeps count of the work that has yet to start."""

import numpy as np

from twin.clock import DAY, NEVER
from twin.kernel.compiler import compiled, inlined
from twin.kernel.output_limits import output_left
from twin.kernel.quantities import plus
from twin.kernel.records import Routing, State, WaitingJob
from twin.kernel.rounding import whole_up
from twin.kernel.storage import NONE


@inlined
def replan(state: State, job: WaitingJob, units: float) -> None:
    """Sets the units that are planned for a job."""
    routing = state.routings[job.routing]
    if routing.limit != NONE:
        limit = state.limits[routing.limit]
        limit.waiting = plus(limit.waiting, (units - job.planned) * routing.mean_yield)
    if routing.counts_work:
        _count_work(state, job, units)
    job.planned = units


@compiled
def _count_work(state: State, job: WaitingJob, units: float) -> None:
    """A job adds to each line that could make it the time that they would take together."""
    routing = state.routings[job.routing]
    group = state.groups[routing.group]
    first = job.routing if job.is_tied else group.first_routing
    end = job.routing + 1 if job.is_tied else group.end_routing
    before = _time_together(state, first, end, job.planned * routing.mean_yield)
    after = _time_together(state, first, end, units * routing.mean_yield)
    for index in range(first, end):
        state.lines[state.routings[index].line].queued_work += after - before


@compiled
def _time_together(state: State, first: int, end: int, good: float) -> int:
    """In whole ticks, so that a queue which has emptied is exactly 0."""
    pace = 0.0
    for index in range(first, end):
        routing = state.routings[index]
        line = state.lines[routing.line]
        if line.open_share == 0:
            continue
        units = good / routing.mean_yield
        batches = max(whole_up(units / routing.max_batch), 1.0)
        work = batches * routing.mean_batch_time + units * routing.mean_unit_time
        pace += line.staffed_machines / work if work > 0 else np.inf
    if good == 0 or pace == 0:
        return 0
    return int(min(1 / pace, float(state.clock.horizon)) + 0.5)


@inlined
def is_line_full(state: State, routing: Routing) -> bool:
    """Whether more than the routing's `max_queue` of work waits for its line."""
    return state.lines[routing.line].queued_work > routing.max_queue


@inlined
def is_site_full(state: State, routing: Routing) -> bool:
    """Whether more than that waits for its site's `max_output`, beyond what today allows."""
    if routing.limit == NONE or routing.max_queue == NEVER:
        return False
    limit = state.limits[routing.limit]
    return plus(limit.waiting, -output_left(limit)) * DAY > (routing.max_queue + 1) * limit.daily
