"""The kernel's one entry point: does what Python asks, then runs events until it has a reason to return."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from twin.kernel import agenda, customers, policies, production, shipping, suppliers, tickets
from twin.kernel.codes import PHASE_BITS, Command, Due, Phase, Status
from twin.kernel.compiler import attach, compiled, entry_point, inlined
from twin.kernel.records import State
from twin.kernel.stocks import note_size, reorder_level, set_level
from twin.kernel.streams import draw, key_streams, whole_ticks

EVENTS_BETWEEN_BREATHERS = 200_000
"""Python can't act on Ctrl-C until the kernel returns."""


@compiled
def _open(state: State) -> None:
    key_streams(state)
    for index in range(state.counts.stocks):
        stock = state.stocks[index]
        note_size(stock, stock.on_hand.amount)
        if stock.review_period == 0:
            stock.trigger = reorder_level(stock)
    for index in range(state.counts.cadences):
        cadence = state.cadences[index]
        if cadence.undated:
            cadence.next = whole_ticks(draw(state, cadence.interval))
    for index in range(state.counts.cycles):
        agenda.schedule(state, 0, Phase.REVIEW.value, 0, Due.REVIEW.value, index, 0)
    for index in range(state.counts.pipeline):
        delivery = state.pipeline[index]
        state.stocks[delivery.stock].position += delivery.units
        shipping.send_goods(state, delivery.stock, delivery.units, delivery.arrives)


@compiled
def _take_stock(state: State) -> None:
    """Brings every integral up to now, and counts the goods that are under way."""
    now = state.clock.now
    for index in range(state.counts.stocks):
        stock = state.stocks[index]
        set_level(stock.on_hand, now, stock.on_hand.amount)
        stock.under_way = 0.0
    for index in range(1, state.counts.goods):
        if state.goods[index].units > 0:
            state.stocks[state.goods[index].stock].under_way += state.goods[index].units
    for index in range(state.counts.routes):
        route = state.routes[index]
        set_level(route.backlog, now, route.backlog.amount)
        set_level(route.overdue, now, route.overdue.amount)
    for index in range(state.counts.lines):
        set_level(state.lines[index].busy, now, state.lines[index].busy.amount)


@compiled
def _handle_event(state: State) -> None:
    clock, event = state.clock, state.agenda[0]
    kind, subject, stamp = event.kind, event.subject, event.stamp
    clock.moment, clock.now = event.moment, event.moment >> PHASE_BITS
    clock.events += 1
    agenda.drop_first_event(state)
    if kind == Due.RECEIPT:
        shipping.unload(state, subject)
    elif kind == Due.JOB_END:
        production.finish(state, subject)
    elif kind == Due.LEAD_TIME_END:
        suppliers.end_lead_time(state, subject)
    elif kind == Due.SUPPLIER_TURN_END:
        suppliers.end_turn(state, subject)
    elif kind == Due.REVIEW:
        policies.review_cycles(state, subject)
    elif state.orders[subject].serial == stamp and state.orders[subject].units > 0:
        if kind == Due.ORDER_DUE:
            tickets.fall_due(state, subject)
        else:
            tickets.give_up(state, subject)


@inlined
def _follow_up(state: State) -> bool:
    """Does one thing that the last event set off, if there is one. None of them claims more rows than the margin."""
    clock = state.clock
    if clock.servings > 0:
        clock.servings -= 1
        index = state.servings[clock.servings]
        state.stocks[index].to_serve = False
        shipping.serve(state, index)
        return True
    # The opening backlog is one state of affairs: nothing is reviewed until all of it is in.
    if clock.tasks == 0 or clock.next_listed < clock.opening_backlog:
        return False
    task = agenda.take_task(state)
    index = task & agenda.TASK_SUBJECT
    if task < agenda.LINE_TASK:
        state.stocks[index].to_review = False
        policies.review(state, index)
    else:
        state.lines[index].to_start = False
        production.dispatch(state, index)
    return True


@inlined
def _crowded(state: State) -> bool:
    spare = min(state.orders[0].spare, state.tickets[0].spare, state.goods[0].spare, state.jobs[0].spare)
    return min(spare, state.machines[0].spare, state.counts.agenda - state.clock.agenda_length) < state.clock.margin


@inlined
def _run(state: State) -> int:
    clock = state.clock
    command, clock.command = clock.command, Command.NONE.value
    if command == Command.OPEN:
        _open(state)
    elif command == Command.TAKE_STOCK:
        _take_stock(state)
    for _ in range(EVENTS_BETWEEN_BREATHERS):
        if _crowded(state):
            return Status.CROWDED.value
        if _follow_up(state):
            continue
        if clock.next_arrival == clock.arrivals and clock.window_end < clock.horizon:
            return customers.draw_window(state)
        end = clock.horizon << PHASE_BITS
        next_event = state.agenda[0].moment if clock.agenda_length > 0 else end
        next_order = customers.arrival_moment(state) if clock.next_arrival < clock.arrivals else end
        clock.upcoming = min(next_event, next_order)
        if clock.upcoming >= clock.until or clock.events >= clock.event_limit:
            return Status.PAUSED.value
        if next_event <= next_order:
            _handle_event(state)
        else:
            customers.take_orders(state, min(next_event, clock.until))
    return Status.BREATHER.value


def _entry() -> Callable[[Any], int]:
    # Numba's cache notices edits to this file alone, but its key includes whatever the function closes over.
    package = Path(__file__).parents[1]
    sources = [*sorted(package.glob("kernel/*.py")), package / "clock.py", package / "distributions/quantiles.py"]
    digest = int(hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:15], 16)

    def advance(handle: Any) -> int:
        return _run(attach(handle)) if digest >= 0 else 0

    return entry_point(advance)


advance = _entry()
