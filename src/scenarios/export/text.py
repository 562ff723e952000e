"""CSV files."""

from enum import StrEnum
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from scenarios.export.columns import Source, plain


class Guard(StrEnum):
    """What is put before text that a spreadsheet would run as a formula."""

    QUOTE = "'"
    """For reading in a spreadsheet only, since a name may really start with one."""
    SPACE = " "
    """For a table that we may read again. No name starts with a space, so our readers drop it."""
    NONE = ""


def _guarded(column: pa.ChunkedArray, guard: Guard) -> pa.ChunkedArray:
    if column.type != pa.string() or guard is Guard.NONE:
        return column
    is_number = pc.match_substring_regex(column, r"^[-+][\d.,]+$")
    return pc.if_else(is_number, column, pc.replace_substring_regex(column, r"^([=+\-@\t\r])", rf"{guard}\1"))


def write_csv(path: Path, source: Source, guard: Guard) -> None:
    """In UTF-8, with commas and decimal points."""
    import pyarrow.csv

    with path.open("wb") as file:
        # Without the mark, Excel misreads accents.
        file.write("\ufeff".encode())
        for number, rows in enumerate(source()):
            header = _guarded(pa.chunked_array([rows.column_names], pa.string()), guard).to_pylist()
            text = pa.table([_guarded(plain(column), guard) for column in rows.columns], header)
            pyarrow.csv.write_csv(text, file, pyarrow.csv.WriteOptions(include_header=number == 0))
