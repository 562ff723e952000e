"""Daily series, shortages and their causes."""

from twin.kernel.records.basics import Level
from twin.kernel.storage import Index, Record


class DayTotals(Record):
    """One day of one series.

    Service goes by the day that an order is due. `on_hand` and `backlog` are at the close.
    `holding_cost` is kept as it would be at the close if `holding_rate` changed no more.
    What is `gained` is the day's change in the value of the goods owned, or in what is owed.
    """

    due_units: float
    due_lines: Index
    missed_lines: Index
    shipped_units: float
    revenue: float
    transport_cost: float
    on_hand: float
    holding_rate: float
    holding_cost: float
    value_gained: float
    missed_units: float
    lost_units: float
    backlog: float
    produced_units: float
    purchase_cost: float
    production_cost: float
    lost_cost: float
    fines: float
    backorder_cost: Level
    running_cost: Level
    busy: Level
    duty_cost: float
    receivables_gained: float
    payables_gained: float


class Blame(Record):
    """The units that one reason cost in one month. `earlier` leads through a stock's rows."""

    reason: int
    units: float
    month: Index
    earlier: Index


class Miss(Record):
    """The units that missed their due moment at one source on one day."""

    units: float
    stock: Index
    day: Index
