"""Whether rows still look like those that a model learnt from."""

import numpy as np
import pandas as pd

from analytics.frames import is_number

BINS = 10
MOST_LABELS = 20
NOTABLE = 0.1
SEVERE = 0.25


def drift(reference: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Measures how far each column's distribution has moved.

    Args:
        reference: The rows that a model learnt from.
        other: Later rows, with the same columns.

    Returns:
        For each `input`, largest first: its `psi`, the population stability index less what chance
        alone gives samples of these sizes; and whether its `drift` is `none`, `notable` (over 0.1)
        or `severe` (over 0.25).
    """
    rows = [(name, _stability_index(reference[name], other[name])) for name in reference]
    table = pd.DataFrame(rows, columns=["input", "psi"])
    table = table.sort_values("psi", ascending=False, kind="stable", ignore_index=True)
    grades = np.select([table.psi > SEVERE, table.psi > NOTABLE], ["severe", "notable"], "none")
    return table.assign(drift=grades)


def _cells(reference: pd.Series, other: pd.Series) -> np.ndarray:
    """For the rows of both: the reference's decile, or one of its commonest labels; -1 if blank."""
    both = pd.concat([reference, other], ignore_index=True)
    is_continuous = is_number(both) and reference.nunique() > BINS
    cells = _deciles(both, reference) if is_continuous else _label_codes(both, reference)
    return np.where(both.isna(), -1, cells)


def _deciles(column: pd.Series, reference: pd.Series) -> np.ndarray:
    shares = np.arange(1, BINS) / BINS
    edges = np.unique(reference.quantile(shares))
    values = column.to_numpy(float, na_value=np.nan)
    return np.asarray(np.searchsorted(edges, values))


def _label_codes(column: pd.Series, reference: pd.Series) -> np.ndarray:
    """From 1 for the `reference`'s commonest; all others are 0."""
    commonest = reference.value_counts().index[:MOST_LABELS]
    places = pd.Index(commonest.tolist()).get_indexer(column.astype(object))
    return np.asarray(places + 1)


def _counts(reference: pd.Series, other: pd.Series) -> list[np.ndarray]:
    """Those of each, by cell. Half a row is added, which keeps an empty cell's logarithm finite."""
    used, cells = np.unique(_cells(reference, other), return_inverse=True)
    samples = np.split(cells, [len(reference)])
    return [np.bincount(sample, minlength=len(used)) + 0.5 for sample in samples]


def _stability_index(reference: pd.Series, other: pd.Series) -> float:
    expected, found = _counts(reference, other)
    expected_shares = expected / expected.sum()
    found_total = found.sum()
    differences = expected_shares - found / found_total
    ratios = expected_shares * found_total / found
    index = np.sum(differences * np.log(ratios))
    freedom = len(expected) - 1
    excess = index - _by_chance(freedom, len(reference), len(other))
    return max(float(excess), 0)


def _by_chance(freedom: int, rows: int, other_rows: int) -> float:
    """Without drift, the index is a scaled chi-squared. This is its mean plus two sds."""
    scale = 1 / rows + 1 / other_rows
    return float(scale * (freedom + 2 * np.sqrt(2 * freedom)))
