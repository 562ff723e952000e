"""Reads a model's sheets from a folder, a workbook or DataFrames."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from twin import spelling
from twin.distributions import mentioned
from twin.faults import CellError, Findings, InputError
from twin.schema import TABLES, Table
from twin.tables.delimited import read_delimited
from twin.tables.parquet import is_parquet, load_parquet
from twin.tables.sheets import Sheet, from_frame
from twin.tables.workbooks import Workbook

Source = str | os.PathLike[str] | Mapping[str, pd.DataFrame]
TableSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pd.Series | Mapping[str, Any]

SCENARIO_FILES = ("scenarios.yaml", "scenarios.yml")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_REMARKS = ("notes", "readme", "read_me", "about", "cover", "instructions", "assumptions")
_USUAL_TITLES = {"bill_of_materials": "bom", "bills_of_materials": "bom"}


class _Entry(NamedTuple):
    """What may be a table."""

    title: str
    file: str
    read: Callable[[Table, Findings], Sheet]
    is_hidden: bool = False

    @property
    def name(self) -> str:
        return spelling.keyword(self.title)


def read_sheets(
    source: Source,
    findings: Findings,
    mentions: str = "",
    *,
    everything: bool = False,
    tables: Mapping[str, Table] = TABLES,
) -> dict[str, Sheet]:
    """The known `tables` in `source`, and the histories that their cells, or the text `mentions`, refer to.

    `everything` keeps the columns and tables that a model would ignore. Raises at once if one can't be read, since
    every later check would mislead.
    """
    found: dict[str, Sheet] = {}
    unreadable = False

    def take(entry: _Entry, table: Table) -> None:
        nonlocal unreadable
        name = entry.name
        if name in found:
            findings.fault(
                entry.file,
                None,
                None,
                f"{name} is also given by {found[name].file}",
                "Keep one of them",
            )
            return
        findings.files[name] = entry.file
        try:
            found[name] = entry.read(table, findings)
        except CellError as error:
            findings.fault(name, None, None, error.problem, error.remedy)
            unreadable = True
        if entry.is_hidden and not table.is_free and name in found and len(found[name].cells):
            problem = "the sheet is hidden, so it may or may not be meant"
            findings.fault(
                name, None, None, problem, "Show it to use it, or rename it to leave it out"
            )

    entries = list(_entries(source, findings, takes_workbooks=tables is not TABLES))
    for entry in entries:
        if table := tables.get(entry.name):
            take(entry, replace(table, has_attributes=True) if everything else table)
    histories = referred_to(found, mentions)
    for entry in (each for each in entries if each.name not in tables):
        meant = spelling.nearest(_USUAL_TITLES.get(entry.name, entry.name), tables, 0.75)
        if entry.name in histories:
            take(entry, Table.free(entry.name, histories[entry.name]))
        elif meant and not entry.is_hidden:
            findings.fault(
                entry.file,
                None,
                None,
                f"{entry.title!r} is not a table",
                f"Did you mean {meant!r}?",
            )
        else:
            if entry.name not in _REMARKS:
                problem = f"{entry.title!r} is not a table, nor a history that a cell uses"
                findings.warn(entry.file, None, None, problem, "It is ignored")
            if everything:
                with suppress(CellError):
                    found[entry.name] = entry.read(Table.free(entry.name), Findings())
    if unreadable:
        findings.raise_faults()
    return found


def referred_to(sheets: Mapping[str, Sheet], mentions: str = "") -> dict[str, set[str]]:
    """The histories that random cells use, with the columns to expect in each."""
    found: dict[str, set[str]] = {}
    texts = [mentions]
    for name in sheets.keys() & TABLES.keys():
        cells = sheets[name].cells
        random = (
            column.name
            for column in TABLES[name].declared
            if column.is_random and column.name in cells
        )
        texts += [text for column in random for text in cells[column].unique()]
    for table, column in mentioned("\n".join(texts)):
        found.setdefault(table, set()).add(column)
    return found


def read_sheet(source: TableSource, table: Table, title: str | None = None) -> Sheet:
    """One table, from a file of any kind or a DataFrame. `title` is that of a workbook's sheet. Raises InputError."""
    findings = Findings()
    if not isinstance(source, str | os.PathLike):
        entry = _frame_entry("the table", source)
    elif Path(source).is_file() or is_parquet(Path(source)):
        entry = _file_entry(Path(source), title, table.name)
    else:
        raise InputError(f"{source}: there is no such file.")
    findings.files[table.name] = entry.file
    try:
        sheet = entry.read(table, findings)
    except CellError as error:
        raise InputError(f"{entry.file}: {error}") from None
    findings.raise_faults()
    return sheet


