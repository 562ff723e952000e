"""A table as text: its cells under their titles, matched to the schema's columns."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import compress, islice
from unicodedata import normalize

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import CellError, Findings
from twin.schema import Table
from twin.spelling import is_doubtful
from twin.tables import headers
from twin.tables.rows import Array, Rows

_MOST_LISTED = 20
_SHORT_FORMS = {
    "qty": "quantity",
    "lat": "latitude",
    "lon": "longitude",
    "lng": "longitude",
    "moq": "min_order",
}
_SHORT_FORMS |= {"from": "origin", "to": "destination", "sku": "product", "vendor": "supplier"}
_COSTS = ("value", "fixed_cost", "handling_cost", "overflow_cost")


@dataclass(frozen=True)
class Sheet:
    """A table's cells as text, indexed by their row in the file.

    `mark` is the decimal mark that the kind of file implies, or None if it implies none.
    """

    file: str
    cells: pd.DataFrame
    mark: str | None = "."
    day_first: bool | None = None
    """As the user has said, for dates that don't show it."""
    exact: frozenset[str] = frozenset()
    """Texts that stand for a workbook's or frame's own numbers, and so neither have nor show a decimal mark."""
    rows_above: int = 0
    """Full rows above the header."""
    has_header: bool = True
    """If not, its columns are called A, B and so on."""
    written: frozenset[str] = frozenset()
    """The file's own titles as keywords, before any was renamed."""
    typed: dict[object, Rows] = field(default_factory=dict, init=False, repr=False, compare=False)
    """What its cells have been read as."""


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
        case float() | np.floating():
            return (
                str(int(value))
                if float(value).is_integer() and abs(float(value)) < 1e16
                else str(value)
            )
        case Decimal() if value.is_finite():
            digits = f"{value:f}"
            return digits.rstrip("0").rstrip(".") if "." in digits else digits
        case dt.datetime() if value.time() == dt.time() and value.tzinfo is None:
            return value.date().isoformat()
        case dt.timedelta():
            return f"{value.total_seconds():.6f}".rstrip("0").rstrip(".") + " s"
    return str(value)


def from_grid(file: str, table: Table, grid: Array, findings: Findings, mark: str | None) -> Sheet:
    """The `table` in a `file`'s `grid` of texts, with that decimal `mark`. Its faults go to `findings`."""
    if not grid.size:
        return Sheet(file, pd.DataFrame(), mark)
    top = headers.find(table, grid)
    filled = (grid[: top + 1] != "").sum(axis=1)
    above = np.flatnonzero(filled[:top] >= max(2, filled[top]))
    for place in above.tolist():
        findings.warn(table.name, place + 1, None, "this row is above the header", "It is ignored")
    has_header = not (table.is_free and headers.is_data(table, grid[top:]))
    first = top + 1 if has_header else top
    if has_header:
        columns = list(zip(grid[top], grid[first:].T, strict=True))
    else:
        columns = [
            (headers.letters(place), cells)
            for place, cells in enumerate(grid[first:].T)
            if any(cells)
        ]
    cells = match_columns(table, columns, first + 1, findings)
    written = frozenset(spelling.keyword(title) for title, _ in columns)
    return Sheet(file, cells, mark, rows_above=len(above), has_header=has_header, written=written)


