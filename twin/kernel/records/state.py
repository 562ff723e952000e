"""The clock, and the tables that make up a replication."""

from twin.kernel.records.basics import Command, Event, LaterEvent, Level, Notice, Stream
from twin.kernel.records.demand import (
    Bundle,
    Cadence,
    DemandStep,
    DemandTerms,
    ListedOrder,
    ReviewCycle,
)
from twin.kernel.records.output import Blame, DayTotals, Miss
from twin.kernel.records.places import Calendar, SiteState, StockState
from twin.kernel.records.pooled import (
    CustomerOrder,
    Goods,
    Lot,
    OpenOrder,
    ScheduledReceipt,
)
from twin.kernel.records.production import (
    BomLine,
    ComponentShortage,
    ComponentUse,
    ComponentUser,
    Crew,
    LineState,
    Machine,
    Routing,
    Setup,
    WaitingJob,
)
from twin.kernel.records.supply import Supply
from twin.kernel.records.transport import Fleet, LaneState, Loading, Route
from twin.kernel.storage import Bits, Fixed, Index, KernelTable, Record


class Clock(Record):
    """Where the run stands. Plural names count the rows in use in the tables of that name.

    Attributes:
        today: Where today's rows start in `days`.
        until: The moment that Python has asked to run to.
        upcoming: The moment of whatever the kernel would do next.
        executing: Whether it is carrying out commands, and so may ask no process.
        interrupted: Whether its tasks wait for a process to answer.
        margin: The most rows that one step can claim.
        restartable: The machines at work and the lanes with a dock, which one calendar may wake.
        next_to_revisit: The next open order to look at after a route shut or stock was lost, or 0.
        opening_backlog: How many listed orders were placed before the start.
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
    executing: bool
    interrupted: bool

    margin: Index
    restartable: Index
    agenda: Index
    later: Index
    slot: int
    slot_bits: int
    servings: Index
    tasks: Index
    first_task: Index
    first_leaf: Index
    commands: Index
    notices: Index
    blames: Index
    misses: Index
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
    misses: Index
    entries: Index
    orders: Index
    goods: Index


class State:
    """All the tables of a replication."""

    # The tables before `counts` hold what the accounts read.
    clock: Clock
    stocks: KernelTable[StockState]
    routes: KernelTable[Route]
    demand: KernelTable[DemandTerms]
    lines: KernelTable[LineState]
    routings: KernelTable[Routing]
    sites: KernelTable[SiteState]
    fleets: KernelTable[Fleet]
    crews: KernelTable[Crew]

    counts: Counts
    loading: Loading
    agenda: KernelTable[Event]
    slots: KernelTable[Index]
    servings: KernelTable[Index]
    tasks: KernelTable[int]
    commands: KernelTable[Command]
    notices: KernelTable[Notice]
    arrivals: KernelTable[int]
    streams: KernelTable[Stream]
    calendars: KernelTable[Calendar]
    lanes: KernelTable[LaneState]
    supplies: KernelTable[Supply]
    cadences: KernelTable[Cadence]
    bundles: KernelTable[Bundle]
    users: KernelTable[ComponentUser]
    shortages: KernelTable[ComponentShortage]
    days: KernelTable[DayTotals]
    blames: KernelTable[Blame]
    misses: KernelTable[Miss]
    trace_amounts: KernelTable[float]
    trace_numbers: KernelTable[Index]

    quantiles: Fixed[float]
    flips: Fixed[int]
    calendar_users: Fixed[Index]
    listed: Fixed[ListedOrder]
    steps: Fixed[DemandStep]
    curves: Fixed[float]
    plan: Fixed[Command]
    ranking: Fixed[Index]
    cycles: Fixed[ReviewCycle]
    cycle_stocks: Fixed[Index]
    needs: Fixed[BomLine]
    uses: Fixed[ComponentUse]
    setups: Fixed[Setup]
    changeovers: Fixed[Index]
    months: Fixed[Index]

    later: KernelTable[LaterEvent]
    orders: KernelTable[OpenOrder]
    customer_orders: KernelTable[CustomerOrder]
    receipts: KernelTable[ScheduledReceipt]
    goods: KernelTable[Goods]
    lots: KernelTable[Lot]
    jobs: KernelTable[WaitingJob]
    machines: KernelTable[Machine]
