"""The kernel's state: one class for each kind of row. Times are ticks, and rates are per tick.

The fields that every customer order touches come first, so that they share a cache line.
"""

from twin.kernel.records.basics import (
    Command,
    Event,
    Gauge,
    Later,
    Level,
    Notice,
    Pooled,
    Queued,
    Stream,
)
from twin.kernel.records.demand import Bundle, Cadence, Cycle, Demand, Listed, Step
from twin.kernel.records.output import Blame, Day, Miss
from twin.kernel.records.places import Calendar, Site, Stock
from twin.kernel.records.pooled import Goods, Job, Lot, Machine, Order, Promise, Ticket
from twin.kernel.records.production import Crew, Lack, Line, Need, Routing, Setup, Split, Use, User
from twin.kernel.records.state import Clock, Counts, State
from twin.kernel.records.transport import Fleet, Lane, Loading, Route, Supply

__all__ = [
    "Blame",
    "Bundle",
    "Cadence",
    "Calendar",
    "Clock",
    "Command",
    "Counts",
    "Crew",
    "Cycle",
    "Day",
    "Demand",
    "Event",
    "Fleet",
    "Gauge",
    "Goods",
    "Job",
    "Lack",
    "Lane",
    "Later",
    "Level",
    "Line",
    "Listed",
    "Loading",
    "Lot",
    "Machine",
    "Miss",
    "Need",
    "Notice",
    "Order",
    "Pooled",
    "Promise",
    "Queued",
    "Route",
    "Routing",
    "Setup",
    "Site",
    "Split",
    "State",
    "Step",
    "Stock",
    "Stream",
    "Supply",
    "Ticket",
    "Use",
    "User",
]
