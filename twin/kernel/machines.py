"""A machine's work on one job: setting up, running, pausing, failing and finishing."""

import numpy as np

from twin.clock import NEVER
from twin.kernel.agenda import next_serial, schedule
from twin.kernel.by_products import receive_by_products
from twin.kernel.capital import own_value_off_hand
from twin.kernel.causes import holdup_in_production
from twin.kernel.codes import Cause, Due, Phase, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, following, remove
from twin.kernel.followups import call_to_start
from twin.kernel.handovers import hand_over
from twin.kernel.jobs import pass_on_scrap
from twin.kernel.levels import add_to_level, today
from twin.kernel.line_causes import has_time_to_spare
from twin.kernel.lots import fresh_lot
from twin.kernel.output_limits import count_job, is_capped, work_left
from twin.kernel.quantities import TOLERANCE, plus
from twin.kernel.reasons import COMPONENTS_SHORT, cause_of, reason
from twin.kernel.receipts import drop_part, expect, fulfil
from twin.kernel.records import LineState, Machine, Routing, State, StockState
from twin.kernel.rounding import scaled
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.ties import mixed, turn_for
from twin.kernel.trace import log_machine
from twin.kernel.transport import send_goods

_HALF_A_TICK = 0.5


@inlined
def is_working(state: State, line: LineState) -> bool:
    """Whether work may begin. It may not as the shift ends, though the calendar has yet to flip."""
    calendar = state.calendars[line.calendar]
    return calendar.is_open and state.flips[calendar.next_flip] > state.clock.now and line.speed > 0


@inlined
def can_add_work(state: State, line: LineState) -> bool:
    """Whether the line's hours, speed, crew and site let one more machine work."""
    return is_working(state, line) and is_staffed(state, line, 1) and not is_capped(state, line)


@inlined
def is_staffed(state: State, line: LineState, more: float) -> bool:
    """Whether the line's crew has the people for so many `more` machines."""
    if line.crew == NONE:
        return True
    crew = state.crews[line.crew]
    return crew.at_work.amount + more * line.crew_size <= crew.people * (1 + TOLERANCE)


@inlined
def draw_life(state: State, line: LineState) -> int:
    """The ticks that a machine will work until it fails."""
    if line.time_between_failures == NONE:
        return NEVER
    return whole_ticks(draw(state, line.time_between_failures))


@inlined
def _note_delay(state: State, machine: Machine) -> None:
    """Notes what has kept the job from running, if nothing has kept its order longer."""
    receipt = state.receipts[machine.receipt]
    work_done = machine.work - machine.left
    delay = state.clock.now - receipt.ready - work_done
    if delay > receipt.longest:
        why = holdup_in_production(state, receipt, delay)
        if cause_of(why) != COMPONENTS_SHORT:
            receipt.reason = why
            receipt.longest = delay


@inlined
def _count_working(state: State, line: LineState, machine: Machine, change: int) -> None:
    now = state.clock.now
    day = today(state, state.stocks[state.routings[machine.routing].stock].series)
    line.paused -= change
    if machine.in_setup:
        line.in_setup += change
    else:
        line.running += change
        line.lagging = plus(line.lagging, change * machine.lag)
        state.receipts[machine.receipt].held -= change
    if line.machines < np.inf:
        add_to_level(day.busy, now, float(change))
    if machine.hourly_cost > 0:
        add_to_level(day.running_cost, now, change * machine.hourly_cost)
    if line.crew != NONE:
        add_to_level(state.crews[line.crew].at_work, now, change * line.crew_size)


@compiled
def proceed(state: State, index: int) -> None:
    """Sets a paused machine to work."""
    machine = state.machines[index]
    routing = state.routings[machine.routing]
    line = state.lines[routing.line]
    now = state.clock.now
    if not machine.in_setup:
        _note_delay(state, machine)
    machine.pace = line.speed * routing.speed
    machine.since = now
    machine.stamp = next_serial(state)
    machine.hourly_cost = line.hourly_cost
    _count_working(state, line, machine, 1)
    if machine.pace < 1:
        receipt = state.receipts[machine.receipt]
        receipt.reason = reason(Cause.DISRUPTION, routing.stock, routing.line)
        receipt.longest = float(NEVER)
    event = TraceEvent.SETTING_UP if machine.in_setup else TraceEvent.RUNNING
    log_machine(state, event, routing.stock, machine, machine.units, 0.0)
    until_done = whole_ticks(machine.left / machine.pace)
    end = now + min(until_done, machine.until_failure)
    _schedule_waking(state, line, index, end)


@inlined
def _schedule_waking(state: State, line: LineState, index: int, tick: int) -> None:
    """Machines that finish together come free in a drawn order, which they are then reused in."""
    machine = state.machines[index]
    turn = turn_for(state, mixed(line.names, machine.number))
    schedule(state, tick, Phase.WORK, turn, Due.MACHINE, index, machine.stamp)


