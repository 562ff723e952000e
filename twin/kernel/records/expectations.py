"""Expected demand, the forecasts that a run keeps, and the state of MRP."""

from twin.clock import NEVER
from twin.kernel.storage import NONE, Index, Record


class DemandCurve(Record):
    """Cumulative demand: a value in `curve_units` for each of `count` steps from `origin`.

    Attributes:
        is_steady: Whether a step's units are ordered as it begins. Otherwise they flow evenly.
    """

    origin: int
    step: int
    first: int
    count: int
    is_steady: bool


class Forecaster(Record):
    """The forecast of a row of demand that learns, errs or is consumed by known orders.

    It is a factor on `rate` × its `curve`, and on its `table_curve` if it has one.

    Attributes:
        method: Its Forecasting code, which looks back over `span` ticks.
        first_level: What `level` starts from.
        level: The factor that it has learnt.
        begins: The tick of the row's first order.
        seen: The first tick that it hasn't taken in.
        units: Those ordered: in all, or under smoothing at their weights.
        weight: The days of mean demand that those weights add up to.
        slot: The ticks between the totals that a moving average keeps.
        first_total: Where its ring of `totals` starts in `past_totals`.
        next_slot: The first slot that has no total yet.
        error: The stream of `forecast_error`.
        week: Its present step in `consumed_shares`, or NONE.
    """

    demand: Index
    method: Index
    curve: Index
    table_curve: Index = NONE
    rate: float
    span: int
    first_level: float
    level: float
    begins: int
    seen: int
    units: float
    weight: float
    slot: int
    first_total: int
    totals: int
    next_slot: int
    error: Index
    week: Index = NONE
    mean_error: float


class ForecastShare(Record):
    """The `units` of a stock that a unit of a forecaster's demand takes."""

    forecaster: Index
    units: float


class DemandSource(Record):
    """Expected orders that a stock serves itself: `scale` × a curve × any forecaster's factor.

    Attributes:
        wait: From an order until its units are needed. It is due after `due_in`.
        alike: How many sources from this one on differ only in their forecaster and scale.
    """

    curve: Index
    forecaster: Index = NONE
    alike: Index = 1
    scale: float
    wait: int
    due_in: int
    is_impatient: bool


class KnownNeed(Record):
    """A known order's or the plan's units, which a stock owes from the tick `placed`.

    Negative units are what the plan brings it.
    """

    placed: int
    needed: int
    due: int
    units: float
    is_impatient: bool


class Booking(Record):
    """What a stock owes for one day.

    Attributes:
        needed: The units that are needed on it, the first of them at the tick `needed_at`.
        impatient: The units that fall due by its start, and are lost if they wait too long.
    """

    needed: float
    needed_at: int
    impatient: float


class Buyer(Record):
    """A `stock` whose planned orders take so many `units` of its source for each of theirs."""

    stock: Index
    units: float


class Outlook(Record):
    """What a stock expects beyond the demand curve of its policy.

    Attributes:
        first_share: With `end_share`, its span of `forecast_shares`.
        correction: What those added to its cover at the tick `corrected_at`.
    """

    first_share: Index
    end_share: Index
    correction: float
    corrected_at: int = -NEVER


class Schedule(Record):
    """The planned orders of a stock that has the policy `mrp`, or draws on one that does.

    Attributes:
        lead_time: As planned. With a `supply`, it is `work` in working days and then the rest.
        reach: How far ahead its sources need its planned orders.
        lot_route: The route whose minimum and multiple raise them, or else the `lot_routing`.
        patience: The longest of its customers who give up, or NONE.
        overdue: What it owes to such customers past its due day.
        is_asked_at_reviews: Whether some `mrp` source is reviewed whenever it is.
        first_source: With `end_source`, its span of `demand_sources`.
        next_need: The first of its `known_needs` that may not be past.
        first_transfer: With `end_transfer`, its span of `open_transfers`.
        first_booking: Its place in each day of `bookings`, or NONE if it needs none.
        next_day: The first of those days that is still to come. Up to `end_day`, they are `booked`.
        origin: Where the first of its `buckets` begins. Each lasts `bucket` ticks.
        first_end: The first bucket that can wait for the second review. Each adds `per_period`.
        position: As projected, once the first buckets have been `counted`.
        first_review: With `period`, the ticks at which its planned `orders` are placed.
        first_order: Where those start in `planned_orders`.
        wanted: The first of them, before its lane or line raises it. It is `needed_at` a tick.
        planned_since: The tick from which they were planned, as far as `reach`.
        asked_by: The source that waits for that, while `next_buyer` is being planned.
    """

    lead_time: int
    safety_time: int
    work: int
    reach: int
    patience: int = NONE
    supply: Index = NONE
    lot_route: Index = NONE
    lot_routing: Index = NONE
    is_asked_at_reviews: bool
    first_source: Index
    end_source: Index
    first_buyer: Index
    end_buyer: Index
    next_need: Index
    end_need: Index
    first_transfer: Index
    end_transfer: Index
    first_booking: int = NONE
    next_day: int
    end_day: int
    booked: float
    overdue: float
    origin: int
    bucket: int
    buckets: int
    per_period: int
    first_end: int
    position: float
    counted: int
    first_review: int
    period: int
    first_order: int
    orders: int
    wanted: float
    needed_at: int
    planned_since: int = NONE
    asked_by: Index
    next_buyer: Index
