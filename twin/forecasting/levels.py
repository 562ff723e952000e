"""What could be known of each series' level at the end of some periods, called origins."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twin.fitting import ratio
from twin.forecasting.arithmetic import fading_sums, sum_columns
from twin.forecasting.past import Past
from twin.tables import Array

HALF_LIVES = (np.inf, 365, 120, 45, 18, 7, 3)
"""In days, from slow to fast."""
_SHORTEST = 0.4
"""In periods. A faster level would only repeat the last period."""
_PRIOR_SALES = 0.5
"""The next slower level counts as much as so many independent sales."""
_PRIOR_ODDS = 0.7
"""Of a level against the next slower, until their forecasts tell them apart."""
_LEARNING_RATE = 0.25
_MOST_LOG_ERROR = 1.5
_MEMORY_DAYS = 365
_FAR_DAYS = 28
_FAR_PERIODS = 4
_MOST_LEAD = 500.0
_TINY = 1e-9


@dataclass(frozen=True)
class Levels:
    """Demand without its seasons. Tables have a row for each origin and a column for each series.

    Attributes:
        smoothed: A table for each half-life.
        blends: Their means, weighted by how well each had forecast the series until then: a table
            for the next period, and one for `far` periods ahead.
        far: A number of periods.
        related: A table for each grouping: the log of the others' fast level over their slow one.
        age: The periods recorded since the first sale.
        noise: The blend's recent squared errors, over its squares.
        sale_shares: A table for a slow and a fast half-life: the share of periods with a sale.
        sale_spread: The recent variance of the log of a sale.
    """

    smoothed: Array
    blends: Array
    far: int
    related: Array
    age: Array
    noise: Array
    sale_shares: Array
    sale_spread: Array

    @classmethod
    def of(cls, past: Past, factors: Array, origins: Array) -> Self:
        """Smooths the `past`, with its seasons' `factors`, as far as each of the `origins`."""
        exposure = factors * past.is_recorded
        smoother = _Smoother(past, exposure, past.noise(factors))
        far = round(max(_FAR_DAYS / past.period, _FAR_PERIODS))
        smoothed, blends = smoother.levels(origins, (1, far))
        blend = blends[0]
        is_sale = past.filled > 0
        is_open = exposure > 0
        has_begun = np.maximum.accumulate(is_sale, axis=0)
        expected = np.vstack([blend[:1], blend[:-1]]) * exposure
        is_judged = np.vstack([np.zeros_like(has_begun[:1]), has_begun[:-1]])
        # A day that is nearly closed says little of the others.
        weights = np.minimum(exposure, 1)

        def recent(values: Array, days: float) -> Array:
            return np.asarray(
                fading_sums(values * weights, max(days / past.period, days / 30))[origins]
            )

        # An error far beyond the forecast tells of a new level, more than of noise.
        errors = ratio(past.filled - expected, past.filled + expected) ** 2 * is_judged
        noise = ratio(recent(errors, 120) + 1, recent(is_judged, 120) + 4)
        shares = [
            ratio(recent(is_sale, days) + 0.3, recent(is_open & has_begun, days) + 0.6)
            for days in (180, 30)
        ]
        return cls(
            smoothed=smoothed,
            blends=blends[:, origins],
            far=far,
            related=smoother.related(origins),
            age=(is_open & has_begun).cumsum(axis=0)[origins],
            noise=noise,
            sale_shares=np.array(shares),
            sale_spread=ratio(
                recent(_size_errors(past, factors, weights) ** 2, 180) + 0.3,
                recent(is_sale, 180) + 1.5,
            ),
        )


def _size_errors(past: Past, factors: Array, weights: Array) -> Array:
    """The log of each sale over those just before it."""
    is_sale = (past.filled > 0) & (factors > 0)
    logs = np.log(np.where(is_sale, ratio(past.filled, factors), 1))
    half_life = max(30 / past.period, 4)
    usual = ratio(
        fading_sums(logs * weights, half_life), fading_sums(is_sale * weights, half_life), np.nan
    )
    errors = np.zeros(logs.shape)
    errors[1:] = np.nan_to_num(logs[1:] - usual[:-1]) * is_sale[1:]
    return errors.clip(-_MOST_LOG_ERROR, _MOST_LOG_ERROR)


