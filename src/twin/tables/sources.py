"""Reads a model's sheets from a folder, a workbook or DataFrames."""

import csv
import io
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from twin import spelling
from twin.faults import CellError, Findings, InputError
from twin.schema import TABLES, Table
from twin.tables import sheets
from twin.tables.limits import MAX_BYTES, MAX_CELLS, refuse_above
from twin.tables.sheets import Sheet
from twin.tables.workbooks import Workbook

Source = str | os.PathLike[str] | Mapping[str, pd.DataFrame]
Reader = Callable[[Table, Findings], tuple[pd.DataFrame, str | None]]

SCENARIO_FILES = ("scenarios.yaml", "scenarios.yml")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_sheets(source: Source, findings: Findings, every_column: bool = False) -> dict[str, Sheet]:
    """The known tables in `source`. Raises at once if one can't be read, since every later check would mislead."""
    found: dict[str, Sheet] = {}
    unreadable = False
    for title, file, read in _entries(source, findings):
        name = spelling.keyword(title)
        if name not in TABLES:
            meant = spelling.nearest(name, TABLES, 0.75)
            if meant:
                findings.fault(file, None, None, f"{title!r} is not a table", f"Did you mean {meant!r}?")
            else:
                findings.warn(file, None, None, f"{title!r} is not a table", "It is ignored")
        elif name in found:
            findings.fault(file, None, None, f"{name} is also given by {found[name].file}", "Keep one of them")
        else:
            findings.files[name] = file
            table = replace(TABLES[name], has_attributes=True) if every_column else TABLES[name]
            try:
                found[name] = Sheet(file, *read(table, findings))
            except CellError as error:
                findings.fault(name, None, None, error.problem, error.remedy)
                unreadable = True
    if unreadable:
        findings.raise_faults()
    return found


def _entries(source: Source, findings: Findings) -> Iterator[tuple[str, str, Reader]]:
    """Each candidate table's title, the name of its file, and how to read it."""
    if isinstance(source, Mapping):
        for title, frame in source.items():
            yield title, title, partial(_read_frame, pd.DataFrame(frame))
    elif (path := Path(source)).is_dir():
        readers = {".csv": _read_csv, ".tsv": _read_csv, ".parquet": _read_parquet}
        for file in sorted(path.iterdir()):
            if file.name.startswith((".", "~$")) or file.name.lower() in SCENARIO_FILES:
                continue
            if file.suffix.lower() in readers:
                yield file.stem, file.name, partial(readers[file.suffix.lower()], file)
            elif spelling.keyword(file.stem) in TABLES and file.is_file():
                findings.fault(file.name, None, None, "this kind of file can't be a table", "Save it as CSV")
            elif file.is_file():
                findings.warn(file.name, None, None, "this is not a CSV, TSV or Parquet file", "It is ignored")
    elif not path.exists():
        raise InputError(f"{path}: there is no such folder or workbook.")
    elif path.suffix.lower() in WORKBOOKS:
        workbook = Workbook(path)
        for title in workbook.titles:
            yield title, f"{path.name}, sheet {title}", partial(_read_sheet, workbook, title)
    else:
        raise InputError(f"{path}: a model is a folder of tables or a workbook. Give the folder that holds this file.")


def read_text(path: Path, limit: int) -> str:
    refuse_above(limit, path.stat().st_size, "bytes")
    decoded = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None or "\0" in str(decoded):
        raise CellError("this is not text", "Save it as UTF-8")
    return str(decoded)


def _read_csv(path: Path, table: Table, findings: Findings) -> tuple[pd.DataFrame, str | None]:
    try:
        text = read_text(path, MAX_BYTES)
        separator = max(",;\t|", key=partial(_separator_score, table, text[:50_000]))
        lines = text.splitlines()
        width = 1 + max((line.count(separator) for line in lines), default=0)
        refuse_above(MAX_CELLS, len(lines) * width, "cells")
        layout = {"sep": separator, "names": range(width), "skipinitialspace": True, "skip_blank_lines": False}
        grid = pd.read_csv(io.StringIO(text), dtype=object, na_filter=False, **layout).to_numpy()
    except (OSError, csv.Error, pd.errors.ParserError) as error:
        raise CellError(f"it can't be read ({error})", "Check the file, and that its quotes are closed") from error
    return sheets.from_grid(table, grid, findings), None if separator == ";" else "."


def _separator_score(table: Table, head: str, separator: str) -> int:
    rows = islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), sheets.HEADER_SEARCH_ROWS)
    return max((sheets.header_score(table, row) for row in rows), default=0)


def _read_parquet(path: Path, table: Table, findings: Findings) -> tuple[pd.DataFrame, str | None]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            refuse_above(MAX_CELLS, file.metadata.num_rows * file.metadata.num_columns, "cells")
            return _read_frame(file.read().to_pandas(integer_object_nulls=True), table, findings)
    except (OSError, pa.ArrowException) as error:
        raise CellError(f"it can't be read ({error})", "Save it again as Parquet") from error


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
