"""The clock, and the tables that make up a replication."""

from twin.clock import NEVER
from twin.kernel.records.basics import (
    Command,
    Event,
    LaterEvent,
    Level,
    Notice,
    Queued,
    Stream,
    Turn,
)
from twin.kernel.records.demand import (
    Basket,
    Cadence,
    DemandStep,
    DemandTerms,
    IncomingLine,
    KnownLine,
    ListedOrder,
    ReviewCycle,
)
from twin.kernel.records.expectations import (
    Booking,
    Buyer,
    DemandCurve,
    DemandSource,
    Forecaster,
    ForecastShare,
    KnownNeed,
    Outlook,
    Schedule,
)
from twin.kernel.records.money import Credit, DutyPeriod, Landing, PaymentTerms
from twin.kernel.records.output import Blame, DayTotals, Miss
from twin.kernel.records.places import Calendar, SiteState, StockState
from twin.kernel.records.pooled import (
    CustomerOrder,
    Goods,
    Lot,
    OpenOrder,
    OrderLine,
    ScheduledReceipt,
)
from twin.kernel.records.production import (
    BomLine,
    ByProduct,
    ComponentHoldup,
    ComponentShortage,
    ComponentUse,
    ComponentUser,
    Crew,
    LineFault,
    LineGroup,
    LineState,
    Machine,
    MadeProduct,
    OutputLimit,
    Routing,
    Setup,
    WaitingJob,
)
from twin.kernel.records.supply import PipelineRow, Supply
from twin.kernel.records.transport import (
    Band,
    Fleet,
    Freight,
    LaneState,
    Loading,
    Merit,
    Payload,
    Route,
    Shipment,
)
from twin.kernel.storage import NONE, Bits, Fixed, Index, KernelTable, Record


