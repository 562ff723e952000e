"""Routes, lanes, fleets and supplies."""

from twin.kernel.records.basics import Level, Queued
from twin.kernel.storage import NONE, Index, Record


class Route(Record):
    """A lane for one product. Its service figures cover the customer orders that count.

    Attributes:
        plain: Whether a customer order can ship on it from stock without a record.
        direct: Whether it is plain, and not shut.
        instant: Whether it takes no time.
        bypassed: Whether it has been shut for long enough that orders pass it over.
        stock: The stock that it supplies, or a customer's inlet, or NONE.
        portion: Its part of the order that is being split.
        first_parked: The queue of orders that stand aside while it is shut.
    """

    source: Index
    transit: Index
    direct: bool
    overtaking: bool
    partial: bool
    docked: bool
    shut: bool
    bypassed: bool
    plain: bool
    instant: bool
    number: Index
    stock: Index = NONE
    shipments: int
    shipped: float
    unit_cost: float
    shipment_cost: float
    cost: float
    price: float
    ordered: float
    filled: float
    delivered: float
    slowdown: float = 1.0
    transit_area: float
    portion: float
    backorder_cost: float

    multiple: float
    lost_cost: float
    lost: float
    all_lost: float
    lane: Index
    return_time: Index
    first_parked: Index = NONE
    priority: float
    share: float
    mean_transit: float
    mean_lead_time: float
    switch_after: int
    shut_stamp: int
    purchase_cost: float


class LaneState(Queued):
    """A lane and its dock. It queues at its fleet while it has a load ready and no vehicle.

    Attributes:
        deadline: When it will next look at its dock.
        load: What is on the dock.
        shared: Whether orders share a shipment.
        throttled: Whether its load waits for the origin's throughput.
    """

    last_arrival: int
    min_load: float
    max_wait: int
    deadline: int = NONE
    load: float
    calendar: Index
    fleet: Index = NONE
    first_docked: Index = NONE
    shared: bool
    to_load: bool
    queued: bool
    send_now: bool
    throttled: bool


class Fleet(Record):
    """Vehicles that lanes share. It is `disrupted` while `weakened`, and until it catches up."""

    vehicles: float
    capacity: float
    away: Level
    first_lane: Index = NONE
    weakened: bool
    disrupted: bool


class Loading(Record):
    """The vehicle that is being filled."""

    lane: Index = NONE
    shipment: int
    room: float
    arrival: int
    transit: float


class Supply(Record):
    """A product at a supplier.

    Attributes:
        unit_time: The ticks of its capacity that a unit takes, or 0 without a limit.
        outlet: The stock that it ships from.
        first_order: The queue for its capacity.
        in_turn: The order that has the capacity, with work `left` as of `since`.
        first_paused: The chain of orders whose lead time stands still.
    """

    unit_time: float
    unit_cost: float
    min_order: float
    mean_yield: float
    mean_lead_time: float
    speed: float = 1.0
    slowdown: float = 1.0
    good_share: Index
    lead_time: Index
    outlet: Index
    first_order: Index = NONE
    first_paused: Index = NONE
    in_turn: Index = NONE
    left: float
    since: int
    stamp: int
    downtime: Level
    disrupted: bool
