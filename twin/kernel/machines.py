"""A machine's work on one job: setting up, running, pausing, failing and finishing."""

import numpy as np

from twin.clock import NEVER
from twin.kernel.agenda import next_serial, schedule
from twin.kernel.causes import UPSTREAM, holdup_in_production
from twin.kernel.codes import Cause, Due, Happening, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, following, remove
from twin.kernel.followups import call_to_start
from twin.kernel.levels import TOLERANCE, add_to_level, today
from twin.kernel.lots import fresh_lot
from twin.kernel.promises import drop_part, expect, fulfil
from twin.kernel.records import Line, Machine, State
from twin.kernel.stocks import reason
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.trace import log_machine
from twin.kernel.transport import send_goods


@inlined
def is_working(state: State, line: Line) -> bool:
    """Work that ends as the shift does is handled before the calendar, but nothing more may begin then."""
    calendar = state.calendars[line.calendar]
    return calendar.is_open and state.flips[calendar.next_flip] > state.clock.now and line.speed > 0


@inlined
def is_staffed(state: State, line: Line, more: float) -> bool:
    if line.crew == NONE:
        return True
    crew = state.crews[line.crew]
    return crew.at_work.amount + more * line.crew_size <= crew.people * (1 + TOLERANCE)


@inlined
def draw_life(state: State, line: Line) -> int:
    return (
        NEVER
        if line.time_between_failures == NONE
        else whole_ticks(draw(state, line.time_between_failures))
    )


@compiled
def _count_working(state: State, line: Line, machine: Machine, change: int) -> None:
    now, day = (
        state.clock.now,
        today(state, state.stocks[state.routings[machine.routing].stock].series),
    )
    line.paused -= change
    if machine.in_setup:
        line.in_setup += change
    else:
        line.running += change
        state.promises[machine.promise].held -= change
    if line.machines < np.inf:
        add_to_level(day.busy, now, float(change))
    if machine.hourly_cost > 0:
        add_to_level(day.running_cost, now, change * machine.hourly_cost)
    if line.crew != NONE:
        add_to_level(state.crews[line.crew].at_work, now, change * line.crew_size)


@compiled
def proceed(state: State, index: int) -> None:
    """Sets a paused machine to work."""
    machine, now = state.machines[index], state.clock.now
    routing = state.routings[machine.routing]
    line, promise = state.lines[routing.line], state.promises[machine.promise]
    delay = now - promise.placed - (machine.work - machine.left)
    if delay > promise.longest and not machine.in_setup:
        why = holdup_in_production(state, promise, routing, delay)
        if why & 255 != UPSTREAM:
            promise.reason, promise.longest = why, delay
    machine.pace, machine.since, machine.stamp = line.speed * routing.speed, now, next_serial(state)
    machine.hourly_cost = line.hourly_cost
    _count_working(state, line, machine, 1)
    if machine.pace < 1:
        promise.reason, promise.longest = (
            reason(Cause.DISRUPTION.value, routing.stock, routing.line),
            float(NEVER),
        )
    happening = Happening.SETTING_UP.value if machine.in_setup else Happening.RUNNING.value
    log_machine(state, happening, routing.stock, machine, machine.units, 0.0)
    end = now + min(whole_ticks(machine.left / machine.pace), machine.until_failure)
    schedule(state, end, Phase.WORK.value, routing.stock, Due.MACHINE.value, index, machine.stamp)


@compiled
def _halt(state: State, line: Line, machine: Machine) -> None:
    elapsed = state.clock.now - machine.since
    machine.left = (
        0.0
        if elapsed >= whole_ticks(machine.left / machine.pace)
        else machine.left - elapsed * machine.pace
    )
    machine.until_failure -= elapsed
    machine.pace, machine.stamp = 0.0, 0
    _count_working(state, line, machine, -1)
    stock = state.routings[machine.routing].stock
    log_machine(
        state, Happening.STOPPED.value, stock, machine, machine.units, elapsed * machine.hourly_cost
    )


@inlined
def can_resume(state: State, machine: Machine) -> bool:
    return machine.pace == 0 and not machine.in_repair and state.routings[machine.routing].speed > 0


@compiled
def retune(state: State, number: int) -> None:
    """Brings a line's machines in step with its calendar, speed, cost and crew. A crew's lines resume by dispatch."""
    line = state.lines[number]
    working, index = is_working(state, line), line.first_active
    while index != NONE:
        machine = state.machines[index]
        pace = line.speed * state.routings[machine.routing].speed if working else 0.0
        unchanged = (
            machine.pace == pace
            and machine.hourly_cost == line.hourly_cost
            and is_staffed(state, line, 0)
        )
        if machine.pace > 0 and not unchanged:
            _halt(state, line, machine)
        if working and line.crew == NONE and can_resume(state, machine):
            proceed(state, index)
        index = following(state.machines, line.first_active, index)
    call_to_start(state, number)


