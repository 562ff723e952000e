"""Traces units that missed their due moment up the chain, to what held them.

At each stock, the part of the shortfall that expired or destroyed units would have covered goes to
that loss, and the part that late supply would have covered passes to whatever holds that supply.
The rest stays: the stock's policy didn't allow for the supply's ordinary time.
"""

from twin.kernel.codes import Cause, Lottery, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.component_causes import (
    count_branches,
    is_fork,
    mark_short_components,
    reason_of_branch,
)
from twin.kernel.handovers import (
    awaited_receipt,
    earlier_step,
    last_needed,
    planned_batch,
    waiting_job,
)
from twin.kernel.levels import area_until
from twin.kernel.line_causes import fault_of, holdup_on_lines, is_disrupted
from twin.kernel.lottery import draw_place, made_product
from twin.kernel.quantities import unreserved
from twin.kernel.reasons import (
    COMPONENTS_SHORT,
    SEVERAL_LINES,
    SHORT_COMPONENT,
    UPSTREAM,
    cause_of,
    on_lane,
    reason,
    reason_at,
    resource_of,
    stock_of,
)
from twin.kernel.receipts import late_share, overdue_share, shortfall
from twin.kernel.records import LineGroup, Route, Routing, ScheduledReceipt, State, StockState
from twin.kernel.storage import NONE
from twin.kernel.throughput import throughput_cause

MAX_TIERS = 24
MAX_BRANCHES = 8
"""The most components that one miss is traced through. Beyond that, they are drawn."""


@inlined
def _holdup_on_dock(state: State, route: Route) -> int:
    lane = state.lanes[route.lane]
    if lane.throttled:
        return reason_at(throughput_cause(state, state.stocks[route.source]), route.source)
    is_struck = lane.fleet != NONE and state.fleets[lane.fleet].disrupted
    # Only a mode that is shut keeps goods from choosing.
    cause = Cause.DISRUPTION if is_struck or lane.chooses else Cause.TRANSPORT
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
        is_struck = state.supplies[source.supply].disrupted
        return reason_at(Cause.DISRUPTION if is_struck else Cause.SUPPLIER, route.source)
    return reason_at(_cause_at_source(state, source), route.source)


@inlined
def _cause_at_source(state: State, source: StockState) -> int:
    has_goods = unreserved(source) > 0
    is_closed = not state.calendars[source.calendar].is_open
    if has_goods and source.stalled and not is_closed:
        return throughput_cause(state, source)
    if source.supply != NONE:
        return Cause.SUPPLIER.value
    return Cause.TRANSPORT.value if has_goods and is_closed else UPSTREAM


@compiled
def holdup_at_gate(stock: StockState) -> int:
    """Why goods that have arrived are not let in."""
    cause = Cause.DISRUPTION if stock.shut else Cause.TRANSPORT
    return reason_at(cause, stock.number)


@compiled
def holdup_in_production(state: State, receipt: ScheduledReceipt, delay: float) -> int:
    """Why a job is late: a disruption, components that were most of the delay, or its lines."""
    stock = state.stocks[receipt.stock]
    made = made_product(state, stock)
    first, end = _routings_to_blame(state.groups[receipt.group], receipt, delay)
    starved = area_until(made.starved, state.clock.now) - receipt.starved_before
    if starved <= delay / 2 or _are_all_disrupted(state, first, end):
        return holdup_on_lines(state, stock, first, end, delay)
    if made.routings_short == 0:
        return made.starved_by
    mark_short_components(state, stock, made.short_batch)
    return reason_at(COMPONENTS_SHORT, stock.number)


@inlined
def _routings_to_blame(
    group: LineGroup, receipt: ScheduledReceipt, delay: float
) -> tuple[int, int]:
    """All of its group's, unless the job has been one line's for most of its delay."""
    waited_for_any = receipt.since - receipt.placed
    if receipt.way != NONE and 2 * waited_for_any <= max(delay, 0.0):
        return receipt.way, receipt.way + 1
    return group.first_routing, group.end_routing


@inlined
def _are_all_disrupted(state: State, first: int, end: int) -> bool:
    index = first
    while index < end and is_disrupted(state, state.routings[index]):
        index += 1
    return index == end


@inlined
def _holdup_of_job(state: State, receipt: ScheduledReceipt) -> int:
    if not state.routings[state.stocks[receipt.stock].first_routing].after_step:
        return holdup_in_production(state, receipt, state.clock.now - receipt.expected)
    # A receipt's place in its ring tells its row.
    index = awaited_receipt(state, state.receipts[receipt.next].previous)
    why = _holdup_at_step(state, index)
    is_on_course = why == reason_at(Cause.POLICY, state.receipts[index].stock)
    return receipt.reason if is_on_course else why


@compiled
def _holdup_at_step(state: State, index: int) -> int:
    """What holds a job at the step that its units are at, unless an earlier step held it longer."""
    receipt = state.receipts[index]
    stock = state.stocks[receipt.stock]
    wait = state.clock.now - receipt.expected
    why = receipt.reason
    longest = 0.0
    if state.routings[stock.first_routing].after_step:
        job = waiting_job(state, index)
        ready = receipt.ready
        longest = receipt.longest
        if job != NONE:
            units = planned_batch(state, state.jobs[job])
            last = last_needed(state, earlier_step(state, stock), units)
            if last != NONE and state.receipts[last].since > ready:
                ready = state.receipts[last].since
                if state.receipts[last].longest > longest:
                    why = state.receipts[last].reason
                    longest = state.receipts[last].longest
        wait = min(wait, state.clock.now - ready)
    if receipt.held == 0 or wait <= longest:
        return why
    return holdup_in_production(state, receipt, wait)


