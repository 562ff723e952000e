"""From a file or a DataFrame to typed columns."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

import pandas as pd

import twin
from twin import toolkit

_CATEGORY = re.compile(r"\bC\(\s*`?([^`()]+?)`?\s*\)")
_PLAIN_NUMBER = r"|0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d{0,6})\.\d{0,7}[1-9]"
_LOCAL_NUMBER = r"|-?[\d.]+(?:,\d+)?"


def _plain(column: pd.Series) -> pd.Series:
    """Python's own numbers and dates become pandas's, and durations days."""
    kind = (
        pd.api.types.infer_dtype(column)
        if column.dtype.kind in "Om" and column.dtype != "str"
        else ""
    )
    if kind.startswith("timedelta"):
        return pd.to_timedelta(column) / pd.Timedelta(days=1)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        return column.astype(float)
    return pd.to_datetime(column) if kind == "date" else column


def _own_frame(source: twin.TableSource, columns: dict[str, str]) -> pd.DataFrame:
    frame = pd.DataFrame(source).rename(columns=str)
    is_indexed = any(name is not None and name not in frame for name in frame.index.names)
    frame = frame.reset_index(drop=not is_indexed)
    if absent := [title for title in columns.values() if title not in frame]:
        raise twin.InputError(
            f"There is no column {absent[0]!r}. {toolkit.advise(absent[0], list(frame)[:40])}"
        )
    frame = frame.rename(columns={title: name for name, title in columns.items()})
    if frame.columns.has_duplicates:
        raise twin.InputError(
            f"Two columns are called {frame.columns[frame.columns.duplicated()][0]}. Rename one."
        )
    for name in frame:
        frame[name] = _plain(frame[name])
    frame.attrs = dict(getattr(source, "attrs", {}))
    return frame


def as_frame(
    source: twin.TableSource,
    expected: Iterable[str | None] = (),
    is_loose: bool = False,
    *,
    labels: Iterable[str | None] = (),
    is_verbatim: bool = False,
    **spelling: Unpack[twin.Spelling],
) -> pd.DataFrame:
    """A file's columns become numbers, dates or text, and its totals go. `attrs["notes"]` says what was left out.

    Args:
        source: A file, or a DataFrame, whose types are kept.
        expected: Titles that help to find the header, or formulas, whose `C(x)` are labels.
        is_loose: Amounts among many remarks are numbers too.
        labels: Columns in which every text counts as its own, though most are numbers.
        is_verbatim: Times keep their zones, and words their letter case. Otherwise each is made one.
        spelling: The `sheet`, `day_first`, `decimal` and `columns` of `twin.Spelling`.
    """
    if not isinstance(source, str | os.PathLike):
        return _own_frame(source, dict(spelling.get("columns") or {}))
    formulas = list(filter(None, expected))
    named = [
        *filter(None, labels),
        *(name for formula in formulas for name in _CATEGORY.findall(formula)),
    ]
    responses = [formula.partition("~")[0].strip(" `") for formula in formulas]
    records = toolkit.Records.read(source, [*responses, *named], **spelling)
    if not records.sheet.has_header and responses and not any(map(records.find, responses)):
        raise records.lacks(responses[0])
    sieve = records.sieve()
    records = records.with_cells(records.sheet.cells[sieve.kept])
    labelled = set(map(records.find, named))
    frame = pd.DataFrame(
        {
            each: toolkit.typed_column(records, each, is_loose, each in labelled)
            for each in records.titles
        }
    )
    notes = [f"Left out: {line}." for line in sieve.left_out.lines()]
    if remarks := [
        f"{count:,} in {name}" for name in frame if (count := _remarks(frame[name], records, name))
    ]:
        notes.append(f"Text among numbers or dates is taken as blank: {', '.join(remarks)}.")
    if not is_verbatim:
        notes += [*_join_zones(frame), *_join_spellings(frame)]
    frame.attrs["notes"] = tuple(notes)
    return frame


def _join_zones(frame: pd.DataFrame) -> list[str]:
    """Puts the `frame`'s times on one clock, and says so."""
    if not (zoned := list(frame.select_dtypes("datetimetz"))):
        return []
    zone = frame[zoned[0]].dt.tz
    for name in zoned:
        frame[name] = frame[name].dt.tz_convert(zone).dt.tz_localize(None)
    return [f"The times in {', '.join(zoned)} are given in {zone}."]


def _join_spellings(frame: pd.DataFrame) -> list[str]:
    """Makes Sea and SEA one label in the `frame`, and says so. The letter case of a code may matter."""
    notes = []
    for name in frame.select_dtypes("str"):
        counts = frame[name].value_counts(ascending=True)
        words = counts.index[~counts.index.str.contains(r"\d")].to_numpy(object)
        usual = toolkit.in_one_case(words) if len(words) else words
        if (differs := words != usual).any():
            frame[name] = frame[name].replace(
                dict(zip(words[differs], usual[differs], strict=True))
            )
            notes.append(
                f"In {name}, spellings such as {words[differs][0]!r} count as {usual[differs][0]!r}."
            )
    return notes


def _remarks(column: pd.Series, records: toolkit.Records, title: str) -> int:
    return int((records.texts(title)[column.isna()] != "").sum())


def as_written(
    file: Path, expected: Iterable[str] = (), **spelling: Unpack[twin.Spelling]
) -> pd.DataFrame:
    """For passing on: every row of the `file`, and every cell as it is spelt, but for decimal commas.

    `expected` and `spelling` are as for `as_frame`.
    """
    if toolkit.is_parquet(file):
        return toolkit.read_parquet(file)
    records = toolkit.Records.read(file, expected, **spelling)
    columns = {}
    for name in records.titles:
        texts = pd.Series(records.texts(name), dtype="str")
        may_be_local = records.decimal == "," or records.sheet.mark != "."
        if (
            may_be_local
            and texts.str.fullmatch(_LOCAL_NUMBER).all()
            and texts.str.contains(r",|^-?[1-9]\d{0,2}\.\d{3}$").any()
        ):
            columns[name] = pd.Series(records.numbers(name).values)
        else:
            columns[name] = texts.where(texts != "").astype(
                float if texts.str.fullmatch(_PLAIN_NUMBER).all() else "str"
            )
    return pd.DataFrame(columns)
