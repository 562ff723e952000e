"""A stock's gross requirements and scheduled receipts, by the buckets of its Schedule.

They go to `gross`, `arriving` and `impatient`, which hold one stock's at a time. What is earlier
than the first bucket falls in that. `since` is the first tick whose orders are still to come.
"""

from twin.clock import DAY
from twin.kernel.bookings import booking_of, pass_days
from twin.kernel.codes import Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import following
from twin.kernel.demand_curves import units_before
from twin.kernel.forecasts import factors_at
from twin.kernel.learning import learnt_level
from twin.kernel.records import (
    DemandCurve,
    Schedule,
    ScheduledReceipt,
    State,
    StockState,
)
from twin.kernel.storage import NONE, KernelTable
from twin.kernel.working_days import calendar_time_from


@inlined
def bucket_of(schedule: Schedule, tick: int) -> int:
    """The bucket that a tick falls in."""
    return max(tick - schedule.origin, 0) // schedule.bucket


@inlined
def clear(cells: KernelTable[float], first: int, end: int) -> None:
    """Sets a span of cells to 0."""
    for place in range(first, end):
        cells[place] = 0.0


@inlined
def _end(schedule: Schedule) -> int:
    return schedule.origin + schedule.buckets * schedule.bucket


@inlined
def _add(cells: KernelTable[float], schedule: Schedule, tick: int, units: float) -> None:
    if tick < _end(schedule):
        cells[bucket_of(schedule, tick)] += units


@inlined
def planned_arrival(state: State, schedule: Schedule, placed: int) -> int:
    """When an order that is placed at a tick should come, by the planned lead time."""
    arrival = placed + schedule.lead_time
    if schedule.supply != NONE:
        supply = state.supplies[schedule.supply]
        arrival += calendar_time_from(state, supply, placed, schedule.work) - schedule.work
    return arrival


@compiled
def gather_requirements(state: State, stock: StockState, since: int) -> None:
    """The orders still to come: of its customers, the plan and the stocks that it supplies."""
    schedule = state.schedules[stock.number]
    clear(state.gross, 0, schedule.buckets)
    _add_customers(state, schedule, state.gross, since, False)
    for index in range(schedule.first_buyer, schedule.end_buyer):
        buyer = state.buyers[index]
        _add_planned_orders(state, schedule, state.schedules[buyer.stock], buyer.units)


