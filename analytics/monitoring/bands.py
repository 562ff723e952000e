"""Holds a real series against many simulated ones."""

from typing import NamedTuple

import numpy as np


class Departure(NamedTuple):
    """The step from which the real series lies furthest from the simulated, by how much on average, and the p-value."""

    step: int
    size: float
    p_value: float


def departure(actual: np.ndarray, simulated: np.ndarray) -> Departure:
    """`simulated` is by run and step. The real series is ranked among the runs, so steps needn't be independent."""
    from scipy import stats

    runs = np.vstack([actual, simulated])
    misses = np.nan_to_num(runs - np.nanmean(simulated, axis=0)) * ~np.isnan(actual)
    tails = misses[:, ::-1].cumsum(axis=1)[:, ::-1]
    spread = tails.std(axis=0) + 1e-3 * np.nanmax(np.abs(runs)) + 1e-300
    strongest = (np.abs(tails - tails.mean(axis=0)) / spread).max(axis=1)
    # For the date, each step counts by its rank, so that the worst weeks of a departure don't hide its first.
    scores = np.nan_to_num(
        stats.norm.ppf(
            (stats.rankdata(runs, axis=0, nan_policy="omit")[0] - 0.5)
            / (~np.isnan(runs)).sum(axis=0)
        )
    )
    step = int(
        np.argmax(np.abs(scores[::-1].cumsum()[::-1]) / np.sqrt(np.arange(len(actual), 0, -1)))
    )
    return Departure(
        step, float(misses[0, step:].mean()), float((strongest >= strongest[0]).mean())
    )
