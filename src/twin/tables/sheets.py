"""A table as text: finds its header among a file's rows, and matches its columns to the schema."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twin import spelling
from twin.faults import Findings
from twin.schema import Table

HEADER_SEARCH_ROWS = 50


@dataclass(frozen=True)
class Sheet:
    """A table's cells as text, indexed by their row in the file.

    `mark` is the decimal mark that the kind of file implies, or None if it implies none.
    """

    file: str
    cells: pd.DataFrame
    mark: str | None = "."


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
    for index in np.flatnonzero(filled[:top] >= max(2, filled[top])):
        findings.warn(table.name, int(index) + 1, None, "this row is above the header", "It is ignored")
    return match_columns(table, list(zip(grid[top], grid[top + 1 :].T, strict=True)), top + 2, findings)


def match_columns(
    table: Table, columns: Sequence[tuple[str, Iterable[str]]], first_row: int, findings: Findings
) -> pd.DataFrame:
    """Gives columns their declared names, drops the unknown ones, and drops empty rows."""
    header = [title for title, _ in columns]
    kept = {}
    for title, column in columns:
        cells = np.array(list(map(str.strip, column)), object)
        name = spelling.keyword(title)
        if not name:
            for row in first_row + np.flatnonzero(cells):
                problem = "a cell stands under no column heading"
                findings.fault(
                    table.name, row, None, problem, 'Name its column, or put cells that hold commas in "quotes"'
                )
        elif name in kept:
            findings.fault(table.name, None, name, "the column appears twice", "Remove or rename one")
        elif name in table.columns:
            kept[name] = cells
        elif table.has_attributes:
            kept[name] = cells
            if (meant := spelling.nearest(name, table.columns, 0.8)) and meant not in map(spelling.keyword, header):
                findings.warn(table.name, None, title, "this column is only an attribute", f"Did you mean {meant!r}?")
        elif meant := spelling.nearest(name, table.columns, 0.7):
            findings.fault(table.name, None, title, "this column is unknown", f"Did you mean {meant!r}?")
            if meant not in map(spelling.keyword, header):
                kept[meant] = cells
        else:
            findings.warn(table.name, None, title, "this column is unknown", "It is ignored")
    filled = np.flatnonzero(np.any([cells.astype(bool) for cells in kept.values()], axis=0))
    return pd.DataFrame({name: cells[filled] for name, cells in kept.items()}, first_row + filled, dtype=object)
