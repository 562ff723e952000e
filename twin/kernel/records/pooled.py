"""What comes and goes: orders, scheduled receipts, goods and lots."""

from twin.kernel.records.basics import Pooled, Queued
from twin.kernel.storage import Index


class OpenOrder(Pooled, Queued):
    """Units wanted over one route: for a stock's `receipt`, or as a part of a customer's `line`.

    Its `serial` is the tick at which it was placed. An order that is withdrawn keeps its place
    with no units, until whatever holds it gets to it.

    Attributes:
        rejects: The bad units that are still to be paid for, along with its good ones.
        unowed: Its units that must leave at once or be lost. Those lower the source's position
            only as they depart.
        allotted: Its fair share of the stock, while that has yet to ship.
        since: When it came on the dock. During a lead time, see `twin.kernel.suppliers`.
        stamp: Tells it from the earlier users of its row.
        next_listed: With `previous_listed`, its links in a ring of `twin.kernel.listing`.
        has_conditions: Whether its customer asks for more than that the units are there.
        dormant: Whether it is in no queue, since it waits for a date or for another line.
        is_short: Whether it is in the tree of `twin.kernel.short_lines`, with its `least_units`.
        is_loan: Whether it was given what a stock could spare, and so may not wait there.
        lent: Its good units that may not move to a lateral route.
    """

    route: Index
    units: float
    rejects: float
    unowed: float
    allotted: float
    since: int
    receipt: Index
    line: Index
    stage: Index
    stamp: Index
    next_listed: Index
    previous_listed: Index
    overdue: bool
    has_conditions: bool
    dormant: bool
    is_short: bool
    is_loan: bool
    least_units: float
    lent: float


class CustomerOrder(Pooled):
    """A customer's order that didn't all ship at once.

    Attributes:
        first_line: The ring of its lines.
        open_parts: Its open orders, and one more while lines may yet be added.
        travelling: Its shipments that are followed, and have yet to be let in.
        awaited: Of those, the ones that have a deadline.
        draw: What its lines break ties by, if it ships complete.
        held_by: The reason that its lines are missed for, as found at the tick `held_at`.
        counted: Whether any of its lines counts.
        judged: Whether OTIF counts it, and has yet to hear how it ended.
        failed: Whether it can no longer be on time and in full.
        is_growing: Whether lines are being added to it at this moment.
        fined: Whether its fine has been charged.
    """

    id: int
    placed: int
    held_by: int
    held_at: int
    first_line: Index
    lines: Index
    open_parts: Index
    travelling: Index
    awaited: Index
    draw: Index
    counted: bool
    judged: bool
    failed: bool
    lost: bool
    is_growing: bool
    has_fine: bool
    fined: bool


class OrderLine(Pooled):
    """One product of a CustomerOrder.

    Attributes:
        opens: The first tick at which it may ship.
        needed: When MRP must have its units, if the model books any ahead.
        deadline: When it must be delivered, or NEVER.
        value: Its units at its price.
        series: The daily series that its fine is posted to.
        known: Its KnownLine, or NONE.
        unfinished: Its open orders, and its shipments that are followed.
        waiting_part: Its one open order, while that waits for the order to be complete; or NONE.
        counted: Whether it was placed after the warm-up, and is due within the run.
    """

    id: int
    due: int
    opens: int
    needed: int
    deadline: int
    priority: float
    price: float
    value: float
    order: Index
    demand: Index
    series: Index
    known: Index
    unfinished: Index
    waiting_part: Index
    counted: bool
    missed: bool


class ScheduledReceipt(Pooled):
    """Supply that a stock is waiting for, and what has held it up.

    Attributes:
        expected: When it would come if nothing held it.
        since: When its present `stage` began.
        longest: Its longest wait so far, which was for `reason`.
        lost_before: The stock's lost sales when it was placed.
        starved_before: The ticks that its routing had waited for components by then.
        way: Its route, or in production its routing; NONE for a row of the pipeline without one.
            For a by-product, the scheduled receipt of its job.
        pipeline_row: The row of the pipeline that it opened the run as, or NONE.
        parts: The rows that refer to it.
        held: The jobs and machines among those that aren't running.
        group: The LineGroup of a job.
        ready: When a job was ordered or, once it has started, when its units reached its step.
    """

    id: int
    units: float
    placed: int
    expected: float
    due: int
    since: int
    longest: float
    reason: int
    lost_before: float
    starved_before: float
    stock: Index
    way: Index
    pipeline_row: Index
    stage: Index
    parts: Index
    held: Index
    next_by_product: Index
    group: Index
    ready: int


class Goods(Pooled):
    """Units on their way to a stock, or on hand there and in quality hold.

    Attributes:
        customs_value: Of a unit, if they pay on arrival.
    """

    units: float
    shipment: int
    stock: Index
    route: Index
    receipt: Index
    line: Index
    lots: Index
    in_hold: bool
    customs_value: float


class Lot(Pooled, Queued):
    """Perishable units that expire at `key`."""

    units: float
