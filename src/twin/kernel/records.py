"""The kernel's state: one class for each kind of row. Times are ticks, and rates are per tick.

The fields that every customer order touches come first, so that they share a cache line.
"""

import math

from twin.clock import NEVER
from twin.kernel.storage import NONE, Bits, Fixed, Index, Record, Table

ALWAYS = 0
"""The calendar that never closes."""


class Level(Record):
    """An amount, and its integral over time."""

    amount: float
    area: float
    since: int


class Gauge(Record):
    """Alerts Python when a reading leaves the band from `low` to `high`, and remembers how far it went."""

    low: float
    high: float
    lowest: float
    highest: float


class Stream(Record):
    """One random cell. A draw is shift + scale × the value found in the table at `place`."""

    counter: Bits
    shift: float
    scale: float
    place: Index
    steps: Index


class Pooled(Record):
    """A row that is claimed and released, and may meanwhile be in a ring.

    Row 0 of a pool heads the free rows, and counts them in `previous`.
    """

    next: Index = NONE
    previous: Index


class Queued(Record):
    """A row in a queue, served by `key` and then by `serial`."""

    key: float
    serial: int
    child: Index = NONE
    sibling: Index = NONE


class Event(Record):
    """`stamp` tells whether the subject is still in the state that the event was scheduled for."""

    moment: int
    tie: int
    stamp: int
    kind: Index
    subject: Index


class Later(Pooled, Event):
    """An event that waits in its slot of time, unsorted, until the agenda gets there."""


class Command(Record):
    """`time` and `other` mean what the verb needs. In the plan, `release` is when to obey."""

    verb: Index
    subject: Index
    amount: float
    time: int
    other: float
    release: int


class Notice(Record):
    alert: Index
    subject: Index


# Places


class Calendar(Record):
    """`flips` from `first_flip` on are the ticks at which it opens and closes, in turn, and end with NEVER."""

    is_open: bool
    first_flip: Index
    next_flip: Index
    end_flip: Index
    first_site: Index
    end_site: Index
    first_line: Index
    end_line: Index
    first_lane: Index
    end_lane: Index


class Site(Record):
    throughput: float
    used: float
    used_on: int
    exhausted: bool
    weakened: bool
    to_serve: bool
    calendar: Index
    series: Index
    first_stalled: Index = NONE
    first_gated: Index = NONE
    storage: float
    overflow_cost: float
    load: float
    overflow: Level


class _StockFront(Record):
    on_hand: Level
    position: float
    trigger: float = -math.inf
    dust: float
    reserved: float
    holding_cost: float
    first_order: Index = NONE
    series: Index
    calendar: Index
    number: Index
    special: bool
    shut: bool
    regulated: bool
    to_serve: bool
    to_review: bool
    stalled: bool
    watched: bool
    alerted: bool
    supply: Index = NONE
    allocation: Index
    site: Index
    first_at_gate: Index = NONE
    first_lot: Index = NONE
    not_yet_due: float
    last_order: int
    need_by: int = NEVER
    reason: int
    backlog: Level
    backorder_cost: Level


class Stock(Queued, _StockFront):
    """A product at a site. It queues at its site while that is closed or out of throughput.

    After the real stocks come an outlet without limit for each supply, so that suppliers ship as any site does, and an
    inlet for each demand whose deliveries are followed, so that customers receive as any site does.
    `special` marks a stock that is watched or counts against storage; `regulated`, one whose site has limits.
    """

    first_route: Index
    end_route: Index
    first_routing: Index
    end_routing: Index
    first_need: Index
    end_need: Index
    first_user: Index
    end_user: Index
    first_job: Index = NONE
    first_promise: Index = NONE
    next_gated: Index
    gated: bool
    last_blame: Index = NONE
    awaited: Index

    policy: Index
    rank: Index
    prefers_available: bool
    reorder_point: float
    order_up_to: float
    order_quantity: float
    review_period: int
    cover: float
    curve: int = NONE
    demand_rate: float

    on_order: float
    all_lost: float
    loss: float
    loss_reason: int
    loss_time: int

    load: float
    shelf_life: int = NEVER
    next_expiry: int = NEVER
    replenishments: int
    consumed: float
    expired: float
    destroyed: float
    under_way: float
    in_hold: float
    lost_in_hold: float
    holding_correction: float
    on_hand_gauge: Gauge
    position_gauge: Gauge


# Transport and supply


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


# Demand


