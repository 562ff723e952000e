"""A stock's gross requirements and scheduled receipts, by the buckets of its Schedule.

They go to `gross`, `arriving` and `impatient`, which hold one stock's at a time. What is earlier
than the first bucket falls in that. `since` is the first tick whose orders are still to come.
"""

from twin.clock import DAY
from twin.kernel.bookings import pass_days
from twin.kernel.codes import Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import following
from twin.kernel.demand_curves import units_at, units_before
from twin.kernel.forecasts import factors_at
from twin.kernel.learning import learnt_level
from twin.kernel.records import DemandSource, Schedule, ScheduledReceipt, State, StockState
from twin.kernel.storage import NONE, KernelTable
from twin.kernel.working_days import calendar_time_from


@inlined
def bucket_of(schedule: Schedule, tick: int) -> int:
    """The bucket that a tick falls in."""
    return max(tick - schedule.origin, 0) // schedule.bucket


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
    for bucket in range(schedule.buckets):
        state.gross[bucket] = 0.0
    _add_customers(state, schedule, state.gross, since, False)
    for index in range(schedule.first_buyer, schedule.end_buyer):
        buyer = state.buyers[index]
        _add_planned_orders(state, schedule, state.schedules[buyer.stock], buyer.units)


@compiled
def gather_impatient(state: State, stock: StockState, since: int) -> None:
    """The part of the gross requirements that is lost if it can't ship in time."""
    schedule = state.schedules[stock.number]
    for bucket in range(schedule.buckets):
        state.impatient[bucket] = state.gross[bucket] if schedule.is_all_impatient else 0.0
    if not schedule.is_all_impatient:
        _add_customers(state, schedule, state.impatient, since, True)


@inlined
def _add_planned_orders(state: State, schedule: Schedule, buyer: Schedule, units: float) -> None:
    if buyer.period == schedule.bucket and buyer.first_review >= schedule.origin:
        first = bucket_of(schedule, buyer.first_review)
        for order in range(min(buyer.orders, schedule.buckets - first)):
            state.gross[first + order] += units * state.planned_orders[buyer.first_order + order]
        return
    for order in range(buyer.orders):
        planned = state.planned_orders[buyer.first_order + order]
        _add(state.gross, schedule, buyer.first_review + order * buyer.period, units * planned)


@compiled
def _add_customers(
    state: State, schedule: Schedule, cells: KernelTable[float], since: int, only_impatient: bool
) -> None:
    for index in range(schedule.first_source, schedule.end_source):
        source = state.demand_sources[index]
        if source.is_impatient or not only_impatient:
            _add_expected(state, schedule, cells, source, since)

    while schedule.next_need < schedule.end_need:
        if state.known_needs[schedule.next_need].needed >= since:
            break
        schedule.next_need += 1
    for index in range(schedule.next_need, schedule.end_need):
        need = state.known_needs[index]
        if need.needed >= _end(schedule):
            break
        if need.placed >= since and (need.is_impatient or not only_impatient):
            cells[bucket_of(schedule, need.needed)] += need.units


@inlined
def _add_expected(
    state: State, schedule: Schedule, cells: KernelTable[float], source: DemandSource, since: int
) -> None:
    last = _end(schedule) - source.wait
    if source.forecaster == NONE:
        _add_curve(state, schedule, cells, source, source.scale, since, last)
        return
    forecaster = state.forecasters[source.forecaster]
    learnt_level(state, forecaster, since)
    start = since
    while start < last:
        factor, _, end = factors_at(state, forecaster, max(since, state.clock.now + 1), start)
        _add_curve(state, schedule, cells, source, source.scale * factor, start, min(end, last))
        start = end


@compiled
def _add_curve(
    state: State,
    schedule: Schedule,
    cells: KernelTable[float],
    source: DemandSource,
    scale: float,
    start: int,
    end: int,
) -> None:
    """Adds the orders that are placed from one tick until before another."""
    if start >= end:
        return
    curve = state.demand_curves[source.curve]
    first = bucket_of(schedule, start + source.wait)
    last = bucket_of(schedule, end - 1 + source.wait)
    edge = schedule.origin - source.wait + (first + 1) * schedule.bucket
    counted = units_before(state, curve, start)
    # The same as `units_before`, without a division for each bucket.
    steps = (edge - curve.origin) / curve.step
    stride = schedule.bucket / curve.step
    for bucket in range(first, last):
        if curve.is_steady:
            so_far = units_before(state, curve, edge + (bucket - first) * schedule.bucket)
        else:
            so_far = units_at(state, curve, steps + (bucket - first) * stride)
        cells[bucket] += scale * (so_far - counted)
        counted = so_far
    cells[last] += scale * (units_before(state, curve, end) - counted)


@compiled
def gather_commitments(state: State, stock: StockState) -> None:
    """Adds what the stock owes to the gross requirements, and fills in its scheduled receipts."""
    schedule = state.schedules[stock.number]
    owed = stock.on_hand.amount + stock.on_order - stock.position
    if schedule.first_booking != NONE:
        pass_days(state, schedule)
        owed -= schedule.booked
        end_day = min(_end(schedule) // DAY + 1, state.clock.booking_days - 1)
        for day in range(schedule.next_day, end_day):
            _add(state.gross, schedule, day * DAY, state.bookings[schedule.first_booking + day])
    for index in range(schedule.first_transfer, schedule.end_transfer):
        row = state.pipeline[state.open_transfers[index]]
        if row.mean_departure > state.clock.now:
            owed -= row.at_origin
            _add(state.gross, schedule, row.mean_departure, row.at_origin)
    state.gross[0] += owed

    for bucket in range(schedule.buckets):
        state.arriving[bucket] = 0.0
    index = stock.first_receipt
    while index != NONE:
        receipt = state.receipts[index]
        _add(state.arriving, schedule, _expected_at(state, schedule, receipt), receipt.units)
        index = following(state.receipts, stock.first_receipt, index)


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
