"""Finds the rows that two tables of texts have in common, in any letter case."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from twin import spelling
from twin.tables import Array


def group_numbers(columns: Sequence[str], *tables: pd.DataFrame) -> list[Array]:
    """For each of the `tables`, a number for each row that is equal where those `columns` are."""
    lengths = [len(table) for table in tables]
    numbers = np.zeros(sum(lengths), int)
    for name in columns:
        cells = np.concatenate([table[name].to_numpy(object) for table in tables])
        codes, spellings = pd.factorize(cells)
        folded = np.array([spelling.folded(each) for each in spellings], object)
        own = pd.factorize(folded)[0][codes]
        numbers = pd.factorize(numbers * len(spellings) + own)[0]
    return np.split(numbers, np.cumsum(lengths)[:-1])


def is_in(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> Array:
    """A mask of the `rows` that agree with any of the `others` in those `columns`."""
    own, theirs = group_numbers(columns, rows, others)
    return np.isin(own, theirs)


def is_paired(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> Array:
    """As `is_in`, but each of the `others` stands for only one of the `rows`."""
    own, theirs = group_numbers(columns, rows, others)
    turn = pd.Series(own).groupby(own).cumcount().to_numpy()
    partners = np.bincount(theirs, minlength=own.max(initial=0) + 1)
    return np.asarray(turn < partners[own])
