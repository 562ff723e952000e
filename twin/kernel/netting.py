"""Nets one stock's requirements into planned orders, one for each of its reviews.

An order can be placed only at a review, so that is when its sources must have the goods. The
buckets last at most a day, and are laid so that one ends where each review's responsibility does.
"""

import numpy as np

from twin.clock import DAY
from twin.kernel.batches import planned_units, wanted_within
from twin.kernel.codes import PolicyCode
from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import (
    SMALLEST_ORDER,
    order_size_within,
    round_down,
    round_up,
    slack,
)
from twin.kernel.records import Schedule, State, StockState
from twin.kernel.reorder_rules import reorder_level, units_wanted
from twin.kernel.requirements import (
    bucket_of,
    gather_commitments,
    gather_impatient,
    gather_requirements,
    planned_arrival,
)
from twin.kernel.rounding import whole_down, whole_up
from twin.kernel.storage import NONE
from twin.kernel.streams import whole_ticks


@compiled
def plan_orders(state: State, stock: StockState, since: int, first: int, until: int) -> None:
    """Plans the orders of the reviews from the tick `first` until before `until`."""
    schedule = state.schedules[stock.number]
    schedule.period = stock.review_period if stock.review_period > 0 else DAY
    schedule.first_review = _next_review(state, stock, first)
    reviews = (until - schedule.first_review + schedule.period - 1) // schedule.period
    schedule.orders = 0 if stock.policy == PolicyCode.NONE else max(reviews, 0)
    if schedule.orders == 0:
        return
    if stock.policy == PolicyCode.MRP:
        _net(state, stock, schedule, since)
    else:
        _follow_policy(state, stock, schedule, since)


@inlined
def _next_review(state: State, stock: StockState, tick: int) -> int:
    """Continuous review is taken to place each day's orders as that day begins."""
    if stock.review_period == 0:
        return max(stock.first_review, state.clock.now)
    rounds = max(tick - stock.first_review + stock.review_period - 1, 0) // stock.review_period
    return stock.first_review + rounds * stock.review_period


@inlined
def _lay_buckets(state: State, schedule: Schedule, edge: int, end: int) -> int:
    """From now to the tick `end`, with one that ends at `edge`. Returns how many a period has."""
    per_period = (schedule.period + DAY - 1) // DAY
    schedule.bucket = schedule.period // per_period
    before = (edge - state.clock.now + schedule.bucket - 1) // schedule.bucket
    schedule.origin = edge - before * schedule.bucket
    schedule.buckets = bucket_of(schedule, end - 1) + 1
    return per_period


@inlined
def _covered_until(state: State, schedule: Schedule, order: int) -> int:
    """What is needed from this tick on can wait for the review after that order's."""
    next_review = schedule.first_review + (order + 1) * schedule.period
    return planned_arrival(state, schedule, next_review) + schedule.safety_time


@inlined
def _net(state: State, stock: StockState, schedule: Schedule, since: int) -> None:
    cover = whole_ticks(stock.cover * DAY)
    edge = schedule.first_review + schedule.period + schedule.lead_time + schedule.safety_time
    last = _covered_until(state, schedule, schedule.orders - 1)
    per_period = _lay_buckets(state, schedule, edge, last + cover)
    gather_requirements(state, stock, since)
    gather_commitments(state, stock)

    arrival = planned_arrival(state, schedule, schedule.first_review)
    bucket = bucket_of(schedule, arrival)
    projected = _project_until_arrival(state, stock, schedule, since, arrival)
    # The stock above the safety stock, before each bucket.
    spare = projected - stock.order_up_to
    covered = (cover + schedule.bucket - 1) // schedule.bucket
    end = bucket_of(schedule, edge - 1) + 1 - per_period
    least = max(slack(stock, abs(projected) + stock.order_up_to), SMALLEST_ORDER)
    position = stock.on_hand.amount + stock.on_order
    owed_until = 0
    for order in range(schedule.orders):
        end = min(end + per_period, schedule.buckets)
        if schedule.supply != NONE:
            end = bucket_of(schedule, _covered_until(state, schedule, order) - 1) + 1
        short = 0.0
        first_short = bucket
        while bucket < end:
            spare += state.arriving[bucket] - state.gross[bucket]
            first_short = bucket if short <= least else first_short
            short = max(short, -spare)
            bucket += 1

        units = 0.0
        if short > least:
            short = _with_cover(
                state, short, spare, end, min(first_short + covered, schedule.buckets)
            )
            room = np.inf
            if stock.max_stock < np.inf:
                review = schedule.first_review + order * schedule.period
                position, owed_until = _position_at(state, schedule, position, owed_until, review)
                room = stock.max_stock - (stock.position if review < since else position)
            units = _as_placed(state, stock, schedule, _in_lots(stock, short, room), room)
            spare += units
            position += units
        state.planned_orders[schedule.first_order + order] = units
        if order == 0:
            schedule.needed_at = schedule.origin + first_short * schedule.bucket
            schedule.wanted = _in_lots(stock, short, stock.max_stock - stock.position)


