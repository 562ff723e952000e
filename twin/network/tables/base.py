"""What all the tables of a Network have in common."""

import inspect
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from twin.tables import Array, Rows

Floats = NDArray[np.float64]
"""Amounts, and times in days. A blank is NaN, and `unlimited` or `forever` is infinity."""
Ints = NDArray[np.int64]
"""Mostly positions in another table, where -1 stands for none."""
Bools = NDArray[np.bool_]
Texts = NDArray[np.object_]
"""Names and keywords. A blank is the empty string."""
Distributions = NDArray[np.object_]
"""Cells that may be random. A blank is None."""


class NetworkTable(Rows):
    """Rows whose columns are declared as annotations, so that mypy refuses any other.

    A subclass may declare further columns, and be made from its parent with `of`.

    Attributes:
        row: Each row's number in its file.
        columns: Every column by name, for those that are chosen at run time.
        declared: The names of the columns.
    """

    # Hides from mypy that Rows answers to any attribute. It changes nothing at run time.
    __getattr__: None  # type: ignore[assignment, misc]

    declared: ClassVar[frozenset[str]] = frozenset()
    has_attributes: ClassVar[bool] = False

    def __init_subclass__(cls, reserved: tuple[str, ...] = (), attributes: bool = False) -> None:
        """Collects the columns.

        Args:
            reserved: Columns that can't be annotated, since their names are Python's keywords.
            attributes: Whether the user's own columns are kept too.
        """
        annotated = [name for name in inspect.get_annotations(cls) if not name.startswith("_")]
        cls.declared = cls.declared.union(annotated, reserved)
        cls.has_attributes = cls.has_attributes or attributes

    @classmethod
    def of(cls, rows: Rows, /, **columns: Array) -> Self:
        """The declared columns of `rows`, with `columns` added or replaced.

        Raises:
            TypeError: If one of `columns` isn't declared.
        """
        cls._check_declared(columns)
        kept = {
            name: column
            for name, column in rows.columns.items()
            if name in cls.declared or cls.has_attributes
        }
        return cls(rows.row, **kept | columns)

    def with_columns(self, **columns: Array) -> Self:
        """A copy with some declared columns set. `assign` takes any, but gives plain Rows.

        Raises:
            TypeError: If one of `columns` isn't declared.
        """
        self._check_declared(columns)
        return self._like(self.row, self.columns | columns)

    def __getitem__(self, chosen: Array) -> Self:
        """The rows that a mask or a list of positions picks."""
        if chosen.dtype == bool and chosen.all():
            return self
        columns = {name: column[chosen] for name, column in self.columns.items()}
        return self._like(self.row[chosen], columns)

    def __add__(self, other: Rows) -> Self:
        """These rows and then the `other`s, which must have all their columns."""
        both = super().__add__(other)
        return self._like(both.row, both.columns)

    def sorted_by(self, *names: str) -> Self:
        """In order of the named columns. Rows that tie keep their order."""
        keys = [self.columns[name] for name in reversed(names)]
        return self[np.lexsort(keys)]

    def _like(self, row: Array, columns: dict[str, Array]) -> Self:
        return type(self)(row, **columns)

    @classmethod
    def _check_declared(cls, columns: dict[str, Array]) -> None:
        if not cls.declared.issuperset(columns):
            unknown = ", ".join(sorted(columns.keys() - cls.declared))
            raise TypeError(f"{cls.__name__} declares no column {unknown}")
