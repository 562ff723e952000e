"""Reads a snapshot: today's state, and new rows for a model's histories."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import replace

from twin import spelling
from twin.faults import Findings, InputError
from twin.model import Model
from twin.schema import TABLES, Table
from twin.syncing.moments import Pinner
from twin.tables import (
    Sheet,
    Source,
    as_export,
    plain_cells,
    read_sheets,
    tidy_export,
    titles_for,
    type_table,
)

IN_PROGRESS = Table(
    "work_in_progress",
    "Jobs that have had their components.",
    (
        *(TABLES["stock"].columns[name] for name in ("site", "product", "quantity")),
        replace(TABLES["pipeline"].columns["arrives"], name="ends"),
    ),
)
STATE = {name: TABLES[name] for name in ("stock", "orders", "pipeline")} | {
    IN_PROGRESS.name: IN_PROGRESS
}


def read_snapshot(
    source: Source,
    model: Model,
    today: dt.datetime,
    findings: Findings,
    day_first: bool | None,
    decimal: str | None,
    columns: Mapping[str, str],
) -> dict[str, Sheet]:
    """Its tables of state, in plain cells, and its rows for the `model`'s histories. The options are `sync`'s."""
    tables = {name: as_export(table, titles_for(name, columns)) for name, table in STATE.items()}
    for name, own in model.histories.sheets.items():
        tables[name] = replace(
            Table.free(name, map(spelling.keyword, own.cells)), named=titles_for(name, columns)
        )
    found = read_sheets(source, findings, tables=tables)
    _check_titles(found, columns)
    sheets = {
        name: replace(each, day_first=day_first, mark=decimal or each.mark)
        for name, each in found.items()
    }
    for name in sheets.keys() & STATE.keys():
        sheets[name] = tidy_export(STATE[name], sheets[name], findings, is_open=name != "stock")
        type_table(STATE[name], sheets[name], today, findings)
    if "stock" not in sheets or sheets["stock"].cells.empty:
        remedy = "Add a table stock, with site, product and quantity"
        findings.fault("the snapshot", None, None, "it has no stock", remedy)
    findings.raise_faults()
    for name in sheets.keys() & STATE.keys():
        cells = plain_cells(name, sheets[name], STATE)
        sheets[name] = Sheet(sheets[name].file, Pinner(today).table(STATE[name], cells))
    return sheets


def _check_titles(sheets: Mapping[str, Sheet], columns: Mapping[str, str]) -> None:
    for name, title in columns.items():
        having = [
            table for table, sheet in sheets.items() if spelling.keyword(title) in sheet.written
        ]
        if not any(titles_for(table, {name: title}) for table in having):
            raise InputError(
                f"The snapshot has no column {title!r} that could be {name}. Check the title."
            )
