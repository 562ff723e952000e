"""Columns that follow from another, as a product's family does, are looked up rather than learnt."""

import numpy as np
import pandas as pd

from analytics.frames import is_date, is_number
from analytics.synthesis.rarity import RARE, Rarity

EXCEPTIONS = 0.05
"""The most that knowing the key may leave of a column's variety."""


def _variety(codes: np.ndarray, keys: np.ndarray) -> int:
    """The rows that differ from the commonest value among those with their key."""
    return len(codes) - int(
        pd.DataFrame({"key": keys, "code": codes}).value_counts().groupby("key").max().sum()
    )


def find_keys(frame: pd.DataFrame) -> dict[str, str]:
    """For each column that follows from a column of labels, that one."""
    codes = {name: pd.factorize(frame[name][:20_000])[0] for name in frame}
    few = sorted(
        (name for name in frame if codes[name].max() < len(codes[name]) / 10),
        key=lambda name: -codes[name].max(),
    )
    keys: dict[str, str] = {}
    for place, key in enumerate(few):
        if key not in keys and not (is_number(frame[key]) or is_date(frame[key])):
            for name in (each for each in few[place + 1 :] if each not in keys):
                if _variety(codes[name], codes[key]) < EXCEPTIONS * _variety(
                    codes[name], 0 * codes[key]
                ):
                    keys[name] = key
    return keys


class Lookups:
    """`real` has its rare labels pooled. Its rare amounts give way to those of other rows, or to blanks."""

    def __init__(
        self, real: pd.DataFrame, keys: dict[str, str], rarity: Rarity, random: np.random.Generator
    ) -> None:
        self._keys = keys
        self._random = random
        self._groups = {key: _Groups(real[key]) for key in keys.values()}
        self._values = {}
        for name in keys:
            is_rare = (
                rarity.is_rare(real, name) if name in rarity.limits else np.zeros(len(real), bool)
            )
            donors = np.flatnonzero(~is_rare & real[name].notna())
            rows = np.arange(len(real))
            rows[is_rare] = random.choice(donors, is_rare.sum()) if len(donors) else -1
            self._values[name] = real[name].array.take(rows, allow_fill=True)

    def added(self, made: pd.DataFrame) -> pd.DataFrame:
        """Each row takes those columns from any real row with its key.

        With a rare key it takes each from another row, since together they would describe one customer or product.
        """
        made = made.copy()
        for key, groups in self._groups.items():
            rows = groups.draw(made[key], self._random)
            is_pooled = made[key].isin([RARE]).to_numpy()
            for name in (name for name, own in self._keys.items() if own == key):
                rows[is_pooled] = groups.draw(made[key][is_pooled], self._random)
                made[name] = self._values[name].take(rows)
        return made


class _Groups:
    """The real rows of each key."""

    def __init__(self, keys: pd.Series) -> None:
        codes, self._distinct = pd.factorize(keys, use_na_sentinel=False)
        self._counts = np.bincount(codes)
        self._firsts = np.cumsum(self._counts) - self._counts
        self._rows = np.argsort(codes, kind="stable")

    def draw(self, keys: pd.Series, random: np.random.Generator) -> np.ndarray:
        wanted = self._distinct.get_indexer(keys)
        return np.asarray(self._rows[self._firsts[wanted] + random.integers(self._counts[wanted])])
