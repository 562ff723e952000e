"""From a file or a DataFrame to typed columns."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from twin import toolkit

_YES, _NO = ("yes", "y", "true"), ("no", "n", "false")


def _plain(column: pd.Series) -> pd.Series:
    """Python's own numbers and dates become pandas's, and durations days."""
    kind = pd.api.types.infer_dtype(column) if column.dtype.kind in "Om" and column.dtype != "str" else ""
    if kind.startswith("timedelta"):
        return pd.to_timedelta(column) / pd.Timedelta(days=1)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        return column.astype(float)
    return pd.to_datetime(column) if kind == "date" else column


def as_frame(
    source: twin.TableSource,
    expected: Iterable[str | None] = (),
    is_loose: bool = False,
    **spelling: Unpack[twin.Spelling],
) -> pd.DataFrame:
    """A file's columns become numbers, dates or text, and its totals go. `expected` helps to find its header.

    If it `is_loose`, amounts among many remarks are numbers too, and `attrs["notes"]` says what became blank.
    """
    if not isinstance(source, str | os.PathLike):
        frame = pd.DataFrame(source).rename(columns=str)
        if frame.columns.has_duplicates:
            raise twin.InputError(f"Two columns are called {frame.columns[frame.columns.duplicated()][0]}. Rename one.")
        is_indexed = any(name is not None and name not in frame for name in frame.index.names)
        frame = frame.reset_index(drop=not is_indexed)
        for name in frame:
            frame[name] = _plain(frame[name])
        frame.attrs = dict(getattr(source, "attrs", {}))
        return frame
    records = toolkit.Records.read(source, expected, **spelling)
    frame = pd.DataFrame({title: records.typed(title, is_loose) for title in records.titles})
    lost = {name: (frame[name].isna() & (records.texts(name) != "")).sum() for name in frame if is_loose}
    frame = frame[records.sieve().kept].reset_index(drop=True)
    if listed := ", ".join(f"{count:,} in {name}" for name, count in lost.items() if count):
        frame.attrs["notes"] = (f"Text among numbers or dates is taken as blank: {listed}.",)
    return frame


def as_written(file: Path, expected: Iterable[str] = (), **spelling: Unpack[twin.Spelling]) -> pd.DataFrame:
    """For passing on: every row, and every cell as it is spelt, but for decimal commas."""
    if file.suffix.lower() == ".parquet":
        return toolkit.read_parquet(file)
    records, columns = toolkit.Records.read(file, expected, **spelling), {}
    for name in records.titles:
        texts = pd.Series(records.texts(name), dtype="str")
        is_plain = texts.str.fullmatch(r"|0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d{0,6})\.\d{0,7}[1-9]").all()
        has_commas = (
            records.sheet.mark != "."
            and texts.str.contains(",").any()
            and texts.str.fullmatch(r"|-?[\d.]+(?:,\d+)?").all()
        )
        columns[name] = (
            records.numbers(name).values
            if has_commas
            else texts.where(texts != "").astype(float if is_plain else "str")
        )
    return pd.DataFrame(columns)


def own_index(source: twin.TableSource, count: int) -> pd.Index:
    """So that what is returned lines up with a caller's DataFrame."""
    return source.index if isinstance(source, pd.DataFrame) else pd.RangeIndex(count)


def title(frame: pd.DataFrame, name: str) -> str:
    """In any letter case."""
    known = {toolkit.keyword(each): each for each in frame}
    if (found := name if name in frame else known.get(toolkit.keyword(name))) is None:
        raise twin.InputError(f"There is no column {name!r}. {toolkit.advise(name, list(frame)[:40])}")
    return found


def is_number(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column))


def is_date(column: pd.Series) -> bool:
    return bool(pd.api.types.is_datetime64_any_dtype(column))


def is_flag(words: Iterable[str]) -> bool:
    return all(word.strip().lower() in _YES + _NO for word in words)


def numbers(frame: pd.DataFrame, name: str) -> np.ndarray:
    """Yes and no are 1 and 0; what is missing or infinite is NaN."""
    column = frame[title(frame, name)]
    if not is_number(column):
        flags = column.astype("str").str.strip().str.lower().map(dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0))
        values = (
            pd.Series(np.nan, column.index)
            if is_date(column)
            else pd.to_numeric(column.astype(object), errors="coerce")
        )
        if (is_odd := flags.fillna(values).isna() & column.notna()).any():
            raise twin.InputError(
                f"{name} must be numbers, or yes and no, but has {str(column[is_odd].iloc[0])[:40]!r}."
            )
        column = flags.fillna(values)
    found = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(found), found, np.nan)


def times(frame: pd.DataFrame, name: str) -> pd.Series:
    """Dates or numbers."""
    column = frame[title(frame, name)]
    if is_date(column):
        return column.dt.tz_localize(None)
    if is_number(column):
        return column
    codes, distinct = pd.factorize(column)
    days = toolkit.Records.read({name: distinct}).dates(name)[0].values
    if len(days) < len(distinct) or np.isnan(days).any():
        raise twin.InputError(f"{name} must be dates or numbers.")
    return pd.Series(toolkit.as_dates(np.append(days, np.nan)[codes]), column.index)


def moment(written: object, like: pd.Series | pd.Index) -> pd.Timestamp | float:
    """An option, read as those times are."""
    return pd.Timestamp(toolkit.read_date(written)) if is_date(like) else toolkit.read_number(written)


def date_column(frame: pd.DataFrame) -> str | None:
    """The one called date, or else the only one that holds dates."""
    found = [name for name in frame if toolkit.keyword(name) == "date"] or [
        name for name in frame if is_date(frame[name])
    ]
    return found[0] if len(found) == 1 else None


def course_of_time(frame: pd.DataFrame) -> str | None:
    """The column of dates, if it dates nine rows in ten and has ten days or more."""
    name = date_column(frame)
    dates = frame[name] if name and is_date(frame[name]) else None
    return name if dates is not None and dates.notna().mean() >= 0.9 and dates.nunique() >= 10 else None


def in_time_order(frame: pd.DataFrame) -> pd.DataFrame:
    """A series, with one row for each date, is sorted. Other tables stay as they are."""
    name = date_column(frame)
    return frame.sort_values(name) if name and is_date(frame[name]) and frame[name].is_unique else frame


def groups(frame: pd.DataFrame, name: str | None) -> np.ndarray:
    """Numbered from 0. Without a column, or where it is blank, a row is a group of its own."""
    codes = pd.factorize(frame[title(frame, name)])[0] if name else np.full(len(frame), -1)
    return np.where(codes < 0, codes.max(initial=-1) + np.cumsum(codes < 0), codes)


def labels(column: pd.Series) -> pd.Series:
    return column.map("{:.15g}".format) if is_number(column) else column.astype("str")


def spell_time(time: object) -> str:
    return str(time).removesuffix(" 00:00:00") if isinstance(time, pd.Timestamp) else f"{time:.12g}"
