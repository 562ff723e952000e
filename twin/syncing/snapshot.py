"""Reads a snapshot: today's state, and new rows for a model's histories."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from twin import spelling
from twin.faults import Findings, InputError
from twin.fitting import check_sign, listed
from twin.model import Model
from twin.schema import TABLES, Table
from twin.syncing.moments import Pinner
from twin.tables import (
    Records,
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
        found = read_sheets(source, findings, tables=_expected(model, columns))
        _check_titles(found, columns)
        sheets = {name: self._with_options(sheet) for name, sheet in found.items()}
        state = [name for name in sheets if name in STATE]
        for name in state:
            sheets[name] = tidy_export(STATE[name], sheets[name], findings, is_open=name != "stock")
            type_table(STATE[name], sheets[name], self.today, findings)
        if "pipeline" in sheets:
            sheets["pipeline"] = _with_known_origins(sheets["pipeline"], model, findings)
        if "stock" not in sheets or sheets["stock"].cells.empty:
            remedy = "Add a table stock, with site, product and quantity"
            findings.fault("the snapshot", None, None, "it has no stock", remedy)
        findings.raise_faults()
        for name in state:
            cells = plain_cells(name, sheets[name], STATE)
            sheets[name] = Sheet(sheets[name].file, Pinner(self.today).table(STATE[name], cells))
        return replace(self, sheets=sheets)

    def export(self, history: str) -> Records | None:
        """Its rows for that `history`, if it has any."""
        sheet = self.sheets.get(history)
        if sheet is None or sheet.cells.empty:
            return None
        return Records(sheet, self.day_first, self.decimal, can_be_told=True)

    def _with_options(self, sheet: Sheet) -> Sheet:
        return replace(sheet, day_first=self.day_first, mark=self.decimal or sheet.mark)


def _with_known_origins(sheet: Sheet, model: Model, findings: Findings) -> Sheet:
    """An export lists vendors that the model may not have. A column called `origin` must fit."""
    if "origin" not in sheet.cells or "origin" in sheet.written:
        return sheet
    origins = sheet.as_texts().cells["origin"]
    is_unknown = ~origins.isin([*model.network.sites.site, ""])
    if not is_unknown.any():
        return sheet
    problem = f"the model has no site {listed(origins[is_unknown].unique())}"
    remedy = "Those rows are kept without an origin, so no disruption holds them up"
    findings.warn("pipeline", None, "origin", problem, remedy)
    return replace(sheet, cells=sheet.cells.assign(origin=origins.mask(is_unknown, "")))


def _expected(model: Model, columns: Mapping[str, str]) -> dict[str, Table]:
    tables = {name: as_export(table, titles_for(name, columns)) for name, table in STATE.items()}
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
