"""Finds the rows of an export that aren't records: totals, and the header again."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from twin import spelling
from twin.tables import amounts, dates, totals
from twin.tables.rows import Array
from twin.tables.sheets import Sheet, Texts, as_text, is_typed

_LABEL_COLUMNS = 6
"""A total's label stands in one of the first few."""
_AMOUNT_COLUMNS = 40
_UNLABELLED = "total of the table"


def repeated_headers(sheet: Sheet) -> Array:
    """A mask of the rows that have the titles again, as where exports are joined."""
    leading = sheet.cells.columns[:_LABEL_COLUMNS]
    own = [title for title in leading if spelling.keyword(title) in sheet.written]
    found = np.full(len(sheet.cells), sheet.has_header and bool(own))
    for title in own:
        found[found] = (sheet.cells[title][found] == title).to_numpy(bool, na_value=False)
    return found


def total_rows(sheet: Sheet, texts_of: Callable[[str], Texts], decimal: str | None) -> Array:
    """A mask of the `sheet`'s totals. Raises AmbiguityError.

    `texts_of` gives a column's texts by its title, and `decimal` is the user's mark.
    """
    rows = len(sheet.cells)
    leading = sheet.cells.columns[:_LABEL_COLUMNS]
    worded = [texts_of(title) for title in leading if not is_typed(sheet.cells[title])]
    labels = np.full(rows, "", object)
    names = labels
    is_labelled = np.zeros(rows, bool)
    is_among_dates = np.zeros(rows, bool)
    for texts in reversed(worded):
        is_label = totals.are_labels(texts.distinct)
        if is_label.any():
            names = texts.cells
            own = is_label[texts.codes]
            labels[own] = names[own]
            is_labelled |= own
            is_among_dates |= own & _are_dates(texts.distinct[~is_label])
    if rows > 2 and not is_labelled[-1] and _ends_in_bare_numbers(sheet):
        labels[-1] = _UNLABELLED
        is_labelled[-1] = True
    if not is_labelled.any():
        return is_labelled

    has_gap = is_among_dates.copy()
    for title in leading:
        is_blank = _blanks(sheet.cells[title], texts_of)
        has_gap |= is_blank & ~is_blank[~is_labelled].any()
    figures = _figures(sheet, int(np.flatnonzero(is_labelled)[-1]), texts_of, decimal)
    return np.asarray(totals.Candidates(labels, names, figures, has_gap).totals() | is_among_dates)


def _are_dates(texts: Array) -> bool:
    sample = texts[texts != ""][:20]
    return len(sample) > 0 and all(map(dates.is_date, sample))


def _row_texts(sheet: Sheet, place: int) -> dict[str, str]:
    row = sheet.cells.iloc[[place]].astype(object).iloc[0]
    return {str(title): as_text(cell) for title, cell in row.items()}


def _ends_in_bare_numbers(sheet: Sheet) -> bool:
    first, *others = _row_texts(sheet, -1).values()
    return not first and all(map(spelling.readings, filter(None, others)))


def _blanks(column: pd.Series, texts_of: Callable[[str], Texts]) -> Array:
    if is_typed(column):
        return np.asarray(column.isna().to_numpy())
    texts = texts_of(column.name)
    return np.asarray((texts.distinct == "")[texts.codes])


def _figures(
    sheet: Sheet, place: int, texts_of: Callable[[str], Texts], decimal: str | None
) -> Array:
    """By row, the columns in which the row at that `place` has a number."""
    titles = [title for title, text in _row_texts(sheet, place).items() if spelling.readings(text)]
    titles = titles[-_AMOUNT_COLUMNS:]
    figures = np.zeros((len(sheet.cells), len(titles)))
    for number, title in enumerate(titles):
        if amounts.are_amounts(sheet.cells[title], are_times=False):
            figures[:, number] = amounts.typed_amounts(sheet.cells[title])
        else:
            texts = texts_of(title)
            # A sum holds under either mark, so none need be asked for.
            values = amounts.read_amounts(texts.distinct, sheet, decimal or ".", are_times=False)
            figures[:, number] = values[texts.codes]
    return figures
