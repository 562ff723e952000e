"""Many groups of observations at once, as flat arrays, so that thousands are fitted in one pass."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from twin.tables import Array

TINY = 1e-300
"""Stands for 0 in a divisor or a logarithm."""
MOST_DISTINCT = 2000
"""A group with more distinct values is rounded before it is fitted."""
_GRID_STEPS_PER_SD = 200


def snapped_to_whole(values: Array) -> Array:
    """Rounds what is whole to twelve digits, as a spreadsheet's 342.0000000000001 is."""
    whole = values.round()
    is_near = np.abs(values - whole) <= 1e-12 * values
    return np.where(is_near, whole, values)


@dataclass(frozen=True)
class Samples:
    """Observations in groups. Equal ones make one entry, and entries go by group and then value.

    Attributes:
        count: How many groups there are. A group may have no entry.
        group: Each entry's group, from 0.
        value: Each entry's value.
        is_open: Whether the entry is censored, so that its true value is more than `value`.
        weight: How many observations the entry stands for.
    """

    count: int
    group: Array
    value: Array
    is_open: Array
    weight: Array

    @classmethod
    def of(
        cls,
        count: int,
        group: Array,
        value: Array,
        is_open: Array | None = None,
        weight: Array | None = None,
    ) -> "Samples":
        """Sorts observations and merges equal ones. By default each is closed, and weighs 1."""
        if is_open is None:
            is_open = np.zeros(len(value), bool)
        order = np.lexsort([is_open, value, group])
        if weight is not None:
            order = order[weight[order] > 0]
            weight = weight[order]
        group = group[order]
        value = value[order]
        is_open = is_open[order]

        is_new = _starts_run(group) | _starts_run(value) | _starts_run(is_open)
        entry = is_new.cumsum() - 1
        weights = np.bincount(entry, weight).astype(float)
        return cls(count, group[is_new], value[is_new], is_open[is_new], weights)

    def __add__(self, other: "Samples") -> "Samples":
        return Samples.of(
            max(self.count, other.count),
            np.append(self.group, other.group),
            np.append(self.value, other.value),
            np.append(self.is_open, other.is_open),
            np.append(self.weight, other.weight),
        )

    def where(self, kept: Array) -> "Samples":
        """The entries that a mask or a list of places picks, in the same groups."""
        return Samples(
            count=self.count,
            group=self.group[kept],
            value=self.value[kept],
            is_open=self.is_open[kept],
            weight=self.weight[kept],
        )

    def take(self, groups: Array) -> "Samples":
        """Those `groups` alone, numbered from 0. A group may be taken twice."""
        lengths = self.lengths[groups]
        new_group = np.repeat(np.arange(len(groups)), lengths)
        old_ends = self.edges[groups + 1]
        shift = old_ends - lengths.cumsum()
        places = np.arange(len(new_group)) + shift[new_group]
        return replace(self.where(places), count=len(groups), group=new_group)

    def total(self, amounts: Array) -> Array:
        """Each group's sum of the `amounts`, of which each entry has one."""
        return np.bincount(self.group, amounts, self.count).astype(float)

    def maximum(self, amounts: Array) -> Array:
        """Each group's largest of the `amounts`."""
        largest = np.full(self.count, -np.inf)
        np.maximum.at(largest, self.group, amounts)
        return largest

    def minimum(self, amounts: Array) -> Array:
        """Each group's smallest of the `amounts`."""
        return -self.maximum(-amounts)

    def running_total(self, amounts: Array) -> Array:
        """For each entry, the sum of its group's `amounts` up to and including its own."""
        by_group = pd.Series(amounts).groupby(self.group)
        return np.asarray(by_group.cumsum().to_numpy())

    @cached_property
    def edges(self) -> Array:
        """Where each group's entries start, and then where the last group's end."""
        return np.searchsorted(self.group, np.arange(self.count + 1))

    @property
    def lengths(self) -> Array:
        """Each group's number of entries."""
        return np.diff(self.edges)

    @cached_property
    def size(self) -> Array:
        """Each group's number of observations."""
        return self.total(self.weight)

    @cached_property
    def closed(self) -> Array:
        """Each group's number of observations that aren't censored."""
        return self.total(self.weight * ~self.is_open)

    @cached_property
    def is_whole(self) -> Array:
        """Whether each group's closed values are all whole numbers."""
        is_fraction = (self.value % 1 > 0) & ~self.is_open
        return np.asarray(self.total(is_fraction) == 0)

    @property
    def _is_first(self) -> Array:
        return _starts_run(self.group)

    @property
    def _is_last(self) -> Array:
        return np.asarray(np.diff(self.group, append=-1) != 0)

    @cached_property
    def at_risk(self) -> Array:
        """For each entry, the observations of its group that reach it."""
        beyond = self.size[self.group] - self.running_total(self.weight)
        return np.asarray(np.maximum(beyond + self.weight, self.weight))

    @cached_property
    def chance(self) -> Array:
        """Each entry's probability, by Kaplan and Meier. What lies beyond the last is put there."""
        if not self.is_open.any():
            return np.asarray(self.weight / self.size[self.group])
        hazard = self.weight * ~self.is_open / self.at_risk
        hazard[self._is_last] = 1
        survival = pd.Series(1 - hazard).groupby(self.group).cumprod()
        survival_before = survival.groupby(self.group).shift(fill_value=1)
        return np.asarray(hazard * survival_before.to_numpy())

    @cached_property
    def mean(self) -> Array:
        """Each group's mean, allowing for censoring."""
        return self.total(self.chance * self.value)

    @cached_property
    def sd(self) -> Array:
        """Each group's standard deviation, allowing for censoring."""
        return np.sqrt(self.central_moment(2))

    def central_moment(self, order: int) -> Array:
        """Each group's mean of that power of the distance from its mean."""
        deviation = self.value - self.mean[self.group]
        return self.total(self.chance * deviation**order)

    def coarsened(self) -> "Samples":
        """Rounds a large group's values to a fine grid, so that a fit's time has a bound.

        The grid is even in the logarithm. Zeros and each group's two extremes stay as they are.
        """
        is_large = self.lengths > MOST_DISTINCT
        if not is_large.any():
            return self
        is_extreme = self._is_first | self._is_last
        is_rounded = is_large[self.group] & (self.value > 0) & ~is_extreme
        values = np.where(is_rounded, self._on_grid(is_rounded), self.value)
        return Samples.of(self.count, self.group, values, self.is_open, self.weight)

    def _on_grid(self, is_rounded: Array) -> Array:
        logs = np.zeros(len(self.value))
        np.log(self.value, out=logs, where=is_rounded)
        log_sd = replace(self, value=logs).where(is_rounded).sd
        step = log_sd[self.group] / _GRID_STEPS_PER_SD + 1e-15
        rounded = np.exp(np.round(logs / step) * step)
        rounded = np.where(self.is_whole[self.group], rounded.round(), rounded)
        return self._within_own_range(rounded)

    def _within_own_range(self, values: Array) -> Array:
        lowest = self.minimum(self.value)
        highest = self.maximum(self.value)
        return values.clip(lowest[self.group], highest[self.group])

    def condensed(self, most: int) -> "Samples":
        """Each group as a distribution on at most so many values, and 0. Weights are chances.

        Neighbouring entries are merged into bands, each at its mean, so the group's mean stays.
        """
        bands_per_group = most + 1
        keys = self.group * bands_per_group + self._bands(most)
        keys, band = np.unique(keys, return_inverse=True)
        chance = np.bincount(band, self.chance)
        moment = np.bincount(band, self.chance * self.value)
        mean = moment / np.maximum(chance, TINY)

        # Multiplying and dividing by its chance could change a lone value's last digit.
        is_alone = np.bincount(band)[band] == 1
        mean[band[is_alone]] = self.value[is_alone]

        bands = Samples(
            count=self.count,
            group=keys // bands_per_group,
            value=mean,
            is_open=np.zeros(len(keys), bool),
            weight=chance,
        )
        return bands.where(chance > 0)

    def _bands(self, most: int) -> Array:
        """Each entry's band in its group, from 1 to `most`. Band 0 is for the value 0."""
        has_too_many = self.lengths[self.group] > most
        own_band = np.arange(len(self.group)) - self.edges[self.group]
        band = np.where(has_too_many, self._shared_bands(most), own_band)
        return np.where(self.value > 0, band + 1, 0)

    def _shared_bands(self, count: int) -> Array:
        """Each entry's among so many, from 0. They narrow towards the tails, for detail there."""
        quantile = self.running_total(self.chance) - self.chance / 2
        cosine = (1 - 2 * quantile).clip(-1, 1)
        band = np.floor(count * np.arccos(cosine) / np.pi)
        return np.asarray(band.clip(0, count - 1), int)

    def bootstrapped(self, random: np.random.Generator) -> "Samples":
        """As many observations again from each group, drawn with replacement."""
        observations = self._draw_observations(random)
        entry_ends = self.weight.cumsum()
        entry = np.searchsorted(entry_ends, observations + 0.5)
        draws = np.bincount(entry, minlength=len(self.weight))
        return replace(self, weight=draws.astype(float)).where(draws > 0)

    def _draw_observations(self, random: np.random.Generator) -> Array:
        """They are numbered from 0, through all the groups in turn."""
        sizes = self.size.round().astype(int)
        firsts = sizes.cumsum() - sizes
        within_group = random.integers(sizes.repeat(sizes))
        return np.asarray(firsts.repeat(sizes) + within_group)


def _starts_run(values: Array) -> Array:
    """Whether each value is the first, or differs from the one before."""
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    return is_new
