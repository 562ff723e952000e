"""Calendars as the ticks at which they open and close."""

import datetime as dt
from dataclasses import dataclass
from typing import Self

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.network.arrays import lookup
from twin.network.selectors import Selectors
from twin.network.tables import Bools, Floats, Ints, Texts
from twin.network.working_days import USUAL_WEEK, WorkingDays
from twin.tables import Array, Rows, Settings

ALWAYS = 0
"""The number of the calendar that never closes."""
DAYS_BEFORE_START = 14
"""The opening backlog may have fallen due in closed hours just before the start."""
MAX_DAYS_OF_ROWS = 20_000_000
"""The most days that all the rows of `calendars` may hold for together."""
DAYS_AROUND_RUN = 1_000
"""How far beyond the run a supplier's working days are known, at the most."""

Span = tuple[float, float]
"""A first and a last day."""


def midnight(settings: Settings) -> int:
    """The tick at which the first day began: 0, unless `start` has a time of day."""
    day_began = dt.datetime.combine(settings.start, dt.time())
    return (day_began - settings.start) // dt.timedelta(microseconds=1)


@dataclass(frozen=True)
class Accrual:
    """Something that builds up at a steady rate between some moments.

    Attributes:
        ticks: The moments at which the rate changes.
        totals: What has built up by each.
    """

    ticks: Array
    totals: Array

    @classmethod
    def at(cls, edges: Array, rates: Array) -> Self:
        """`rates` are a day's worth, between each two `edges`."""
        totals = (np.diff(edges) * rates).cumsum() / DAY
        return cls(edges, np.append(0, totals))

    def until(self, moments: Array) -> Array:
        """What has built up by each of these ticks."""
        return np.asarray(np.interp(moments, self.ticks, self.totals))


def open_shares(open_days: list[Accrual], horizon: float) -> Array:
    """The share of the run for which each calendar is open, given how its days build up."""
    window = ticks([0, horizon])
    return np.array([np.diff(each.until(window))[0] / horizon for each in open_days])