def sheet_titles(path: Path) -> list[str]:
    """Those on show; none, unless it is a workbook."""
    return Workbook(path).shown if path.suffix.lower() in WORKBOOKS else []


def _frame_entry(title: str, frame: Any) -> _Entry:
    return _Entry(
        title,
        title,
        lambda table, findings: from_frame(title, table, pd.DataFrame(frame), findings),
    )


def _file_entry(path: Path, title: str | None, name: str) -> _Entry:
    """Of a workbook, the sheet with that `title`; else the one with the table's `name`, or the only one with data."""
    if is_parquet(path):
        return _Entry(path.stem, path.name, partial(_read_parquet, path))
    if path.suffix.lower() not in WORKBOOKS:
        return _Entry(path.stem, path.name, partial(read_delimited, path))
    workbook = Workbook(path)
    wanted = spelling.keyword(title or name)
    chosen = [
        each
        for each in (workbook.titles if title else workbook.shown)
        if spelling.keyword(each) == wanted
    ]
    if not (chosen or title):
        chosen = [
            each for each in workbook.shown if spelling.keyword(each) not in _REMARKS
        ] or workbook.shown
    if len(chosen) > 1:
        chosen = list(islice(filterfalse(workbook.is_empty, chosen), 2))
    if len(chosen) != 1:
        remedy = f"Call one of them {name}" if name else "Name one with --sheet"
        raise InputError(f"{path.name} has the sheets {', '.join(workbook.titles)}. {remedy}.")
    return _Entry(path.stem, workbook.file(chosen[0]), partial(workbook.read, chosen[0]))


def _read_parquet(path: Path, table: Table, findings: Findings) -> Sheet:
    return from_frame(path.name, table, load_parquet(path), findings)


def _entries(source: Source, findings: Findings, takes_workbooks: bool) -> Iterator[_Entry]:
    """A model's folder is saved to, so it can't have workbooks for tables. One that is only read `takes_workbooks`."""
    if isinstance(source, Mapping):
        yield from (_frame_entry(title, frame) for title, frame in source.items())
    elif (path := Path(source)).is_dir():
        yield from _folder_entries(path, findings, takes_workbooks)
    elif not path.exists():
        raise InputError(f"{path}: there is no such folder or workbook.")
    elif path.suffix.lower() in WORKBOOKS:
        workbook = Workbook(path)
        for title in workbook.titles:
            yield _Entry(
                title,
                workbook.file(title),
                partial(workbook.read, title),
                title not in workbook.shown,
            )
    else:
        raise InputError(
            f"{path}: a model is a folder of tables or a workbook. Give the folder that holds this file."
        )


def _folder_entries(folder: Path, findings: Findings, takes_workbooks: bool) -> Iterator[_Entry]:
    files = [file for file in sorted(folder.iterdir()) if not file.name.startswith((".", "~$"))]
    books = [file for file in files if file.suffix.lower() in WORKBOOKS]
    if books and not any(spelling.keyword(file.stem) in TABLES for file in files):
        raise InputError(f"{folder} holds no tables. Did you mean the workbook {books[0]}?")
    for file in (each for each in files if each.name.lower() not in SCENARIO_FILES):
        name = spelling.keyword(file.stem)
        if file.suffix.lower() in (".csv", ".tsv", ".parquet"):
            yield _file_entry(file, None, name)
        elif takes_workbooks and file in books:
            yield _Entry(file.stem, file.name, partial(_read_workbook, file))
        elif name in TABLES and file.is_file():
            findings.fault(
                file.name, None, None, "this kind of file can't be a table", "Save it as CSV"
            )
        elif file.is_file() and name not in _REMARKS:
            findings.warn(
                file.name, None, None, "this is not a CSV, TSV or Parquet file", "It is ignored"
            )


def _read_workbook(path: Path, table: Table, findings: Findings) -> Sheet:
    return _file_entry(path, None, table.name).read(table, findings)