@compiled
def gather_impatient(state: State, stock: StockState, since: int, buckets: int) -> None:
    """For so many buckets, what falls due in each of the orders that are lost if they are late."""
    schedule = state.schedules[stock.number]
    all_buckets = schedule.buckets
    schedule.buckets = buckets
    clear(state.impatient, 0, buckets)
    _add_customers(state, schedule, state.impatient, since, True)
    if schedule.first_booking != NONE:
        state.impatient[0] += schedule.overdue
        end_day = min(_end(schedule) // DAY + 1, state.clock.booking_days)
        for day in range(schedule.next_day, end_day):
            _add(state.impatient, schedule, day * DAY, booking_of(state, schedule, day).impatient)
    schedule.buckets = all_buckets


@inlined
def _add_planned_orders(state: State, schedule: Schedule, buyer: Schedule, units: float) -> None:
    orders = buyer.first_order
    if buyer.period == schedule.bucket and buyer.first_review >= schedule.origin:
        first = bucket_of(schedule, buyer.first_review)
        for order in range(min(buyer.orders, schedule.buckets - first)):
            state.gross[first + order] += units * state.planned_orders[orders + order]
        return
    for order in range(buyer.orders):
        planned = state.planned_orders[orders + order]
        if planned > 0:
            _add(state.gross, schedule, buyer.first_review + order * buyer.period, units * planned)


@compiled
def _add_customers(
    state: State, schedule: Schedule, cells: KernelTable[float], since: int, only_impatient: bool
) -> None:
    index = schedule.first_source
    while index < schedule.end_source:
        source = state.demand_sources[index]
        if source.is_impatient or not only_impatient:
            wait = source.due_in if only_impatient else source.wait
            _add_expected(state, schedule, cells, index, since, wait)
        index += source.alike

    while schedule.next_need < schedule.end_need:
        if state.known_needs[schedule.next_need].needed >= since:
            break
        schedule.next_need += 1
    for index in range(schedule.next_need, schedule.end_need):
        need = state.known_needs[index]
        if need.needed >= _end(schedule):
            break
        if need.placed >= since and need.units > 0 and (need.is_impatient or not only_impatient):
            _add(cells, schedule, need.due if only_impatient else need.needed, need.units)


@inlined
def _add_expected(
    state: State, schedule: Schedule, cells: KernelTable[float], first: int, since: int, wait: int
) -> None:
    """Adds the like sources from `first` on, for as long at a time as no factor changes."""
    source = state.demand_sources[first]
    curve = state.demand_curves[source.curve]
    last = _end(schedule) - wait
    if source.forecaster == NONE:
        _add_curve(state, schedule, cells, curve, wait, source.scale, since, last)
        return
    for index in range(first, first + source.alike):
        learnt_level(state, state.forecasters[state.demand_sources[index].forecaster], since)
    start = since
    while start < last:
        scale = 0.0
        end = last
        for index in range(first, first + source.alike):
            each = state.demand_sources[index]
            forecaster = state.forecasters[each.forecaster]
            factor, _, until = factors_at(state, forecaster, state.clock.now + 1, start)
            scale += each.scale * factor
            end = min(end, until)
        _add_curve(state, schedule, cells, curve, wait, scale, start, end)
        start = end


@compiled
def _add_curve(
    state: State,
    schedule: Schedule,
    cells: KernelTable[float],
    curve: DemandCurve,
    wait: int,
    scale: float,
    start: int,
    end: int,
) -> None:
    """Adds the orders that are placed from one tick until before another, a `wait` later."""
    if start >= end:
        return
    first = bucket_of(schedule, start + wait)
    last = bucket_of(schedule, end - 1 + wait)
    edge = schedule.origin - wait + (first + 1) * schedule.bucket
    counted = units_before(state, curve, start)
    bucket = first
    while bucket < last:
        so_far = units_before(state, curve, edge + (bucket - first) * schedule.bucket)
        cells[bucket] += scale * (so_far - counted)
        counted = so_far
        bucket += 1
        if bucket == first + 1 and curve.step == schedule.bucket and edge >= curve.origin:
            bucket = _add_steps(state, cells, curve, scale, edge, bucket, last)
            counted = units_before(state, curve, edge + (bucket - first - 1) * schedule.bucket)
    cells[last] += scale * (units_before(state, curve, end) - counted)


@inlined
def _add_steps(
    state: State,
    cells: KernelTable[float],
    curve: DemandCurve,
    scale: float,
    start: int,
    first: int,
    end: int,
) -> int:
    """The quick way for buckets as long as the curve's steps, the first of which begins at `start`.

    Returns the bucket after the last that the curve reaches.
    """
    step, into_step = divmod(start - curve.origin, curve.step)
    later_part = into_step / curve.step
    if curve.is_steady:
        later_part = 1.0 if into_step > 0 else 0.0
    count = max(min(end - first, curve.count - step), 0)
    place = curve.first + step
    for offset in range(count):
        middle = state.curve_units[place + offset + 1]
        earlier = middle - state.curve_units[place + offset]
        later = state.curve_units[place + offset + 2] - middle
        cells[first + offset] += scale * (earlier + later_part * (later - earlier))
    return first + count


@compiled
def gather_commitments(state: State, stock: StockState, since: int) -> None:
    """Adds what the stock owes to the gross requirements, and fills in its scheduled receipts."""
    schedule = state.schedules[stock.number]
    owed = stock.on_hand.amount + stock.on_order - stock.position
    if schedule.first_booking != NONE:
        pass_days(state, schedule)
        owed -= schedule.booked
        end_day = min(_end(schedule) // DAY + 1, schedule.end_day)
        for day in range(schedule.next_day, end_day):
            booking = booking_of(state, schedule, day)
            _add(state.gross, schedule, booking.needed_at, booking.needed)
    for index in range(schedule.first_transfer, schedule.end_transfer):
        row = state.pipeline[state.open_transfers[index]]
        if row.mean_departure > state.clock.now:
            owed -= row.at_origin
            _add(state.gross, schedule, row.mean_departure, row.at_origin)
    state.gross[0] += owed

    clear(state.arriving, 0, schedule.buckets)
    index = stock.first_receipt
    while index != NONE:
        receipt = state.receipts[index]
        _add(state.arriving, schedule, _expected_at(state, schedule, receipt), receipt.units)
        index = following(state.receipts, stock.first_receipt, index)
    for index in range(schedule.next_need, schedule.end_need):
        need = state.known_needs[index]
        if need.needed >= _end(schedule):
            break
        if need.units < 0 and need.placed >= since:
            _add(state.arriving, schedule, need.needed, -need.units)


@inlined
def _expected_at(state: State, schedule: Schedule, receipt: ScheduledReceipt) -> int:
    """By mean times, since the receipt's own `expected` holds draws that nobody has seen.

    No order is dated later than the plan had it, or it would be placed again.
    """
    if receipt.pipeline_row != NONE:
        return state.pipeline[receipt.pipeline_row].mean_arrival
    as_planned = planned_arrival(state, schedule, receipt.placed)
    is_made = receipt.stage == Stage.IN_PRODUCTION or receipt.stage == Stage.BY_PRODUCT
    if is_made or receipt.way == NONE or schedule.supply != NONE:
        return as_planned
    return min(as_planned, receipt.placed + int(state.routes[receipt.way].mean_lead_time + 0.5))