class Clock(Record):
    """Where the run stands. Plural names count the rows in use in the tables of that name.

    Attributes:
        today: Where today's rows start in `days`.
        steps: The events so far, and each thing that they have set off.
        until: The moment that Python has asked to run to.
        upcoming: The moment of whatever the kernel would do next.
        draws_servings: Whether it matters which of two stocks ships first, since their goods may
            reach one buyer at that very moment.
        executing: Whether it is carrying out commands, and so may ask no process.
        interrupted: Whether its tasks wait for a process to answer.
        margin: The most rows that one step can claim.
        restartable: The machines at work and the lanes with a dock, which one calendar may wake.
        costs_to_spread: The shipments of this moment whose products have yet to share their cost.
        first_to_revisit: The queue of routes whose orders may now move to another. Rows past the
            routes stand for those of `made`, and their jobs.
        bypassed: How many routes are being passed over.
        first_contender: The queue of the stocks that take turns with each other.
        next_incoming: The next of this moment's lines to place.
        first_put_off: The queue of those among them that must wait, and so are placed last.
        incoming_needed: The room that this moment's lines need.
        next_of_complete: The next line of the complete order that is leaving, or NONE.
        loses_complete: Whether that order is lost, and not shipped.
        has_terms: Whether any customer or supplier has payment terms.
        value_off_hand: Of the goods that are owned, but on their way or in a job.
        booking_days: The days that each of the `booking_stocks` has in `bookings`, or 0.
        first_monday: The tick at which the week of the start began.
        next_monday: When the next row of `weekly` is to be filled, after `weeks` of them.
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
    steps: int
    event_limit: int
    serial: int
    last_id: int
    key: Bits
    tracing: bool
    looks_ahead: bool
    draws_servings: bool
    executing: bool
    interrupted: bool
    has_terms: bool
    has_price_steps: bool
    has_landings: bool
    has_learners: bool
    has_outlooks: bool
    booking_days: Index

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
    costs_to_spread: Index
    blames: Index
    misses: Index
    entries: Index
    next_command: Index
    next_release: Index
    first_line_turn: Index
    first_to_revisit: Index = NONE
    bypassed: Index
    first_contender: Index = NONE
    incoming: Index
    next_incoming: Index
    first_put_off: Index = NONE
    incoming_needed: Index
    next_of_complete: Index = NONE
    loses_complete: bool
    at_gates: Level
    value_off_hand: Level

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

    receivables: Credit
    payables: Credit
    first_monday: int
    next_monday: int = -NEVER
    weeks: int
    booking_stocks: int


class Counts(Record):
    """The lengths of the tables that the kernel walks through, or that grow."""

    streams: Index
    stocks: Index
    routes: Index
    lines: Index
    sites: Index
    fleets: Index
    crews: Index
    limits: Index
    calendars: Index
    cadences: Index
    listed: Index
    plan: Index
    pipeline: Index
    cycles: Index
    agenda: Index
    arrivals: Index
    blames: Index
    misses: Index
    entries: Index
    incoming: Index
    lost: Index
    goods: Index
    demand: Index
    forecasters: Index


class State:
    """All the tables of a replication."""

    # The tables before `counts` hold what the accounts read.
    clock: Clock
    stocks: KernelTable[StockState]
    routes: KernelTable[Route]
    demand: KernelTable[DemandTerms]
    lines: KernelTable[LineState]
    routings: KernelTable[Routing]
    by_products: KernelTable[ByProduct]
    sites: KernelTable[SiteState]
    fleets: KernelTable[Fleet]
    crews: KernelTable[Crew]
    known: KernelTable[KnownLine]
    pipeline: KernelTable[PipelineRow]
    landings: KernelTable[Landing]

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
    shipments: KernelTable[Shipment]
    payloads: KernelTable[Payload]
    freight: KernelTable[Freight]
    supplies: KernelTable[Supply]
    cadences: KernelTable[Cadence]
    baskets: KernelTable[Basket]
    incoming: KernelTable[IncomingLine]
    contenders: KernelTable[Queued]
    revisits: KernelTable[Queued]
    merits: KernelTable[Merit]
    turns: KernelTable[Turn]
    users: KernelTable[ComponentUser]
    shortages: KernelTable[ComponentShortage]
    made: KernelTable[MadeProduct]
    groups: KernelTable[LineGroup]
    limits: KernelTable[OutputLimit]
    holdups: KernelTable[ComponentHoldup]
    faults: KernelTable[LineFault]
    forecasters: KernelTable[Forecaster]
    past_totals: KernelTable[float]
    outlooks: KernelTable[Outlook]
    schedules: KernelTable[Schedule]
    planned_orders: KernelTable[float]
    bookings: KernelTable[Booking]
    gross: KernelTable[float]
    arriving: KernelTable[float]
    impatient: KernelTable[float]
    lost: KernelTable[float]
    expiring: KernelTable[float]
    weekly: KernelTable[float]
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
    consumption: Fixed[DemandStep]
    price_steps: Fixed[DemandStep]
    duties: Fixed[DutyPeriod]
    payment_terms: Fixed[PaymentTerms]
    values: Fixed[float]
    curves: Fixed[float]
    demand_curves: Fixed[DemandCurve]
    curve_units: Fixed[float]
    consumed_shares: Fixed[DemandStep]
    forecast_shares: Fixed[ForecastShare]
    demand_sources: Fixed[DemandSource]
    known_needs: Fixed[KnownNeed]
    buyers: Fixed[Buyer]
    open_transfers: Fixed[Index]
    plan: Fixed[Command]
    cycles: Fixed[ReviewCycle]
    cycle_stocks: Fixed[Index]
    supply_routes: Fixed[Index]
    needs: Fixed[BomLine]
    uses: Fixed[ComponentUse]
    setups: Fixed[Setup]
    changeovers: Fixed[Index]
    months: Fixed[Index]
    bands: Fixed[Band]
    working_days: Fixed[int]

    later: KernelTable[LaterEvent]
    orders: KernelTable[OpenOrder]
    customer_orders: KernelTable[CustomerOrder]
    order_lines: KernelTable[OrderLine]
    receipts: KernelTable[ScheduledReceipt]
    goods: KernelTable[Goods]
    lots: KernelTable[Lot]
    jobs: KernelTable[WaitingJob]
    machines: KernelTable[Machine]
