"""Ratios and sums over a table with a row for each period."""

import numpy as np

from twin.tables import Array


def ratio(above: Array | float, below: Array | float, otherwise: Array | float = 0.0) -> Array:
    """`otherwise` where `below` isn't positive."""
    is_defined = np.asarray(below) > 0
    return np.where(is_defined, above / np.where(is_defined, below, 1), otherwise)


def sum_rows(values: Array, labels: Array, count: int) -> Array:
    """The sum of the rows that have each of `count` labels."""
    order = np.argsort(labels, kind="stable")
    present, starts = np.unique(labels[order], return_index=True)
    sums = np.zeros((count, *values.shape[1:]))
    sums[present] = np.add.reduceat(values[order], starts, dtype=float)
    return sums
