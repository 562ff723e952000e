"""Reads a model's sheets from a folder, a workbook or DataFrames."""

import csv
import io
import os
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import CellError, Findings, InputError
from twin.schema import TABLES, Table
from twin.tables import sheets
from twin.tables.sheets import Sheet

Source = str | os.PathLike[str] | Mapping[str, pd.DataFrame]
Reader = Callable[[Table, Findings], tuple[pd.DataFrame, str | None]]

MAX_BYTES = 500_000_000
MAX_CELLS = 100_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_sheets(source: Source, findings: Findings) -> dict[str, Sheet]:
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
            try:
                found[name] = Sheet(file, *read(TABLES[name], findings))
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
        readers = {".csv": _read_text, ".tsv": _read_text, ".parquet": _read_parquet}
        for file in sorted(path.iterdir()):
            if file.name.startswith((".", "~$")) or file.name == "scenarios.yaml":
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
        for title, rows in _read_workbook(path).items():
            yield title, f"{path.name}, sheet {title}", partial(_read_rows, rows)
    else:
        raise InputError(f"{path}: a model is a folder of tables or a workbook. Give the folder that holds this file.")


def _refuse_above(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise CellError(f"it holds {size:,} {what}, and the limit is {limit:,}", "Leave out what the model doesn't use")


def _read_text(path: Path, table: Table, findings: Findings) -> tuple[pd.DataFrame, str | None]:
    try:
        _refuse_above(MAX_BYTES, path.stat().st_size, "bytes")
        decoded = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if decoded is None or "\0" in str(decoded):
            raise CellError("this is not text", "Save it as UTF-8 CSV")
        text = str(decoded)
        separator = max(",;\t|", key=partial(_separator_score, table, text[:50_000]))
        lines = text.splitlines()
        width = 1 + max((line.count(separator) for line in lines), default=0)
        _refuse_above(MAX_CELLS, len(lines) * width, "cells")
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
            _refuse_above(MAX_CELLS, file.metadata.num_rows * file.metadata.num_columns, "cells")
            return _read_frame(file.read().to_pandas(integer_object_nulls=True), table, findings)
    except (OSError, pa.ArrowException) as error:
        raise CellError(f"it can't be read ({error})", "Save it again as Parquet") from error


def _read_frame(frame: pd.DataFrame, table: Table, findings: Findings) -> tuple[pd.DataFrame, str | None]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [(str(title), map(sheets.as_text, cells)) for title, cells in frame.items()]
    return sheets.match_columns(table, columns, 2, findings), "."


def _read_rows(read: Callable[[], list[list[object]]], table: Table, findings: Findings) -> tuple[pd.DataFrame, str]:
    return sheets.from_grid(table, np.array([list(map(sheets.as_text, row)) for row in read()], object), findings), "."


def _read_workbook(path: Path) -> dict[str, Callable[[], list[list[object]]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    def read(title: str) -> list[list[object]]:
        try:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        except CalamineError as error:
            raise CellError(f"it can't be read ({error})", "Save the workbook again") from error
        last_row, last_column = sheet.end or (0, 0)
        _refuse_above(MAX_CELLS, (last_row + 1) * (last_column + 1), "cells")
        return [list(row) for row in sheet.to_python(skip_empty_area=False)]

    try:
        _refuse_above(MAX_BYTES, path.stat().st_size, "bytes")
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _refuse_above(4 * MAX_BYTES, sum(part.file_size for part in archive.infolist()), "bytes unpacked")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    except (OSError, CalamineError, CellError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: the workbook can't be read: {error}") from error
    return {title: partial(read, title) for title in workbook.sheet_names}
