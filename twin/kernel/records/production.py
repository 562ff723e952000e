"""Lines, crews and routings."""

from twin.kernel.records.basics import Level, Queued
from twin.kernel.storage import NONE, Index, Record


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
    first_to_recheck: Index = NONE
    lacks: Index
    leader: Index
    next_in_crew: Index = NONE
    crew: Index = NONE
    calendar: Index
    sequencing: Index
    time_between_failures: Index = NONE
    repair_time: Index
    routings: Index
    changeovers: int = NONE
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
    """A line's way to make a product. It queues at its line while a job for it may be able to start.

    `lacking` is the stock that its job waits for, and `supplied` the User whose receipt brought it back to the queue.
    """

    line: Index
    slot: Index
    stock: Index
    unit_time: Index
    batch_time: Index
    setup: Index
    good_share: Index
    first_job: Index = NONE
    first_use: Index
    lacking: Index = NONE
    supplied: Index = NONE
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


class User(Record):
    """A line that uses a component. Its tree of lacks starts at `tree`."""

    line: Index
    component: Index
    tree: Index
    next_to_recheck: Index
    to_recheck: bool


class Use(Record):
    """A routing's need for a component, and its leaf in that tree."""

    user: Index
    leaf: Index


class Lack(Record):
    """A node of a tree: of the jobs under it that lack the component, the first in turn and the least needed."""

    units: float
    least_units: float
    key: float
    serial: int
    routing: Index = NONE


class Need(Record):
    component: Index
    quantity: float
