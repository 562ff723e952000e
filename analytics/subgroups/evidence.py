"""How strongly sums over some rows show a change.

Sums are by statistic (those of `statistics`), then period (before, after), then any further axes,
such as the conditions of each column. A score has only those further axes.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import special

LEAST_ROWS = 10
"""In a subgroup and outside it, before and after. One that comes or goes needs them on one side."""
LEAST_CLUSTERS = 5
CLUSTER_LEVEL = 0.02
"""Of the test that the rows of a cluster move together."""
SMALLEST_P = 1e-290


def statistics(values: np.ndarray, weights: np.ndarray | None) -> list[np.ndarray | None]:
    """By row, the sufficient statistics of a mean and its variance. None counts the rows."""
    if weights is None:
        return [None, values, values**2]
    squared_weights = weights**2
    return [
        None,
        weights * values,
        squared_weights * values**2,
        weights,
        squared_weights,
        squared_weights * values,
    ]


class Means(NamedTuple):
    """The weighted mean of some rows. Each array is by period, then any further axes.

    Attributes:
        rows: How many there are.
        weight: Their total weight.
        mean: Their mean.
        variance: That of one row.
        variance_share: The mean's variance over a row's: 1 ÷ Kish's effective sample size.
    """

    rows: np.ndarray
    weight: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    variance_share: np.ndarray

    @classmethod
    def of(cls, sums: np.ndarray) -> Self:
        """From the `sums` of `statistics`."""
        rows, total, squares = sums[:3]
        is_weighted = len(sums) > 3
        if is_weighted:
            weight, squared_weight, cross = sums[3:]
        else:
            weight = squared_weight = rows
            cross = total
        mean = total / weight
        deviations = squares - 2 * mean * cross + mean**2 * squared_weight
        variance = deviations.clip(0) / squared_weight * rows / (rows - 1)
        return cls(rows, weight, mean, variance, squared_weight / weight**2)

    @property
    def change(self) -> np.ndarray:
        """The mean after, less the mean before."""
        return np.asarray(self.mean[1] - self.mean[0])

    def squared_errors(self, whole: "Means") -> np.ndarray:
        """Of the means. A row counts as varying at least as much as those of the `whole` table.

        A group that shows little variance may just have missed the rare values.
        """
        variance = np.maximum(self.variance, whole.variance.mean(axis=0))
        return np.asarray(variance * self.variance_share + 1e-300)


def _sides(sums: np.ndarray, whole_sums: np.ndarray) -> tuple[Means, Means, Means]:
    """The means of each group, of the rest beside it, and of both together."""
    further_axes = tuple(range(2, sums.ndim))
    whole_sums = np.expand_dims(whole_sums, further_axes)
    return Means.of(sums), Means.of(whole_sums - sums), Means.of(whole_sums)


def rate_score(sums: np.ndarray, whole_sums: np.ndarray) -> np.ndarray:
    """The Z of a difference in differences: the group's change against the rest's.

    It is 0 where the rest moved further than the group, and NaN for too few rows.
    """
    group, rest, whole = _sides(sums, whole_sums)
    smaller_side = np.minimum(group.rows, rest.rows)
    has_enough_rows = smaller_side.min(axis=0) >= LEAST_ROWS
    variance = _variance_of_difference(group, rest, whole).sum(axis=0)
    difference = np.abs(group.change - rest.change)
    score = difference / np.sqrt(variance)
    moved_further = np.abs(group.change) > np.abs(rest.change)
    return np.where(has_enough_rows, score * moved_further, np.nan)


def _variance_of_difference(group: Means, rest: Means, whole: Means) -> np.ndarray:
    """Between the two means, by period."""
    return np.asarray(group.squared_errors(whole) + rest.squared_errors(whole))


def _before_unless_new(group: Means, by_period: np.ndarray) -> np.ndarray:
    before, after = by_period
    return np.asarray(np.where(group.rows[0] >= LEAST_ROWS, before, after))


def gap(group: Means, rest: Means) -> np.ndarray:
    """How far a `group`'s mean lies from the `rest`'s: before, or if the group is new, after."""
    return _before_unless_new(group, group.mean - rest.mean)


def _share_score(share: np.ndarray, whole: Means) -> np.ndarray:
    """The Z of a test of two proportions: a group's `share` before and after."""
    pooled = share.mean(axis=0)
    variance = pooled * (1 - pooled) * whole.variance_share.sum(axis=0)
    return np.asarray(np.abs(share[1] - share[0]) / np.sqrt(variance))