@compiled
def _halt(state: State, line: LineState, machine: Machine) -> None:
    """Pauses a machine that is at work."""
    elapsed = state.clock.now - machine.since
    machine.left = work_left(state, machine)
    machine.since = state.clock.now
    machine.until_failure -= elapsed
    machine.pace = 0.0
    machine.stamp = 0
    _count_working(state, line, machine, -1)
    stock = state.routings[machine.routing].stock
    cost = elapsed * machine.hourly_cost
    log_machine(state, TraceEvent.STOPPED, stock, machine, machine.units, cost)


@inlined
def can_resume(state: State, machine: Machine) -> bool:
    """Whether the machine is paused, and only its line or crew could keep it so."""
    return machine.pace == 0 and not machine.in_repair and state.routings[machine.routing].speed > 0


@compiled
def retune(state: State, number: int) -> None:
    """Brings a line's machines in step with its calendar, speed and cost.

    Lines with a crew resume by dispatch, since they may compete for it. So do capped jobs.
    """
    line = state.lines[number]
    working = is_working(state, line)
    index = line.first_active
    while index != NONE:
        machine = state.machines[index]
        pace = line.speed * state.routings[machine.routing].speed if working else 0.0
        unchanged = machine.pace == pace and machine.hourly_cost == line.hourly_cost
        if machine.pace > 0 and not unchanged:
            _halt(state, line, machine)
        if working and line.crew == NONE and can_resume(state, machine) and not machine.is_capped:
            proceed(state, index)
        index = following(state.machines, line.first_active, index)
    call_to_start(state, number)


@compiled
def retune_crew(state: State, crew: int) -> None:
    """Brings the crew's lines in step with its size.

    If it has too few people, all its work stops, and dispatch resumes the oldest.
    """
    number = state.crews[crew].leader
    is_short = state.crews[crew].at_work.amount > state.crews[crew].people * (1 + TOLERANCE)
    while number != NONE:
        line = state.lines[number]
        index = line.first_active if is_short and line.crew == crew else NONE
        while index != NONE:
            if state.machines[index].pace > 0:
                _halt(state, line, state.machines[index])
            index = following(state.machines, line.first_active, index)
        retune(state, number)
        number = line.next_rival


@compiled
def wake_machine(state: State, index: int) -> None:
    """The machine has come to the end of a repair, a setup or a job, or has failed."""
    machine = state.machines[index]
    routing = state.routings[machine.routing]
    line = state.lines[routing.line]
    keeps_crew = not machine.in_repair
    if machine.in_repair:
        machine.in_repair = False
        machine.until_failure = draw_life(state, line)
        line.in_repair -= 1
        line.paused += 1
        log_machine(state, TraceEvent.REPAIRED, routing.stock, machine, machine.units, 0.0)
    else:
        _halt(state, line, machine)
    go_on(state, index, keeps_crew)


@compiled
def go_on(state: State, index: int, has_crew: bool) -> None:
    """Does whatever comes next for a paused machine."""
    machine = state.machines[index]
    routing = state.routings[machine.routing]
    line = state.lines[routing.line]
    if machine.in_setup and machine.left < _HALF_A_TICK:
        machine.in_setup = False
        machine.left = machine.work
    if machine.receipt != NONE and machine.left < _HALF_A_TICK:
        _end_job(state, routing, machine)
    if machine.until_failure <= 0:
        _fail(state, line, index)
    elif machine.receipt == NONE:
        _make_idle(state, line, index)
    elif (has_crew or line.crew == NONE) and _can_go_on(state, line, routing, machine):
        proceed(state, index)
    call_to_start(state, routing.line)


@inlined
def _can_go_on(state: State, line: LineState, routing: Routing, machine: Machine) -> bool:
    return is_working(state, line) and routing.speed > 0 and not machine.is_capped


@inlined
def _end_job(state: State, routing: Routing, machine: Machine) -> None:
    """Its work is done, but it stays on its machine until the site's `max_output` allows for it."""
    if machine.is_capped:
        _note_delay(state, machine)
    if routing.limit != NONE:
        count_job(state, routing, machine)
    if not machine.is_capped:
        _finish(state, machine)


@inlined
def _fail(state: State, line: LineState, index: int) -> None:
    machine = state.machines[index]
    stock = state.routings[machine.routing].stock
    machine.in_repair = True
    machine.stamp = next_serial(state)
    line.paused -= 1
    line.in_repair += 1
    line.failures += 1
    log_machine(state, TraceEvent.FAILED, stock, machine, machine.units, 0.0)
    repair_time = draw(state, line.repair_time) * line.slowdown
    _schedule_waking(state, line, index, state.clock.now + whole_ticks(repair_time))


@inlined
def _make_idle(state: State, line: LineState, index: int) -> None:
    line.first_active = remove(state.machines, line.first_active, index)
    line.first_idle = append(state.machines, line.first_idle, index)
    line.paused -= 1
    line.idle_machines += 1
    state.clock.restartable -= 1


