"""Keeps the values that few rows hold out of synthetic rows, and measures that it did."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from analytics.frames import is_date
from analytics.synthesis.amounts import Limits, amounts, is_amount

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


def _is_code(frame: pd.DataFrame, name: str, limits: Limits) -> bool:
    """Whether crowded whole numbers identify something, so that meeting one by chance would still give it away."""
    column = frame[name].dropna()
    if is_date(column) or limits.scale != 1 or not len(limits.crowded):
        return False
    words = _WORDS.findall(name)
    is_titled = bool(words) and words[-1].lower() in _CODE_WORDS
    is_gapless = column.nunique() > 0.9 * (column.max() - column.min() + 1)
    is_serial = is_gapless and column.min() >= max(1000, column.max() / 2)
    # Amounts that lie so close together would repeat.
    if is_titled or is_serial or column.is_unique:
        return True
    labels = (other for other in frame if not is_amount(frame[other]))
    return any(_are_paired(frame[[name, other]].dropna()) for other in labels)


def _are_paired(pairs: pd.DataFrame) -> bool:
    """One to one, or nearly, as an account is with its address."""
    distinct = len(pairs.drop_duplicates())
    return distinct < 0.9 * len(pairs) and bool(pairs.nunique().min() > 0.9 * distinct)


class Rarity:
    """Of a whole real table. `limits` are those of its amounts; the other columns are labels, or `codes` in digits."""

    def __init__(self, frame: pd.DataFrame, min_rows: int) -> None:
        self.min_rows = min_rows
        limits = {
            name: Limits.of(amounts(frame, name), is_date(frame[name]), min_rows)
            for name in frame
            if is_amount(frame[name])
        }
        self.codes = [name for name in limits if _is_code(frame, name, limits[name])]
        self.limits = {name: each for name, each in limits.items() if name not in self.codes}
        self._counts = {
            name: frame[name].astype(object).value_counts()
            for name in frame
            if name not in self.limits
        }

    @property
    def all_rare(self) -> list[str]:
        """The columns of which no label or code may be shown."""
        return [name for name, counts in self._counts.items() if 0 < counts.max() < self.min_rows]

    def is_rare(self, frame: pd.DataFrame, name: str) -> np.ndarray:
        """By row, whether it holds a rare real value."""
        if limits := self.limits.get(name):
            return limits.among(amounts(frame, name), np.append(limits.lone, limits.crowded))
        counts = self._counts[name]
        return np.asarray(frame[name].astype(object).isin(counts.index[counts < self.min_rows]))

    def pooled(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Rare labels become RARE, and rare codes blank. Of True and False, a rare one becomes the other."""
        pooled = frame.copy()
        for name in (name for name in frame if name not in self.limits):
            column = frame[name]
            is_rare = self.is_rare(frame, name)
            if name in self.codes:
                pooled[name] = (
                    column.astype("Int64").mask(is_rare).astype(object).astype("category")
                )
            elif pd.api.types.infer_dtype(column) == "boolean":
                pooled[name] = (
                    column.mask(is_rare, self._counts[name].idxmax()) if is_rare.any() else column
                )
            elif is_rare.any():
                pooled[name] = column.astype("str").mask(is_rare, RARE)
            elif isinstance(column.dtype, pd.CategoricalDtype):
                pooled[name] = column.cat.remove_unused_categories()
        return pooled

    def discloses(self, frame: pd.DataFrame, names: Collection[str]) -> np.ndarray:
        """By row, whether one of those columns holds a rare real value, crowded ones aside."""
        found = np.zeros(len(frame), bool)
        for name in names:
            limits = self.limits.get(name)
            found |= (
                limits.among(amounts(frame, name), limits.lone)
                if limits
                else self.is_rare(frame, name)
            )
        return found

    def chance_matches(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For each column where any does, whether each row meets a crowded real value."""
        matches = {
            name: limits.among(amounts(frame, name), limits.crowded)
            for name, limits in self.limits.items()
            if name in frame
        }
        return pd.DataFrame({name: rows for name, rows in matches.items() if rows.any()})
