"""From a file or a DataFrame to typed columns."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from analytics.frames import no_such_column
from twin import toolkit

_CATEGORY = re.compile(r"\bC\(\s*`?([^`()]+?)`?\s*\)")
_PLAIN_NUMBER = r"|0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d{0,6})\.\d{0,7}[1-9]"
_LOCAL_NUMBER = r"|-?[\d.]+(?:,\d+)?"
_LOCAL_MARK = r",|^-?[1-9]\d{0,2}\.\d{3}$"
"""A decimal comma, or a point between thousands."""


def as_frame(
    source: twin.TableSource,
    expected: Iterable[str | None] = (),
    is_loose: bool = False,
    *,
    labels: Iterable[str | None] = (),
    is_verbatim: bool = False,
    **spelling: Unpack[twin.Spelling],
) -> pd.DataFrame:
    """Reads a table as every analysis does: as numbers, dates and text, without its totals.

    Args:
        source: A file, or a DataFrame, whose types are kept.
        expected: Titles that help to find the header, or formulas, whose `C(x)` are labels.
        is_loose: Amounts among many remarks are numbers too.
        labels: Columns in which every text counts as its own, though most are numbers.
        is_verbatim: Times keep their zones, and words their letter case. Otherwise each is made
            one.
        **spelling: How a file is written: its `sheet`, whether dates are `day_first`, its
            `decimal` mark, and for `columns` that are to be renamed, each new name's title.

    Returns:
        The table. Its `attrs["notes"]` say what was left out or changed.

    Raises:
        InputError: If the file can't be read, or two columns have one name.
    """
    if not isinstance(source, str | os.PathLike):
        return _own_frame(source, dict(spelling.get("columns") or {}))
    formulas = [each for each in expected if each]
    label_names = [each for each in labels if each]
    for formula in formulas:
        label_names += _CATEGORY.findall(formula)
    responses = [formula.partition("~")[0].strip(" `") for formula in formulas]

    records = toolkit.Records.read(source, responses + label_names, **spelling)
    if not records.sheet.has_header and responses and not any(map(records.find, responses)):
        raise records.lacks(responses[0])
    sieve = records.sieve()
    records = records.with_cells(records.sheet.cells[sieve.kept])
    frame = _typed(records, label_names, is_loose)

    notes = [f"Left out: {line}." for line in sieve.left_out.lines()]
    notes += _notes_on_remarks(frame, records)
    if not is_verbatim:
        notes += _join_zones(frame)
        notes += _join_spellings(frame)
    frame.attrs["notes"] = tuple(notes)
    return frame


def _plain(column: pd.Series) -> pd.Series:
    """Python's own numbers and dates become pandas's, and durations days."""
    if column.dtype.kind not in "Om" or column.dtype == "str":
        return column
    kind = pd.api.types.infer_dtype(column)
    if kind.startswith("timedelta"):
        return pd.to_timedelta(column) / pd.Timedelta(days=1)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        return column.astype(float)
    if kind == "date":
        return pd.to_datetime(column)
    return column


def _own_frame(source: twin.TableSource, columns: dict[str, str]) -> pd.DataFrame:
    """A copy of a caller's table, with a named index as columns."""
    frame = pd.DataFrame(source).rename(columns=str)
    index_names = [name for name in frame.index.names if name is not None]
    is_indexed = any(name not in frame for name in index_names)
    frame = _renamed(frame.reset_index(drop=not is_indexed), columns)
    for name in frame:
        frame[name] = _plain(frame[name])
    frame.attrs = dict(getattr(source, "attrs", {}))
    return frame


def _renamed(frame: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    for title in columns.values():
        if title not in frame:
            raise no_such_column(title, list(frame))
    frame = frame.rename(columns={title: name for name, title in columns.items()})
    repeated = frame.columns[frame.columns.duplicated()]
    if len(repeated):
        raise twin.InputError(f"Two columns are called {repeated[0]}. Rename one.")
    return frame


def _typed(records: toolkit.Records, label_names: list[str], is_loose: bool) -> pd.DataFrame:
    labelled = {records.find(name) for name in label_names}
    columns = {
        title: toolkit.typed_column(records, title, is_loose, title in labelled)
        for title in records.titles
    }
    return pd.DataFrame(columns)


def _notes_on_remarks(frame: pd.DataFrame, records: toolkit.Records) -> list[str]:
    """Counts the cells that had text in the `records`, and are blank in the `frame`."""
    counts = []
    for name in frame:
        unread = records.texts(name)[frame[name].isna()]
        count = int(np.sum(unread != ""))
        if count:
            counts.append(f"{count:,} in {name}")
    if not counts:
        return []
    return [f"Text among numbers or dates is taken as blank: {', '.join(counts)}."]


def _join_zones(frame: pd.DataFrame) -> list[str]:
    """Puts the `frame`'s times on one clock, and says so."""
    zoned = list(frame.select_dtypes("datetimetz"))
    if not zoned:
        return []
    zone = frame[zoned[0]].dt.tz
    for name in zoned:
        frame[name] = frame[name].dt.tz_convert(zone).dt.tz_localize(None)
    return [f"The times in {', '.join(zoned)} are given in {zone}."]


def _other_spellings(column: pd.Series) -> dict[str, str]:
    """The usual spelling of each word that has another. The letter case of a code may matter."""
    texts = column.value_counts(ascending=True).index
    is_code = texts.str.contains(r"\d")
    words = texts[~is_code].to_numpy(object)
    if not len(words):
        return {}
    usual = toolkit.in_one_case(words)
    differs = words != usual
    return dict(zip(words[differs], usual[differs], strict=True))


def _join_spellings(frame: pd.DataFrame) -> list[str]:
    """Makes Sea and SEA one label in the `frame`, and says so."""
    notes = []
    for name in frame.select_dtypes("str"):
        spellings = _other_spellings(frame[name])
        if spellings:
            frame[name] = frame[name].replace(spellings)
            other, usual = next(iter(spellings.items()))
            notes.append(f"In {name}, spellings such as {other!r} count as {usual!r}.")
    return notes


def as_written(
    file: Path, expected: Iterable[str] = (), **spelling: Unpack[twin.Spelling]
) -> pd.DataFrame:
    """Reads a table for passing on, with columns added: nothing is left out or made alike.

    Args:
        file: The table.
        expected: Titles that help to find the header.
        **spelling: Its `sheet`, `day_first`, `decimal` and `columns`, as for `as_frame`.

    Returns:
        Every row, and every cell as it is spelt, but for decimal commas.
    """
    if toolkit.is_parquet(file):
        return toolkit.read_parquet(file)
    records = toolkit.Records.read(file, expected, **spelling)
    return pd.DataFrame({name: _written_column(records, name) for name in records.titles})


def _written_column(records: toolkit.Records, name: str) -> pd.Series:
    """Numbers if they would be written back the same, or have decimal commas; and else text."""
    texts = pd.Series(records.texts(name), dtype="str")
    may_be_local = records.decimal == "," or records.sheet.mark != "."
    if may_be_local and _are_local_numbers(texts):
        return pd.Series(records.numbers(name).values)
    kind = float if texts.str.fullmatch(_PLAIN_NUMBER).all() else "str"
    return texts.where(texts != "").astype(kind)


def _are_local_numbers(texts: pd.Series) -> bool:
    if not texts.str.fullmatch(_LOCAL_NUMBER).all():
        return False
    return bool(texts.str.contains(_LOCAL_MARK).any())
