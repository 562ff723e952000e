"""Demand drawn from a history in blocks, so that it keeps its runs, and products move together."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from twin.clock import NEVER, ticks
from twin.fitting import FEWEST_PERIODS, DemandHistory, Seasons, ratio
from twin.forecasting import Forecaster, Law, Sampler
from twin.network.calendars import midnight
from twin.network.profiles import FLAT, Profile
from twin.tables import Array, Settings, as_days

USUAL_BLOCK_DAYS = 56
FEWEST_BLOCK_PERIODS = 6
FEWEST_BLOCKS = 4
THURSDAY = 3
"""The weekday of day 0 in a history, 1 January 1970."""
_TINY = 1e-300
"""Stands in for a divisor of 0."""


@dataclass(frozen=True, eq=False)
class Resampler:
    """Draws periods of one history. All the rows that resample it draw the same ones.

    Attributes:
        table: The history's name.
        history: Its units, with a row for each period and a column for each series.
        days: The length of a block, if the cell gives one.
        has_seasons: Whether demand follows the forecast. If not, it is drawn just as it was.
        forecaster: Of the history.
    """

    table: str
    history: DemandHistory
    days: float | None
    has_seasons: bool
    forecaster: Forecaster
    _laws: dict[tuple[int, int], Law] = field(default_factory=dict, repr=False)

    @cached_property
    def seasons(self) -> Seasons:
        """The factors that are taken out of a steady series."""
        if self.has_seasons:
            return self.forecaster.own_seasons
        return Seasons.flat(len(self.history.names))

    @cached_property
    def moves(self) -> Array:
        """Whether each series is drawn from its forecast, at the `ranks` of the blocks' periods.

        The others repeat their own values.
        """
        if not self.has_seasons or self.forecaster.known < FEWEST_PERIODS:
            return np.zeros(len(self.history.names), bool)
        return np.asarray(~self.forecaster.is_steady & ~self.history.is_discontinued)

    @property
    def stride(self) -> int:
        """Daily blocks move by whole weeks, so that a Monday is always drawn from a Monday."""
        return 7 if self.history.period == 1 else 1

    @property
    def block(self) -> int:
        """The length of a block, in periods."""
        period = self.history.period
        if self.days is None:
            usual = max(USUAL_BLOCK_DAYS / period, FEWEST_BLOCK_PERIODS)
            periods = min(usual, len(self.levelled) / FEWEST_BLOCKS)
        else:
            periods = self.days / period
        return max(round(periods), 1)

    @cached_property
    def means(self) -> Array:
        """Each series' mean units in a period whose factor is 1; 0 if it is discontinued."""
        past = self.forecaster.past
        means = past.level(self.seasons.at(past.middles)) * ~self.history.is_discontinued
        if self.moves.any():
            means = np.where(self.moves, self.forecaster.usual.mean[0], means)
        return np.asarray(means)

    @cached_property
    def is_whole(self) -> Array:
        """Whether each series has only whole numbers."""
        fractions = np.nan_to_num(self.history.units) % 1
        return np.asarray(~fractions.any(axis=0))

    @cached_property
    def levelled(self) -> Array:
        """The history without its seasons and trend, and without gaps: what blocks are cut from."""
        units = self.forecaster.past.units
        factors = self.seasons.at(self.history.middles)
        is_gap = np.isnan(units)
        is_known = ~is_gap & (factors > 0)
        levelled = np.where(is_known, units / factors.clip(_TINY), self.means)
        for series in np.flatnonzero(is_gap.any(axis=0)):
            for weekday in range(self.stride):
                alike = np.s_[weekday :: self.stride, series]
                _fill_gaps(levelled[alike], is_gap[alike], is_known[alike])
        return self._at_mean_level(self._in_whole_weeks(levelled))

    @cached_property
    def ranks(self) -> tuple[Array, Array]:
        """For each cell of `levelled`, the shares of its series that lie below it and beside it.

        Periods are ranked by their demand over that of their time, each weekday among its own
        kind. One that is unknown lies beside all.
        """
        surprises = ratio(self.forecaster.past.units, self.forecaster.course, np.nan)
        table = pd.DataFrame(self._in_whole_weeks(surprises))
        by_weekday = table.groupby(np.arange(len(table)) % self.stride)
        count = by_weekday.transform("count")
        below = (by_weekday.rank(method="min") - 1) / count
        beside = by_weekday.rank(method="max") / count - below
        return below.fillna(0).to_numpy(), beside.fillna(1).to_numpy()

    def law_at(self, days: Array) -> tuple[Law, Array]:
        """The forecast of some periods, and the row in it of each of the `days`, since 1970."""
        periods = self.forecaster.past.period_of(days)
        first = int(periods.min())
        last = int(periods.max())
        for (start, end), law in list(self._laws.items()):
            if start <= first and last <= end:
                return law, periods - start
        self._laws.clear()
        law = self._laws[first, last] = self.forecaster.law(np.arange(first, last + 1))
        return law, periods - first

    def sizes(self, series: int) -> Array:
        """Equally likely demands of one `series`, in a period whose factor is 1."""
        if not self.moves[series]:
            return np.asarray(self.levelled[:, series])
        law = self.forecaster.usual.take(np.zeros(1, int), np.array([series]))
        return Sampler(law).spread()

    def _in_whole_weeks(self, levelled: Array) -> Array:
        """Completes the last week from the first, so that blocks wrap round in whole weeks."""
        begun = len(levelled) % self.stride
        missing = -len(levelled) % self.stride
        return np.vstack([levelled, levelled[begun + np.arange(missing)]])

    def _at_mean_level(self, levelled: Array) -> Array:
        """Scales each series so that its draws average its mean."""
        first_weekday = int(self.history.days[0]) + THURSDAY
        weekday = (first_weekday + np.arange(len(levelled))) % 7
        # Weekdays are drawn from their own kind, so each counts by its factor.
        weights = self.seasons.weekdays[weekday]
        drawn_mean = (levelled * weights).sum(axis=0) / weights.sum(axis=0)
        correction = np.ones(len(self.means))
        np.divide(self.means, drawn_mean, out=correction, where=drawn_mean > 0)
        return np.asarray(levelled * correction)

    def pick(self, random: np.random.Generator, count: int, first_day: float) -> Array:
        """Rows of `levelled` for `count` periods from `first_day`, in days since 1970.

        Blocks wrap round its end, so that every row is as likely.
        """
        length = len(self.levelled)
        period = np.arange(count)
        block = self.block
        into_first_block = random.integers(block)
        block_of_period = (period + into_first_block) // block

        chances = random.random(count // block + 2)
        strides = (chances * (length // self.stride)).astype(int)
        shift = self.stride * strides[block_of_period]
        to_same_weekday = int(first_day - self.history.days[0]) % self.stride
        rows = period + to_same_weekday + shift
        return np.asarray(rows % length)

    def profiles(self, series: Array, settings: Settings, days: float) -> list[Profile]:
        """The course of each of these `series`' means, over so many `days` of a run."""
        day = np.arange(int(days) + 3)
        midnights = midnight(settings) + ticks(day[1:])
        ends = np.append(midnights, NEVER)
        first_date = np.floor(as_days(settings.start))
        middays = first_date + day + 0.5
        factors = self.seasons.at(middays)
        if self.moves.any():
            law, rows = self.law_at(middays)
            factors = np.where(self.moves, ratio(law.mean, self.means)[rows], factors)
        # Multiplying by FLAT joins the days that have the same factor.
        return [Profile(ends, factors[:, each]) * FLAT for each in series]


def _fill_gaps(values: Array, is_gap: Array, is_known: Array) -> None:
    """Repeats the known values into the gaps, in place. With none known, the gaps keep theirs."""
    if is_known.any():
        values[is_gap] = np.resize(values[is_known], is_gap.sum())
