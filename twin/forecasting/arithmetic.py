"""Sums over the periods and groups of a table with a row for each period."""

import numpy as np

from twin.fitting import sum_rows
from twin.tables import Array


def fading_sums(values: Array, half_life: float) -> Array:
    """Each row plus those before it, whose weights halve every so many rows."""
    kept = 0.5 ** (1 / half_life)
    sums = np.array(values, float)
    # Each pass doubles the rows that a sum reaches back over.
    if sums[0].size < 100:
        reach = 1
        while reach < len(sums):
            sums[reach:] += kept**reach * sums[:-reach]
            reach *= 2
        return sums
    for row in range(1, len(sums)):
        sums[row] += kept * sums[row - 1]
    return sums


def sums_around(values: Array, half_life: float) -> Array:
    """As `fading_sums`, over the rows on both sides."""
    later = fading_sums(values[::-1], half_life)[::-1]
    return np.asarray(fading_sums(values, half_life) + later - values)


def sum_columns(values: Array, groups: Array) -> Array:
    """The sum of the columns in each group."""
    return sum_rows(values.T, groups, groups.max() + 1).T


def evenly_scattered(numbers: Array) -> Array:
    """Shares from 0 to 1, such that any run of `numbers` covers that range about evenly."""
    golden_ratio = (5**0.5 - 1) / 2
    return np.asarray(golden_ratio * numbers % 1)
