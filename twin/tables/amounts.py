"""Reads a whole column of numbers or lengths of time. What can't be read is NaN."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from twin import spelling
from twin.tables import cells
from twin.tables.rows import Array
from twin.tables.sheets import Sheet

_UNGROUPED = r"-?(?:\d{1,15}|(?:0|\d{4,15})\.\d+|\d{1,15}\.(?:\d{1,2}|\d{4,}))"
"""Numbers that no decimal mark makes ambiguous."""


def are_amounts(column: pd.Series, are_times: bool) -> bool:
    """Whether the `column` is typed as numbers; or, if they `are_times`, as durations."""
    return column.dtype.kind in ("iufm" if are_times else "iuf")


def typed_amounts(column: pd.Series) -> Array:
    """Of a `column` of numbers, or of durations in days."""
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    values = column.to_numpy(float, na_value=np.nan)
    return np.where(np.abs(values) <= spelling.LARGEST, values, np.nan)


def read_amounts(texts: Array, sheet: Sheet, decimal: str | None, are_times: bool) -> Array:
    """Reads a column's distinct `texts`. Raises AmbiguityError.

    Their decimal mark is the one that they show; else the user's `decimal`; else the `sheet`'s.
    If they `are_times` they may have units, and become days.
    """
    column = _Amounts.of(texts, sheet)
    is_plain = column.is_plain
    read = spelling.duration if are_times else spelling.number
    mark = column.mark(decimal, sheet.mark)

    values = np.empty(len(texts))
    values[is_plain] = column.written[is_plain].astype(float)
    values[~is_plain] = cells.read_each(column.others, partial(read, mark=mark))
    return values


def mark_of(texts: Array, sheet: Sheet) -> str | None:
    """The decimal mark that a column's distinct `texts` show, or else the `sheet`'s."""
    return _Amounts.of(texts, sheet).mark(None, sheet.mark)


class _Amounts(NamedTuple):
    """Distinct texts as `written`, and the `others` than those that need no decimal mark."""

    written: pd.Series
    is_exact: Array
    is_plain: Array
    others: Array

    @classmethod
    def of(cls, texts: Array, sheet: Sheet) -> "_Amounts":
        written = pd.Series(texts, dtype="str")
        is_exact = pd.Index(texts, dtype=object).isin(sheet.exact)
        is_plain = written.str.fullmatch(_UNGROUPED).to_numpy() | is_exact
        return cls(written, is_exact, is_plain, texts[~is_plain])

    def mark(self, decimal: str | None, implied: str | None) -> str | None:
        """The one that they show; else the user's `decimal`; else the one `implied` by the file."""
        ungrouped = self.written[self.is_plain & ~self.is_exact]
        # One of those with a point speaks for them all.
        with_point = ungrouped[ungrouped.str.contains(".", regex=False)]
        mark = cells.decimal_mark([*filter(None, self.others), *with_point[:1]], None) or decimal
        if mark or any("," in text for text in self.others):
            return mark
        return implied
