"""Estimates from a sample. What the sample is too small to show is blank."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Array = NDArray[Any]
ALPHA = 0.05
SMALLEST_TAIL = 5
"""With fewer values in it, no interval for a tail's mean holds its level."""


class Estimate(NamedTuple):
    """A figure and the ends of its confidence interval, which are NaN where unknown."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        return (self.high - self.low) / 2

    @property
    def is_positive(self) -> bool:
        """Beyond noise, where that is known."""
        return bool(self.value > 0 and not self.low <= 0)

    def named(self, name: str) -> dict[str, float]:
        """The three figures as the columns `name`, `name_low` and `name_high`."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def times(self, sign: int) -> "Estimate":
        """Multiplied by a sign, 1 or -1, with the lower end still first."""
        ends = (self.low, self.high)[::sign]
        return Estimate(*(sign * each + 0.0 for each in (self.value, *ends)))


def known(values: ArrayLike) -> Array:
    """The values that aren't NaN."""
    array = np.asarray(values, float)
    return np.asarray(array[~np.isnan(array)])


def complete(values: Array) -> Array:
    """Without the entries along the first axis that have any blank."""
    other_axes = tuple(range(1, values.ndim))
    return np.asarray(values[~np.isnan(values).any(axis=other_axes)])


def is_constant(values: Array) -> bool:
    """Whether they differ by no more than rounding."""
    return bool(np.ptp(values) <= 1e-9 * np.abs(values).max())


def critical(count: int, chance: float = ALPHA / 2) -> float:
    """The standard errors that a mean exceeds with that chance."""
    return float(-special.stdtrit(count - 1, chance)) if count > 1 else math.nan


def standard_errors(sums: ArrayLike, squares: ArrayLike, count: int) -> Array:
    """The standard errors of means of `count` values, from their sums and sums of squares."""
    spread = (np.asarray(squares) - np.square(sums) / count).clip(0)
    return np.asarray(np.sqrt(spread / (count * (count - 1) or math.nan)))


def mean(values: ArrayLike) -> Estimate:
    """Student's interval."""
    if len(sample := known(values)) < 2:
        return Estimate(sample[0] if len(sample) else math.nan)
    if sample.min() == sample.max():
        return Estimate(*[sample[0]] * 3)
    centre = sample.mean()
    margin = critical(len(sample)) * sample.std(ddof=1) / len(sample) ** 0.5
    return Estimate(centre, centre - margin, centre + margin)


def quantile(values: ArrayLike, level: float) -> Estimate:
    """The interval lies between order statistics, and so assumes no distribution."""
    if not len(sample := np.sort(known(values))):
        return Estimate(math.nan)
    above = special.bdtr(np.arange(len(sample)), len(sample), level)
    ends = np.interp([ALPHA / 2, 1 - ALPHA / 2], above, sample, math.nan, math.nan)
    return Estimate(float(np.quantile(sample, level)), *ends)


def tail_mean(values: ArrayLike, level: float) -> Estimate:
    """The mean of what lies above a quantile.

    The interval is Willink's, which allows for the skew of a tail.
    """
    if not (count := len(sample := known(values))):
        return Estimate(math.nan)
    edge = np.quantile(sample, level, method="inverted_cdf")
    excess = (sample - edge).clip(0) / (1 - level)
    centre = edge + excess.mean()
    if count * (1 - level) < SMALLEST_TAIL - 1e-9:
        return Estimate(centre)
    if (spread := excess.std(ddof=1)) == 0:
        return Estimate(centre, centre, centre)
    skew = (
        (((excess - excess.mean()) / spread) ** 3).sum()
        * count**0.5
        / (6 * (count - 1) * (count - 2))
    )
    reach = np.array([1, -1]) * critical(count)
    if abs(skew) > 1e-9:
        reach = (np.cbrt(1 + 6 * skew * (reach - skew)) - 1) / (2 * skew)
    return Estimate(centre, *(centre - reach * spread / count**0.5))


def chance(hits: ArrayLike, count: int) -> tuple[Array, Array, Array]:
    """The share of hits, and Wilson's interval."""
    share = np.asarray(hits) / (count or math.nan)
    z = special.ndtri(1 - ALPHA / 2)
    centre = (count * share + z**2 / 2) / (count + z**2)
    half = np.sqrt(count * share * (1 - share) + z**2 / 4)
    margin = z * half / (count + z**2)
    return share, np.where(share == 0, 0, centre - margin), np.where(share == 1, 1, centre + margin)


def across(one: Array, other: Array) -> Array:
    """The mean product over pairs of different replications, in which their noise cancels."""
    count = one.shape[-1]
    return np.asarray(
        (one.sum(axis=-1) * other.sum(axis=-1) - (one * other).sum(axis=-1)) / (count * (count - 1))
    )
