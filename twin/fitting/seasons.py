"""The weekday profile, season and trend of many series at once.

Each is kept only where it stands out from noise, and then shrunk by the share that noise explains.
Season and trend are judged on whole months, since days that follow each other aren't independent
evidence. Tables have a row for each period, and a column for each series.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from twin.fitting.arithmetic import ratio, sum_rows
from twin.tables import Array, as_dates

YEAR = 365.25
MONTH = YEAR / 12
SIGNIFICANCE = 0.01
DAMPING_DAYS = 365
"""A trend goes on into the future, but fades over this long."""
LEAST_LEVEL = 0.25
"""A falling trend stops at this share of the mean."""
_FEWEST_MONTHS_OF_TREND = 24
_MOST_AUTOCORRELATION = 0.9


@dataclass(frozen=True)
class Seasons:
    """Factors by which demand differs from its mean. Days count from 1970.

    Attributes:
        weekdays: A row for each weekday from Monday, and a column for each series.
        months: A row for each month from January, and a column for each series.
        slope: Each series' trend, as a share of its mean a day.
        centre: The day on which each series' trend passes its mean.
        end: The last day of the history, after which the trend fades.
    """

    weekdays: Array
    months: Array
    slope: Array
    centre: Array
    end: float

    @classmethod
    def flat(cls, series: int) -> "Seasons":
        """Factors of 1 for so many series."""
        return cls(
            weekdays=np.ones((7, series)),
            months=np.ones((12, series)),
            slope=np.zeros(series),
            centre=np.zeros(series),
            end=0,
        )

    @classmethod
    def of(cls, days: Array, units: Array, period: float) -> "Seasons":
        """Estimates them. A weekday profile takes two weeks of days; a season or trend, two years.

        Args:
            days: The middle of each period.
            units: The demand of each period and series, or NaN where it is unrecorded.
            period: A period's length in days.
        """
        recorded = (~np.isnan(units)).astype(float)
        relative = _relative_to_mean(units, recorded)
        weekday = _weekday(days)
        weekdays = np.ones((7, units.shape[1]))
        if period == 1:
            weekdays = _profile(relative, recorded, weekday, 7)
        months = _by_month(days, relative, recorded * weekdays[weekday])
        season, slope, centre = _season_and_trend(months)
        return cls(
            weekdays=weekdays,
            months=season,
            slope=slope,
            centre=centre,
            end=float(days[-1]),
        )

    def of_one(self, series: int) -> "Seasons":
        """Those of the series with that number alone."""
        own = [series]
        return Seasons(
            weekdays=self.weekdays[:, own],
            months=self.months[:, own],
            slope=self.slope[own],
            centre=self.centre[own],
            end=self.end,
        )

    def at(self, days: Array) -> Array:
        """The product of all the factors, with a row for each of the `days`."""
        ahead = (days - self.end).clip(0)
        faded = -DAMPING_DAYS * np.expm1(-ahead / DAMPING_DAYS)
        trend = _trend_at(days - ahead + faded, self.slope, self.centre)
        month = _month(days) % 12
        return np.asarray(self.weekdays_at(days) * self.months[month] * trend)

    def weekdays_at(self, days: Array) -> Array:
        """The factors of the weekdays alone, with a row for each of the `days`."""
        return np.asarray(self.weekdays[_weekday(days)])


def _relative_to_mean(units: Array, recorded: Array) -> Array:
    """With 0 for what is unrecorded."""
    units = np.nan_to_num(units)
    mean = ratio(units.sum(axis=0), recorded.sum(axis=0))
    return ratio(units, mean)


class _MonthlyLevels(NamedTuple):
    """A history by calendar month.

    Attributes:
        levels: Each month's demand, relative to what its weekdays would usually have.
        weights: How much of each month is recorded, in usual periods.
        month_of_year: January is 0.
        middles: In days from 1970.
    """

    levels: Array
    weights: Array
    month_of_year: Array
    middles: Array


def _by_month(days: Array, relative: Array, weights: Array) -> _MonthlyLevels:
    months, month = np.unique(_month(days), return_inverse=True)
    totals = sum_rows(relative, month, len(months))
    month_weights = sum_rows(weights, month, len(months))
    return _MonthlyLevels(
        levels=ratio(totals, month_weights),
        weights=month_weights,
        month_of_year=months % 12,
        middles=np.bincount(month, days) / np.bincount(month),
    )


def _season_and_trend(months: _MonthlyLevels) -> tuple[Array, Array, Array]:
    """The factors of the twelve months, the slope and the centre."""
    levels, weights, month_of_year, days = months
    factors = np.ones((12, levels.shape[1]))
    # Each of the two makes the other easier to see.
    for _ in range(2):
        season = factors[month_of_year]
        in_season = season > 0
        slope, centre = _trend(ratio(levels, season), weights * in_season, days)
        detrended = levels / _trend_at(days, slope, centre)
        factors = _profile(detrended, weights, month_of_year, 12)
    return factors, slope, centre


def _profile(values: Array, weights: Array, label: Array, count: int) -> Array:
    """A factor for each of `count` labels, by an analysis of variance of `values` around 1."""
    label_weights = sum_rows(weights, label, count)
    label_totals = sum_rows(values * weights, label, count)
    means = _with_mean_of_one(ratio(label_totals, label_weights, otherwise=1))

    times_seen = sum_rows(weights > 0, label, count)
    freedom = times_seen.sum(axis=0) - count
    between = _sum_of_squares(means - 1, label_weights) / (count - 1)
    within = ratio(_sum_of_squares(values - means[label], weights), freedom)
    noise_share = ratio(within, between, otherwise=1)

    is_real = _is_significant(noise_share, freedom, count - 1)
    is_real &= times_seen.min(axis=0) >= 2
    factors = _shrunk(means, noise_share)
    factors[:, ~is_real] = 1
    return _with_mean_of_one(factors)


def _shrunk(means: Array, noise_share: Array) -> Array:
    """Moved towards 1 by the share that noise explains. A label without demand stays at 0."""
    real_share = (1 - noise_share).clip(0)
    return np.where(means > 0, 1 + (means - 1) * real_share, 0)


def _trend(values: Array, weights: Array, days: Array) -> tuple[Array, Array]:
    """The slope a day by weighted least squares, and the day on which the line passes 1."""
    total_weight = weights.sum(axis=0)
    centre = ratio(days @ weights, total_weight)
    level = ratio((values * weights).sum(axis=0), total_weight)
    offsets = days[:, None] - centre
    spread = _sum_of_squares(offsets, weights)
    covariation = (weights * offsets * values).sum(axis=0)
    slope = ratio(covariation, spread)

    months_seen = (weights > 0).sum(axis=0)
    freedom = months_seen - 2
    residuals = np.sqrt(weights) * (values - level - slope * offsets)
    explained = slope**2 * spread
    noise_share = ratio(_long_run_variance(residuals, freedom), explained, otherwise=1)

    is_real = _is_significant(noise_share, freedom, 1)
    is_real &= months_seen >= _FEWEST_MONTHS_OF_TREND
    shrunk = slope * (1 - noise_share)
    return np.where(is_real, shrunk, 0), centre


def _long_run_variance(residuals: Array, freedom: Array) -> Array:
    """Their variance, raised for how much each month's residual carries over to the next."""
    squares = (residuals**2).sum(axis=0)
    lagged = (residuals[1:] * residuals[:-1]).sum(axis=0)
    correlation = ratio(lagged, squares).clip(0, _MOST_AUTOCORRELATION)
    variance = ratio(squares, freedom)
    return np.asarray(variance * (1 + correlation) / (1 - correlation))


def _is_significant(noise_share: Array, noise_freedom: Array, effect_freedom: int) -> Array:
    """An F test. `noise_share` is the noise's mean square over the effect's."""
    p_value = special.fdtr(noise_freedom.clip(1), effect_freedom, noise_share)
    return np.asarray(p_value < SIGNIFICANCE)


def _trend_at(days: Array, slope: Array, centre: Array) -> Array:
    level = 1 + slope * (days[:, None] - centre)
    return np.asarray(level.clip(LEAST_LEVEL))


def _sum_of_squares(values: Array, weights: Array) -> Array:
    return np.asarray((weights * values**2).sum(axis=0))


def _with_mean_of_one(factors: Array) -> Array:
    return ratio(factors, factors.mean(axis=0), otherwise=1)


def _weekday(days: Array) -> Array:
    """Monday is 0. The year 1970 began on a Thursday."""
    return np.asarray((np.floor(days).astype(int) + 3) % 7)


def _month(days: Array) -> Array:
    """Counted from January 1970."""
    return as_dates(days).astype("datetime64[M]").astype(int)
