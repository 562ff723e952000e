"""Means of influence-function scores, with their errors."""

from typing import NamedTuple

import numpy as np

FEW_EVENTS = 10


class Estimate(NamedTuple):
    """With its 95% interval."""

    estimate: float
    se: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:z,.4g} ({self.low:z,.4g} to {self.high:z,.4g})"


def from_influence(value: float, influence: np.ndarray, clusters: np.ndarray) -> Estimate:
    """`influence` is each row's share in the estimate's error. A cluster's rows may err together."""
    from scipy import stats

    sums = np.bincount(np.unique(clusters, return_inverse=True)[1], influence)
    if (count := len(sums)) < 2:
        return Estimate(float(value), np.nan, np.nan, np.nan)
    se = float(np.sqrt(sums @ sums * count / (count - 1)))
    margin = se * stats.t.ppf(0.975, count - 1)
    return Estimate(float(value), se, float(value - margin), float(value + margin))


def mean_of(scores: np.ndarray, clusters: np.ndarray) -> Estimate:
    return from_influence(scores.mean(), (scores - scores.mean()) / len(scores), clusters)


def contrast(values: np.ndarray, one: np.ndarray, other: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean under the weights `one`, less that under the `other`; and each row's influence on it."""
    one, other = one / one.sum(), other / other.sum()
    first, second = values @ one, values @ other
    return float(first - second), one * (values - first) - other * (values - second)


def has_few_events(y: np.ndarray, is_treated: np.ndarray) -> bool:
    """Of a yes-or-no outcome, in either arm."""
    return bool(
        np.isin(y, [0, 1]).all()
        and np.bincount(2 * is_treated + y.astype(int), minlength=4).min() < FEW_EVENTS
    )


def widened(found: Estimate, y: np.ndarray, is_treated: np.ndarray) -> Estimate:
    """An arm with hardly any events would seem certain, so a difference errs at least as it does with no effect."""
    least = float(np.sqrt(y.var() * (1 / is_treated.sum() + 1 / (~is_treated).sum())))
    if not (has_few_events(y, is_treated) and least > found.se):
        return found
    return Estimate(
        found.estimate, least, found.estimate - 1.96 * least, found.estimate + 1.96 * least
    )
