"""The clock, and the tables that make up a replication."""

from twin.kernel.records.basics import Command, Event, Later, Level, Notice, Stream
from twin.kernel.records.demand import Bundle, Cadence, Cycle, Demand, Listed, Step
from twin.kernel.records.output import Blame, Day, Miss
from twin.kernel.records.places import Calendar, Site, Stock
from twin.kernel.records.pooled import Goods, Job, Lot, Machine, Order, Promise, Ticket
from twin.kernel.records.production import Crew, Lack, Line, Need, Routing, Setup, Use, User
from twin.kernel.records.transport import Fleet, Lane, Loading, Route, Supply
from twin.kernel.storage import Bits, Fixed, Index, Record, Table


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
    users: Table[User]
    lacks: Table[Lack]
    days: Table[Day]
    blames: Table[Blame]
    misses: Table[Miss]
    trace_amounts: Table[float]
    trace_numbers: Table[Index]

    quantiles: Fixed[float]
    flips: Fixed[int]
    calendar_users: Fixed[Index]
    listed: Fixed[Listed]
    steps: Fixed[Step]
    curves: Fixed[float]
    plan: Fixed[Command]
    ranking: Fixed[Index]
    cycles: Fixed[Cycle]
    cycle_stocks: Fixed[Index]
    needs: Fixed[Need]
    uses: Fixed[Use]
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
