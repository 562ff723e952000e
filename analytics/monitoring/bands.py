"""Holds a real series against many simulated ones, by a Monte Carlo test of its CUSUM."""

from typing import NamedTuple

import numpy as np


class Departure(NamedTuple):
    """Where a real series leaves the simulated ones.

    Attributes:
        step: The step from which it lies furthest from them.
        size: Its mean distance from their mean, from that step on.
        p_value: The share of all series, itself included, that depart as far.
    """

    step: int
    size: float
    p_value: float


def departure(actual: np.ndarray, simulated: np.ndarray) -> Departure:
    """Tests whether a real series could be one of the simulated ones.

    The real series is ranked among the runs, so its steps needn't be independent.

    Args:
        actual: The real series, by step. NaN is missing.
        simulated: By run and step.

    Returns:
        The `step` at which it departs, the `size` of the departure, and its `p_value`.
    """
    runs = np.vstack([actual, simulated])
    residuals = np.nan_to_num(runs - np.nanmean(simulated, axis=0))
    residuals *= ~np.isnan(actual)
    cusums = _sums_to_the_end(residuals)
    least_spread = 1e-3 * np.nanmax(np.abs(runs))
    spread = cusums.std(axis=0) + least_spread + 1e-300
    scores = np.abs(cusums - cusums.mean(axis=0)) / spread
    strongest = scores.max(axis=1)
    step = _first_step(runs)
    return Departure(
        step=step,
        size=float(residuals[0, step:].mean()),
        p_value=float(np.mean(strongest >= strongest[0])),
    )


def _sums_to_the_end(values: np.ndarray) -> np.ndarray:
    """For each step along the last axis, the sum from there on."""
    backwards = np.flip(values, axis=-1)
    return np.flip(backwards.cumsum(axis=-1), axis=-1)


def _first_step(runs: np.ndarray) -> int:
    """Where the first of the `runs` departs from the others.

    Each step counts by the normal score of its rank, so that the worst weeks of a departure don't
    hide its first.
    """
    from scipy import stats

    ranks = stats.rankdata(runs, axis=0, nan_policy="omit")[0]
    known = np.sum(~np.isnan(runs), axis=0)
    normal_scores = np.nan_to_num(stats.norm.ppf((ranks - 0.5) / known))
    steps_left = np.arange(len(ranks), 0, -1)
    strength = np.abs(_sums_to_the_end(normal_scores)) / np.sqrt(steps_left)
    return int(np.argmax(strength))
