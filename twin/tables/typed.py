"""Types each sheet by the schema. Every distinct cell is read once."""

import datetime as dt
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twin import spelling
from twin.distributions import Distribution
from twin.faults import CellError, Findings
from twin.schema import SETTINGS, TABLES, Column, Kind, Table
from twin.tables import cells, dates
from twin.tables.cells import Habits
from twin.tables.rows import Rows
from twin.tables.sheets import Sheet

_FLOATS = (Kind.NUMBER, Kind.COUNT, Kind.DURATION, Kind.MOMENT, Kind.TIME_OF_DAY)
_WORDS = (Kind.TEXT, Kind.NAME, Kind.KEYWORD)
_DATED = (Kind.DATE, Kind.MOMENT, Kind.RANDOM_MOMENT, Kind.WHEN)
_NUMERIC = (*_FLOATS[:4], Kind.RANDOM, Kind.RANDOM_DURATION, Kind.RANDOM_MOMENT, Kind.WHEN)
_ABSENT = Sheet("", pd.DataFrame())


@dataclass(frozen=True)
class Settings:
    name: str
    start: dt.datetime
    horizon: float
    warmup: float
    holding_rate: float
    currency: str


def type_tables(
    sheets: Mapping[str, Sheet], findings: Findings
) -> tuple[Settings, dict[str, Rows]]:
    """The settings, and every table with all its columns, given or not.

    A faulty cell counts as blank, so that the checks that follow can still run.
    """
    habits = Habits(dt.datetime.min)
    listed = sheets.get("settings", _ABSENT)
    settings = _settings(
        _type_table(TABLES["settings"], listed, habits, findings), listed.mark, findings
    )
    habits = Habits(settings.start)
    return settings, {
        name: _type_once(table, sheets.get(name, _ABSENT), habits, findings)
        for name, table in TABLES.items()
    }


def _type_once(table: Table, sheet: Sheet, habits: Habits, findings: Findings) -> Rows:
    """A model's variants share the sheets that they don't edit. One that has something to report is read again."""
    if (rows := sheet.typed.get(key := (table.name, habits.start))) is None:
        trial = Findings()
        rows = _type_table(table, sheet, habits, trial)
        if trial.faults or trial.warnings:
            return _type_table(table, sheet, habits, findings)
        if sheet is not _ABSENT:
            sheet.typed[key] = rows
    return Rows(rows.row.copy(), **{name: column.copy() for name, column in rows.columns.items()})


def type_table(table: Table, sheet: Sheet, start: dt.datetime, findings: Findings) -> Rows:
    return _type_table(table, sheet, Habits(start), findings)


def default_rows(table: Table, count: int) -> Rows:
    """Rows whose every cell is blank."""
    columns: dict[str, Any] = {
        name: np.full(count, _blank(column), _dtype(column))
        for name, column in table.columns.items()
    }
    return Rows(np.zeros(count, np.int64), **columns)


def _settings(listed: Rows, mark: str | None, findings: Findings) -> Settings:
    given = {setting: (row, text) for row, setting, text in listed.each("setting", "value")}
    numbers = [text for name, (_, text) in given.items() if name not in ("name", "currency")]
    habits = Habits(dt.datetime.min, cells.decimal_mark(numbers, mark))
    values: dict[str, Any] = {}
    for name, column in SETTINGS.columns.items():
        row, text = given.get(name, (None, ""))
        try:
            values[name] = cells.read(column, text or column.default, habits)
        except CellError as error:
            findings.fault("settings", row, "value", f"{name}: {error.problem}", error.remedy)
            values[name] = _blank(column)
    if values["holding_rate"] > 1:
        problem = f"holding_rate is {values['holding_rate']:.0%} a year"
        findings.warn(
            "settings",
            given["holding_rate"][0],
            "value",
            problem,
            "Add a % sign if it is a percentage",
        )
    if values["warmup"] >= values["horizon"]:
        problem = "the warm-up leaves nothing of the horizon to measure"
        findings.fault(
            "settings", given["warmup"][0], "value", problem, "Shorten it, or lengthen the horizon"
        )
    return Settings(**values)


def _habits(
    table: Table, texts: Mapping[str, Iterable[str]], sheet: Sheet, start: dt.datetime
) -> Habits:
    def of_kinds(kinds: tuple[Kind, ...]) -> list[str]:
        return [
            text
            for name, column in table.columns.items()
            if column.kind in kinds
            for text in texts.get(name, ())
        ]

    shown = dates.day_first(of_kinds(_DATED))
    mark = cells.decimal_mark(
        [text for text in of_kinds(_NUMERIC) if text not in sheet.exact], sheet.mark
    )
    return Habits(start, mark, sheet.day_first if shown is None else shown)


