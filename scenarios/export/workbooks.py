"""Workbooks, with a sheet for each table."""

import datetime as dt
import math
import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

import twin
from scenarios.export.columns import Source, plain
from twin import toolkit

MAX_SHEET_ROWS = 1_048_575
MAX_SHEET_COLUMNS = 16_384
MAX_CELL_LETTERS = 32_767
MAX_TITLE_LETTERS = 31
MAX_DIGITS = 15
_FIRST_SURE_DAY = dt.date(1900, 3, 1)
_FORBIDDEN_IN_TITLE = re.compile(r"[\[\]:*?/\\\x00-\x1f]|^'|'$")
_STYLES = {
    "heading": {"bold": True},
    "time": {"num_format": "yyyy-mm-dd hh:mm:ss"},
    "share": {"num_format": "0.00%"},
    "large": {"num_format": "#,##0"},
    "small": {"num_format": "0.0###"},
}


def write_workbook(path: Path, sources: Mapping[str, Source]) -> None:
    """Raises InputError rather than cut a table or a cell short."""
    import xlsxwriter

    titles = _sheet_titles(sources)
    tables = {name: _for_a_sheet(name, source) for name, source in sources.items()}
    for name, title in titles.items():
        if title != name:
            tables = {each: _referring_to(title, name, rows) for each, rows in tables.items()}
    try:
        with xlsxwriter.Workbook(
            path, {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
        ) as book:
            formats = {name: book.add_format(style) for name, style in _STYLES.items()}
            for name, rows in tables.items():
                _write_sheet(book.add_worksheet(titles[name]), rows, formats)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _sheet_titles(names: Collection[str]) -> dict[str, str]:
    """A title that Excel allows for each name, and no two alike.

    The names that fit choose first.
    """
    titles: dict[str, str] = {}
    taken = set()
    for name in sorted(names, key=lambda name: _fitted(name, "") != name):
        candidates = (_fitted(name, f"_{number}" if number > 1 else "") for number in count(1))
        titles[name] = next(title for title in candidates if toolkit.keyword(title) not in taken)
        taken.add(toolkit.keyword(titles[name]))
    return titles


def _fitted(name: str, ending: str) -> str:
    # Excel counts in UTF-16.
    kept = name.encode("utf-16-le")[: 2 * (MAX_TITLE_LETTERS - len(ending))].decode(
        "utf-16-le", "ignore"
    )
    return (_FORBIDDEN_IN_TITLE.sub("_", kept) or "table") + ending


def _referring_to(title: str, name: str, rows: pa.Table) -> pa.Table:
    """A cell such as `fit(receipts.days)` follows its history to the sheet's title, so that the
    model still loads.
    """
    spellings = r"[\s_-]+".join(map(re.escape, toolkit.keyword(name).split("_")))
    mention = rf"(?i)((?:\(|[-−–])\s*){spellings}\."
    for place, column in enumerate(rows.columns):
        if column.type == pa.string():
            is_reference = pc.match_substring_regex(column, r"(?i)\b(fit|empirical|resample) *\(")
            renamed = pc.if_else(
                is_reference, pc.replace_substring_regex(column, mention, rf"\1{title}."), column
            )
            rows = rows.set_column(place, rows.column_names[place], renamed)
    return rows


def _for_a_sheet(name: str, source: Source) -> pa.Table:
    windows = []
    for window in source():
        windows.append(window)
        if sum(map(len, windows)) > MAX_SHEET_ROWS:
            raise twin.InputError(
                f"{name} has more rows than a sheet holds. Export it as CSV, or name other tables."
            )
    rows = pa.concat_tables(windows)
    if rows.num_columns > MAX_SHEET_COLUMNS:
        raise twin.InputError(f"{name} has more columns than a sheet holds. Export it as CSV.")
    columns = list(map(plain, rows.columns))
    for title, column in zip(rows.column_names, columns, strict=True):
        if (
            column.type == pa.string()
            and (pc.max(pc.utf8_length(column)).as_py() or 0) > MAX_CELL_LETTERS
        ):
            raise twin.InputError(
                f"{name}, column {title} has longer text than a cell holds. Export it as CSV."
            )
    return pa.table(columns, rows.column_names)


def _write_sheet(sheet: Any, rows: pa.Table, formats: Mapping[str, Any]) -> None:
    sheet.freeze_panes(1, 0)
    for place, name in enumerate(rows.column_names):
        sheet.set_column(place, place, max(len(name) + 2, 12))
        _write_text(sheet, 0, place, name, formats["heading"])
    shares = [name in twin.KPIS and twin.KPIS[name].unit == "share" for name in rows.column_names]
    batches = rows.to_batches(10_000)
    cells = (
        row
        for batch in batches
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
    )
    # Each cell is written by its type, since `write` would take some text for a formula or a link.
    for number, row in enumerate(cells, 1):
        for place, cell in enumerate(row):
            if cell is None or cell in (math.inf, -math.inf):
                continue
            if isinstance(cell, float):
                sheet.write_number(number, place, cell, formats.get(_style(cell, shares[place])))
            elif isinstance(cell, str) or _would_change(cell):
                _write_text(sheet, number, place, str(cell))
            elif isinstance(cell, bool):
                sheet.write_boolean(number, place, cell)
            elif isinstance(cell, dt.date):
                sheet.write_datetime(
                    number, place, cell, formats["time"] if isinstance(cell, dt.datetime) else None
                )
            else:
                sheet.write_number(
                    number, place, float(cell), formats.get(_style(float(cell), shares[place]))
                )


def _would_change(cell: Any) -> bool:
    """Excel keeps 15 digits of a long code, and its calendar starts in 1900 with a leap day that
    never was.
    """
    if isinstance(cell, dt.date):
        return cell.toordinal() < _FIRST_SURE_DAY.toordinal()
    return isinstance(cell, int | Decimal) and not -(10**MAX_DIGITS) < cell < 10**MAX_DIGITS


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as markup. In pieces it is text.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _style(value: float, is_share: bool) -> str:
    """A whole number may be a count or a code, and a tiny one would show as 0."""
    if is_share:
        return "share"
    return "" if value % 1 == 0 or abs(value) < 0.01 else "large" if abs(value) >= 1000 else "small"
