"""Columns that follow from another, as a product's family does, are looked up and not learnt."""

import numpy as np
import pandas as pd

from analytics.frames import is_ordered
from analytics.synthesis.rarity import RARE, Rarity

EXCEPTIONS = 0.05
"""The most that knowing the key may leave of the errors in guessing a column."""
SAMPLE = 20_000


def _guessing_errors(codes: np.ndarray, keys: np.ndarray) -> int:
    """The rows that differ from the commonest value among those with their key."""
    counts = pd.DataFrame({"key": keys, "code": codes}).value_counts()
    right = counts.groupby("key").max().sum()
    return len(codes) - int(right)


def _follows_from(codes: np.ndarray, keys: np.ndarray) -> bool:
    """Whether Goodman and Kruskal's lambda is nearly 1."""
    without_key = _guessing_errors(codes, np.zeros_like(keys))
    return _guessing_errors(codes, keys) < EXCEPTIONS * without_key


def find_keys(frame: pd.DataFrame) -> dict[str, str]:
    """Approximate functional dependencies: for each column that follows from labels, those."""
    sample = frame[:SAMPLE]
    codes = {name: pd.factorize(sample[name])[0] for name in sample}
    last_codes = {name: own.max() for name, own in codes.items()}
    repeating = [name for name in codes if last_codes[name] < len(sample) / 10]
    # A key has at least as many values as what follows from it.
    repeating.sort(key=last_codes.__getitem__, reverse=True)
    keys: dict[str, str] = {}
    for place, key in enumerate(repeating):
        if key in keys or is_ordered(frame[key]):
            continue
        for name in repeating[place + 1 :]:
            if name not in keys and _follows_from(codes[name], codes[key]):
                keys[name] = key
    return keys


def columns_by_key(keys: dict[str, str]) -> dict[str, list[str]]:
    """For each key, the columns that follow from it."""
    columns: dict[str, list[str]] = {}
    for name, key in keys.items():
        columns.setdefault(key, []).append(name)
    return columns


class Lookups:
    """Adds the columns that follow from `keys`, out of `real` rows whose rare labels are pooled."""

    def __init__(
        self, real: pd.DataFrame, keys: dict[str, str], rarity: Rarity, random: np.random.Generator
    ) -> None:
        self._random = random
        self._columns = columns_by_key(keys)
        self._rows = {key: _RowsByKey(real[key]) for key in self._columns}
        self._values = {name: self._safe_values(real, name, rarity) for name in keys}

    def _safe_values(
        self, real: pd.DataFrame, name: str, rarity: Rarity
    ) -> pd.api.extensions.ExtensionArray:
        """Rare amounts give way to those of other rows, or to blanks."""
        is_rare = np.zeros(len(real), bool)
        if name in rarity.limits:
            is_rare = rarity.is_rare(real, name)
        donors = np.flatnonzero(~is_rare & real[name].notna())
        rows = np.arange(len(real))
        rows[is_rare] = self._random.choice(donors, is_rare.sum()) if len(donors) else -1
        return real[name].array.take(rows, allow_fill=True)

    def added(self, made: pd.DataFrame) -> pd.DataFrame:
        """Each row takes those columns from any real row with its key.

        With a rare key it takes each from another row, since together they would describe one
        customer or product.
        """
        made = made.copy()
        for key, names in self._columns.items():
            real_rows = self._rows[key]
            rows = real_rows.draw(made[key], self._random)
            is_pooled = made[key].isin([RARE]).to_numpy()
            for name in names:
                rows[is_pooled] = real_rows.draw(made[key][is_pooled], self._random)
                made[name] = self._values[name].take(rows)
        return made


class _RowsByKey:
    """The real rows of each key."""

    def __init__(self, keys: pd.Series) -> None:
        codes, self._distinct = pd.factorize(keys, use_na_sentinel=False)
        self._counts = np.bincount(codes)
        self._firsts = np.cumsum(self._counts) - self._counts
        self._rows = np.argsort(codes, kind="stable")

    def draw(self, keys: pd.Series, random: np.random.Generator) -> np.ndarray:
        """Any one for each of the `keys`."""
        codes = self._distinct.get_indexer(keys)
        offsets = random.integers(self._counts[codes])
        return np.asarray(self._rows[self._firsts[codes] + offsets])
