"""Reads the sheets that are wanted of a source: one table, or a model's with their histories."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from twin import spelling
from twin.distributions import mentioned
from twin.faults import CellError, Findings, InputError
from twin.schema import TABLES, Table
from twin.tables.formats import REMARKS, Source, TableSource, open_table, open_tables
from twin.tables.headers import SEARCH_ROWS
from twin.tables.readers import Reader
from twin.tables.sheets import Sheet

SET_ASIDE = "_set_aside"
"""Ends a name so that it is taken for no table's."""
_USUAL_TITLES = {"bill_of_materials": "bom", "bills_of_materials": "bom"}
FIRST_ROWS = 10


def read_sheet(source: TableSource, table: Table, title: str | None = None) -> Sheet:
    """One `table` from a file or DataFrame, in text unless it is the user's own.

    `title` is that of a workbook's sheet. Raises InputError.
    """
    reader = open_table(source, title, table.name)
    findings = Findings({table.name: reader.file})
    try:
        sheet = reader.read(table, findings)
    except CellError as error:
        raise InputError(f"{reader.file}: {error}") from None
    findings.raise_faults()
    return sheet if table.is_free else sheet.as_texts()


def first_rows(source: TableSource, title: str | None = None) -> pd.DataFrame:
    """The first rows under a table's header, as text. This is quick however long the table is.

    Args:
        source: A file or DataFrame.
        title: That of a workbook's sheet.

    Returns:
        Up to ten rows, under the titles that a reading of the whole table gives.

    Raises:
        InputError: It can't be read at all. Lesser faults are left to that reading.
    """
    reader = open_table(source, title)
    try:
        sheet = reader.read_top(Table.free(""), Findings(), SEARCH_ROWS + FIRST_ROWS)
    except CellError as error:
        raise InputError(f"{reader.file}: {error}") from None
    return replace(sheet, cells=sheet.cells.head(FIRST_ROWS)).as_texts().cells


def read_sheets(
    source: Source,
    findings: Findings,
    mentions: str = "",
    *,
    everything: bool = False,
    tables: Mapping[str, Table] = TABLES,
) -> dict[str, Sheet]:
    """Reads the known tables of a source, and the histories that they use.

    Args:
        source: A folder, a workbook, or DataFrames by name.
        findings: Takes the faults and warnings.
        mentions: Further text that may refer to histories, such as the scenarios.
        everything: Keep the columns and tables that a model would ignore or refuse.
        tables: Those that are known.

    Returns:
        The sheets by name, in text.

    Raises:
        ModelError: If one can't be read at all, since every later check would mislead.
    """
    readers = open_tables(source, findings, takes_workbooks=tables is not TABLES)
    gathered = _Gathering(findings, everything)
    for reader in readers:
        if table := tables.get(reader.name):
            gathered.take(reader, table)
    histories = referred_to(gathered.sheets, mentions)
    for reader in readers:
        if reader.name in tables:
            continue
        if reader.name in histories:
            gathered.take(reader, Table.free(reader.name, histories[reader.name]))
        elif everything:
            gathered.take_quietly(reader)
        else:
            _report_unused(reader, tables, findings)
    if gathered.lacks_one:
        findings.raise_faults()
    return gathered.sheets


def referred_to(sheets: Mapping[str, Sheet], mentions: str = "") -> dict[str, set[str]]:
    """The histories that the `sheets`' random cells or the `mentions` use, with their columns."""
    texts = [mentions]
    for name in sheets.keys() & TABLES.keys():
        cells = sheets[name].cells
        for column in TABLES[name].declared:
            if column.is_random and column.name in cells:
                texts.extend(cells[column.name].unique())
    found: dict[str, set[str]] = {}
    for history, title in mentioned("\n".join(texts)):
        found.setdefault(history, set()).add(title)
    return found


class _Gathering:
    """The `sheets` read so far. It `lacks_one` if one couldn't be read."""

    def __init__(self, findings: Findings, keeps_all: bool) -> None:
        self.sheets: dict[str, Sheet] = {}
        self.lacks_one = False
        self._findings = findings
        self._keeps_all = keeps_all

    def take(self, reader: Reader, table: Table) -> None:
        name = reader.name
        if name in self.sheets:
            problem = f"{name} is also given by {self.sheets[name].file}"
            self._findings.fault(reader.file, None, None, problem, "Keep one of them")
            return
        self._findings.files[name] = reader.file
        if self._keeps_all:
            table = replace(table, has_attributes=True, keeps_all=True)
        try:
            sheet = reader.read(table, self._findings).as_texts()
        except CellError as error:
            self._findings.fault(name, None, None, error.problem, error.remedy)
            self.lacks_one = True
            return
        self.sheets[name] = sheet
        if reader.is_hidden and not table.is_free and len(sheet.cells):
            problem = "the sheet is hidden, so it may or may not be meant"
            remedy = "Show it to use it, or rename it to leave it out"
            self._findings.fault(name, None, None, problem, remedy)

    def take_quietly(self, reader: Reader) -> None:
        """What no model uses needn't be a table at all."""
        name = reader.name
        meant = table_meant(name)
        table = Table.free(name, TABLES[meant].columns if meant else ())
        if meant and reader.is_hidden:
            # Saved as a file, it would no longer be hidden.
            name += SET_ASIDE
        with suppress(CellError):
            self.sheets[name] = reader.read(replace(table, keeps_all=True), Findings()).as_texts()


def table_meant(name: str, tables: Mapping[str, Table] = TABLES) -> str | None:
    """The one of the `tables` that a file's or sheet's `name` misspells, if any."""
    return spelling.nearest(_USUAL_TITLES.get(name, name), tables, 0.75)


def _report_unused(reader: Reader, tables: Mapping[str, Table], findings: Findings) -> None:
    """It is ignored, with a warning, unless its title misspells a table's."""
    meant = table_meant(reader.name, tables)
    problem = f"{reader.title!r} is not a table"
    if meant and not reader.is_hidden:
        findings.fault(reader.file, None, None, problem, f"Did you mean {meant!r}?")
    elif reader.name not in REMARKS:
        problem += ", nor a history that a cell uses"
        findings.warn(reader.file, None, None, problem, "It is ignored")
