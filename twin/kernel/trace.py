"""Writes the trace, if one is wanted: column by column, so that Arrow takes it without a copy."""

from twin.clock import DAY, NEVER
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Machine, OpenOrder, State
from twin.kernel.storage import NONE

AMOUNTS = ("time", "until", "units", "cost")
"""`until` is a due moment or an arrival. Times are in days."""
NUMBERS = ("happening", "stock", "order", "parent", "task", "route", "line", "machine")
"""`task` is a job or a shipment. On the row that places an order, see `label`."""
_TASK = NUMBERS.index("task")
_MACHINE = NUMBERS.index("machine")


@compiled
def _write(
    state: State,
    amounts: tuple[float, float, float],
    numbers: tuple[int, int, int, int, int, int, int, int],
) -> None:
    row = state.clock.entries
    length = int(state.counts.entries)
    state.clock.entries += 1
    state.trace_amounts[row] = state.clock.now / DAY
    for column in range(3):
        state.trace_amounts[(column + 1) * length + row] = amounts[column]
    for column in range(8):
        state.trace_numbers[column * length + row] = numbers[column]


@inlined
def backdate(state: State, tick: int) -> None:
    """Changes the time of the last row."""
    if state.clock.tracing:
        state.trace_amounts[state.clock.entries - 1] = tick / DAY


@inlined
def label(state: State, customer_order: int, reference: int) -> None:
    """Notes on the last row, in `task` and `machine`, its customer's order and its reference."""
    if state.clock.tracing:
        row = state.clock.entries - 1
        length = int(state.counts.entries)
        state.trace_numbers[_TASK * length + row] = customer_order
        state.trace_numbers[_MACHINE * length + row] = reference


@inlined
def note_vehicles(state: State, vehicles: int) -> None:
    """Notes on the last row, in `machine`, the further vehicles that its units fill."""
    row = state.clock.entries - 1
    state.trace_numbers[_MACHINE * int(state.counts.entries) + row] = vehicles


@inlined
def id_of(state: State, order: OpenOrder) -> int:
    """The number by which the trace knows the order, or the line, that this is a part of."""
    if order.line == NONE:
        return state.receipts[order.receipt].id
    return state.order_lines[order.line].id


@inlined
def log(state: State, event: int, stock: int, units: float, order: int) -> None:
    """Adds a row for something that happened at a stock."""
    log_order(state, event, stock, NONE, units, order, NEVER, 0)


@inlined
def log_order(
    state: State,
    event: int,
    stock: int,
    route: int,
    units: float,
    order: int,
    due: int,
    parent: int,
) -> None:
    """Adds a row about an order. `parent` is the order that set it off, or 0."""
    if state.clock.tracing:
        amounts = (due / DAY, units, 0.0)
        numbers = (event, stock, order, parent, 0, route, NONE, NONE)
        _write(state, amounts, numbers)


@inlined
def log_transport(
    state: State,
    event: int,
    stock: int,
    route: int,
    units: float,
    order: int,
    shipment: int,
    cost: float,
    arrival: int,
) -> None:
    """Adds a row about a shipment."""
    if state.clock.tracing:
        amounts = (arrival / DAY, units, cost)
        numbers = (event, stock, order, 0, shipment, route, NONE, NONE)
        _write(state, amounts, numbers)


@inlined
def log_machine(
    state: State, event: int, stock: int, machine: Machine, units: float, cost: float
) -> None:
    """Adds a row about a machine and its job."""
    if state.clock.tracing:
        order = 0 if machine.receipt == NONE else state.receipts[machine.receipt].id
        line = state.routings[machine.routing].line
        amounts = (NEVER / DAY, units, cost)
        numbers = (event, stock, order, 0, machine.job, NONE, line, machine.number)
        _write(state, amounts, numbers)
