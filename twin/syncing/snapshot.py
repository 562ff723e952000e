"""Reads a snapshot: today's state, and new rows for a model's histories."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from twin import spelling
from twin.faults import Findings
from twin.model import Model
from twin.options import option
from twin.schema import TABLES, Table
from twin.syncing.deliveries import due_to_ship, has_delivery_dates
from twin.syncing.moments import Pinner
from twin.syncing.names import with_known_names, with_known_origins
from twin.syncing.reading import SnapshotReading
from twin.syncing.remarks import Remarks, check_units
from twin.tables import (
    Records,
    Sheet,
    Source,
    own_columns,
    plain_cells,
    read_sheets,
    rows_that_count,
    type_table,
)

IN_PROGRESS = Table(
    "work_in_progress",
    "Jobs that have had their components.",
    (
        *(TABLES["stock"].columns[name] for name in ("site", "product", "quantity")),
        replace(TABLES["pipeline"].columns["arrives"], name="ends", required=True),
        *(TABLES["pipeline"].columns[name] for name in ("order", "expires")),
    ),
)
STATE = {name: TABLES[name] for name in ("stock", "orders", "pipeline")} | {
    IN_PROGRESS.name: IN_PROGRESS
}


@dataclass(frozen=True)
class Snapshot:
    """The chain as of `today`, and the `reading` that its exports need.

    Once it is read, `sheets` has its tables of state in plain cells, and its rows for histories.
    """

    today: dt.datetime
    reading: SnapshotReading
    sheets: Mapping[str, Sheet] = field(default_factory=dict)

    def read(self, source: Source, model: Model, findings: Findings) -> "Snapshot":
        """Reads the `source` for that `model`. Raises InputError."""
        tables = {name: self.reading.fitted(each) for name, each in snapshot_tables(model).items()}
        sheets = self.reading.applied(read_sheets(source, findings, tables=tables), source, STATE)
        state = [name for name in sheets if name in STATE]
        for name in state:
            sheet = rows_that_count(tables[name], sheets[name], findings, is_open=name != "stock")
            sheet = with_known_names(tables[name], sheet, model)
            sheets[name] = Remarks(tables[name], sheet, self.today, findings).heeded()
        check_units({name: sheets[name] for name in state}, findings)
        for name in state:
            is_whole = _has_required_columns(STATE[name], sheets[name], findings)
            sheets[name] = own_columns(STATE[name], sheets[name], findings)
            if is_whole:
                type_table(STATE[name], sheets[name], self.today, findings)
        if "pipeline" in sheets:
            sheets["pipeline"] = with_known_origins(sheets["pipeline"], model, findings)
        if "stock" not in sheets or sheets["stock"].cells.empty:
            remedy = "Add a table stock, with site, product and quantity"
            findings.fault("the snapshot", None, None, "it has no stock", remedy)
        findings.raise_faults()
        for name in state:
            cells = plain_cells(name, sheets[name], STATE)
            cells = Pinner(self.today).table(STATE[name], cells)
            if name == "orders" and len(cells) and has_delivery_dates(tables[name], sheets[name]):
                cells = due_to_ship(cells, model)
            sheets[name] = Sheet(sheets[name].file, cells)
        return replace(self, sheets=sheets)

    def export(self, history: str) -> Records | None:
        """Its rows for that `history`, if it has any."""
        sheet = self.sheets.get(history)
        if sheet is None or sheet.cells.empty:
            return None
        return Records.of_export(sheet)


def snapshot_tables(model: Model) -> dict[str, Table]:
    """The tables that a snapshot of the `model` may have, by name."""
    histories = model.histories.sheets.items()
    return STATE | {
        name: Table.free(name, map(spelling.keyword, own.cells)) for name, own in histories
    }


def _has_required_columns(table: Table, sheet: Sheet, findings: Findings) -> bool:
    """The `findings` are told how to name those that it lacks."""
    lacking = [
        each.name for each in table.declared if each.required and each.name not in sheet.cells
    ]
    if sheet.cells.empty:
        return True
    for name in lacking:
        remedy = f"Add it, or name it with {option('columns', {table.option_name(name): 'TITLE'})}"
        findings.fault(table.name, None, name, "this required column is missing", remedy)
    return not lacking
