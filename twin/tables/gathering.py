"""Reads the sheets that are wanted of a source: one table, or a model's with their histories."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from twin import spelling
from twin.distributions import mentioned
from twin.faults import CellError, Findings, InputError
from twin.schema import NEW_TABLES, TABLES, Table
from twin.tables.formats import REMARKS, Source, TableSource, open_table, open_tables
from twin.tables.headers import SEARCH_ROWS
from twin.tables.readers import Reader
from twin.tables.sheets import Sheet

SET_ASIDE = "_set_aside"
"""Ends a name so that it is taken for no table's."""
_USUAL_TITLES = {"bill_of_materials": "bom", "bills_of_materials": "bom"}
_LIKENESS = 0.75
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
    established = tables.keys() - NEW_TABLES
    for reader in readers:
        if reader.name in established:
            gathered.take(reader, tables[reader.name])
    histories = referred_to(gathered.sheets, mentions)
    for reader in readers:
        if reader.name in established:
            continue
        if reader.name in histories:
            gathered.take(reader, Table.free(reader.name, histories[reader.name]))
        elif reader.name in tables and _may_be(reader, tables[reader.name]):
            gathered.take(reader, tables[reader.name])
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


def _may_be(reader: Reader, table: Table) -> bool:
    """Whether it has one of the `table`'s headings, or can't be read to tell."""
    free = replace(Table.free(table.name, table.columns), keeps_all=True)
    try:
        titles = reader.read_top(free, Findings(), SEARCH_ROWS + FIRST_ROWS).cells
    except CellError:
        return True
    return any(spelling.keyword(title) in table.columns for title in titles)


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
        # Saved as a file, a hidden sheet would no longer be hidden.
        if name in NEW_TABLES or (meant and reader.is_hidden):
            name += SET_ASIDE
        with suppress(CellError):
            self.sheets[name] = reader.read(replace(table, keeps_all=True), Findings()).as_texts()


def table_meant(name: str, tables: Mapping[str, Table] = TABLES) -> str | None:
    """The one of the `tables` that a file's or sheet's `name` is or misspells, if any.

    A name that is only like a new table's, as `dates` is like `rates`, may be an older model's own.
    """
    if name in tables:
        return name
    established = [each for each in tables if each not in NEW_TABLES]
    return spelling.nearest(_USUAL_TITLES.get(name, name), established, _LIKENESS)


def _report_unused(reader: Reader, tables: Mapping[str, Table], findings: Findings) -> None:
    """It is ignored, with a warning, unless its title misspells a table's."""
    meant = table_meant(reader.name, tables)
    problem = f"{reader.title!r} is not a table"
    if reader.name in tables:
        problem = f"it has none of the headings of the table {meant}"
        required = [column.name for column in tables[reader.name].declared if column.required]
        remedy = f"It is ignored. Rename it, or give it {' and '.join(required)}"
        findings.warn(reader.file, None, None, problem, remedy)
    elif meant and not reader.is_hidden:
        findings.fault(reader.file, None, None, problem, f"Did you mean {meant!r}?")
    elif reader.name not in REMARKS:
        problem += ", nor a history that a cell uses"
        findings.warn(reader.file, None, None, problem, f"It is ignored{_hint(reader, tables)}")


def _hint(reader: Reader, tables: Mapping[str, Table]) -> str:
    """For what is like a new table in both its name and its headings."""
    like = spelling.nearest(reader.name, sorted(tables.keys() & NEW_TABLES), 0.5)
    return f". Did you mean {like!r}?" if like and _may_be(reader, tables[like]) else ""
