"""Decides which job a line starts next, and on which machine.

A routing with a job waiting is either in its line's queue, or among the lacks until the component comes.
"""

import numpy as np

from twin.kernel.codes import Sequencing
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue, following
from twin.kernel.followups import call_to_recheck, call_to_start
from twin.kernel.lacks import clear_lack, first_covered, note_lack
from twin.kernel.records import Job, Line, Routing, State
from twin.kernel.stocks import covers
from twin.kernel.storage import NONE


@inlined
def next_batch(routing: Routing, job: Job) -> float:
    return max(min(job.wanted / routing.mean_yield, routing.max_batch), routing.min_batch)


@inlined
def first_job(state: State, routing: Routing) -> int:
    """The older of the product's first job, and the first that is tied to this line."""
    free, tied = state.stocks[routing.stock].first_job, routing.first_job
    return (
        tied
        if free == NONE or (tied != NONE and state.jobs[tied].serial < state.jobs[free].serial)
        else free
    )


@compiled
def offer_job(state: State, index: int) -> None:
    routing = state.routings[index]
    if routing.lacking != NONE:
        clear_lack(state, routing)
    if not routing.queued:
        _queue_first_job(state, index)
    call_to_start(state, routing.line)


@compiled
def _queue_first_job(state: State, index: int) -> None:
    routing = state.routings[index]
    line, job = state.lines[routing.line], first_job(state, routing)
    if job != NONE and routing.speed > 0:
        by_due_date = line.sequencing == Sequencing.DUE_DATE
        routing.key = float(state.promises[state.jobs[job].promise].due) if by_due_date else 0.0
        routing.queued, routing.serial = True, state.jobs[job].serial
        line.first_routing = enqueue(state.routings, line.first_routing, index)


@compiled
def take_first(state: State, line: Line) -> int:
    index = line.first_routing
    routing = state.routings[index]
    line.first_routing, routing.queued = dequeue(state.routings, index), False
    if routing.supplied != NONE:
        call_to_recheck(state, routing.supplied)
        routing.supplied = NONE
    return index


@compiled
def next_routing(state: State, line: Line) -> int:
    """Brings to the front of the line's queue the first routing whose job can start; NONE if there is none."""
    while True:
        while line.first_to_recheck != NONE:
            _requeue_first_supplied(state, line)
        index = line.first_routing
        if index == NONE:
            return NONE
        routing = state.routings[index]
        job = first_job(state, routing)
        if job == NONE or state.jobs[job].serial != routing.serial or routing.speed == 0:
            # Another line has taken the job whose turn this was, or a disruption has stopped the product.
            _queue_first_job(state, take_first(state, line))
            continue
        routing.next_job, routing.next_units = job, next_batch(routing, state.jobs[job])
        if _has_components(state, index):
            return index
        take_first(state, line)


@compiled
def survey(state: State, line: Line, chosen: int) -> int:
    """Leaves in the queue only the jobs that can start, led by `chosen`, or else by the least changeover."""
    ready = NONE
    while next_routing(state, line) != NONE:
        index = take_first(state, line)
        routing = state.routings[index]
        routing.queued, routing.key = True, -1.0 if index == chosen else 0.0
        if line.sequencing == Sequencing.LEAST_CHANGEOVER:
            routing.key = best_machine(state, line, index)[1]
        ready = enqueue(state.routings, ready, index)
    line.first_routing = ready
    return ready


@compiled
def _requeue_first_supplied(state: State, line: Line) -> None:
    """Only the first job for each component, since it may well use up what the others wait for."""
    number = line.first_to_recheck
    user = state.users[number]
    line.first_to_recheck, user.to_recheck = user.next_to_recheck, False
    index = first_covered(state, user)
    if index != NONE:
        routing = state.routings[index]
        serial = routing.serial
        clear_lack(state, routing)
        _queue_first_job(state, index)
        # The next has its turn once this one leaves the queue; or now, if its job has gone meanwhile.
        if routing.queued and routing.serial == serial:
            routing.supplied = number
        else:
            call_to_recheck(state, number)


@compiled
def _has_components(state: State, index: int) -> bool:
    """Starts from the component that was lacking last time, so that a wide BOM isn't searched at every receipt."""
    routing = state.routings[index]
    stock = state.stocks[routing.stock]
    count = stock.end_need - stock.first_need
    for _ in range(count):
        need = state.needs[stock.first_need + routing.checked]
        if not covers(state.stocks[need.component], routing.next_units * need.quantity):
            note_lack(state, index, routing.next_units * need.quantity)
            return False
        routing.checked = routing.checked + 1 if routing.checked + 1 < count else 0
    return True


@inlined
def setup_between(state: State, line: Line, last: int, index: int) -> int:
    """The setup that a machine which last ran the routing `last` needs; NONE if it needs none."""
    if last == index:
        return NONE
    routing = state.routings[index]
    if last == NONE or line.changeovers == NONE:
        return routing.setup
    return state.changeovers[
        line.changeovers + int(state.routings[last].slot) * line.routings + routing.slot
    ]


@inlined
def _setup_time(state: State, line: Line, last: int, index: int) -> float:
    """A tick more than the mean, so that even a setup that takes no time is worse than none."""
    setup = setup_between(state, line, last, index)
    return 0.0 if setup == NONE else state.setups[setup].mean_time + 1


@compiled
def best_machine(state: State, line: Line, index: int) -> tuple[int, float]:
    """The free machine with the least setup, and that time. On a tie, a new one (NONE), then the longest idle."""
    if not line.has_setups:
        return line.first_idle, 0.0
    best, least = (
        NONE,
        _setup_time(state, line, NONE, index) if line.used_machines < line.machines else np.inf,
    )
    machine = line.first_idle
    while machine != NONE:
        last = state.machines[machine].routing
        if last == index:
            return machine, 0.0
        if _setup_time(state, line, last, index) < least:
            best, least = machine, _setup_time(state, line, last, index)
        machine = following(state.machines, line.first_idle, machine)
    return best, least
