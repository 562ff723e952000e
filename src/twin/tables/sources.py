"""Reads a model's sheets from a folder, a workbook or DataFrames."""

import csv
import io
import os
import statistics
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import charset_normalizer
import pandas as pd

from twin import spelling
from twin.distributions import mentioned
from twin.faults import CellError, Findings, InputError
from twin.schema import TABLES, Table
from twin.tables import sheets
from twin.tables.limits import MAX_BYTES, MAX_CELLS, refuse_above
from twin.tables.sheets import Sheet
from twin.tables.workbooks import Workbook

Source = str | os.PathLike[str] | Mapping[str, pd.DataFrame]
TableSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pd.Series | Mapping[str, Any]
Reader = Callable[[Table, Findings], tuple[pd.DataFrame, str | None]]

SCENARIO_FILES = ("scenarios.yaml", "scenarios.yml")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_REMARKS = ("notes", "readme", "read_me", "about", "cover", "instructions", "assumptions")
_USUAL_TITLES = {"bill_of_materials": "bom", "bills_of_materials": "bom"}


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

    def take(name: str, file: str, table: Table, read: Reader) -> None:
        nonlocal unreadable
        if name in found:
            findings.fault(file, None, None, f"{name} is also given by {found[name].file}", "Keep one of them")
            return
        findings.files[name] = file
        try:
            found[name] = Sheet(file, *read(table, findings))
        except CellError as error:
            findings.fault(name, None, None, error.problem, error.remedy)
            unreadable = True

    entries = [(spelling.keyword(title), title, file, read) for title, file, read in _entries(source, findings)]
    for name, _, file, read in entries:
        if name in tables:
            take(name, file, replace(tables[name], has_attributes=True) if everything else tables[name], read)
    histories = referred_to(found, mentions)
    for name, title, file, read in (entry for entry in entries if entry[0] not in tables):
        if name in histories:
            take(name, file, Table.free(name, histories[name]), read)
        elif meant := spelling.nearest(_USUAL_TITLES.get(name, name), tables, 0.75):
            findings.fault(file, None, None, f"{title!r} is not a table", f"Did you mean {meant!r}?")
        else:
            if name not in _REMARKS:
                problem = f"{title!r} is not a table, nor a history that a cell uses"
                findings.warn(file, None, None, problem, "It is ignored")
            with suppress(CellError):
                found |= {name: Sheet(file, *read(Table.free(name), Findings()))} if everything else {}
    if unreadable:
        findings.raise_faults()
    return found


def referred_to(sheets: Mapping[str, Sheet], mentions: str = "") -> dict[str, set[str]]:
    """The histories that random cells use, with the columns to expect in each."""
    found: dict[str, set[str]] = {}
    texts = [mentions]
    for name in sheets.keys() & TABLES.keys():
        cells = sheets[name].cells
        random = (column.name for column in TABLES[name].declared if column.is_random and column.name in cells)
        texts += [text for column in random for text in cells[column].unique()]
    for table, column in mentioned("\n".join(texts)):
        found.setdefault(table, set()).add(column)
    return found


def read_sheet(source: TableSource, table: Table, title: str | None = None) -> Sheet:
    """One table, from a file of any kind or a DataFrame. `title` is that of a workbook's sheet. Raises InputError."""
    findings = Findings()
    read: Reader
    if not isinstance(source, str | os.PathLike):
        file, read = "the table", partial(_read_frame, pd.DataFrame(source))
    elif not (path := Path(source)).is_file():
        raise InputError(f"{path}: there is no such file.")
    elif path.suffix.lower() in WORKBOOKS:
        workbook = Workbook(path)
        known = {spelling.keyword(each): each for each in workbook.titles}
        title = title or known.get(table.name)
        if (title is None and len(known) > 1) or (title is not None and spelling.keyword(title) not in known):
            raise InputError(f"{path.name} has the sheets {', '.join(workbook.titles)}. Name one with --sheet.")
        title = known[spelling.keyword(title or workbook.titles[0])]
        file, read = f"{path.name}, sheet {title}", partial(_read_sheet, workbook, title)
    else:
        file, read = path.name, partial(_read_parquet if path.suffix.lower() == ".parquet" else _read_csv, path)
    findings.files[table.name] = file
    try:
        sheet = Sheet(file, *read(table, findings))
    except CellError as error:
        raise InputError(f"{file}: {error}") from None
    findings.raise_faults()
    return sheet


