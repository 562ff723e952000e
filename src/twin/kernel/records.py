"""The kernel's state: one class for each kind of row. Times are ticks, and rates are per tick.

The fields that every customer order touches come first, so that they share a cache line.
"""

import math

from twin.clock import NEVER
from twin.kernel.storage import NONE, Bits, Fixed, Index, Record, Table


class Level(Record):
    """An amount, and its integral over time."""

    amount: float
    area: float
    since: int


class Stream(Record):
    """One random cell. A draw is shift + scale × the value found in the table at `place`."""

    counter: Bits
    shift: float
    scale: float
    place: Index
    steps: Index


class Pooled(Record):
    """A row that is claimed and released. Row 0 of a pool heads the free rows, and counts them in `spare`."""

    next: Index = NONE
    spare: Index


class Queued(Record):
    """A row in a queue, served by `key` and then by `serial`."""

    key: float
    serial: int
    child: Index = NONE
    sibling: Index = NONE


class Event(Record):
    moment: int
    tie: int
    stamp: int
    kind: Index
    subject: Index


class Stock(Record):
    """A product at a site. Each supply has one too, without limit, so that suppliers ship as any site does."""

    on_hand: Level
    position: float
    trigger: float = -math.inf
    dust: float
    first_order: Index = NONE
    supply: Index = NONE
    policy: Index
    allocation: Index
    rank: Index
    reorder_point: float
    order_up_to: float
    order_quantity: float
    review_period: int
    first_route: Index
    end_route: Index
    first_routing: Index
    end_routing: Index
    first_need: Index
    end_need: Index
    first_user: Index
    end_user: Index
    first_job: Index = NONE
    last_job: Index = NONE
    to_serve: bool
    to_review: bool
    awaited: Index
    replenishments: int
    consumed: float
    under_way: float


class Route(Record):
    """A lane for one product. Its service figures cover the customer orders that count.

    An order on a `direct` route can ship from stock without a ticket. Its units are then `prompt`, which stands for
    ordered, filled and delivered.
    """

    source: Index
    transit: Index
    stock: Index = NONE
    direct: bool
    overtaking: bool
    partial: bool
    shipments: int
    shipped: float
    unit_cost: float
    shipment_cost: float
    cost: float
    prompt: float
    ordered: float
    filled: float
    delivered: float
    transit_area: float
    lane: Index
    priority: float
    share: float
    lost: float
    all_lost: float
    purchase_cost: float
    backlog: Level
    overdue: Level


class Lane(Record):
    last_arrival: int


class Supply(Record):
    unit_time: float
    unit_cost: float
    min_order: float
    multiple: float
    mean_yield: float
    good_share: Index
    lead_time: Index
    outlet: Index
    first_order: Index = NONE
    busy: bool


class Demand(Record):
    """One customer's orders for one product."""

    first_route: Index
    end_route: Index
    first_source: Index
    quantity: Index
    due_in: int
    orders: int
    prompt: int
    completed: int
    in_full: int
    wait: float
    patience: int
    priority: float


class Cadence(Record):
    """When a row of random demand next orders."""

    next: int
    last: int
    interval: Index
    demand: Index
    undated: bool


class Listed(Record):
    """A row of the orders table."""

    placed: int
    due: int
    units: float
    demand: Index


class Delivery(Record):
    """A row of the pipeline table."""

    arrives: int
    units: float
    stock: Index


class Cycle(Record):
    """The stocks that share a review period."""

    period: int
    first_stock: Index
    end_stock: Index


class Line(Record):
    busy: Level
    idle_machines: float
    unused_machines: float
    first_idle: Index = NONE
    first_routing: Index = NONE
    first_lack: Index
    end_lack: Index
    recheck: bool
    has_setups: bool
    to_start: bool


class Routing(Queued):
    """A line's way to make a product. It queues at its line while a job for it may be able to start."""

    line: Index
    stock: Index
    unit_time: Index
    batch_time: Index
    setup_time: Index
    good_share: Index
    mean_yield: float
    min_batch: float
    max_batch: float
    setup_cost: float
    unit_cost: float
    has_setup: bool
    queued: bool
    lack: Index = NONE
    checked: Index
    jobs: int
    setups: int
    cost: float
    in_process: float
    produced: float


class Lack(Record):
    """A routing whose next job lacks a component. Each line keeps its own side by side, to look through quickly."""

    units: float
    serial: int
    component: Index
    routing: Index


class Need(Record):
    component: Index
    quantity: float


class Order(Pooled, Queued):
    """Units wanted over one route, by a stock or (with a ticket) by a customer."""

    units: float
    paid_share: float
    route: Index
    ticket: Index
    overdue: bool


class Ticket(Pooled):
    """A customer order that had to wait, and what has become of its parts."""

    placed: int
    due: int
    demand: Index
    open_parts: Index
    counted: bool
    late: bool
    lost: bool


class Goods(Pooled):
    """Units on their way to a stock."""

    units: float
    stock: Index


class Job(Pooled):
    """Production that has yet to start: the good units still wanted, and the units planned to start for them."""

    wanted: float
    planned: float
    dust: float
    serial: int


class Machine(Pooled):
    units: float
    routing: Index


class Clock(Record):
    """Where the run stands."""

    now: int
    moment: int
    warmup: int
    horizon: int
    until: int
    upcoming: int
    events: int
    event_limit: int = NEVER
    serial: int
    key: Bits
    command: Index

    agenda_length: Index
    margin: Index
    servings: Index
    tasks: Index

    window_start: int
    window_end: int
    window_length: int
    demand_bits: int
    next_arrival: int
    arrivals: int
    drawn_arrivals: int
    drawn_cadences: Index
    drawn_listed: Index
    next_listed: Index
    opening_backlog: Index


class Counts(Record):
    """The lengths of the tables that the kernel walks through, or that grow."""

    streams: Index
    stocks: Index
    routes: Index
    lines: Index
    cadences: Index
    listed: Index
    pipeline: Index
    cycles: Index
    agenda: Index
    arrivals: Index
    orders: Index
    tickets: Index
    goods: Index
    jobs: Index
    machines: Index


class State:
    # The tables up to `counts` hold what the accounts read.
    clock: Clock
    stocks: Table[Stock]
    routes: Table[Route]
    demand: Table[Demand]
    lines: Table[Line]
    routings: Table[Routing]

    counts: Counts
    agenda: Table[Event]
    servings: Table[Index]
    tasks: Table[int]
    arrivals: Table[int]
    streams: Table[Stream]
    lanes: Table[Lane]
    supplies: Table[Supply]
    cadences: Table[Cadence]
    lacks: Table[Lack]

    quantiles: Fixed[float]
    listed: Fixed[Listed]
    pipeline: Fixed[Delivery]
    cycles: Fixed[Cycle]
    cycle_stocks: Fixed[Index]
    needs: Fixed[Need]
    users: Fixed[Index]

    orders: Table[Order]
    tickets: Table[Ticket]
    goods: Table[Goods]
    jobs: Table[Job]
    machines: Table[Machine]
