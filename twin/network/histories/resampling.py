"""Demand that is drawn from history in blocks, so that it keeps its runs and its products move together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twin.clock import NEVER, ticks
from twin.fitting import DemandHistory, Seasons
from twin.network.calendars import midnight
from twin.network.profiles import FLAT, Profile
from twin.tables import Array, Settings, as_days

USUAL_BLOCK = 56
FEWEST_BLOCKS = 4


@dataclass(frozen=True, eq=False)
class Resampler:
    """All the rows that resample one history, whatever their cells, draw the same periods of it."""

    table: str
    history: DemandHistory
    days: float | None
    """Of a block."""
    has_seasons: bool

    @cached_property
    def seasons(self) -> Seasons:
        return self.history.seasons if self.has_seasons else Seasons.flat(len(self.history.names))

    @property
    def stride(self) -> int:
        """Daily blocks move by whole weeks, so that a Monday is always drawn from a Monday."""
        return 7 if self.history.period == 1 else 1

    @cached_property
    def levelled(self) -> Array:
        """The history without its profiles and trend. A gap is filled from the series' own like periods."""
        history, mean = self.history, self.means
        factors = self.seasons.at(history.middles)
        is_known = ~np.isnan(history.units) & (factors > 0)
        levelled = np.where(is_known, history.units / factors.clip(1e-300), mean)
        for series in np.flatnonzero(np.isnan(history.units).any(axis=0)):
            for day in range(self.stride):
                own, known = (
                    levelled[day :: self.stride, series],
                    is_known[day :: self.stride, series],
                )
                gaps = np.isnan(history.units[day :: self.stride, series])
                own[gaps] = np.resize(own[known], gaps.sum()) if known.any() else mean[series]
        # The last week is completed from the first, so that blocks wrap round in whole weeks.
        spare = np.arange(-len(levelled) % self.stride) + len(levelled) % self.stride
        levelled = np.vstack([levelled, levelled[spare]])
        # Weekdays are drawn from their own kind, so each counts by its factor.
        weights = self.seasons.weekdays[(int(history.days[0]) + 3 + np.arange(len(levelled))) % 7]
        drawn = (levelled * weights).sum(axis=0) / weights.sum(axis=0)
        return np.asarray(
            levelled * np.divide(mean, drawn, out=np.ones(len(mean)), where=drawn > 0)
        )

    @cached_property
    def means(self) -> Array:
        history = self.history
        factors = self.seasons.at(history.middles) * ~np.isnan(history.units)
        return np.asarray(
            np.nansum(history.units, axis=0)
            * ~history.is_discontinued
            / factors.sum(axis=0).clip(1e-300)
        )

    @cached_property
    def is_whole(self) -> Array:
        return np.asarray(~(np.nan_to_num(self.history.units) % 1).any(axis=0))

    @property
    def block(self) -> int:
        """In periods."""
        period = self.history.period
        usual = min(max(USUAL_BLOCK / period, 6), len(self.levelled) / FEWEST_BLOCKS)
        return max(round(usual if self.days is None else self.days / period), 1)

    def pick(self, random: np.random.Generator, count: int, first_day: float) -> Array:
        """Rows of `levelled` for so many periods. Blocks wrap round its end, so that every row is as likely."""
        length, block, stride = len(self.levelled), self.block, self.stride
        place = np.arange(count)
        number = (place + random.integers(block)) // block
        shifts = stride * (random.random(count // block + 2) * (length // stride)).astype(int)
        return np.asarray(
            (place + int(first_day - self.history.days[0]) % stride + shifts[number]) % length
        )

    def profiles(self, series: Array, settings: Settings, days: float) -> list[Profile]:
        ends = midnight(settings) + ticks(np.arange(1, int(days) + 4))
        factors = self.seasons.at(np.floor(as_days(settings.start)) + np.arange(len(ends)) + 0.5)
        return [Profile(np.append(ends[:-1], NEVER), factors[:, each]) * FLAT for each in series]