class Demand(Record):
    """One customer's orders for one product. `step` follows the factor on its quantity.

    An order that simply ships is `prompt`, which stands for one of `orders`, `completed`, `judged` and `in_full`.
    """

    first_route: Index
    first_source: Index
    quantity: Index
    step: Index = NONE
    due_in: int
    prompt: int
    orders: int
    completed: int
    judged: int
    in_full: int
    moves_due: bool
    prefers_available: bool
    end_route: Index
    wait: float
    patience: int
    deliver_in: int
    priority: float


class Cadence(Record):
    """When a row of random demand next orders. `step` follows the factor on its rate."""

    next: int
    last: int
    interval: Index
    demand: Index
    step: Index = NONE
    undated: bool


class Step(Record):
    """A demand factor, which holds from the end of the step before."""

    end: int
    factor: float


class Listed(Record):
    """A row of the orders table."""

    placed: int
    due: int
    units: float
    demand: Index
    bundle: Index


class Bundle(Record):
    """Order lines that are one order for OTIF."""

    unjudged: Index
    unmet: Index


class Cycle(Record):
    """The stocks that share a review period."""

    period: int
    first_stock: Index
    end_stock: Index


# Production


class Split(Record):
    """Machines, or machine time, by what they are doing. `halted` is by a disruption; `slowed` is time lost to one."""

    running: float
    setup: float
    repair: float
    halted: float
    slowed: float
    starved: float
    unstaffed: float


class Line(Record):
    """`rates` are as of `since`. `before` is `times` as it stood when the line last had time to spare."""

    machines: float
    idle_machines: float
    used_machines: Index
    running: Index
    in_setup: Index
    in_repair: Index
    paused: Index
    first_idle: Index = NONE
    first_active: Index = NONE
    first_routing: Index = NONE
    first_lack: Index
    end_lack: Index
    leader: Index
    next_in_crew: Index = NONE
    crew: Index = NONE
    calendar: Index
    sequencing: Index
    time_between_failures: Index = NONE
    repair_time: Index
    routings: Index
    changeovers: int = NONE
    recheck: bool
    has_setups: bool
    to_start: bool
    asked: bool
    can_start: bool
    crew_size: float
    speed: float = 1.0
    slowdown: float = 1.0
    hourly_cost: float
    open_share: float
    since: int
    rates: Split
    times: Split
    before: Split
    cost: float
    lost_work: float
    starved_by: int
    failures: int


class Crew(Record):
    people: float
    at_work: Level
    leader: Index = NONE
    weakened: bool


class Routing(Queued):
    """A line's way to make a product. It queues at its line while a job for it may be able to start."""

    line: Index
    slot: Index
    stock: Index
    unit_time: Index
    batch_time: Index
    setup: Index
    good_share: Index
    first_job: Index = NONE
    lack: Index = NONE
    checked: Index
    queued: bool
    mean_yield: float
    mean_unit_time: float
    mean_batch_time: float
    min_batch: float
    max_batch: float
    hold: int
    unit_cost: float
    cost_factor: float = 1.0
    speed: float = 1.0
    starved: Level
    starved_by: int
    next_job: Index
    next_units: float
    jobs: int
    setups: int
    cost: float
    started: float
    worked: float
    in_process: float
    produced: float


class Setup(Record):
    time: Index
    mean_time: float
    cost: float


class Lack(Record):
    """A routing whose next job lacks a component. Each line keeps its own side by side, to look through quickly."""

    units: float
    key: float
    serial: int
    component: Index
    routing: Index


class Need(Record):
    component: Index
    quantity: float


# What comes and goes


class Order(Pooled, Queued):
    """Units wanted over one route: by a stock, with a promise, or by a customer, with a ticket.

    An order that is withdrawn keeps its place with no units, until whatever holds it gets to it. One that
    must leave a dock at once or be lost is not `owed`: only what departs lowers the position.
    """

    units: float
    paid_share: float
    since: int
    route: Index
    promise: Index
    ticket: Index
    stage: Index
    overdue: bool
    owed: bool


class Ticket(Pooled):
    """A customer order that didn't simply ship, and what has become of its parts."""

    id: int
    placed: int
    due: int
    deadline: int
    demand: Index
    bundle: Index
    open_parts: Index
    travelling: Index
    counted: bool
    judged: bool
    late: bool
    lost: bool


