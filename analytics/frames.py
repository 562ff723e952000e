"""A table's columns, as the numbers, times and labels that analyses need."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
import pandas as pd

import twin
from twin import toolkit

_YES = ("yes", "y", "true", "ja", "wahr")
_NO = ("no", "n", "false", "nein", "falsch")
_FLAG_VALUES = dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0)
_Rows = TypeVar("_Rows", bound=np.ndarray)


def own_index(source: twin.TableSource, count: int) -> pd.Index:
    """The index that makes `count` results line up with a caller's DataFrame."""
    if isinstance(source, pd.DataFrame):
        return source.index
    return pd.RangeIndex(count)


def title(frame: pd.DataFrame, name: str) -> str:
    """Finds a column, however its letter case and spaces are written.

    Args:
        frame: The table.
        name: The column, as someone typed it.

    Returns:
        Its title, as the table has it.

    Raises:
        InputError: If there is no such column. The message suggests the nearest.
    """
    return title_among(list(frame), name)


def title_among(titles: list[str], name: str) -> str:
    """As `title`, among a list of `titles`."""
    if name in titles:
        return name
    by_keyword = {toolkit.keyword(each): each for each in titles}
    found = by_keyword.get(toolkit.keyword(name))
    if found is None:
        raise no_such_column(name, titles)
    return found


def no_such_column(name: str, titles: list[str]) -> twin.InputError:
    """The error for a `name` that isn't among the `titles`."""
    return twin.InputError(f"There is no column {name!r}. {toolkit.advise(name, titles[:40])}")


def is_number(column: pd.Series) -> bool:
    """Whether its type is numeric, as True and False are."""
    return bool(pd.api.types.is_numeric_dtype(column))


def is_date(column: pd.Series) -> bool:
    """Whether its type is a date, with or without a time and a zone."""
    return bool(pd.api.types.is_datetime64_any_dtype(column))


def is_ordered(column: pd.Series) -> bool:
    """Whether it holds numbers or dates, and not labels."""
    return is_number(column) or is_date(column)


def is_flag(words: Iterable[str]) -> bool:
    """Whether each of the `words` says yes or no."""
    return all(word.strip().lower() in _FLAG_VALUES for word in words)


def thinned(rows: _Rows, most: int) -> _Rows:
    """At `most` so many of the `rows`, evenly spaced."""
    stride = len(rows) // most + 1
    return rows[::stride]  # type: ignore[return-value]


def numbers(frame: pd.DataFrame, name: str) -> np.ndarray:
    """A column as floats. Yes and no are 1 and 0; what is missing or infinite is NaN."""
    column = frame[title(frame, name)]
    if not is_number(column):
        column = _parsed_numbers(column, name)
    values = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def _parsed_numbers(column: pd.Series, name: str) -> pd.Series:
    words = column.astype("str").str.strip().str.lower()
    values = words.map(_FLAG_VALUES)
    if not is_date(column):
        values = values.fillna(_as_numeric(column))
    is_unread = values.isna() & column.notna()
    if is_unread.any():
        cell = str(column[is_unread].iloc[0])
        raise twin.InputError(f"{name} must be numbers, or yes and no, but has {cell[:40]!r}.")
    return values


def _as_numeric(column: pd.Series) -> pd.Series:
    return pd.to_numeric(column.astype(object), errors="coerce")


def times(frame: pd.DataFrame, name: str) -> pd.Series:
    """A column as dates without a zone, or as numbers."""
    column = frame[title(frame, name)]
    if is_date(column):
        return column.dt.tz_localize(None)
    if is_number(column):
        return column
    counts = _as_numeric(column)
    if counts.count() == column.count():
        return counts
    return _parsed_dates(column, name)


def _parsed_dates(column: pd.Series, name: str) -> pd.Series:
    codes, distinct = pd.factorize(column)
    (reading,) = toolkit.Records.read({name: distinct}).dates(name)
    days = reading.values
    has_clock_times = np.any(days % 1)
    if has_clock_times:
        days = toolkit.in_one_zone(days, reading.offsets)[0]
    if len(days) < len(distinct) or np.isnan(days).any():
        raise twin.InputError(f"{name} must be dates or numbers.")
    # A blank's code is -1, which picks the NaN at the end.
    by_row = np.append(days, np.nan)[codes]
    return pd.Series(toolkit.as_dates(by_row), column.index)


def days_since_1970(dates: pd.Series) -> np.ndarray:
    """The `dates` as floats. A blank is NaN."""
    return np.asarray((dates - pd.Timestamp(0)) / pd.Timedelta(days=1), float)


def moment(written: object, like: pd.Series | pd.Index) -> pd.Timestamp | float:
    """An option as a date or a number, whichever the times that it is `like` are."""
    if is_date(like):
        return pd.Timestamp(toolkit.read_date(written))
    return toolkit.read_number(written)


def date_column(frame: pd.DataFrame) -> str | None:
    """The column of the `frame` that is called date, or else its only one that holds dates."""
    found = [name for name in frame if toolkit.keyword(name) == "date"]
    if not found:
        found = [name for name in frame if is_date(frame[name])]
    return found[0] if len(found) == 1 else None


def usable_date_column(frame: pd.DataFrame) -> str | None:
    """The `date_column`, if it dates nine rows in ten and has ten days or more."""
    name = date_column(frame)
    if not name or not is_date(frame[name]):
        return None
    dates = frame[name]
    is_usable = dates.notna().mean() >= 0.9 and dates.nunique() >= 10
    return name if is_usable else None


def in_time_order(frame: pd.DataFrame) -> pd.DataFrame:
    """A series, with one row for each date, is sorted. Other tables stay as they are."""
    name = date_column(frame)
    if name and is_date(frame[name]) and frame[name].is_unique:
        return frame.sort_values(name)
    return frame


def groups(frame: pd.DataFrame, name: str | None) -> np.ndarray:
    """Numbered from 0. Without a column, or where it is blank, a row is a group of its own."""
    if not name:
        return np.arange(len(frame))
    codes, distinct = pd.factorize(frame[title(frame, name)])
    is_blank = codes < 0
    own_codes = len(distinct) - 1 + np.cumsum(is_blank)
    return np.asarray(np.where(is_blank, own_codes, codes))


def labels(column: pd.Series) -> pd.Series:
    """Each cell as text, with 3.0 as 3."""
    if is_number(column):
        return column.map("{:.15g}".format)
    return column.astype("str")


def spell_time(time: object) -> str:
    """Writes a time of a series for a reader.

    Args:
        time: A Timestamp, or the number of a step.

    Returns:
        Such as `2027-03-01`, `2027-03-01 06:00:00` or `17`.
    """
    if isinstance(time, pd.Timestamp):
        return str(time).removesuffix(" 00:00:00")
    return f"{time:.12g}"
