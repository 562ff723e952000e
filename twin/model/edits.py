"""Applies edits to the text of the tables, so that the result is checked as any model is."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from twin import spelling
from twin.faults import CellError, Findings
from twin.model.idle_edits import Writing
from twin.model.matching import RowMatcher
from twin.model.scaling import scaled_cells
from twin.model.scenarios import Edit
from twin.network import Network
from twin.schema import SETTINGS, TABLES
from twin.tables import Sheet, plain_cells

_Cell = tuple[str, int, str]
"""A table, a row and a column."""


class Editor:
    """Edits copies of a model's tables. A fault in a cell that an edit wrote is told at that edit.

    Attributes:
        sheets: All the tables, with the edits so far.
        writings: Where each edit has set or scaled cells.
    """

    def __init__(self, sheets: Mapping[str, Sheet], network: Network, findings: Findings) -> None:
        self.sheets = dict(sheets)
        self.writings: list[Writing] = []
        self._network = network
        self._findings = findings
        self._matcher = RowMatcher(network, findings)
        self._copied: set[str] = set()
        self._new_rows: dict[str, dict[int, Mapping[str, str]]] = {}
        self._set_by: dict[_Cell, tuple[Edit, str]] = {}
        self._next_row = _last_row(sheets.values()) + 1

    def apply(self, edits: Iterable[Edit]) -> None:
        """Makes the `edits` in order. One that can't be made is a fault in the findings."""
        for edit in edits:
            try:
                for single in _one_for_each_setting(edit):
                    self._apply(single)
            except CellError as error:
                problem = f"in {edit.scenario}, {error.problem}"
                self._findings.fault(edit.file, edit.line, None, problem, error.remedy)
        self._append_new_rows()

    def _apply(self, edit: Edit) -> None:
        self._copy(edit.table)
        self._provide_columns(edit)
        if edit.action == "add":
            self._add(edit, edit.cells)
            return
        self._append_new_rows()
        if edit.table == "settings":
            self._provide_settings(edit)
        cells = self.sheets[edit.table].cells
        rows = self._matcher.rows(edit, cells)
        if edit.action == "remove":
            self._replace_cells(edit.table, cells.drop(rows))
            return
        for name in edit.cells:
            self._write(edit, rows, name)
        self.writings.append(Writing(edit, rows))

    def _copy(self, table: str) -> None:
        """Makes this editor's own copy of a table, which the model need not have."""
        if table not in self._copied:
            self._copied.add(table)
            sheet = self.sheets.get(table, Sheet(table, pd.DataFrame()))
            self.sheets[table] = Sheet(sheet.file, plain_cells(table, sheet))

    def _replace_cells(self, table: str, cells: pd.DataFrame) -> None:
        self.sheets[table] = replace(self.sheets[table], cells=cells)

    def _provide_columns(self, edit: Edit) -> None:
        """Adds, as blanks, the columns that the table needs or the edit names."""
        cells = self.sheets[edit.table].cells
        required = [column.name for column in TABLES[edit.table].declared if column.required]
        for name in [*required, *edit.where, *edit.cells]:
            if name not in cells:
                _check_new_column(edit, name, cells)
                cells[name] = pd.Series("", cells.index, object)

    def _provide_settings(self, edit: Edit) -> None:
        """Adds a blank row for each setting that the edit names and the table lacks."""
        written = self.sheets["settings"].cells["setting"]
        present = set(map(spelling.keyword, written))
        for setting in dict.fromkeys(edit.where.get("setting", ())):
            if setting in SETTINGS.columns and setting not in present:
                self._add(edit, {"setting": setting})
        self._append_new_rows()

    def _add(self, edit: Edit, cells: Mapping[str, str]) -> None:
        row = self._next_row
        self._next_row += 1
        self._new_rows.setdefault(edit.table, {})[row] = cells
        self._findings.origins[edit.table, row, None] = edit.file, edit.line

    def _append_new_rows(self) -> None:
        """Rows are added together, since a DataFrame copies itself for each."""
        for table, rows in self._new_rows.items():
            cells = self.sheets[table].cells
            self._replace_cells(table, _appended(cells, rows))
        self._new_rows.clear()

    def _write(self, edit: Edit, rows: pd.Index, name: str) -> None:
        """Sets or scales one column."""
        cells = self.sheets[edit.table].cells
        text = edit.cells[name]
        if edit.action == "set":
            self._claim(edit, rows, name)
            cells.loc[rows, name] = text
        else:
            factor = spelling.number(text)
            scaled = scaled_cells(edit.table, cells.loc[rows], name, factor, self._network)
            cells.loc[rows, name] = scaled
        origin = edit.file, edit.line
        for row in rows:
            self._findings.origins[edit.table, row, name] = origin

    def _claim(self, edit: Edit, rows: pd.Index, name: str) -> None:
        """Notes who sets these cells. Raises CellError if an unrelated scenario disagrees."""
        column = TABLES[edit.table].columns.get(name)
        text = edit.cells[name]
        related = {edit.scenario, *edit.may_override}
        for row in rows:
            cell = edit.table, row, name
            earlier, before = self._set_by.get(cell, (edit, text))
            if earlier.scenario not in related and not self._matcher.are_same(column, before, text):
                problem = (
                    f"{name} in row {row} of {edit.table} is set to {text!r}, but in "
                    f"{earlier.scenario} to {before!r}"
                )
                raise CellError(problem, "Include only one of the two")
            self._set_by[cell] = edit, text


def _last_row(sheets: Iterable[Sheet]) -> int:
    """The highest number that a row has in any table. A header is row 1."""
    last_rows = [sheet.cells.index.max() for sheet in sheets if len(sheet.cells)]
    return int(max(last_rows, default=1))


def _one_for_each_setting(edit: Edit) -> list[Edit]:
    """Lets an edit name settings as if they were columns. Any other edit stays as it is."""
    names_settings = edit.cells and all(name in SETTINGS.columns for name in edit.cells)
    if edit.table != "settings" or not names_settings:
        return [edit]
    action = "set" if edit.action == "add" else edit.action
    return [
        replace(edit, action=action, where={"setting": (name,)}, cells={"value": text})
        for name, text in edit.cells.items()
    ]


def _check_new_column(edit: Edit, name: str, cells: pd.DataFrame) -> None:
    """An undeclared column may be written as an attribute, unless it looks like a misspelling."""
    table = TABLES[edit.table]
    if name in table.columns:
        return
    may_be_attribute = table.has_attributes and name not in edit.where
    # A scenario that is older than a column may set an attribute with a name much like it.
    established = [column.name for column in table.declared if not column.was_attribute]
    is_like_established = spelling.nearest(name, established, 0.7)
    is_much_like_any = spelling.nearest(name, table.columns, 0.85)
    if not may_be_attribute or is_like_established or is_much_like_any:
        remedy = spelling.suggest(name, {*table.columns, *cells})
        raise CellError(f"{edit.table} has no column {name!r}", remedy)


def _appended(cells: pd.DataFrame, rows: Mapping[int, Mapping[str, str]]) -> pd.DataFrame:
    """The `cells` and then the `rows`, which are blank in the columns that they don't name."""
    blank = dict.fromkeys(cells, "")
    filled = [{**blank, **row} for row in rows.values()]
    added = pd.DataFrame(filled, index=list(rows), columns=cells.columns, dtype=object)
    return pd.concat([cells, added]) if len(cells) else added
