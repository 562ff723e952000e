"""Tries every family that suits each group, and chooses one."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from twin.fitting.families import FAMILIES, Family
from twin.fitting.likelihood import fit_family
from twin.fitting.samples import Samples
from twin.tables import Array

EMPIRICAL = "empirical"
TOLERATED_DISTANCE = 0.04
"""No real sample follows a family exactly, so in a large one a significant misfit may still not matter."""
DECISIVE = 10
"""By so much AIC a curve must beat the counts, where the values are whole."""
WIDE_SD = 3
"""From here, a curve's density at a whole number is as good as its chance."""
MOST_LISTED = 100
UNSEEN_SHARE = 0.02


def _trials(samples: Samples) -> Iterator[tuple[Family, bool, Array]]:
    """Each family, without and with a point mass at zero, and the groups to try it on."""
    above = samples.where((samples.value > 0) & ~samples.is_open)
    has_zeros, varies = samples.closed > above.size + 1e-9, np.diff(above.edges) > 1
    for family in FAMILIES:
        enough = (above.size >= family.least) & varies
        if family.counts:
            counts = samples.is_whole & (samples.most(samples.value) < 1e7)
            yield family, False, counts & (samples.closed >= family.least) & (samples.sd > 0)
            yield family, True, counts & has_zeros & enough
        else:
            yield family, True, enough & (~samples.is_whole | (above.sd >= WIDE_SD))


def _as_listed(samples: Samples) -> pd.DataFrame:
    listed = samples.condensed(MOST_LISTED)
    cells = [
        f"{value:.10g}: {chance:.5g}"
        for value, chance in zip(listed.value, listed.weight, strict=True)
    ]
    spelt = [
        f"discrete({', '.join(cells[first:end])})"
        if end - first > 1
        else f"{listed.value[first]:.15g}"
        for first, end in zip(listed.edges[:-1], listed.edges[1:], strict=True)
    ]
    return pd.DataFrame(
        {"family": EMPIRICAL, "distribution": spelt, "mean": samples.mean, "sd": samples.sd}
    )


def _has_its_moments(samples: Samples, table: pd.DataFrame) -> Array:
    """Stock is planned on means and sds, and the KS test is blind to much in both."""
    group, fourth = (
        table.group.to_numpy(),
        samples.total(samples.chance * (samples.value - samples.mean[samples.group]) ** 4),
    )
    size, mean, sd = samples.size[group], samples.mean[group], samples.sd[group]
    margin = np.maximum(3 * sd / np.sqrt(size), 0.05 * mean)
    is_low = table["mean"] < mean - margin
    is_high = table["mean"] > mean + margin
    error = np.sqrt((fourth[group] - sd**4).clip(0) / size) / (2 * sd)
    is_narrow = sd - table.sd > np.maximum(2.5 * error, 0.15 * sd)
    # No count is narrower than a Poisson.
    is_wide = (
        table.counts
        & (sd < 0.9 * table.sd)
        & (special.chdtr(size - 1, size * (sd / table.sd) ** 2) < 0.05)
    )
    return np.asarray(
        ~is_low & ~is_narrow & (~(is_high | is_wide) | _has_unseen_tail(samples)[group])
    )


def _has_unseen_tail(samples: Samples) -> Array:
    """Whether so much lies beyond the longest closed value that the sample's own moments are too low to judge by."""
    return np.asarray(
        samples.total(samples.chance * samples.is_open)
        > np.maximum(UNSEEN_SHARE, 2.5 / samples.size)
    )


def candidates(samples: Samples, families: Array | None = None) -> pd.DataFrame:
    """Each group's fits in order of AIC, and whether each `fits`. `families` limits each group to one."""
    samples, tables = samples.coarsened(), []
    for family, with_zeros, suits in _trials(samples):
        if len(groups := np.flatnonzero(suits & (families is None or families == family.name))):
            table = fit_family(family, samples.take(groups), with_zeros)
            tables.append(table.assign(group=groups[table.group], counts=family.counts))
    columns = {"group": int, "family": "str", "distribution": "str", "counts": bool}
    columns |= dict.fromkeys(["mean", "sd", "aic", "distance"], float)
    table = pd.concat(tables) if tables else pd.DataFrame(columns=list(columns)).astype(columns)
    group = table.group.to_numpy()
    root = np.sqrt(samples.size[group])
    table = table.assign(p_value=special.kolmogorov(table.distance * (root + 0.12 + 0.11 / root)))
    is_near = (table.p_value >= 0.05) | (table.distance <= TOLERATED_DISTANCE)
    table = table.assign(fits=is_near & _has_its_moments(samples, table))
    return table.sort_values(["group", "aic"], kind="stable", ignore_index=True)


def choose(samples: Samples, tried: pd.DataFrame) -> pd.DataFrame:
    """A row for each group: its best family that fits, or else its own values."""
    fitting = tried[tried.fits]
    best = fitting.loc[
        (fitting.aic - DECISIVE * fitting.counts).groupby(fitting.group).idxmin()
    ].set_index("group")
    rest = np.setdiff1d(np.arange(samples.count), best.index)
    table = pd.concat([best, _as_listed(samples.take(rest)).set_axis(rest)]) if len(rest) else best
    return table.sort_index()[
        ["family", "distribution", "mean", "sd", "aic", "distance", "p_value"]
    ]
