"""Decides whether a column of the user's own holds numbers, dates, lengths of time or names."""

import datetime as dt
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from twin import spelling
from twin.tables import amounts, stamps
from twin.tables.records import Records
from twin.tables.rows import Array
from twin.tables.sieve import Reading

_SAMPLE = 200
_SHARE = 0.9
_LOOSE_SHARE = 0.3
_SIGNED_OR_FRACTION = r"-.*|.*[.,]\d+"
_MISSING = r"(?i)|n/?a|nan|null|none|[-–.?]|#\D.*"
_CODE = r"0\d+|\d{16,}|[A-Za-z]+[-_./]?\d[\w./-]*|\d+[-_/]?[A-Za-z]+\d*|\d+[-_/]\d[\w./-]*"
"""Such as 007, A17, 1E2 and 12-345."""
_EXPONENT = r"\d+[eE]-\d+"
_SECONDS = r"|-?\d+(\.\d+)? s|\d+ days?,? \d+:\d\d:[\d.]+"
"""How a workbook's and pandas's lengths of time are spelt."""
_CODED_TITLE = re.compile(
    r"(.*_)?(id|code|sku|zip|postcode|ean|upc|gtin)"
    r"|(store|customer|client|supplier|vendor|item|product|article|carrier)(_?(id|no|nr|number))?"
    r"|(order|invoice|account|part|material|po)_?(id|no|nr|number)"
)


def typed_column(
    records: Records, name: str, is_loose: bool = False, is_label: bool = False
) -> pd.Series:
    """A column as numbers or dates if nine in ten of its filled cells are, and else as text.

    Args:
        records: The table.
        name: The column's title.
        is_loose: A third will do, where they seldom repeat, as amounts among remarks don't.
        is_label: It is numbers only if that loses none of its texts.

    Returns:
        Its cells, with durations in days. Remarks among numbers or dates are missing.
    """
    kind = records.column(name).dtype.kind
    if kind == "M":
        return _as_times(records.dates(name)[0])
    if kind == "m" or (kind in "iuf" and not _holds_codes(records, name)):
        return pd.Series(records.numbers(name, are_times=True).values)
    return _WrittenColumn(records, name, is_loose, is_label).typed()


class _WrittenColumn:
    """A column of texts, whose type is judged by a sample of its filled cells."""

    def __init__(self, records: Records, name: str, is_loose: bool, is_label: bool) -> None:
        self._records = records
        self._name = name
        self._is_loose = is_loose
        self._is_label = is_label
        self._texts = records.distinct(name)
        self._distinct = pd.Series(self._texts.distinct, dtype="str")
        is_filled = ~self._distinct.str.fullmatch(_MISSING).to_numpy()
        self._filled = self._distinct[is_filled]
        rows = np.flatnonzero(is_filled[self._texts.codes])
        self._sampled_rows = rows[:: len(rows) // _SAMPLE + 1]
        self._sample = self._texts.distinct[self._texts.codes[self._sampled_rows]]

    def typed(self) -> pd.Series:
        if self._filled.empty:
            # NA is also a region.
            has_names = self._is_label or (self._distinct == "NA").any()
            return self._as_text() if has_names else pd.Series(np.nan, range(len(self._records)))
        if self._suffice([bool(spelling.readings(text)) for text in self._sample]):
            return self._as_numbers_or_codes()
        if self._filled.str.fullmatch(_SECONDS).all():
            return self._as_durations()
        share = self._records.share_of_dates(self._name, self._sampled_rows)
        if share >= (_LOOSE_SHARE if self._is_loose else _SHARE):
            (reading,) = self._records.dates(self._name)
            if self._suffice(np.isfinite(reading.values[self._sampled_rows]).tolist()):
                return _as_times(reading)
        return self._as_text()

    def _suffice(self, are_read: Sequence[bool]) -> bool:
        read = self._sample[are_read]
        if len(read) >= _SHARE * len(self._sample):
            return True
        different = len(set(read))
        seldom_repeat = different >= 0.7 * len(read)
        return self._is_loose and seldom_repeat and different >= _LOOSE_SHARE * len(self._sample)

    def _as_numbers_or_codes(self) -> pd.Series:
        filled = self._filled
        has_amounts = filled.str.fullmatch(_SIGNED_OR_FRACTION).any()
        is_code = filled.str.fullmatch(_CODE) & ~filled.str.fullmatch(_EXPONENT)
        if is_code.any() or (_is_coded(self._records.title(self._name)) and not has_amounts):
            return self._as_text()
        values = pd.Series(self._records.numbers(self._name).values)
        if self._is_label and not self._are_spelt_by(values):
            return self._as_text()
        return values

    def _are_spelt_by(self, values: pd.Series) -> bool:
        """Numbers don't give back `1.10` or `none`."""
        spelt = {f"{value:.15g}" for value in values.dropna().unique()}
        return spelt == set(self._distinct) - {""}

    def _as_durations(self) -> pd.Series:
        signs = np.where(self._distinct.str.startswith("-"), -1, 1)
        unsigned = self._distinct.str.lstrip("-").to_numpy(object)
        days = amounts.read_amounts(unsigned, self._records.sheet, ".", are_times=True)
        return pd.Series((signs * days)[self._texts.codes])

    def _as_text(self) -> pd.Series:
        texts = self._distinct.where(self._distinct != "")
        return texts.take(self._texts.codes).reset_index(drop=True)


def _holds_codes(records: Records, name: str) -> bool:
    """Of a column that is typed as numbers."""
    values = records.column(name).dropna()
    are_whole = ((values >= 0) & (values % 1 == 0)).all()
    is_too_long = (values > spelling.LARGEST).any()
    return bool(are_whole and (is_too_long or _is_coded(records.title(name))))


def _is_coded(title: str) -> bool:
    return bool(_CODED_TITLE.fullmatch("_".join(spelling.words(title))))


def in_one_case(names: Array) -> Array:
    """Of `names` that differ only in letter case or spaces, all take the commonest spelling."""
    codes, spellings = pd.factorize(names)
    rarest_first = spellings[np.argsort(np.bincount(codes), kind="stable")]
    commonest = {spelling.folded(each): each for each in rarest_first}
    joined = [commonest[spelling.folded(each)] for each in spellings]
    return np.asarray(np.array(joined, object)[codes])


def _as_times(reading: Reading) -> pd.Series:
    """In the commonest of their zones, if any. Bare midnights stay the days that they name."""
    has_clock = np.nan_to_num(reading.values % 1).any()
    days, zone = stamps.in_one_zone(reading.values, reading.offsets if has_clock else None)
    times = pd.Series(stamps.as_dates(days))
    if zone is None:
        return times
    offset = pd.Timedelta(days=zone).round("min")
    return times.dt.tz_localize(dt.timezone(offset.to_pytimedelta()))
