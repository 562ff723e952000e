"""Tries every family that suits each group, and chooses one."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from twin.fitting.families import FAMILIES, Family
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
    root = np.sqrt(samples.size[table.group.to_numpy()])
    # Stephens's correction for the size of the sample.
    statistic = table.distance * (root + 0.12 + 0.11 / root)
    p_value = special.kolmogorov(statistic)
    is_near = (p_value >= SIGNIFICANCE) | (table.distance <= TOLERATED_DISTANCE)
    table = table.assign(p_value=p_value, fits=is_near & _has_its_moments(samples, table))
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


class _Trial(NamedTuple):
    """A family, without or with a point mass at zero, and whether it `suits` each group."""

    family: Family
    with_zeros: bool
    suits: Array


def _trials(samples: Samples) -> Iterator[_Trial]:
    positive = samples.where((samples.value > 0) & ~samples.is_open)
    has_zeros = samples.closed > positive.size + 1e-9
    are_counts = samples.is_whole & (samples.maximum(samples.value) < _LARGEST_COUNT)
    may_be_continuous = ~samples.is_whole | (positive.sd >= WIDE_SD)
    for family in FAMILIES:
        has_enough = (samples.closed >= family.fewest) & (samples.sd > 0)
        has_enough_positive = (positive.size >= family.fewest) & (positive.lengths > 1)
        if family.is_discrete:
            yield _Trial(family, False, are_counts & has_enough)
            yield _Trial(family, True, are_counts & has_zeros & has_enough_positive)
        else:
            yield _Trial(family, True, may_be_continuous & has_enough_positive)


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


def _has_its_moments(samples: Samples, table: pd.DataFrame) -> Array:
    """Whether each fit has about the mean and sd of its group.

    Stock is planned on those two, and the KS test is blind to much in both.
    """
    group = table.group.to_numpy()
    size = samples.size[group]
    mean = samples.mean[group]
    sd = samples.sd[group]

    margin = np.maximum(3 * sd / np.sqrt(size), 0.05 * mean)
    is_low = table["mean"] < mean - margin
    is_high = table["mean"] > mean + margin

    variance_of_squares = (samples.central_moment(4)[group] - sd**4).clip(0)
    sd_error = np.sqrt(variance_of_squares / size) / (2 * sd)
    is_narrow = sd - table.sd > np.maximum(2.5 * sd_error, 0.15 * sd)

    # No discrete family is narrower than a Poisson, but a sample may be.
    p_value = special.chdtr(size - 1, size * (sd / table.sd) ** 2)
    is_wide = table.is_discrete & (sd < 0.9 * table.sd) & (p_value < SIGNIFICANCE)

    is_too_large = (is_high | is_wide) & ~_has_unseen_tail(samples)[group]
    return np.asarray(~(is_low | is_narrow | is_too_large))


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
