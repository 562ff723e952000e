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
    if is_number(both) and reference.nunique() > BINS:
        edges = np.unique(reference.quantile(np.arange(1, BINS) / BINS))
        cells = np.searchsorted(edges, both.to_numpy(float, na_value=np.nan))
    else:
        commonest = reference.value_counts().index[:MOST_LABELS].tolist()
        cells = pd.Index(commonest).get_indexer(both.astype(object)) + 1
    return np.where(both.isna(), -1, cells)


def _stability_index(reference: pd.Series, other: pd.Series) -> float:
    used, cells = np.unique(_cells(reference, other), return_inverse=True)
    reference_cells, other_cells = np.split(cells, [len(reference)])
    # Half a row keeps an empty cell's logarithm finite.
    expected = np.bincount(reference_cells, minlength=len(used)) + 0.5
    found = np.bincount(other_cells, minlength=len(used)) + 0.5
    expected_shares = expected / expected.sum()
    differences = expected_shares - found / found.sum()
    ratios = expected_shares * found.sum() / found
    index = np.sum(differences * np.log(ratios))
    by_chance = _by_chance(len(used) - 1, len(reference), len(other))
    return max(float(index - by_chance), 0)


def _by_chance(freedom: int, rows: int, other_rows: int) -> float:
    """Without drift, the index is a scaled chi-squared. This is its mean plus two sds."""
    scale = 1 / rows + 1 / other_rows
    return float(scale * (freedom + 2 * np.sqrt(2 * freedom)))
