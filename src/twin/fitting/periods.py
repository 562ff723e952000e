"""The rhythm of a history's dates, which count days from 1970."""

import numpy as np

from twin.fitting.seasons import MONTH
from twin.tables import Array, as_dates


def find_periods(days: Array) -> tuple[float, Array, Array]:
    """The length of a period, the days that start each, and the period of each of `days`."""
    distinct = np.unique(days)
    gaps, months = np.diff(distinct), as_dates(days).astype("datetime64[M]")
    is_monthly = len(gaps) > 1 and gaps.min() >= 25 and len(np.unique(months)) == len(distinct)
    if is_monthly and (gaps % 7).any():
        starts = np.arange(months.min(), months.max() + 1).astype("datetime64[D]").astype(float)
        return MONTH, starts, (months - months.min()).astype(int)
    # A holiday may move a week's date by a day or two.
    period = 7 if len(gaps) > 1 and gaps.min() >= 4 and (gaps % 7 == 0).mean() >= 0.7 else 1
    first = distinct[0] + (np.bincount((distinct - distinct[0] + 3).astype(int) % 7).argmax() - 3) * (period == 7)
    place = np.round((days - first) / period).astype(int)
    return period, first + period * np.arange(place.max() + 1), place


def strays(days: Array, kept: Array) -> Array:
    """A few dates that lie further from the rest than those span, as a mistyped year does."""
    distinct = np.unique(days[kept])
    few = len(distinct) // 20
    low, high = distinct[few], distinct[-1 - few]
    breaks = np.flatnonzero(
        np.diff(distinct) > max(min(high - low, 365), 10 * np.median(np.diff(distinct, append=np.inf)))
    )
    first = distinct[max((each + 1 for each in breaks if each < few), default=0)]
    last = distinct[min((each for each in breaks if each >= len(distinct) - 1 - few), default=-1)]
    return np.asarray((days < first) | (days > last))


def lone_gap(place: Array, period: float) -> slice | None:
    """A long stretch without a row, in a history that otherwise has rows for most periods."""
    present = np.unique(place)
    gaps = np.diff(present) - 1
    longest, second = int(gaps.max(initial=0)), int(np.sort(np.append(gaps, [0, 0]))[-2])
    if longest * period > 16 and longest > 3 * (second + 1) and len(present) > 0.65 * (present[-1] + 1 - longest):
        return slice(present[gaps.argmax()] + 1, present[gaps.argmax() + 1])
    return None
