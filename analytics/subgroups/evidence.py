"""How strongly sums over some rows show a change. Sums are by statistic, then period, then anything."""

from typing import NamedTuple

import numpy as np
from scipy import special

LEAST_ROWS = 10
"""In a subgroup, and outside it, before and after. One that comes or goes needs them on one side."""
LEAST_CLUSTERS = 5


def statistics(values: np.ndarray, weights: np.ndarray | None) -> list[np.ndarray | None]:
    if weights is None:
        return [None, values, values**2]
    squares = weights**2
    return [None, weights * values, squares * values**2, weights, squares, squares * values]


class Means(NamedTuple):
    """By period. `spread` × a row's variance is the variance of the mean."""

    rows: np.ndarray
    weight: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, sums: np.ndarray) -> "Means":
        rows, total, squares = sums[:3]
        weight, squared_weight, cross = sums[3:] if len(sums) > 3 else (rows, rows, total)
        mean = total / weight
        variance = (
            (squares - 2 * mean * cross + mean**2 * squared_weight).clip(0)
            / squared_weight
            * rows
            / (rows - 1)
        )
        return cls(rows, weight, mean, variance, squared_weight / weight**2)

    @property
    def change(self) -> np.ndarray:
        return np.asarray(self.mean[1] - self.mean[0])

    def errors(self, whole: "Means") -> np.ndarray:
        """Squared. A group that shows little variance may just have missed the rare values, so it counts as usual."""
        return np.asarray(
            np.maximum(self.variance, whole.variance.mean(axis=0)) * self.spread + 1e-300
        )


def _sides(sums: np.ndarray, whole: np.ndarray) -> tuple[Means, Means, Means, np.ndarray]:
    whole = whole.reshape(*whole.shape, *[1] * (sums.ndim - 2))
    own, rest = Means.of(sums), Means.of(whole - sums)
    return own, rest, Means.of(whole), np.minimum(own.rows, rest.rows).min(axis=0) >= LEAST_ROWS


def rate_score(sums: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Z for the group's change against the rest's, where it moved further than they did. NaN for too few rows."""
    own, rest, everything, is_large = _sides(sums, whole)
    score = np.abs(own.change - rest.change) / np.sqrt(
        (own.errors(everything) + rest.errors(everything)).sum(axis=0)
    )
    return np.where(is_large, score * (np.abs(own.change) > np.abs(rest.change)), np.nan)


def gap(own: Means, rest: Means) -> np.ndarray:
    """How far a group lies from the rest: before, or if it is new, after."""
    before, after = own.mean - rest.mean
    return np.asarray(np.where(own.rows[0] >= LEAST_ROWS, before, after))


def mix_score(sums: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The lesser Z of two: that the group's share has changed, and that it has a `gap`."""
    own, rest, everything, _ = _sides(sums, whole)
    is_large = np.minimum(own.rows.max(axis=0), rest.rows.min(axis=0)) >= LEAST_ROWS
    share = own.weight / everything.weight
    usual = share.mean(axis=0)
    moved = np.abs(share[1] - share[0]) / np.sqrt(
        usual * (1 - usual) * everything.spread.sum(axis=0)
    )
    errors = np.where(
        own.rows[0] >= LEAST_ROWS, *(own.errors(everything) + rest.errors(everything))
    )
    apart = np.abs(gap(own, rest)) / np.sqrt(errors)
    # Of a group and its complement, the one that grew is named.
    return np.where(is_large, np.minimum(moved, apart) * (1 + 1e-9 * (share[1] > share[0])), np.nan)


def log_p(score: float, freedom: float) -> float:
    """Two-sided, by Student's t. Far out, where that underflows, by its leading term."""
    p_value = 2 * special.stdtr(freedom, -abs(score))
    return float(
        np.log(p_value)
        if p_value > 1e-290
        else min(-freedom / 2 * np.log1p(score**2 / freedom), np.log(1e-290))
    )


def clustering(influence: np.ndarray, cluster: np.ndarray) -> tuple[float, float, bool]:
    """How many times the variance is that of independent rows; its degrees of freedom; and whether it is clearly more.

    `influence` is each row's part in an estimate's error.
    """
    totals, own = np.bincount(cluster, influence), np.bincount(cluster, influence**2)
    if own.sum() <= 0 or (freedom := own.sum() ** 2 / (own @ own) - 2) < 1:
        return 1.0, np.inf, False
    ratio = totals @ totals / own.sum() * (freedom + 2) / freedom
    return (
        max(float(ratio), 1.0),
        float(freedom),
        bool(special.chdtrc(freedom, ratio * freedom) < 0.02),
    )


def calm_clustering(
    influence: np.ndarray, cluster: np.ndarray, period: np.ndarray
) -> list[tuple[float, float]]:
    """The ratio and its freedom, were both periods like one of them. An effect that waxes and wanes isn't noise."""
    cell, size = period * (cluster.max() + 1) + cluster, 2 * (cluster.max() + 1)
    counts = np.count_nonzero(np.bincount(cell, influence != 0, size).reshape(2, -1), axis=1)
    squares = (np.bincount(cell, influence, size).reshape(2, -1) ** 2).sum(axis=1)
    spans = np.count_nonzero(np.bincount(cell, None, size).reshape(2, -1), axis=1)
    return [
        (
            max(square * count / (count - 1) * spans.sum() / other / (influence @ influence), 1.0),
            count - 1.0,
        )
        for square, count, other in zip(
            squares, np.where(counts, counts, spans), spans[::-1], strict=True
        )
        if count >= LEAST_CLUSTERS
    ]