class _Smoother:
    """Sales over exposure. Older periods count less, and unknown ones not at all."""

    def __init__(self, past: Past, exposure: Array, noise: Array) -> None:
        self._past = past
        self._exposure = exposure
        self._noise = noise
        half_lives = np.array(HALF_LIVES) / past.period
        self._half_lives = half_lives[half_lives >= _SHORTEST]

    def levels(self, origins: Array, leads: tuple[int, ...]) -> tuple[Array, Array]:
        """Each half-life's level at the `origins`; and the whole blend for each of `leads`."""
        level = self._of_related_series()
        # A series' own first period outweighs what the others say of it.
        prior_exposure = np.minimum(ratio(_PRIOR_SALES * self._noise, level), 0.5)
        smoothed = []
        weighted = np.zeros((len(leads), *level.shape))
        weights = np.zeros(weighted.shape)
        slowest_loss = None
        for rank, half_life in enumerate(self._half_lives):
            units = fading_sums(self._past.filled, half_life) + prior_exposure * level
            level = units / (fading_sums(self._exposure, half_life) + prior_exposure) + _TINY
            prior_exposure = _PRIOR_SALES * self._noise / level
            smoothed.append(level[origins])
            logs = np.log(level)
            loss = np.array([self._loss_so_far(level, logs, lead) for lead in leads])
            slowest_loss = loss if slowest_loss is None else slowest_loss
            weight = np.exp(_soft_limit(_LEARNING_RATE * (slowest_loss - loss)))
            weight *= _PRIOR_ODDS**rank
            weighted += weight * level
            weights += weight
        return np.array(smoothed), weighted / weights

    def _loss_so_far(self, level: Array, logs: Array, lead: int) -> Array:
        """Of forecasting each period by the `level` a `lead` before, as Poisson's likelihood."""
        loss = np.zeros(level.shape)
        loss[lead:] = (
            level[:-lead] * self._exposure[lead:] - self._past.filled[lead:] * logs[:-lead]
        )
        return fading_sums(loss / self._noise, max(_MEMORY_DAYS / self._past.period, 24))

    def _of_related_series(self) -> Array:
        """The mean level so far in each series' groups, each counting more than those before."""
        units = self._past.filled.cumsum(axis=0)
        exposure = self._exposure.cumsum(axis=0)
        has_sold = units > 0
        logs = np.log(np.where(has_sold, ratio(units, exposure, 1), 1))
        usual = np.zeros(logs.shape)
        for groups in self._past.groupings:
            others = sum_columns(has_sold * 1.0, groups)[:, groups] - has_sold
            excess = (logs - usual) * has_sold
            others_excess = sum_columns(excess, groups)[:, groups] - excess
            usual += ratio(others_excess, others + (0.5 if groups.any() else 0))
        is_alone = has_sold.sum(axis=1, keepdims=True) - has_sold == 0
        return np.where(is_alone, self._past.means + _TINY, np.exp(usual))

    def related(self, origins: Array) -> Array:
        """For each grouping, how the others' latest sales compare with their slower levels."""
        period = self._past.period
        fast = max(7 / period, 1)
        slow = max(45 / period, 4)
        level = ratio(fading_sums(self._past.filled, slow), fading_sums(self._exposure, slow))
        found = fading_sums(self._past.filled, fast)[origins] / self._noise
        expected = (fading_sums(self._exposure, fast) * level)[origins] / self._noise
        shocks = np.empty((len(self._past.groupings), *found.shape))
        for shock, groups in zip(shocks, self._past.groupings, strict=True):
            others_found = sum_columns(found, groups)[:, groups] - found
            others_expected = sum_columns(expected, groups)[:, groups] - expected
            shock[:] = np.log((others_found + 10) / (others_expected + 10))
        return shocks


def _soft_limit(lead: Array) -> Array:
    """Keeps the order of large leads, without overflow."""
    return np.asarray(lead / (1 + np.abs(lead) / _MOST_LEAD))
