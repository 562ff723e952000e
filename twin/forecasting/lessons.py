"""Learns from past forecasts of all series how levels turn into a distribution of demand.

Three regressions correct the mean, and give the chance of a sale and the spread of its size.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from twin.fitting import ratio
from twin.forecasting.laws import SHAPES, Law
from twin.forecasting.levels import Levels
from twin.forecasting.regression import regress, share_that_holds
from twin.tables import Array

_FIRMNESS_OF_MEAN = 100.0
_FIRMNESS_OF_CHANCE = 3.0
_FIRMNESS_OF_SPREAD = 3.0
_MOST_CORRECTION = 2.0
"""Of the log of the mean."""
_ROUNDING_VARIANCE = 1 / 6
_TINY = 1e-9


class Situation(NamedTuple):
    """What is known when some forecasts are made, along the last axis. See `Levels`.

    Attributes:
        blend: The level for their lead.
        signs: Of how it may be off, a row for each: the other levels, related series and age.
        youth: 1 before the first sale, and then falling towards 0.
        slow: A level that has forgotten only the distant past.
    """

    blend: Array
    signs: Array
    youth: Array
    noise: Array
    sale_shares: Array
    sale_spread: Array
    slow: Array
    lot: Array

    @classmethod
    def at(cls, levels: Levels, lots: Array, origin: Array, series: Array, ahead: int) -> Self:
        """For each `origin` among the `levels` and its `series`, so many periods `ahead`."""
        near, far = levels.blends[:, origin, series]
        blend = near + (far - near) * min(np.log(ahead) / np.log(levels.far), 1)
        smoothed = levels.smoothed[:, origin, series]
        gaps = np.log(smoothed / blend).clip(-2, 2)
        noise = levels.noise[origin, series]
        youth = 1 / np.sqrt(1 + levels.age[origin, series])
        related = levels.related[:, origin, series]
        signs = np.vstack([gaps, gaps * (noise - 0.25) * 2, related, youth, noise - 0.25])
        return cls(
            blend=blend,
            signs=signs,
            youth=youth,
            noise=noise,
            sale_shares=levels.sale_shares[:, origin, series],
            sale_spread=levels.sale_spread[origin, series],
            slow=smoothed[min(2, len(smoothed) - 1)],
            lot=lots[series],
        )


@dataclass(frozen=True)
class Lesson:
    """The weights of the three regressions, for forecasts so many periods ahead."""

    mean: Array
    chance: Array
    spread: Array

    @classmethod
    def learn(
        cls,
        known: Situation,
        factors: Array,
        units: Array,
        weights: Array,
        noise: Array,
        folds: Array,
    ) -> Self:
        """From past forecasts.

        Args:
            known: What was known when each was made.
            factors: The seasons of the period that it was for.
            units: What came.
            weights: How much it counts.
            noise: Its series' variance over its mean.
            folds: Its stretch of time. Corrections count as far as they hold in other stretches.
        """
        plain = known.blend * factors
        features = _mean_features(known, factors)

        def of_mean(correction: Array) -> tuple[Array, Array]:
            mean = _corrected(plain, correction)
            return weights * (units - mean) / noise, weights * mean / noise

        mean_weights = regress(features, of_mean, np.zeros(len(features)), _FIRMNESS_OF_MEAN)
        mean_weights *= share_that_holds(features, of_mean, _FIRMNESS_OF_MEAN, folds)
        mean = _corrected(plain, mean_weights @ features)
        is_sale = units > 0

        def of_chance(odds: Array) -> tuple[Array, Array]:
            chance = special.expit(odds)
            return weights * (is_sale - chance), weights * chance * (1 - chance)

        features = _chance_features(known, mean, factors)
        chance_weights = regress(features, of_chance, _first_alone(features), _FIRMNESS_OF_CHANCE)
        chance = _chance(chance_weights @ features, mean, known.lot)
        features = _spread_features(known, mean, chance, factors)[:, is_sale]
        relative = (units * ratio(chance, mean))[is_sale].clip(_TINY)
        deviance = 2 * (relative - 1 - np.log(relative))

        def of_spread(log_spread: Array) -> tuple[Array, Array]:
            half = weights[is_sale] / 2
            return half * (deviance * np.exp(-log_spread.clip(-20, 5)) - 1), half

        spread_weights = regress(features, of_spread, _first_alone(features), _FIRMNESS_OF_SPREAD)
        return cls(mean_weights, chance_weights, spread_weights)

    def mixed(self, other: Self, share: float) -> "Lesson":
        """Between this and an `other`, which counts for that `share`."""
        return Lesson(
            mean=self.mean + share * (other.mean - self.mean),
            chance=self.chance + share * (other.chance - self.chance),
            spread=self.spread + share * (other.spread - self.spread),
        )

    def law(self, known: Situation, factors: Array) -> Law:
        """The forecasts, given what is `known` and the seasons' `factors`."""
        mean = _corrected(known.blend * factors, self.mean @ _mean_features(known, factors))
        chance = _chance(self.chance @ _chance_features(known, mean, factors), mean, known.lot)
        spread = np.exp((self.spread @ _spread_features(known, mean, chance, factors)).clip(-20, 3))
        size = ratio(mean, chance)
        excess = (size - known.lot).clip(0)
        variance = _variance_of(spread) * size**2
        variance = np.maximum(variance - _ROUNDING_VARIANCE * known.lot**2, variance / 2)
        shape = ratio(excess**2, variance, 1).clip(SHAPES[0], SHAPES[-1])
        return Law(mean, chance, shape, known.lot)


