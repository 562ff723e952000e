"""Keeps the values that few rows hold out of synthetic rows, and measures that it did."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from analytics.frames import is_date
from analytics.synthesis.amounts import AmountLimits, amounts, is_amount

RARE = "(rare)"
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#")
_CODE_WORDS = {
    "#",
    "account",
    "acct",
    "code",
    "customer",
    "id",
    "key",
    "no",
    "nr",
    "number",
    "phone",
    "postcode",
    "ref",
    "zip",
}


def _is_code(frame: pd.DataFrame, name: str, limits: AmountLimits) -> bool:
    """Whether crowded whole numbers identify something, so that meeting one would give it away."""
    column = frame[name].dropna()
    if is_date(column) or limits.scale != 1 or not len(limits.crowded):
        return False
    # Amounts that lie so close together would repeat.
    if column.is_unique or _is_titled_as_code(name) or _is_serial(column):
        return True
    labels = [other for other in frame if not is_amount(frame[other])]
    return any(_are_paired(frame, name, other) for other in labels)


def _is_titled_as_code(title: str) -> bool:
    words = _WORDS.findall(title)
    return bool(words) and words[-1].lower() in _CODE_WORDS


def _is_serial(column: pd.Series) -> bool:
    """Whether it runs with hardly a gap from a high start."""
    first = column.min()
    last = column.max()
    is_gapless = column.nunique() > 0.9 * (last - first + 1)
    return bool(is_gapless and first >= max(1000, last / 2))


def _are_paired(frame: pd.DataFrame, name: str, other: str) -> bool:
    """One to one, or nearly, as an account is with its address."""
    pairs = frame[[name, other]].dropna()
    distinct = len(pairs.drop_duplicates())
    do_repeat = distinct < 0.9 * len(pairs)
    return do_repeat and bool(pairs.nunique().min() > 0.9 * distinct)


class Rarity:
    """Which values of a whole real table are held by under `min_rows` rows.

    Attributes:
        limits: Those of each column of amounts.
        codes: The columns of digits that identify something. They count as labels.
    """

    def __init__(self, frame: pd.DataFrame, min_rows: int) -> None:
        self.min_rows = min_rows
        self.limits: dict[str, AmountLimits] = {}
        self.codes: list[str] = []
        self._label_counts: dict[str, pd.Series] = {}
        for name, column in frame.items():
            if is_amount(column):
                limits = AmountLimits.of(amounts(frame, name), is_date(column), min_rows)
                if not _is_code(frame, name, limits):
                    self.limits[name] = limits
                    continue
                self.codes.append(name)
            self._label_counts[name] = column.astype(object).value_counts()

    @property
    def all_rare(self) -> list[str]:
        """The columns of which no label or code may be shown."""
        by_column = self._label_counts.items()
        return [name for name, counts in by_column if 0 < counts.max() < self.min_rows]

    def is_rare(self, frame: pd.DataFrame, name: str) -> np.ndarray:
        """By row, whether it holds a rare real value in the column `name`."""
        if limits := self.limits.get(name):
            return limits.among(amounts(frame, name), np.append(limits.lone, limits.crowded))
        counts = self._label_counts[name]
        rare = counts.index[counts < self.min_rows]
        return np.asarray(frame[name].astype(object).isin(rare))

    def pooled(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Rare labels become RARE, and rare codes blank. A rare True or False becomes the other."""
        pooled = frame.copy()
        for name in frame:
            if name not in self.limits:
                pooled[name] = self._pooled_column(frame, name)
        return pooled

    def _pooled_column(self, frame: pd.DataFrame, name: str) -> pd.Series:
        column = frame[name]
        is_rare = self.is_rare(frame, name)
        if name in self.codes:
            codes = column.astype("Int64").mask(is_rare)
            return codes.astype(object).astype("category")
        is_boolean = pd.api.types.infer_dtype(column) == "boolean"
        if is_rare.any():
            if is_boolean:
                return column.mask(is_rare, self._label_counts[name].idxmax())
            return column.astype("str").mask(is_rare, RARE)
        if isinstance(column.dtype, pd.CategoricalDtype):
            return column.cat.remove_unused_categories()
        return column

    def discloses(self, frame: pd.DataFrame, names: Collection[str]) -> np.ndarray:
        """By row, whether one of those columns holds a rare real value, crowded ones aside."""
        discloses = np.zeros(len(frame), bool)
        for name in names:
            if limits := self.limits.get(name):
                discloses |= limits.among(amounts(frame, name), limits.lone)
            else:
                discloses |= self.is_rare(frame, name)
        return discloses

    def chance_matches(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For each column where any does, whether each row meets a crowded real value."""
        matches = {}
        for name, limits in self.limits.items():
            if name not in frame:
                continue
            is_match = limits.among(amounts(frame, name), limits.crowded)
            if is_match.any():
                matches[name] = is_match
        return pd.DataFrame(matches)
