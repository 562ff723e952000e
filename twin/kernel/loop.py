"""The kernel's one entry point: does what Python asks, then runs events until it has a reason to return."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from twin.kernel import (
    agenda,
    arrivals,
    calendars,
    commands,
    customers,
    docks,
    followups,
    lookahead,
    machines,
    policies,
    production,
    shipping,
    sourcing,
    stocks,
    suppliers,
    tickets,
    transport,
)
from twin.kernel.addresses import attach
from twin.kernel.codes import PHASE_BITS, Due, Phase, Policy, Sequencing, Status
from twin.kernel.compiler import compiled, entry_point, inlined
from twin.kernel.containers import spare
from twin.kernel.levels import close_day
from twin.kernel.records import State
from twin.kernel.storage import NONE

STEPS_BETWEEN_BREATHERS = 200_000
"""Python can't act on Ctrl-C until the kernel returns."""


@compiled
def _handle_event(state: State) -> None:
    clock, event = state.clock, state.agenda[0]
    kind, subject, stamp = event.kind, event.subject, event.stamp
    clock.moment, clock.now = event.moment, event.moment >> PHASE_BITS
    clock.events += 1
    agenda.drop_first_event(state)
    if clock.looks_ahead and clock.agenda > 0:
        lookahead.fetch_for_event(state, state.agenda[0])
    if kind == Due.RECEIPT:
        transport.arrive(state, subject)
    elif kind == Due.MACHINE:
        if state.machines[subject].stamp == stamp:
            machines.wake_machine(state, subject)
    elif kind == Due.LEAD_TIME_END:
        suppliers.end_lead_time(state, subject)
    elif agenda.is_on_order(kind):
        order = state.orders[subject]
        if agenda.is_waiting(state, subject, stamp):
            if not order.overdue:
                tickets.fall_due(state, order)
            if kind == Due.PATIENCE_END:
                sourcing.give_up(state, order)
            else:
                tickets.keep_time(state, subject)
    else:
        _handle_rarer_event(state, kind, subject, stamp)


@compiled
def _handle_rarer_event(state: State, kind: int, subject: int, stamp: int) -> None:
    if kind == Due.LOADING:
        docks.try_to_load(state, subject)
    elif kind == Due.WAIT_END:
        docks.call_to_load(state, subject)
    elif kind == Due.VEHICLE_BACK:
        docks.vehicle_back(state, subject, stamp)
    elif kind == Due.REVIEW:
        policies.review_cycles(state, subject)
    elif kind == Due.CALENDAR:
        calendars.flip(state, subject)
    elif kind == Due.NEW_THROUGHPUT:
        shipping.renew_throughput(state, subject)
    elif kind == Due.PLAN:
        commands.obey(state, state.plan[state.clock.next_release])
        state.clock.next_release += 1
        commands.schedule_release(state)
    elif kind == Due.SUPPLIER_TURN_END and state.supplies[subject].stamp == stamp:
        suppliers.end_turn(state, state.supplies[subject])
    elif kind == Due.SWITCH and state.routes[subject].shut_stamp == stamp:
        commands.bypass(state, state.routes[subject])
    elif kind == Due.EXPIRY and state.stocks[subject].next_expiry == stamp:
        stocks.expire(state, state.stocks[subject], state.clock.now)


@inlined
def _is_more_arriving(state: State) -> bool:
    """A stock takes in all of a moment's receipts before it ships, or it would pay for a shipment for each."""
    event = state.agenda[0]
    if state.clock.agenda == 0 or event.moment != state.clock.moment or event.kind != Due.RECEIPT:
        return False
    return state.goods[event.subject].stock == state.servings[state.clock.servings - 1]


