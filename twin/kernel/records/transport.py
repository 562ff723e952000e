"""Routes, lanes, fleets and supplies."""

from twin.kernel.records.basics import Level, Queued
from twin.kernel.storage import NONE, Index, Record


class Route(Record):
    """A lane for one product. Its service figures cover the customer orders that count.

    On a `plain` route a customer order can ship from stock without a ticket; it is `direct` while it isn't shut too.
    An `instant` one takes no time.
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


class Lane(Queued):
    """It queues at its fleet while it has a load ready and no vehicle."""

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
