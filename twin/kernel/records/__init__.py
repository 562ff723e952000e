"""The kernel's state: one class for each kind of row. Times are ticks, and rates are per tick.

The fields that every customer order touches come first, so that they share a cache line.
"""

from twin.kernel.records.basics import (
    Command,
    Event,
    Gauge,
    LaterEvent,
    Level,
    Notice,
    Pooled,
    Queued,
    Rounding,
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
    ComponentShortage,
    ComponentUse,
    ComponentUser,
    Crew,
    LineState,
    Machine,
    MachineTimes,
    Routing,
    Setup,
    WaitingJob,
)
from twin.kernel.records.state import Clock, Counts, State
from twin.kernel.records.supply import PipelineRow, Supply
from twin.kernel.records.transport import Fleet, LaneState, Loading, Route, Shipment

__all__ = [
    "Basket",
    "Blame",
    "BomLine",
    "Cadence",
    "Calendar",
    "Clock",
    "Command",
    "ComponentShortage",
    "ComponentUse",
    "ComponentUser",
    "Counts",
    "Crew",
    "CustomerOrder",
    "DayTotals",
    "DemandStep",
    "DemandTerms",
    "Event",
    "Fleet",
    "Gauge",
    "Goods",
    "IncomingLine",
    "KnownLine",
    "LaneState",
    "LaterEvent",
    "Level",
    "LineState",
    "ListedOrder",
    "Loading",
    "Lot",
    "Machine",
    "MachineTimes",
    "Miss",
    "Notice",
    "OpenOrder",
    "OrderLine",
    "PipelineRow",
    "Pooled",
    "Queued",
    "ReviewCycle",
    "Rounding",
    "Route",
    "Routing",
    "ScheduledReceipt",
    "Setup",
    "Shipment",
    "SiteState",
    "State",
    "StockState",
    "Stream",
    "Supply",
    "Turn",
    "WaitingJob",
]
