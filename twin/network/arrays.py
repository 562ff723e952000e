"""Joins and groups on arrays of row numbers."""

import numpy as np
import pandas as pd

from twin.tables import Array


def pair(first: Array, second: Array) -> Array:
    """One number for two, which sorts as they do."""
    return np.asarray(first.astype(np.int64) << 32 | second)


def unpair(keys: Array) -> tuple[Array, Array]:
    """The two numbers that each key was paired from."""
    return keys >> 32, keys & 0xFFFFFFFF


def lookup(column: Array, places: Array, otherwise: object) -> Array:
    """The cell of `column` at each of `places`, or `otherwise` where that is -1."""
    return np.asarray(np.append(column, np.asarray(otherwise))[places])


def find(keys: Array, wanted: Array) -> Array:
    """The position of each wanted key among the sorted `keys`, or -1."""
    places = np.searchsorted(keys, wanted)
    is_there = np.append(keys, -1)[places] == wanted
    return np.where(is_there, places, -1)


def mask_of(places: Array, count: int) -> Array:
    """A mask over `count` rows that picks `places`, where -1 picks none."""
    mask = np.zeros(count + 1, bool)
    mask[places] = True
    return mask[:count]


def renumbered(kept: Array) -> Array:
    """Each row's position once only those in the mask are left."""
    return np.asarray(kept.cumsum() - 1)


def spans(keys: Array, wanted: Array) -> tuple[Array, Array]:
    """Where each wanted key's run starts and ends among the sorted `keys`."""
    starts = np.searchsorted(keys, wanted)
    ends = np.searchsorted(keys, wanted, side="right")
    return starts, ends


def unroll(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every position in every span, and the span that it lies in."""
    counts = ends - starts
    owners = np.repeat(np.arange(len(counts)), counts)
    offsets = ends - counts.cumsum()
    return np.arange(len(owners)) + offsets[owners], owners


def groups(*columns: Array) -> Array:
    """Numbers the distinct combinations of the columns' cells, in sorted order."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes, distinct = pd.factorize(column, sort=True, use_na_sentinel=False)
        if len(distinct) > 1:
            _, numbers = np.unique(pair(numbers, codes), return_inverse=True)
    return numbers


def first_of_each(group: Array) -> Array:
    """The position of each group's first member, in order of group."""
    _, firsts = np.unique(group, return_index=True)
    return firsts


def members(group: Array) -> list[Array]:
    """The positions in each group that has any, in order of group."""
    in_order = np.argsort(group, kind="stable")
    _, starts = np.unique(group[in_order], return_index=True)
    return np.split(in_order, starts)[1:]


def total(group: Array, amounts: Array, count: int = 0) -> Array:
    """The sum of `amounts` in each group, of which there are at least `count`."""
    return np.bincount(group, amounts, count).astype(float)


def greatest(group: Array, amounts: Array, count: int) -> Array:
    """The greatest of `amounts` in each of `count` groups, and at least 0."""
    found = np.zeros(count)
    np.maximum.at(found, group, amounts)
    return found


def reachable(starts: Array, tails: Array, heads: Array) -> Array:
    """The nodes in the mask `starts`, and all that arcs lead to from them, from tail to head."""
    reached = starts.copy()
    while True:
        leads_further = reached[tails] & ~reached[heads]
        if not leads_further.any():
            return reached
        reached[heads[leads_further]] = True
