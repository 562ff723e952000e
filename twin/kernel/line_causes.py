"""Shares the blame for a late job among the lines that could have made it.

Each line bears the time that it has lost since it last had time to spare. The part of the delay
that those losses don't explain is a want of capacity, which all their machines bear alike. A line's
time goes under one cause: capacity if that is most of it, and else its largest loss. Only what it
lost to a hindrance beyond the line that lost least keeps that hindrance as its cause.
"""

import numpy as np

from twin.kernel.codes import Cause, Lottery
from twin.kernel.compiler import compiled, inlined
from twin.kernel.lottery import draw_fraction
from twin.kernel.reasons import SEVERAL_LINES, reason
from twin.kernel.records import LineFault, LineState, Routing, State, StockState
from twin.kernel.storage import NONE

_HINDRANCES = (
    Cause.CHANGEOVER.value,
    Cause.BREAKDOWN.value,
    Cause.CREW.value,
    Cause.COMPONENT.value,
    Cause.DISRUPTION.value,
    Cause.MAX_OUTPUT.value,
)
_CAUSES = (Cause.LINE_CAPACITY.value, *_HINDRANCES)
FAULTS_PER_ROUTING = max(_CAUSES) + 1


@inlined
def fault_of(state: State, routing: int, cause: int) -> LineFault:
    """The routing's part in the blame for one cause."""
    return state.faults[routing * FAULTS_PER_ROUTING + cause]


@inlined
def has_time_to_spare(line: LineState) -> bool:
    """Whether a machine is free, and nothing hinders the line or waits for it."""
    hindrances = line.in_setup + line.in_repair + line.paused + line.shortages
    if hindrances > 0 or line.speed < 1:
        return False
    return line.idle_machines >= 1 and line.first_routing == NONE


@inlined
def is_disrupted(state: State, routing: Routing) -> bool:
    """Whether a disruption has stopped the line, or slowed its work on this product."""
    return routing.speed < 1 or state.lines[routing.line].speed == 0


@compiled
def holdup_on_lines(state: State, stock: StockState, first: int, end: int, delay: float) -> int:
    """Why a job is late that any of a span of the stock's routings could have made."""
    _clear_lines_with_time(state, first, end)
    total = _apportion(state, first, end, max(delay, 1.0))
    if end - first == 1:
        return _reason_on(state, first, int(state.routings[first].main_cause))
    _clear_other_groups(state, stock, first, end)
    for cause in _CAUSES:
        _move_common_loss(state, first, end, cause)
    # A reason has one cause, so where there are several, each has its chance.
    point = total * draw_fraction(state, stock, Lottery.BLAMED_LINE)
    index, cause = _fault_at(state, first, end, point)
    if cause != Cause.COMPONENT and _share_out(state, stock, index, cause):
        return reason(SEVERAL_LINES, stock.number, cause)
    return _reason_on(state, index, cause)


@inlined
def _clear_other_groups(state: State, stock: StockState, first: int, end: int) -> None:
    for index in range(stock.first_routing, stock.end_routing):
        if not first <= index < end:
            for cause in _CAUSES:
                fault_of(state, index, cause).time = 0.0


@inlined
def _reason_on(state: State, index: int, cause: int) -> int:
    routing = state.routings[index]
    if cause == Cause.COMPONENT:
        return state.lines[routing.line].starved_by
    return reason(cause, routing.stock, routing.line)


@inlined
def _clear_lines_with_time(state: State, first: int, end: int) -> None:
    """A line that could start a job now isn't at fault, unless that goes for them all."""
    is_any_at_fault = False
    for index in range(first, end):
        routing = state.routings[index]
        routing.at_fault = routing.speed < 1 or not has_time_to_spare(state.lines[routing.line])
        is_any_at_fault |= routing.at_fault
    if not is_any_at_fault:
        for index in range(first, end):
            state.routings[index].at_fault = True


@inlined
def _apportion(state: State, first: int, end: int, delay: float) -> float:
    """Sets the `time` of each fault, and each routing's `main_cause`. Returns the sum of times."""
    lost = 0.0
    behind = 0.0
    machines = 0.0
    for index in range(first, end):
        for cause in _CAUSES:
            fault_of(state, index, cause).time = 0.0
        if state.routings[index].at_fault:
            line = state.lines[state.routings[index].line]
            lost += _note_losses(state, index, delay)
            behind += _time_in(line, delay) + line.lost_work
            machines += _machines(line)
    unexplained = max(behind - lost, 0.0)
    for index in range(first, end):
        routing = state.routings[index]
        if routing.at_fault:
            share = _machines(state.lines[routing.line]) / machines
            fault_of(state, index, Cause.LINE_CAPACITY).time += share * unexplained
            routing.main_cause = _main_cause(state, index)
    return lost + unexplained


