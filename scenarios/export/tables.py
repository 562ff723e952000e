"""Chooses the tables and the kind of file, and sees that nothing is written over."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

import twin
from scenarios.export.columns import Source, from_frame
from scenarios.export.text import write_csv
from scenarios.export.workbooks import write_workbook
from twin import toolkit

ASKED = "asked"
"""The column, or the sheet, that says what the tables answer."""


def export(
    brief: Mapping[str, Source],
    detail: Mapping[str, Source],
    to: Path,
    names: Sequence[str],
    asked: str = "",
) -> list[Path]:
    """Writes the tables named. Without `names`, a workbook has the `brief` ones, and CSV all.

    What was `asked` isn't repeated in the millions of rows that the `detail` may have.
    """
    kind = to.suffix.lower()
    if kind in (".csv", ".xls", ".xlsm", ".ods", ".parquet"):
        raise twin.InputError(
            f"{to}: name a workbook that ends in .xlsx, or a folder for the CSV files."
        )
    sources = {**brief, **detail}
    for name in names:
        if name not in sources:
            advice = toolkit.advise(name, sources)
            raise twin.InputError(f"These results have no table {name!r}. {advice}")
    if kind == ".xlsx":
        with toolkit.creating(to) as draft:
            sheets = {name: sources[name] for name in names or brief}
            write_workbook(draft, _with_sheet(sheets, asked))
        return [to]
    sources |= {name: _with_column(source, asked) for name, source in brief.items()}
    files = {f"{name}.csv": sources[name] for name in names or sources}
    with toolkit.adding_files(to, list(files)) as drafts:
        for file, source in files.items():
            write_csv(drafts / file, source)
    return [to / file for file in files]


def _with_sheet(sheets: dict[str, Source], asked: str) -> dict[str, Source]:
    return {**sheets, ASKED: lambda: [pa.table({ASKED: [asked]})]} if asked else sheets


def _with_column(source: Source, asked: str) -> Source:
    """In every row, so that it outlasts sorting and filtering, and no row has a blank."""

    def labelled() -> Iterator[pa.Table]:
        for rows in source():
            yield rows.append_column(ASKED, pa.repeat(asked, len(rows)))

    return labelled if asked else source


def frame_source(make: Callable[[], pd.DataFrame]) -> Source:
    """A source that makes its DataFrame only when it is written."""
    return lambda: [from_frame(make())]


def export_frames(
    frames: Mapping[str, pd.DataFrame], file: str | os.PathLike[str], *, asked: str = ""
) -> None:
    """Writes DataFrames to a new file, with their text kept as text.

    Args:
        frames: Each by its name. A workbook takes several, and CSV or Parquet one.
        file: Its name ends in .xlsx or .parquet; any other gives CSV.
        asked: What they answer. A workbook gets it as a last sheet, and CSV as a last column.

    Raises:
        InputError: If the file exists, or can't hold the tables.
    """
    to = Path(file)
    kind = to.suffix.lower()
    if kind != ".xlsx" and len(frames) != 1:
        raise twin.InputError(
            f"{to} can hold one table, not {len(frames)}. Name a workbook that ends in .xlsx."
        )
    sources: dict[str, Source] = {name: frame_source(frame.copy) for name, frame in frames.items()}
    with toolkit.creating(to) as draft:
        if kind == ".xlsx":
            write_workbook(draft, _with_sheet(sources, asked))
        elif kind == ".parquet":
            next(iter(frames.values())).to_parquet(draft, index=False)
        else:
            write_csv(draft, _with_column(next(iter(sources.values())), asked))


def save_tables(frames: Mapping[str, pd.DataFrame], folder: Path) -> Path | None:
    """Writes DataFrames as CSV files, all or none, with their text kept as text.

    Args:
        frames: Each by the name of its file, without the ending.
        folder: Where. It is made if need be.

    Returns:
        The folder that keeps the files which were replaced, if any were.

    Raises:
        InputError: If the folder is a file, or can't be written.
    """
    if folder.is_file():
        raise twin.InputError(f"{folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    toolkit.undo_broken_save(folder)
    changed = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, frame in frames.items():
            file = folder / f"{name}.csv"
            draft = Path(scratch, file.name)
            write_csv(draft, frame_source(frame.copy))
            content = draft.read_bytes()
            if not file.is_file() or file.read_bytes() != content:
                changed[file.name] = content
    return toolkit.replace_files(folder, changed.items())
