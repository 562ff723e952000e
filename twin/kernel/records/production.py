"""Lines, crews, routings, jobs and machines."""

from twin.kernel.records.basics import Level, Pooled, Queued
from twin.kernel.storage import NONE, Bits, Index, Record


class MachineTimes(Record):
    """Machines, or their time, by what they do.

    `halted` and `slowed` are by a disruption, and `capped` by the site's `max_output`. `lagging` is
    the part of `running` that the fastest line for each job would save.
    """

    running: float
    setup: float
    repair: float
    halted: float
    slowed: float
    starved: float
    unstaffed: float
    capped: float
    lagging: float


class LineState(Record):
    """A line of like machines.

    Attributes:
        names: The digest of its names, for draws.
        lagging: The sum of the `lag` of its running machines.
        shortages: How many of its routings wait for a component.
        leader: The first of its rivals, which share a crew or a `max_output`.
        limit: Its site's OutputLimit, or NONE.
        changeovers: Where its square of setups starts in `changeovers`, or NONE.
        asked: Whether a process has been asked for its next job, and nothing has changed since.
        rates: What its machines have been doing `since` the last tally.
        times: Their time until then.
        before: `times` as it stood when the line last had time to spare.
        staffed_machines: How many its crew can usually run at once.
        queued_work: The ticks that it needs for its part of the waiting jobs, if that matters.
        lost_work: The work of the sales that were lost for want of it since then.
    """

    names: Bits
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
    shortages: Index
    leader: Index
    next_rival: Index = NONE
    crew: Index = NONE
    limit: Index = NONE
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
    lagging: float
    since: int
    rates: MachineTimes
    times: MachineTimes
    before: MachineTimes
    cost: float
    lost_work: float
    starved_by: int
    failures: int
    staffed_machines: float
    queued_work: int


class Crew(Record):
    """People that lines share. Those lines are among the rivals of its `leader`."""

    people: float
    at_work: Level
    leader: Index = NONE
    weakened: bool


class OutputLimit(Record):
    """A site's `max_output`, and the span of its lines.

    Attributes:
        used: The units that count against today.
        waiting: The good units of the jobs that have yet to start, or wait to be counted.
        weakened: Whether a disruption has lowered it.
    """

    daily: float
    used: float
    waiting: float
    first_line: Index
    end_line: Index
    weakened: bool


class MadeProduct(Record):
    """What the routings of one stock have in common.

    Attributes:
        has_choice: Whether the stock has other sources, or one of its steps has several groups.
        starved: 1 while any of them waits for a component.
        routings_short: How many do.
        short_batch: The units of the batch that last lacked a component.
        starved_by: The reason for the last wait that has ended.
        next_step: The stock whose routings take their output, or NONE after the last step.
        first_handover: The ring of `twin.kernel.handovers`, whose units are `handed_over`.
        earlier_batch_time: The mean time of the earlier steps, with `earlier_unit_time` a unit.
    """

    first_group: Index
    end_group: Index
    has_choice: bool
    to_revisit: bool
    starved: Level
    routings_short: Index
    short_batch: float
    starved_by: int
    next_step: Index = NONE
    first_handover: Index = NONE
    handed_over: float
    earlier_batch_time: float
    earlier_unit_time: float


class LineGroup(Record):
    """A stock's routings of one priority, which are one source with one queue of jobs.

    Attributes:
        planners: How many of them share the least `min_batch`. They come first.
        share: Of the orders at its priority. The stock's routes have the rest.
        usual_share: Of all orders, while nothing is shut or full.
        deficit: How many units it is below its share so far.
    """

    first_job: Index = NONE
    first_routing: Index
    end_routing: Index
    planners: Index
    priority: float
    share: float
    usual_share: float
    deficit: float


