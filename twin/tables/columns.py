"""Matches the columns that a source has to those that a table declares."""

from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import CellError, Findings
from twin.options import option
from twin.schema import Table
from twin.tables import headers
from twin.tables.guessing import Guesser
from twin.tables.rows import Array
from twin.tables.sheets import Sheet, Texts, is_typed

Titled = tuple[str, "pd.Series | Array"]
"""A column's title, and its cells."""

_MOST_LISTED = 20


def from_grid(file: str, table: Table, grid: Array, findings: Findings, mark: str | None) -> Sheet:
    """The `table` in a `file`'s `grid` of texts, whose header has yet to be found.

    `mark` is the decimal mark that the file implies. Faults go to `findings`.
    """
    if not grid.size:
        return Sheet(file, pd.DataFrame(), mark)
    top = headers.find(table, grid)
    widths = (grid[: top + 1] != "").sum(axis=1)
    above = np.flatnonzero(widths[:top] >= max(2, widths[top]))
    for place in above.tolist():
        findings.warn(table.name, place + 1, None, "this row is above the header", "It is ignored")

    has_header = not (table.is_free and headers.is_data(table, grid[top:]))
    first = top + 1 if has_header else top
    body = grid[first:].T
    if has_header:
        columns = list(zip(grid[top], body, strict=True))
    else:
        columns = [(headers.letters(place), own) for place, own in enumerate(body) if any(own)]
    return Sheet(
        file,
        match_columns(table, columns, first + 1, findings),
        mark,
        rows_above=len(above),
        has_header=has_header,
        written=_keywords(columns),
    )


