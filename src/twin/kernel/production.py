"""Turns production orders into jobs, and runs them on machines.

A product may have routings with different batch limits and yields, so a job is sized when a line takes it. Until then
it is planned by the product's first routing, which is the one with the least `min_batch`.
"""

import numpy as np

from twin.kernel.agenda import call_to_start, next_serial, schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim, release
from twin.kernel.records import Line, Routing, State, Stock
from twin.kernel.sequencing import next_batch, next_routing, offer_job
from twin.kernel.stocks import TOLERANCE, move_position, note_size, receive, set_level, take
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks


@compiled
def _planned_units(routing: Routing, wanted: float) -> float:
    """Full batches, and a remainder raised to the least batch."""
    units = wanted / routing.mean_yield
    full = (
        float(np.floor(units / routing.max_batch * (1 + TOLERANCE))) * routing.max_batch
        if units > routing.max_batch
        else 0.0
    )
    return full + max(units - full, routing.min_batch) if units - full > TOLERANCE * units else full


@compiled
def make(state: State, index: int, wanted: float) -> None:
    stock = state.stocks[index]
    number = claim(state.jobs)
    job, first = state.jobs[number], state.routings[stock.first_routing]
    job.wanted, job.planned, job.serial = wanted, _planned_units(first, wanted), next_serial(state)
    job.dust = TOLERANCE * wanted
    stock.position += job.planned * first.mean_yield
    _owe_components(state, stock, job.planned)
    if stock.first_job == NONE:
        stock.first_job = number
        _offer_to_lines(state, stock)
    else:
        state.jobs[stock.last_job].next = number
    stock.last_job = number


@compiled
def _owe_components(state: State, stock: Stock, units: float) -> None:
    for index in range(stock.first_need, stock.end_need):
        need = state.needs[index]
        note_size(state.stocks[need.component], units * need.quantity)
        move_position(state, need.component, -units * need.quantity)


@inlined
def _offer_to_lines(state: State, stock: Stock) -> None:
    for routing in range(stock.first_routing, stock.end_routing):
        offer_job(state, routing)


@compiled
def dispatch(state: State, index: int) -> None:
    """Starts the line's oldest job that has its components, and comes back for the next."""
    line = state.lines[index]
    routing = next_routing(state, line) if line.idle_machines >= 1 else NONE
    if routing != NONE:
        _start(state, routing)
        if line.first_routing != NONE or line.recheck:
            call_to_start(state, index)


@compiled
def _split_off_batch(state: State, routing: Routing) -> float:
    """Takes the routing's next batch off the first job, and corrects the positions for what that changes."""
    stock = state.stocks[routing.stock]
    number = stock.first_job
    job, first = state.jobs[number], state.routings[stock.first_routing]
    units, planned = next_batch(routing, job), job.planned
    job.wanted -= units * routing.mean_yield
    if job.wanted > job.dust:
        job.planned = _planned_units(first, job.wanted)
    else:
        job.planned, stock.first_job = 0.0, job.next
        release(state.jobs, number)
    covered = planned - job.planned
    if abs(units - covered) > 2 * TOLERANCE * planned or routing.mean_yield != first.mean_yield:
        _owe_components(state, stock, units - covered)
        move_position(state, routing.stock, units * routing.mean_yield - covered * first.mean_yield)
    _offer_to_lines(state, stock)
    return units


@compiled
def _start(state: State, index: int) -> None:
    routing = state.routings[index]
    stock, line, now = state.stocks[routing.stock], state.lines[routing.line], state.clock.now
    units = _split_off_batch(state, routing)
    for place in range(stock.first_need, stock.end_need):
        component, used = state.stocks[state.needs[place].component], units * state.needs[place].quantity
        take(state, component, used)
        component.consumed += used
    number = _take_machine(state, line, index)
    machine = state.machines[number]
    work = draw(state, routing.batch_time) + units * draw(state, routing.unit_time)
    if machine.routing != index:
        work += draw(state, routing.setup_time)
        routing.setups += routing.has_setup
        routing.cost += routing.setup_cost
    machine.routing, machine.units = index, units
    routing.jobs += 1
    routing.cost += units * routing.unit_cost
    routing.in_process += units
    set_level(line.busy, now, line.busy.amount + 1)
    if whole_ticks(work) == 0:
        finish(state, number)
    else:
        schedule(state, now + whole_ticks(work), Phase.WORK.value, routing.stock, Due.JOB_END.value, number, 0)


@compiled
def _take_machine(state: State, line: Line, routing: int) -> int:
    """One that is set up for the routing; else one never used; else the one that has been idle longest."""
    machines = state.machines
    line.idle_machines -= 1
    before, index = NONE, line.first_idle
    if line.has_setups:
        while index != NONE and machines[index].routing != routing and machines[index].next != NONE:
            before, index = index, machines[index].next
    if index == NONE or (line.has_setups and machines[index].routing != routing and line.unused_machines >= 1):
        line.unused_machines -= 1
        index = claim(machines)
        machines[index].routing = NONE
    elif before == NONE:
        line.first_idle = machines[index].next
    else:
        machines[before].next = machines[index].next
    return index


@compiled
def finish(state: State, index: int) -> None:
    machine = state.machines[index]
    routing = state.routings[machine.routing]
    line = state.lines[routing.line]
    good_share = draw(state, routing.good_share)
    move_position(state, routing.stock, machine.units * (good_share - routing.mean_yield))
    receive(state, routing.stock, machine.units * good_share)
    routing.produced += machine.units * good_share
    routing.in_process -= machine.units
    set_level(line.busy, state.clock.now, line.busy.amount - 1)
    line.idle_machines += 1
    machine.next, line.first_idle = line.first_idle, index
    if line.first_routing != NONE or line.recheck:
        call_to_start(state, routing.line)