class Routing(Queued):
    """A line's way to make a product. It queues at its line while a job may be able to start.

    Attributes:
        queued_job: The `serial` of the job whose turn it has taken.
        slot: Its place among its line's routings.
        short_of: The stock that its job waits for.
        supplied: The ComponentUser whose receipt brought it back to the queue.
        awaited: That stock's place in the BOM.
        limit: The OutputLimit that its units count against, or NONE.
        after_step: Whether it follows another step, whose output is then first in its BOM.
        counts_work: Whether its jobs may wait for a line that has a `max_queue`.
        is_backup: Whether it usually takes no orders.
        next_job: The job that was last found ready, with a batch of `next_units`.
        materials: The value of the components of a unit started.
        at_fault: Whether it shared the blame for the product's last late job.
        main_cause: If so, the Cause of most of its part.
    """

    line: Index
    slot: Index
    stock: Index
    made: Index
    group: Index
    unit_time: Index
    batch_time: Index
    setup: Index
    good_share: Index
    first_job: Index = NONE
    first_use: Index
    short_of: Index = NONE
    supplied: Index = NONE
    awaited: Index
    queued: bool
    queued_job: int
    whole: bool
    after_step: bool
    counts_work: bool
    is_backup: bool
    mean_yield: float
    mean_unit_time: float
    mean_batch_time: float
    min_batch: float
    max_batch: float
    multiple: float
    limit: Index = NONE
    first_by_product: Index
    end_by_product: Index
    hold: int
    unit_cost: float
    cost_factor: float = 1.0
    speed: float = 1.0
    at_fault: bool
    main_cause: Index
    last_blame: Index = NONE
    next_job: Index
    next_units: float
    jobs: int
    setups: int
    cost: float
    started: float
    worked: float
    in_process: float
    materials: float
    produced: float
    max_queue: int


class LineFault(Record):
    """A routing's part in the blame for one cause.

    Attributes:
        time: The machine time that it had lost, when a job of the product was last late.
        share: Its share of the cause, when that was last laid on several lines.
    """

    time: float
    share: float


class Setup(Record):
    """A routing's setup, or a changeover. `time` is a stream."""

    time: Index
    mean_time: float
    cost: float


class ComponentUser(Record):
    """A line that uses a component. Its tree of shortages starts at `tree`."""

    line: Index
    component: Index
    tree: Index
    next_to_recheck: Index
    to_recheck: bool


class ComponentUse(Record):
    """A routing's need for a component, and its leaf in that tree."""

    user: Index
    leaf: Index


class ComponentShortage(Record):
    """A node of a tree: of the jobs under it, the first in turn, and the least need of any."""

    units: float
    least_units: float
    key: float
    serial: int
    draw: Index
    routing: Index = NONE


class BomLine(Record):
    """The `quantity` of a component's stock that one unit takes."""

    component: Index
    quantity: float


class ByProduct(Record):
    """The `quantity` that a stock gets of each unit started, and all that was so `produced`."""

    stock: Index
    quantity: float
    produced: float


class ComponentHoldup(Record):
    """Whether a line of the BOM is short now; and why it was late, if it came last with others."""

    reason: int = NONE
    is_short: bool


class WaitingJob(Pooled):
    """Production yet to start: the good units still `wanted`, and the units `planned` for them.

    Attributes:
        moment: When it was ordered.
        draw: Its turn among the jobs of that moment.
        serial: Tells it from other jobs, and keeps those of one product in order.
        routing: The one that plans it.
        lent: Its good units that may not move to a lateral route.
    """

    wanted: float
    planned: float
    tolerance: float
    moment: int
    serial: int
    draw: Index
    routing: Index
    receipt: Index
    is_tied: bool
    lent: float


class Machine(Pooled):
    """A machine that has had a job.

    Attributes:
        left: The work to the end of the setup or the job, in ticks at full speed.
        work: The whole job's, without its setup.
        pace: Its speed, or 0 unless it is working.
        since: When it last started or stopped.
        lag: The share of the job's time that the fastest line would save.
        moment: That of its job, whose `draw` it has too.
        job: The id by which the trace knows its job.
        first_by_product: The chain of the scheduled receipts of its job's by-products.
        uncounted: The job's good units that have yet to count against a `max_output`.
        is_capped: Whether its work is done, and only those keep it from ending.
    """

    units: float
    left: float
    work: float
    pace: float
    lag: float
    hourly_cost: float
    until_failure: int
    since: int
    stamp: int
    moment: int
    job: int
    draw: Index
    number: Index
    routing: Index
    receipt: Index
    first_by_product: Index
    in_setup: bool
    in_repair: bool
    is_capped: bool
    uncounted: float
