"""Traces units that missed their due moment up the chain, to what held them.

At each stock, the part of the shortfall that expired or destroyed units would have covered goes to
that loss, and the part that late supply would have covered passes to whatever holds that supply.
The rest stays: the stock's policy didn't allow for the supply's ordinary time.
"""

import numpy as np

from twin.kernel.codes import Cause, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import area_until
from twin.kernel.quantities import unreserved
from twin.kernel.reasons import (
    UPSTREAM,
    cause_of,
    on_lane,
    reason,
    reason_at,
    resource_of,
    stock_of,
)
from twin.kernel.receipts import late_share, shortfall
from twin.kernel.records import (
    Blame,
    LineState,
    Route,
    Routing,
    ScheduledReceipt,
    State,
    StockState,
)
from twin.kernel.storage import NONE
from twin.kernel.throughput import throughput_cause

MAX_TIERS = 24


@inlined
def as_component(why: int, component: int) -> int:
    """To the job that waits for it, a component that is stocked too low is a missing component."""
    if why == reason_at(Cause.POLICY, component):
        return reason_at(Cause.COMPONENT, component)
    return why


@inlined
def _holdup_on_dock(state: State, route: Route) -> int:
    lane = state.lanes[route.lane]
    if lane.throttled:
        return reason_at(throughput_cause(state, state.stocks[route.source]), route.source)
    is_disrupted = lane.fleet != NONE and state.fleets[lane.fleet].disrupted
    cause = Cause.DISRUPTION if is_disrupted else Cause.TRANSPORT
    return reason(cause, route.source, on_lane(route.lane))


@compiled
def holdup_on_route(state: State, route: Route, stage: int) -> int:
    """Why an order on the route, at this stage, is waiting."""
    source = state.stocks[route.source]
    if route.shut:
        lane = NONE if source.shut else on_lane(route.lane)
        return reason(Cause.DISRUPTION, route.source, lane)
    if stage == Stage.ON_DOCK:
        return _holdup_on_dock(state, route)
    if stage != Stage.AT_SOURCE:
        is_disrupted = state.supplies[source.supply].disrupted
        return reason_at(Cause.DISRUPTION if is_disrupted else Cause.SUPPLIER, route.source)
    if source.stalled and unreserved(source) > 0:
        return source.reason
    if source.supply != NONE:
        return reason_at(Cause.SUPPLIER, route.source)
    return reason_at(UPSTREAM, route.source)


@compiled
def holdup_at_gate(stock: StockState) -> int:
    """Why goods that have arrived are not let in."""
    cause = Cause.DISRUPTION if stock.shut else Cause.TRANSPORT
    return reason_at(cause, stock.number)


@compiled
def holdup_in_production(
    state: State, receipt: ScheduledReceipt, routing: Routing, delay: float
) -> int:
    """Why a job is late: a disruption, a component that was most of the delay, or else its line."""
    if routing.speed < 1 or state.lines[routing.line].speed == 0:
        return reason(Cause.DISRUPTION, routing.stock, routing.line)
    planning = state.routings[receipt.way]
    starved = area_until(planning.starved, state.clock.now) - receipt.starved_before
    if starved > delay / 2:
        if planning.short_of == NONE:
            return planning.starved_by
        return reason(UPSTREAM, planning.short_of, routing.line)
    return _holdup_on_line(state, routing, delay)


@inlined
def _holdup_on_line(state: State, routing: Routing, delay: float) -> int:
    """The line's largest loss of time, if its losses were most of the delay; else its capacity."""
    line = state.lines[routing.line]
    setup, repair, starved, unstaffed, disrupted = _time_lost(line, state.clock.now)
    losses = setup + repair + starved + unstaffed + disrupted
    worst = max(setup, repair, starved, unstaffed, disrupted)
    machines = line.machines if line.machines < np.inf else 1.0
    work_behind = delay * machines * line.open_share + line.lost_work
    if 2 * losses <= work_behind:
        cause = Cause.LINE_CAPACITY
    elif worst == starved and line.starved_by > 0:
        return line.starved_by
    elif worst == disrupted or (worst == unstaffed and state.crews[line.crew].weakened):
        cause = Cause.DISRUPTION
    elif worst == setup:
        cause = Cause.CHANGEOVER
    elif worst == repair:
        cause = Cause.BREAKDOWN
    else:
        cause = Cause.CREW
    return reason(cause, routing.stock, routing.line)


