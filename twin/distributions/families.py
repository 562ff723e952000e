"""The families of distribution. A function's name and parameters are what a cell calls them.

Quantiles come from scipy.special, which loads in a tenth of the time of scipy.stats.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from twin.distributions.distribution import (
    TAIL_WEIGHTS,
    TAILS,
    Curve,
    Distribution,
    Floats,
    Steps,
    constant,
)
from twin.faults import CellError

MAX_STEPS = 16_384
"""A count that spreads over more values than this is drawn in even strides."""

_NORMAL = Curve(
    special.ndtri, lambda tail: -special.ndtri(tail), lambda value: special.ndtr(-value)
)
_UNIFORM = Curve(lambda tail: tail, lambda tail: 1 - tail, lambda value: (1 - value).clip(0, 1))


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise CellError(problem, "Correct the distribution's arguments")


def _variation(mean: float, sd: float, most: float = 30) -> float:
    """sd ÷ mean of a variable that is never negative; 0 where it is as good as constant."""
    _require(mean >= 0 and sd >= 0, "the mean or sd is negative")
    _require(sd <= most * mean, f"the sd is over {most} times the mean")
    return sd / mean if sd > 1e-6 * mean else 0.0


def normal(mean: float, sd: float) -> Distribution:
    """A bell curve, whose negative draws count as 0."""
    _require(mean >= 0 and sd >= 0, "the mean or sd is negative")
    if not sd:
        return constant(mean)
    return Distribution(mean, _NORMAL, shift=mean, scale=sd, can_be_negative=mean < 7 * sd)


def lognormal(mean: float, sd: float) -> Distribution:
    """By the mean and sd of the variable itself, not of its logarithm."""
    variation = _variation(mean, sd)
    if not variation:
        return constant(mean)
    sigma = math.sqrt(math.log1p(variation**2))
    shape = Curve(_lognormal_lower, _lognormal_upper, _lognormal_above, (sigma,))
    return Distribution(mean, shape, scale=mean)


def _lognormal_lower(sigma: float, tail: Floats) -> Floats:
    return np.asarray(np.exp(sigma * special.ndtri(tail) - sigma**2 / 2))


def _lognormal_upper(sigma: float, tail: Floats) -> Floats:
    return _lognormal_lower(-sigma, tail)


def _lognormal_above(sigma: float, value: Floats) -> Floats:
    return np.asarray(special.ndtr(-np.log(value) / sigma - sigma / 2))


def gamma(mean: float, sd: float) -> Distribution:
    """By its mean and sd, rather than its shape and scale."""
    variation = _variation(mean, sd, most=300)
    if not variation:
        return constant(mean)
    order = variation**-2
    shape = Curve(special.gammaincinv, special.gammainccinv, special.gammaincc, (order,))
    return Distribution(mean, shape, scale=mean / order)


def exponential(mean: float) -> Distribution:
    """The time between events that come at random."""
    _require(mean >= 0, "the mean is negative")
    if not mean:
        return constant(0)
    shape = Curve(_weibull_lower, _weibull_upper, _weibull_above, (1.0,))
    return Distribution(mean, shape, scale=mean)


def weibull(mean: float, sd: float) -> Distribution:
    """By its mean and sd, rather than its shape and scale."""
    variation = _variation(mean, sd)
    if not variation:
        return constant(mean)
    power = _weibull_power(variation)
    shape = Curve(_weibull_lower, _weibull_upper, _weibull_above, (power,))
    return Distribution(mean, shape, scale=mean / math.gamma(1 + power))


def _weibull_power(variation: float) -> float:
    """1 ÷ shape, by bisection: importing scipy.optimize would add half to a small run's time."""
    wanted = math.log1p(variation**2)
    low = 0.0
    high = 8.0
    for _ in range(60):
        power = (low + high) / 2
        spread = math.lgamma(1 + 2 * power) - 2 * math.lgamma(1 + power)
        if spread < wanted:
            low = power
        else:
            high = power
    return power


