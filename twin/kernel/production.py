"""Turns production orders into jobs, and starts them on machines.

A product may have routings with different batch limits and yields, so a job is sized when a line takes it. Until then
it is planned by the routing that it is tied to, or else by the product's first: the one with the least `min_batch`.
"""

from twin.clock import NEVER
from twin.kernel.agenda import next_id, next_serial
from twin.kernel.codes import Alert, Happening, Sequencing, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, following, release, remove
from twin.kernel.followups import call_to_start, notify
from twin.kernel.levels import TOLERANCE, area_until, round_down, today
from twin.kernel.lots import discard_lots
from twin.kernel.machines import (
    can_resume,
    draw_life,
    go_on,
    is_staffed,
    is_working,
    proceed,
    tally_time,
)
from twin.kernel.promises import expect, promise_supply
from twin.kernel.records import Line, Machine, Promise, Routing, State, Stock
from twin.kernel.sequencing import (
    best_machine,
    next_routing,
    offer_job,
    setup_between,
    survey,
    take_first,
)
from twin.kernel.stocks import owe, take_lots
from twin.kernel.storage import NONE
from twin.kernel.streams import draw
from twin.kernel.trace import log_machine, log_order


@compiled
def _planned_units(routing: Routing, wanted: float) -> float:
    """Full batches, and a remainder raised to the least batch."""
    units = wanted / routing.mean_yield
    full = round_down(units, routing.max_batch) if units > routing.max_batch else 0.0
    return full + max(units - full, routing.min_batch) if units - full > TOLERANCE * units else full


@compiled
def make(
    state: State,
    stock: Stock,
    wanted: float,
    order: int,
    due: int,
    tied_to: int,
    owed_already: float,
) -> None:
    index = claim(state.jobs)
    job = state.jobs[index]
    job.routing = stock.first_routing if tied_to == NONE else tied_to
    routing = state.routings[job.routing]
    job.wanted, job.planned, job.dust = wanted, _planned_units(routing, wanted), TOLERANCE * wanted
    first_batch = (
        routing.mean_batch_time + min(job.planned, routing.max_batch) * routing.mean_unit_time
    )
    job.promise = promise_supply(
        state, stock, job.planned * routing.mean_yield, order, due, job.routing, first_batch
    )
    job.serial = next_serial(state)
    promise = state.promises[job.promise]
    promise.stage, promise.held = Stage.IN_PRODUCTION.value, 1
    promise.starved_before = area_until(routing.starved, state.clock.now)
    log_order(
        state,
        Happening.PRODUCTION_ORDER.value,
        stock.number,
        NONE,
        job.planned,
        order,
        due,
        stock.last_order,
    )
    _owe_components(state, stock, job.planned - owed_already, promise)
    if tied_to == NONE:
        stock.first_job = append(state.jobs, stock.first_job, index)
    else:
        routing.first_job = append(state.jobs, routing.first_job, index)
    if index == stock.first_job or index == routing.first_job:
        _offer_to_lines(state, stock)


@compiled
def _owe_components(state: State, stock: Stock, units: float, promise: Promise) -> None:
    for index in range(stock.first_need, stock.end_need):
        need = state.needs[index]
        owe(state, state.stocks[need.component], units * need.quantity, promise.id, promise.due)


@inlined
def _offer_to_lines(state: State, stock: Stock) -> None:
    for routing in range(stock.first_routing, stock.end_routing):
        offer_job(state, routing)


