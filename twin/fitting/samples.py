"""Many groups of observations at once, as flat arrays, so that thousands are fitted in one pass."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from twin.tables import Array

MOST_DISTINCT = 2000


def without_dust(values: Array) -> Array:
    """To twelve digits, a spreadsheet's 342.0000000000001 is a whole number."""
    return np.where(np.abs(values - values.round()) <= 1e-12 * values, values.round(), values)


@dataclass(frozen=True)
class Samples:
    """In order of group and value. An entry that `is_open` is censored: its true value is more than `value`."""

    count: int
    group: Array
    value: Array
    is_open: Array
    weight: Array

    @classmethod
    def of(
        cls, count: int, group: Array, value: Array, is_open: Array, weight: Array | None = None
    ) -> "Samples":
        """Equal observations become one entry."""
        order = np.lexsort([is_open, value, group])
        order = order if weight is None else order[weight[order] > 0]
        keys = group[order], value[order], is_open[order]
        is_new = np.append(True, np.any([key[1:] != key[:-1] for key in keys], axis=0))[
            : len(order)
        ]
        weights = np.bincount(
            is_new.cumsum() - 1, None if weight is None else weight[order]
        ).astype(float)
        return cls(count, keys[0][is_new], keys[1][is_new], keys[2][is_new], weights)

    def __add__(self, other: "Samples") -> "Samples":
        columns = (
            np.append(getattr(self, name), getattr(other, name))
            for name in ("group", "value", "is_open", "weight")
        )
        return Samples.of(max(self.count, other.count), *columns)

    def where(self, kept: Array) -> "Samples":
        return Samples(
            self.count, self.group[kept], self.value[kept], self.is_open[kept], self.weight[kept]
        )

    def take(self, groups: Array) -> "Samples":
        """Those groups, numbered from 0."""
        lengths = np.diff(self.edges)[groups]
        owner = np.repeat(np.arange(len(groups)), lengths)
        places = np.arange(len(owner)) + (self.edges[1:][groups] - lengths.cumsum())[owner]
        return replace(self.where(places), count=len(groups), group=owner)

    def total(self, amounts: Array | float) -> Array:
        return np.bincount(
            self.group, np.broadcast_to(amounts, len(self.group)), self.count
        ).astype(float)

    def most(self, amounts: Array) -> Array:
        found = np.full(self.count, -np.inf)
        np.maximum.at(found, self.group, amounts)
        return found

    def so_far(self, amounts: Array) -> Array:
        """A running total within each group."""
        return np.asarray(pd.Series(amounts).groupby(self.group).cumsum().to_numpy())

    @cached_property
    def edges(self) -> Array:
        return np.searchsorted(self.group, np.arange(self.count + 1))

    @cached_property
    def size(self) -> Array:
        return self.total(self.weight)

    @cached_property
    def closed(self) -> Array:
        return self.total(self.weight * ~self.is_open)

    @cached_property
    def is_whole(self) -> Array:
        return np.asarray(self.total((self.value % 1 > 0) & ~self.is_open) == 0)

    @cached_property
    def at_risk(self) -> Array:
        return np.asarray(
            np.maximum(self.size[self.group] - self.so_far(self.weight) + self.weight, self.weight)
        )

    @cached_property
    def chance(self) -> Array:
        """Kaplan and Meier's estimate for each entry. What lies beyond the last is put there."""
        if not self.is_open.any():
            return np.asarray(self.weight / self.size[self.group])
        is_last = np.diff(self.group, append=-1) != 0
        hazard = np.where(is_last, 1, self.weight * ~self.is_open / self.at_risk)
        left = (
            pd.Series(1 - hazard)
            .groupby(self.group)
            .cumprod()
            .groupby(self.group)
            .shift(fill_value=1)
        )
        return np.asarray(hazard * left.to_numpy())

    @cached_property
    def mean(self) -> Array:
        return self.total(self.chance * self.value)

    @cached_property
    def sd(self) -> Array:
        return np.sqrt(self.total(self.chance * (self.value - self.mean[self.group]) ** 2))

    def coarsened(self) -> "Samples":
        """Rounds the values of a large group to a fine grid, which makes a fit's time independent of its size."""
        if not (is_large := np.diff(self.edges) > MOST_DISTINCT).any():
            return self
        is_inner = is_large[self.group] & (self.value > 0) & (np.diff(self.group, prepend=-1) == 0)
        is_inner &= np.diff(self.group, append=-1) == 0
        logs = np.log(self.value, out=np.zeros(len(self.value)), where=is_inner)
        step = replace(self, value=logs).where(is_inner).sd[self.group] / 200 + 1e-15
        rounded = np.exp(np.round(logs / step) * step)
        rounded = np.where(self.is_whole[self.group], rounded.round(), rounded)
        rounded = rounded.clip(
            -self.most(-self.value)[self.group], self.most(self.value)[self.group]
        )
        return Samples.of(
            self.count,
            self.group,
            np.where(is_inner, rounded, self.value),
            self.is_open,
            self.weight,
        )

    def condensed(self, most: int) -> "Samples":
        """Chances on at most so many values and 0. Each is the mean of a band, and bands narrow towards the tails."""
        below = self.so_far(self.chance) - self.chance / 2
        band = np.floor(most * np.arccos((1 - 2 * below).clip(-1, 1)) / np.pi).clip(0, most - 1) + 1
        own = np.arange(len(below)) - self.edges[self.group] + 1
        band = np.where(np.diff(self.edges)[self.group] > most, band, own) * (self.value > 0)
        keys, place = np.unique(self.group * (most + 1) + band.astype(int), return_inverse=True)
        weight = np.bincount(place, self.chance)
        value = np.bincount(place, self.chance * self.value) / np.maximum(weight, 1e-300)
        value[place] = np.where(np.bincount(place)[place] == 1, self.value, value[place])
        return Samples(
            self.count, keys // (most + 1), value, np.zeros(len(keys), bool), weight
        ).where(weight > 0)

    def bootstrapped(self, random: np.random.Generator) -> "Samples":
        """As many observations again from each group, with replacement."""
        sizes, ends = self.size.round().astype(int), self.weight.cumsum()
        group = np.repeat(np.arange(self.count), sizes)
        drawn = np.append(0, sizes.cumsum())[group] + random.integers(sizes[group])
        weight = np.bincount(np.searchsorted(ends, drawn + 0.5), minlength=len(ends)).astype(float)
        return replace(self, weight=weight).where(weight > 0)
