"""Forecasts every series of a history."""

from dataclasses import replace
from functools import cached_property, lru_cache
from math import gcd

import numpy as np
from threadpoolctl import threadpool_limits

from twin.fitting import DemandHistory, Seasons, ratio
from twin.forecasting.arithmetic import sums_around
from twin.forecasting.censoring import with_lost_sales
from twin.forecasting.laws import Law
from twin.forecasting.lessons import Lesson, Situation
from twin.forecasting.levels import Levels
from twin.forecasting.past import Past
from twin.forecasting.seasonality import Seasonality
from twin.forecasting.steadiness import are_steady
from twin.tables import Array

FARTHEST_DAYS = 120
FEWEST_AHEAD = 6
"""Lessons are learnt as far ahead as the longer of these. The last holds from there on."""
_LESSONS = 4
_FOLDS = 4
_MOST_CASES = 40_000
_FEWEST_ORIGINS = 12
_RECENCY_DAYS = 200
_HINDSIGHT_DAYS = 45


class Forecaster:
    """Works out what it needs when it is first asked.

    Args:
        history: The demand.
        groupings: Ways in which its series are related, from coarse to fine.
        known: How many of its periods set the level. By default all do.

    Attributes:
        groupings: As given.
        known: Likewise.
    """

    def __init__(
        self, history: DemandHistory, groupings: tuple[Array, ...], known: int | None = None
    ) -> None:
        self._history = history
        self._sales = Past(history.period, history.days, history.units, groupings)
        self.groupings = groupings
        self.known = len(history.days) if known is None else known

    @cached_property
    def past(self) -> Past:
        """The demand, with what was lost while out of stock."""
        history = self._history
        if history.sold_out is None or not (history.sold_out & self._sales.is_recorded).any():
            return self._sales
        factors = Seasonality.of(self._sales, history.seasons).in_past
        return with_lost_sales(self._sales, history.sold_out, factors)

    @cached_property
    def own_seasons(self) -> Seasons:
        """Those that each series has if it is taken alone."""
        if self.past is self._sales:
            return self._history.seasons
        return Seasons.of(self.past.middles, self.past.units, self.past.period)

    @cached_property
    def seasonality(self) -> Seasonality:
        """The seasons of series that aren't steady."""
        return Seasonality.of(self.past, self.own_seasons)

    @cached_property
    def is_steady(self) -> Array:
        """Whether each series is forecast by its mean and its own seasons."""
        own = self.own_seasons.at(self.past.middles)
        return are_steady(self.past, own, self.seasonality.in_past) & ~self._history.is_discontinued

    @cached_property
    def means(self) -> Array:
        """Each series' mean in a period whose own factor is 1."""
        return self.past.level(self.own_seasons.at(self.past.middles))

    def law(self, periods: Array) -> Law:
        """The distributions of the `periods` with those numbers, by period and series."""
        middles = self.past.start_of(periods) + self.past.period / 2
        ahead = periods - self.known + 1
        law = self._law(ahead, self.seasonality.at(middles))
        mean = np.where(self.is_steady, self.means * self.own_seasons.at(middles), law.mean)
        chance = np.minimum(ratio(law.chance, law.mean > 0, 1), ratio(mean, law.lot, 1))
        return replace(law, mean=mean, chance=chance * (mean > 0))

    @cached_property
    def usual(self) -> Law:
        """For a period far ahead with no season, in one row. It is not for steady series."""
        return self._law(self._leads[-1:], np.ones((1, len(self.means))))

    @cached_property
    def course(self) -> Array:
        """What each past period was about to have, in hindsight: its seasons and its level."""
        factors = self.seasonality.in_past
        half_life = max(_HINDSIGHT_DAYS / self.past.period, FEWEST_AHEAD)
        exposure = sums_around(factors * self.past.is_recorded, half_life)
        return np.asarray(factors * ratio(sums_around(self.past.filled, half_life), exposure))

    def _law(self, ahead: Array, factors: Array) -> Law:
        series = np.arange(len(self.means))
        latest = np.full_like(series, -1)

        @lru_cache(maxsize=1)
        def basis(lead: int) -> tuple[Lesson, Situation]:
            known = Situation.at(self._levels, self.past.lots, latest, series, lead)
            return self._lesson(lead), known

        laws = []
        for lead, seasons in zip(ahead.clip(1, self._leads[-1]).tolist(), factors, strict=True):
            lesson, known = basis(lead)
            laws.append(lesson.law(known, seasons * ~self._history.is_discontinued))
        return Law(
            mean=np.array([each.mean for each in laws]),
            chance=np.array([each.chance for each in laws]),
            shape=np.array([each.shape for each in laws]),
            lot=self.past.lots,
        )

    def _lesson(self, ahead: int) -> Lesson:
        place = np.interp(np.log(ahead), np.log(self._leads), np.arange(len(self._leads)))
        before = int(place)
        after = min(before + 1, len(self._leads) - 1)
        return self._lessons[before].mixed(self._lessons[after], float(place - before))

    @cached_property
    def _leads(self) -> Array:
        farthest = min(max(FARTHEST_DAYS / self.past.period, FEWEST_AHEAD), self.known / 4)
        return np.unique(np.geomspace(1, max(farthest, 1), _LESSONS).round().astype(int))

    @cached_property
    def _origins(self) -> Array:
        """Enough periods to learn from, evenly spaced up to the last that is known."""
        wanted = max(_MOST_CASES // len(self.means), _FEWEST_ORIGINS)
        stride = max(self.known // wanted, 1)
        while gcd(stride, 7) > 1:
            stride += 1
        return np.arange(self.known - 1, -1, -stride)[::-1]

    @cached_property
    def _levels(self) -> Levels:
        return Levels.of(self.past, self.seasonality.in_past, self._origins)

    @cached_property
    def _lessons(self) -> list[Lesson]:
        noise = self.past.noise(self.seasonality.in_past)
        # The matrices are so small that further threads only wait for each other.
        with threadpool_limits(1, "blas"):
            return [self._learn(ahead, noise) for ahead in self._leads.tolist()]

    def _learn(self, ahead: int, least_noise: Array) -> Lesson:
        """From the forecasts so many periods `ahead` that could have been made in the past."""
        past = self.past
        factors = self.seasonality.in_past
        targets = self._origins[self._origins + ahead < self.known] + ahead
        has_sold = self._levels.age[: len(targets)] > 0
        origin, series = np.nonzero(has_sold & past.is_recorded[targets] & (factors[targets] > 0))
        target = targets[origin]
        half_life = max(_RECENCY_DAYS / past.period, 18)
        known = Situation.at(self._levels, past.lots, origin, series, ahead)
        units = past.units[target, series]
        plain = known.blend * factors[target, series]
        count = len(self.means)
        squares = np.bincount(series, (units - plain) ** 2, count)
        noise = ratio(squares, np.bincount(series, (units + plain) / 2, count))
        noise = np.maximum(noise, least_noise)
        # Forecasts that overlap make the same errors, and so teach less.
        overlap = max(ahead * len(self._origins) / self.known, 1)
        return Lesson.learn(
            known=known,
            factors=factors[target, series],
            units=units,
            weights=0.5 ** ((self.known - 1 - target) / half_life),
            noise=noise[series] * overlap,
            folds=origin * _FOLDS // max(len(targets), 1),
        )
