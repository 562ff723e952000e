"""CSV files."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from scenarios.export.columns import Source, plain

GUARD = "\N{NO-BREAK SPACE}"
"""Goes before text that a spreadsheet would run as a formula.

Our readers drop it, as they drop any space round a cell. An apostrophe would become part of the
name, and a spreadsheet may trim a plain space and run what is left.
"""


def _guarded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type != pa.string():
        return column
    is_number = pc.match_substring_regex(column, r"^[-+][\d.,]+$")
    return pc.if_else(
        is_number, column, pc.replace_substring_regex(column, r"^(\s*[=+\-@])", rf"{GUARD}\1")
    )


def write_csv(path: Path, source: Source) -> None:
    """In UTF-8, with commas and decimal points."""
    import pyarrow.csv

    with path.open("wb") as file:
        # Without the mark, Excel misreads accents.
        file.write("\ufeff".encode())
        for number, rows in enumerate(source()):
            header = _guarded(pa.chunked_array([rows.column_names], pa.string())).to_pylist()
            text = pa.table([_guarded(plain(column)) for column in rows.columns], header)
            pyarrow.csv.write_csv(text, file, pyarrow.csv.WriteOptions(include_header=number == 0))
