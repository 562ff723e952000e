"""Demand drawn from a history in blocks, so that it keeps its runs, and products move together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twin.clock import NEVER, ticks
from twin.fitting import DemandHistory, Seasons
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
        has_seasons: Whether seasons and trend are taken out before drawing, and put back after.
    """

    table: str
    history: DemandHistory
    days: float | None
    has_seasons: bool

    @cached_property
    def seasons(self) -> Seasons:
        """The factors that are taken out of the history."""
        if self.has_seasons:
            return self.history.seasons
        return Seasons.flat(len(self.history.names))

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
        history = self.history
        is_recorded = ~np.isnan(history.units)
        exposure = (self.seasons.at(history.middles) * is_recorded).sum(axis=0)
        units = np.where(history.is_discontinued, 0, np.nansum(history.units, axis=0))
        return np.asarray(units / exposure.clip(_TINY))

    @cached_property
    def is_whole(self) -> Array:
        """Whether each series has only whole numbers."""
        fractions = np.nan_to_num(self.history.units) % 1
        return np.asarray(~fractions.any(axis=0))

    @cached_property
    def levelled(self) -> Array:
        """The history without its seasons and trend, and without gaps: what blocks are cut from."""
        units = self.history.units
        factors = self.seasons.at(self.history.middles)
        is_gap = np.isnan(units)
        is_known = ~is_gap & (factors > 0)
        levelled = np.where(is_known, units / factors.clip(_TINY), self.means)
        for series in np.flatnonzero(is_gap.any(axis=0)):
            for weekday in range(self.stride):
                alike = np.s_[weekday :: self.stride, series]
                _fill_gaps(levelled[alike], is_gap[alike], is_known[alike])
        return self._at_mean_level(self._in_whole_weeks(levelled))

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
        """The seasons of each of these `series`, over so many `days` of a run."""
        day = np.arange(int(days) + 3)
        midnights = midnight(settings) + ticks(day[1:])
        ends = np.append(midnights, NEVER)
        first_date = np.floor(as_days(settings.start))
        factors = self.seasons.at(first_date + day + 0.5)
        # Multiplying by FLAT joins the days that have the same factor.
        return [Profile(ends, factors[:, each]) * FLAT for each in series]


def _fill_gaps(values: Array, is_gap: Array, is_known: Array) -> None:
    """Repeats the known values into the gaps, in place. With none known, the gaps keep theirs."""
    if is_known.any():
        values[is_gap] = np.resize(values[is_known], is_gap.sum())
