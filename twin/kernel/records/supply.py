"""Suppliers."""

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
        first_paused: The chain of orders whose lead time stands still.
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
    first_paused: Index = NONE
    in_turn: Index = NONE
    left: float
    since: int
    stamp: int
    downtime: Level
    disrupted: bool
    rounding: Rounding
