"""Joins and groups on arrays of row numbers."""

import numpy as np
import pandas as pd

from twin.tables import Array


def pair(first: Array, second: Array) -> Array:
    """One number for two, which sorts as they do."""
    return np.asarray(first.astype(np.int64) << 32 | second)


def unpair(keys: Array) -> tuple[Array, Array]:
    return keys >> 32, keys & 0xFFFFFFFF


def find(keys: Array, wanted: Array) -> Array:
    """The position of each wanted key among the sorted `keys`, or -1."""
    places = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[places] == wanted, places, -1)


def spans(keys: Array, wanted: Array) -> tuple[Array, Array]:
    """Where each wanted key's run starts and ends among the sorted `keys`."""
    return np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, side="right")


def unroll(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every position in every span, and the span that it lies in."""
    counts = ends - starts
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owners)) + (ends - counts.cumsum())[owners], owners


def groups(*columns: Array) -> Array:
    """Numbers the distinct combinations of the columns' cells, in sorted order."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes, distinct = pd.factorize(column, sort=True, use_na_sentinel=False)
        if len(distinct) > 1:
            numbers = np.unique(pair(numbers, codes), return_inverse=True)[1]
    return numbers


def total(group: Array, amounts: Array, count: int = 0) -> Array:
    """The sum of `amounts` in each group."""
    return np.bincount(group, amounts, count).astype(float)


def spread(reached: Array, sources: Array, targets: Array) -> Array:
    """The nodes that can be reached from those in the mask, along the arcs from `sources` to `targets`."""
    reached = reached.copy()
    while (onward := reached[sources] & ~reached[targets]).any():
        reached[targets[onward]] = True
    return reached
