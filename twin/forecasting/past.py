"""What a forecast is made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twin.fitting import FEWEST_PERIODS, MONTH, ratio
from twin.tables import Array, as_dates

_LEAST_NOISE = 1e-4
"""Of the mean. Even a series that never varied isn't taken for certain."""


@dataclass(frozen=True, eq=False)
class Past:
    """Past demand, with a row for each period and a column for each series.

    Attributes:
        period: The length of a period, in days.
        days: The day on which each period starts, counted from 1970.
        units: The demand, or NaN where nothing is known of it.
        groupings: Ways in which series are related, from coarse to fine. Each numbers the groups.
    """

    period: float
    days: Array
    units: Array
    groupings: tuple[Array, ...]

    @property
    def middles(self) -> Array:
        """The middle of each period."""
        return self.days + self.period / 2

    @cached_property
    def is_recorded(self) -> Array:
        """Whether each cell is known."""
        return np.asarray(~np.isnan(self.units))

    @cached_property
    def filled(self) -> Array:
        """The units, with 0 for what is unknown."""
        return np.nan_to_num(self.units)

    @cached_property
    def means(self) -> Array:
        """Of each series."""
        return ratio(self.filled.sum(axis=0), self.is_recorded.sum(axis=0))

    @cached_property
    def lots(self) -> Array:
        """What each series is sold in multiples of, such as a case of 12; 0 if it has fractions."""
        is_whole = ~(self.filled % 1).any(axis=0) & (self.filled.max(axis=0) < 2**53)
        divisors = np.gcd.reduce((self.filled * is_whole).astype(np.int64), axis=0)
        # A few sales may share a divisor by chance.
        is_sure = (self.filled > 0).sum(axis=0) >= FEWEST_PERIODS
        return np.asarray(np.where(is_sure, divisors, 1) * is_whole, float)

    def level(self, factors: Array) -> Array:
        """Each series' mean in a period whose factor is 1, given its seasons' `factors`."""
        return ratio(self.filled.sum(axis=0), (factors * self.is_recorded).sum(axis=0))

    def noise(self, factors: Array) -> Array:
        """Each series' variance over its mean, given its seasons' `factors`.

        It comes from the steps between periods, which hardly show a shift of level.
        """
        exposure = factors * self.is_recorded
        steps = self.filled[1:] * exposure[:-1] - self.filled[:-1] * exposure[1:]
        squares = ratio(steps**2, exposure[1:] + exposure[:-1]).sum(axis=0)
        level = self.level(factors)
        expected = level * (exposure[1:] * exposure[:-1]).sum(axis=0)
        # With few steps to go by, sales are taken to come singly and at random.
        usual_sale = ratio(self.filled.sum(axis=0), (self.filled > 0).sum(axis=0), 1)
        noise = ratio(squares + usual_sale * level, expected + level, 1)
        return np.asarray(np.maximum(noise, _LEAST_NOISE * level))

    def period_of(self, days: Array) -> Array:
        """The number of the period that holds each of the `days`, which may lie outside these."""
        if self.period != MONTH:
            return np.asarray((days - self.days[0]) // self.period).astype(int)
        return np.asarray(_months(days) - _months(self.days[:1])).astype(int)

    def start_of(self, periods: Array) -> Array:
        """The day on which each of the `periods` with those numbers starts."""
        if self.period != MONTH:
            return np.asarray(self.days[0] + self.period * periods)
        months = _months(self.days[:1]) + periods
        return np.asarray(months.astype("datetime64[D]").astype(float))


def _months(days: Array) -> Array:
    return as_dates(days).astype("datetime64[M]")