def _gap_score(group: Means, rest: Means, whole: Means) -> np.ndarray:
    variances = _variance_of_difference(group, rest, whole)
    error = np.sqrt(_before_unless_new(group, variances))
    return np.asarray(np.abs(gap(group, rest)) / error)


def mix_score(sums: np.ndarray, whole_sums: np.ndarray) -> np.ndarray:
    """The lesser Z of two: that the group's share has changed, and that it has a `gap`."""
    group, rest, whole = _sides(sums, whole_sums)
    fewest_rows = np.minimum(group.rows.max(axis=0), rest.rows.min(axis=0))
    share = group.weight / whole.weight
    score = np.minimum(_share_score(share, whole), _gap_score(group, rest, whole))
    # Of a group and its complement, the one that grew is named.
    has_grown = share[1] > share[0]
    tie_break = 1 + 1e-9 * has_grown
    return np.where(fewest_rows >= LEAST_ROWS, score * tie_break, np.nan)


def log_p(score: float, freedom: float) -> float:
    """Two-sided, by Student's t. Far out, where that underflows, by its leading term."""
    p_value = 2 * special.stdtr(freedom, -abs(score))
    if p_value > SMALLEST_P:
        return float(np.log(p_value))
    leading_term = -freedom / 2 * np.log1p(score**2 / freedom)
    return float(min(leading_term, np.log(SMALLEST_P)))


class DesignEffect(NamedTuple):
    """How much the rows' moving together adds to an estimate's variance.

    Attributes:
        ratio: The cluster-robust variance over that of independent rows; at least 1.
        freedom: Its degrees of freedom.
        is_significant: Whether a chi-squared test finds it above 1.
    """

    ratio: float = 1.0
    freedom: float = np.inf
    is_significant: bool = False


def design_effect(influence: np.ndarray, cluster: np.ndarray) -> DesignEffect:
    """From each row's `influence` on an estimate, and the number of its `cluster`."""
    totals = np.bincount(cluster, influence)
    variances = np.bincount(cluster, influence**2)
    independent = variances.sum()
    if independent <= 0:
        return DesignEffect()
    # Satterthwaite's effective number of clusters, less the two means that were fitted.
    freedom = independent**2 / (variances @ variances) - 2
    if freedom < 1:
        return DesignEffect()
    ratio = totals @ totals / independent * (freedom + 2) / freedom
    p_value = special.chdtrc(freedom, ratio * freedom)
    return DesignEffect(
        ratio=max(float(ratio), 1.0),
        freedom=float(freedom),
        is_significant=bool(p_value < CLUSTER_LEVEL),
    )


def design_effects_by_period(
    influence: np.ndarray, cluster: np.ndarray, period: np.ndarray
) -> list[DesignEffect]:
    """For each period with enough clusters, the design effect if both were as noisy as it is.

    An effect that waxes and wanes in the other period is then not taken for noise.
    """
    cluster_count = cluster.max() + 1
    cell = period * cluster_count + cluster

    def by_period_and_cluster(addends: np.ndarray | None) -> np.ndarray:
        return np.bincount(cell, addends, 2 * cluster_count).reshape(2, -1)

    present = np.count_nonzero(by_period_and_cluster(None), axis=1)
    influential = np.count_nonzero(by_period_and_cluster(influence != 0), axis=1)
    counts = np.where(influential, influential, present)
    variances = np.sum(by_period_and_cluster(influence) ** 2, axis=1)
    independent = influence @ influence
    effects = []
    for own, count in enumerate(counts):
        if count >= LEAST_CLUSTERS:
            unbiased = variances[own] * count / (count - 1)
            of_both = unbiased * present.sum() / present[1 - own]
            ratio = max(of_both / independent, 1.0)
            effects.append(DesignEffect(ratio, count - 1.0))
    return effects
