"""Reads a whole column of dates, with their times of day and offsets, as days since 1970."""

import datetime as dt
import re
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from twin.faults import CellError
from twin.tables import cells, dates, periods
from twin.tables.rows import Array
from twin.tables.sheets import Texts

EPOCH = dt.datetime(1970, 1, 1)
YEARS = range(1950, 2101)
"""Other years are a system's way of saying "no date"."""
_DAY = dt.timedelta(days=1)
_MINUTES_A_DAY = 1440
_SECONDS_A_DAY = 86_400
_SERIAL = re.compile(r"[2-7]\d{4}(\.\d+)?")
_SERIAL_EPOCH = 25_569
"""A spreadsheet's number for 1 January 1970."""
_BEFORE_COLON = r"^(?P<day>.*?)[ T,]+(?P<hour>\d\d?)$"
_AFTER_COLON = (
    r"^(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,]\d+)?\s*"
    r"(?P<half_of_day>[AaPp]\.?[Mm]\.?)?"
    r"\s*(?P<zone>[Zz]|UTC|GMT)?"
    r"\s*(?:(?P<east>[-+](?:1[0-4]|0?\d))(?::?(?P<east_minutes>[0-5]\d))?)?:$"
)


class _Half(NamedTuple):
    """What stands on one side of each text's first colon: the distinct `parts`, and `codes`."""

    codes: Array
    parts: pd.DataFrame

    @classmethod
    def of(cls, halves: pa.Array, side: int, pattern: str) -> "_Half":
        codes, distinct = pd.factorize(pc.list_element(halves, side).to_pandas())
        return cls(codes, distinct.str.extract(pattern))

    def texts(self, part: str) -> Texts:
        """What each text has for that `part`; blank if nothing."""
        codes, distinct = pd.factorize(self.parts[part].fillna("").to_numpy(object))
        return Texts(codes[self.codes], distinct)

    def has(self, part: str) -> Array:
        return np.asarray(self.parts[part].notna().to_numpy()[self.codes])


class Stamps(NamedTuple):
    """Texts taken apart into a day and a clock.

    Attributes:
        days: The distinct texts of the days.
        day: Each text's place among those.
        time: Its time of day, as a share of the day; NaN if that is impossible.
        offset: The days by which its clock is ahead of UTC; NaN if it doesn't say.
    """

    days: Array
    day: Array
    time: Array
    offset: Array

    @classmethod
    def split(cls, texts: Array) -> "Stamps":
        """Stamps are mostly distinct, but what stands before or after their colon seldom is."""
        closed = pc.binary_join_element_wise(pa.array(texts, pa.string()), "", ":")
        halves = pc.split_pattern(closed, ":", max_splits=1)
        before = _Half.of(halves, 0, _BEFORE_COLON)
        after = _Half.of(halves, 1, _AFTER_COLON)
        has_clock = before.has("hour") & after.has("minute")

        written_days = before.parts.day.to_numpy(object)[before.codes]
        day, days = pd.factorize(np.where(has_clock, written_days, texts))
        time = np.where(has_clock, _times_of_day(before, after), 0)
        offset = np.where(has_clock, _offsets(after.parts)[after.codes], np.nan)
        return cls(days, day, time, offset)


def _times_of_day(before: _Half, after: _Half) -> Array:
    """Each text's, as a share of the day. 24:00 is 1."""
    minute = _numbers(after.parts.minute)
    second = _numbers(after.parts.second)
    past = minute / _MINUTES_A_DAY + second / _SECONDS_A_DAY
    past[(minute >= 60) | (second >= 60)] = np.nan
    time = _whole_hours(before, after) + past[after.codes]
    return np.where(time <= 1, time, np.nan)


def _whole_hours(before: _Half, after: _Half) -> Array:
    """Each pair of an hour and its am or pm is read once, and looked up for each text."""
    hours = before.texts("hour")
    halves = after.texts("half_of_day")
    table = np.empty((len(hours.distinct), len(halves.distinct)))
    for row, hour in enumerate(hours.distinct):
        table[row] = [_time_of_day(f"{hour}:00{half}") for half in halves.distinct]
    return np.asarray(table[hours.codes, halves.codes])


def _offsets(parts: pd.DataFrame) -> Array:
    hours = parts.east.astype(float).to_numpy()
    minutes = np.copysign(_numbers(parts.east_minutes), hours)
    days = (hours + minutes / 60) / 24
    is_utc = np.isnan(days) & parts.zone.notna()
    return np.where(is_utc, 0, days)


def _numbers(texts: pd.Series) -> Array:
    return np.asarray(texts.astype(float).fillna(0).to_numpy())


def _time_of_day(text: str) -> float:
    with suppress(CellError):
        return dates.time_of_day(text)
    return np.nan


def read_days(texts: Array, title: str, day_first: bool | None, takes_numbers: bool) -> Array:
    """The days that a column's distinct `texts` name, or NaN. Raises AmbiguityError.

    Its `title` may say what they count. 46027 and 202701 are dates only if it `takes_numbers`.
    """
    starts = periods.period_starts(texts.tolist(), title, takes_numbers)
    days = np.array(list(map(_checked_days, starts)), float)
    is_no_period = np.isnan(days)
    read = partial(_read_day, day_first=day_first, takes_serials=takes_numbers)
    days[is_no_period] = cells.read_each(texts[is_no_period], read)
    return days


def _read_day(text: str, day_first: bool | None, takes_serials: bool) -> float:
    if takes_serials and _SERIAL.fullmatch(text):
        return float(text) - _SERIAL_EPOCH
    return _checked_days(dates.date(text, day_first)) if dates.looks_like_date(text) else np.nan


def _checked_days(date: dt.datetime | None) -> float:
    return as_days(date) if date and date.year in YEARS else np.nan


def typed_days(column: pd.Series) -> tuple[Array, Array | None]:
    """The days of a `column` of times by their own clocks; and their offsets, if it has a zone."""
    seconds = _seconds(column.dt.tz_localize(None))
    whole_days, rest = np.divmod(seconds, _SECONDS_A_DAY)
    days = whole_days + rest / _SECONDS_A_DAY
    is_plausible = (days >= _first_day(YEARS.start)) & (days < _first_day(YEARS.stop))
    days[~is_plausible] = np.nan
    if column.dt.tz is None:
        return days, None
    return days, (seconds - _seconds(column.dt.tz_convert(None))) / _SECONDS_A_DAY


def _seconds(times: pd.Series) -> Array:
    stamps = times.to_numpy("datetime64[s]")
    return np.where(np.isnat(stamps), np.nan, stamps.astype(float))


def _first_day(year: int) -> float:
    return as_days(dt.datetime(year, 1, 1))


def in_one_zone(
    days: Array, offsets: Array | None, zone: float | None = None
) -> tuple[Array, float | None]:
    """The `days` by the clock of one `zone`, and that zone.

    By default it is the commonest offset.
    """
    if offsets is None or np.isnan(offsets).all():
        return days, zone
    if zone is None:
        zone = float(pd.Series(offsets).mode().max())
    return days - np.nan_to_num(offsets - zone), zone


def as_dates(days: Array) -> Array:
    """Days since 1970 as timestamps, to the second."""
    seconds = np.round(days * _SECONDS_A_DAY)
    return np.asarray(pd.to_datetime(seconds, unit="s").to_numpy("datetime64[s]"))


def as_days(moment: dt.datetime) -> float:
    """The days since 1970."""
    return (moment - EPOCH) / _DAY