@inlined
def _machines(line: LineState) -> float:
    return line.machines if line.machines < np.inf else 1.0


@inlined
def _time_in(line: LineState, delay: float) -> float:
    """The line's machine time in so many ticks."""
    return delay * _machines(line) * line.open_share


@inlined
def _note_losses(state: State, index: int, delay: float) -> float:
    """Notes the machine time lost since the line last had time to spare, and returns its sum."""
    routing = state.routings[index]
    line = state.lines[routing.line]
    times = line.times
    before = line.before
    rates = line.rates
    elapsed = state.clock.now - line.since
    lagging = times.lagging - before.lagging + rates.lagging * elapsed
    setup = times.setup - before.setup + rates.setup * elapsed
    repair = times.repair - before.repair + rates.repair * elapsed
    starved = times.starved - before.starved + rates.starved * elapsed
    unstaffed = times.unstaffed - before.unstaffed + rates.unstaffed * elapsed
    capped = times.capped - before.capped + rates.capped * elapsed
    disrupted = times.halted + times.slowed - before.halted - before.slowed
    disrupted += (rates.halted + rates.slowed) * elapsed
    if is_disrupted(state, routing):
        disrupted = max(disrupted, _time_in(line, delay) * (1 - routing.speed * line.speed))
    is_crew_weakened = line.crew != NONE and state.crews[line.crew].weakened
    is_limit_weakened = line.limit != NONE and state.limits[line.limit].weakened
    of_capping = Cause.DISRUPTION if is_limit_weakened else Cause.MAX_OUTPUT
    of_starving = Cause.COMPONENT if line.starved_by > 0 else Cause.LINE_CAPACITY
    of_staffing = Cause.DISRUPTION if is_crew_weakened else Cause.CREW
    fault_of(state, index, Cause.LINE_CAPACITY).time += lagging
    fault_of(state, index, Cause.CHANGEOVER).time += setup
    fault_of(state, index, Cause.BREAKDOWN).time += repair
    fault_of(state, index, of_starving).time += starved
    fault_of(state, index, of_staffing).time += unstaffed
    fault_of(state, index, of_capping).time += capped
    fault_of(state, index, Cause.DISRUPTION).time += disrupted
    return lagging + setup + repair + starved + unstaffed + capped + disrupted


@inlined
def _main_cause(state: State, index: int) -> int:
    if is_disrupted(state, state.routings[index]):
        return Cause.DISRUPTION.value
    hindered = 0.0
    worst = _HINDRANCES[0]
    for cause in _HINDRANCES:
        time = fault_of(state, index, cause).time
        hindered += time
        if time >= fault_of(state, index, worst).time:
            worst = cause
    if hindered > fault_of(state, index, Cause.LINE_CAPACITY).time:
        return worst
    return Cause.LINE_CAPACITY.value


@inlined
def _move_common_loss(state: State, first: int, end: int, cause: int) -> None:
    """What every machine has lost to the cause goes under each line's main cause."""
    least = np.inf
    for index in range(first, end):
        routing = state.routings[index]
        if routing.at_fault:
            machines = _machines(state.lines[routing.line])
            least = min(least, fault_of(state, index, cause).time / machines)
            if least == 0:
                return
    for index in range(first, end):
        routing = state.routings[index]
        if routing.at_fault:
            fault = fault_of(state, index, cause)
            common = min(least * _machines(state.lines[routing.line]), fault.time)
            fault.time -= common
            fault_of(state, index, routing.main_cause).time += common


@inlined
def _fault_at(state: State, first: int, end: int, point: float) -> tuple[int, int]:
    """The routing and cause of the fault that holds the point, with their times end to end."""
    for index in range(first, end):
        for cause in _CAUSES:
            point -= fault_of(state, index, cause).time
            if point < 0:
                return index, cause
    # Only rounding error gets here.
    return first, Cause.LINE_CAPACITY.value


@inlined
def _share_out(state: State, stock: StockState, drawn: int, cause: int) -> bool:
    """Whether other lines than the drawn one have this cause. If so, sets each one's `share`."""
    total = 0.0
    for index in range(stock.first_routing, stock.end_routing):
        total += fault_of(state, index, cause).time
    if total <= fault_of(state, drawn, cause).time:
        return False
    for index in range(stock.first_routing, stock.end_routing):
        fault = fault_of(state, index, cause)
        fault.share = fault.time / total
    return True
