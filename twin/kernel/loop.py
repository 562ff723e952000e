"""The kernel's one entry point: does what Python asks, then runs events until it must return."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from twin.clock import NEVER
from twin.kernel import (
    agenda,
    arrivals,
    calendars,
    closures,
    commands,
    customers,
    deadlines,
    docks,
    followups,
    fulfilment,
    instant_supply,
    lookahead,
    machines,
    modes,
    output_limits,
    policies,
    production,
    rerouting,
    serving,
    shipments,
    shipping,
    standing,
    stocks,
    suppliers,
    transport,
    weeks,
)
from twin.kernel.addresses import attach
from twin.kernel.codes import PHASE_BITS, Due, Phase, Sequencing, Status, Task
from twin.kernel.compiler import compiled, entry_point, inlined
from twin.kernel.containers import spare
from twin.kernel.levels import close_day
from twin.kernel.records import State, StockState, Turn
from twin.kernel.storage import NONE

STEPS_PER_CALL = 200_000
"""Python can't act on Ctrl-C until the kernel returns."""


@compiled
def _handle_event(state: State) -> None:
    """Takes the first event off the agenda. One whose stamp is out of date does nothing."""
    clock = state.clock
    event = state.agenda[0]
    kind = event.kind
    subject = event.subject
    stamp = event.stamp
    clock.moment = event.moment
    clock.now = event.moment >> PHASE_BITS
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
        if agenda.is_waiting(state, subject, stamp):
            _pass_deadline(state, kind, subject)
    else:
        _handle_rarer_event(state, kind, subject, stamp)


@inlined
def _pass_deadline(state: State, kind: int, index: int) -> None:
    if kind == Due.PATIENCE_END:
        deadlines.end_patience(state, index)
    elif kind == Due.ORDER_DUE:
        deadlines.pass_due_moment(state, index)
    else:
        standing.wake(state, index)


@compiled
def _handle_rarer_event(state: State, kind: int, subject: int, stamp: int) -> None:
    if kind == Due.LOADING and state.lanes[subject].chooses:
        modes.choose_modes(state, subject)
    elif kind == Due.LOADING:
        docks.try_to_load(state, subject)
    elif kind == Due.WAIT_END:
        docks.call_to_load(state, subject)
    elif kind == Due.VEHICLE_BACK:
        docks.vehicle_back(state, subject, stamp)
    elif kind == Due.REVIEW:
        policies.review_cycle(state, subject)
    elif kind == Due.NEW_POLICY:
        followups.call_to_review(state, subject)
    elif kind == Due.SHARED_COST:
        shipments.spread_cost(state, shipments.shipment_of(state, state.routes[subject]))
    elif kind == Due.DELIVERY_DUE:
        fulfilment.pass_delivery_deadline(state, state.order_lines[subject], stamp)
    elif kind == Due.CALENDAR:
        calendars.flip(state, subject)
    elif kind == Due.NEW_THROUGHPUT:
        shipping.renew_throughput(state, subject)
    elif kind == Due.OUTPUT_DAY_END:
        output_limits.end_day(state, subject)
    elif kind == Due.NEW_OUTPUT:
        output_limits.begin_day(state, subject)
    elif kind == Due.OPEN_ORDER:
        suppliers.resume_open_order(state, subject)
    elif kind == Due.PLAN:
        commands.release_next(state)
    elif kind == Due.SUPPLIER_TURN_END and state.supplies[subject].stamp == stamp:
        suppliers.end_turn(state, state.supplies[subject])
    elif kind == Due.SWITCH and state.routes[subject].shut_stamp == stamp:
        closures.bypass(state, state.routes[subject])
    elif kind == Due.EXPIRY and state.stocks[subject].next_expiry == stamp:
        stocks.expire(state, state.stocks[subject], state.clock.now)