def _entries(source: Source, findings: Findings) -> Iterator[tuple[str, str, Reader]]:
    """Each candidate table's title, the name of its file, and how to read it."""
    if isinstance(source, Mapping):
        for title, frame in source.items():
            yield title, title, partial(_read_frame, pd.DataFrame(frame))
    elif (path := Path(source)).is_dir():
        readers = {".csv": _read_csv, ".tsv": _read_csv, ".parquet": _read_parquet}
        files = [file for file in sorted(path.iterdir()) if not file.name.startswith((".", "~$"))]
        books = [file for file in files if file.suffix.lower() in WORKBOOKS]
        if books and not any(spelling.keyword(file.stem) in TABLES for file in files):
            raise InputError(f"{path} holds no tables. Did you mean the workbook {books[0]}?")
        for file in files:
            if file.name.lower() in SCENARIO_FILES:
                continue
            if file.suffix.lower() in readers:
                yield file.stem, file.name, partial(readers[file.suffix.lower()], file)
            elif spelling.keyword(file.stem) in TABLES and file.is_file():
                findings.fault(file.name, None, None, "this kind of file can't be a table", "Save it as CSV")
            elif file.is_file() and spelling.keyword(file.stem) not in _REMARKS:
                findings.warn(file.name, None, None, "this is not a CSV, TSV or Parquet file", "It is ignored")
    elif not path.exists():
        raise InputError(f"{path}: there is no such folder or workbook.")
    elif path.suffix.lower() in WORKBOOKS:
        workbook = Workbook(path)
        for title in workbook.titles:
            yield title, f"{path.name}, sheet {title}", partial(_read_sheet, workbook, title)
    else:
        raise InputError(f"{path}: a model is a folder of tables or a workbook. Give the folder that holds this file.")


def sheet_titles(path: Path) -> list[str]:
    """None, unless it is a workbook."""
    return list(Workbook(path).titles) if path.suffix.lower() in WORKBOOKS else []


def read_text(path: Path, limit: int) -> str:
    refuse_above(limit, path.stat().st_size, "bytes")
    decoded = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None or "\0" in str(decoded):
        raise CellError("this is not text", "Save it as UTF-8")
    return str(decoded)


def _read_csv(path: Path, table: Table, findings: Findings) -> tuple[pd.DataFrame, str | None]:
    try:
        text = read_text(path, MAX_BYTES)
        separator = max(",;\t|", key=partial(_separator_score, table, text[:500_000]))
        lines = text.splitlines()
        width = 1 + max((line.count(separator) for line in lines), default=0)
        refuse_above(MAX_CELLS, len(lines) * width, "cells")
        layout = {"sep": separator, "names": range(width), "skipinitialspace": True, "skip_blank_lines": False}
        grid = pd.read_csv(io.StringIO(text), dtype=object, na_filter=False, **layout).to_numpy()
    except (OSError, csv.Error, pd.errors.ParserError) as error:
        raise CellError(f"it can't be read ({error})", "Check the file, and that its quotes are closed") from error
    return sheets.from_grid(table, grid, findings), None if separator in (";\t" if table.is_free else ";") else "."


def _separator_score(table: Table, head: str, separator: str) -> tuple[int, int]:
    """The known columns that it finds; then, in a table of the user's own, the rows that it cuts as the header."""
    rows = list(islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), sheets.HEADER_SEARCH_ROWS))
    scores = [sheets.header_score(table, row) for row in rows]
    if not (table.is_free and (widths := [len(row) for row in rows if row])):
        return max(scores, default=0), 0
    usual = len(rows[scores.index(max(scores))]) if max(scores) else max(statistics.multimode(widths))
    return max(scores), widths.count(usual) if usual > 1 else -sum(width > 1 for width in widths)


def _parquet(path: Path) -> pd.DataFrame:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            refuse_above(MAX_CELLS, file.metadata.num_rows * file.metadata.num_columns, "cells")
            return file.read().to_pandas(integer_object_nulls=True)
    except (OSError, pa.ArrowException) as error:
        raise CellError(f"it can't be read ({error})", "Save it again as Parquet") from error


def _read_parquet(path: Path, table: Table, findings: Findings) -> tuple[pd.DataFrame, str | None]:
    return _read_frame(_parquet(path), table, findings)


def read_parquet(path: Path) -> pd.DataFrame:
    """With its own types. Raises InputError."""
    try:
        return _parquet(path)
    except CellError as error:
        raise InputError(f"{path.name}: {error}") from None


def as_parquet(cells: pd.DataFrame) -> bytes:
    """A file that reads back as the same text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = io.BytesIO()
    pq.write_table(pa.table({name: pa.array(cells[name].to_numpy(), pa.string()) for name in cells}), file)
    return file.getvalue()


def _read_frame(frame: pd.DataFrame, table: Table, findings: Findings) -> tuple[pd.DataFrame, str | None]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [(str(title), map(sheets.as_text, cells)) for title, cells in frame.items()]
    return sheets.match_columns(table, columns, 2, findings), "."


def _read_sheet(workbook: Workbook, title: str, table: Table, findings: Findings) -> tuple[pd.DataFrame, str]:
    return sheets.from_grid(table, workbook.grid(title), findings), "."
