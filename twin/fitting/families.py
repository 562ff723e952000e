"""The families that can be fitted, as SciPy's distributions.

Each is searched for by offsets from a guess at it, so that a search starts at 0 and no offset is
out of bounds. Every array has an entry for each group.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from twin.tables import Array

Law = Any
"""One of SciPy's distributions, which have no types."""
Parameters = dict[str, Array]


class Guess(NamedTuple):
    """What each group's own values show. `variation` is sd ÷ mean."""

    mean: Array
    variation: Array
    low: Array
    high: Array

    def moved_mean(self, offset: Array) -> Array:
        """An offset of 1 is about one standard deviation."""
        return np.asarray(self.mean * np.exp(offset * self.variation.clip(max=1)))

    def moved_variation(self, offset: Array) -> Array:
        """An offset of 1 multiplies it by e."""
        return np.asarray((self.variation * np.exp(offset)).clip(2e-6, 25))


# From offsets to SciPy's parameters.


def _poisson(guess: Guess, level: Array) -> Parameters:
    return {"mu": guess.moved_mean(level)}


def _negative_binomial(guess: Guess, level: Array, spread: Array) -> Parameters:
    mean = guess.moved_mean(level)
    beyond_poisson = guess.variation**2 - 1 / guess.mean
    first_dispersion = np.maximum(beyond_poisson, 0.2 / guess.mean)
    dispersion = first_dispersion * np.exp(2 * spread)
    dispersion = dispersion.clip(2e-3 / mean, 500)
    return {"n": 1 / dispersion, "p": 1 / (1 + mean * dispersion)}


def _exponential(guess: Guess, level: Array) -> Parameters:
    return {"scale": guess.moved_mean(level)}


def _normal(guess: Guess, level: Array, spread: Array) -> Parameters:
    mean = guess.moved_mean(level)
    variation = guess.moved_variation(spread)
    return {"loc": mean, "scale": mean * variation}


def _lognormal(guess: Guess, level: Array, spread: Array) -> Parameters:
    mean = guess.moved_mean(level)
    variation = guess.moved_variation(spread)
    log_sd = np.sqrt(np.log1p(variation**2))
    median = mean / np.sqrt(1 + variation**2)
    return {"s": log_sd, "scale": median}


def _gamma(guess: Guess, level: Array, spread: Array) -> Parameters:
    mean = guess.moved_mean(level)
    variation = guess.moved_variation(spread)
    return {"a": variation**-2, "scale": mean * variation**2}


def _weibull(guess: Guess, level: Array, spread: Array) -> Parameters:
    mean = guess.moved_mean(level)
    variation = guess.moved_variation(spread)
    # The shape that has this variation, nearly.
    shape = (variation**-1.086).clip(0.18, 1e4)
    return {"c": shape, "scale": mean / special.gamma(1 + 1 / shape)}


def _burr(guess: Guess, level: Array, spread: Array, head: Array) -> Parameters:
    mean = guess.moved_mean(level)
    variation = guess.moved_variation(spread)
    # The variance is finite only where c is above 2.
    c = (2.05 + 0.9 / variation).clip(max=900)
    d = np.exp(head).clip(0.02, 90)
    unscaled_mean = d * special.beta(d + 1 / c, 1 - 1 / c)
    return {"c": c, "d": d, "scale": mean / unscaled_mean}


def _span(guess: Guess, below: Array | float, above: Array) -> Parameters:
    """The range of the values, widened by those shares of itself."""
    width = guess.high - guess.low
    low = (guess.low - below * width).clip(0)
    high = guess.high + above * width
    return {"loc": low, "scale": high - low}


def _uniform(guess: Guess, above: Array) -> Parameters:
    return _span(guess, 1e-9, 1e-9 + above**2)


def _triangular(guess: Guess, below: Array, above: Array, peak: Array) -> Parameters:
    span = _span(guess, 0.03 * np.exp(2 * below), 0.03 * np.exp(2 * above))
    # A triangle's mean is that of its three corners.
    first_mode = 3 * (guess.mean - guess.low) / (guess.high - guess.low) - 1
    log_odds = special.logit(first_mode.clip(0.1, 0.9))
    return span | {"c": special.expit(log_odds + peak)}


