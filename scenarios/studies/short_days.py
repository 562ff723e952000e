"""Which days an outage leaves short, as far as some replications can tell.

Whether a day is short depends only on true means, and so not on the number of replications. Each
mean has an interval. Their upper ends give the days that may be short, and their lower ends those
that surely are. Arrays are by day and product, and a week is known by its first day.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from scenarios.statistics import estimates
from scenarios.statistics.estimates import ALPHA, Array

SHORT = 0.05
"""Of a product's demand."""
WEEK = 7
CHANCE_OF_FALSE_HARM = 0.005
"""That noise alone passes for harm, anywhere in the run."""


def week_from(amounts: Array) -> Array:
    """The sum of the seven days from each day. The last two axes are the day and the product."""
    sums = amounts.astype(float)
    for later in range(1, WEEK):
        sums[..., :-later, :] += amounts[..., later:, :]
    return sums


def _days_of(weeks: Array) -> Array:
    """The days that lie in any of the marked weeks."""
    return np.asarray(week_from(weeks[::-1])[::-1] > 0)


class Excess:
    """The extra units that miss their due moment over a day or a week, held against the demand."""

    def __init__(self, demand: Array) -> None:
        self._demand = demand
        self._allowed = SHORT * (1 + 1e-9) * demand + 1e-9
        self.count = 0
        self._sums = np.zeros(demand.shape)
        self._squares = np.zeros(demand.shape)
        self._sizes = np.zeros(demand.shape[1])

    def add(self, extra: Array) -> None:
        """Takes in more replications, which are the first axis."""
        self.count += len(extra)
        self._sums += extra.sum(axis=0)
        self._squares += np.einsum("ijk,ijk->jk", extra, extra)
        self._sizes += np.abs(extra).sum(axis=(0, 1))

    @property
    def mean(self) -> Array:
        """Over the replications."""
        return self._sums / self.count

    @property
    def error(self) -> Array:
        """The standard error of the mean."""
        return estimates.standard_errors(self._sums, self._squares, self.count)

    def seems_short(self) -> Array:
        """Where the mean is above what is allowed."""
        return np.asarray(self.mean > self._allowed)

    def may_be_short(self) -> Array:
        """Where the upper end of the mean's interval is.

        Misses come rarely and in lumps, so a few replications often see none, and show no spread.
        The interval allows for one bad replication that is yet to be seen: it misses all of the
        demand, or the product's usual lump if that is more. With no misses at all, that gives the
        rule of three.
        """
        lump = self._squares.sum(axis=0) / np.maximum(self._sizes, 1e-9)
        is_sold = self._demand > 0
        unseen = is_sold * np.maximum(self._demand, lump) / self.count
        margin = estimates.critical(self.count) * np.hypot(self.error, unseen)
        # One replication has no margin, and rules nothing out.
        return np.asarray(~(self.mean + unseen + margin <= self._allowed))

    def is_surely_short(self, tests: Array) -> Array:
        """Where the lower end is, with Bonferroni's correction for each day's number of `tests`."""
        critical = -special.stdtrit(self.count - 1, ALPHA / 2 / np.maximum(tests, 1))
        return np.asarray(self.mean - critical[:, None] * self.error > self._allowed)

    def shows_harm(self, tests: int) -> bool:
        """Whether any mean is above 0 beyond noise, in so many `tests`."""
        critical = estimates.critical(self.count, CHANCE_OF_FALSE_HARM / max(tests, 1))
        return bool((self.mean > critical * self.error + 1e-9).any())


@dataclass(frozen=True)
class ShortDays:
    """What is known of the short days.

    Attributes:
        estimated: By day and product, whether it is short at the replications' means.
        possible: The days on which some product may be short.
        surely_by: The days by which some product has surely been short.
        sure_weeks: The weeks that surely hold a short day.
    """

    estimated: Array
    possible: Array
    surely_by: Array
    sure_weeks: Array


def _short(days: Array, weeks: Array) -> Array:
    """A day counts only in a week that is short too, which evens out weekends and lumpy orders."""
    return np.asarray(days & _days_of(weeks))


def any_product(marked: Array) -> Array:
    """The days or weeks that are marked for any product."""
    return np.asarray(marked.any(axis=1))


def weeks_with(days: Array) -> Array:
    """The weeks that hold any of the marked days, of which there is one series."""
    return np.asarray(week_from(days[:, None])[:, 0] > 0)


class ExtraMisses:
    """Those that an outage causes, from its `first_day` on, given the `demand` of each day."""

    def __init__(self, demand: Array, first_day: int) -> None:
        self._first_day = first_day
        beyond_the_run = np.pad(demand, [(0, WEEK), (0, 0)], "edge")
        self.daily = Excess(demand)
        self._weekly = Excess(week_from(beyond_the_run)[:-WEEK])

    def add(self, extra: Array) -> None:
        """Takes in more replications, which are the first axis."""
        self.daily.add(extra)
        self._weekly.add(week_from(extra))

    def _estimated(self) -> Array:
        return _short(self.daily.seems_short(), self._weekly.seems_short())

    def exact(self) -> ShortDays:
        """The short days of replications that are all alike."""
        estimated = self._estimated()
        days = any_product(estimated)
        return ShortDays(estimated, days, np.logical_or.accumulate(days), weeks_with(days))

    def bounded(self) -> ShortDays:
        """The short days of replications that differ."""
        estimated = self._estimated()
        possible_weeks = self._weekly.may_be_short()
        possible = any_product(_short(self.daily.may_be_short(), possible_weeks))
        # Until the shutdown the two runs are one, so there is no bad replication to allow for.
        possible[: self._first_day] = any_product(estimated[: self._first_day])

        # Only a product that may be short has a fair chance of passing for surely short.
        candidates = possible_weeks.sum(axis=1)
        candidates[: max(self._first_day - WEEK + 1, 0)] = 0
        # To be wrong about one week takes a false alarm in that week.
        weeks, days = self._sure(candidates)
        sure_weeks = weeks | weeks_with(days)
        # To be wrong that a shortage has begun takes one in any week so far.
        surely_by = _surely_by(*self._sure(candidates.cumsum()))

        # In a long run, noise alone lifts some mean above any limit.
        is_harmed = surely_by.any() or self._weekly.shows_harm(candidates.sum())
        if not is_harmed and self.daily.count > 1:
            estimated = np.zeros_like(estimated)
        return ShortDays(estimated, possible, surely_by, sure_weeks)

    def _sure(self, tests: Array) -> tuple[Array, Array]:
        """The weeks and the days in which some product is surely short."""
        weeks = self._weekly.is_surely_short(tests)
        days = _short(self.daily.is_surely_short(tests), weeks)
        return any_product(weeks), any_product(days)


def _surely_by(weeks: Array, days: Array) -> Array:
    """A short week holds a short day, though noise may hide which."""
    last_days = np.minimum(np.flatnonzero(weeks) + WEEK - 1, len(days) - 1)
    ends_a_week = np.isin(np.arange(len(days)), last_days)
    return np.logical_or.accumulate(days | ends_a_week)
