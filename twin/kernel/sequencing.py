"""Decides which job a line starts next, and on which machine.

A routing with a job waiting is either in its line's queue, or among the component shortages;
unless its least batch would overfill the stock.
"""

import numpy as np

from twin.kernel.batches import next_batch
from twin.kernel.codes import Sequencing
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue, following
from twin.kernel.followups import call_to_recheck, call_to_start
from twin.kernel.records import LineState, Routing, State
from twin.kernel.shortages import check_components, clear_shortage, first_covered
from twin.kernel.storage import NONE


@inlined
def first_job(state: State, routing: Routing) -> int:
    """The older of its group's first job, and the first that is tied to this line."""
    free = state.groups[routing.group].first_job
    tied = routing.first_job
    if free == NONE:
        return tied
    if tied != NONE and state.jobs[tied].serial < state.jobs[free].serial:
        return tied
    return free


@inlined
def find_ready_routing(state: State, line: LineState) -> int:
    """Brings the routing that the line's rule picks to the front of its queue; else NONE."""
    if line.sequencing == Sequencing.LEAST_CHANGEOVER or line.sequencing == Sequencing.CUSTOM:
        return survey(state, line, NONE)
    return next_routing(state, line)


@compiled
def offer_job(state: State, index: int) -> None:
    """Tells a routing that its first job may have changed."""
    routing = state.routings[index]
    if routing.short_of != NONE:
        clear_shortage(state, routing)
    if not routing.queued:
        _queue_first_job(state, index)
    if state.lines[routing.line].idle_machines >= 1:
        call_to_start(state, routing.line)


@compiled
def _queue_first_job(state: State, index: int) -> None:
    routing = state.routings[index]
    line = state.lines[routing.line]
    job = first_job(state, routing)
    if job != NONE and routing.speed > 0:
        by_due_date = line.sequencing == Sequencing.DUE_DATE
        routing.key = float(state.receipts[state.jobs[job].receipt].due) if by_due_date else 0.0
        routing.queued = True
        routing.queued_job = state.jobs[job].serial
        routing.serial = state.jobs[job].moment
        routing.draw = state.jobs[job].draw
        line.first_routing = enqueue(state.routings, line.first_routing, index)


@compiled
def take_first(state: State, line: LineState) -> int:
    """Takes the first routing out of the line's queue, and returns it."""
    index = line.first_routing
    routing = state.routings[index]
    line.first_routing = dequeue(state.routings, index)
    routing.queued = False
    if routing.supplied != NONE:
        call_to_recheck(state, routing.supplied)
        routing.supplied = NONE
    return index


@compiled
def next_routing(state: State, line: LineState) -> int:
    """Brings the first routing whose job can start to the front of the queue; else NONE."""
    while True:
        while line.first_to_recheck != NONE:
            _requeue_first_supplied(state, line)
        index = line.first_routing
        if index == NONE:
            return NONE
        routing = state.routings[index]
        job = first_job(state, routing)
        if job == NONE or state.jobs[job].serial != routing.queued_job or routing.speed == 0:
            # Another line has taken the job, or a disruption has stopped the product.
            _queue_first_job(state, take_first(state, line))
            continue
        routing.next_job = job
        routing.next_units = next_batch(state, index, state.jobs[job])
        if routing.next_units > 0 and check_components(state, index):
            return index
        take_first(state, line)


@compiled
def survey(state: State, line: LineState, chosen: int) -> int:
    """Leaves in the queue only the jobs that can start, led by `chosen` or least changeover."""
    ready = NONE
    while next_routing(state, line) != NONE:
        index = take_first(state, line)
        routing = state.routings[index]
        routing.queued = True
        routing.key = -1.0 if index == chosen else 0.0
        if line.sequencing == Sequencing.LEAST_CHANGEOVER:
            routing.key = best_machine(state, line, index)[1]
        ready = enqueue(state.routings, ready, index)
    line.first_routing = ready
    return ready


@compiled
def _requeue_first_supplied(state: State, line: LineState) -> None:
    """Only the first job for each component, since it may well use up what the others wait for."""
    number = line.first_to_recheck
    user = state.users[number]
    line.first_to_recheck = user.next_to_recheck
    user.to_recheck = False
    index = first_covered(state, user)
    if index != NONE:
        routing = state.routings[index]
        job = routing.queued_job
        clear_shortage(state, routing)
        _queue_first_job(state, index)
        # The next has its turn once this one leaves the queue; or now, if its job has gone.
        if routing.queued and routing.queued_job == job:
            routing.supplied = number
        else:
            call_to_recheck(state, number)


@inlined
def setup_between(state: State, line: LineState, last: int, index: int) -> int:
    """The setup that a machine which last ran the routing `last` needs; NONE if it needs none."""
    if last == index:
        return NONE
    routing = state.routings[index]
    if last == NONE or line.changeovers == NONE:
        return routing.setup
    row = line.changeovers + int(state.routings[last].slot) * line.routings
    return state.changeovers[row + routing.slot]


@inlined
def _setup_time(state: State, line: LineState, last: int, index: int) -> float:
    """A tick more than the mean, so that even a setup that takes no time is worse than none."""
    setup = setup_between(state, line, last, index)
    return 0.0 if setup == NONE else state.setups[setup].mean_time + 1


@compiled
def best_machine(state: State, line: LineState, index: int) -> tuple[int, float]:
    """The free machine with the least setup, and that time.

    On a tie, one that has never run (NONE) goes first, then the longest idle.
    """
    if not line.has_setups:
        return line.first_idle, 0.0
    best = NONE
    least = np.inf
    if line.used_machines < line.machines:
        least = _setup_time(state, line, NONE, index)
    machine = line.first_idle
    while machine != NONE:
        last = state.machines[machine].routing
        if last == index:
            return machine, 0.0
        time = _setup_time(state, line, last, index)
        if time < least:
            best = machine
            least = time
        machine = following(state.machines, line.first_idle, machine)
    return best, least