def _variance_of(deviance: Array) -> Array:
    """The squared coefficient of variation of a gamma distribution with that mean `deviance`."""
    half = deviance / 2
    # Minka (2002) gives this inverse of log(shape) − digamma(shape).
    return np.asarray(12 * half / (3 - half + np.sqrt((half - 3) ** 2 + 24 * half)))


def _first_alone(features: Array) -> Array:
    return np.asarray(np.arange(len(features)) == 0, float)


def _corrected(plain: Array, correction: Array) -> Array:
    return np.asarray(plain * np.exp(correction.clip(-_MOST_CORRECTION, _MOST_CORRECTION)))


def _log_season(factors: Array) -> Array:
    return np.asarray(np.log(factors.clip(0.02)))


def _mean_features(known: Situation, factors: Array) -> Array:
    return np.vstack([np.ones(len(factors)), known.signs, _log_season(factors)])


def _chance(odds: Array, mean: Array, lot: Array) -> Array:
    """A sale is at least one lot, so it can't be likelier than the mean allows."""
    return np.asarray(np.minimum(special.expit(odds), ratio(mean, lot, 1)) * (mean > 0))


def _chance_features(known: Situation, mean: Array, factors: Array) -> Array:
    slow, fast = special.logit(known.sale_shares)
    rise = np.log(mean.clip(_TINY) / known.slow).clip(-4, 4)
    # If sales came singly and at random, their mean would tell their chance.
    in_lots = np.where(known.lot > 0, np.log(ratio(mean, known.lot).clip(_TINY)), 0).clip(-6, 4)
    features = [slow, fast - slow, rise, in_lots, np.minimum(in_lots, 0), known.lot > 0]
    return np.vstack([*features, _log_season(factors), known.youth, np.ones(len(mean))])


def _spread_features(known: Situation, mean: Array, chance: Array, factors: Array) -> Array:
    size = ratio(mean, chance).clip(_TINY)
    coarseness = (known.lot / size).clip(0, 1)
    rise = np.log(mean.clip(_TINY) / known.slow).clip(-4, 4)
    features = [np.log(known.sale_spread), np.log(known.noise), coarseness, coarseness**2, chance]
    others = [rise, np.abs(rise), _log_season(factors), known.youth]
    return np.vstack([*features, *others, np.ones(len(mean))])