@compiled
def wake_machine(state: State, index: int) -> None:
    """The machine has come to the end of a repair, a setup or a job, or has failed."""
    machine = state.machines[index]
    routing = state.routings[machine.routing]
    line, keeps_crew = state.lines[routing.line], not machine.in_repair
    if machine.in_repair:
        machine.in_repair, machine.until_failure = False, draw_life(state, line)
        line.in_repair -= 1
        line.paused += 1
        log_machine(state, Happening.REPAIRED.value, routing.stock, machine, machine.units, 0.0)
    else:
        _halt(state, line, machine)
    go_on(state, index, keeps_crew)


@compiled
def go_on(state: State, index: int, has_crew: bool) -> None:
    """Does whatever comes next for a paused machine."""
    machine = state.machines[index]
    routing = state.routings[machine.routing]
    line = state.lines[routing.line]
    if machine.in_setup and machine.left < 0.5:
        machine.in_setup, machine.left = False, machine.work
    if machine.promise != NONE and machine.left < 0.5:
        _finish(state, machine)
    if machine.until_failure <= 0:
        machine.in_repair, machine.stamp = True, next_serial(state)
        line.paused -= 1
        line.in_repair += 1
        line.failures += 1
        log_machine(state, Happening.FAILED.value, routing.stock, machine, machine.units, 0.0)
        end = state.clock.now + whole_ticks(draw(state, line.repair_time) * line.slowdown)
        schedule(
            state, end, Phase.WORK.value, routing.stock, Due.MACHINE.value, index, machine.stamp
        )
    elif machine.promise == NONE:
        line.first_active = remove(state.machines, line.first_active, index)
        line.first_idle = append(state.machines, line.first_idle, index)
        line.paused -= 1
        line.idle_machines += 1
        state.clock.restartable -= 1
    elif (has_crew or line.crew == NONE) and is_working(state, line) and routing.speed > 0:
        proceed(state, index)
    call_to_start(state, routing.line)


@compiled
def _finish(state: State, machine: Machine) -> None:
    routing, promise = state.routings[machine.routing], state.promises[machine.promise]
    stock = state.stocks[routing.stock]
    good_share = min(draw(state, routing.good_share), 1.0)
    good = machine.units * good_share
    if promise.longest == 0 and state.clock.now > promise.expected + 1:
        why = holdup_in_production(state, promise, routing, state.clock.now - promise.expected)
        promise.reason = promise.reason if why & 255 == UPSTREAM else why
    expect(state, promise, machine.units * (good_share - routing.mean_yield))
    promise.held -= 1
    routing.produced += good
    routing.in_process -= machine.units
    today(state, stock.series).produced_units += good
    log_machine(state, Happening.JOB_FINISHED.value, routing.stock, machine, good, 0.0)
    if good == 0:
        drop_part(state, machine.promise)
    else:
        if routing.hold > 0:
            stock.in_hold += good
            stock.reserved += good
            goods = send_goods(
                state, routing.stock, NONE, good, NONE, state.clock.now + routing.hold
            )
            goods.in_hold, goods.shipment = True, machine.job
        fulfil(state, machine.promise, good, fresh_lot(state, stock, good), NONE, machine.job)
    machine.promise, machine.units, machine.job = NONE, 0.0, 0


@compiled
def tally_time(state: State, line: Line) -> None:
    """Adds the time since the last tally to the line's accounts, and notes what its machines do from now on."""
    rates, times, elapsed = line.rates, line.times, state.clock.now - line.since
    if elapsed > 0:
        times.running += rates.running * elapsed
        times.setup += rates.setup * elapsed
        times.repair += rates.repair * elapsed
        times.halted += rates.halted * elapsed
        times.slowed += rates.slowed * elapsed
        times.starved += rates.starved * elapsed
        times.unstaffed += rates.unstaffed * elapsed
        line.cost += (rates.running + rates.setup) * elapsed * line.hourly_cost
        line.since = state.clock.now
    rates.running, rates.setup = line.running, line.in_setup
    rates.slowed = (line.running + line.in_setup) * max(1 - line.speed, 0.0)
    rates.repair = rates.halted = rates.starved = rates.unstaffed = 0.0
    if state.calendars[line.calendar].is_open:
        free, lacks = line.idle_machines, line.lacks
        rates.repair = line.in_repair
        if line.speed == 0:
            rates.halted = line.paused + (free if free < np.inf else 0.0)
        elif is_staffed(state, line, 1):
            rates.halted, rates.starved = line.paused, min(free, lacks)
        else:
            rates.unstaffed = line.paused + (min(free, 1.0) if line.first_routing != NONE else 0.0)
        hindered = line.in_setup + line.in_repair + line.paused + lacks > 0 or line.speed < 1
        if free >= 1 and line.first_routing == NONE and not hindered:
            before = line.before
            before.setup, before.repair, before.halted = times.setup, times.repair, times.halted
            before.slowed, before.starved, before.unstaffed = (
                times.slowed,
                times.starved,
                times.unstaffed,
            )
            line.lost_work = 0.0
