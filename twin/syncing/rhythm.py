"""The periods of a history of demand, and how a later export fits into them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from twin.fitting import FEWEST_PERIODS, MONTH, DemandHistory, find_periods
from twin.tables import Array, as_dates

_IMPLAUSIBLE = 1e-3
_SPANS = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}
_FRIDAY = 4


@dataclass(frozen=True)
class Rhythm:
    """Periods are counted from the `history`'s first, and days from 1970."""

    history: DemandHistory

    @property
    def is_daily(self) -> bool:
        """Whether a period is a day."""
        return self.history.period == 1

    @property
    def unit(self) -> str:
        """What a period is called."""
        return _SPANS[self.history.spans] if self._is_monthly else self.history.unit

    @property
    def last(self) -> int:
        """The history's last period."""
        return int(self.periods_of(self.history.days[-1:])[0])

    @property
    def may_date_week_ends(self) -> bool:
        """Whether a week's date is late enough in the week to be its last day."""
        first = pd.Timestamp(as_dates(self.history.days)[0])
        return self.history.period == 7 and first.day_of_week >= _FRIDAY

    def periods_of(self, days: Array) -> Array:
        """A day counts to its month, or to the nearest start of a week."""
        if not self._is_monthly:
            elapsed = days - self.history.days[0]
            return np.asarray(np.round(elapsed / self.history.period).astype(int))
        months = as_dates(days).astype("datetime64[M]") - self._first_month
        return np.asarray(months.astype(int) // self.history.spans)

    def days_of(self, periods: Array) -> Array:
        """The day that stands for each period: its first, or the last of a quarter or a year."""
        if not self._is_monthly:
            return np.asarray(self.history.days[0] + periods * self.history.period)
        spans = self.history.spans
        months = self._first_month + periods * spans
        if spans == 1:
            return np.asarray(months.astype("datetime64[D]").astype(float))
        return np.asarray((months + spans).astype("datetime64[D]").astype(float) - 1)

    def running(self, today: float) -> float:
        """The day that stands for the period in which `today` lies."""
        # Three days back, the nearest start of a week is this week's.
        within = today - 3 if self.history.period == 7 else today
        return float(self.days_of(self.periods_of(np.array([within])))[0])

    def fits(self, days: Array) -> bool:
        """Whether an export's distinct `days` are neither finer nor coarser than the periods."""
        return not (self._are_finer(days) or self._are_coarser(days))

    @property
    def _is_monthly(self) -> bool:
        return self.history.period == MONTH

    @property
    def _first_month(self) -> Array:
        return as_dates(self.history.days[:1]).astype("datetime64[M]")

    @property
    def _length(self) -> float:
        return self.history.period * self.history.spans

    def _are_finer(self, days: Array) -> bool:
        if len(days) > 1:
            return bool(np.diff(days).min() < 0.55 * self._length)
        if not self._is_monthly:
            return bool(((days - self.history.days[0]) % self.history.period).any())
        dates = pd.DatetimeIndex(as_dates(days))
        return not (dates.is_month_start | dates.is_month_end).all()

    def _are_coarser(self, days: Array) -> bool:
        """Only a history that sells in most periods can tell."""
        has_sales = np.nansum(self.history.units, axis=1) > 0
        if len(days) <= 3 or has_sales.mean() <= 0.6:
            return False
        theirs = find_periods(days)
        return theirs.length * theirs.spans > self._length


def implausible_silence(present: Array, last_own: int, last: int) -> Array:
    """The periods without a row that a series' past makes unlikely.

    Args:
        present: The periods in which it has rows, in order.
        last_own: The last period of the model's own history.
        last: The last period of any export.
    """
    silent = [np.array([], int)]
    past = present[present <= last_own]
    if len(past) > 1:
        longest = _longest_plausible(past, last_own)
        for before, after in pairwise([last_own, *present[present > last_own], last + 1]):
            if after - before - 1 > longest:
                silent.append(np.arange(before + 1, after))
    return np.concatenate(silent)


def _longest_plausible(past: Array, last_own: int) -> float:
    longest_seen = np.diff(past, append=last_own + 1).max() - 1
    if not longest_seen and len(past) >= FEWEST_PERIODS:
        return 0
    # Laplace's estimate of the chance that a period has a row.
    periods = last_own - past[0] + 1
    chance = (len(past) + 1) / (periods + 2)
    return float(max(longest_seen, np.log(_IMPLAUSIBLE) / np.log1p(-chance)))