def plain_cells(name: str, sheet: Sheet, tables: Mapping[str, Table] = TABLES) -> pd.DataFrame:
    """A faultless sheet's cells with decimal points and year-first dates, so that each means the same on its own.

    A history stays as it is: each of its columns is read by its own cells.
    """
    table, plain = tables.get(name, Table.free(name)), sheet.cells.copy()
    if name == "settings" and len(plain):
        names = plain["setting"].map(spelling.keyword).tolist()
        across = _plain(
            SETTINGS, pd.DataFrame([plain["value"].tolist()], columns=names, dtype=object), sheet
        )
        return plain.assign(value=across.iloc[0].set_axis(plain.index))
    return _plain(table, plain, sheet)


def _plain(table: Table, frame: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    texts = {name: frame[name].unique() for name in frame}
    habits = _habits(table, texts, sheet, dt.datetime.min)
    for name, column in table.columns.items():
        if name in texts and column.kind in (*_NUMERIC, *_DATED):
            respelt = {
                text: cells.respell(text, column.kind in _DATED, habits) for text in texts[name]
            }
            frame[name] = frame[name].map(respelt).astype(object)
    return frame


def _type_table(table: Table, sheet: Sheet, habits: Habits, findings: Findings) -> Rows:
    rows = sheet.cells.index.to_numpy(np.int64)
    distinct = {name: pd.factorize(column.to_numpy()) for name, column in sheet.cells.items()}

    habits = _habits(
        table, {name: texts for name, (_, texts) in distinct.items()}, sheet, habits.start
    )
    typed = default_rows(table, len(rows)).columns
    for name, column in table.columns.items():
        if name in distinct:
            codes, found = distinct[name]
            if column.kind in _DATED:
                try:
                    dates.check_spellings(found, sheet.day_first)
                except CellError as error:
                    findings.fault(table.name, None, name, error.problem, error.remedy)
            typed[name] = _type_column(table, column, codes, found, rows, habits, findings)
        elif column.required and len(rows):
            findings.fault(
                table.name, None, name, "this required column is missing", "Add it to the header"
            )
    return Rows(
        rows,
        **typed,
        **{name: sheet.cells[name].to_numpy() for name in distinct if name not in typed},
    )


def _type_column(
    table: Table,
    column: Column,
    codes: NDArray[np.intp],
    texts: NDArray[np.object_],
    rows: NDArray[np.int64],
    habits: Habits,
    findings: Findings,
) -> NDArray[Any]:
    blank = _blank(column)
    values: NDArray[Any] = np.full(len(texts), blank, _dtype(column))
    errors: dict[int, CellError] = {}
    doubts: dict[int, CellError] = {}
    if column.kind is Kind.NAME:
        values = np.where(texts == "", values, texts)
    else:
        for code, text in enumerate(texts):
            try:
                values[code] = value = cells.read(column, text, habits) if text else blank
                if isinstance(value, Distribution) and _is_cut_much(value):
                    cut = (
                        "negative draws count as 0"
                        if value.mean > value.stated_mean
                        else "draws above 1 count as 1"
                    )
                    problem = f"{cut}, which moves the mean from {value.stated_mean:.4g} to {value.mean:.4g}"
                    doubts[code] = CellError(
                        problem, "Consider gamma or pert, which stay in bounds"
                    )
            except CellError as error:
                errors[code], values[code] = error, blank
    if column.required:
        errors |= dict.fromkeys(
            np.flatnonzero(texts == "").tolist(), CellError("this cell is blank", "Fill it in")
        )
    for found, report in ((errors, findings.fault), (doubts, findings.warn)):
        for place in np.flatnonzero(np.isin(codes, list(found))) if found else ():
            report(
                table.name,
                rows[place],
                column.name,
                found[codes[place]].problem,
                found[codes[place]].remedy,
            )
    return values[codes]


def _is_cut_much(law: Distribution) -> bool:
    return abs(law.mean - law.stated_mean) > 0.01 * abs(law.stated_mean - law.floor)


def _dtype(column: Column) -> type:
    return float if column.kind in _FLOATS else bool if column.kind is Kind.FLAG else object


@cache
def _blank(column: Column) -> object:
    if column.default:
        return cells.read(column, column.default, Habits(dt.datetime.min))
    return math.nan if column.kind in _FLOATS else "" if column.kind in _WORDS else None
