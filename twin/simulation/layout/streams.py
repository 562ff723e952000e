"""Gives every random cell its own stream, keyed by its column and its row's names, never by its position."""

import hashlib

import numpy as np
import pandas as pd

from twin.distributions import QuantileTables
from twin.kernel import NONE, records, scramble, table
from twin.tables import Array


def digest(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest(), "little")


class Streams:
    """Collects the kernel's streams. Constant cells that are equal share one."""

    def __init__(self) -> None:
        self._quantiles = QuantileTables()
        self._tables = [table(records.Stream, 0)]
        self._count = 0

    def add(self, column: str, cells: Array, *names: Array, scale: float = 1.0) -> Array:
        """The stream of each cell, or NONE for a blank. `names` are the columns that tell the rows apart."""
        codes, distinct = pd.factorize(cells)
        if not len(distinct):
            return np.full(len(cells), NONE)
        places = np.array(
            [self._quantiles.place(cell.shape) for cell in distinct], np.int64
        ).reshape(-1, 2)
        kinds = table(
            records.Stream,
            len(distinct),
            shift=[cell.shift * scale for cell in distinct],
            scale=[cell.scale * scale for cell in distinct],
            place=places[:, 0],
            steps=places[:, 1],
        )
        random = np.flatnonzero((kinds["steps"][codes] != 0) & (codes >= 0))
        own = kinds[codes[random]]
        own["counter"] = digest(column)
        for name in names:
            own["counter"] = scramble(
                own["counter"] ^ pd.util.hash_array(name[random], categorize=False)
            )
        numbers = np.where(codes >= 0, self._count + codes, NONE)
        numbers[random] = self._count + len(kinds) + np.arange(len(own))
        self._tables += [kinds, own]
        self._count += len(kinds) + len(own)
        return np.asarray(numbers)

    def tables(self) -> dict[str, Array]:
        streams = np.concatenate([rows.view(np.uint8) for rows in self._tables]).view(
            self._tables[0].dtype
        )
        return {"streams": streams, "quantiles": self._quantiles.array()}
