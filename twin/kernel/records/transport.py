"""Routes, lanes and fleets."""

from twin.kernel.records.basics import Level, Queued
from twin.kernel.storage import NONE, Bits, Index, Record


class Shipment(Record):
    """The latest shipment of the routes whose goods travel together.

    Attributes:
        cost: What has been charged for it, apart from its units.
        transit: The time that was drawn for it.
        first_aboard: The chain of routes that share the cost of this moment's shipments.
        to_spread: Whether that cost has yet to be spread over them.
        is_rated: Whether its size decides what it costs, so that its `Payload` is kept.
    """

    departed: int = NONE
    cost: float
    transit: float
    id: int
    first_aboard: Index = NONE
    to_spread: bool
    is_rated: bool


class Payload(Record):
    """What is on a Shipment that is rated.

    Attributes:
        vehicles: How many it fills.
        paid: What has been charged for its rates and its further vehicles.
        factor: The greatest that a disruption puts on the rates of its products.
    """

    weight: float
    load: float
    vehicles: int
    paid: float
    factor: float


class Band(Record):
    """A row of `rates`."""

    from_weight: float
    per_shipment: float
    per_km: float
    per_kg: float
    per_kg_km: float
    per_load: float
    per_load_km: float
    minimum: float


class Freight(Record):
    """The further terms of a Route, in a model with rates or a choice of mode.

    Attributes:
        weight: Of a unit.
        max_weight: With `capacity`, what a vehicle holds.
        factor: What a disruption multiplies its rates by.
        chooser: For a mode, the route that chooses it.
        first_mode: With `end_mode`, the routes that this one chooses among.
        by_weight: Whether the products on a shipment share its cost by weight.
        is_oversized: Whether one whole unit is more than a vehicle holds.
    """

    weight: float
    distance: float
    max_weight: float
    capacity: float
    factor: float = 1.0
    first_band: Index
    end_band: Index
    chooser: Index = NONE
    first_mode: Index
    end_mode: Index
    by_weight: bool
    is_oversized: bool


class Route(Record):
    """A lane for one product. Its service figures cover the customer orders that count.

    Attributes:
        plain: Whether a customer order can ship on it from stock without a record.
        direct: Whether it is plain, and not shut.
        is_collected: Whether it takes no time, costs nothing and has no company, as in a shop.
        instant: Whether it takes no time.
        bypassed: Whether it has been shut for long enough that orders pass it over.
        stock: The stock that it supplies, or a customer's inlet, or NONE.
        company: Its row of `shipments`, which it shares with others if it `has_company`.
        prompt: Units shipped at once, and not yet added to `ordered`, `filled` and `delivered`.
        series: The daily series that its sales and its transport are posted to.
        demand: The terms of the customer that it leads to, or NONE.
        portion: Its share among the routes that the order being split may take.
        part: Its units of that order.
        offered: Those that its source has in stock for that order; else 0.
        deficit: How many units it is below its share so far.
        mean_yield: The share of a stock's order that is good.
        names: The digest of the names that tell it from other routes.
        first_parked: The queue of orders that stand aside while it is shut.
        has_alternative: Whether its buyer has other routes.
        first_open: If so, the ring of its open orders that aren't on the dock.
        next_stranded: Where in that ring the last search for an order to borrow for stopped.
        is_ranked: Whether its `priority` says how close or cheap it is, all through the run.
        chooses: Whether its goods go on one of its modes, each a route with `is_mode`.
        overdue: The units of customers that are past their due moment.
        aboard: The units that it shipped at the tick `aboard_at`, for which it has `paid`.
    """

    source: Index
    transit: Index
    direct: bool
    is_collected: bool
    partial: bool
    docked: bool
    shut: bool
    instant: bool
    overtaking: bool
    has_company: bool
    number: Index
    stock: Index = NONE
    company: Index
    series: Index
    shipments: int
    shipped: float
    price: float
    revenue: float
    prompt: float
    collected_at: int = NONE
    unit_cost: float
    shipment_cost: float
    cost: float
    slowdown: float = 1.0
    transit_area: float
    names: Bits

    ordered: float
    filled: float
    delivered: float
    part: float
    multiple: float
    min_order: float
    backorder_cost: float
    first_open: Index = NONE
    has_alternative: bool
    bypassed: bool
    plain: bool

    portion: float
    mean_yield: float
    mean_transit: float
    mean_lead_time: float
    lane: Index
    demand: Index
    to_revisit: bool
    chooses: bool
    is_mode: bool
    on_cycle: bool
    lateral: bool
    is_ranked: bool
    next_stranded: Index = NONE
    overdue: Level
    lost_cost: float
    lost: float
    all_lost: float
    purchase_cost: float
    return_time: Index
    first_parked: Index = NONE
    priority: float
    share: float
    deficit: float
    switch_after: int
    shut_stamp: int
    aboard: float
    aboard_at: int = NONE
    paid: float
    next_aboard: Index
    landing: Index = NONE
    offered: float


class Merit(Record):
    """What a route is judged by, if its buyer takes the closest or the cheapest.

    Attributes:
        carriage: What a unit now costs to bring in, without duty.
        value: Of a unit from a stock.
        late_time: Its mean lead time if that misses its customer's `deliver_in`; else 0.
    """

    distance: float
    carriage: float
    value: float
    late_time: float


class LaneState(Queued):
    """A lane and its dock. It queues at its fleet while it has a load ready and no vehicle.

    A dock that `chooses` belongs to no lane: its goods move on to the dock of their mode.

    Attributes:
        last_arrival: Without overtaking, when all that has left will be there.
        earlier_arrival: The same, for all that left before the tick `last_left`.
        deadline: When it will next look at its dock.
        load: What is on the dock.
        departed: When its last load left.
        room: The load that it left free on its vehicle, out of `capacity`.
        is_weighed: Whether it keeps `weight`, on the dock, and `weight_room` out of `max_weight`.
        looks_last: Whether it looks at its dock only when the moment's orders are all in.
        names: The digest of its sites' names and its mode.
        looks: How often it has been called to load.
        throttled: Whether its load waits for the origin's throughput.
    """

    last_arrival: int
    earlier_arrival: int
    last_left: int
    min_load: float
    max_wait: int
    deadline: int = NONE
    load: float
    departed: int = NONE
    room: float
    names: Bits
    looks: int
    calendar: Index
    fleet: Index = NONE
    first_docked: Index = NONE
    to_load: bool
    queued: bool
    send_now: bool
    throttled: bool
    chooses: bool
    looks_last: bool
    is_weighed: bool
    capacity: float
    weight: float
    weight_room: float
    max_weight: float


class Fleet(Record):
    """Vehicles that lanes share. It is `disrupted` while `weakened`, and until it catches up."""

    vehicles: float
    away: Level
    first_lane: Index = NONE
    weakened: bool
    disrupted: bool


class Loading(Record):
    """The vehicle that is being filled.

    Attributes:
        takes_vehicle: Whether it is a fleet's, and hasn't left before at this moment.
        slowest: The route of the goods on it that a disruption slows most, or NONE.
    """

    lane: Index = NONE
    slowest: Index
    takes_vehicle: bool
