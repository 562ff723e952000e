"""Tries every family that suits each group, and chooses one."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from twin.fitting.families import FAMILIES, FittableFamily
from twin.fitting.likelihood import fit_family
from twin.fitting.samples import Samples
from twin.tables import Array

EMPIRICAL = "empirical"
SIGNIFICANCE = 0.05
TOLERATED_DISTANCE = 0.04
"""No real sample follows a family exactly, so in a large one a significant misfit may be slight."""
DECISIVE_AIC = 10
"""By so much a continuous family must beat a discrete one, where the values are whole."""
WIDE_SD = 3
"""From here, a continuous density at a whole number is as good as that number's chance."""
MOST_LISTED = 100
"""Of the values in an empirical distribution's cell."""
UNSEEN_SHARE = 0.02
_LARGEST_COUNT = 1e7
_CANDIDATE_TYPES = {
    "group": int,
    "family": "str",
    "distribution": "str",
    "is_discrete": bool,
    "mean": float,
    "sd": float,
    "aic": float,
    "distance": float,
}
_CHOSEN_COLUMNS = ["family", "distribution", "mean", "sd", "aic", "distance", "p_value"]


def candidates(samples: Samples, families: Array | None = None) -> pd.DataFrame:
    """Each group's fits in order of AIC, and whether each `fits`.

    `families` names the only one to try on each group.
    """
    samples = samples.coarsened()
    table = _fit_all(samples, families)
    p_value = _ks_p_value(table.distance, samples.size[table.group.to_numpy()])
    is_near = (p_value >= SIGNIFICANCE) | (table.distance <= TOLERATED_DISTANCE)
    fits = is_near & _has_its_moments(samples, table)
    table = table.assign(p_value=p_value, fits=fits)
    return table.sort_values(["group", "aic"], kind="stable", ignore_index=True)


def choose(samples: Samples, tried: pd.DataFrame) -> pd.DataFrame:
    """A row for each group: the best of those `tried` that fits, or else its own values."""
    fitting = tried[tried.fits]
    score = fitting.aic - DECISIVE_AIC * fitting.is_discrete
    best_rows = score.groupby(fitting.group).idxmin()
    table = fitting.loc[best_rows].set_index("group")
    unfitted = np.setdiff1d(np.arange(samples.count), table.index)
    if len(unfitted):
        empirical = _as_empirical(samples.take(unfitted))
        table = pd.concat([table, empirical.set_axis(unfitted)])
    return table.sort_index()[_CHOSEN_COLUMNS]


class _FamilyTrial(NamedTuple):
    """A family, without or with a point mass at zero, and whether it `suits` each group."""

    family: FittableFamily
    with_zeros: bool
    suits: Array


def _trials(samples: Samples) -> Iterator[_FamilyTrial]:
    positive = samples.where((samples.value > 0) & ~samples.is_open)
    has_zeros = samples.closed > positive.size + 1e-9
    are_counts = samples.is_whole & (samples.maximum(samples.value) < _LARGEST_COUNT)
    may_be_continuous = ~samples.is_whole | (positive.sd >= WIDE_SD)
    for family in FAMILIES:
        has_enough = (samples.closed >= family.fewest) & (samples.sd > 0)
        has_enough_positive = (positive.size >= family.fewest) & (positive.lengths > 1)
        if family.is_discrete:
            yield _FamilyTrial(family, False, are_counts & has_enough)
            yield _FamilyTrial(family, True, are_counts & has_zeros & has_enough_positive)
        else:
            yield _FamilyTrial(family, True, may_be_continuous & has_enough_positive)


def _fit_all(samples: Samples, families: Array | None) -> pd.DataFrame:
    tables = []
    for family, with_zeros, suits in _trials(samples):
        is_wanted = families is None or families == family.name
        groups = np.flatnonzero(suits & is_wanted)
        if len(groups):
            table = fit_family(family, samples.take(groups), with_zeros)
            tables.append(table.assign(group=groups[table.group], is_discrete=family.is_discrete))
    if not tables:
        return pd.DataFrame(columns=list(_CANDIDATE_TYPES)).astype(_CANDIDATE_TYPES)
    return pd.concat(tables)


def _ks_p_value(distance: pd.Series, size: Array) -> pd.Series:
    """With Stephens's correction for the size of the sample."""
    root = np.sqrt(size)
    return special.kolmogorov(distance * (root + 0.12 + 0.11 / root))


def _has_its_moments(samples: Samples, table: pd.DataFrame) -> Array:
    """Whether each fit has about the mean and sd of its group.

    Stock is planned on those two, and the KS test is blind to much in both.
    """
    group = table.group.to_numpy()
    mean = samples.mean[group]
    mean_margin = _mean_margin(samples, group)
    is_low = table["mean"] < mean - mean_margin
    is_high = table["mean"] > mean + mean_margin
    is_narrow = samples.sd[group] - table.sd > _sd_margin(samples, group)
    is_too_large = is_high | _is_too_wide(samples, table)
    is_too_large &= ~_has_unseen_tail(samples)[group]
    return np.asarray(~(is_low | is_narrow | is_too_large))


def _mean_margin(samples: Samples, group: Array) -> Array:
    """Three standard errors, or a twentieth if that is more."""
    of_chance = 3 * samples.sd[group] / np.sqrt(samples.size[group])
    return np.asarray(np.maximum(of_chance, 0.05 * samples.mean[group]))


def _sd_margin(samples: Samples, group: Array) -> Array:
    """Two and a half standard errors, or 15% if that is more."""
    sd = samples.sd[group]
    variance_of_squares = samples.central_moment(4)[group] - sd**4
    error_of_variance = np.sqrt(variance_of_squares.clip(0) / samples.size[group])
    error = error_of_variance / (2 * sd)
    return np.asarray(np.maximum(2.5 * error, 0.15 * sd))


def _is_too_wide(samples: Samples, table: pd.DataFrame) -> pd.Series:
    """No discrete family is narrower than a Poisson, but a sample may be. A chi-squared test."""
    group = table.group.to_numpy()
    size = samples.size[group]
    sd = samples.sd[group]
    statistic = size * (sd / table.sd) ** 2
    is_significant = special.chdtr(size - 1, statistic) < SIGNIFICANCE
    return table.is_discrete & (sd < 0.9 * table.sd) & is_significant


def _has_unseen_tail(samples: Samples) -> Array:
    """Whether so much lies beyond the longest closed value that a group's moments are too low."""
    unseen = samples.total(samples.chance * samples.is_open)
    return np.asarray(unseen > np.maximum(UNSEEN_SHARE, 2.5 / samples.size))


def _as_empirical(samples: Samples) -> pd.DataFrame:
    listed = samples.condensed(MOST_LISTED)
    cells = [
        _as_cell(listed.value[first:end], listed.weight[first:end])
        for first, end in pairwise(listed.edges)
    ]
    columns = {
        "family": EMPIRICAL,
        "distribution": cells,
        "mean": samples.mean,
        "sd": samples.sd,
    }
    return pd.DataFrame(columns)


def _as_cell(values: Array, chances: Array) -> str:
    if len(values) == 1:
        return f"{values[0]:.15g}"
    pairs = [f"{value:.10g}: {chance:.5g}" for value, chance in zip(values, chances, strict=True)]
    return f"discrete({', '.join(pairs)})"