@inlined
def _project_until_arrival(
    state: State, stock: StockState, schedule: Schedule, since: int, arrival: int
) -> float:
    """The stock before the bucket that a new order could come in. It leaves what is `lost`."""
    projected = stock.on_hand.amount
    if schedule.patience == NONE:
        for bucket in range(bucket_of(schedule, arrival)):
            projected += state.arriving[bucket] - state.gross[bucket]
        return projected

    gather_impatient(state, stock, since)
    waited = schedule.patience // schedule.bucket
    first_saved = bucket_of(schedule, arrival - schedule.patience)
    for bucket in range(bucket_of(schedule, arrival)):
        projected += state.arriving[bucket] - state.gross[bucket]
        lost = 0.0
        if projected < 0 and bucket < first_saved:
            lacking = -projected
            for later in range(bucket + 1, min(bucket + 1 + waited, schedule.buckets)):
                lacking -= state.arriving[later]
            lost = min(max(lacking, 0.0), state.impatient[bucket])
        state.lost[bucket] = lost
        projected += lost
    return projected


@inlined
def _with_cover(state: State, short: float, spare: float, start: int, end: int) -> float:
    """The greatest shortfall, once some further buckets count too."""
    for bucket in range(start, end):
        spare += state.arriving[bucket] - state.gross[bucket]
        short = max(short, -spare)
    return short


@inlined
def _position_at(
    state: State, schedule: Schedule, position: float, bucket: int, review: int
) -> tuple[float, int]:
    """Takes the requirements from a bucket up to a review off a position, and tells the next."""
    end = min(bucket_of(schedule, review) + 1, schedule.buckets)
    for earlier in range(bucket, end):
        position -= state.gross[earlier]
    return position, max(bucket, end)


@inlined
def _in_lots(stock: StockState, short: float, room: float) -> float:
    """A shortfall, raised to a multiple of `order_quantity`, as far as there is room."""
    units = round_up(short - SMALLEST_ORDER / 2, stock.order_quantity)
    if stock.order_quantity == 0:
        units = short
    if units > room:
        units = round_down(max(room, 0.0), stock.order_quantity)
    if stock.whole:
        units = whole_up(units) if whole_up(units) <= room else whole_down(units)
    return units


@inlined
def _as_placed(
    state: State, stock: StockState, schedule: Schedule, wanted: float, room: float
) -> float:
    """The good units that an order comes to, by the limits of its lane or its line."""
    if wanted <= 0:
        return 0.0
    if schedule.lot_route != NONE:
        route = state.routes[schedule.lot_route]
        return order_size_within(route, wanted / route.mean_yield, room) * route.mean_yield
    if schedule.lot_routing != NONE:
        routing = state.routings[schedule.lot_routing]
        if room < np.inf:
            wanted = wanted_within(routing, wanted, room)
        return planned_units(routing, wanted) * routing.mean_yield
    return whole_up(wanted) if stock.whole else wanted


@compiled
def _follow_policy(state: State, stock: StockState, schedule: Schedule, since: int) -> None:
    """What a stock of another policy would order. A custom one is taken to replace what goes."""
    seen = 1 if stock.review_period > 0 else DAY
    if stock.policy == PolicyCode.DAYS_OF_COVER:
        seen += whole_ticks(stock.cover * DAY)
    edge = schedule.first_review + seen
    last = edge + (schedule.orders - 1) * schedule.period
    per_period = _lay_buckets(state, schedule, edge, last)
    gather_requirements(state, stock, since)

    is_custom = stock.policy == PolicyCode.CUSTOM
    level = reorder_level(stock, stock.order_up_to)
    position = stock.position
    bucket = 0
    end = bucket_of(schedule, edge - 1) + 1
    for order in range(schedule.orders):
        while bucket < min(end, schedule.buckets):
            position -= state.gross[bucket]
            bucket += 1
        end += per_period
        wanted = 0.0
        if is_custom:
            wanted = stock.position - position
        elif position <= level:
            wanted = units_wanted(stock, position, level, stock.order_up_to)
        units = _as_placed(state, stock, schedule, wanted, max(stock.max_stock - position, 0.0))
        state.planned_orders[schedule.first_order + order] = units
        position += units
