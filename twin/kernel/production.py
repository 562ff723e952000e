"""Turns production orders into jobs, and starts them on machines.

A product may have routings with different batch limits and yields, so a job is sized when a line
takes it. Until then it is planned by the routing that it is tied to, or else by the one with
the least `min_batch`.

Jobs take their turns by the moment that they were ordered, and then by a draw. Those that are tied
to a line, as the plan's are, keep the order that they were given in.
"""

import numpy as np

from twin.clock import NEVER
from twin.kernel.agenda import next_id, next_serial, next_stamp
from twin.kernel.backlogs import replan
from twin.kernel.batches import lag_behind_fastest, planned_units, room_for, wanted_within
from twin.kernel.by_products import expect_by_products
from twin.kernel.capital import own_value_off_hand
from twin.kernel.codes import PHASE_BITS, Alert, Lottery, Sequencing, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.components import open_units
from twin.kernel.containers import append, claim, following, release, remove
from twin.kernel.followups import call_to_start, notify
from twin.kernel.handovers import take_over, time_upstream
from twin.kernel.jobs import offer_to_lines, owe_components
from twin.kernel.levels import area_until, today
from twin.kernel.lots import discard_lots
from twin.kernel.lottery import draw_lot, draw_place
from twin.kernel.machines import can_add_work, can_resume, draw_life, go_on, proceed, tally_time
from twin.kernel.quantities import TOLERANCE
from twin.kernel.receipts import expect, schedule_receipt
from twin.kernel.records import (
    LineGroup,
    LineState,
    Machine,
    Routing,
    State,
    StockState,
    WaitingJob,
)
from twin.kernel.sequencing import (
    best_machine,
    find_ready_routing,
    setup_between,
    take_first,
)
from twin.kernel.stocks import take_lots
from twin.kernel.storage import NONE
from twin.kernel.streams import draw
from twin.kernel.ties import draw_for
from twin.kernel.trace import log_machine, log_order

_NO_WORK = NEVER << PHASE_BITS
"""A moment after any job's."""


@compiled
def make(
    state: State,
    number: int,
    wanted: float,
    order_id: int,
    due: int,
    event: int,
    replaced: float,
    lent: float,
) -> None:
    """Queues a job for `wanted` good units with the group `number`, as far as `max_stock` allows.

    `replaced` units of the position are about to be given up. `lent` of the job's replace loans.
    """
    group = state.groups[number]
    stock = state.stocks[state.routings[group.first_routing].stock]
    planner = draw_planner(state, stock, group)
    if stock.max_stock < np.inf:
        room = max(stock.max_stock - stock.position + replaced, 0.0)
        wanted = wanted_within(state.routings[planner], wanted, room)
    index = _new_job(state, planner, False, wanted, order_id, due, event, 0.0)
    if index != NONE:
        state.jobs[index].lent = lent
        group.first_job = append(state.jobs, group.first_job, index)
        if index == group.first_job:
            offer_to_lines(state, group)


@compiled
def make_on_line(
    state: State, number: int, units: float, order_id: int, due: int, owed_already: float
) -> None:
    """Queues a job to start so many units, which is tied to the routing `number`.

    The plan has counted the components of `owed_already` units as owed, ahead of the job.
    """
    routing = state.routings[number]
    wanted = units * routing.mean_yield
    event = TraceEvent.PRODUCTION_ORDER
    index = _new_job(state, number, True, wanted, order_id, due, event, owed_already)
    if index != NONE:
        routing.first_job = append(state.jobs, routing.first_job, index)
        if index == routing.first_job:
            offer_to_lines(state, state.groups[routing.group])


@inlined
def _new_job(
    state: State,
    planner: int,
    is_tied: bool,
    wanted: float,
    order_id: int,
    due: int,
    event: int,
    owed_already: float,
) -> int:
    """A job that is in no queue yet, or NONE."""
    routing = state.routings[planner]
    stock = state.stocks[routing.stock]
    planned = planned_units(routing, wanted)
    if planned == 0:
        # No batch fits, or what is wanted of a whole product was only rounding error.
        return NONE
    index = claim(state.jobs)
    job = state.jobs[index]
    job.routing = planner
    job.is_tied = is_tied
    job.wanted = wanted
    job.planned = 0.0
    replan(state, job, planned)
    job.tolerance = TOLERANCE * wanted
    job.receipt = _schedule_output(state, stock, job, order_id, due)
    job.serial = next_serial(state)
    job.moment = state.clock.moment
    job.draw = next_stamp(state) if is_tied else draw_lot(state, stock, Lottery.JOB_TURN)
    log_order(state, event, stock.number, NONE, job.planned, order_id, due, stock.last_order)
    owe_components(state, stock, job.planned - owed_already, state.receipts[job.receipt])
    return index


