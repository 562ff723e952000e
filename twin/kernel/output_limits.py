"""A site's allowance of good units to make in each calendar day.

A job's units count as it ends, or at midnight as far as it has got and the day has room. So a limit
that no day's work exceeds delays nothing, however long the jobs are.
"""

import numpy as np

from twin.clock import DAY
from twin.kernel.agenda import schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import following
from twin.kernel.followups import call_to_start
from twin.kernel.quantities import plus
from twin.kernel.records import LineState, Machine, OutputLimit, Routing, State
from twin.kernel.storage import NONE
from twin.kernel.streams import whole_ticks

_BEFORE_MACHINES = -1
_DOUBT = 1e-6
"""The share of a job that may be miscounted, since its time is rounded to ticks."""


@inlined
def output_left(limit: OutputLimit) -> float:
    """What may still be made today."""
    return plus(limit.daily, -limit.used)


@inlined
def is_capped(state: State, line: LineState) -> bool:
    """Whether the line's site has made all that it may today."""
    return line.limit != NONE and output_left(state.limits[line.limit]) == 0


@inlined
def work_left(state: State, machine: Machine) -> float:
    """What is left of the machine's setup or job at this moment."""
    if machine.pace == 0:
        return machine.left
    elapsed = state.clock.now - machine.since
    if elapsed >= whole_ticks(machine.left / machine.pace):
        return 0.0
    return machine.left - elapsed * machine.pace


@compiled
def count_job(state: State, routing: Routing, machine: Machine) -> None:
    """Counts a job whose work is done. If today has no room for it all, it `is_capped`."""
    limit = state.limits[routing.limit]
    if machine.is_capped:
        limit.waiting = plus(limit.waiting, -machine.uncounted)
    counted = min(machine.uncounted, output_left(limit))
    limit.used += counted
    machine.uncounted -= counted
    machine.is_capped = machine.uncounted > _DOUBT * min(machine.units, limit.daily)
    if machine.is_capped:
        limit.waiting += machine.uncounted


@compiled
def begin_day(state: State, index: int) -> None:
    """Renews the allowance, once the disruptions of the moment are in force."""
    limit = state.limits[index]
    limit.used = 0.0
    schedule_day_end(state, index)
    _wake_lines(state, limit)


@inlined
def schedule_day_end(state: State, index: int) -> None:
    """The day ends before the jobs that end at midnight do, since their work was that day's."""
    schedule(state, state.clock.day_end, Phase.WORK, _BEFORE_MACHINES, Due.OUTPUT_DAY_END, index, 0)


@inlined
def _wake_lines(state: State, limit: OutputLimit) -> None:
    for number in range(limit.first_line, limit.end_line):
        call_to_start(state, number)


@compiled
def end_day(state: State, index: int) -> None:
    """The jobs that ran today share what is left of the allowance, by the work they have done."""
    limit = state.limits[index]
    made = _count_progress(state, limit, 0.0)
    share = min(output_left(limit) / made, 1.0) if made > 0 else 1.0
    _count_progress(state, limit, share)
    limit.used = np.inf
    schedule(state, state.clock.now, Phase.RECEIPT, _BEFORE_MACHINES, Due.NEW_OUTPUT, index, 0)


@compiled
def _count_progress(state: State, limit: OutputLimit, share: float) -> float:
    """Counts a share of the units that today's jobs have made and not counted. Returns them all."""
    made = 0.0
    for number in range(limit.first_line, limit.end_line):
        first = state.lines[number].first_active
        index = first
        while index != NONE:
            machine = state.machines[index]
            units = _made_uncounted(state, machine)
            made += units
            machine.uncounted -= share * units
            index = following(state.machines, first, index)
    return made


@inlined
def _made_uncounted(state: State, machine: Machine) -> float:
    is_running = machine.receipt != NONE and not (machine.in_setup or machine.is_capped)
    has_worked_today = machine.pace > 0 or machine.since > state.clock.now - DAY
    if not (is_running and has_worked_today and machine.work > 0):
        return 0.0
    good = machine.units * state.routings[machine.routing].mean_yield
    to_make = good * work_left(state, machine) / machine.work
    return max(machine.uncounted - to_make, 0.0)


@inlined
def set_max_output(state: State, limit: OutputLimit, daily: float, is_weakened: bool) -> None:
    """Changes the allowance, today's too."""
    limit.daily = daily
    limit.weakened = is_weakened
    _wake_lines(state, limit)
