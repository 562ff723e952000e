"""Types each sheet by the schema. Every distinct cell is read once."""

import datetime as dt
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from twin import spelling
from twin.distributions import Distribution
from twin.faults import AmbiguityError, CellError, Findings
from twin.schema import SETTINGS, TABLES, Column, Kind, Table
from twin.tables import cells, dates
from twin.tables.cells import Habits
from twin.tables.respelling import respell
from twin.tables.rows import Array, Rows
from twin.tables.sheets import Sheet, Texts

_FLOATS = (Kind.NUMBER, Kind.COUNT, Kind.DURATION, Kind.MOMENT, Kind.TIME_OF_DAY)
_WORDS = (Kind.TEXT, Kind.NAME, Kind.KEYWORD)
DATED = (Kind.DATE, Kind.MOMENT, Kind.RANDOM_MOMENT, Kind.WHEN)
NUMERIC = (*_FLOATS[:4], Kind.RANDOM, Kind.RANDOM_DURATION, Kind.RANDOM_MOMENT, Kind.WHEN)
_ABSENT = Sheet("", pd.DataFrame())


@dataclass(frozen=True)
class Settings:
    """The table `settings`, as docs/tables.md describes it. Lengths of time are in days."""

    name: str
    start: dt.datetime
    horizon: float
    warmup: float
    holding_rate: float
    receivables: float
    payables: float
    currency: str


def type_tables(
    sheets: Mapping[str, Sheet], findings: Findings
) -> tuple[Settings, dict[str, Rows]]:
    """The settings, and every table with all its columns, given or not.

    A faulty cell counts as blank, so that the checks that follow can still run.
    """
    settings = _settings(sheets.get("settings", _ABSENT), findings)
    tables = {
        name: _type_once(table, sheets.get(name, _ABSENT), settings.start, findings)
        for name, table in TABLES.items()
    }
    return settings, tables


def _type_once(table: Table, sheet: Sheet, start: dt.datetime, findings: Findings) -> Rows:
    """Variants share the sheets that they don't edit.

    One with something to report is read again.
    """
    key = table.name, start
    rows = sheet.typed.get(key)
    if rows is None:
        trial = Findings()
        rows = type_table(table, sheet, start, trial)
        if trial.faults or trial.warnings:
            return type_table(table, sheet, start, findings)
        if sheet is not _ABSENT:
            sheet.typed[key] = rows
    copies = {name: column.copy() for name, column in rows.columns.items()}
    return Rows(rows.row.copy(), **copies)


def type_table(table: Table, sheet: Sheet, start: dt.datetime, findings: Findings) -> Rows:
    """A `sheet` as that `table`, with moments as days since `start`. Faults go to `findings`."""
    rows = sheet.cells.index.to_numpy(np.int64)
    given = {name: Texts(*pd.factorize(own.to_numpy())) for name, own in sheet.cells.items()}
    distinct = {name: texts.distinct for name, texts in given.items()}
    # The table's cells together settle the decimal mark, and the order of day and month.
    habits = habits_of(table, distinct, sheet, start)
    typist = _Typist(table, rows, habits, findings, sheet.can_be_told)
    columns = default_rows(table, len(rows)).columns
    for name, column in table.columns.items():
        if name in given:
            typist.check_dates(column, given[name], sheet.day_first)
            columns[name] = typist.column(column, given[name])
        elif column.required and len(rows):
            problem = "this required column is missing"
            findings.fault(table.name, None, name, problem, "Add it to the header")
    attributes = {name: sheet.cells[name].to_numpy() for name in given if name not in columns}
    return Rows(rows, **columns, **attributes)


def default_rows(table: Table, count: int) -> Rows:
    """Rows whose every cell is blank."""
    columns: dict[str, Any] = {
        name: np.full(count, _blank(column), _dtype(column))
        for name, column in table.columns.items()
    }
    return Rows(np.zeros(count, np.int64), **columns)


def _settings(sheet: Sheet, findings: Findings) -> Settings:
    listed = type_table(TABLES["settings"], sheet, dt.datetime.min, findings)
    rows = dict(zip(listed.setting, listed.row.tolist(), strict=True))
    texts = dict(zip(listed.setting, listed.value, strict=True))
    numbers = [text for name, text in texts.items() if name not in ("name", "currency")]
    habits = Habits(dt.datetime.min, cells.decimal_mark(numbers, sheet.mark))
    values: dict[str, Any] = {}
    for name, column in SETTINGS.columns.items():
        try:
            text = texts.get(name)
            values[name] = cells.read(column, text, habits) if text else _blank(column)
        except CellError as error:
            problem = f"{name}: {error.problem}"
            findings.fault("settings", rows.get(name), "value", problem, error.remedy)
            values[name] = _blank(column)
    settings = Settings(**values)
    if settings.holding_rate > 1:
        problem = f"holding_rate is {settings.holding_rate:.0%} a year"
        remedy = "Add a % sign if it is a percentage"
        findings.warn("settings", rows["holding_rate"], "value", problem, remedy)
    if settings.warmup >= settings.horizon:
        problem = "the warm-up leaves nothing of the horizon to measure"
        remedy = "Shorten it, or lengthen the horizon"
        findings.fault("settings", rows["warmup"], "value", problem, remedy)
    return settings


