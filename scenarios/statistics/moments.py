"""Means and their intervals by group, from one window of replications at a time."""

import numpy as np

from scenarios.statistics import estimates
from scenarios.statistics.estimates import Array


class Moments:
    """The mean of each group over the replications in which it isn't blank."""

    def __init__(self) -> None:
        self._origin: Array = np.zeros(0)
        self._counts: Array = np.zeros(1)
        self._sums: Array = np.zeros(1)
        self._squares: Array = np.zeros(1)

    def add(self, values: Array) -> None:
        """Takes more replications, with a row for each."""
        if not len(self._origin):
            # Measured from a value of its own, a constant has no spread at all.
            self._origin = np.nan_to_num(np.fmax.reduce(values, axis=0))
        is_known = ~np.isnan(values)
        deviations = np.where(is_known, values - self._origin, 0)
        self._counts = self._counts + is_known.sum(axis=0)
        self._sums = self._sums + deviations.sum(axis=0)
        self._squares = self._squares + np.square(deviations).sum(axis=0)

    @property
    def mean(self) -> Array:
        """Blank for a group that always was."""
        return np.asarray(self._origin + self._sums / or_blank(self._counts))

    def margin(self, chance: float = estimates.ALPHA / 2) -> Array:
        """How far the mean exceeds the true one with that `chance`."""
        margins = np.full(len(self._counts), np.nan)
        for count in np.unique(self._counts[self._counts > 1]).astype(int).tolist():
            has_it = self._counts == count
            errors = estimates.standard_errors(self._sums[has_it], self._squares[has_it], count)
            margins[has_it] = estimates.critical(count, chance) * errors
        return margins

    def named(self, name: str) -> dict[str, Array]:
        """The mean and its interval, as the columns `name`, `name_low` and `name_high`."""
        mean = self.mean
        margin = self.margin()
        return {name: mean, f"{name}_low": mean - margin, f"{name}_high": mean + margin}


def or_blank(whole: Array) -> Array:
    """So that a share of nothing is blank."""
    return np.where(whole > 0, whole, np.nan)
