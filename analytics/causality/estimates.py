"""Means of influence-function scores, with cluster-robust errors."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

FEW_EVENTS = 10


class Estimate(NamedTuple):
    """A figure, with how sure it is.

    Attributes:
        estimate: The figure.
        se: Its standard error.
        low: The lower end of its 95% interval.
        high: The upper end.
    """

    estimate: float
    se: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:z,.4g} ({self.low:z,.4g} to {self.high:z,.4g})"


UNKNOWN = Estimate(np.nan, np.nan, np.nan, np.nan)


def estimates_table(estimates: Mapping[str, Estimate], title: str = "quantity") -> pd.DataFrame:
    """A row for each, with its name in a first column of that `title`."""
    rows = [{title: name, **estimate._asdict()} for name, estimate in estimates.items()]
    return pd.DataFrame(rows)


def treated_less_untreated(by_arm: np.ndarray) -> np.ndarray:
    """By row, from an array by row and arm."""
    return np.asarray(by_arm @ [-1, 1])


def from_influence(value: float, influence: np.ndarray, clusters: np.ndarray) -> Estimate:
    """`influence` is each row's share in the estimate's error. A cluster may err together."""
    from scipy import stats

    value = float(value)
    _, codes = np.unique(clusters, return_inverse=True)
    sums = np.bincount(codes, influence)
    count = len(sums)
    if count < 2:
        return UNKNOWN._replace(estimate=value)
    se = float(np.sqrt(sums @ sums * count / (count - 1)))
    margin = float(se * stats.t.ppf(0.975, count - 1))
    return Estimate(value, se, value - margin, value + margin)


def mean_of(scores: np.ndarray, clusters: np.ndarray) -> Estimate:
    """The mean of the rows' `scores`."""
    mean = scores.mean()
    return from_influence(mean, (scores - mean) / len(scores), clusters)


def contrast(
    values: np.ndarray, weights: np.ndarray, other_weights: np.ndarray, clusters: np.ndarray
) -> Estimate:
    """The mean of the `values` under some `weights`, less that under the `other_weights`."""
    mean, influence = _weighted_mean(values, weights)
    other_mean, other_influence = _weighted_mean(values, other_weights)
    return from_influence(mean - other_mean, influence - other_influence, clusters)


def _weighted_mean(values: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """And each row's influence on it."""
    shares = weights / weights.sum()
    mean = values @ shares
    return mean, shares * (values - mean)


def has_few_events(y: np.ndarray, is_treated: np.ndarray) -> bool:
    """Whether the outcome is yes or no, and an arm has hardly any of one."""
    if not np.isin(y, [0, 1]).all():
        return False
    arm_and_outcome = 2 * is_treated + y.astype(int)
    return bool(np.bincount(arm_and_outcome, minlength=4).min() < FEW_EVENTS)


def widened(difference: Estimate, y: np.ndarray, is_treated: np.ndarray) -> Estimate:
    """With few events an arm would seem certain, so the error is at least that under no effect."""
    if not has_few_events(y, is_treated):
        return difference
    inverse_sizes = 1 / is_treated.sum() + 1 / np.sum(~is_treated)
    pooled_se = float(np.sqrt(y.var() * inverse_sizes))
    if not pooled_se > difference.se:
        return difference
    value = difference.estimate
    margin = 1.96 * pooled_se
    return Estimate(value, pooled_se, value - margin, value + margin)
