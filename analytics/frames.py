"""A table's columns, as the numbers, times and labels that analyses need."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

import twin
from twin import toolkit

_YES = ("yes", "y", "true", "ja", "wahr")
_NO = ("no", "n", "false", "nein", "falsch")


def own_index(source: twin.TableSource, count: int) -> pd.Index:
    """So that what is returned lines up with a caller's DataFrame."""
    return source.index if isinstance(source, pd.DataFrame) else pd.RangeIndex(count)


def title(frame: pd.DataFrame, name: str) -> str:
    """In any letter case."""
    known = {toolkit.keyword(each): each for each in frame}
    if (found := name if name in frame else known.get(toolkit.keyword(name))) is None:
        raise twin.InputError(
            f"There is no column {name!r}. {toolkit.advise(name, list(frame)[:40])}"
        )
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
        flags = (
            column.astype("str")
            .str.strip()
            .str.lower()
            .map(dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0))
        )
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
    if (counts := pd.to_numeric(column.astype(object), errors="coerce")).count() == column.count():
        return counts
    codes, distinct = pd.factorize(column)
    (reading,) = toolkit.Records.read({name: distinct}).dates(name)
    days = (
        toolkit.in_one_zone(reading.values, reading.offsets)[0]
        if (reading.values % 1).any()
        else reading.values
    )
    if len(days) < len(distinct) or np.isnan(days).any():
        raise twin.InputError(f"{name} must be dates or numbers.")
    return pd.Series(toolkit.as_dates(np.append(days, np.nan)[codes]), column.index)


def moment(written: object, like: pd.Series | pd.Index) -> pd.Timestamp | float:
    """An option, read as those times are."""
    return (
        pd.Timestamp(toolkit.read_date(written)) if is_date(like) else toolkit.read_number(written)
    )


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
    return (
        name
        if dates is not None and dates.notna().mean() >= 0.9 and dates.nunique() >= 10
        else None
    )


def in_time_order(frame: pd.DataFrame) -> pd.DataFrame:
    """A series, with one row for each date, is sorted. Other tables stay as they are."""
    name = date_column(frame)
    return (
        frame.sort_values(name)
        if name and is_date(frame[name]) and frame[name].is_unique
        else frame
    )


def groups(frame: pd.DataFrame, name: str | None) -> np.ndarray:
    """Numbered from 0. Without a column, or where it is blank, a row is a group of its own."""
    codes = pd.factorize(frame[title(frame, name)])[0] if name else np.full(len(frame), -1)
    return np.where(codes < 0, codes.max(initial=-1) + np.cumsum(codes < 0), codes)


def labels(column: pd.Series) -> pd.Series:
    return column.map("{:.15g}".format) if is_number(column) else column.astype("str")


def spell_time(time: object) -> str:
    return str(time).removesuffix(" 00:00:00") if isinstance(time, pd.Timestamp) else f"{time:.12g}"