class Promise(Pooled):
    """Supply that a stock is waiting for: when it would come if nothing held it, and what has held it longest.

    `way` is its route, or in production its routing. `parts` counts the rows that refer to it, and `held` the jobs
    and machines among them that aren't running.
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
    promise: Index
    ticket: Index
    lots: Index
    in_hold: bool


class Lot(Pooled, Queued):
    """Perishable units that expire at `key`."""

    units: float


class Job(Pooled):
    """Production that has yet to start: the good units still wanted, and the units planned to start for them."""

    wanted: float
    planned: float
    dust: float
    serial: int
    routing: Index
    promise: Index


class Machine(Pooled):
    """`left` is the work to the end of the setup or the job, at full speed. `pace` is 0 unless it is working."""

    units: float
    left: float
    work: float
    pace: float
    hourly_cost: float
    until_failure: int
    since: int
    stamp: int
    serial: int
    job: int
    number: Index
    routing: Index
    promise: Index
    in_setup: bool
    in_repair: bool


# Output


class Day(Record):
    """One day of one series. Service goes by the day an order is due; `on_hand` and `backlog` are at the close.

    `holding_cost` is kept as it would be at the close if `holding_rate` changed no more.
    """

    due_units: float
    shipped_units: float
    revenue: float
    transport_cost: float
    on_hand: float
    holding_rate: float
    holding_cost: float
    missed_units: float
    lost_units: float
    backlog: float
    produced_units: float
    purchase_cost: float
    production_cost: float
    lost_cost: float
    backorder_cost: Level
    running_cost: Level
    busy: Level


class Blame(Record):
    """The units that one reason cost in one month. `earlier` leads through the same stock's rows."""

    reason: int
    units: float
    month: Index
    earlier: Index


class Clock(Record):
    """Where the run stands. Plural names count the rows in use in the tables of that name.

    `restartable` counts the machines at work and the lanes with a dock: one change of calendar may wake them all.
    """

    now: int
    moment: int
    warmup: int
    horizon: int
    midnight: int
    today: int
    day_end: int
    day: Index
    series: Index
    until: int
    upcoming: int
    events: int
    event_limit: int
    serial: int
    last_id: int
    key: Bits
    tracing: bool
    looks_ahead: bool
    obeying: bool
    interrupted: bool

    margin: Index
    restartable: Index
    agenda: Index
    later: Index
    slot: int
    slot_bits: int
    servings: Index
    tasks: Index
    commands: Index
    notices: Index
    blames: Index
    entries: Index
    next_command: Index
    next_release: Index
    next_to_revisit: Index
    at_gates: Level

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
    sites: Index
    fleets: Index
    crews: Index
    calendars: Index
    cadences: Index
    listed: Index
    plan: Index
    cycles: Index
    agenda: Index
    arrivals: Index
    blames: Index
    entries: Index
    orders: Index
    goods: Index


class State:
    # The tables before `counts` hold what the accounts read.
    clock: Clock
    stocks: Table[Stock]
    routes: Table[Route]
    demand: Table[Demand]
    lines: Table[Line]
    routings: Table[Routing]
    sites: Table[Site]
    fleets: Table[Fleet]
    crews: Table[Crew]

    counts: Counts
    loading: Loading
    agenda: Table[Event]
    slots: Table[Index]
    servings: Table[Index]
    tasks: Table[int]
    commands: Table[Command]
    notices: Table[Notice]
    arrivals: Table[int]
    streams: Table[Stream]
    calendars: Table[Calendar]
    lanes: Table[Lane]
    supplies: Table[Supply]
    cadences: Table[Cadence]
    bundles: Table[Bundle]
    lacks: Table[Lack]
    days: Table[Day]
    blames: Table[Blame]
    trace_amounts: Table[float]
    trace_numbers: Table[Index]

    quantiles: Fixed[float]
    flips: Fixed[int]
    calendar_users: Fixed[Index]
    listed: Fixed[Listed]
    steps: Fixed[Step]
    curves: Fixed[float]
    plan: Fixed[Command]
    cycles: Fixed[Cycle]
    cycle_stocks: Fixed[Index]
    needs: Fixed[Need]
    users: Fixed[Index]
    setups: Fixed[Setup]
    changeovers: Fixed[Index]
    months: Fixed[Index]

    later: Table[Later]
    orders: Table[Order]
    tickets: Table[Ticket]
    promises: Table[Promise]
    goods: Table[Goods]
    lots: Table[Lot]
    jobs: Table[Job]
    machines: Table[Machine]
