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
    Stream,
)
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
    MachineTimes,
    Routing,
    Setup,
    WaitingJob,
)
from twin.kernel.records.state import Clock, Counts, State
from twin.kernel.records.supply import Supply
from twin.kernel.records.transport import Fleet, LaneState, Loading, Route

__all__ = [
    "Blame",
    "BomLine",
    "Bundle",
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
    "Pooled",
    "Queued",
    "ReviewCycle",
    "Route",
    "Routing",
    "ScheduledReceipt",
    "Setup",
    "SiteState",
    "State",
    "StockState",
    "Stream",
    "Supply",
    "WaitingJob",
]
