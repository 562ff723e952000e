"""The known orders due in a week, Monday to Sunday, replace as much of that week's mean demand."""

from dataclasses import dataclass

import numpy as np

from twin.clock import DAY, ticks
from twin.network.arrays import first_of_each, groups, total
from twin.network.calendars import midnight
from twin.network.mean_demand import MeanDemand
from twin.network.tables import Floats, Ints, Orders
from twin.tables import Settings

WEEK = 7 * DAY


@dataclass(frozen=True)
class Consumption:
    """The weeks in which known orders replace some of a row's demand, by row and then by time.

    Attributes:
        demand: The row.
        start: The first tick at which an order that is placed falls due in that week.
        end: The tick after the last.
        taken: The known orders, as a share of the mean demand. It may be above 1.
    """

    demand: Ints
    start: Ints
    end: Ints
    taken: Floats

    @property
    def left(self) -> Floats:
        """The share of the mean demand that is still to be ordered."""
        return np.asarray((1 - self.taken).clip(0))


def consume(mean: MeanDemand, orders: Orders, settings: Settings) -> Consumption:
    """Sets the known `orders` against the `mean`, where a row is `consumed` or has a forecast.

    An order that is overdue at the start was a part of the demand before it, and replaces nothing.
    """
    demand = mean.demand
    due_in = ticks(demand.due_in)
    gives_way = np.where(demand.consumed, -np.inf, mean.forecast.takes_over)
    gives_way_from = ticks(np.maximum(gives_way, -demand.due_in))
    due = ticks(orders.due_dates(demand))
    replaces = due >= (gives_way_from + due_in)[orders.demand]
    orders = orders[replaces]

    origin, length = _weeks(mean, settings)
    due = due[replaces]
    monday = due - (due - origin[orders.demand]) % length[orders.demand]
    week = groups(orders.demand, monday)
    examples = first_of_each(week)
    rows = orders.demand[examples]
    start = monday[examples] - due_in[rows]
    end = start + length[rows]
    start = np.maximum(start, gives_way_from[rows])

    is_backlog = orders.date < 0
    backlog = total(week, orders.quantity * is_backlog)
    to_come = total(week, orders.quantity * ~is_backlog)
    # Some of the backlog is only the usual demand of the last days, which the run doesn't draw.
    known = to_come + (backlog - _usual_backlog(mean, rows, start, end)).clip(0)

    start = start.clip(0)
    expected = mean.between(rows, start, end.clip(0))
    is_consumed = (known > 0) & (expected > 0)
    taken = known[is_consumed] / expected[is_consumed]
    return Consumption(rows[is_consumed], start[is_consumed], end[is_consumed], taken)


def _weeks(mean: MeanDemand, settings: Settings) -> tuple[Ints, Ints]:
    """For each row, a tick at which a week of due moments begins, and its length.

    A history of months has one order for each month, so there the month takes the week's place.
    """
    demand = mean.demand
    period = ticks(mean.beat)
    by_month = demand.is_resampled & (period > WEEK) & np.isinf(mean.forecast.takes_over)
    first_month = ticks(np.nan_to_num(demand.first) + demand.due_in) - period // 2
    first_monday = midnight(settings) - settings.start.weekday() * DAY
    return np.where(by_month, first_month, first_monday), np.where(by_month, period, WEEK)


def _usual_backlog(mean: MeanDemand, rows: Ints, start: Ints, end: Ints) -> Floats:
    """The mean units of the part of each span that lies before time 0.

    Profiles begin with the run, so the same weekdays just after the start stand in for those days.
    """
    start = np.maximum(start, mean.begins[rows])
    end = np.minimum(end, 0)
    is_past = start < end
    start = start[is_past]
    shift = WEEK * (-start // WEEK + 1)
    usual = np.zeros(len(rows))
    usual[is_past] = mean.between(rows[is_past], start + shift, end[is_past] + shift)
    return usual
