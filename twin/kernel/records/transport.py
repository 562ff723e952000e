"""Routes, lanes and fleets."""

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