@inlined
def draw_planner(state: State, stock: StockState, group: LineGroup) -> int:
    """The routing that plans a job which one of the stock's groups gets now."""
    first = group.first_routing
    planner = first + draw_place(state, stock, Lottery.PLANNING_ROUTING, group.planners)
    if state.routings[planner].after_step:
        # The step before must make enough for whichever line takes the job.
        for other in range(first, first + group.planners):
            if state.routings[other].mean_yield < state.routings[planner].mean_yield:
                planner = other
    return planner


@inlined
def mean_run_time(state: State, routing: Routing, units: float) -> float:
    """Until the first batch of a job for so many units could have run."""
    first_batch = min(units, routing.max_batch)
    run_time = routing.mean_batch_time + first_batch * routing.mean_unit_time
    if routing.after_step:
        run_time += time_upstream(state, routing, first_batch)
    return run_time


@inlined
def _schedule_output(
    state: State, stock: StockState, job: WaitingJob, order_id: int, due: int
) -> int:
    """The job's scheduled receipt, which is expected once its first batch could have run."""
    routing = state.routings[job.routing]
    run_time = mean_run_time(state, routing, job.planned)
    good = job.planned * routing.mean_yield
    tied_to = job.routing if job.is_tied else NONE
    index = schedule_receipt(state, stock, good, order_id, due, tied_to, run_time)
    receipt = state.receipts[index]
    receipt.stage = Stage.IN_PRODUCTION
    receipt.group = routing.group
    receipt.held = 1
    receipt.ready = state.clock.now
    receipt.starved_before = area_until(state.made[routing.made].starved, state.clock.now)
    return index


@inlined
def has_rivals(line: LineState) -> bool:
    """Whether the line's work competes for a crew, or for its site's `max_output`."""
    return line.crew != NONE or line.limit != NONE


@compiled
def dispatch(state: State, leader: int) -> None:
    """Resumes or starts the oldest job on lines that are rivals, and comes back for more."""
    best_line = NONE
    paused_machine = NONE
    best_turn = (_NO_WORK, 0, 0)
    number = leader
    while number != NONE:
        line = state.lines[number]
        moment, job_draw, machine = _next_work(state, line)
        if moment != _NO_WORK:
            # Several lines may offer the same job.
            turn = (moment, job_draw, draw_for(state, line.names))
            if turn < best_turn:
                best_line = number
                paused_machine = machine
                best_turn = turn
        tally_time(state, line)
        number = line.next_rival
    if best_line == NONE:
        return
    line = state.lines[best_line]
    if paused_machine != NONE:
        _resume(state, paused_machine)
        call_to_start(state, best_line)
    elif line.sequencing == Sequencing.CUSTOM:
        call_to_start(state, best_line)
        line.asked = True
        state.clock.interrupted = True
        notify(state, Alert.DISPATCH, best_line)
    else:
        start(state, take_first(state, line))


@inlined
def _resume(state: State, index: int) -> None:
    if state.machines[index].is_capped:
        go_on(state, index, True)
    else:
        proceed(state, index)


@inlined
def _next_work(state: State, line: LineState) -> tuple[int, int, int]:
    """The moment and draw of what the line could do next; and the machine to resume, or NONE."""
    if not can_add_work(state, line):
        return _NO_WORK, 0, NONE
    if line.paused > 0 and has_rivals(line):
        paused = _first_paused(state, line)
        if paused != NONE:
            # Any job that has begun goes before all that haven't.
            machine = state.machines[paused]
            return machine.moment - _NO_WORK, machine.draw, paused
    if line.idle_machines >= 1 and not line.asked:
        routing = find_ready_routing(state, line)
        if routing != NONE:
            return state.routings[routing].serial, state.routings[routing].draw, NONE
    return _NO_WORK, 0, NONE


@compiled
def _first_paused(state: State, line: LineState) -> int:
    index = line.first_active
    while index != NONE and not can_resume(state, state.machines[index]):
        index = following(state.machines, line.first_active, index)
    return index


