"""Ties a model's moments to their dates, so that they stay where they are when its start moves."""

import copy
import datetime as dt
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd

from twin import spelling
from twin.distributions import Distribution
from twin.faults import CellError
from twin.schema import TABLES, Column, Kind, Table
from twin.tables import Habits, anchor_of, as_text, read_cell

Row = dict[str, Any]
_MOMENTS = (Kind.MOMENT, Kind.RANDOM_MOMENT, Kind.WHEN)
_HAPPENS = {"orders": "date", "plan": "start", "pipeline": "arrives"}
"""The tables whose past rows are in a snapshot's stock, and when each row happens."""


def _moments(table: Table) -> dict[str, Column]:
    return {column.name: column for column in table.declared if column.kind in _MOMENTS}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _entry(mapping: Any, name: str) -> str | None:
    """The key of a YAML `mapping` that spells `name`."""
    return (
        next((key for key in mapping if spelling.keyword(key) == name), None)
        if isinstance(mapping, dict)
        else None
    )


def _get(mapping: Any, name: str, otherwise: Any = "") -> Any:
    return (mapping[key] if (key := _entry(mapping, name)) else None) or otherwise


@dataclass(frozen=True)
class Pinner:
    """For what counts its days from `start`."""

    start: dt.datetime

    def cell(self, column: Column, text: str) -> str:
        """A moment as a date. One that is to move with the start, or that is faulty, stays as it is."""
        if not text or anchor_of(text) == "start":
            return text
        if "(" in text:
            return text if anchor_of(text) else f"{as_text(self.start)} + {text}"
        with suppress(CellError):
            if (days := self._days(column, text)) is not None:
                return as_text(self.start + dt.timedelta(days=days))
        return text

    def _days(self, column: Column, text: str) -> float | None:
        """None for a weekday or a month."""
        cell = read_cell(column, text, Habits(self.start))
        if isinstance(cell, tuple):
            return float(cell[1]) if cell[0] == "step" else None
        return cell.shift if isinstance(cell, Distribution) else float(str(cell))

    def table(self, table: Table, cells: pd.DataFrame) -> pd.DataFrame:
        """The plain `cells` of a `table`, with dates for their moments."""
        if table.name == "disruptions" and len(cells):
            rows = cells.to_dict("records")
            self._give_starts(rows, set())
            cells = pd.DataFrame(rows, cells.index, dtype=object).fillna("")
        dates = {
            name: cells[name]
            .map({text: self.cell(column, text) for text in cells[name].unique()})
            .astype(object)
            for name, column in _moments(table).items()
            if name in cells
        }
        return cells.assign(**dates)

    def _give_starts(self, rows: list[Any], timed: set[str]) -> None:
        """A blank start is day 0, or one `every` after it. The events that are `timed` have theirs elsewhere."""
        timed = timed | {_get(row, "disruption") for row in rows if _get(row, "start")}
        gaps = {_get(row, "disruption"): _get(row, "every") for row in rows if _get(row, "every")}
        for row in rows:
            name = _get(row, "disruption")
            # What recurs at random is as likely from one day as from another.
            if name not in timed and "(" not in gaps.get(name, ""):
                row[_entry(row, "start") or "start"] = gaps.get(name, "0")
                timed.add(name)

    def scenarios(self, written: Any, events: set[str], today: dt.datetime) -> Any:
        """The document of scenarios.yaml as of `today`. `events` are those of the model's own disruptions."""
        document = copy.deepcopy(written)
        scenarios = _get(document, "scenarios", {})
        for name, scenario in scenarios.items():
            if key := _entry(scenario, "edits"):
                inherited = {_get(row, "disruption") for row in self._added_events(written, name)}
                self._give_starts(list(_added(scenario, "disruptions")), events | inherited)
                scenario[key] = [
                    edit for edit in _listed(scenario[key]) if self._pin_edit(edit, today)
                ]
        for lever in _get(document, "levers", {}).values():
            self._pin_lever(lever, today)
        return document

    def _added_events(self, written: Any, name: str) -> Iterator[Row]:
        """The disruptions of the scenarios that the one of that `name` includes."""
        scenarios = _get(written, "scenarios", {})
        included = list(_listed(_get(scenarios[name], "include", [])))
        for other in included:
            if other != name:
                yield from _added(scenarios.get(other), "disruptions")
                included += [
                    each
                    for each in _listed(_get(scenarios.get(other), "include", []))
                    if each not in included
                ]

    def _pin_cells(self, table: Table, row: Any) -> None:
        for name, column in _moments(table).items():
            if key := _entry(row, name):
                texts = [self.cell(column, text) for text in _listed(row[key])]
                row[key] = texts if isinstance(row[key], list) else texts[0]

    def _pin_edit(self, edit: Any, today: dt.datetime) -> bool:
        """Returns whether anything is left of it."""
        if (table := TABLES.get(spelling.keyword(_get(edit, "table")))) is None:
            return True
        key = _entry(edit, "add")
        if key and (when := _HAPPENS.get(table.name)):
            rows = [
                row
                for row in _listed(edit[key])
                if not self._is_past(table.columns[when], row, today)
            ]
            edit[key] = rows if isinstance(edit[key], list) or not rows else rows[0]
        for part in ("where", "set", "add", "remove"):
            for row in _listed(_get(edit, part, [])):
                self._pin_cells(table, row)
        return not key or bool(edit[key])

    def _is_past(self, column: Column, row: Row, today: dt.datetime) -> bool:
        with suppress(CellError):
            if (text := _get(row, column.name)) and anchor_of(text) != "start":
                return self.start + dt.timedelta(days=self._days(column, text) or 0) < today
        return False

    def _pin_lever(self, lever: Any, today: dt.datetime) -> None:
        table = TABLES[spelling.keyword(_get(lever, "table"))]
        self._pin_cells(table, _get(lever, "where"))
        columns = set(map(spelling.keyword, _listed(_get(lever, "set", []))))
        if columns and columns <= _moments(table).keys():
            days = (today - self.start) / dt.timedelta(days=1)
            lever[_entry(lever, "range")] = [
                as_text(spelling.number(end) - days) for end in _get(lever, "range")
            ]


def _added(scenario: Any, table: str) -> Iterator[Row]:
    for edit in _listed(_get(scenario, "edits", [])):
        if spelling.keyword(_get(edit, "table")) == table:
            yield from _listed(_get(edit, "add", []))