@compiled
def dispatch(state: State, leader: int) -> None:
    """Resumes or starts one job on the lines that share a crew, the oldest first, and comes back for the next."""
    best, machine, oldest = NONE, NONE, NEVER
    number = leader
    while number != NONE:
        line = state.lines[number]
        if is_working(state, line) and is_staffed(state, line, 1):
            paused = _first_paused(state, line) if line.paused > 0 and line.crew != NONE else NONE
            if paused != NONE:
                if state.machines[paused].serial - NEVER < oldest:
                    best, machine, oldest = number, paused, state.machines[paused].serial - NEVER
            elif line.idle_machines >= 1 and not line.asked:
                surveyed = (
                    line.sequencing == Sequencing.LEAST_CHANGEOVER
                    or line.sequencing == Sequencing.CUSTOM
                )
                routing = survey(state, line, NONE) if surveyed else next_routing(state, line)
                if routing != NONE and state.routings[routing].serial < oldest:
                    best, machine, oldest = number, NONE, state.routings[routing].serial
        tally_time(state, line)
        number = line.next_in_crew
    if best == NONE:
        return
    line = state.lines[best]
    if machine != NONE:
        proceed(state, machine)
        call_to_start(state, best)
    elif line.sequencing == Sequencing.CUSTOM:
        call_to_start(state, best)
        line.asked = state.clock.interrupted = True
        notify(state, Alert.DISPATCH.value, best)
    else:
        start(state, take_first(state, line))


@compiled
def _first_paused(state: State, line: Line) -> int:
    index = line.first_active
    while index != NONE and not can_resume(state, state.machines[index]):
        index = following(state.machines, line.first_active, index)
    return index


@compiled
def _split_off_batch(state: State, routing: Routing) -> None:
    """Takes the routing's next batch off its job, and corrects the positions for what that changes."""
    stock, index, units = state.stocks[routing.stock], routing.next_job, routing.next_units
    job = state.jobs[index]
    planning, promise, planned = (
        state.routings[job.routing],
        state.promises[job.promise],
        job.planned,
    )
    job.wanted -= units * routing.mean_yield
    if job.wanted > job.dust:
        job.planned = _planned_units(planning, job.wanted)
        promise.parts += 1
        promise.held += 1
    else:
        job.planned = 0.0
        if index == stock.first_job:
            stock.first_job = remove(state.jobs, index, index)
        else:
            routing.first_job = remove(state.jobs, index, index)
        release(state.jobs, index)
    covered = planned - job.planned
    if abs(units - covered) > 2 * TOLERANCE * planned or routing.mean_yield != planning.mean_yield:
        _owe_components(state, stock, units - covered, promise)
        expect(state, promise, units * routing.mean_yield - covered * planning.mean_yield)
    _offer_to_lines(state, stock)


@compiled
def _take_machine(state: State, line: Line, routing: int) -> int:
    index = best_machine(state, line, routing)[0]
    if index == NONE:
        index = claim(state.machines)
        line.used_machines += 1
        machine = state.machines[index]
        machine.routing, machine.number, machine.until_failure = (
            NONE,
            line.used_machines,
            draw_life(state, line),
        )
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
    stock, line, units = state.stocks[routing.stock], state.lines[routing.line], routing.next_units
    index = _take_machine(state, line, number)
    machine, job = state.machines[index], state.jobs[routing.next_job]
    setup = setup_between(state, line, machine.routing, number)
    machine.routing, machine.units, machine.job = number, units, next_id(state)
    machine.promise, machine.serial = job.promise, job.serial
    _split_off_batch(state, routing)

    machine.work = draw(state, routing.batch_time) + units * draw(state, routing.unit_time)
    machine.in_setup, machine.left, cost = True, 0.0, units * routing.unit_cost
    if setup != NONE:
        machine.left = draw(state, state.setups[setup].time)
        cost += state.setups[setup].cost
        routing.setups += 1
    cost *= routing.cost_factor
    promise = state.promises[machine.promise]
    promise.expected = max(promise.expected, promise.placed + machine.work)
    routing.jobs += 1
    routing.cost += cost
    routing.started += units
    routing.worked += machine.work
    routing.in_process += units
    today(state, stock.series).production_cost += cost
    log_machine(state, Happening.JOB_STARTED.value, routing.stock, machine, units, cost)
    _consume(state, stock, machine)
    go_on(state, index, True)


@inlined
def _consume(state: State, stock: Stock, machine: Machine) -> None:
    for place in range(stock.first_need, stock.end_need):
        component, used = (
            state.stocks[state.needs[place].component],
            machine.units * state.needs[place].quantity,
        )
        lots = take_lots(state, component, used)
        if lots != NONE:
            discard_lots(state, lots)
        component.consumed += used
        log_machine(state, Happening.CONSUMED.value, component.number, machine, used, 0.0)
