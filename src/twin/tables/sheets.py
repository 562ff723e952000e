"""A table as text: finds its header among a file's rows, and matches its columns to the schema."""

import datetime as dt
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twin import spelling
from twin.faults import CellError, Findings
from twin.schema import Table
from twin.tables.rows import Rows

HEADER_SEARCH_ROWS = 50
_SHORT_FORMS = {"qty": "quantity", "lat": "latitude", "lon": "longitude", "lng": "longitude", "moq": "min_order"}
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
            return str(int(value)) if float(value).is_integer() and abs(float(value)) < 1e16 else str(value)
        case dt.datetime() if value.time() == dt.time() and value.tzinfo is None:
            return value.date().isoformat()
        case dt.timedelta():
            return f"{value.total_seconds():.6f}".rstrip("0").rstrip(".") + " s"
    return str(value)


def header_score(table: Table, row: Iterable[object]) -> int:
    return len({spelling.keyword(cell) for cell in row if isinstance(cell, str)} & table.columns.keys())


def from_grid(table: Table, grid: NDArray[np.object_], findings: Findings) -> pd.DataFrame:
    """The cells under the header, which is the row that names the most known columns."""
    if not grid.size:
        return pd.DataFrame()
    filled = (grid[:HEADER_SEARCH_ROWS] != "").sum(axis=1)
    top = max(range(len(filled)), key=lambda index: (header_score(table, grid[index]), filled[index] > 0))
    if table.is_free and filled.any():
        # Few of its columns may be known, so the header is the first row as wide as the data, give or take a corner.
        usual = np.median(filled[filled > 0])
        is_wide = (filled >= usual - (usual > 2)) & [
            not any(cell.endswith(":") for cell in row) for row in grid[: len(filled)]
        ]
        top = max(range(len(filled)), key=lambda index: (is_wide[index], header_score(table, grid[index])))
    for index in np.flatnonzero(filled[:top] >= max(2, filled[top])):
        findings.warn(table.name, int(index) + 1, None, "this row is above the header", "It is ignored")
    return match_columns(table, list(zip(grid[top], grid[top + 1 :].T, strict=True)), top + 2, findings)


def match_columns(
    table: Table, columns: Sequence[tuple[str, Iterable[str]]], first_row: int, findings: Findings
) -> pd.DataFrame:
    """Gives columns their declared names, drops the unknown ones, and drops empty rows."""
    header = [title for title, _ in columns]
    kept: dict[str, NDArray[np.object_]] = {}
    for title, column in columns:
        cells = np.array(
            [cell if cell.isascii() else normalize("NFC", cell) for cell in map(str.strip, column)], object
        )
        name = _own_title(title, kept, any(cells)) if table.is_free else spelling.keyword(title)
        if not name:
            for row in (first_row + np.flatnonzero(cells)).tolist():
                problem = "a cell stands under no column heading"
                findings.fault(
                    table.name, row, None, problem, 'Name its column, or put cells that hold commas in "quotes"'
                )
        elif name in kept:
            findings.fault(table.name, None, name, "the column appears twice", "Remove or rename one")
        elif name in table.columns or table.is_free:
            kept[name] = cells
        elif table.has_attributes:
            kept[name] = cells
            _check_attribute(table, title, header, cells, findings)
        elif meant := _meant(table, name, header):
            findings.fault(table.name, None, title, "this column is unknown", f"Did you mean {meant!r}?")
            if meant not in map(spelling.keyword, header):
                kept[meant] = cells
        else:
            findings.warn(table.name, None, title, "this column is unknown", "It is ignored")
    if not kept and any(header):
        required = ", ".join(column.name for column in table.declared if column.required)
        raise CellError("no row names the table's columns", f"Give it a header with {required}")
    filled = np.flatnonzero(np.any([cells.astype(bool) for cells in kept.values()], axis=0))
    return pd.DataFrame({name: cells[filled] for name, cells in kept.items()}, first_row + filled, dtype=object)


def _check_attribute(table: Table, title: str, header: Sequence[str], cells: Iterable[str], findings: Findings) -> None:
    """A cost under another title would silently drop out of the accounts."""
    name, given = spelling.keyword(title), set(map(spelling.keyword, header))
    if (meant := _meant(table, name, header, 0.8)) in given:
        return
    costs = [each for each in _COSTS if each in table.columns]
    is_cost = "cost" in name and not given & set(costs) and all(map(spelling.readings, islice(filter(None, cells), 20)))
    if guesses := [meant] if meant else costs * is_cost:
        remedy = f"Did you mean {' or '.join(map(repr, guesses))}?"
        findings.warn(table.name, None, title, "this column is only an attribute", remedy)


def _own_title(title: str, earlier: Collection[str], is_used: bool) -> str:
    """As written, but unique. The first may be blank, as the corner of a pivot table is."""
    title = normalize("NFC", title.strip()) or "(first column)" * (is_used and not earlier)
    return next(each for each in chain([title], (f"{title} ({n})" for n in count(2))) if each not in earlier)


def _meant(table: Table, name: str, header: Sequence[str], likeness: float = 0.7) -> str | None:
    """The column that an unknown one misspells, or else an absent one that it holds, as `Lead time (days)` does."""
    words = "_".join(_SHORT_FORMS.get(word, word) for word in re.findall(r"[^\W_]+", name))
    absent = table.columns.keys() - set(map(spelling.keyword, header))
    held = [column for column in sorted(absent) if f"_{column}_" in f"_{words}_"]
    return spelling.nearest(name, table.columns, likeness) or max(held, key=len, default=None)
