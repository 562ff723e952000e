"""Time that passes only on the dates on which a supplier works, all 24 hours of each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twin.clock import DAY
from twin.distributions import SAME_TIME, Tails
from twin.tables import Array

Objects = NDArray[np.object_]

USUAL_WEEK = 5
"""The working days of a supplier without a calendar: Monday to Friday."""
_SECOND = 1 / 86_400


@dataclass(frozen=True, eq=False)
class WorkingDays:
    """Its methods take and give arrays of days.

    Attributes:
        starts: The tick at which each working day begins. Before the first and after the last,
            every day counts.
        mean_length: The calendar days to a working day, over the weeks of the run that have any.
    """

    starts: Array
    mean_length: float

    @classmethod
    def of(cls, midnights: Array, is_worked: Array, horizon: int) -> Self:
        """From the `midnights` of a span of dates around the run, which ends at that tick."""
        from_today = is_worked[midnights > -DAY]
        weeks = -(-horizon // (7 * DAY))
        by_week = from_today[: 7 * weeks].reshape(-1, 7).sum(axis=1)
        days_a_week = by_week[by_week > 0].mean() if by_week.any() else USUAL_WEEK
        starts = [midnights[:1] - DAY, midnights[is_worked], midnights[-1:] + DAY]
        return cls(np.concatenate(starts), 7 / float(days_a_week))

    def between(self, start: Array, end: Array) -> Array:
        """The working time from each `start` to each `end`."""
        return np.asarray(self._worked_by(end) - self._worked_by(start))

    def after(self, start: Array, work: Array) -> Array:
        """When so much `work` is over. What ends with a day ends as the next working day begins."""
        return np.where(work > 0, self._moment_of(self._worked_by(start) + work), start)

    def before(self, end: Array, work: Array) -> Array:
        """The latest start, to the second, from which so much `work` is over by the `end`."""
        worked = self._worked_by(end)
        is_day_off = self._moment_of(worked) > end + SAME_TIME
        return np.where(work > 0, self._moment_of(worked - work - _SECOND * is_day_off), end)

    def _worked_by(self, moments: Array) -> Array:
        starts = self.starts / DAY
        day = (np.searchsorted(starts, moments, side="right") - 1).clip(0)
        longest = np.where(day < len(starts) - 1, 1, np.inf)
        return np.asarray(day + np.minimum(moments - starts[day], longest))

    def _moment_of(self, worked: Array) -> Array:
        day = np.floor(worked + SAME_TIME).clip(0, len(self.starts) - 1).astype(int)
        return np.asarray(self.starts[day] / DAY + (worked - day))


def each_calendar(column: Objects) -> Iterator[tuple[WorkingDays, Array]]:
    """The distinct working days in a `column` that may have blanks, each with its places."""
    codes, distinct = pd.factorize(column)
    order = np.argsort(codes, kind="stable")
    edges = np.searchsorted(codes[order], np.arange(len(distinct) + 1))
    for code, working_days in enumerate(distinct):
        yield working_days, order[edges[code] : edges[code + 1]]


class _CalendarTails(Tails):
    """The tails, in calendar days, of lead times that began at known moments."""

    def __init__(self, lead_times: Objects, working_days: Objects, starts: Array) -> None:
        super().__init__(lead_times)
        facts = pd.MultiIndex.from_arrays([self.cell, pd.factorize(working_days)[0], starts])
        case, _ = facts.factorize()
        _, examples = np.unique(case, return_index=True)
        self._lead_time = self.cell[examples]
        self._working_days = working_days[examples]
        self._start = starts[examples]
        self.cell = case

    def chance_from(self, cells: Array, values: Array) -> Array:
        work = values.astype(float)
        for working_days, places in each_calendar(self._working_days[cells]):
            start = self._start[cells[places]]
            worked = working_days.between(start, start + values[places])
            # A lead time of 0 doesn't outlast a weekend.
            least = np.where(values[places] > SAME_TIME, 2 * SAME_TIME, -np.inf)
            work[places] = np.maximum(worked, least)
        return super().chance_from(self._lead_time[cells], work)

    def value_at(self, cells: Array, chances: Array) -> Array:
        values = super().value_at(self._lead_time[cells], chances)
        for working_days, places in each_calendar(self._working_days[cells]):
            start = self._start[cells[places]]
            values[places] = working_days.after(start, values[places]) - start
        return values


def tails_in_calendar_days(times: Objects, working_days: Objects, starts: Array) -> Tails:
    """The tails of some `times` that began at `starts`, of which some count `working_days`."""
    counts_them = np.array([cell.in_working_days for cell in times.tolist()], bool)
    if not counts_them.any():
        return Tails(times)
    blanks = np.full(len(times), None)
    return _CalendarTails(times, np.where(counts_them, working_days, blanks), starts)