def from_frame(file: str, table: Table, frame: pd.DataFrame, findings: Findings) -> Sheet:
    """The `table` in a `frame` that came from that `file`. Faults go to `findings`."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [(str(title), cells) for title, cells in frame.items()]
    decimals = [cells for _, cells in columns if pd.api.types.infer_dtype(cells) == "decimal"]
    exact = frozenset(text for cells in decimals for text in Texts.of(cells).distinct)
    cells = match_columns(table, columns, 2, findings)
    return Sheet(file, cells, exact=exact, written=_keywords(columns))


def match_columns(
    table: Table, columns: Sequence[Titled], first_row: int, findings: Findings
) -> pd.DataFrame:
    """The `columns` under the `table`'s names, without unknown columns and empty rows.

    Rows are numbered from `first_row`. Raises CellError, and adds lesser faults to `findings`.
    """
    titles = headers.renamed(table, [title for title, _ in columns])
    retitled = [(title, cells) for title, (_, cells) in zip(titles, columns, strict=True)]
    matcher = _Matcher(table, retitled, findings)
    for title, cells in retitled:
        matcher.take(title, cells)
    matcher.report(first_row)
    return matcher.frame(first_row)


def _keywords(columns: Sequence[Titled]) -> frozenset[str]:
    return frozenset(spelling.keyword(title) for title, _ in columns)


class _Matcher:
    """Takes a source's columns one by one, and keeps those that the table has a use for."""

    def __init__(self, table: Table, columns: Sequence[Titled], findings: Findings) -> None:
        self._table = table
        self._findings = findings
        self._has_titles = any(title for title, _ in columns)
        self._given = {spelling.keyword(title): cells for title, cells in columns}
        self._guesser = Guesser(table, self._given)
        self._kept: dict[str, pd.Series | Array] = {}
        self._is_filled: Array = np.zeros(1, bool)
        self._repeats = Counter[str]()
        self._untitled_rows: set[int] = set()

    def take(self, title: str, cells: "pd.Series | Array") -> None:
        if is_typed(cells):
            is_filled = np.asarray(pd.notna(cells))
        else:
            texts = Texts.of(cells).tidied()
            is_filled = texts.distinct.astype(bool)[texts.codes]
            cells = texts.cells
        if not (title.strip() or is_filled.any()):
            return
        name = self._own_title(title) if self._table.is_free else spelling.keyword(title)
        if self._table.keeps_all:
            name = name or headers.NO_HEADING
            while name in self._kept:
                name += headers.AGAIN
        if not name:
            self._untitled_rows.update(np.flatnonzero(is_filled)[:_MOST_LISTED].tolist())
        elif kept_name := self._name_to_keep(title, name, cells):
            self._kept[kept_name] = cells
            self._is_filled = self._is_filled | is_filled

    def report(self, first_row: int) -> None:
        """Tells of what only all the columns together show."""
        table = self._table
        known = self._kept.keys() & table.columns.keys() if table.usual else self._kept
        if self._has_titles and not known:
            required = ", ".join(column.name for column in table.declared if column.required)
            remedy = f"Give it a header with {required}"
            if table.usual:
                remedy += f", or name them with {option('columns', {'NAME': 'TITLE'})}"
            else:
                remedy += f", or another name if it isn't the model's {table.name}"
            raise CellError("no row names the table's columns", remedy)
        for place in sorted(self._untitled_rows)[:_MOST_LISTED]:
            problem = "a cell stands under no column heading"
            remedy = 'Name its column, or put cells that hold commas in "quotes"'
            self._findings.fault(table.name, first_row + place, None, problem, remedy)

    def frame(self, first_row: int) -> pd.DataFrame:
        if not self._kept:
            return pd.DataFrame()
        places = np.flatnonzero(self._is_filled)
        rows = pd.Index(first_row + places)
        if not any(map(is_typed, self._kept.values())):
            # One block is far quicker to build, where there are thousands of columns.
            grid = np.stack([cells[places] for cells in self._kept.values()])
            return pd.DataFrame(grid.T, rows, list(self._kept), dtype=object, copy=False)
        columns = {
            name: pd.Series(cells, dtype=cells.dtype).take(places).set_axis(rows)
            for name, cells in self._kept.items()
        }
        return pd.DataFrame(columns)

    def _name_to_keep(self, title: str, name: str, cells: "pd.Series | Array") -> str | None:
        table = self._table
        if name in self._kept:
            self._fault(name, "the column appears twice", "Remove or rename one")
            return None
        if name in table.columns or table.is_free or name in (table.skipped or ()):
            return name
        if table.has_attributes:
            self._check_attribute(title, name)
            return name
        meant = self._guesser.meant(name)
        is_free_to_mean = meant is not None and meant not in self._given
        if table.usual and not is_free_to_mean:
            # An export's own columns may say which rows count.
            return name
        if meant is None:
            self._findings.warn(table.name, None, title, "this column is unknown", "It is ignored")
            return None
        self._fault(title, "this column is unknown", self._remedy(title, meant))
        # Under its likely name, the other checks can still run.
        return meant if is_free_to_mean else None

    def _fault(self, column: str, problem: str, remedy: str) -> None:
        self._findings.fault(self._table.name, None, column, problem, remedy)

    def _remedy(self, title: str, meant: str) -> str:
        if meant in self._given and not self._table.usual:
            return f"If it is {meant}, move its cells to that column; if not, rename it"
        if title.casefold().startswith("to") and meant.startswith("from_"):
            return f"Give only {meant}: a band ends where the next one starts"
        if self._table.columns[meant].unit and "(" in title:
            unit = self._table.columns[meant].unit
            return f"Call it {meant}. Its cells are in {unit} unless each has a unit, as in 300 mi"
        if not self._table.usual:
            return f"Did you mean {meant!r}?"
        naming = option("columns", {self._table.option_name(meant): title})
        can_skip = self._table.skipped is not None
        otherwise = f"pass it over with {option('skip')}" if can_skip else "rename it"
        return f"If it is {meant}, say so with {naming}; if not, {otherwise}"

    def _check_attribute(self, title: str, name: str) -> None:
        if guesses := self._guesser.meant_by_attribute(name):
            problem = "this column is only an attribute"
            remedy = f"Did you mean {' or '.join(map(repr, guesses))}?"
            self._findings.warn(self._table.name, None, title, problem, remedy)

    def _own_title(self, title: str) -> str:
        """As written, but unique. The first may be blank, as the corner of a pivot table is."""
        title = normalize("NFC", title.strip())
        if not (title or self._kept):
            return "(first column)"
        own = title
        while own in self._kept:
            self._repeats[title] += 1
            own = f"{title} ({self._repeats[title] + 1})"
        return own
