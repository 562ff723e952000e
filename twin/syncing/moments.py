"""Ties a model's moments to their dates, so that they stay where they are when its start moves."""

import copy
import datetime as dt
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd

from twin import spelling
from twin.clock import MAX_DAYS
from twin.distributions import Distribution
from twin.faults import CellError
from twin.schema import TABLES, Column, Kind, Table
from twin.tables import Habits, anchor_of, as_text, read_cell

Row = dict[str, Any]
_MOMENTS = (Kind.MOMENT, Kind.RANDOM_MOMENT, Kind.WHEN)
_HAPPENS = {"orders": ("date",), "plan": ("start",), "pipeline": ("arrives", "placed")}
"""The tables whose past rows are in a snapshot, and the columns that may date a row, in turn."""


def _moments(table: Table) -> dict[str, Column]:
    return {column.name: column for column in table.declared if column.kind in _MOMENTS}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _entry(mapping: Any, name: str) -> str | None:
    """The key of a YAML `mapping` that spells `name`."""
    keys = mapping if isinstance(mapping, dict) else ()
    return next((key for key in keys if spelling.keyword(key) == name), None)


def _get(mapping: Any, name: str, otherwise: Any = "") -> Any:
    key = _entry(mapping, name)
    return mapping[key] if key and mapping[key] else otherwise


@dataclass(frozen=True)
class Pinner:
    """For what counts its days from `start`."""

    start: dt.datetime

    def cell(self, column: Column, text: str) -> str:
        """A moment as a date.

        One that is to move with the start, or that is faulty, stays as it is.
        """
        if not text or anchor_of(text) == "start":
            return text
        if "(" in text:
            return text if anchor_of(text) else f"{as_text(self.start)} + {text}"
        with suppress(CellError):
            days = self._days(column, text)
            if column.endless and days == MAX_DAYS:
                return column.endless
            if days is not None:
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
        pinned = cells.copy()
        for name, column in _moments(table).items():
            if name in cells:
                dates = {text: self.cell(column, text) for text in cells[name].unique()}
                pinned[name] = cells[name].map(dates).astype(object)
        return pinned

    def _give_starts(self, rows: list[Any], timed: set[str]) -> None:
        """A blank start is day 0, or one `every` after it.

        The events that are `timed` have theirs elsewhere.
        """
        timed = timed | {_get(row, "disruption") for row in rows if _get(row, "start")}
        gaps = {_get(row, "disruption"): _get(row, "every") for row in rows if _get(row, "every")}
        for row in rows:
            name = _get(row, "disruption")
            # What recurs at random is as likely from one day as from another.
            if name not in timed and "(" not in gaps.get(name, ""):
                row[_entry(row, "start") or "start"] = gaps.get(name, "0")
                timed.add(name)

    def scenarios(self, written: Any, events: set[str], today: dt.datetime) -> Any:
        """The document of scenarios.yaml as of `today`.

        `events` are the model's own disruptions.
        """
        document = copy.deepcopy(written)
        for name, scenario in _get(document, "scenarios", {}).items():
            key = _entry(scenario, "edits")
            if not key:
                continue
            inherited = _inherited_events(_get(written, "scenarios"), name)
            self._give_starts(list(_added(scenario, "disruptions")), events | inherited)
            edits = [self._pinned_edit(edit, today) for edit in _listed(scenario[key])]
            scenario[key] = [edit for edit in edits if edit is not None]
        for lever in _get(document, "levers", {}).values():
            self._pin_lever(lever, today)
        return document

    def _pin_cells(self, table: Table, row: Any) -> None:
        for name, column in _moments(table).items():
            if key := _entry(row, name):
                texts = [self.cell(column, text) for text in _listed(row[key])]
                row[key] = texts if isinstance(row[key], list) else texts[0]

    def _pinned_edit(self, edit: Any, today: dt.datetime) -> Any:
        """None if it only adds rows that have happened by `today`."""
        table = TABLES.get(spelling.keyword(_get(edit, "table")))
        if table is None:
            return edit
        key = _entry(edit, "add")
        if key and table.name in _HAPPENS:
            rows = [row for row in _listed(edit[key]) if not self._is_past(table, row, today)]
            if not rows:
                return None
            edit[key] = rows if isinstance(edit[key], list) else rows[0]
        for part in ("where", "set", "add", "remove"):
            for row in _listed(_get(edit, part, [])):
                self._pin_cells(table, row)
        return edit

    def _is_past(self, table: Table, row: Row, today: dt.datetime) -> bool:
        name = next((name for name in _HAPPENS[table.name] if _get(row, name)), None)
        with suppress(CellError):
            if name and anchor_of(text := _get(row, name)) != "start":
                days = self._days(table.columns[name], text) or 0
                return self.start + dt.timedelta(days=days) < today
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


def _inherited_events(scenarios: dict[str, Any], name: str) -> set[str]:
    """The disruptions that the scenario of that `name` has from those that it includes."""
    reached = {name}
    waiting = [name]
    events = set()
    while waiting:
        for other in set(_listed(_get(scenarios.get(waiting.pop()), "include", []))) - reached:
            reached.add(other)
            waiting.append(other)
            events |= {
                _get(row, "disruption") for row in _added(scenarios.get(other), "disruptions")
            }
    return events
