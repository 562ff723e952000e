"""The families of distribution. Each is a shift and a scale on a standard shape, so that many share one table.

Quantiles come from scipy.special, which loads in a tenth of the time of scipy.stats.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from twin.faults import CellError

Floats = NDArray[np.float64]
MAX_STEPS = 16_384
"""A count that spreads over more values than this is drawn in even strides."""


@dataclass(frozen=True)
class Curve:
    """A continuous shape, given by its value at a chance in the lower and in the upper tail."""

    lower: Callable[..., Floats]
    upper: Callable[..., Floats]
    parameters: tuple[float, ...] = ()

    def quantiles(self, tails: Floats) -> Floats:
        return np.stack([self.lower(*self.parameters, tails), self.upper(*self.parameters, tails)])


@dataclass(frozen=True)
class Steps:
    """A discrete shape: its rising values, and the chance of each or less."""

    values: tuple[float, ...]
    cumulative: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Distribution:
    """shift + scale × shape, where a negative draw counts as 0. A constant has no shape."""

    stated_mean: float
    shape: Curve | Steps | None = None
    shift: float = 0.0
    scale: float = 1.0
    can_be_negative: bool = False
    ceiling: float = math.inf
    floor: float = 0.0
    """Where the draws are cut off, once a moment is counted from another day."""

    @cached_property
    def mean(self) -> float:
        """The mean of the draws, once they are cut off at 0 and at the ceiling."""
        if self.shape is None or not (self.can_be_negative or self.ceiling < math.inf):
            return self.stated_mean
        if isinstance(self.shape, Steps):
            values, chances = np.array(self.shape.values), np.diff(self.shape.cumulative, prepend=0)
        else:
            values, chances = self.shape.quantiles(_TAILS), _TAIL_WEIGHTS
        values = self.shift + self.scale * values
        return self.stated_mean + float(
            ((values.clip(self.floor, self.ceiling) - values) * chances).sum()
        )

    def draw(self, generator: np.random.Generator, count: int) -> Floats:
        """For what is drawn outside the kernel. Always by inversion, so that scenarios stay paired."""
        return self.at(generator.random(count))

    def at(self, chances: Floats) -> Floats:
        """Its quantiles."""
        if self.shape is None:
            return np.full(len(chances), self.shift)
        if isinstance(self.shape, Steps):
            values = np.array(self.shape.values)[
                np.searchsorted(self.shape.cumulative[:-1], chances, side="right")
            ]
        else:
            lower, upper = self.shape.quantiles(np.minimum(chances, 1 - chances).clip(1e-12))
            values = np.where(chances < 0.5, lower, upper)
        return np.asarray((self.shift + self.scale * values).clip(self.floor, self.ceiling))

    @property
    def law(self) -> tuple[object, ...]:
        """Equal for cells that draw alike. Distributions compare by identity, which is quicker to group by."""
        return self.shape, self.shift, self.scale if self.shape else 1.0

    def after(self, days: float) -> "Distribution":
        """A moment so many `days` later."""
        return replace(
            self,
            stated_mean=self.stated_mean + days,
            shift=self.shift + days,
            floor=self.floor + days,
        )

    def times(self, factor: float) -> "Distribution":
        return replace(
            self,
            stated_mean=self.stated_mean * factor,
            shift=self.shift * factor,
            scale=self.scale * factor,
        )


def means(cells: NDArray[np.object_]) -> Floats:
    """The mean of each cell in a column of distributions; NaN where it is blank."""
    return np.array([cell.mean if cell else math.nan for cell in cells.tolist()], float)


# The midpoint rule on a grid that crowds into the tails, where the draws are cut off.
_EDGES = 0.5 * np.linspace(0, 1, 513) ** 3
_TAILS, _TAIL_WEIGHTS = (_EDGES[1:] + _EDGES[:-1]) / 2, np.diff(_EDGES)


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise CellError(problem, "Correct the distribution's arguments")


def constant(value: float) -> Distribution:
    return Distribution(value, shift=value)


def _weibull_lower(power: float, tail: Floats) -> Floats:
    return (-np.log1p(-tail)) ** power


def _weibull_upper(power: float, tail: Floats) -> Floats:
    return (-np.log(tail)) ** power


def _lognormal_lower(sigma: float, tail: Floats) -> Floats:
    return np.asarray(np.exp(sigma * special.ndtri(tail) - sigma**2 / 2))


def _lognormal_upper(sigma: float, tail: Floats) -> Floats:
    return _lognormal_lower(-sigma, tail)


def _triangular_lower(peak: float, tail: Floats) -> Floats:
    return np.where(tail < peak, np.sqrt(tail * peak), 1 - np.sqrt((1 - tail) * (1 - peak)))


def _triangular_upper(peak: float, tail: Floats) -> Floats:
    return 1 - _triangular_lower(1 - peak, tail)


_NORMAL = Curve(special.ndtri, lambda tail: -special.ndtri(tail))
_UNIFORM = Curve(lambda tail: tail, lambda tail: 1 - tail)


def exponential(mean: float) -> Distribution:
    _require(mean >= 0, "the mean is negative")
    return (
        Distribution(mean, Curve(_weibull_lower, _weibull_upper, (1.0,)), scale=mean)
        if mean
        else constant(0)
    )


def normal(mean: float, sd: float) -> Distribution:
    _require(mean >= 0 and sd >= 0, "the mean or sd is negative")
    return (
        Distribution(mean, _NORMAL, mean, sd, can_be_negative=mean < 7 * sd)
        if sd
        else constant(mean)
    )


def _variation(mean: float, sd: float, most: float = 30) -> float:
    """sd ÷ mean of a variable that is never negative; 0 where it is as good as constant."""
    _require(mean >= 0 and sd >= 0, "the mean or sd is negative")
    _require(sd <= most * mean, f"the sd is over {most} times the mean")
    return sd / mean if sd > 1e-6 * mean else 0.0


def lognormal(mean: float, sd: float) -> Distribution:
    if not (variation := _variation(mean, sd)):
        return constant(mean)
    sigma = math.sqrt(math.log1p(variation**2))
    return Distribution(mean, Curve(_lognormal_lower, _lognormal_upper, (sigma,)), scale=mean)


def gamma(mean: float, sd: float) -> Distribution:
    if not (variation := _variation(mean, sd, most=300)):
        return constant(mean)
    order = variation**-2
    return Distribution(
        mean, Curve(special.gammaincinv, special.gammainccinv, (order,)), scale=mean / order
    )


def weibull(mean: float, sd: float) -> Distribution:
    if not (variation := _variation(mean, sd)):
        return constant(mean)
    # Bisection for 1 ÷ shape: importing scipy.optimize would add half to a small run's time.
    low, high = 0.0, 8.0
    for _ in range(60):
        power = (low + high) / 2
        spread = math.lgamma(1 + 2 * power) - 2 * math.lgamma(1 + power)
        low, high = (power, high) if spread < math.log1p(variation**2) else (low, power)
    return Distribution(
        mean, Curve(_weibull_lower, _weibull_upper, (power,)), scale=mean / math.gamma(1 + power)
    )


def _burr_lower(c: float, d: float, tail: Floats) -> Floats:
    # In logarithms, since a small d makes the power overflow.
    power = -np.log(tail) / d
    return np.asarray(np.exp(-(power + np.log(-np.expm1(-power))) / c))


def _burr_upper(c: float, d: float, tail: Floats) -> Floats:
    return np.asarray(np.expm1(-np.log1p(-tail) / d) ** (-1 / c))


def burr(mean: float, c: float, d: float) -> Distribution:
    """Burr's type III. The smaller c, the heavier its upper tail; the smaller d, the more it has near 0."""
    _require(
        mean >= 0 and 2 <= c <= 1000 and 0.01 <= d <= 100,
        "it needs a mean, c from 2 to 1000, d from 0.01 to 100",
    )
    scale = mean / (d * special.beta(d + 1 / c, 1 - 1 / c))
    return (
        Distribution(mean, Curve(_burr_lower, _burr_upper, (c, d)), scale=scale)
        if mean
        else constant(0)
    )


