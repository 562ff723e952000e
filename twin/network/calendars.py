"""Calendars as the ticks at which they open and close."""

import datetime as dt
from dataclasses import dataclass

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.network.selectors import Selectors
from twin.tables import Array, Rows, Settings

ALWAYS = 0


def midnight(settings: Settings) -> int:
    """The tick at which the first day began: 0, unless `start` has a time of day."""
    return (dt.datetime.combine(settings.start, dt.time()) - settings.start) // dt.timedelta(
        microseconds=1
    )


@dataclass(frozen=True)
class Accrual:
    """Something that builds up at a steady rate between ticks."""

    ticks: Array
    totals: Array

    @classmethod
    def at(cls, edges: Array, rates: Array) -> "Accrual":
        """`rates` are a day's worth, between each two edges."""
        return cls(edges, np.append(0, (np.diff(edges) * rates).cumsum() / DAY))

    def until(self, moments: Array) -> Array:
        return np.asarray(np.interp(moments, self.ticks, self.totals))


class Calendars:
    """Numbers the distinct calendars. `edges` cut time into pieces, from before 0 to past the horizon."""

    def __init__(self, rows: Rows, settings: Settings, selectors: Selectors) -> None:
        self._selectors, self._settings = selectors, settings
        self._span = np.array([-NEVER, ticks(settings.horizon + 2)])
        self.flips: list[Array] = [np.array([-NEVER])]
        self._numbers = {self.flips[0].tobytes(): ALWAYS}
        self._names = np.unique(rows.calendar[rows.calendar != ""])
        parts = [self._read(rows[rows.calendar == name]) for name in self._names]
        self._named = np.array([*(number for number, _ in parts), ALWAYS])
        self.pay = [pay for _, pay in parts]

    def refer(self, table: str, rows: Rows) -> Rows:
        """Replaces the names in `calendar` by numbers. `pay` is the place of each one's hourly costs, or -1."""
        place = self._selectors.refer(table, rows, "calendar", self._names)
        paid = np.array([*(pay.totals[-1] > 0 for pay in self.pay), False])
        return rows.assign(calendar=self._named[place], pay=np.where(paid[place], place, -1))

    def both(self, these: Array, those: Array) -> Array:
        """The calendars that are open when both of each pair are."""
        numbers = np.maximum(these, those)
        for this, that in set(
            zip(*(side[(these > 0) & (those > 0)].tolist() for side in (these, those)), strict=True)
        ):
            edges = np.unique(np.concatenate([self.flips[this], self.flips[that], self._span]))
            is_open = _is_open(self.flips[this], edges[:-1]) & _is_open(
                self.flips[that], edges[:-1]
            )
            numbers[(these == this) & (those == that)] = self._number(edges, is_open)
        return np.asarray(numbers)

    def open_days(self, number: int) -> Accrual:
        edges = np.unique(np.concatenate([self.flips[number], self._span]).clip(0))
        return Accrual.at(edges, _is_open(self.flips[number], edges[:-1]))

    def _number(self, edges: Array, is_open: Array) -> int:
        flips = edges[:-1][np.diff(is_open, prepend=False)]
        if is_open[(edges[1:] > 0) & (edges[:-1] < ticks(self._settings.horizon))].all():
            return ALWAYS
        if flips.tobytes() not in self._numbers:
            self._numbers[flips.tobytes()] = len(self.flips)
            self.flips.append(flips)
        return self._numbers[flips.tobytes()]

    def _read(self, rows: Rows) -> tuple[int, Accrual]:
        periods = [
            self._periods(*row) for _, *row in rows.each("days", "start", "end", "first", "last")
        ]
        edges = np.unique(
            np.concatenate([self._span, [0], *(side for period in periods for side in period)])
        )
        edges = edges[edges <= self._span[1]]
        is_open, closed, pay = (
            np.zeros(len(edges) - 1, bool),
            np.zeros(len(edges) - 1, bool),
            np.zeros(len(edges) - 1),
        )
        for (starts, ends), closes, cost in zip(
            periods, rows.closed, rows.hourly_cost, strict=True
        ):
            covered = np.searchsorted(starts, edges[:-1], side="right") > np.searchsorted(
                ends, edges[:-1], side="right"
            )
            (closed if closes else is_open)[covered] = True
            pay[covered] = np.maximum(pay[covered], 0 if closes else 24 * cost)
        is_open &= ~closed
        findings, name = self._selectors.findings, rows.calendar[0]
        if rows.closed.all():
            problem = f"{name!r} has only closed rows, so it is never open"
            findings.fault(
                "calendars",
                rows.row[0],
                "closed",
                problem,
                "Add a row with just its name, for all hours",
            )
        elif not is_open[edges[1:] > 0].any():
            findings.warn(
                "calendars",
                rows.row[0],
                "calendar",
                f"{name!r} is never open in the run",
                "Check its dates",
            )
        return self._number(edges, is_open), Accrual.at(edges.clip(0), pay * is_open)

    def _periods(
        self, weekdays: int, start: float, end: float, first: float, last: float
    ) -> tuple[Array, Array]:
        origin = midnight(self._settings)
        # The opening backlog may have fallen due in closed hours just before the start.
        earliest, latest = (
            ticks([np.fmax(first, -14), np.fmin(last, self._settings.horizon + 2)]) - origin
        ) // DAY
        days = np.arange(earliest, latest + 1)
        days = origin + DAY * days[weekdays >> (days + self._settings.start.weekday()) % 7 & 1 == 1]
        return days + ticks(start), days + ticks(end) + DAY * (end <= start)


def _is_open(flips: Array, moments: Array) -> Array:
    return np.asarray(np.searchsorted(flips, moments, side="right") % 2 == 1)