@compiled
def _finish(state: State, machine: Machine) -> None:
    """Draws the job's yield, and puts its good units into stock."""
    routing = state.routings[machine.routing]
    receipt = state.receipts[machine.receipt]
    stock = state.stocks[routing.stock]
    now = state.clock.now
    good_share = min(draw(state, routing.good_share), 1.0)
    good = scaled(state, stock.rounding, stock.whole, machine.units, good_share)
    if receipt.longest == 0 and now > receipt.expected + 1:
        why = holdup_in_production(state, receipt, now - receipt.expected)
        if cause_of(why) != COMPONENTS_SHORT:
            receipt.reason = why
    if stock.whole and receipt.parts == 1:
        expect(state, receipt, good - receipt.units)
    else:
        # The order's other batches may round the other way, so rounding calls for no job yet.
        expect(state, receipt, machine.units * (good_share - routing.mean_yield))
    receipt.held -= 1
    routing.produced += good
    routing.in_process -= machine.units
    if stock.in_progress:
        _end_step(state, routing, machine, good, good_share)
    else:
        today(state, stock.series).produced_units += good
        log_machine(state, TraceEvent.JOB_FINISHED, routing.stock, machine, good, 0.0)
    own_value_off_hand(state, stock, -machine.units * routing.materials)
    if routing.first_by_product < routing.end_by_product:
        receive_by_products(state, routing, machine)
    if good == 0:
        drop_part(state, machine.receipt)
    else:
        if routing.hold > 0:
            _put_in_hold(state, stock, good, now + routing.hold, machine.job)
        lot = fresh_lot(state, stock, good)
        fulfil(state, machine.receipt, good, lot, NONE, machine.job)
    machine.receipt = NONE
    machine.units = 0.0
    machine.job = 0


@compiled
def _end_step(
    state: State, routing: Routing, machine: Machine, good: float, good_share: float
) -> None:
    log_machine(state, TraceEvent.STEP_FINISHED, routing.stock, machine, good, 0.0)
    if good > 0:
        hand_over(state, routing, state.receipts[machine.receipt], good)
    if good_share < routing.mean_yield:
        scrap = machine.units * routing.mean_yield - good
        pass_on_scrap(state, state.stocks[routing.stock], scrap, machine.moment)


@inlined
def _put_in_hold(state: State, stock: StockState, units: float, until: int, job: int) -> None:
    stock.in_hold += units
    stock.reserved += units
    goods = send_goods(state, stock.number, NONE, units, NONE, until, stock.number)
    goods.in_hold = True
    goods.shipment = job


@inlined
def tally_time(state: State, line: LineState) -> None:
    """Adds the time since the last tally to the line's accounts, and notes what it does now."""
    elapsed = state.clock.now - line.since
    if elapsed > 0:
        _add_time(line, elapsed)
        line.since = state.clock.now
    rates = line.rates
    rates.running = line.running
    rates.lagging = line.lagging
    rates.setup = line.in_setup
    rates.slowed = (line.running + line.in_setup) * max(1 - line.speed, 0.0)
    rates.repair = rates.halted = rates.starved = rates.unstaffed = rates.capped = 0.0
    if state.calendars[line.calendar].is_open:
        _count_stopped_machines(state, line)
        if has_time_to_spare(line):
            _forget_losses(line)


@inlined
def _add_time(line: LineState, elapsed: int) -> None:
    rates = line.rates
    times = line.times
    times.running += rates.running * elapsed
    times.setup += rates.setup * elapsed
    times.repair += rates.repair * elapsed
    times.halted += rates.halted * elapsed
    times.slowed += rates.slowed * elapsed
    times.starved += rates.starved * elapsed
    times.unstaffed += rates.unstaffed * elapsed
    times.capped += rates.capped * elapsed
    times.lagging += rates.lagging * elapsed
    line.cost += (rates.running + rates.setup) * elapsed * line.hourly_cost


@inlined
def _count_stopped_machines(state: State, line: LineState) -> None:
    """Counts the machines of an open line that would be working, by what stops them."""
    rates = line.rates
    free = line.idle_machines
    rates.repair = line.in_repair
    if line.speed == 0:
        idle = free if free < np.inf else 0.0
        rates.halted = line.paused + idle
    elif is_capped(state, line):
        idle = free if free < np.inf and line.first_routing != NONE else 0.0
        rates.capped = max(_machines_with_work(line), line.paused + idle)
    elif is_staffed(state, line, 1):
        rates.halted = line.paused
        rates.starved = min(free, line.shortages)
    else:
        rates.unstaffed = _machines_with_work(line)


@inlined
def _machines_with_work(line: LineState) -> float:
    ready_to_start = min(line.idle_machines, 1.0) if line.first_routing != NONE else 0.0
    return line.paused + ready_to_start


@inlined
def _forget_losses(line: LineState) -> None:
    """The line has caught up, so the time that it lost until now delays no later job."""
    times = line.times
    before = line.before
    before.setup = times.setup
    before.repair = times.repair
    before.halted = times.halted
    before.slowed = times.slowed
    before.starved = times.starved
    before.unstaffed = times.unstaffed
    before.capped = times.capped
    before.lagging = times.lagging
    line.lost_work = 0.0
