"""Patterns that come back each year, by week or month, in a series or in those related to it.

A pattern is as strong as the agreement between years: the covariance of a week with the same week
of other years. Tables are by year, slot of the year and group.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twin.fitting import MONTH, ratio, sum_rows
from twin.forecasting.arithmetic import sum_columns, sums_around
from twin.forecasting.past import Past
from twin.tables import Array, as_dates

BASE_DAYS = 91
"""The half-life of the level that a slot is compared with."""
_WEEKS = 52
_FEWEST_SLOTS = 8
"""That were seen in two years or more."""
_SURE = 3.0
_LIKELY = 1.0
"""Standard errors. A group needs only the fewer, if groups of its kind surely have patterns."""
_LEAST_FACTOR = 0.02
_TINY = 1e-40
_PEAK = 4.0
"""A peak needs so many times the evidence that even noise would ask for."""


@dataclass(frozen=True)
class YearlyPattern:
    """A factor for each slot of the year and series.

    Attributes:
        period: That of the history, in days.
        factors: By slot and series.
        held_out: By the history's period and series: the factor that the other years give.
    """

    period: float
    factors: Array
    held_out: Array

    def at(self, middles: Array) -> Array:
        """The factors of the periods with those `middles`."""
        return np.asarray(self.factors[_slots(middles, self.period)])


def find_pattern(past: Past, known: Array, groupings: tuple[Array, ...]) -> YearlyPattern:
    """What each of the `groupings` adds in turn to the factors that are `known`."""
    slots = 12 if past.period == MONTH else _WEEKS
    year = as_dates(past.middles).astype("datetime64[Y]").astype(int)
    cell = (year - year[0]) * slots + _slots(past.middles, past.period)
    cells = (year[-1] - year[0] + 1) * slots
    shape = (-1, slots, past.units.shape[1])
    precision = 1 / past.noise(known)
    units = sum_rows(past.filled, cell, cells) * precision
    exposure = sum_rows(known * past.is_recorded, cell, cells)

    factors = np.ones(shape[1:])
    held_out = np.ones((cells, shape[2]))
    half_life = BASE_DAYS / max(past.period, 7)
    units_around = sums_around(units, half_life)
    for groups in groupings:
        seasonal = (exposure.reshape(shape) * factors).reshape(cells, -1)
        expected = seasonal * ratio(units_around, sums_around(seasonal, half_life))
        found = sum_columns(units, groups).reshape(-1, slots, groups.max() + 1)
        effect = _effect(found, sum_columns(expected, groups).reshape(found.shape))
        factors *= effect.of_all_years[:, groups]
        held_out *= effect.of_other_years.reshape(cells, -1)[:, groups]
    return YearlyPattern(past.period, factors, held_out[cell])


class _Effect(NamedTuple):
    of_all_years: Array
    of_other_years: Array


def _effect(found: Array, expected: Array) -> _Effect:
    """Each slot's excess over what is `expected`, shrunk by the share that doesn't come back."""
    weight = ratio(expected, expected.sum(axis=(0, 1)))
    excess = weight * (ratio(found, expected, 1) - 1)
    signal, noise = _signal_and_noise(excess, weight)

    def factor(excess: Array, weight: Array) -> Array:
        return np.asarray(1 + ratio(signal * excess, signal * weight + noise)).clip(_LEAST_FACTOR)

    all_excess = excess.sum(axis=0)
    all_weight = weight.sum(axis=0)
    return _Effect(factor(all_excess, all_weight), factor(all_excess - excess, all_weight - weight))


def _signal_and_noise(excess: Array, weight: Array) -> tuple[Array, Array]:
    """Each group's covariance between years, or 0 if that may be chance; and the other variance."""
    products = _of_pairs(excess)
    pairs = _of_pairs(weight)
    signal = ratio(products, pairs)
    squares = ratio(excess**2, weight).sum(axis=(0, 1))
    noise = ratio(squares - signal, (weight > 0).sum(axis=(0, 1))).clip(0)
    # The first allows for a few large sales, but would take any single peak for one of them.
    variance = 2 * np.minimum(_of_pairs(excess**2), (_PEAK * noise) ** 2 * pairs).clip(0)
    is_seen_twice = (weight > 0).sum(axis=0) > 1
    is_judged = is_seen_twice.sum(axis=0) >= _FEWEST_SLOTS
    scores = (products / np.sqrt(variance + _TINY) * is_judged).clip(max=2 * _SURE)
    are_common = scores.sum() > _SURE * np.sqrt(is_judged.sum())
    is_real = scores > (_LIKELY if are_common else _SURE)
    return signal * is_real, noise


def _of_pairs(values: Array) -> Array:
    """For each group, the sum of the products of two different years in one slot."""
    products = values.sum(axis=0) ** 2 - (values**2).sum(axis=0)
    return np.asarray(products.sum(axis=0))


def _slots(middles: Array, period: float) -> Array:
    dates = as_dates(middles)
    if period == MONTH:
        return np.asarray(dates.astype("datetime64[M]").astype(int) % 12)
    day_of_year = dates.astype("datetime64[D]") - dates.astype("datetime64[Y]")
    return np.asarray(np.minimum(day_of_year.astype(int) // 7, _WEEKS - 1))
