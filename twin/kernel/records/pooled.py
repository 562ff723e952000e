"""What comes and goes: orders, scheduled receipts, goods and lots."""

from twin.kernel.records.basics import Pooled, Queued
from twin.kernel.storage import Index


class OpenOrder(Pooled, Queued):
    """Units wanted over one route: for a stock's `receipt`, or as a part of a `customer_order`.

    An order that is withdrawn keeps its place with no units, until whatever holds it gets to it.

    Attributes:
        paid_share: The units paid for, for each good one.
        since: When it came on the dock. During a lead time, see `twin.kernel.suppliers`.
        owed: False if it must leave a dock at once or be lost. Then only what departs lowers the
            source's position.
    """

    units: float
    paid_share: float
    since: int
    route: Index
    receipt: Index
    customer_order: Index
    stage: Index
    overdue: bool
    owed: bool


class CustomerOrder(Pooled):
    """A customer order that didn't ship at once, and what has become of its parts.

    Attributes:
        deadline: When it must be delivered, or NEVER.
        open_parts: Its open orders.
        travelling: Its shipments that are followed, and have yet to be let in.
        counted: Whether it was placed after the warm-up, and is due within the run.
        judged: Whether OTIF counts it, and has yet to hear how it ended.
    """

    id: int
    placed: int
    due: int
    deadline: int
    patience: int
    demand: Index
    bundle: Index
    open_parts: Index
    travelling: Index
    counted: bool
    judged: bool
    late: bool
    lost: bool


class ScheduledReceipt(Pooled):
    """Supply that a stock is waiting for, and what has held it up.

    Attributes:
        expected: When it would come if nothing held it.
        since: When its present `stage` began.
        longest: Its longest wait so far, which was for `reason`.
        lost_before: The stock's lost sales when it was placed.
        starved_before: The ticks that its routing had waited for components by then.
        way: Its route, or in production its routing; NONE for the opening pipeline.
        parts: The rows that refer to it.
        held: The jobs and machines among those that aren't running.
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
    stage: Index
    parts: Index
    held: Index


class Goods(Pooled):
    """Units on their way to a stock, or on hand there and in quality hold."""

    units: float
    shipment: int
    stock: Index
    route: Index
    receipt: Index
    customer_order: Index
    lots: Index
    in_hold: bool


class Lot(Pooled, Queued):
    """Perishable units that expire at `key`."""

    units: float
