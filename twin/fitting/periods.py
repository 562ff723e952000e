"""Whether a history is by day, week or month, and where its dates break off.

Dates are days from 1970.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from twin.fitting.seasons import MONTH
from twin.tables import Array, as_dates

_REGULAR_SHARE = 0.7
"""Of the gaps between dates. The rest may be holidays, or periods without demand."""
_SHORTEST_LONE_GAP = 16
"""In days. A works holiday of two weeks is none."""


class Periods(NamedTuple):
    """The periods of a history.

    Attributes:
        length: Of one, in days.
        starts: The day on which each starts.
        place: The period of each entry.
        spans: The months that an entry covers, if it is the total of a quarter, a half or a year.
    """

    length: float
    starts: Array
    place: Array
    spans: int = 1

    def cover(self, days: Array) -> Array:
        """Whether each of the `days` is in some period."""
        end = self.starts[-1] + self.length
        return np.asarray((days >= self.starts[0]) & (days < end))

    def containing(self, days: Array) -> Array:
        """The period of each of the `days`, which they must `cover`."""
        return np.asarray(self.starts.searchsorted(days, "right") - 1)


def find_periods(days: Array) -> Periods:
    """The periods of entries on those `days`: months or weeks if all say so, and else days."""
    distinct = np.unique(days)
    if _are_monthly(distinct):
        return _months(days, distinct)
    if _are_weekly(distinct):
        return _even_periods(days, _start_of_first_week(distinct), 7)
    return _even_periods(days, distinct[0], 1)


def _as_months(days: Array) -> Array:
    return as_dates(days).astype("datetime64[M]")


def _are_monthly(distinct: Array) -> bool:
    gaps = np.diff(distinct)
    if len(gaps) < 2 or gaps.min() < 25:
        return False
    months = _as_months(distinct)
    is_one_a_month = len(np.unique(months)) == len(distinct)
    are_firsts = (as_dates(distinct) == months).all()
    are_whole_weeks_apart = (gaps % 7 == 0).all()
    return bool(is_one_a_month and (are_firsts or not are_whole_weeks_apart))


def _are_weekly(distinct: Array) -> bool:
    """A holiday may move a week's date by a day or two."""
    gaps = np.diff(distinct)
    if len(gaps) < 2 or gaps.min() < 4:
        return False
    return bool((gaps % 7 == 0).mean() >= _REGULAR_SHARE)


def _start_of_first_week(distinct: Array) -> float:
    """The day nearest to the first date that falls on the commonest weekday."""
    earliest = distinct[0] - 3
    weekdays = (distinct - earliest).astype(int) % 7
    return float(earliest + np.bincount(weekdays).argmax())


def _even_periods(days: Array, first: float, length: int) -> Periods:
    place = np.round((days - first) / length).astype(int)
    count = place.max() + _stride(place)
    return Periods(length, first + length * np.arange(count), place)


def _months(days: Array, distinct: Array) -> Periods:
    months = _as_months(days)
    first = months.min()
    place = (months - first).astype(int)
    stride = _stride(place)
    spans = stride if stride in (3, 6, 12) else 1

    dates = pd.DatetimeIndex(as_dates(distinct))
    are_month_ends = (dates.day > 20).all()
    are_in_last_months = (dates.month % spans == 0).all()
    if are_month_ends or are_in_last_months:
        # Each date closes its span.
        first -= spans - 1
    starts = first + np.arange(place.max() + stride)
    return Periods(MONTH, starts.astype("datetime64[D]").astype(float), place, spans)


def _stride(place: Array) -> int:
    """The periods from each date to the next, if that is steady. The last stands for as many."""
    gaps = np.diff(np.unique(place))
    if len(gaps) < 3:
        return 1
    shortest = int(gaps.min())
    are_multiples = (gaps % shortest == 0).all()
    is_usual = (gaps == shortest).sum() >= _REGULAR_SHARE * len(gaps)
    return shortest if are_multiples and is_usual else 1


def are_strays(days: Array, kept: Array) -> Array:
    """Which of the `days` are among a few that lie far from the rest, as a mistyped year does."""
    distinct = np.unique(days[kept])
    few = len(distinct) // 20
    is_break = np.diff(distinct) > _widest_usual_gap(distinct, few)
    count_before = np.flatnonzero(is_break) + 1
    count_after = len(distinct) - count_before
    early = count_before[count_before <= few].max(initial=0)
    late = count_after[count_after <= few].max(initial=0)
    first = distinct[early]
    last = distinct[-1 - late]
    return np.asarray((days < first) | (days > last))


def _widest_usual_gap(distinct: Array, few: int) -> float:
    """What all but a `few` dates at each end span, up to a year; or ten usual gaps, if more."""
    span = distinct[-1 - few] - distinct[few]
    usual_gap = np.median(np.diff(distinct, append=np.inf))
    return float(max(min(span, 365), 10 * usual_gap))


def lone_gap(periods: Periods) -> slice | None:
    """A long run of periods without a row, in a history that otherwise has rows for most."""
    present = np.unique(periods.place)
    gaps = np.diff(present) - 1
    second_longest, longest = np.sort(np.append(gaps, [0, 0]))[-2:]
    other_periods = present[-1] + 1 - longest

    is_long = longest * periods.length > _SHORTEST_LONE_GAP
    stands_out = longest > 3 * (second_longest + 1)
    is_otherwise_full = len(present) > 0.65 * other_periods
    if not (is_long and stands_out and is_otherwise_full):
        return None
    start = present[gaps.argmax()] + 1
    return slice(start, start + longest)
