"""Chooses the reader for whatever a user gives. Only this module goes by a file's ending."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from twin import spelling
from twin.faults import Findings, InputError
from twin.options import option
from twin.schema import NEW_TABLES, TABLES, Table
from twin.tables.readers import FrameReader, ParquetReader, Reader, SheetReader, TextReader
from twin.tables.sheets import Sheet
from twin.tables.workbooks import Workbook


class TableFile(NamedTuple):
    """The file at `path`, or the `sheet` of that workbook.

    In a snapshot, it may have a `day_first` and a `decimal` of its own.
    """

    path: str | os.PathLike[str]
    sheet: str | None = None
    day_first: bool | None = None
    decimal: str | None = None


Source = str | os.PathLike[str] | Mapping[str, pd.DataFrame | str | os.PathLike[str] | TableFile]
"""Several tables: a folder, a workbook, or DataFrames or files by name."""
TableSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pd.Series | Mapping[str, Any]
"""One table: a file, a DataFrame, or its columns by title."""

TABLE_FILES = (".csv", ".tsv", ".parquet")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SCENARIO_FILES = ("scenarios.yaml", "scenarios.yml")
REMARKS = ("notes", "readme", "read_me", "about", "cover", "instructions", "assumptions")
"""Files and sheets of these names are for people, and are passed over without a word."""


def is_parquet(path: Path) -> bool:
    """Whether `path` is a Parquet file or folder."""
    return path.suffix.lower() == ".parquet" and path.exists()


def is_workbook(path: Path) -> bool:
    """Whether `path` is named as a workbook."""
    return path.suffix.lower() in WORKBOOKS


def sheet_titles(path: Path) -> list[str]:
    """Those on show; none, unless `path` is a workbook."""
    return Workbook(path).shown if is_workbook(path) else []


def open_table(source: TableSource, sheet: str | None = None, name: str = "") -> Reader:
    """The reader of one table.

    Of a workbook, that is the `sheet`; else the one with the table's `name`, or the only one with
    data. Raises InputError.
    """
    if not isinstance(source, str | os.PathLike):
        return FrameReader("the table", "the table", source)
    path = Path(source)
    if is_parquet(path):
        return ParquetReader(path.stem, path.name, path)
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    if not is_workbook(path):
        return TextReader(path.stem, path.name, path)
    workbook = Workbook(path)
    titles = _candidates(workbook, sheet, name)
    if len(titles) != 1:
        remedy = f"Call one of them {name}" if name else f"Name one with {option('sheet')}"
        raise InputError(f"{path.name} has the sheets {', '.join(workbook.titles)}. {remedy}.")
    return SheetReader(path.stem, workbook.file(titles[0]), workbook, titles[0])


def _candidates(workbook: Workbook, sheet: str | None, name: str) -> list[str]:
    if sheet:
        wanted = spelling.keyword(sheet)
        return [title for title in workbook.titles if spelling.keyword(title) == wanted]
    named = [title for title in workbook.shown if spelling.keyword(title) == name]
    others = [title for title in workbook.shown if spelling.keyword(title) not in REMARKS]
    titles = named or others or workbook.shown
    if len(titles) == 1:
        return titles
    return list(islice(filterfalse(workbook.is_empty, titles), 2))


def open_tables(source: Source, findings: Findings, takes_workbooks: bool) -> list[Reader]:
    """A reader for all that may be a table in the `source`. `findings` are told of other files.

    A model's folder is saved to, so it can't have workbooks for tables. One that is only read
    `takes_workbooks`. Raises InputError.
    """
    if isinstance(source, Mapping):
        return [_open_named(title, table) for title, table in source.items()]
    path = Path(source)
    if path.is_dir():
        return list(_open_folder(path, findings, takes_workbooks))
    if not path.exists():
        raise InputError(f"{path}: there is no such folder or workbook.")
    if not is_workbook(path):
        problem = "a model is a folder of tables or a workbook"
        raise InputError(f"{path}: {problem}. Give the folder that holds this file.")
    workbook = Workbook(path)
    return [SheetReader(each, workbook.file(each), workbook, each) for each in workbook.titles]


def _open_named(title: str, table: object) -> Reader:
    """A file stands for the table of that `title`, whatever it is called itself."""
    if isinstance(table, str | os.PathLike):
        table = TableFile(table)
    if not isinstance(table, TableFile):
        return FrameReader(title, title, table)
    return replace(open_table(table.path, table.sheet, spelling.keyword(title)), title=title)


def _open_folder(folder: Path, findings: Findings, takes_workbooks: bool) -> Iterator[Reader]:
    files = [file for file in sorted(folder.iterdir()) if not file.name.startswith((".", "~$"))]
    workbooks = list(filter(is_workbook, files))
    names = {spelling.keyword(file.stem) for file in files} - NEW_TABLES
    if workbooks and names.isdisjoint(TABLES):
        raise InputError(f"{folder} holds no tables. Did you mean the workbook {workbooks[0]}?")
    for file in files:
        if is_parquet(file):
            yield ParquetReader(file.stem, file.name, file)
        elif file.suffix.lower() in TABLE_FILES:
            yield TextReader(file.stem, file.name, file)
        elif takes_workbooks and is_workbook(file):
            yield _WorkbookReader(file.stem, file.name, file)
        elif file.is_file() and file.name.lower() not in SCENARIO_FILES:
            _report_other_file(file, findings)


def _report_other_file(file: Path, findings: Findings) -> None:
    name = spelling.keyword(file.stem)
    if name in TABLES and name not in NEW_TABLES:
        problem = "this kind of file can't be a table"
        findings.fault(file.name, None, None, problem, "Save it as CSV")
    elif name not in REMARKS:
        problem = "this is not a CSV, TSV or Parquet file"
        findings.warn(file.name, None, None, problem, "It is ignored")


@dataclass(frozen=True)
class _WorkbookReader(Reader):
    """A workbook that stands for one table. It is opened only if that table is wanted."""

    path: Path

    def read(self, table: Table, findings: Findings) -> Sheet:
        return open_table(self.path, name=table.name).read(table, findings)