@compiled
def _holdup(state: State, receipt: ScheduledReceipt) -> int:
    """What holds the supply now, unless something earlier held it longer."""
    now = state.clock.now
    if receipt.stage == Stage.BY_PRODUCT:
        receipt = state.receipts[receipt.way]
    stage = receipt.stage
    if stage == Stage.IN_PRODUCTION:
        if receipt.held > 0:
            return _holdup_of_job(state, receipt)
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
    """Books missed units to their causes. Components that are short together get equal parts."""
    fork, units = _trace(state, why, units, lost, True)
    if units <= 0:
        return
    count = count_branches(state, fork)
    branches = min(count, MAX_BRANCHES)
    first = _draw_branch(state, fork, count)
    for branch in range(first, first + branches):
        why = reason_of_branch(state, fork, branch % count)
        _trace(state, why, units / branches, lost, False)


@inlined
def _draw_branch(state: State, fork: int, count: int) -> int:
    return draw_place(state, state.stocks[stock_of(fork)], Lottery.BLAMED_COMPONENT, count)


@compiled
def _trace(
    state: State, why: int, units: float, lost: bool, stops_at_fork: bool
) -> tuple[int, float]:
    """Books units, going upstream for as long as a stock was short.

    At a fork of several components it follows a drawn one, or returns the fork and the units left.
    """
    for _ in range(MAX_TIERS):
        if units == 0:
            break
        if is_fork(why):
            count = count_branches(state, why)
            if stops_at_fork and count > 1:
                return why, units
            why = reason_of_branch(state, why, _draw_branch(state, why, count))
        if _leads_upstream(why):
            why, units = _pass_through(state, why, units, lost)
        elif not is_fork(why):
            break
    if is_fork(why) or _leads_upstream(why):
        why = _own_reason(why)
    _book(state, why, units, lost)
    return why, 0.0


@inlined
def _leads_upstream(why: int) -> bool:
    return cause_of(why) == UPSTREAM or cause_of(why) == SHORT_COMPONENT


@inlined
def _own_reason(why: int) -> int:
    """The reason for what is traced no further than the stock named."""
    cause = Cause.POLICY if cause_of(why) == UPSTREAM else Cause.COMPONENT
    return reason_at(cause, stock_of(why))


@inlined
def _oldest_receipt(state: State, stock: StockState) -> ScheduledReceipt:
    """Where the oldest order was split among sources, a drawn one of its parts."""
    oldest = state.receipts[stock.first_receipt]
    parts = 1
    index = oldest.next
    while index != stock.first_receipt and state.receipts[index].id == oldest.id:
        parts += 1
        index = state.receipts[index].next
    for _ in range(draw_place(state, stock, Lottery.BLAMED_PART, parts)):
        oldest = state.receipts[oldest.next]
    return oldest


@inlined
def _pass_through(state: State, why: int, units: float, lost: bool) -> tuple[int, float]:
    """Books a short stock's own part. Returns what holds its supply, and the units left."""
    stock = state.stocks[stock_of(why)]
    own_reason = _own_reason(why)
    share_late = 0.0
    lost_before = stock.all_lost
    if stock.first_receipt != NONE:
        receipt = _oldest_receipt(state, stock)
        share_late = late_share(state, stock, receipt)
        lost_before = receipt.lost_before
        if share_late == 0:
            # It may be due at this very moment.
            share_late = overdue_share(state, stock, lost_before)
        if share_late > 0:
            why = _holdup(state, receipt)
    missing = max(shortfall(stock, lost_before), units)
    written_off = units * min(stock.loss / missing, 1.0)
    if stock.first_receipt == NONE and lost:
        stock.loss -= written_off
    passed_on = min(units * share_late, units - written_off)
    _book(state, stock.loss_reason, written_off, lost)
    _book(state, own_reason, units - written_off - passed_on, lost)
    return why, passed_on


@compiled
def _book(state: State, why: int, units: float, lost: bool) -> None:
    if units <= 0:
        return
    stock = state.stocks[stock_of(why)]
    resource = resource_of(why)
    if resource <= NONE:
        stock.last_blame = _add_blame(state, stock.last_blame, why, units)
        return
    for index in range(stock.first_routing, stock.end_routing):
        routing = state.routings[index]
        if cause_of(why) == SEVERAL_LINES:
            share = fault_of(state, index, resource).share
            _book_on_line(state, routing, resource, units * share, lost)
        elif routing.line == resource:
            _book_on_line(state, routing, cause_of(why), units, lost)


@compiled
def _book_on_line(state: State, routing: Routing, cause: int, units: float, lost: bool) -> None:
    if units <= 0:
        return
    why = reason(cause, routing.stock, routing.line)
    routing.last_blame = _add_blame(state, routing.last_blame, why, units)
    if lost and cause != Cause.DISRUPTION and routing.started > 0:
        # Lost sales never reach the line's queue, yet they are work that it couldn't do.
        state.lines[routing.line].lost_work += units * routing.worked / routing.started


@inlined
def _add_blame(state: State, last: int, why: int, units: float) -> int:
    """Adds to this month's row for the reason, in the chain from `last`. Returns its new last."""
    month = state.months[state.clock.day]
    index = last
    while index != NONE and state.blames[index].month == month:
        if state.blames[index].reason == why:
            state.blames[index].units += units
            return last
        index = state.blames[index].earlier
    index = state.clock.blames
    state.clock.blames += 1
    row = state.blames[index]
    row.reason = why
    row.month = month
    row.units = units
    row.earlier = last
    return index
