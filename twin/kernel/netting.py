"""Nets one stock's requirements into planned orders, one for each of its reviews.

An order can be placed only at a review, so that is when its sources must have the goods. The
buckets last at most a day, and are laid so that one ends where each review's responsibility does.
"""

import numpy as np

from twin.clock import DAY
from twin.kernel.batches import planned_units, wanted_within
from twin.kernel.codes import PolicyCode
from twin.kernel.compiler import compiled, inlined
from twin.kernel.expiries import require_what_expires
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
    clear,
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
    clear(state.planned_orders, schedule.first_order, schedule.first_order + schedule.orders)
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
def _lay_buckets(state: State, schedule: Schedule, edge: int) -> None:
    """From now on, so that the first review's buckets end at the tick `edge`."""
    schedule.per_period = (schedule.period + DAY - 1) // DAY
    schedule.bucket = schedule.period // schedule.per_period
    schedule.first_end = (edge - state.clock.now + schedule.bucket - 1) // schedule.bucket
    schedule.origin = edge - schedule.first_end * schedule.bucket


@inlined
def _end_of_order(state: State, schedule: Schedule, order: int) -> int:
    """The first bucket that can wait for the review after an order's."""
    if schedule.supply == NONE:
        return schedule.first_end + order * schedule.per_period
    next_review = schedule.first_review + (order + 1) * schedule.period
    can_wait = planned_arrival(state, schedule, next_review) + schedule.safety_time
    return bucket_of(schedule, can_wait - 1) + 1


@inlined
def _net(state: State, stock: StockState, schedule: Schedule, since: int) -> None:
    edge = schedule.first_review + schedule.period + schedule.lead_time + schedule.safety_time
    _lay_buckets(state, schedule, edge)
    covered = (whole_ticks(stock.cover * DAY) + schedule.bucket - 1) // schedule.bucket
    last_end = _end_of_order(state, schedule, schedule.orders - 1)
    schedule.buckets = last_end + covered
    gather_requirements(state, stock, since)
    gather_commitments(state, stock, since)
    if stock.first_lot != NONE:
        require_what_expires(state, stock)

    arrival = planned_arrival(state, schedule, schedule.first_review)
    bucket = bucket_of(schedule, arrival)
    projected = _project(state, stock, schedule, since, arrival, bucket)
    # The stock above the safety stock, before each bucket.
    spare = projected - stock.order_up_to
    least = max(slack(stock, abs(projected) + stock.order_up_to), SMALLEST_ORDER)
    schedule.position = stock.on_hand.amount + stock.on_order
    schedule.counted = 0
    order = 0
    end = _end_of_order(state, schedule, order)
    while bucket < last_end:
        after = spare + (state.arriving[bucket] - state.gross[bucket])
        if after >= -least:
            spare = after
            bucket += 1
            continue
        while end <= bucket:
            order += 1
            end = _end_of_order(state, schedule, order)
        short, spare = _shortfall(state, -after, after, bucket + 1, end)
        short, _ = _shortfall(state, short, spare, end, bucket + covered)
        spare += _plan_order(state, stock, schedule, order, short, since)
        if order == 0:
            schedule.needed_at = schedule.origin + bucket * schedule.bucket
        bucket = end


@inlined
def _shortfall(
    state: State, short: float, spare: float, start: int, end: int
) -> tuple[float, float]:
    """The greatest shortfall once some further buckets count too, and what is spare after them."""
    for bucket in range(start, end):
        spare += state.arriving[bucket] - state.gross[bucket]
        short = max(short, -spare)
    return short, spare


@inlined
def _plan_order(
    state: State, stock: StockState, schedule: Schedule, order: int, short: float, since: int
) -> float:
    """Sizes an order for a shortfall, and returns its good units."""
    room = np.inf
    if stock.max_stock < np.inf:
        review = schedule.first_review + order * schedule.period
        position = stock.position if review < since else _position_at(state, schedule, review)
        room = max(stock.max_stock - position, 0.0)
    wanted = _in_lots(stock, short, room)
    units = _as_placed(state, stock, schedule, wanted, room)
    state.planned_orders[schedule.first_order + order] = units
    schedule.position += units
    if order == 0:
        schedule.wanted = wanted
    return units


@inlined
def _project(
    state: State, stock: StockState, schedule: Schedule, since: int, arrival: int, end: int
) -> float:
    """The stock before the bucket `end`, in which a new order could come. Notes what is `lost`."""
    projected = stock.on_hand.amount
    first_saved = 0
    if schedule.patience != NONE and arrival - schedule.patience > schedule.origin:
        first_saved = bucket_of(schedule, arrival - schedule.patience)
        gather_impatient(state, stock, since, first_saved)
    for bucket in range(end):
        projected += state.arriving[bucket] - state.gross[bucket]
        if bucket < first_saved and projected < 0:
            lacking = -projected
            for later in range(bucket + 1, bucket + 1 + schedule.patience // schedule.bucket):
                lacking -= state.arriving[later]
            state.lost[bucket] = min(max(lacking, 0.0), state.impatient[bucket])
            projected += state.lost[bucket]
    return projected


@inlined
def _position_at(state: State, schedule: Schedule, review: int) -> float:
    """The position at a review to come, with the orders that have been planned so far."""
    while schedule.counted <= min(bucket_of(schedule, review), schedule.buckets - 1):
        schedule.position -= state.gross[schedule.counted]
        schedule.counted += 1
    return schedule.position


@inlined
def _in_lots(stock: StockState, short: float, room: float) -> float:
    """A shortfall, raised to a multiple of `order_quantity`, as far as there is room."""
    units = short
    if stock.order_quantity > 0:
        units = round_up(short - SMALLEST_ORDER / 2, stock.order_quantity)
    if units > room:
        units = round_down(room, stock.order_quantity)
    if stock.whole:
        units = whole_up(units)
        if units > room:
            units = whole_down(room)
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
    return wanted


@compiled
def _follow_policy(state: State, stock: StockState, schedule: Schedule, since: int) -> None:
    """What a stock of another policy would order. A custom one is taken to replace what goes."""
    seen = 1 if stock.review_period > 0 else DAY
    if stock.policy == PolicyCode.DAYS_OF_COVER:
        seen += whole_ticks(stock.cover * DAY)
    _lay_buckets(state, schedule, schedule.first_review + seen)
    schedule.buckets = schedule.first_end + (schedule.orders - 1) * schedule.per_period
    gather_requirements(state, stock, since)

    is_custom = stock.policy == PolicyCode.CUSTOM
    level = reorder_level(stock, stock.order_up_to)
    position = stock.position
    bucket = 0
    for order in range(schedule.orders):
        while bucket < schedule.first_end + order * schedule.per_period:
            position -= state.gross[bucket]
            bucket += 1
        wanted = 0.0
        if is_custom:
            wanted = stock.position - position
        elif position <= level:
            wanted = units_wanted(stock, position, level, stock.order_up_to)
        wanted = whole_up(wanted) if stock.whole else wanted
        units = _as_placed(state, stock, schedule, wanted, max(stock.max_stock - position, 0.0))
        state.planned_orders[schedule.first_order + order] = units
        position += units
