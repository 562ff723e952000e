"""Reads a snapshot: today's state, and new rows for a model's histories."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from twin import spelling
from twin.faults import Findings, InputError
from twin.fitting import check_sign
from twin.model import Model
from twin.schema import TABLES, Table
from twin.syncing.deliveries import due_to_ship, has_delivery_dates
from twin.syncing.moments import Pinner
from twin.syncing.names import with_known_names, with_known_origins
from twin.syncing.remarks import Remarks, check_units
from twin.tables import (
    Records,
    Sheet,
    Source,
    as_export,
    own_columns,
    plain_cells,
    read_sheets,
    rows_that_count,
    titles_for,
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
    """The chain as of `today`. `day_first`, `decimal` and `sign` are the options of `sync`.

    Once it is read, `sheets` has its tables of state in plain cells, and its rows for histories.
    """

    today: dt.datetime
    day_first: bool | None
    decimal: str | None
    sign: str | None
    sheets: Mapping[str, Sheet] = field(default_factory=dict)

    def __post_init__(self) -> None:
        spelling.check_mark(self.decimal)
        check_sign(self.sign)

    def read(
        self, source: Source, model: Model, columns: Mapping[str, str], findings: Findings
    ) -> "Snapshot":
        """Reads the `source` for that `model`, with the user's `columns`. Raises InputError."""
        tables = snapshot_tables(model, columns)
        found = read_sheets(source, findings, tables=tables)
        _check_titles(found, columns)
        sheets = {name: sheet.told(self.day_first, self.decimal) for name, sheet in found.items()}
        state = [name for name in sheets if name in STATE]
        for name in state:
            sheet = rows_that_count(tables[name], sheets[name], findings, is_open=name != "stock")
            sheet = with_known_names(tables[name], sheet, model)
            sheets[name] = Remarks(tables[name], sheet, self.today, findings).heeded()
        check_units({name: sheets[name] for name in state}, findings)
        for name in state:
            sheets[name] = own_columns(STATE[name], sheets[name], findings)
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


def snapshot_tables(model: Model, columns: Mapping[str, str]) -> dict[str, Table]:
    """The tables that a snapshot of the `model` may have, to be read with the user's `columns`."""
    tables = {
        name: as_export(table, titles_for(name, columns), is_open=name != "stock")
        for name, table in STATE.items()
    }
    for name, own in model.histories.sheets.items():
        table = Table.free(name, map(spelling.keyword, own.cells))
        tables[name] = replace(table, named=titles_for(name, columns))
    return tables


def _check_titles(sheets: Mapping[str, Sheet], columns: Mapping[str, str]) -> None:
    for name, title in columns.items():
        having = [
            table for table, sheet in sheets.items() if spelling.keyword(title) in sheet.written
        ]
        if not any(titles_for(table, {name: title}) for table in having):
            raise InputError(
                f"The snapshot has no column {title!r} that could be {name}. Check the title."
            )
