"""The rhythm of a history's dates, which count days from 1970."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from twin.fitting.seasons import MONTH
from twin.tables import Array, as_dates


class Periods(NamedTuple):
    """The `length` of a period in days, the days that `start` each, and each entry's `place` among them.

    An entry `spans` several months if it is the total of a quarter, a half or a year.
    """

    length: float
    starts: Array
    place: Array
    spans: int = 1


def find_periods(days: Array) -> Periods:
    """Months or weeks if all the `days` say so, and else days."""
    distinct = np.unique(days)
    gaps = np.diff(distinct)
    months = as_dates(days).astype("datetime64[M]")
    is_monthly = len(gaps) > 1 and gaps.min() >= 25 and len(np.unique(months)) == len(distinct)
    are_firsts = (as_dates(distinct) == as_dates(distinct).astype("datetime64[M]")).all()
    if is_monthly and ((gaps % 7).any() or are_firsts):
        return _months(months, distinct)
    # A holiday may move a week's date by a day or two.
    period = 7 if len(gaps) > 1 and gaps.min() >= 4 and (gaps % 7 == 0).mean() >= 0.7 else 1
    shift = np.bincount((distinct - distinct[0] + 3).astype(int) % 7).argmax() - 3
    first = distinct[0] + shift if period == 7 else distinct[0]
    place = np.round((days - first) / period).astype(int)
    return Periods(period, first + period * np.arange(place.max() + _stride(place)), place)


def _stride(place: Array) -> int:
    """The periods from each date to the next, if that is steady. The last date stands for as many."""
    gaps = np.diff(np.unique(place))
    usual = int(gaps.min()) if len(gaps) > 2 else 1
    return usual if not (gaps % usual).any() and (gaps == usual).sum() >= 0.7 * len(gaps) else 1


def _months(months: Array, distinct: Array) -> Periods:
    place = (months - months.min()).astype(int)
    stride = _stride(place)
    spans = stride if stride in (3, 6, 12) else 1
    dates = pd.DatetimeIndex(as_dates(distinct))
    closes_its_span = (dates.day > 20).all() or (dates.month % spans == 0).all()
    first = months.min() - (spans - 1 if closes_its_span else 0)
    starts = (first + np.arange(place.max() + stride)).astype("datetime64[D]").astype(float)
    return Periods(MONTH, starts, place, spans)


def strays(days: Array, kept: Array) -> Array:
    """A few dates that lie further from the rest than those span, as a mistyped year does."""
    distinct = np.unique(days[kept])
    few = len(distinct) // 20
    low, high = distinct[few], distinct[-1 - few]
    breaks = np.flatnonzero(
        np.diff(distinct)
        > max(min(high - low, 365), 10 * np.median(np.diff(distinct, append=np.inf)))
    )
    first = distinct[max((each + 1 for each in breaks if each < few), default=0)]
    last = distinct[min((each for each in breaks if each >= len(distinct) - 1 - few), default=-1)]
    return np.asarray((days < first) | (days > last))


def lone_gap(place: Array, period: float) -> slice | None:
    """A long stretch without a row, in a history that otherwise has rows for most periods."""
    present = np.unique(place)
    gaps = np.diff(present) - 1
    longest, second = int(gaps.max(initial=0)), int(np.sort(np.append(gaps, [0, 0]))[-2])
    if (
        longest * period > 16
        and longest > 3 * (second + 1)
        and len(present) > 0.65 * (present[-1] + 1 - longest)
    ):
        return slice(present[gaps.argmax()] + 1, present[gaps.argmax() + 1])
    return None
