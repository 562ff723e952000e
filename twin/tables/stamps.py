"""Reads a column of dates, with their times of day and offsets."""

import datetime as dt
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from twin.faults import CellError
from twin.tables import dates
from twin.tables.rows import Array

EPOCH = dt.datetime(1970, 1, 1)
YEARS = range(1950, 2101)
"""Other years are a system's way of saying "no date"."""
_SERIAL = re.compile(r"[2-7]\d{4}(\.\d+)?")
_SERIAL_EPOCH = 25_569
"""A spreadsheet's number for 1 January 1970."""
_BEFORE_COLON = r"^(?P<day>.*?)[ T,]+(?P<hour>\d\d?)$"
_AFTER_COLON = (
    r"^(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,]\d+)?\s*(?P<mark>[AaPp]\.?[Mm]\.?)?"
    r"\s*(?P<zone>[Zz]|UTC|GMT)?\s*(?:(?P<east>[-+](?:1[0-4]|0?\d))(?::?(?P<east_minutes>[0-5]\d))?)?:$"
)


class Stamps(NamedTuple):
    """The distinct `days`; and each cell's `day` among them, its `time` of day and its `offset` from UTC, in days."""

    days: Array
    day: Array
    time: Array
    offset: Array

    @classmethod
    def split(cls, texts: Array) -> "Stamps":
        # Stamps are mostly distinct, but what stands before their first colon seldom is, nor what stands after.
        closed = pc.binary_join_element_wise(pa.array(texts, pa.string()), "", ":")
        halves = pc.split_pattern(closed, ":", max_splits=1)
        head, heads = pd.factorize(pc.list_element(halves, 0).to_pandas())
        tail, tails = pd.factorize(pc.list_element(halves, 1).to_pandas())
        before = heads.str.extract(_BEFORE_COLON)
        after = tails.str.extract(_AFTER_COLON)
        has_clock = before.hour.notna().to_numpy()[head] & after.minute.notna().to_numpy()[tail]

        hour, hours = pd.factorize(before.hour.fillna(""))
        mark, marks = pd.factorize(after.mark.fillna(""))
        on_the_hour = np.array([[_hour(f"{each}:00{sign}") for sign in marks] for each in hours])
        minute, second = (
            after[each].astype(float).fillna(0).to_numpy() for each in ("minute", "second")
        )
        past = np.where(np.maximum(minute, second) < 60, minute / 1440 + second / 86_400, np.nan)
        time = on_the_hour.reshape(len(hours), len(marks))[hour[head], mark[tail]] + past[tail]

        others, whole = pd.factorize(texts[~has_clock])
        place = head.copy()
        place[~has_clock] = len(heads) + others
        day, used = pd.factorize(place)
        same, days = pd.factorize(np.append(before.day.to_numpy(object), whole)[used])
        time = np.where(has_clock, np.where(time <= 1, time, np.nan), 0)
        return cls(days, same[day], time, np.where(has_clock, _offsets(after)[tail], np.nan))


def _offsets(parts: pd.DataFrame) -> Array:
    hours = parts.east.astype(float).to_numpy()
    minutes = parts.east_minutes.astype(float).fillna(0).to_numpy()
    days = (hours + np.copysign(minutes, hours) / 60) / 24
    return np.where(np.isnan(days) & parts.zone.notna(), 0, days)


def _hour(text: str) -> float:
    with suppress(CellError):
        return dates.time_of_day(text)
    return np.nan


def read_day(text: str, day_first: bool | None, takes_serials: bool) -> float:
    """The days since 1970, or NaN. A spreadsheet's number counts if it `takes_serials`. Raises CellError."""
    if takes_serials and _SERIAL.fullmatch(text):
        return float(text) - _SERIAL_EPOCH
    return checked_days(dates.date(text, day_first) if dates.looks_like_date(text) else None)


def checked_days(date: dt.datetime | None) -> float:
    """The days since 1970; NaN unless the `date` is one that a record could have."""
    return as_days(date) if date and date.year in YEARS else np.nan


def in_one_zone(
    days: Array, offsets: Array | None, zone: float | None = None
) -> tuple[Array, float | None]:
    """The `days` by the clock of one `zone`, by default the commonest of their `offsets`; and that zone."""
    if offsets is None or np.isnan(offsets).all():
        return days, zone
    if zone is None:
        zone = float(pd.Series(offsets).mode().max())
    return days - np.nan_to_num(offsets - zone), zone


def as_dates(days: Array) -> Array:
    """Days since 1970 as timestamps, to the second."""
    return np.asarray(pd.to_datetime(np.round(days * 86_400), unit="s").to_numpy("datetime64[s]"))


def as_days(moment: dt.datetime) -> float:
    return (moment - EPOCH) / dt.timedelta(days=1)
