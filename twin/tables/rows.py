"""A typed table as NumPy columns.

Resolving a model takes hundreds of small steps, and a study resolves thousands of variants; a
DataFrame's overhead on each step would cost more than simulating them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Rows:
    """Columns of equal length, read as attributes.

    `row` is each row's number in its file. Never changed in place.
    """

    def __init__(self, row: Array, /, **columns: Array) -> None:
        self.row = row
        self.columns = columns

    def __len__(self) -> int:
        return len(self.row)

    def __getattr__(self, name: str) -> Array:
        try:
            return np.asarray(vars(self)["columns"][name])
        except KeyError:
            raise AttributeError(name) from None

    def __getitem__(self, chosen: Array) -> "Rows":
        """The rows that a mask or a list of positions picks."""
        if chosen.dtype == bool and chosen.all():
            return self
        return Rows(
            self.row[chosen], **{name: column[chosen] for name, column in self.columns.items()}
        )

    def __add__(self, other: "Rows") -> "Rows":
        columns = {
            name: np.concatenate([column, other.columns[name]])
            for name, column in self.columns.items()
        }
        return Rows(np.concatenate([self.row, other.row]), **columns)

    def assign(self, **columns: Array) -> "Rows":
        """With those `columns` added or replaced."""
        return Rows(self.row, **self.columns | columns)

    def pick(self, *names: str) -> dict[str, Array]:
        """Those columns, by name."""
        return {name: self.columns[name] for name in names}

    def sorted_by(self, *names: str) -> "Rows":
        """Rows that tie keep their order."""
        return self[np.lexsort([self.columns[name] for name in reversed(names)])]

    def each(self, *names: str) -> Iterator[tuple[Any, ...]]:
        """The row's number, then the named cells."""
        return zip(self.row.tolist(), *(self.columns[name].tolist() for name in names), strict=True)