def _pert(guess: Guess, below: Array, above: Array, peak: Array) -> Parameters:
    parameters = _triangular(guess, below, above, peak)
    mode = parameters.pop("c")
    return parameters | {"a": 1 + 4 * mode, "b": 5 - 4 * mode}


# From SciPy's parameters to the arguments that a cell has.


def _mean(law: Law, parameters: Parameters) -> Parameters:
    return {"mean": law.mean(**parameters)}


def _mean_and_sd(law: Law, parameters: Parameters) -> Parameters:
    return {"mean": law.mean(**parameters), "sd": law.std(**parameters)}


def _mean_and_shapes(law: Law, parameters: Parameters) -> Parameters:
    return _mean(law, parameters) | {"c": parameters["c"], "d": parameters["d"]}


def _bounds(law: Law, parameters: Parameters) -> Parameters:
    low = parameters["loc"]
    return {"low": low, "high": low + parameters["scale"]}


def _bounds_and_mode(law: Law, parameters: Parameters) -> Parameters:
    low = parameters["loc"]
    width = parameters["scale"]
    is_triangular = "c" in parameters
    peak = parameters["c"] if is_triangular else (parameters["a"] - 1) / 4
    return {"low": low, "mode": low + peak * width, "high": low + width}


@dataclass(frozen=True)
class FittableFamily:
    """A family of distributions, and how to search it.

    Attributes:
        name: As a cell spells it.
        law: SciPy's distribution.
        parameters: Gives SciPy's keywords for a guess and the offsets from it.
        arguments: Turns those keywords into a cell's arguments.
        offsets: How many the search has.
        fewest: It is tried on so many values or more. A few would make a bounded family look too
            good, and too narrow.
        is_discrete: Whether it gives only whole numbers.
    """

    name: str
    law: Law
    parameters: Callable[..., Parameters]
    arguments: Callable[[Law, Parameters], Parameters]
    offsets: int
    fewest: int
    is_discrete: bool = False


FAMILIES = (
    FittableFamily(
        name="poisson",
        law=stats.poisson,
        parameters=_poisson,
        arguments=_mean,
        offsets=1,
        fewest=3,
        is_discrete=True,
    ),
    FittableFamily(
        name="negative_binomial",
        law=stats.nbinom,
        parameters=_negative_binomial,
        arguments=_mean_and_sd,
        offsets=2,
        fewest=5,
        is_discrete=True,
    ),
    FittableFamily(
        name="exponential",
        law=stats.expon,
        parameters=_exponential,
        arguments=_mean,
        offsets=1,
        fewest=10,
    ),
    FittableFamily(
        name="gamma",
        law=stats.gamma,
        parameters=_gamma,
        arguments=_mean_and_sd,
        offsets=2,
        fewest=3,
    ),
    FittableFamily(
        name="lognormal",
        law=stats.lognorm,
        parameters=_lognormal,
        arguments=_mean_and_sd,
        offsets=2,
        fewest=5,
    ),
    FittableFamily(
        name="weibull",
        law=stats.weibull_min,
        parameters=_weibull,
        arguments=_mean_and_sd,
        offsets=2,
        fewest=5,
    ),
    FittableFamily(
        name="normal",
        law=stats.norm,
        parameters=_normal,
        arguments=_mean_and_sd,
        offsets=2,
        fewest=5,
    ),
    FittableFamily(
        name="uniform",
        law=stats.uniform,
        parameters=_uniform,
        arguments=_bounds,
        offsets=1,
        fewest=50,
    ),
    FittableFamily(
        name="triangular",
        law=stats.triang,
        parameters=_triangular,
        arguments=_bounds_and_mode,
        offsets=3,
        fewest=50,
    ),
    FittableFamily(
        name="pert",
        law=stats.beta,
        parameters=_pert,
        arguments=_bounds_and_mode,
        offsets=3,
        fewest=50,
    ),
    FittableFamily(
        name="burr",
        law=stats.burr,
        parameters=_burr,
        arguments=_mean_and_shapes,
        offsets=3,
        fewest=100,
    ),
)