@inlined
def _is_more_happening(state: State) -> bool:
    """Whether the next event is one with the last, so that nothing is done before it.

    The reviews of a tick are one with its customers' orders, since sites and customers compete.
    """
    clock = state.clock
    if clock.agenda == 0:
        return False
    event = state.agenda[0]
    last_moment = clock.moment
    if last_moment == agenda.moment_of(clock.now, Phase.ORDER):
        last_moment = agenda.moment_of(clock.now, Phase.REVIEW)
    return event.moment <= last_moment and event.moment < clock.until and event.kind <= Due.PLAN


@inlined
def _serve_next(state: State) -> None:
    index = followups.take_serving(state)
    if index >= 0:
        state.stocks[index].to_serve = False
        shipping.serve(state, state.stocks[index])
    else:
        state.sites[~index].to_serve = False
        shipping.wake_site(state, ~index)


@inlined
def _is_contenders_turn(state: State) -> bool:
    """The stocks that take turns wait for the rest of their tier to join them."""
    clock = state.clock
    if clock.first_contender == NONE:
        return False
    return clock.tasks == 0 or state.turns[clock.first_task].task != Task.SERVE


@inlined
def _revisit(state: State) -> None:
    """Orders move once it is known which routes this moment passes over."""
    if _is_more_happening(state):
        _handle_event(state)
    else:
        rerouting.revisit_next(state)


@inlined
def _follow_up(state: State) -> bool:
    """Does one thing that the last event set off, if there is one. None claims over the margin."""
    clock = state.clock
    if customers.has_lines_to_place(state):
        customers.place_next_line(state)
    elif clock.next_command < clock.commands:
        command = state.commands[clock.next_command]
        clock.next_command += 1
        commands.execute(state, command)
    elif clock.next_of_complete != NONE:
        serving.take_next_of_complete(state)
    elif clock.first_to_revisit != NONE:
        _revisit(state)
    elif state.loading.lane != NONE:
        docks.load_next(state)
    elif clock.servings + clock.tasks == 0 and clock.first_contender == NONE:
        return False
    elif _is_more_happening(state):
        _handle_event(state)
    elif clock.servings > 0:
        _serve_next(state)
    elif _is_contenders_turn(state):
        shipping.serve_contender(state)
    else:
        return _do_task(state)
    return True


@compiled
def _do_task(state: State) -> bool:
    """Does the first task, unless that must wait for a process."""
    clock = state.clock
    turn = state.turns[clock.first_task]
    index = turn.subject
    if _waits_for_process(state, turn):
        return False
    followups.drop_first_task(state)
    lookahead.fetch_for_tasks(state)
    if turn.task == Task.SERVE:
        state.stocks[index].to_serve_in_turn = False
        shipping.serve(state, state.stocks[index])
    elif turn.task == Task.REVIEW:
        _review(state, state.stocks[index])
    else:
        state.lines[index].to_start = False
        production.dispatch(state, index)
    return True


@inlined
def _waits_for_process(state: State, turn: Turn) -> bool:
    """Tasks wait for a process to answer. While it acts it can't be asked, but its orders ship."""
    clock = state.clock
    if not clock.executing:
        return clock.interrupted
    if turn.task == Task.SERVE:
        return False
    if turn.task == Task.REVIEW:
        return clock.interrupted or policies.is_custom(state.stocks[turn.subject])
    line = state.lines[turn.subject]
    return clock.interrupted or line.sequencing == Sequencing.CUSTOM or production.has_rivals(line)


@inlined
def _review(state: State, stock: StockState) -> None:
    if stock.supplied_at_once and stock.first_order != NONE and policies.orders_now(state, stock):
        instant_supply.owe_what_can_come(state, stock)
    stock.to_review = False
    policies.review(state, stock)
    if stock.has_stranded:
        followups.call_to_reorder(state, stock)