class Calendars:
    """Numbers the distinct calendars: those with a name, and where two of them overlap.

    Here `edges` are ticks that cut time into pieces, from before 0 to past the horizon, and a
    calendar is open or closed for the whole of a piece.

    Attributes:
        flips: For each number, the ticks at which it opens and closes, in turn.
        pay: For each name, what a machine on that calendar costs.
        idle: The names of those that never open in the run, though no dated closure says so.
    """

    def __init__(self, rows: Rows, settings: Settings, selectors: Selectors) -> None:
        self._selectors = selectors
        self._settings = settings
        self._rows = rows
        self._last_day = settings.horizon + 2
        self._span = np.array([-NEVER, ticks(self._last_day)])
        self.flips: list[Ints] = [np.array([-NEVER])]
        self.pay: list[Accrual] = []
        self.idle: list[str] = []
        self._number_of_flips = {self.flips[ALWAYS].tobytes(): ALWAYS}

        self._check_size(rows)
        self._names = np.unique(rows.calendar[rows.calendar != ""])
        numbers = [self._add(rows[rows.calendar == name]) for name in self._names]
        self._number_of_name = np.array(numbers, np.int64)

    def numbers(self, table: str, rows: Rows) -> Ints:
        """The number of each row's `calendar`. A name that no calendar has is a fault."""
        place = self._selectors.refer(table, rows, "calendar", self._names)
        return lookup(self._number_of_name, place, ALWAYS)

    def pay_numbers(self, names: Texts) -> Ints:
        """Each named calendar's place in `pay`, or -1 if it costs nothing."""
        numbers = np.full(len(names), -1)
        for place, pay in enumerate(self.pay):
            if pay.totals[-1] > 0:
                numbers[names == self._names[place]] = place
        return numbers

    def both(self, these: Ints, those: Ints) -> Ints:
        """The calendars that are open when both of each pair are."""
        numbers = np.maximum(these, those)
        both_close = (these != ALWAYS) & (those != ALWAYS)
        pairs = zip(these[both_close].tolist(), those[both_close].tolist(), strict=True)
        for this, that in set(pairs):
            numbers[(these == this) & (those == that)] = self._overlap(this, that)
        return numbers

    def ever_open(self, numbers: Ints) -> Bools:
        """Whether each of these calendars is open at some time in the run."""
        end = ticks(self._settings.horizon)
        opens = [self.open_days(number).until(end) > 0 for number in range(len(self.flips))]
        return np.array(opens)[numbers]

    def never_meet(self, these: Ints, those: Ints) -> Bools:
        """Whether both of each pair open in the run, but never together."""
        together = self.ever_open(self.both(these, those))
        return self.ever_open(these) & self.ever_open(those) & ~together

    def open_days(self, number: int) -> Accrual:
        """How long a calendar has been open since time 0."""
        flips = self.flips[number]
        edges = np.unique(np.append(flips, self._span).clip(0))
        return Accrual.at(edges, _is_open(flips, edges))

    def working_days(self, name: str, since: float) -> WorkingDays:
        """The dates on which a calendar opens; or, without a `name`, Monday to Friday.

        A night shift belongs to the date that it starts on. `since` is the first day that matters.
        """
        horizon = self._settings.horizon
        span = (max(since, -DAYS_AROUND_RUN), horizon + DAYS_AROUND_RUN)
        days = self._days_between(*span, span)
        midnights = midnight(self._settings) + DAY * days
        if name:
            is_worked = self._opens_on(self._rows[self._rows.calendar == name], midnights, span)
        else:
            is_worked = self._weekdays(days) < USUAL_WEEK
        return WorkingDays.of(midnights, is_worked, int(ticks(horizon)))

    def _opens_on(self, rows: Rows, midnights: Ints, span: Span) -> Bools:
        hours = rows.each("days", "start", "end", "first", "last")
        periods = [self._periods(span, *cells) for _, *cells in hours]
        edges = np.unique(np.concatenate([midnights, midnights + DAY, *periods], axis=None))
        is_open = np.zeros(len(edges) - 1, bool)
        is_closed = np.zeros(len(edges) - 1, bool)
        for period, closes in zip(periods, rows.closed, strict=True):
            if closes:
                is_closed |= _is_within(period, edges)
            else:
                next_midnight = period[0] + DAY - (period[0] - midnights[0]) % DAY
                is_open |= _is_within(np.minimum(period, next_midnight), edges)
        dates = (edges[:-1][is_open & ~is_closed] - midnights[0]) // DAY
        return np.isin(np.arange(len(midnights)), dates)

    def _check_size(self, rows: Rows) -> None:
        """Raises ModelError before the hours are worked out, which would take too much memory."""
        first = np.fmax(rows.first, 0)
        last = np.fmin(rows.last, self._last_day)
        days = (last - first).clip(0)
        if days.sum() > MAX_DAYS_OF_ROWS:
            findings = self._selectors.findings
            problem = f"the rows hold for over {MAX_DAYS_OF_ROWS:,} days in all"
            remedy = "Shorten the horizon, or let more share a calendar"
            findings.fault("calendars", rows.row[days.argmax()], None, problem, remedy)
            findings.raise_faults()

    def _add(self, rows: Rows) -> int:
        """Adds the hours and the pay of one name's rows. Returns the calendar's number."""
        edges, is_open, daily_pay = self._read(rows)
        self.pay.append(Accrual.at(edges.clip(0), daily_pay))
        return self._number(edges, is_open)

    def _overlap(self, this: int, that: int) -> int:
        one = self.flips[this]
        other = self.flips[that]
        edges = np.unique(np.concatenate([one, other, self._span]))
        return self._number(edges, _is_open(one, edges) & _is_open(other, edges))

    def _number(self, edges: Ints, is_open: Bools) -> int:
        """The number of the calendar with these hours, which is added if it is new."""
        starts = edges[:-1]
        if is_open[self._in_run(edges)].all():
            return ALWAYS
        flips = starts[np.diff(is_open, prepend=False)]
        key = flips.tobytes()
        if key not in self._number_of_flips:
            self._number_of_flips[key] = len(self.flips)
            self.flips.append(flips)
        return self._number_of_flips[key]

    def _in_run(self, edges: Ints) -> Bools:
        """Whether each piece has some time in the run."""
        return (edges[1:] > 0) & (edges[:-1] < ticks(self._settings.horizon))

    def _read(self, rows: Rows) -> tuple[Ints, Bools, Floats]:
        """One calendar's edges; and for each piece, whether it is open and what a day costs."""
        hours = rows.each("days", "start", "end", "first", "last")
        span = (-DAYS_BEFORE_START, self._last_day)
        periods = [self._periods(span, *cells) for _, *cells in hours]
        edges = np.unique(np.concatenate([self._span, [0], *periods], axis=None))
        edges = edges[edges <= self._span[1]]

        pieces = len(edges) - 1
        is_open = np.zeros(pieces, bool)
        is_closed = np.zeros(pieces, bool)
        hourly_cost = np.zeros(pieces)
        for period, closes, cost in zip(periods, rows.closed, rows.hourly_cost, strict=True):
            covered = _is_within(period, edges)
            if closes:
                is_closed |= covered
            else:
                is_open |= covered
                hourly_cost[covered] = np.maximum(hourly_cost[covered], cost)
        in_run = self._in_run(edges)
        has_hours = is_open[in_run].any()
        is_open &= ~is_closed
        if not is_open[in_run].any():
            self._report_never_open(rows, has_hours)
        return edges, is_open, 24 * hourly_cost * is_open

    def _report_never_open(self, rows: Rows, has_hours: np.bool_) -> None:
        findings = self._selectors.findings
        name = rows.calendar[0]
        if rows.closed.all():
            problem = f"{name!r} has only closed rows, so it is never open"
            remedy = "Add a row with just its name, for all hours"
            findings.fault("calendars", rows.row[0], "closed", problem, remedy)
            return
        problem = f"{name!r} is never open in the run"
        findings.warn("calendars", rows.row[0], "calendar", problem, "Check its dates")
        closures = rows[rows.closed]
        are_dated = np.isfinite(closures.first + closures.last).all()
        if not (has_hours and are_dated):
            self.idle.append(name)

    def _periods(
        self, span: Span, weekdays: int, start: float, end: float, first: float, last: float
    ) -> Ints:
        """The ticks at which a row's periods start, above those at which they end."""
        days = self._days_between(first, last, span)
        is_chosen = (weekdays >> self._weekdays(days)) & 1 == 1

        midnights = midnight(self._settings) + DAY * days[is_chosen]
        starts = midnights + ticks(start)
        ends = midnights + ticks(end)
        if end <= start:
            ends += DAY
        return np.stack([starts, ends])

    def _weekdays(self, days: Ints) -> Ints:
        """Monday is 0."""
        return (days + self._settings.start.weekday()) % 7

    def _days_between(self, first: float, last: float, span: Span) -> Ints:
        """The dates in the `span` from one moment to another, counted from that of the start."""
        earliest = np.fmax(first, span[0])
        latest = np.fmin(last, span[1])
        since_midnight = ticks([earliest, latest]) - midnight(self._settings)
        first_day, last_day = since_midnight // DAY
        return np.arange(first_day, last_day + 1)


def _is_within(periods: Ints, edges: Ints) -> Bools:
    """Whether each piece lies in one of the periods."""
    starts, ends = periods
    begun = np.searchsorted(starts, edges[:-1], side="right")
    ended = np.searchsorted(ends, edges[:-1], side="right")
    return begun > ended


def _is_open(flips: Ints, edges: Ints) -> Bools:
    """Whether a calendar is open in each piece."""
    flips_passed = np.searchsorted(flips, edges[:-1], side="right")
    return np.asarray(flips_passed % 2 == 1)
