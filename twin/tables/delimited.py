"""Reads text files, and reads and writes the cells of CSV and TSV files."""

import codecs
import csv
import io
import re
import statistics
from functools import partial
from itertools import islice
from operator import methodcaller
from pathlib import Path

import numpy as np
import pandas as pd

from twin.faults import CellError, Findings
from twin.schema import Kind, Table
from twin.tables import headers
from twin.tables.columns import from_grid
from twin.tables.limits import MAX_BYTES, MAX_CELLS, refuse_above
from twin.tables.rows import Array
from twin.tables.sheets import Sheet

_SEPARATORS = ",;\t|"
_QUOTED_DECIMAL_COMMA = re.compile(r'"-?[\d.]+,(?:\d\d?|\d{4,})"')
_THREE_DECIMALS = r"^-?[1-9]\d{0,2}\.\d{3}(?= ?[A-Za-z%]*$)"
_HEAD = 500_000
"""The characters that settle the separator."""
_TOP = 4_000_000
"""Those in which the first rows are looked for."""


def read_text(path: Path, limit: int) -> str:
    """The text of a file of up to `limit` bytes. Raises CellError."""
    from bs4 import UnicodeDammit

    refuse_above(limit, path.stat().st_size, "bytes")
    content = path.read_bytes()
    if content in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return ""
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise CellError("this is not text", "Save it as UTF-8")
    return text


def read_delimited(path: Path, table: Table, findings: Findings, rows: int | None = None) -> Sheet:
    """The file at `path` as that `table`; or only so many of its first `rows`.

    Raises CellError, and adds lesser faults to `findings`.
    """
    try:
        text = read_text(path, MAX_BYTES)
        if not text:
            problem = "the file is empty, as after a failed export"
            raise CellError(problem, "Export it again, or delete it")
        separator = max(_SEPARATORS, key=partial(_separator_score, table, text[:_HEAD]))
        grid = _grid(text[:_TOP] if rows else text, separator, rows)
    except (OSError, csv.Error, pd.errors.ParserError) as error:
        remedy = "Check the file, and that its quotes are closed"
        raise CellError(f"it can't be read ({error})", remedy) from error
    if text.isspace():
        problem = "the file has no header and no rows"
        findings.warn(table.name, None, None, problem, "Delete it if it isn't needed")
    # Where commas part the cells, they are seldom decimal marks too.
    is_parted_by_commas = separator == "," and grid.shape[1] > 1
    has_points = is_parted_by_commas and not _QUOTED_DECIMAL_COMMA.search(text, endpos=_HEAD)
    return from_grid(path.name, table, grid, findings, "." if has_points else None)


def _grid(text: str, separator: str, rows: int | None) -> Array:
    """Every row is made as wide as the widest, since a title may stand above the header."""
    lines = text.splitlines()
    width = 1 + max(map(methodcaller("count", separator), lines), default=0)
    refuse_above(MAX_CELLS, len(lines) * width, "cells")
    cells = pd.read_csv(
        io.StringIO(text),
        sep=separator,
        names=range(width),
        nrows=rows,
        dtype=object,
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
    )
    return np.asarray(cells.to_numpy())


def _separator_score(table: Table, head: str, separator: str) -> tuple[int, int]:
    """The known columns that it finds; then, in an export, the rows cut like the header."""
    lines = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    rows = list(islice(lines, headers.SEARCH_ROWS))
    scores = [headers.score(table, row) for row in rows]
    known = max(scores, default=0)
    widths = [len(row) for row in rows if row]
    if not widths or (known and not table.is_free):
        return known, 0
    usual = len(rows[scores.index(known)]) if known else max(statistics.multimode(widths))
    if usual > 1:
        return known, widths.count(usual)
    # A single column: the best separator is the one that cuts no row.
    return known, -sum(width > 1 for width in widths)


def as_delimited(table: Table | None, sheet: Sheet, has_tabs: bool) -> bytes:
    """A file that reads back as the `sheet` does. A history has no `table`."""
    cells = sheet.cells
    # The separator tells a reader which mark to expect. Where it can't, a fourth decimal does.
    separator = "," if sheet.mark == "." else ";"
    if sheet.mark == "." and (has_tabs or cells.shape[1] == 1):
        cells = _with_fourth_decimals(table, cells)
    titles = list(map(headers.as_written, cells))
    text = cells.to_csv(index=False, header=titles, sep="\t" if has_tabs else separator)
    return str(text).encode("utf-8-sig")


def _with_fourth_decimals(table: Table | None, cells: pd.DataFrame) -> pd.DataFrame:
    titles = list(cells)
    if table:
        titles = [each.name for each in table.declared if each.kind is not Kind.NAME]
    patterns = dict.fromkeys(titles, _THREE_DECIMALS)
    return cells.replace(patterns, dict.fromkeys(titles, r"\g<0>0"), regex=True)
