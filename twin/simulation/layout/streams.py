"""Gives every random cell a stream, keyed by its column and its row's names, never its position."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from twin.distributions import QuantileTables
from twin.kernel import NONE, concatenate, records, scramble, table
from twin.tables import Array


def digest(*parts: object) -> int:
    """64 bits that depend only on how the parts are written."""
    hashed = hashlib.blake2b(repr(parts).encode(), digest_size=8)
    return int.from_bytes(hashed.digest(), "little")


def mixed(keys: Array, others: Array) -> Array:
    """64 random-looking bits from each two sets of 64."""
    bits: Any = keys ^ others
    return np.asarray(scramble(bits))


def stream_keys(column: str, *names: Array) -> Array:
    """64 bits for each cell of a column, given the columns of `names` that tell its rows apart."""
    keys: Array = np.array(digest(column), np.uint64)
    for name in names:
        keys = mixed(keys, pd.util.hash_array(name, categorize=False))
    return keys


def staged_names(products: Array, stages: Array) -> Array:
    """Products' names for keys, which differ for each step before the last."""
    names = products.copy()
    for place in np.flatnonzero(stages):
        names[place] = f"{products[place]}\n{stages[place]}"
    return names


class Streams:
    """Collects the kernel's streams. Constant cells that are equal share one."""

    def __init__(self) -> None:
        self._quantiles = QuantileTables()
        self._tables = [table(records.Stream, 0)]
        self._count = 0

    def add(self, column: str, cells: Array, *names: Array, scale: float = 1.0) -> Array:
        """Adds the streams of a column.

        Args:
            column: Its name, such as `demand.interval`.
            cells: Distributions, or None for a blank.
            *names: The columns that tell the rows apart.
            scale: What to multiply the draws by.

        Returns:
            The stream of each cell, or NONE for a blank.
        """
        codes, distinct = pd.factorize(cells)
        if not len(distinct):
            return np.full(len(cells), NONE)
        shared = self._unkeyed(distinct, scale)
        is_given = codes >= 0
        is_random = is_given & (shared["steps"][codes] != 0)
        own = shared[codes[is_random]]
        own["counter"] = stream_keys(column, *(name[is_random] for name in names))
        numbers = np.where(is_given, self._append(shared) + codes, NONE)
        numbers[is_random] = self._append(own) + np.arange(len(own))
        return numbers

    def _unkeyed(self, cells: Array, scale: float) -> Array:
        places, steps = zip(*(self._quantiles.place(cell.shape) for cell in cells), strict=True)
        return table(
            records.Stream,
            len(cells),
            shift=[cell.shift * scale for cell in cells],
            scale=[cell.scale * scale for cell in cells],
            place=places,
            steps=steps,
        )

    def _append(self, rows: Array) -> int:
        """Returns the number of the first row."""
        first = self._count
        self._tables.append(rows)
        self._count += len(rows)
        return first

    def tables(self) -> dict[str, Array]:
        """All the streams so far, and the quantiles that they draw from."""
        return {"streams": concatenate(self._tables), "quantiles": self._quantiles.array()}