@compiled
def _split_off_batch(state: State, number: int) -> None:
    """Takes the routing's next batch off its job, and corrects the positions for any difference."""
    routing = state.routings[number]
    stock = state.stocks[routing.stock]
    units = routing.next_units
    job = state.jobs[routing.next_job]
    planning = state.routings[job.routing]
    receipt = state.receipts[job.receipt]
    planned = job.planned
    good = units * routing.mean_yield
    job.wanted -= good
    if job.routing != number and stock.max_stock < np.inf:
        room = room_for(state, job) - good
        job.wanted = wanted_within(planning, max(job.wanted, 0.0), max(room, 0.0))
    if job.wanted > job.tolerance:
        replan(state, job, planned_units(planning, job.wanted))
        receipt.parts += 1
        receipt.held += 1
    else:
        replan(state, job, 0.0)
        _drop_job(state, routing)
        if receipt.parts == 1 and receipt.way == NONE:
            # No other line can speed up what is left of the order.
            receipt.way = number
            receipt.since = state.clock.now
    covered = planned - job.planned
    differs_in_size = abs(units - covered) > 2 * TOLERANCE * planned
    if differs_in_size or routing.mean_yield != planning.mean_yield:
        owe_components(state, stock, units - covered, receipt)
        expect(state, receipt, good - covered * planning.mean_yield)
    offer_to_lines(state, state.groups[routing.group])


@inlined
def _drop_job(state: State, routing: Routing) -> None:
    group = state.groups[routing.group]
    index = routing.next_job
    if index == group.first_job:
        group.first_job = remove(state.jobs, index, index)
    else:
        routing.first_job = remove(state.jobs, index, index)
    release(state.jobs, index)


@compiled
def _take_machine(state: State, line: LineState, routing: int) -> int:
    index = best_machine(state, line, routing)[0]
    if index == NONE:
        index = claim(state.machines)
        line.used_machines += 1
        machine = state.machines[index]
        machine.routing = NONE
        machine.is_capped = False
        machine.number = line.used_machines
        machine.until_failure = draw_life(state, line)
    else:
        line.first_idle = remove(state.machines, line.first_idle, index)
    line.first_active = append(state.machines, line.first_active, index)
    line.idle_machines -= 1
    line.paused += 1
    state.clock.restartable += 1
    return index


@compiled
def start(state: State, number: int) -> None:
    """Starts the batch that `next_routing` found ready."""
    routing = state.routings[number]
    line = state.lines[routing.line]
    job = state.jobs[routing.next_job]
    index = _take_machine(state, line, number)
    machine = state.machines[index]
    setup = setup_between(state, line, machine.routing, number)
    machine.routing = number
    machine.units = routing.next_units
    machine.uncounted = machine.units * routing.mean_yield if routing.limit != NONE else 0.0
    machine.job = next_id(state)
    machine.receipt = job.receipt
    machine.moment = job.moment
    machine.draw = job.draw
    machine.lag = lag_behind_fastest(state, routing, job)
    _split_off_batch(state, number)
    _draw_work(state, machine, routing, setup)
    if routing.after_step:
        take_over(state, state.stocks[routing.stock], machine)
    _book_job(state, machine, routing, setup)
    _consume(state, state.stocks[routing.stock], machine)
    if routing.first_by_product < routing.end_by_product:
        expect_by_products(state, routing, machine)
    go_on(state, index, True)


@inlined
def _draw_work(state: State, machine: Machine, routing: Routing, setup: int) -> None:
    """Every job begins with a setup, which takes no time if none is needed."""
    batch_time = draw(state, routing.batch_time)
    unit_time = draw(state, routing.unit_time)
    machine.work = batch_time + machine.units * unit_time
    machine.in_setup = True
    machine.left = 0.0 if setup == NONE else draw(state, state.setups[setup].time)
    if not routing.is_backup:
        # What a backup takes longer than the first choice stays late.
        receipt = state.receipts[machine.receipt]
        receipt.expected = max(receipt.expected, receipt.placed + machine.work)


@inlined
def _book_job(state: State, machine: Machine, routing: Routing, setup: int) -> None:
    units = machine.units
    cost = units * routing.unit_cost
    if setup != NONE:
        cost += state.setups[setup].cost
        routing.setups += 1
    cost *= routing.cost_factor
    routing.jobs += 1
    routing.cost += cost
    routing.started += units
    routing.worked += machine.work
    routing.in_process += units
    own_value_off_hand(state, state.stocks[routing.stock], units * routing.materials)
    today(state, state.stocks[routing.stock].series).production_cost += cost
    log_machine(state, TraceEvent.JOB_STARTED, routing.stock, machine, units, cost)


@inlined
def _consume(state: State, stock: StockState, machine: Machine) -> None:
    for place in range(stock.first_need, stock.end_need):
        component = state.stocks[state.needs[place].component]
        used = open_units(component, machine.units * state.needs[place].quantity)
        if used == 0 and component.whole:
            continue
        lots = take_lots(state, component, used)
        if lots != NONE:
            discard_lots(state, lots)
        component.consumed += used
        log_machine(state, TraceEvent.CONSUMED, component.number, machine, used, 0.0)
