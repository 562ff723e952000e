"""Moves a model's tables to the day and the state of a snapshot."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from twin.distributions import Distribution
from twin.faults import Findings
from twin.model import Model
from twin.schema import TABLES, Column, Kind, Table
from twin.tables import Habits, Sheet, Source, as_text, plain_cells, read_cell, read_sheets, type_table

IN_PROGRESS = Table(
    "work_in_progress",
    "Jobs that have had their components.",
    (
        *(TABLES["stock"].columns[name] for name in ("site", "product", "quantity")),
        replace(TABLES["pipeline"].columns["arrives"], name="ends"),
    ),
)
STATE = {name: TABLES[name] for name in ("stock", "orders", "pipeline")} | {IN_PROGRESS.name: IN_PROGRESS}
_MOMENTS = (Kind.MOMENT, Kind.RANDOM_MOMENT, Kind.WHEN)


def read_snapshot(
    source: Source, model: Model, today: dt.datetime, day_first: bool | None, findings: Findings
) -> dict[str, Sheet]:
    """Its tables of state, in plain cells, and its new rows for the model's histories."""
    used = "\n".join([repr(model.scenario_file.written), *(str(each.reference) for each in model.network.inputs)])
    sheets = {
        name: replace(each, day_first=day_first)
        for name, each in read_sheets(source, findings, used, tables=STATE).items()
    }
    for name in sheets.keys() & STATE.keys():
        type_table(STATE[name], sheets[name], today, findings)
    if not len(sheets.get("stock", Sheet("", pd.DataFrame())).cells):
        findings.fault(
            "the snapshot", None, None, "it has no stock", "Add a table stock, with site, product and quantity"
        )
    findings.raise_faults()
    return {
        name: Sheet(sheet.file, _dated(STATE[name], plain_cells(name, sheet, STATE), today)) if name in STATE else sheet
        for name, sheet in sheets.items()
    }


def _as_date(column: Column, text: str, start: dt.datetime) -> str:
    if not text or "(" in text:
        return text
    cell = read_cell(column, text, Habits(start))
    kind, days = cell if isinstance(cell, tuple) else ("step", cell.shift if isinstance(cell, Distribution) else cell)
    return as_text(start + dt.timedelta(days=float(str(days)))) if kind == "step" else text


def _dated(table: Table, cells: pd.DataFrame, start: dt.datetime) -> pd.DataFrame:
    """Days since the start become dates, so that they stay where they are when it moves."""
    columns = (column for column in table.declared if column.kind in _MOMENTS and column.name in cells)
    dates = {
        column.name: {text: _as_date(column, text, start) for text in cells[column.name].unique()} for column in columns
    }
    return cells.assign(**{name: cells[name].map(each).astype(object) for name, each in dates.items()})


def _joined(*parts: Sheet | None) -> Sheet | None:
    """Faults name the first, and its rows keep their numbers."""
    if not (given := [part for part in parts if part and len(part.cells)]):
        return None
    cells = pd.concat([part.cells for part in given]).fillna("").astype(object)
    own = given[0].cells.index
    return Sheet(given[0].file, cells.set_axis([*own, *range(own.max() + 1, own.max() + 1 + len(cells) - len(own))]))


def moved(model: Model, snapshot: Mapping[str, Sheet], today: dt.datetime) -> dict[str, Sheet]:
    """The model's own tables as of today. What they dated earlier has happened, and goes."""
    start = model.network.settings.start
    sheets = {
        name: Sheet(sheet.file, _dated(TABLES[name], plain_cells(name, sheet), start))
        for name, sheet in model.sheets.items()
        if name in TABLES
    }

    def to_come(sheet: Sheet | None, column: str, days: int = 0) -> Sheet | None:
        if sheet is None or not len(sheet.cells):
            return None
        dates = pd.to_datetime(sheet.cells[column], format="ISO8601")
        return _joined(replace(sheet, cells=sheet.cells[dates >= today + dt.timedelta(days=days)]))

    has_today, has_whole_book = (to_come(snapshot.get("orders"), "date", days) is not None for days in (0, 1))
    if jobs := snapshot.get(IN_PROGRESS.name):
        jobs = replace(jobs, cells=jobs.cells.rename(columns={"site": "destination", "ends": "arrives"}))
    settings = sheets.get("settings", Sheet("settings", pd.DataFrame({"setting": [], "value": []}, dtype=object)))
    settings = replace(settings, cells=settings.cells[~settings.cells.setting.str.lower().isin(["start", "warmup"])])
    changed = {
        "settings": _joined(
            settings, Sheet("settings", pd.DataFrame({"setting": ["start"], "value": as_text(today)}, [2]))
        ),
        "stock": snapshot["stock"],
        "inventory": (rows := sheets.get("inventory"))
        and replace(rows, cells=rows.cells.drop(columns="initial", errors="ignore")),
        "orders": _joined(
            snapshot.get("orders"), None if has_whole_book else to_come(sheets.get("orders"), "date", has_today)
        ),
        "pipeline": _joined(snapshot.get("pipeline"), jobs),
        "plan": to_come(sheets.get("plan"), "start"),
        "replay": None,
    }
    return {name: sheet for name, sheet in (sheets | changed).items() if sheet}
