"""Applies a scenario's edits to the text of the tables, so that the result is checked as any model is."""

import datetime as dt
import fnmatch
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from twin import spelling
from twin.distributions import Distribution
from twin.faults import CellError, Findings
from twin.model.scenarios import Edit
from twin.network import Network
from twin.schema import SETTINGS, TABLES, Column, Kind
from twin.tables import Array, Habits, Sheet, plain_cells, read_cell


class Editor:
    """`sheets` holds the edited tables. Faults in a cell that an edit wrote are reported at that edit."""

    def __init__(self, sheets: Mapping[str, Sheet], network: Network, findings: Findings) -> None:
        self.sheets, self._network, self._findings = dict(sheets), network, findings
        self._habits = Habits(network.settings.start)
        self._copied: set[str] = set()
        self._added: dict[str, dict[int, Mapping[str, str]]] = {}
        self._set_by: dict[tuple[str, int, str], tuple[Edit, str]] = {}
        self._next_row = 1 + max(
            (sheet.cells.index.max() for sheet in sheets.values() if len(sheet.cells)), default=1
        )

    def apply(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            try:
                for single in _by_setting(edit):
                    self._apply(single)
            except CellError as error:
                self._findings.fault(
                    edit.file, edit.line, None, f"in {edit.scenario}, {error.problem}", error.remedy
                )
        self._join_added()

    def _join_added(self) -> None:
        """Rows are added together, since a DataFrame copies itself for each."""
        while self._added:
            table, rows = self._added.popitem()
            cells = self.sheets[table].cells
            added = pd.DataFrame(
                [[row.get(name, "") for name in cells] for row in rows.values()],
                list(rows),
                cells.columns,
                object,
            )
            self.sheets[table] = replace(
                self.sheets[table], cells=pd.concat([cells, added]) if len(cells) else added
            )

    def _apply(self, edit: Edit) -> None:
        self._provide_columns(edit)
        if edit.action == "add":
            self._add(edit, edit.cells)
            return
        self._join_added()
        if edit.table == "settings":
            cells = self.sheets[edit.table].cells
            for setting in set(edit.where.get("setting", ())) & SETTINGS.columns.keys() - set(
                map(spelling.keyword, cells["setting"])
            ):
                self._add(edit, {"setting": setting})
            self._join_added()
        cells = self.sheets[edit.table].cells
        rows = cells.index[self._matching(edit, cells)]
        if edit.action == "remove":
            self.sheets[edit.table] = replace(self.sheets[edit.table], cells=cells.drop(rows))
            return
        for name, text in edit.cells.items():
            cells.loc[rows, name] = (
                self._set(edit, rows, name, text)
                if edit.action == "set"
                else self._scaled(edit, cells.loc[rows], name, text)
            )
            self._findings.origins.update(
                {(edit.table, row, name): (edit.file, edit.line) for row in rows}
            )

    def _provide_columns(self, edit: Edit) -> None:
        """Makes this editor's own copy of the table, with every column that the edit names."""
        table = TABLES[edit.table]
        if edit.table not in self._copied:
            self._copied.add(edit.table)
            sheet = self.sheets.get(edit.table, Sheet(edit.table, pd.DataFrame()))
            self.sheets[edit.table] = Sheet(sheet.file, plain_cells(edit.table, sheet))
        cells = self.sheets[edit.table].cells
        for name in [
            *(column.name for column in table.declared if column.required),
            *edit.where,
            *edit.cells,
        ]:
            if name not in cells:
                if name not in table.columns and (
                    not table.has_attributes
                    or name in edit.where
                    or spelling.nearest(name, table.columns, 0.7)
                ):
                    raise CellError(
                        f"{edit.table} has no column {name!r}",
                        spelling.suggest(name, {*table.columns, *cells}),
                    )
                cells[name] = pd.Series("", cells.index, object)

    def _add(self, edit: Edit, given: Mapping[str, str]) -> None:
        self._added.setdefault(edit.table, {})[self._next_row] = given
        self._findings.origins[edit.table, int(self._next_row), None] = edit.file, edit.line
        self._next_row += 1

    def _matching(self, edit: Edit, cells: pd.DataFrame) -> Array:
        matches, could_match = np.ones(len(cells), bool), np.ones(len(cells), bool)
        for name, patterns in edit.where.items():
            column = TABLES[edit.table].columns.get(name, Column(name, Kind.TEXT, ""))
            texts = cells[name].unique()
            found = [
                text
                for text in texts
                if any(self._fits(column, text or column.default, pattern) for pattern in patterns)
            ]
            wider = [
                text
                for text in texts
                if column.takes_selectors
                and self._overlaps(column, text or column.default, patterns)
            ]
            matches &= cells[name].isin(found).to_numpy()
            could_match &= cells[name].isin(found + wider).to_numpy()
        wider_rows = cells.index[could_match & ~matches]
        if not matches.any():
            where = ", ".join(
                f"{name} is {' or '.join(patterns)}" for name, patterns in edit.where.items()
            )
            remedy = (
                f"Row {wider_rows[0]} covers it with a selector: match that, or add a row"
                if len(wider_rows)
                else _nearest_cell(edit, cells)
            )
            raise CellError(f"{edit.table} has no row" + f" where {where}" * bool(where), remedy)
        if len(wider_rows) and edit.action == "scale":
            problem = (
                f"row {wider_rows[0]} of {edit.table} has a selector that covers some of the "
                "same, and isn't scaled"
            )
            self._findings.warn(
                edit.file, edit.line, None, problem, "Match it too, if it should be"
            )
        return matches

    def _fits(self, column: Column, text: str, pattern: str) -> bool:
        if text == pattern or fnmatch.fnmatchcase(text, pattern.replace("[", "[[]")):
            return True
        with suppress(CellError):
            if column.takes_selectors and "=" in pattern:
                return text in self._selected(column, pattern)
        return self._same(column, text, pattern)

    def _same(self, column: Column | None, one: str, other: str) -> bool:
        """Whether two cells mean the same, as `1 w` and `7` do."""
        with suppress(CellError):
            if column and one and other:
                cells = [read_cell(column, text, self._habits) for text in (one, other)]
                first, second = (
                    cell.law if isinstance(cell, Distribution) else cell for cell in cells
                )
                return first == second
        return one == other

    def _selected(self, column: Column, selector: str) -> list[str]:
        selectors = self._network.selectors
        return list(selectors.names[column.names][selectors.pick(column.names, selector)])

    def _overlaps(self, column: Column, text: str, patterns: tuple[str, ...]) -> bool:
        with suppress(CellError):
            if text == "*" or "=" in text:
                return any(
                    fnmatch.filter(self._selected(column, text), pattern) for pattern in patterns
                )
        return False

    def _set(self, edit: Edit, rows: pd.Index, name: str, text: str) -> str:
        for row in rows:
            earlier, before = self._set_by.get((edit.table, row, name), (edit, text))
            if not self._same(
                TABLES[edit.table].columns.get(name), before, text
            ) and earlier.scenario not in (
                edit.scenario,
                *edit.after,
            ):
                problem = (
                    f"{name} in row {row} of {edit.table} is set to {text!r}, but in "
                    f"{earlier.scenario} to {before!r}"
                )
                raise CellError(problem, "Include only one of the two")
            self._set_by[edit.table, row, name] = edit, text
        return text

    def _scaled(self, edit: Edit, rows: pd.DataFrame, name: str, text: str) -> list[str]:
        factor = spelling.number(text)
        column = TABLES[edit.table].columns.get(name, Column(name, Kind.NUMBER, ""))
        if edit.table == "settings":
            column = SETTINGS.columns[spelling.keyword(rows["setting"].iloc[0])]
        if not column.is_amount:
            raise CellError(f"{name} isn't an amount, so it can't be scaled", "Use set")
        texts = [
            cell or column.default or self._settled(edit.table, name, row)
            for row, cell in rows[name].items()
        ]
        scaled = {cell: self._times(column, cell, factor) for cell in set(texts)}
        if all(cell == "" or (cell == scaled[cell] and factor != 1) for cell in scaled):
            raise CellError(
                f"{name} is blank, 0 or endless in every row matched, so scaling does nothing",
                "Use set",
            )
        return [scaled[cell] for cell in texts]

    def _settled(self, table: str, name: str, row: int) -> str:
        """What the model has made of a blank cell that has no fixed default, if that is one number."""
        resolved = {
            "inventory": self._network.stocks,
            "products": self._network.products,
            "demand": self._network.demand,
        }.get(table)
        if resolved is None or name not in ("initial", "holding_cost", "value", "price"):
            return ""
        values = np.unique(resolved.columns[name][resolved.row == row])
        if len(values) > 1:
            raise CellError(
                f"{name} is blank in row {row} of {table}, and stands for several numbers",
                "Fill it in",
            )
        return repr(float(values[0])) if len(values) else ""

    def _times(self, column: Column, text: str, factor: float) -> str:
        value = read_cell(column, text, Habits(dt.datetime.min)) if text else 0
        if isinstance(value, Distribution) and "(" in text:
            before, _, call = text.rpartition("*")
            return f"{factor * (spelling.number(before.strip()) if before else 1):.15g} * {call.strip()}"
        amount = value.stated_mean if isinstance(value, Distribution) else float(str(value))
        if amount == 0 or math.isinf(amount):
            return text
        return f"{math.floor(amount * factor + 0.5) if column.kind is Kind.COUNT else amount * factor:.15g}"


def _by_setting(edit: Edit) -> list[Edit]:
    """Lets an edit name settings as if they were columns."""
    if (
        edit.table != "settings"
        or not edit.cells
        or not edit.cells.keys() <= SETTINGS.columns.keys()
    ):
        return [edit]
    action = "set" if edit.action == "add" else edit.action
    return [
        replace(edit, action=action, where={"setting": (name,)}, cells={"value": text})
        for name, text in edit.cells.items()
    ]


def _nearest_cell(edit: Edit, cells: pd.DataFrame) -> str:
    strays = (
        (name, each)
        for name, patterns in edit.where.items()
        for each in patterns
        if each not in set(cells[name])
    )
    near = (spelling.nearest(pattern, cells[name].unique()) for name, pattern in strays)
    return next((f"Did you mean {each!r}?" for each in near if each), "Check where")
