"""Columns that follow from another, as a product's family does, are looked up rather than learnt."""

import numpy as np
import pandas as pd

from analytics.frames import is_date, is_number

EXCEPTIONS = 0.05
"""The most that knowing the key may leave of a column's variety."""


def _variety(codes: np.ndarray, keys: np.ndarray) -> int:
    """The rows that differ from the commonest value among those with their key."""
    return len(codes) - int(pd.DataFrame({"key": keys, "code": codes}).value_counts().groupby("key").max().sum())


def find_keys(frame: pd.DataFrame) -> dict[str, str]:
    """For each column that follows from a column of labels, that one."""
    codes = {name: pd.factorize(frame[name][:20_000])[0] for name in frame}
    few = sorted(
        (name for name in frame if codes[name].max() < len(codes[name]) / 10), key=lambda name: -codes[name].max()
    )
    keys: dict[str, str] = {}
    for place, key in enumerate(few):
        if key not in keys and not (is_number(frame[key]) or is_date(frame[key])):
            for name in (each for each in few[place + 1 :] if each not in keys):
                if _variety(codes[name], codes[key]) < EXCEPTIONS * _variety(codes[name], 0 * codes[key]):
                    keys[name] = key
    return keys


def looked_up(
    made: pd.DataFrame, real: pd.DataFrame, keys: dict[str, str], random: np.random.Generator
) -> pd.DataFrame:
    """Each row takes those columns from any real row with its key."""
    for key in dict.fromkeys(keys.values()):
        codes, distinct = pd.factorize(real[key], use_na_sentinel=False)
        counts, wanted = np.bincount(codes), distinct.get_indexer(made[key])
        rows = np.argsort(codes, kind="stable")[(np.cumsum(counts) - counts)[wanted] + random.integers(counts[wanted])]
        made = made.assign(**{name: real[name].array[rows] for name in keys if keys[name] == key})
    return made
