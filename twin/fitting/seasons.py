"""The weekday profile, season and trend of many series at once.

Each is kept only where it stands out from noise, and then shrunk by the share that noise explains. Season and trend are
judged on whole months, since days that follow each other aren't independent evidence.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from twin.tables import Array, as_dates

MONTH = 365.25 / 12
LEVEL = 0.01
"""Of significance."""
DAMPING_DAYS = 365
"""A trend goes on into the future, but fades over this long."""
LEAST_LEVEL = 0.25


def _totals(values: Array, label: Array, count: int) -> Array:
    totals = np.zeros((count, values.shape[1]))
    np.add.at(totals, label, values)
    return totals


def _ratio(above: Array, below: Array, otherwise: float = 0.0) -> Array:
    above, below = np.broadcast_arrays(above, below)
    return np.asarray(
        np.divide(above, below, out=np.full(above.shape, otherwise, float), where=below > 0)
    )


def _profile(values: Array, weights: Array, label: Array, count: int) -> Array:
    """Factors by an analysis of variance. The `values` have a mean of about 1."""
    size, seen = _totals(weights, label, count), (weights > 0).sum(axis=0)
    means = _ratio(_totals(values * weights, label, count), size, 1)
    means = _ratio(means, means.mean(axis=0), 1)
    between = (size * (means - 1) ** 2).sum(axis=0) / (count - 1)
    within = _ratio((weights * (values - means[label]) ** 2).sum(axis=0), seen - count)
    noise = _ratio(within, between, 1)
    is_real = (special.fdtr((seen - count).clip(1), count - 1, noise) < LEVEL) & (
        _totals(weights > 0, label, count).min(axis=0) >= 2
    )
    factors = (1 + (means - 1) * (1 - noise).clip(0) * is_real) * ((means > 0) | ~is_real)
    return _ratio(factors, factors.mean(axis=0), 1)


def _trend(values: Array, weights: Array, days: Array) -> tuple[Array, Array]:
    """The slope a day, and the day on which the line passes 1. Its error allows for a month's echo in the next."""
    seen, total = (weights > 0).sum(axis=0), weights.sum(axis=0)
    centre = _ratio(days @ weights, total)
    lead, level = days[:, None] - centre, _ratio((values * weights).sum(axis=0), total)
    spread = (weights * lead**2).sum(axis=0)
    slope = _ratio((weights * lead * values).sum(axis=0), spread)
    misses = np.sqrt(weights) * (values - level - slope * lead)
    squares = (misses**2).sum(axis=0)
    echo = _ratio((misses[1:] * misses[:-1]).sum(axis=0), squares).clip(0, 0.9)
    noise = _ratio(_ratio(squares, seen - 2) * (1 + echo) / (1 - echo), slope**2 * spread, 1)
    is_real = (special.fdtr((seen - 2).clip(1), 1, noise) < LEVEL) & (seen >= 24)
    return np.where(is_real, slope * (1 - noise), 0), centre


@dataclass(frozen=True)
class Seasons:
    """Factors with a column for each series. Days count from 1970, and `end` is the last of the history."""

    weekdays: Array
    months: Array
    slope: Array
    centre: Array
    end: float

    @classmethod
    def flat(cls, series: int) -> "Seasons":
        return cls(
            np.ones((7, series)), np.ones((12, series)), np.zeros(series), np.zeros(series), 0
        )

    @classmethod
    def of(cls, days: Array, units: Array, period: float) -> "Seasons":
        """A weekday profile takes two weeks of days; a season or a trend takes two years."""
        known, units = 1.0 * ~np.isnan(units), np.nan_to_num(units)
        relative = _ratio(units, _ratio(units.sum(axis=0), known.sum(axis=0)))
        weekdays = (
            _profile(relative, known, _weekday(days), 7)
            if period == 1
            else np.ones((7, units.shape[1]))
        )
        months, month = np.unique(_month(days), return_inverse=True)
        weights = _totals(known * weekdays[_weekday(days)], month, len(months))
        values = _ratio(_totals(relative, month, len(months)), weights)
        middles = np.bincount(month, days) / np.bincount(month)
        by_month = np.ones((12, units.shape[1]))
        # Each of the two makes the other easier to see.
        for _ in range(2):
            season = by_month[months % 12]
            slope, centre = _trend(_ratio(values, season), weights * (season > 0), middles)
            level = (1 + slope * (middles[:, None] - centre)).clip(LEAST_LEVEL)
            by_month = _profile(values / level, weights, months % 12, 12)
        return cls(weekdays, by_month, slope, centre, float(days[-1]))

    def of_one(self, series: int) -> "Seasons":
        own = [series]
        return Seasons(
            self.weekdays[:, own], self.months[:, own], self.slope[own], self.centre[own], self.end
        )

    def at(self, days: Array) -> Array:
        ahead = (days - self.end).clip(0)
        reach = days - ahead - DAMPING_DAYS * np.expm1(-ahead / DAMPING_DAYS)
        level = (1 + self.slope * (reach[:, None] - self.centre)).clip(LEAST_LEVEL)
        return np.asarray(self.weekdays[_weekday(days)] * self.months[_month(days) % 12] * level)


def _weekday(days: Array) -> Array:
    """Monday is 0."""
    return np.asarray((np.floor(days).astype(int) + 3) % 7)


def _month(days: Array) -> Array:
    return as_dates(days).astype("datetime64[M]").astype(int)