@inlined
def _follow_up(state: State) -> bool:
    """Does one thing that the last event set off, if there is one. None of them claims more rows than the margin."""
    clock = state.clock
    if clock.next_command < clock.commands:
        clock.next_command += 1
        commands.obey(state, state.commands[clock.next_command - 1])
    elif clock.next_to_revisit > 0:
        sourcing.reroute(state, state.orders[clock.next_to_revisit])
        docks.undock_what_cannot_go(state, state.orders[clock.next_to_revisit])
        clock.next_to_revisit = (clock.next_to_revisit + 1) % state.counts.orders
    elif state.loading.lane != NONE:
        docks.load_next(state)
    elif clock.servings > 0 and _is_more_arriving(state):
        _handle_event(state)
    elif clock.servings > 0:
        clock.servings -= 1
        index = state.servings[clock.servings]
        if index >= 0:
            state.stocks[index].to_serve = False
            shipping.serve(state, state.stocks[index])
        else:
            state.sites[~index].to_serve = False
            shipping.wake_site(state, ~index)
    else:
        # The opening backlog is one state of affairs: nothing is reviewed until all of it is in.
        return clock.tasks > 0 and clock.next_listed >= clock.opening_backlog and _do_task(state)
    return True


@compiled
def _do_task(state: State) -> bool:
    """While a process is acting, it can't also be asked, so a task that might ask it waits."""
    clock = state.clock
    index = clock.first_task - state.counts.stocks
    if index < 0:
        stock = state.stocks[state.ranking[clock.first_task]]
        if clock.interrupted or (clock.obeying and stock.policy == Policy.CUSTOM):
            return False
        followups.drop_first_task(state)
        stock.to_review = False
        policies.review(state, stock)
    else:
        line = state.lines[index]
        if clock.interrupted or (
            clock.obeying and (line.sequencing == Sequencing.CUSTOM or line.crew != NONE)
        ):
            return False
        followups.drop_first_task(state)
        line.to_start = False
        production.dispatch(state, index)
    return True


@inlined
def _crowded(state: State) -> bool:
    clock, counts = state.clock, state.counts
    rows = min(
        spare(state.orders),
        spare(state.tickets),
        spare(state.promises),
        spare(state.goods),
        spare(state.lots),
    )
    rows = min(rows, spare(state.jobs), spare(state.machines))
    rows = min(rows, counts.blames - clock.blames, counts.misses - clock.misses)
    rows = min(
        rows,
        min(counts.agenda - clock.agenda - clock.later, spare(state.later)) - clock.restartable,
    )
    return rows < clock.margin or (
        clock.tracing and counts.entries - clock.entries - 2 * clock.restartable < clock.margin
    )


@inlined
def _run(state: State) -> int:
    clock = state.clock
    while clock.day_end <= clock.now:
        close_day(state)
    for _ in range(STEPS_BETWEEN_BREATHERS):
        if _crowded(state):
            return Status.CROWDED.value
        if _follow_up(state):
            continue
        if clock.tasks > 0 and clock.next_listed >= clock.opening_backlog:
            clock.upcoming, clock.interrupted = clock.moment, True
            return Status.PAUSED.value
        if clock.next_arrival == clock.arrivals and clock.window_end < clock.horizon:
            return arrivals.draw_window(state)
        next_event = next_order = clock.horizon << PHASE_BITS
        if clock.next_arrival < clock.arrivals:
            next_order = agenda.moment_of(
                arrivals.tick_at(state, clock.next_arrival), Phase.ORDER.value
            )
        if clock.agenda == 0:
            agenda.open_next_slot(state)
        if clock.agenda > 0:
            next_event = state.agenda[0].moment
        clock.upcoming = min(next_event, next_order)
        if clock.upcoming >= clock.until or clock.events >= clock.event_limit or clock.notices > 0:
            return Status.PAUSED.value
        while clock.day_end <= clock.upcoming >> PHASE_BITS:
            close_day(state)
        if next_event < next_order:
            _handle_event(state)
        else:
            customers.take_orders(
                state, min(next_event + 1, clock.until, clock.day_end << PHASE_BITS)
            )
    return Status.BREATHER.value


def _entry() -> Callable[[Any], int]:
    # Numba's cache notices edits to this file alone, but its key includes whatever the function closes over.
    package = Path(__file__).parents[1]
    sources = [
        *sorted(package.glob("kernel/**/*.py")),
        package / "clock.py",
        package / "distributions/quantiles.py",
    ]
    digest = int(
        hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:15], 16
    )

    def advance(handle: Any) -> int:
        return _run(attach(handle)) if digest >= 0 else 0

    return entry_point(advance)


advance = _entry()
