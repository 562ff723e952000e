"""Decides which job a line starts next.

A routing with a job waiting is either in its line's queue, or among the line's lacks until the component comes.
"""

from twin.kernel.agenda import call_to_start
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue
from twin.kernel.records import Job, Line, Routing, State
from twin.kernel.stocks import covers
from twin.kernel.storage import NONE


@inlined
def next_batch(routing: Routing, job: Job) -> float:
    return max(min(job.wanted / routing.mean_yield, routing.max_batch), routing.min_batch)


@compiled
def offer_job(state: State, index: int) -> None:
    """Queues a routing at its line, in the turn of the first job that waits for its product."""
    routing = state.routings[index]
    line, job = state.lines[routing.line], state.stocks[routing.stock].first_job
    if routing.lack != NONE:
        state.stocks[state.lacks[routing.lack].component].awaited -= 1
        line.end_lack -= 1
        state.lacks[routing.lack] = state.lacks[line.end_lack]
        state.routings[state.lacks[line.end_lack].routing].lack = routing.lack
        routing.lack = NONE
    if job != NONE and not routing.queued:
        routing.queued, routing.serial = True, state.jobs[job].serial
        line.first_routing = enqueue(state.routings, line.first_routing, index)
        if line.idle_machines >= 1:
            call_to_start(state, routing.line)


@compiled
def next_routing(state: State, line: Line) -> int:
    """Takes from the line's queue the first routing whose job has its components; NONE if there is none."""
    while True:
        if line.recheck:
            _requeue_first_supplied(state, line)
        index = line.first_routing
        if index == NONE:
            return NONE
        routing = state.routings[index]
        line.first_routing = dequeue(state.routings, index)
        routing.queued = False
        job = state.stocks[routing.stock].first_job
        if job == NONE or state.jobs[job].serial != routing.serial:
            # Another line has taken the job whose turn this was.
            offer_job(state, index)
        elif _has_components(state, line, index, next_batch(routing, state.jobs[job])):
            return index


@compiled
def _requeue_first_supplied(state: State, line: Line) -> None:
    """Only the first, since it may well use up what the others wait for."""
    first, supplied = NONE, 0
    for place in range(line.first_lack, line.end_lack):
        lack = state.lacks[place]
        if covers(state.stocks[lack.component], lack.units):
            supplied += 1
            if first == NONE or lack.serial < state.lacks[first].serial:
                first = place
    line.recheck = supplied > 1
    if first != NONE:
        offer_job(state, state.lacks[first].routing)


@compiled
def _has_components(state: State, line: Line, index: int, units: float) -> bool:
    """Starts from the component that was lacking last time, so that a wide BOM isn't searched at every receipt."""
    routing = state.routings[index]
    stock = state.stocks[routing.stock]
    count = stock.end_need - stock.first_need
    for _ in range(count):
        need = state.needs[stock.first_need + routing.checked]
        if not covers(state.stocks[need.component], units * need.quantity):
            routing.lack = line.end_lack
            line.end_lack += 1
            lack = state.lacks[routing.lack]
            lack.routing, lack.serial = index, routing.serial
            lack.component, lack.units = need.component, units * need.quantity
            state.stocks[need.component].awaited += 1
            return False
        routing.checked = routing.checked + 1 if routing.checked + 1 < count else 0
    return True
