"""Writes the trace, if one is wanted. It is kept column by column, so that Arrow can take it over without a copy."""

from twin.clock import DAY, NEVER
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Machine, Order, State
from twin.kernel.storage import NONE

AMOUNTS = ("time", "until", "units", "cost")
"""`until` is a due moment or an arrival. Times are in days."""
NUMBERS = ("happening", "stock", "order", "parent", "task", "route", "line", "machine")
"""`task` is a job or a shipment."""


@compiled
def _write(
    state: State,
    amounts: tuple[float, float, float],
    numbers: tuple[int, int, int, int, int, int, int, int],
) -> None:
    row, length = state.clock.entries, int(state.counts.entries)
    state.clock.entries += 1
    state.trace_amounts[row] = state.clock.now / DAY
    for column in range(3):
        state.trace_amounts[(column + 1) * length + row] = amounts[column]
    for column in range(8):
        state.trace_numbers[column * length + row] = numbers[column]


@inlined
def backdate(state: State, tick: int) -> None:
    if state.clock.tracing:
        state.trace_amounts[state.clock.entries - 1] = tick / DAY


@inlined
def id_of(state: State, order: Order) -> int:
    return (
        state.promises[order.promise].id if order.ticket == NONE else state.tickets[order.ticket].id
    )


@inlined
def log(state: State, happening: int, stock: int, units: float, order: int) -> None:
    log_order(state, happening, stock, NONE, units, order, NEVER, 0)


@inlined
def log_order(
    state: State,
    happening: int,
    stock: int,
    route: int,
    units: float,
    order: int,
    due: int,
    parent: int,
) -> None:
    if state.clock.tracing:
        _write(
            state, (due / DAY, units, 0.0), (happening, stock, order, parent, 0, route, NONE, NONE)
        )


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
        _write(
            state,
            (arrival / DAY, units, cost),
            (happening, stock, order, 0, shipment, route, NONE, NONE),
        )


@inlined
def log_machine(
    state: State, happening: int, stock: int, machine: Machine, units: float, cost: float
) -> None:
    if state.clock.tracing:
        order, line = (
            0 if machine.promise == NONE else state.promises[machine.promise].id,
            state.routings[machine.routing].line,
        )
        _write(
            state,
            (NEVER / DAY, units, cost),
            (happening, stock, order, 0, machine.job, NONE, line, machine.number),
        )
