"""Reads text files, and reads and writes the cells of CSV and TSV files."""

import codecs
import csv
import io
import re
import statistics
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd

from twin.faults import CellError, Findings
from twin.schema import Kind, Table
from twin.tables import headers
from twin.tables.limits import MAX_BYTES, MAX_CELLS, refuse_above
from twin.tables.sheets import Sheet, from_grid

_QUOTED_DECIMAL_COMMA = re.compile(r'"-?[\d.]+,(?:\d\d?|\d{4,})"')
_THREE_DECIMALS = r"^-?[1-9]\d{0,2}\.\d{3}(?= ?[A-Za-z%]*$)"
_HEAD = 500_000
"""The characters that settle the separator."""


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


def read_delimited(path: Path, table: Table, findings: Findings) -> Sheet:
    """The file at `path` as that `table`. Raises CellError, and adds lesser faults to `findings`."""
    try:
        if not (text := read_text(path, MAX_BYTES)):
            raise CellError(
                "the file is empty, as after a failed export", "Export it again, or delete it"
            )
        if text.isspace():
            findings.warn(
                table.name,
                None,
                None,
                "the file has no header and no rows",
                "Delete it if it isn't needed",
            )
        separator = max(",;\t|", key=partial(_separator_score, table, text[:_HEAD]))
        lines = text.splitlines()
        width = 1 + max((line.count(separator) for line in lines), default=0)
        refuse_above(MAX_CELLS, len(lines) * width, "cells")
        layout = {
            "sep": separator,
            "names": range(width),
            "skipinitialspace": True,
            "skip_blank_lines": False,
        }
        grid = pd.read_csv(io.StringIO(text), dtype=object, na_filter=False, **layout).to_numpy()
    except (OSError, csv.Error, pd.errors.ParserError) as error:
        raise CellError(
            f"it can't be read ({error})", "Check the file, and that its quotes are closed"
        ) from error
    # Where commas part the cells, they are seldom decimal marks too.
    has_points = (
        separator == "," and width > 1 and not _QUOTED_DECIMAL_COMMA.search(text, endpos=_HEAD)
    )
    return from_grid(path.name, table, grid, findings, "." if has_points else None)


def _separator_score(table: Table, head: str, separator: str) -> tuple[int, int]:
    """The known columns that it finds; then, in a table of the user's own, the rows that it cuts as the header."""
    rows = list(
        islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), headers.SEARCH_ROWS)
    )
    scores = [headers.score(table, row) for row in rows]
    best = max(scores, default=0)
    widths = [len(row) for row in rows if row]
    if not (table.is_free and widths):
        return best, 0
    usual = len(rows[scores.index(best)]) if best else max(statistics.multimode(widths))
    return best, widths.count(usual) if usual > 1 else -sum(width > 1 for width in widths)


def as_delimited(table: Table | None, sheet: Sheet, has_tabs: bool) -> bytes:
    """A file that reads back as the `sheet` does. A history has no `table`."""
    cells = sheet.cells
    # The separator tells a reader which decimal mark to expect. Where it can't, a fourth decimal does.
    separator = "\t" if has_tabs else "," if sheet.mark == "." else ";"
    if sheet.mark == "." and (has_tabs or cells.shape[1] == 1):
        names = (
            [each.name for each in table.declared if each.kind is not Kind.NAME]
            if table
            else cells.columns
        )
        cells = cells.replace(
            dict.fromkeys(names, _THREE_DECIMALS), dict.fromkeys(names, r"\g<0>0"), regex=True
        )
    return str(cells.to_csv(index=False, sep=separator)).encode("utf-8-sig")