def _weibull_lower(power: float, tail: Floats) -> Floats:
    return (-np.log1p(-tail)) ** power


def _weibull_upper(power: float, tail: Floats) -> Floats:
    return (-np.log(tail)) ** power


def _weibull_above(power: float, value: Floats) -> Floats:
    return np.exp(-(value ** (1 / power)))


def burr(mean: float, c: float, d: float) -> Distribution:
    """Burr's type III. A smaller c makes the upper tail heavier; a smaller d puts more near 0."""
    in_range = mean >= 0 and 2 <= c <= 1000 and 0.01 <= d <= 100
    _require(in_range, "it needs a mean, c from 2 to 1000, d from 0.01 to 100")
    if not mean:
        return constant(0)
    standard_mean = d * special.beta(d + 1 / c, 1 - 1 / c)
    shape = Curve(_burr_lower, _burr_upper, _burr_above, (c, d))
    return Distribution(mean, shape, scale=mean / standard_mean)


def _burr_lower(c: float, d: float, tail: Floats) -> Floats:
    # In logarithms, since a small d makes the power overflow.
    power = -np.log(tail) / d
    logarithm = power + np.log(-np.expm1(-power))
    return np.asarray(np.exp(-logarithm / c))


def _burr_upper(c: float, d: float, tail: Floats) -> Floats:
    power = -np.log1p(-tail) / d
    return np.asarray(np.expm1(power) ** (-1 / c))


def _burr_above(c: float, d: float, value: Floats) -> Floats:
    logarithm = np.logaddexp(0, -c * np.log(value))
    return np.asarray(-np.expm1(-d * logarithm))


def uniform(low: float, high: float) -> Distribution:
    """Any value between the two is as likely."""
    _require(low <= high, "low is above high")
    return _bounded((low + high) / 2, _UNIFORM, low, high)


def triangular(low: float, mode: float, high: float) -> Distribution:
    """The chance rises evenly to the mode, and falls evenly after it."""
    peak = _peak(low, mode, high)
    shape = Curve(_triangular_lower, _triangular_upper, _triangular_above, (peak,))
    return _bounded((low + mode + high) / 3, shape, low, high)


def _triangular_lower(peak: float, tail: Floats) -> Floats:
    rising = np.sqrt(tail * peak)
    falling = 1 - np.sqrt((1 - tail) * (1 - peak))
    return np.where(tail < peak, rising, falling)


def _triangular_upper(peak: float, tail: Floats) -> Floats:
    return 1 - _triangular_lower(1 - peak, tail)


def _triangular_above(peak: float, value: Floats) -> Floats:
    rising = 1 - value**2 / peak
    falling = (1 - value) ** 2 / (1 - peak)
    return np.select([value <= 0, value < peak, value < 1], [1, rising, falling])


def pert(low: float, mode: float, high: float) -> Distribution:
    """A beta distribution whose mean counts the mode four times, and each end once."""
    peak = _peak(low, mode, high)
    shape = Curve(special.betaincinv, _beta_upper, _beta_above, (1 + 4 * peak, 5 - 4 * peak))
    return _bounded((low + 4 * mode + high) / 6, shape, low, high)


def _beta_upper(a: float, b: float, tail: Floats) -> Floats:
    # SciPy gives no number for some chances this small, at which the value is 1 to every digit.
    return np.where(tail < 1e-90, 1.0, special.betainccinv(a, b, np.maximum(tail, 1e-90)))


def _beta_above(a: float, b: float, value: Floats) -> Floats:
    return np.asarray(special.betainc(b, a, (1 - value).clip(0, 1)))


def _peak(low: float, mode: float, high: float) -> float:
    """Where the mode lies, from 0 at `low` to 1 at `high`."""
    _require(low <= mode <= high, "low, mode and high are not in rising order")
    return (mode - low) / (high - low) if low < high else 0.0


