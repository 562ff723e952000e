"""Decides whether a column of the user's own holds numbers, dates, lengths of time or names."""

import datetime as dt
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from twin import spelling
from twin.tables import stamps
from twin.tables.records import Records
from twin.tables.rows import Array
from twin.tables.sieve import Reading

_MISSING = r"(?i)|n/?a|nan|null|none|[-–.?]|#\D.*"
_CODE = r"0\d+|\d{16,}|[A-Za-z]+[-_./]?\d[\w./-]*|\d+[-_/]?[A-Za-z]+\d*|\d+[-_/]\d[\w./-]*"
"""Such as 007, A17, 1E2 and 12-345."""
_EXPONENT = r"\d+[eE]-\d+"
_SECONDS = r"|-?\d+(\.\d+)? s|\d+ days?,? \d+:\d\d:[\d.]+"
"""How a workbook's, a Parquet file's and pandas's lengths of time are spelt."""
_CODED_TITLE = re.compile(
    r"(.*_)?(id|code|sku|zip|postcode|ean|upc|gtin)"
    r"|(store|customer|client|supplier|vendor|item|product|article|carrier)(_?(id|no|nr|number))?"
    r"|(order|invoice|account|part|material|po)_?(id|no|nr|number)"
)


def typed_column(
    records: Records, name: str, is_loose: bool = False, is_label: bool = False
) -> pd.Series:
    """The column of that `name`: numbers or dates if nine in ten of its filled cells are, and else text.

    Remarks among numbers or dates are missing. If it `is_loose`, a third will do where they seldom repeat. If it
    `is_label`, it is numbers only if that loses none of its texts.
    """
    texts = records.texts(name)
    codes, spellings = pd.factorize(texts)
    distinct = pd.Series(spellings, dtype="str")
    is_filled = ~distinct.str.fullmatch(_MISSING).to_numpy()
    filled = distinct[is_filled]
    if filled.empty:
        # NA is also a region.
        return (
            _as_text(texts)
            if is_label or (distinct == "NA").any()
            else pd.Series(np.nan, range(len(texts)))
        )
    sample = np.flatnonzero(is_filled[codes])
    sample = sample[:: len(sample) // 200 + 1]

    def suffice(are_read: Sequence[bool]) -> bool:
        own = texts[sample][are_read]
        seldom_repeat = len(set(own)) >= max(0.3 * len(sample), 0.7 * len(own))
        return len(own) >= 0.9 * len(sample) or (is_loose and seldom_repeat)

    if suffice([bool(spelling.readings(text)) for text in texts[sample]]):
        if _are_codes(records.title(name), filled):
            return _as_text(texts)
        values = pd.Series(records.numbers(name).values)
        return _as_text(texts) if is_label and not _spells_them(values, distinct) else values
    if filled.str.fullmatch(_SECONDS).all():
        signs = np.where(pd.Series(texts, dtype="str").str.startswith("-"), -1, 1)
        sizes = records.with_cells(
            pd.DataFrame({name: [text.lstrip("-") for text in texts]}, dtype=object)
        )
        return pd.Series(signs * sizes.numbers(name, are_times=True).values)
    if records.share_of_dates(name, sample) >= (0.3 if is_loose else 0.9):
        (reading,) = records.dates(name)
        if suffice(np.isfinite(reading.values[sample]).tolist()):
            return _as_times(reading)
    return _as_text(texts)


def in_one_case(names: Array) -> Array:
    """Of `names` that differ only in letter case or spaces, all take the commonest spelling."""
    codes, texts = pd.factorize(names)
    usual = {
        spelling.folded(texts[place]): texts[place]
        for place in np.argsort(np.bincount(codes), kind="stable")
    }
    return np.asarray(np.array([usual[spelling.folded(text)] for text in texts], object)[codes])


def _as_times(reading: Reading) -> pd.Series:
    """In the commonest of their zones, if they have any. Bare midnights stay the days that they name."""
    if not np.nan_to_num(reading.values % 1).any():
        return pd.Series(stamps.as_dates(reading.values))
    days, zone = stamps.in_one_zone(reading.values, reading.offsets)
    times = pd.Series(stamps.as_dates(days))
    return (
        times
        if zone is None
        else times.dt.tz_localize(dt.timezone(dt.timedelta(minutes=round(zone * 1440))))
    )


def _spells_them(values: pd.Series, distinct: pd.Series) -> bool:
    """Whether numbers give back a column's `distinct` texts, which they don't for `1.10` or `none`."""
    return set(map("{:.15g}".format, values.dropna().unique())) == set(distinct) - {""}


def _as_text(texts: Array) -> pd.Series:
    return pd.Series(texts, dtype="str").where(texts != "")


def _are_codes(title: str, filled: pd.Series) -> bool:
    words = spelling.keyword(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)).rstrip(".")
    if _CODED_TITLE.fullmatch(words) and not filled.str.fullmatch(r"-.*|.*[.,]\d+").any():
        return True
    return bool((filled.str.fullmatch(_CODE) & ~filled.str.fullmatch(_EXPONENT)).any())