def habits_of(
    table: Table, texts: Mapping[str, Iterable[str]], sheet: Sheet, start: dt.datetime
) -> Habits:
    """What the distinct `texts` of a `sheet`'s columns show together."""
    dated: list[str] = []
    numeric: list[str] = []
    for name, column in table.columns.items():
        if column.kind in DATED:
            dated.extend(texts.get(name, ()))
        if column.kind in NUMERIC:
            numeric.extend(texts.get(name, ()))
    written = [text for text in numeric if text not in sheet.exact]
    mark = cells.decimal_mark(written, None if sheet.decimal else sheet.mark) or sheet.decimal
    shown = dates.day_first(dated)
    return Habits(start, mark, sheet.day_first if shown is None else shown, sheet.exact)


def plain_cells(name: str, sheet: Sheet, tables: Mapping[str, Table] = TABLES) -> pd.DataFrame:
    """A faultless sheet's cells with decimal points and year-first dates.

    Each then means the same on its own. A history stays as it is, since each of its columns is
    read by its own cells.
    """
    plain = sheet.cells.copy()
    if name != "settings" or not _names_each_setting_once(plain):
        return _plain(tables.get(name, Table.free(name)), plain, sheet)
    # Each setting has a kind of its own, as a column has.
    names = plain["setting"].map(spelling.keyword).tolist()
    as_one_row = pd.DataFrame([plain["value"].tolist()], columns=names, dtype=object)
    values = _plain(SETTINGS, as_one_row, sheet).iloc[0]
    return plain.assign(value=values.set_axis(plain.index))


def _names_each_setting_once(settings: pd.DataFrame) -> bool:
    if not (len(settings) and {"setting", "value"} <= set(settings)):
        return False
    return bool(settings["setting"].map(spelling.keyword).is_unique)


def _plain(table: Table, frame: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    texts = {name: frame[name].unique() for name in frame}
    habits = habits_of(table, texts, sheet, dt.datetime.min)
    for name, column in table.columns.items():
        if name in texts and column.kind in (*NUMERIC, *DATED):
            may_be_date = column.kind in DATED
            respelt = {text: respell(column, text, may_be_date, habits) for text in texts[name]}
            frame[name] = frame[name].map(respelt).astype(object)
    return frame


@dataclass(frozen=True)
class _Typist:
    """Reads the columns of one `table`, whose cells stand in those `rows` of its file."""

    table: Table
    rows: Array
    habits: Habits
    findings: Findings
    can_be_told: bool

    def check_dates(self, column: Column, texts: Texts, day_first: bool | None) -> None:
        try:
            if column.kind in DATED:
                dates.check_spellings(texts.distinct, day_first)
        except CellError as error:
            self.findings.fault(self.table.name, None, column.name, error.problem, error.remedy)

    def column(self, column: Column, texts: Texts) -> Array:
        values: Array = np.full(len(texts.distinct), _blank(column), _dtype(column))
        is_blank = texts.distinct == ""
        errors: dict[int, CellError] = {}
        doubts: dict[int, CellError] = {}
        if column.kind is Kind.NAME:
            values[~is_blank] = texts.distinct[~is_blank]
        else:
            for code in np.flatnonzero(~is_blank).tolist():
                try:
                    value = cells.read(column, texts.distinct[code], self.habits)
                except CellError as error:
                    errors[code] = self._with_remedy(column, error)
                    continue
                values[code] = value
                if isinstance(value, Distribution) and _is_cut_much(value):
                    doubts[code] = _cut_warning(value)
        if column.required and is_blank.any():
            errors[int(is_blank.argmax())] = CellError("this cell is blank", "Fill it in")
        self._report(self.findings.fault, column, texts, errors)
        self._report(self.findings.warn, column, texts, doubts)
        return np.asarray(values[texts.codes])

    def _with_remedy(self, column: Column, error: CellError) -> CellError:
        if self.can_be_told and isinstance(error, AmbiguityError) and error.text:
            answer = "decimal" if spelling.readings(error.text) else "day_first"
            return CellError(error.problem, cells.say_which(answer))
        return _or_rename(column, error) if column.was_attribute else error

    def _report(
        self, tell: Callable[..., None], column: Column, texts: Texts, found: dict[int, CellError]
    ) -> None:
        """At every row that has a text in which something was `found`."""
        if not found:
            return
        for place in np.flatnonzero(np.isin(texts.codes, list(found))):
            error = found[texts.codes[place]]
            tell(self.table.name, self.rows[place], column.name, error.problem, error.remedy)


def _or_rename(column: Column, error: CellError) -> CellError:
    """The model may be older than the column, and mean something else by it."""
    meaning = f"{column.name} now has a meaning of its own"
    stop = "" if error.remedy.endswith("?") else "."
    remedy = f"{error.remedy}{stop} If this is your own attribute, rename the column: {meaning}"
    return CellError(error.problem, remedy)


def _cut_warning(law: Distribution) -> CellError:
    cut = "negative draws count as 0" if law.mean > law.stated_mean else "draws above 1 count as 1"
    problem = f"{cut}, which moves the mean from {law.stated_mean:.4g} to {law.mean:.4g}"
    return CellError(problem, "Consider gamma or pert, which stay in bounds")


def _is_cut_much(law: Distribution) -> bool:
    return abs(law.mean - law.stated_mean) > 0.01 * abs(law.stated_mean - law.floor)


def _is_float(column: Column) -> bool:
    """A flag whose blank is neither yes nor no is kept as 1, 0 or NaN."""
    return column.kind in _FLOATS or (column.kind is Kind.FLAG and not column.default)


def _dtype(column: Column) -> type:
    if _is_float(column):
        return float
    return bool if column.kind is Kind.FLAG else object


@cache
def _blank(column: Column) -> object:
    if column.default:
        return cells.read(column, column.default, Habits(dt.datetime.min))
    if _is_float(column):
        return math.nan
    return "" if column.kind in _WORDS else None