def _bounded(mean: float, shape: Curve, low: float, high: float) -> Distribution:
    """Stretches a shape that runs from 0 to 1."""
    _require(mean >= 0, "the mean is negative")
    if low == high:
        return constant(low)
    return Distribution(mean, shape, shift=low, scale=high - low, can_be_negative=low < 0)


def poisson(mean: float) -> Distribution:
    """A count of events that come at random."""
    _require(mean >= 0, "the mean is negative")
    if not mean:
        return constant(0)
    return _counts(mean, math.sqrt(mean), lambda count: special.pdtr(count, mean))


def negative_binomial(mean: float, sd: float) -> Distribution:
    """A count that varies more than Poisson's."""
    _variation(mean, sd)
    variance = sd**2
    if math.isclose(variance, mean, rel_tol=1e-6):
        return poisson(mean)
    problem = f"a negative binomial's sd is at least the root of its mean, {math.sqrt(mean):.4g}"
    _require(variance > mean, problem)
    successes = mean**2 / (variance - mean)
    chance = mean / variance
    return _counts(mean, sd, lambda count: special.betainc(successes, count + 1, chance))


def _counts(mean: float, sd: float, cumulative: Callable[[Floats], Floats]) -> Distribution:
    """Tabulates a count over the values that hold all but 1e-12 of its chance."""
    low = max(0, math.floor(mean - 8 * sd))
    high = math.ceil(mean + 8 * sd)
    while cumulative(np.array([high]))[0] < 1 - 1e-12:
        high += math.ceil((high - mean) / 2)
    # An odd stride puts each value in the middle of those that it stands for.
    stride = (high - low) // MAX_STEPS | 1
    values = np.arange(low, high + stride, stride, dtype=float)
    highest_in_stride = values + stride // 2
    shape = _steps(values, cumulative(highest_in_stride))
    return Distribution(mean, shape)


def discrete(chances: dict[float, float]) -> Distribution:
    """Listed values, each with its chance. Those must sum to 1, within a hundredth."""
    weights = list(chances.values())
    total = math.fsum(weights)
    _require(min(weights) >= 0, "a chance is negative")
    _require(abs(total - 1) <= 0.0101, f"the chances sum to {total:g}, not 1")
    values = np.array(list(chances))
    return weighted(values, np.array(weights))


def weighted(values: Floats, weights: Floats) -> Distribution:
    """Draws each of the `values`, which may repeat, in proportion to its weight.

    Raises:
        CellError: If the mean is negative.
    """
    is_possible = weights > 0
    values, place = np.unique(values[is_possible], return_inverse=True)
    chances = np.bincount(place, weights[is_possible]) / weights.sum()
    mean = float(chances @ values)
    _require(mean >= 0, "the mean is negative")
    if len(values) == 1:
        return constant(float(values[0]))
    steps = _steps(values, chances.cumsum())
    return Distribution(mean, steps, can_be_negative=bool(values[0] < 0))


def with_zeros(otherwise: Distribution, zeros: float) -> Distribution:
    """0 with the chance `zeros`, and else a draw of `otherwise`."""
    _require(0 <= zeros <= 1, "zeros is a chance, from 0 to 1")
    if not zeros:
        return otherwise
    values, chances = _as_outcomes(otherwise)
    return weighted(np.append(0, values), np.append(zeros, (1 - zeros) * chances))


def _as_outcomes(distribution: Distribution) -> tuple[Floats, Floats]:
    """The kernel's cubics can't jump, so a curve becomes a thousand values with the same mean."""
    if distribution.shape is None:
        return np.array([distribution.shift]), np.ones(1)
    if isinstance(distribution.shape, Steps):
        return distribution.shape.outcomes()
    values = distribution.at(np.append(TAILS, 1 - TAILS))
    chances = np.tile(TAIL_WEIGHTS, 2)
    values *= distribution.mean / max(float(chances @ values), 1e-300)
    return values, chances


def _steps(values: Floats, cumulative: Floats) -> Steps:
    return Steps(tuple(values.tolist()), tuple(cumulative.tolist()))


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
"""Those that a cell may call with named or positional numbers."""
