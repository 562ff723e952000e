"""Suppliers, and the supply that is open at the start."""

from twin.kernel.records.basics import Level, Rounding
from twin.kernel.storage import NONE, Index, Record


class Supply(Record):
    """A product at a supplier.

    Attributes:
        unit_time: The ticks of its capacity that a unit takes, or 0 without a limit.
        outlet: The stock that it ships from.
        first_route: Where its routes start in `supply_routes`.
        first_order: The queue for its capacity.
        in_turn: The order that has the capacity, with work `left` as of `since`.
        first_day: Where its days start in `working_days`; NONE if every day counts.
        downtime: How long it has been shut, by the clock of those days.
    """

    unit_time: float
    unit_cost: float
    mean_yield: float
    mean_lead_time: float
    speed: float = 1.0
    slowdown: float = 1.0
    good_share: Index
    lead_time: Index
    outlet: Index
    first_route: Index
    end_route: Index
    first_order: Index = NONE
    in_turn: Index = NONE
    left: float
    since: int
    stamp: int
    disrupted: bool
    first_day: Index = NONE
    last_day: Index
    rounding: Rounding
    downtime: Level


class PipelineRow(Record):
    """An open purchase or transfer at the start. The trace knows it by its row + 1.

    Attributes:
        wait: Until it arrives if it has `shipped`, and else until it may leave.
        promised: When it would come if nothing held it. It comes `delay` later.
        mean_arrival: When planners expect it to come, and `mean_departure` when to leave.
        outlet: The stock that a purchase ships from, or NONE.
        reference: Its place among the trace's references, which follow those of the known lines.
        is_dated: Whether `expires` was given. If not, what a supplier has yet to ship is fresh.
        unit_price: What was paid for a unit of a purchase.
        at_origin: The units that have neither left nor been ordered elsewhere.
        received: The units that have come, the last of them at `arrived`.
        parts: Its scheduled receipts that are open. A reroute makes more.
    """

    units: float
    placed: int
    expires: int
    wait: int
    promised: int
    delay: int
    mean_arrival: int
    mean_departure: int
    unit_price: float
    at_origin: float
    received: float
    arrived: int
    parts: Index
    is_dated: bool
    stock: Index
    route: Index
    outlet: Index
    reference: Index
    landing: Index = NONE
    shipped: bool
