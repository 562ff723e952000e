"""Moves a model's tables to the day and the state of a snapshot."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from twin.model import Model
from twin.schema import TABLES
from twin.syncing.consuming import as_consumed
from twin.syncing.moments import Pinner
from twin.syncing.snapshot import IN_PROGRESS
from twin.tables import Sheet, as_text, plain_cells

REPLACED = ("stock", "orders", "pipeline", "plan", "replay")
"""The tables that lose rows in a sync."""


def _joined(*parts: Sheet | None) -> Sheet | None:
    """Faults name the first, and its rows keep their numbers."""
    given = [part for part in parts if part and len(part.cells)]
    if not given:
        return None
    cells = pd.concat([part.cells for part in given]).fillna("").astype(object)
    own_rows = given[0].cells.index
    further_rows = own_rows.max() + 1 + np.arange(len(cells) - len(own_rows))
    return Sheet(given[0].file, cells.set_axis([*own_rows, *further_rows]))


def _to_come(sheet: Sheet | None, column: str, first: dt.datetime) -> Sheet | None:
    """Its rows from that moment on, and those that move with the start."""
    if sheet is None or not len(sheet.cells):
        return None
    dates = pd.to_datetime(sheet.cells[column], format="ISO8601", errors="coerce")
    return _joined(replace(sheet, cells=sheet.cells[~(dates < first)]))


def _settings(sheet: Sheet | None, today: dt.datetime) -> Sheet | None:
    if sheet and len(sheet.cells):
        is_outdated = sheet.cells.setting.str.lower().isin(["start", "warmup"])
        sheet = replace(sheet, cells=sheet.cells[~is_outdated])
    start = pd.DataFrame({"setting": ["start"], "value": as_text(today)}, [2])
    return _joined(sheet, Sheet("settings", start))


def _orders(own: Sheet | None, given: Sheet | None, today: dt.datetime) -> Sheet | None:
    """A snapshot with an order after today has the whole book."""
    tomorrow = today + dt.timedelta(days=1)
    if _to_come(given, "date", tomorrow):
        return given
    return _joined(
        given, _to_come(own, "date", tomorrow if _to_come(given, "date", today) else today)
    )


def _pinned(model: Model, name: str) -> Sheet:
    sheet = model.sheets[name]
    pinner = Pinner(model.network.settings.start)
    return Sheet(sheet.file, pinner.table(TABLES[name], plain_cells(name, sheet)))


def own_orders(model: Model, today: dt.datetime) -> Sheet:
    """The `model`'s own orders from `today` on, perhaps none."""
    own = _pinned(model, "orders") if "orders" in model.sheets else None
    required = [column.name for column in TABLES["orders"].declared if column.required]
    return _to_come(own, "date", today) or Sheet("orders", pd.DataFrame(columns=required))


def moved(model: Model, snapshot: Mapping[str, Sheet], today: dt.datetime) -> dict[str, Sheet]:
    """The `model`'s own tables as of `today`, with the `snapshot`'s state.

    What they dated earlier has happened.
    """
    sheets = {name: _pinned(model, name) for name in model.sheets if name in TABLES}
    if jobs := snapshot.get(IN_PROGRESS.name):
        jobs = replace(
            jobs, cells=jobs.cells.rename(columns={"site": "destination", "ends": "arrives"})
        )
    if inventory := sheets.get("inventory"):
        inventory = replace(
            inventory, cells=inventory.cells.drop(columns="initial", errors="ignore")
        )
    changed = {
        "settings": _settings(sheets.get("settings"), today),
        "stock": snapshot["stock"],
        "inventory": inventory,
        "demand": as_consumed(sheets.get("demand")),
        "orders": _orders(sheets.get("orders"), snapshot.get("orders"), today),
        "pipeline": _joined(snapshot.get("pipeline"), jobs),
        "plan": _to_come(sheets.get("plan"), "start", today),
        "replay": None,
    }
    return {name: sheet for name, sheet in (sheets | changed).items() if sheet}
