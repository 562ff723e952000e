"""Traces units that missed their due moment up the chain, to what held them.

At each stock, the part of the shortfall that expired or destroyed units would have covered goes to that loss, and the
part that late supply would have covered passes to whatever holds that supply. The rest stays:
the stock's policy didn't allow for the supply's ordinary time.
"""

import numpy as np

from twin.kernel.codes import Cause, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import area_until
from twin.kernel.promises import late_share, shortfall
from twin.kernel.records import Line, Promise, Route, Routing, State, Stock
from twin.kernel.stocks import on_lane, reason, unreserved
from twin.kernel.storage import NONE
from twin.kernel.throughput import throughput_cause

MAX_TIERS = 24
UPSTREAM = 255
"""In place of a cause: the stock named is itself short, so look there."""


@inlined
def as_component(why: int, component: int) -> int:
    """To the job that waits for it, a component that is stocked too low is a missing component."""
    too_low = why == reason(Cause.POLICY.value, component, NONE)
    return reason(Cause.COMPONENT.value, component, NONE) if too_low else why


@compiled
def holdup_on_route(state: State, route: Route, stage: int) -> int:
    source = state.stocks[route.source]
    cause, lane = UPSTREAM, NONE
    if route.shut:
        cause, lane = Cause.DISRUPTION.value, NONE if source.shut else on_lane(route.lane)
    elif stage == Stage.ON_DOCK and state.lanes[route.lane].throttled:
        cause = throughput_cause(state, source)
    elif stage == Stage.ON_DOCK:
        fleet = state.lanes[route.lane].fleet
        disrupted = fleet != NONE and state.fleets[fleet].disrupted
        cause, lane = (
            Cause.DISRUPTION.value if disrupted else Cause.TRANSPORT.value,
            on_lane(route.lane),
        )
    elif stage != Stage.AT_SOURCE:
        cause = (
            Cause.DISRUPTION.value
            if state.supplies[source.supply].disrupted
            else Cause.SUPPLIER.value
        )
    elif source.stalled and unreserved(source) > 0:
        return source.reason
    elif source.supply != NONE:
        cause = Cause.SUPPLIER.value
    return reason(cause, route.source, lane)


@compiled
def holdup_at_gate(stock: Stock) -> int:
    return reason(
        Cause.DISRUPTION.value if stock.shut else Cause.TRANSPORT.value, stock.number, NONE
    )


@compiled
def holdup_in_production(state: State, promise: Promise, routing: Routing, delay: float) -> int:
    """A component, if waiting for one was most of the delay; else the line's largest loss, if its losses were."""
    now, line = state.clock.now, state.lines[routing.line]
    planning = state.routings[promise.way]
    if routing.speed < 1 or line.speed == 0:
        return reason(Cause.DISRUPTION.value, routing.stock, routing.line)
    if area_until(planning.starved, now) - promise.starved_before > delay / 2:
        if planning.lacking == NONE:
            return planning.starved_by
        return reason(UPSTREAM, planning.lacking, routing.line)
    times, before, rates, elapsed = line.times, line.before, line.rates, now - line.since
    setup = times.setup - before.setup + rates.setup * elapsed
    repair = times.repair - before.repair + rates.repair * elapsed
    starved = times.starved - before.starved + rates.starved * elapsed
    unstaffed = times.unstaffed - before.unstaffed + rates.unstaffed * elapsed
    disrupted = (
        times.halted
        + times.slowed
        - before.halted
        - before.slowed
        + (rates.halted + rates.slowed) * elapsed
    )
    worst = max(setup, repair, starved, unstaffed, disrupted)
    machines = line.machines if line.machines < np.inf else 1.0
    if (
        2 * (setup + repair + starved + unstaffed + disrupted)
        <= delay * machines * line.open_share + line.lost_work
    ):
        cause = Cause.LINE_CAPACITY.value
    elif worst == starved and line.starved_by > 0:
        return line.starved_by
    elif worst == disrupted or (worst == unstaffed and state.crews[line.crew].weakened):
        cause = Cause.DISRUPTION.value
    else:
        cause = (
            Cause.CHANGEOVER.value
            if worst == setup
            else Cause.BREAKDOWN.value
            if worst == repair
            else Cause.CREW.value
        )
    return reason(cause, routing.stock, routing.line)


@compiled
def _holdup(state: State, promise: Promise) -> int:
    """What holds the supply now, unless something earlier held it longer."""
    now = state.clock.now
    if promise.stage == Stage.IN_PRODUCTION:
        if promise.held > 0:
            return holdup_in_production(
                state, promise, state.routings[promise.way], now - promise.expected
            )
    elif promise.stage == Stage.LEAD_TIME:
        if state.routes[promise.way].shut:
            return holdup_on_route(state, state.routes[promise.way], promise.stage)
    elif promise.stage != Stage.MOVING and now - promise.since >= promise.longest:
        if promise.stage == Stage.AT_GATE:
            return holdup_at_gate(state.stocks[promise.stock])
        return holdup_on_route(state, state.routes[promise.way], promise.stage)
    return promise.reason


@compiled
def blame(state: State, why: int, units: float, lost: bool) -> None:
    for _ in range(MAX_TIERS):
        if why & 255 != UPSTREAM or units == 0:
            break
        stock = state.stocks[(why >> 8) & 0xFFFFFF]
        own = reason(Cause.COMPONENT.value if why >> 32 else Cause.POLICY.value, stock.number, NONE)
        share, lost_before = 0.0, stock.all_lost
        if stock.first_promise != NONE:
            promise = state.promises[stock.first_promise]
            share, lost_before, why = (
                late_share(state, stock, promise),
                promise.lost_before,
                _holdup(state, promise),
            )
        written_off = units * min(stock.loss / max(shortfall(stock, lost_before), units), 1.0)
        if stock.first_promise == NONE and lost:
            stock.loss -= written_off
        passed_on = min(units * share, units - written_off)
        _book(state, stock.loss_reason, written_off, lost)
        _book(state, own, units - written_off - passed_on, lost)
        units = passed_on
    _book(state, why - UPSTREAM if why & 255 == UPSTREAM else why, units, lost)


@compiled
def _book(state: State, why: int, units: float, lost: bool) -> None:
    if units <= 0:
        return
    stock, month = state.stocks[(why >> 8) & 0xFFFFFF], state.months[state.clock.day]
    if lost and Cause.LINE_CAPACITY.value <= why & 255 <= Cause.CREW.value:
        _add_lost_work(state.lines[(why >> 32) - 1], state.routings[stock.first_routing], units)
    index = stock.last_blame
    while (
        index != NONE and state.blames[index].month == month and state.blames[index].reason != why
    ):
        index = state.blames[index].earlier
    if index == NONE or state.blames[index].month != month:
        index = state.clock.blames
        state.clock.blames += 1
        row = state.blames[index]
        row.reason, row.month, row.units, row.earlier, stock.last_blame = (
            why,
            month,
            0.0,
            stock.last_blame,
            index,
        )
    state.blames[index].units += units


@inlined
def _add_lost_work(line: Line, routing: Routing, units: float) -> None:
    """Lost sales never reach the line's queue, yet they are work that it couldn't do."""
    if routing.started > 0:
        line.lost_work += units * routing.worked / routing.started