def from_frame(file: str, table: Table, frame: pd.DataFrame, findings: Findings) -> Sheet:
    """The `table` in a `frame` that came from that `file`. Its faults go to `findings`."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [(str(title), list(map(as_text, cells))) for title, cells in frame.items()]
    are_typed = [
        cells.dtype.kind == "f" or pd.api.types.infer_dtype(cells) == "decimal"
        for _, cells in frame.items()
    ]
    exact = frozenset(
        text for _, texts in compress(columns, are_typed) for text in texts if is_doubtful(text)
    )
    written = frozenset(spelling.keyword(title) for title, _ in columns)
    return Sheet(file, match_columns(table, columns, 2, findings), exact=exact, written=written)


def match_columns(
    table: Table, columns: Sequence[tuple[str, Iterable[str]]], first_row: int, findings: Findings
) -> pd.DataFrame:
    """Gives columns their declared names, drops the unknown ones, and drops empty rows."""
    header = headers.renamed(table, [title for title, _ in columns])
    given = set(map(spelling.keyword, header))
    kept: dict[str, Array] = {}
    repeats = Counter[str]()
    strays: set[int] = set()
    for title, (_, column) in zip(header, columns, strict=True):
        cells = _tidied(column)
        if not (title.strip() or cells.any()):
            continue
        name = _own_title(title, kept, repeats) if table.is_free else spelling.keyword(title)
        if not name:
            strays.update(np.flatnonzero(cells)[:_MOST_LISTED].tolist())
        elif name in kept:
            findings.fault(
                table.name, None, name, "the column appears twice", "Remove or rename one"
            )
        elif name in table.columns or table.is_free:
            kept[name] = cells
        elif table.has_attributes:
            kept[name] = cells
            _check_attribute(table, title, given, cells, findings)
        elif (meant := _meant(table, name, given)) and not (table.usual and meant in given):
            remedy = f"Did you mean {meant!r}?"
            if table.usual:
                remedy = f"If it is {meant}, say so with --column {table.option_name(meant)}=TITLE; if not, rename it"
            findings.fault(table.name, None, title, "this column is unknown", remedy)
            if meant not in given:
                kept[meant] = cells
        elif table.usual:
            # An export's own columns may say which rows count.
            kept[name] = cells
        else:
            findings.warn(table.name, None, title, "this column is unknown", "It is ignored")
    for place in sorted(strays)[:_MOST_LISTED]:
        remedy = 'Name its column, or put cells that hold commas in "quotes"'
        findings.fault(
            table.name, first_row + place, None, "a cell stands under no column heading", remedy
        )
    if any(header) and not (kept.keys() & table.columns.keys() if table.usual else kept):
        required = ", ".join(column.name for column in table.declared if column.required)
        option = ", or name them with --column NAME=TITLE" if table.usual else ""
        raise CellError(
            "no row names the table's columns", f"Give it a header with {required}{option}"
        )
    if not kept:
        return pd.DataFrame()
    grid = np.stack(list(kept.values()))
    filled = np.flatnonzero(grid.astype(bool).any(axis=0))
    return pd.DataFrame(grid[:, filled].T, first_row + filled, list(kept), dtype=object)


def _tidied(column: Iterable[str]) -> Array:
    """Without the spaces round each cell, and with accents spelt one way."""
    codes, distinct = pd.factorize(np.asarray(column, object))
    texts = [
        text if text.isascii() else normalize("NFC", text) for text in map(str.strip, distinct)
    ]
    return np.asarray(np.array(texts, object)[codes])


def _check_attribute(
    table: Table, title: str, given: Set[str], cells: Iterable[str], findings: Findings
) -> None:
    """A cost under another title would silently drop out of the accounts."""
    name = spelling.keyword(title)
    if (meant := _meant(table, name, given, 0.8)) in given:
        return
    costs = [each for each in _COSTS if each in table.columns]
    is_cost = (
        "cost" in name
        and not given & set(costs)
        and all(map(spelling.readings, islice(filter(None, cells), 20)))
    )
    if guesses := [meant] if meant else costs * is_cost:
        remedy = f"Did you mean {' or '.join(map(repr, guesses))}?"
        findings.warn(table.name, None, title, "this column is only an attribute", remedy)


def _own_title(title: str, earlier: Collection[str], repeats: Counter[str]) -> str:
    """As written, but unique. The first may be blank, as the corner of a pivot table is."""
    title = normalize("NFC", title.strip()) or ("" if earlier else "(first column)")
    own = title
    while own in earlier:
        repeats[title] += 1
        own = f"{title} ({repeats[title] + 1})"
    return own


def _meant(table: Table, name: str, given: Set[str], likeness: float = 0.7) -> str | None:
    """The column that an unknown one misspells, or else an absent one that it holds, as `Lead time (days)` does."""
    words = "_".join(_SHORT_FORMS.get(word, word) for word in re.findall(r"[^\W_]+", name))
    absent = table.columns.keys() - given
    held = [column for column in sorted(absent) if f"_{column}_" in f"_{words}_"]
    return spelling.nearest(name, table.columns, likeness) or max(held, key=len, default=None)
