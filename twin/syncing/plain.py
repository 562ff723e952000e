"""Numbers and dates in the one spelling that a version keeps: equal values are equal texts."""

import numpy as np
import pandas as pd

from twin.tables import Array, Reading, as_dates

_DATE_LENGTH = len("2027-01-04")


def spell_numbers(values: Array, otherwise: Array | str) -> Array:
    """The `values` as text, with `otherwise` where they are NaN."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = np.array([f"{each:.15g}" for each in distinct.tolist()], object)
    return np.where(np.isnan(values), otherwise, texts[codes])


def spell_days(days: Array) -> Array:
    """Days since 1970 as text, with a time of day where there is one."""
    codes, distinct = pd.factorize(days, use_na_sentinel=False)
    stamps = pd.Series(np.datetime_as_string(as_dates(distinct)), dtype="str")
    texts = stamps.str.removesuffix("T00:00:00").to_numpy(object)
    return np.asarray(texts[codes])


def spell_dates(reading: Reading) -> Array:
    """With their offsets. What is unreadable stays as it is."""
    texts = spell_days(reading.values)
    offsets = np.array([]) if reading.offsets is None else reading.offsets
    for offset in np.unique(offsets[~np.isnan(offsets)]):
        rows = offsets == offset
        stamps = np.datetime_as_string(as_dates(reading.values[rows]))
        texts[rows] = stamps.astype(object) + _spell_offset(offset)
    return np.where(np.isnan(reading.values), reading.texts, texts)


def _spell_offset(days: float) -> str:
    hours, minutes = divmod(round(abs(days) * 1440), 60)
    sign = "-" if days < 0 else "+"
    return f"{sign}{hours:02}:{minutes:02}"


def numbers_of(texts: pd.Series) -> Array:
    """Of plain `texts`; NaN where there is none."""
    return np.asarray(pd.to_numeric(texts, errors="coerce").to_numpy(float))


def days_of(texts: pd.Series) -> Array:
    """The whole days of plain dates; NaN where there is none."""
    codes, distinct = pd.factorize(texts.to_numpy(object))
    dates = pd.Series(distinct, dtype="str").str[:_DATE_LENGTH]
    stamps = pd.to_datetime(dates, format="%Y-%m-%d", errors="coerce")
    days = (stamps - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return np.asarray(days.to_numpy(float)[codes])


def have_times(texts: pd.Series) -> bool:
    """Whether nearly all of these plain dates have a time of day."""
    return bool((texts.map(len) > _DATE_LENGTH).sum() >= 0.9 * len(texts))
