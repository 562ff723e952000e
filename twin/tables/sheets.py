"""A table as it was given: its cells under their titles, not yet read as the schema's kinds."""

import datetime as dt
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from twin import spelling
from twin.tables.rows import Array, Rows

_LARGEST_WHOLE = 1e16


class Texts(NamedTuple):
    """A column's `distinct` texts, and the place among them of each row's, its `codes`.

    Work is done once for each distinct text, and spread over the rows by the codes.
    """

    codes: Array
    distinct: Array

    @classmethod
    def of(cls, column: "pd.Series | Array") -> "Texts":
        """From cells of any type, as a person would write them."""
        if column.dtype == object and pd.api.types.infer_dtype(column, skipna=False) != "string":
            # Hashing would take True for 1, and fail on a list.
            column = np.array([as_text(cell) for cell in column], object)
        codes, values = pd.factorize(column, use_na_sentinel=False)
        return cls(codes, np.array([as_text(value) for value in values], object))

    @property
    def cells(self) -> Array:
        """Each row's text."""
        return np.asarray(self.distinct[self.codes])

    def tidied(self) -> "Texts":
        """Without the spaces round each text, and with accents spelt one way."""
        stripped = map(str.strip, self.distinct)
        texts = [text if text.isascii() else normalize("NFC", text) for text in stripped]
        return Texts(self.codes, np.array(texts, object))

    def matching(self, pattern: str) -> Array:
        """A mask of the rows whose whole text fits the `pattern`."""
        fits = pd.Series(self.distinct, dtype="str").str.fullmatch(pattern).to_numpy()
        return np.asarray(fits[self.codes])


@dataclass(frozen=True)
class Sheet:
    """A table's cells, indexed by their row in the file.

    Attributes:
        file: How a fault names it.
        cells: Text. Until `as_texts`, a source's own numbers, times and durations keep their type.
        mark: The decimal mark that the kind of file implies, or None if it implies none.
        day_first: As the user has said, for dates that don't show it.
        decimal: Likewise, the mark of numbers that don't show theirs.
        can_be_told: Whether the user could have said those two.
        exact: Texts that stand for typed numbers, and so neither have nor show a decimal mark.
        rows_above: The count of full rows above the header.
        has_header: If not, its columns are called A, B and so on.
        written: The file's own titles as keywords, before any was renamed.
        typed: What its cells have been read as, so that a model's variants can share that.
    """

    file: str
    cells: pd.DataFrame
    mark: str | None = "."
    day_first: bool | None = None
    exact: frozenset[str] = frozenset()
    rows_above: int = 0
    has_header: bool = True
    written: frozenset[str] = frozenset()
    decimal: str | None = None
    can_be_told: bool = False
    typed: dict[object, Rows] = field(default_factory=dict, init=False, repr=False, compare=False)

    def told(self, day_first: bool | None, decimal: str | None) -> "Sheet":
        """With the user's options `day_first` and `decimal`, given or not."""
        return replace(self, day_first=day_first, decimal=decimal, can_be_told=True)

    def as_texts(self) -> "Sheet":
        """With text in every cell, as a model keeps its tables for editing and saving."""
        typed = {name: Texts.of(cells) for name, cells in self.cells.items() if is_typed(cells)}
        if not typed:
            return self
        cells = self.cells.copy()
        exact = set(self.exact)
        for name, texts in typed.items():
            cells[name] = pd.Series(texts.cells, cells.index, object)
            exact.update(filter(spelling.is_doubtful, texts.distinct))
        return replace(self, cells=cells, exact=frozenset(exact))


def is_typed(column: "pd.Series | Array") -> bool:
    """Whether it holds numbers, times or durations, and not their texts."""
    return column.dtype.kind in "iufMm"


def as_text(value: object) -> str:
    """A typed cell, as a person would write it in a CSV file."""
    match value:
        case str():
            return value
        case _ if not pd.api.types.is_scalar(value):
            return str(value)
        case _ if pd.isna(value):
            return ""
        case bool() | np.bool_():
            return "yes" if value else "no"
        case float() | np.floating() if value.is_integer() and abs(float(value)) < _LARGEST_WHOLE:
            return str(int(value))
        case Decimal() if value.is_finite():
            return _without_trailing_zeros(f"{value:f}")
        case dt.datetime() if value.time() == dt.time() and value.tzinfo is None:
            return value.date().isoformat()
        case dt.timedelta():
            return _without_trailing_zeros(f"{value.total_seconds():.6f}") + " s"
    return str(value)


def _without_trailing_zeros(digits: str) -> str:
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