@inlined
def _time_lost(line: LineState, now: int) -> tuple[float, float, float, float, float]:
    """The machine time lost to each hindrance since the line last had time to spare."""
    times = line.times
    before = line.before
    rates = line.rates
    elapsed = now - line.since
    setup = times.setup - before.setup + rates.setup * elapsed
    repair = times.repair - before.repair + rates.repair * elapsed
    starved = times.starved - before.starved + rates.starved * elapsed
    unstaffed = times.unstaffed - before.unstaffed + rates.unstaffed * elapsed
    disrupted = times.halted + times.slowed - before.halted - before.slowed
    disrupted += (rates.halted + rates.slowed) * elapsed
    return setup, repair, starved, unstaffed, disrupted


@compiled
def _holdup(state: State, receipt: ScheduledReceipt) -> int:
    """What holds the supply now, unless something earlier held it longer."""
    now = state.clock.now
    stage = receipt.stage
    if stage == Stage.IN_PRODUCTION:
        if receipt.held > 0:
            routing = state.routings[receipt.way]
            return holdup_in_production(state, receipt, routing, now - receipt.expected)
    elif stage == Stage.LEAD_TIME:
        route = state.routes[receipt.way]
        if route.shut:
            return holdup_on_route(state, route, stage)
    elif stage != Stage.MOVING and now - receipt.since >= receipt.longest:
        if stage == Stage.AT_GATE:
            return holdup_at_gate(state.stocks[receipt.stock])
        return holdup_on_route(state, state.routes[receipt.way], stage)
    return receipt.reason


@compiled
def blame(state: State, why: int, units: float, lost: bool) -> None:
    """Books missed units to their causes, going upstream for as long as a stock was short."""
    for _ in range(MAX_TIERS):
        if cause_of(why) != UPSTREAM or units == 0:
            break
        stock = state.stocks[stock_of(why)]
        own_cause = Cause.POLICY if resource_of(why) == NONE else Cause.COMPONENT
        share_late = 0.0
        lost_before = stock.all_lost
        if stock.first_receipt != NONE:
            receipt = state.receipts[stock.first_receipt]
            share_late = late_share(state, stock, receipt)
            lost_before = receipt.lost_before
            why = _holdup(state, receipt)
        missing = max(shortfall(stock, lost_before), units)
        written_off = units * min(stock.loss / missing, 1.0)
        if stock.first_receipt == NONE and lost:
            stock.loss -= written_off
        passed_on = min(units * share_late, units - written_off)
        staying = units - written_off - passed_on
        _book(state, stock.loss_reason, written_off, lost)
        _book(state, reason_at(own_cause, stock.number), staying, lost)
        units = passed_on
    if cause_of(why) == UPSTREAM:
        why = reason(Cause.POLICY, stock_of(why), resource_of(why))
    _book(state, why, units, lost)


@compiled
def _book(state: State, why: int, units: float, lost: bool) -> None:
    if units <= 0:
        return
    stock = state.stocks[stock_of(why)]
    if lost and Cause.LINE_CAPACITY <= cause_of(why) <= Cause.CREW:
        line = state.lines[resource_of(why)]
        _add_lost_work(line, state.routings[stock.first_routing], units)
    _row_of_blame(state, stock, why).units += units


@inlined
def _row_of_blame(state: State, stock: StockState, why: int) -> Blame:
    """This month's row for the reason, which is added if there is none."""
    month = state.months[state.clock.day]
    index = stock.last_blame
    while index != NONE and state.blames[index].month == month:
        if state.blames[index].reason == why:
            return state.blames[index]
        index = state.blames[index].earlier
    row = state.blames[state.clock.blames]
    row.reason = why
    row.month = month
    row.units = 0.0
    row.earlier = stock.last_blame
    stock.last_blame = state.clock.blames
    state.clock.blames += 1
    return row


@inlined
def _add_lost_work(line: LineState, routing: Routing, units: float) -> None:
    """Lost sales never reach the line's queue, yet they are work that it couldn't do."""
    if routing.started > 0:
        line.lost_work += units * routing.worked / routing.started
