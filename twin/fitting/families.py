"""The families that can be fitted, as SciPy's distributions.

Each is searched for by offsets from a guess at it, so that a search starts at 0 and no offset is out of bounds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from twin.tables import Array

Settings = dict[str, Any]


class Guess(NamedTuple):
    """For each group. `spread` is sd ÷ mean."""

    mean: Array
    spread: Array
    low: Array
    high: Array


def _moments(law: Any, settings: Settings) -> dict[str, Array]:
    return {"mean": law.mean(**settings), "sd": law.std(**settings)}


@dataclass(frozen=True)
class Family:
    """`settings` gives SciPy's keywords for `size` offsets, and `arguments` turns those into a cell's.

    It is tried on `least` values or more: a few would make a bounded family look too good, and too narrow.
    """

    name: str
    law: Any
    size: int
    least: int
    settings: Callable[..., Settings]
    arguments: Callable[[Any, Settings], dict[str, Array]] = _moments
    counts: bool = False


def _moved(guess: Guess, level: Array, spread: Array | float = 0) -> tuple[Array, Array]:
    return guess.mean * np.exp(level * guess.spread.clip(max=1)), (
        guess.spread * np.exp(spread)
    ).clip(2e-6, 25)


def _normal(guess: Guess, level: Array, spread: Array) -> Settings:
    mean, variation = _moved(guess, level, spread)
    return {"loc": mean, "scale": mean * variation}


def _lognormal(guess: Guess, level: Array, spread: Array) -> Settings:
    mean, variation = _moved(guess, level, spread)
    return {"s": np.sqrt(np.log1p(variation**2)), "scale": mean / np.sqrt(1 + variation**2)}


def _gamma(guess: Guess, level: Array, spread: Array) -> Settings:
    mean, variation = _moved(guess, level, spread)
    return {"a": variation**-2, "scale": mean * variation**2}


def _weibull(guess: Guess, level: Array, spread: Array) -> Settings:
    mean, variation = _moved(guess, level, spread)
    shape = (variation**-1.086).clip(0.18, 1e4)
    return {"c": shape, "scale": mean / special.gamma(1 + 1 / shape)}


def _burr(guess: Guess, level: Array, spread: Array, head: Array) -> Settings:
    mean, variation = _moved(guess, level, spread)
    c, d = (2.05 + 0.9 / variation).clip(max=900), np.exp(head).clip(0.02, 90)
    return {"c": c, "d": d, "scale": mean / (d * special.beta(d + 1 / c, 1 - 1 / c))}


def _span(guess: Guess, below: Array, above: Array) -> Settings:
    width = guess.high - guess.low
    low = (guess.low - below * width).clip(0)
    return {"loc": low, "scale": guess.high + above * width - low}


def _uniform(guess: Guess, above: Array) -> Settings:
    return _span(guess, np.full(len(above), 1e-9), 1e-9 + above**2)


def _triangular(guess: Guess, below: Array, above: Array, peak: Array) -> Settings:
    middle = (3 * (guess.mean - guess.low) / (guess.high - guess.low) - 1).clip(0.1, 0.9)
    span = _span(guess, 0.03 * np.exp(2 * below), 0.03 * np.exp(2 * above))
    return span | {"c": special.expit(special.logit(middle) + peak)}


def _pert(guess: Guess, below: Array, above: Array, peak: Array) -> Settings:
    settings = _triangular(guess, below, above, peak)
    mode = settings.pop("c")
    return settings | {"a": 1 + 4 * mode, "b": 5 - 4 * mode}


def _negative_binomial(guess: Guess, level: Array, spread: Array) -> Settings:
    mean = _moved(guess, level)[0]
    excess = (
        np.maximum(guess.spread**2 - 1 / guess.mean, 0.2 / guess.mean) * np.exp(2 * spread)
    ).clip(2e-3 / mean, 500)
    return {"n": 1 / excess, "p": 1 / (1 + mean * excess)}


def _mean(law: Any, settings: Settings) -> dict[str, Array]:
    return {"mean": law.mean(**settings)}


def _bounds(law: Any, settings: Settings) -> dict[str, Array]:
    low, width = settings["loc"], settings["scale"]
    peak = (settings["a"] - 1) / 4 if "a" in settings else settings.get("c")
    return (
        {"low": low}
        | ({} if peak is None else {"mode": low + peak * width})
        | {"high": low + width}
    )


FAMILIES = (
    Family(
        "poisson",
        stats.poisson,
        1,
        3,
        lambda guess, level: {"mu": _moved(guess, level)[0]},
        _mean,
        counts=True,
    ),
    Family("negative_binomial", stats.nbinom, 2, 5, _negative_binomial, counts=True),
    Family(
        "exponential",
        stats.expon,
        1,
        10,
        lambda guess, level: {"scale": _moved(guess, level)[0]},
        _mean,
    ),
    Family("gamma", stats.gamma, 2, 3, _gamma),
    Family("lognormal", stats.lognorm, 2, 5, _lognormal),
    Family("weibull", stats.weibull_min, 2, 5, _weibull),
    Family("normal", stats.norm, 2, 5, _normal),
    Family("uniform", stats.uniform, 1, 50, _uniform, _bounds),
    Family("triangular", stats.triang, 3, 50, _triangular, _bounds),
    Family("pert", stats.beta, 3, 50, _pert, _bounds),
    Family(
        "burr",
        stats.burr,
        3,
        100,
        _burr,
        lambda law, at: _mean(law, at) | {"c": at["c"], "d": at["d"]},
    ),
)