@inlined
def _free_rows(state: State) -> int:
    """The fewest rows that any table has free."""
    clock = state.clock
    counts = state.counts
    free_in_agenda = counts.agenda - clock.agenda - clock.later
    fewest = min(
        spare(state.orders),
        spare(state.customer_orders),
        spare(state.order_lines),
        spare(state.receipts),
        spare(state.goods),
        spare(state.lots),
        spare(state.jobs),
        spare(state.machines),
        counts.blames - clock.blames,
        counts.misses - clock.misses,
        min(free_in_agenda, spare(state.later)) - clock.restartable,
    )
    if clock.tracing:
        # One step may fill all that is free of the trace beyond the margin.
        free_in_trace = counts.entries - clock.entries - 2 * clock.restartable
        fewest = min(fewest, free_in_trace, clock.margin)
    return fewest


@inlined
def _next_order_moment(state: State) -> int:
    clock = state.clock
    if clock.next_arrival < clock.arrivals:
        return agenda.moment_of(arrivals.tick_at(state, clock.next_arrival), Phase.ORDER)
    return clock.horizon << PHASE_BITS


@inlined
def _next_event_moment(state: State) -> int:
    clock = state.clock
    if clock.agenda == 0:
        agenda.open_next_slot(state)
    if clock.agenda > 0:
        return state.agenda[0].moment
    return clock.horizon << PHASE_BITS


@inlined
def _take_orders(state: State, next_event: int) -> bool:
    """Takes the customers' orders before the next event. False if they need more room."""
    clock = state.clock
    tick = next_event >> PHASE_BITS
    is_review = next_event == agenda.moment_of(tick, Phase.REVIEW)
    limit = min(next_event + 1, clock.until, clock.day_end << PHASE_BITS)
    return customers.take_orders(state, limit, tick if is_review else NEVER)


@compiled
def _close_day(state: State) -> None:
    if state.clock.day_end == state.clock.next_monday:
        weeks.begin_week(state)
    close_day(state)


@inlined
def _run(state: State) -> int:
    """Takes one step after another, and returns the Status that stopped it."""
    clock = state.clock
    while clock.day_end <= clock.now:
        _close_day(state)
    surely_free = 0
    for _ in range(STEPS_PER_CALL):
        if surely_free < clock.margin:
            surely_free = _free_rows(state)
            if surely_free < clock.margin:
                return Status.OUT_OF_ROOM.value
        surely_free -= clock.margin
        clock.steps += 1
        if _follow_up(state):
            continue
        if clock.tasks > 0:
            # It couldn't be done, so it waits for a process.
            clock.upcoming = clock.moment
            clock.interrupted = True
            return Status.PAUSED.value
        if clock.next_arrival == clock.arrivals and clock.window_end < clock.horizon:
            return arrivals.draw_window(state)
        next_order = _next_order_moment(state)
        next_event = _next_event_moment(state)
        clock.upcoming = min(next_event, next_order)
        if clock.upcoming >= clock.until or clock.events >= clock.event_limit or clock.notices > 0:
            return Status.PAUSED.value
        while clock.day_end <= clock.upcoming >> PHASE_BITS:
            _close_day(state)
        if next_event < next_order:
            _handle_event(state)
        elif not _take_orders(state, next_event):
            return Status.OUT_OF_ROOM.value
    return Status.STEP_LIMIT.value


def _digest_of_sources() -> int:
    package = Path(__file__).parents[1]
    sources = sorted(package.glob("kernel/**/*.py"))
    sources.append(package / "clock.py")
    sources.append(package / "distributions/quantiles.py")
    content = b"".join(source.read_bytes() for source in sources)
    return int(hashlib.sha256(content).hexdigest()[:15], 16)


def _entry() -> Callable[[Any], int]:
    # Numba's cache notices edits to this file alone, but its key includes what is closed over.
    digest = _digest_of_sources()

    def advance(handle: Any) -> int:
        return _run(attach(handle)) if digest >= 0 else 0

    return entry_point(advance)


advance = _entry()
