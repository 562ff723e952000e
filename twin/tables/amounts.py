"""Reads a whole column of numbers or lengths of time. What can't be read is NaN."""

from functools import partial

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
    written = pd.Series(texts, dtype="str")
    is_exact = pd.Index(texts, dtype=object).isin(sheet.exact)
    is_ungrouped = written.str.fullmatch(_UNGROUPED).to_numpy()
    is_plain = is_ungrouped | is_exact
    others = texts[~is_plain]

    mark = _shown_mark(written[is_ungrouped & ~is_exact], others) or decimal
    if not (mark or any("," in text for text in others)):
        mark = sheet.mark
    read = spelling.duration if are_times else spelling.number

    values = np.empty(len(texts))
    values[is_plain] = written[is_plain].astype(float)
    values[~is_plain] = cells.read_each(others, partial(read, mark=mark))
    return values


def _shown_mark(ungrouped: pd.Series, others: Array) -> str | None:
    """One of the `ungrouped` numbers with a point speaks for them all."""
    with_point = ungrouped[ungrouped.str.contains(".", regex=False)]
    return cells.decimal_mark([*filter(None, others), *with_point[:1]], None)
