"""Results as CSV files or a workbook."""

import datetime as dt
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import twin
from scenarios.results import Results
from twin import toolkit

MAX_SHEET_ROWS = 1_048_575
Source = Callable[[], Iterable[pa.Table]]
_STYLES = {
    "heading": {"bold": True},
    "time": {"num_format": "yyyy-mm-dd hh:mm:ss"},
    "share": {"num_format": "0.00%"},
    "large": {"num_format": "#,##0"},
    "small": {"num_format": "0.0###"},
}


def export(results: Results, to: Path, names: Sequence[str]) -> list[Path]:
    """Without `names`, a workbook leaves out the tables with many rows for each replication."""
    is_workbook = to.suffix.lower() == ".xlsx"
    if to.suffix.lower() in (".csv", ".xls", ".xlsm", ".ods", ".parquet"):
        raise twin.InputError(f"{to}: name a workbook that ends in .xlsx, or a folder for the CSV files.")
    brief, detail = _sources(results)
    sources = brief | detail
    for name in names:
        if name not in sources:
            raise twin.InputError(f"These results have no table {name!r}. {toolkit.advise(name, sources)}")
    chosen = {name: sources[name] for name in names or (brief if is_workbook else sources)}
    files = [to] if is_workbook else [to / f"{name}.csv" for name in chosen]
    for file in files:
        toolkit.check_new_file(file)
    if is_workbook:
        _write_workbook(to, chosen)
    else:
        with ExitStack() as undo:
            for file, source in zip(files, chosen.values(), strict=True):
                _write_csv(file, source)
                undo.callback(file.unlink)
            undo.pop_all()
    return files


def _sources(results: Results) -> tuple[dict[str, Source], dict[str, Source]]:
    tables, is_run = results.manifest["tables"], results.manifest["study"]["kind"] in ("run", "replay")
    frames: dict[str, Callable[[], pd.DataFrame]] = {
        name: partial(getattr, results, name) for name in results.manifest["findings"] if name != "nets"
    }
    if is_run:
        frames |= {"summary": results.summary, "risk": results.risk}
        if len(results.scenarios) > 1:
            frames["ranking"] = lambda: results.ranking().assign(kpi=results.objective().name)
            frames["differences"] = results.differences
        frames |= {"causes": results.causes} if "shortages" in tables else {}
        frames |= {"shortage_forecast": results.shortage_forecast} if "misses" in tables else {}

    def scanned(table: str) -> Iterator[pa.Table]:
        for scenario in results.scenarios:
            yield from results.scan(table, scenario)

    brief: dict[str, Source] = {name: partial(_whole, make) for name, make in frames.items()}
    return brief | {"kpis": partial(scanned, "kpis")}, {name: partial(scanned, name) for name in tables[1:]}


def _whole(make: Callable[[], pd.DataFrame]) -> Iterator[pa.Table]:
    frame = make()
    yield pa.Table.from_pandas(frame.reset_index(drop=not any(frame.index.names)), preserve_index=False)


def export_frames(frames: Mapping[str, pd.DataFrame], file: str | os.PathLike[str]) -> None:
    """Any DataFrames as the sheets of a workbook, or one as a CSV or Parquet file, with their text kept as text."""
    toolkit.check_new_file(to := Path(file))
    sources: dict[str, Source] = {name: partial(_whole, frame.copy) for name, frame in frames.items()}
    if to.suffix.lower() == ".xlsx":
        _write_workbook(to, sources)
    elif to.suffix.lower() == ".parquet":
        with toolkit.replacing(to) as draft:
            next(iter(frames.values())).to_parquet(draft, index=False)
    else:
        _write_csv(to, *sources.values())


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type) or pa.types.is_large_string(column.type):
        return column.cast(pa.string())
    if pa.types.is_timestamp(column.type):
        has_times = pc.any(pc.not_equal(column, pc.floor_temporal(column, unit="day"))).as_py()
        return column.cast(pa.timestamp("s") if has_times else pa.date32(), safe=False)
    return pc.if_else(pc.is_nan(column), None, column) if pa.types.is_floating(column.type) else column


def _inert(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A spreadsheet would run text that starts like a formula."""
    if column.type != pa.string():
        return column
    is_number = pc.match_substring_regex(column, r"^[-+][\d.,]+$")
    return pc.if_else(is_number, column, pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1"))


def _write_csv(path: Path, source: Source) -> None:
    import pyarrow.csv

    with toolkit.replacing(path) as draft, draft.open("wb") as file:
        # Without the mark, Excel misreads accents.
        file.write("\ufeff".encode())
        for number, rows in enumerate(source()):
            header = _inert(pa.chunked_array([rows.column_names])).to_pylist()
            text = pa.table([_inert(_plain(column)) for column in rows.columns], header)
            pyarrow.csv.write_csv(text, file, pyarrow.csv.WriteOptions(include_header=number == 0))


def _write_workbook(path: Path, sources: dict[str, Source]) -> None:
    import xlsxwriter

    tables = {name: _for_a_sheet(name, source) for name, source in sources.items()}
    with toolkit.replacing(path) as draft:
        try:
            with xlsxwriter.Workbook(draft, {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
                formats = {name: book.add_format(style) for name, style in _STYLES.items()}
                for name, rows in tables.items():
                    _write_sheet(book.add_worksheet(name), rows, formats)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error


def _for_a_sheet(name: str, source: Source) -> pa.Table:
    windows = []
    for window in source():
        windows.append(window)
        if sum(map(len, windows)) > MAX_SHEET_ROWS:
            raise twin.InputError(f"{name} has more rows than a sheet holds. Export it as CSV, or name other tables.")
    return pa.concat_tables(windows)


def _write_sheet(sheet: Any, rows: pa.Table, formats: Mapping[str, Any]) -> None:
    """Each cell is written by its type, since `write` would take some text for a formula or a link."""
    writers = {str: sheet.write_string, bool: sheet.write_boolean, dt.date: sheet.write_datetime}
    writers[dt.datetime] = partial(sheet.write_datetime, cell_format=formats["time"])
    sheet.freeze_panes(1, 0)
    for place, name in enumerate(rows.column_names):
        sheet.set_column(place, place, max(len(name) + 2, 12))
        sheet.write_string(0, place, name, formats["heading"])
    shares = [name in twin.KPIS and twin.KPIS[name].unit == "share" for name in rows.column_names]
    batches = pa.table([_plain(column) for column in rows.columns], rows.column_names).to_batches(10_000)
    cells = (row for batch in batches for row in zip(*(column.to_pylist() for column in batch.columns), strict=True))
    for number, row in enumerate(cells, 1):
        for place, cell in enumerate(row):
            if cell is not None and cell not in (math.inf, -math.inf):
                if type(cell) in writers:
                    writers[type(cell)](number, place, cell)
                else:
                    sheet.write_number(number, place, cell, formats.get(_style(cell, shares[place])))


def _style(value: float, is_share: bool) -> str:
    """A whole number may be a count or a code, and a tiny one would show as 0."""
    if is_share:
        return "share"
    return "" if value % 1 == 0 or abs(value) < 0.01 else "large" if abs(value) >= 1000 else "small"
