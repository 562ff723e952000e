"""Names for row numbers, as Arrow dictionaries."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from twin.tables import Array


class RowLabels:
    """A name for each row of a table. Index it by rows: -1, or a blank name, gives a null."""

    def __init__(self, names: Array | Sequence[str]) -> None:
        with_blanks = [name or None for name in names]
        codes, distinct = pd.factorize(np.array([*with_blanks, None], object))
        self._codes = codes.astype(np.min_scalar_type(-len(distinct) - 1))
        self._dictionary = pa.array(distinct, pa.string())

    @classmethod
    def of(cls, codes: type[IntEnum]) -> Self:
        """The names of the kernel's codes, which must count from 0."""
        return cls([code.name.lower() for code in codes])

    def _codes_of(self, rows: Array) -> Array:
        if len(self._dictionary):
            return np.asarray(self._codes.take(rows))
        # All are null, which is quicker to fill in than to look up.
        return np.full(len(rows), -1, self._codes.dtype)

    def __getitem__(self, rows: Array) -> pa.DictionaryArray:
        codes = self._codes_of(rows)
        indices = blank_unless(codes >= 0, codes)
        return pa.DictionaryArray.from_arrays(indices, self._dictionary, safe=False)


def as_labels(names: Array) -> pa.DictionaryArray:
    """A column of names, as it is."""
    return RowLabels(names)[np.arange(len(names))]


def blank_unless(is_given: Array, values: Array) -> pa.Array:
    """The values, with a null wherever the mask is false."""
    values = np.ascontiguousarray(values)
    validity = np.packbits(is_given, bitorder="little")
    buffers = [pa.py_buffer(validity), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
