"""Writes the trace, if one is wanted."""

from twin.clock import NEVER
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Entry, Machine, Order, State
from twin.kernel.storage import NONE


@compiled
def _entry(state: State, happening: int, stock: int, units: float, order: int) -> Entry:
    entry = state.entries[state.clock.entries]
    state.clock.entries += 1
    entry.time, entry.happening, entry.stock, entry.units, entry.order = state.clock.now, happening, stock, units, order
    entry.until, entry.cost, entry.task, entry.parent = NEVER, 0.0, 0, 0
    entry.route = entry.line = entry.machine = NONE
    return entry


@inlined
def id_of(state: State, order: Order) -> int:
    return state.promises[order.promise].id if order.ticket == NONE else state.tickets[order.ticket].id


@inlined
def log(state: State, happening: int, stock: int, units: float, order: int) -> None:
    if state.clock.tracing:
        _entry(state, happening, stock, units, order)


@inlined
def log_order(
    state: State, happening: int, stock: int, route: int, units: float, order: int, due: int, parent: int
) -> None:
    if state.clock.tracing:
        entry = _entry(state, happening, stock, units, order)
        entry.route, entry.until, entry.parent = route, due, parent


@inlined
def log_transport(
    state: State,
    happening: int,
    stock: int,
    route: int,
    units: float,
    order: int,
    shipment: int,
    cost: float,
    arrival: int,
) -> None:
    if state.clock.tracing:
        entry = _entry(state, happening, stock, units, order)
        entry.route, entry.task, entry.cost, entry.until = route, shipment, cost, arrival


@inlined
def log_machine(state: State, happening: int, stock: int, machine: Machine, units: float, cost: float) -> None:
    if state.clock.tracing:
        entry = _entry(
            state, happening, stock, units, 0 if machine.promise == NONE else state.promises[machine.promise].id
        )
        entry.task, entry.cost = machine.job, cost
        entry.line, entry.machine = state.routings[machine.routing].line, machine.number