def _bounded(mean: float, shape: Curve, low: float, high: float) -> Distribution:
    _require(mean >= 0, "the mean is negative")
    return (
        Distribution(mean, shape, low, high - low, can_be_negative=low < 0)
        if low < high
        else constant(low)
    )


def _peak(low: float, mode: float, high: float) -> float:
    _require(low <= mode <= high, "low, mode and high are not in rising order")
    return (mode - low) / (high - low) if low < high else 0.0


def uniform(low: float, high: float) -> Distribution:
    _require(low <= high, "low is above high")
    return _bounded((low + high) / 2, _UNIFORM, low, high)


def triangular(low: float, mode: float, high: float) -> Distribution:
    shape = Curve(_triangular_lower, _triangular_upper, (_peak(low, mode, high),))
    return _bounded((low + mode + high) / 3, shape, low, high)


def pert(low: float, mode: float, high: float) -> Distribution:
    peak = _peak(low, mode, high)
    shape = Curve(special.betaincinv, special.betainccinv, (1 + 4 * peak, 5 - 4 * peak))
    return _bounded((low + 4 * mode + high) / 6, shape, low, high)


def _counts(mean: float, sd: float, cumulative: Callable[[Floats], Floats]) -> Distribution:
    """Tabulates a count over the values that hold all but 1e-12 of its chance."""
    low, high = max(0, math.floor(mean - 8 * sd)), math.ceil(mean + 8 * sd)
    while cumulative(np.array([high]))[0] < 1 - 1e-12:
        high += math.ceil((high - mean) / 2)
    stride = (high - low) // MAX_STEPS | 1
    values = np.arange(low, high + stride, stride, dtype=float)
    return Distribution(
        mean, Steps(tuple(values.tolist()), tuple(cumulative(values + stride // 2).tolist()))
    )


def poisson(mean: float) -> Distribution:
    _require(mean >= 0, "the mean is negative")
    return (
        _counts(mean, math.sqrt(mean), lambda count: special.pdtr(count, mean))
        if mean
        else constant(0)
    )


def negative_binomial(mean: float, sd: float) -> Distribution:
    _variation(mean, sd)
    if math.isclose(sd**2, mean, rel_tol=1e-6):
        return poisson(mean)
    _require(
        sd**2 > mean,
        f"a negative binomial's sd is at least the root of its mean, {math.sqrt(mean):.4g}",
    )
    successes, chance = mean**2 / (sd**2 - mean), mean / sd**2
    return _counts(mean, sd, lambda count: special.betainc(successes, count + 1, chance))


def discrete(chances: dict[float, float]) -> Distribution:
    total = math.fsum(chances.values())
    _require(min(chances.values()) >= 0, "a chance is negative")
    _require(abs(total - 1) <= 0.0101, f"the chances sum to {total:g}, not 1")
    return weighted(np.array(list(chances)), np.array(list(chances.values())))


def weighted(values: Floats, weights: Floats) -> Distribution:
    values, place = np.unique(values[weights > 0], return_inverse=True)
    chances = np.bincount(place, weights[weights > 0]) / weights.sum()
    mean = float(chances @ values)
    _require(mean >= 0, "the mean is negative")
    if len(values) == 1:
        return constant(float(values[0]))
    steps = Steps(tuple(values.tolist()), tuple(chances.cumsum().tolist()))
    return Distribution(mean, steps, can_be_negative=bool(values[0] < 0))


def with_zeros(otherwise: Distribution, zeros: float) -> Distribution:
    """0 with that chance. The kernel's cubics can't jump, so a curve becomes a thousand steps."""
    _require(0 <= zeros <= 1, "zeros is a chance, from 0 to 1")
    if isinstance(otherwise.shape, Curve):
        values = np.concatenate([otherwise.at(_TAILS), otherwise.at(1 - _TAILS)])
        chances = np.tile(_TAIL_WEIGHTS, 2)
        values *= otherwise.mean / max(float(chances @ values), 1e-300)
    elif otherwise.shape:
        values, chances = (
            np.array(otherwise.shape.values),
            np.diff(otherwise.shape.cumulative, prepend=0),
        )
    else:
        values, chances = np.array([otherwise.shift]), np.ones(1)
    return (
        weighted(np.append(0, values), np.append(zeros, (1 - zeros) * chances))
        if zeros
        else otherwise
    )


FAMILIES: dict[str, Callable[..., Distribution]] = {
    family.__name__: family
    for family in (
        exponential,
        poisson,
        normal,
        lognormal,
        gamma,
        weibull,
        burr,
        negative_binomial,
        uniform,
        triangular,
        pert,
    )
}
