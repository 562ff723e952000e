"""Whether rows still look like those that a model learnt from."""

import numpy as np
import pandas as pd

from analytics.frames import is_number

BINS = 10
NOTABLE, SEVERE = 0.1, 0.25


def _cells(reference: pd.Series, other: pd.Series) -> np.ndarray:
    both = pd.concat([reference, other], ignore_index=True)
    if is_number(both) and reference.nunique() > BINS:
        edges = np.unique(reference.quantile(np.arange(1, BINS) / BINS))
        return np.where(
            both.isna(), -1, np.searchsorted(edges, both.to_numpy(float, na_value=np.nan))
        )
    usual = reference.value_counts().index[: 2 * BINS]
    return np.where(both.isna(), -1, pd.Index(usual.tolist()).get_indexer(both.astype(object)) + 1)


def drift(reference: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Each input's population stability index, less what chance alone gives samples of these sizes; largest first."""
    rows = []
    for name in reference:
        cells = np.unique(_cells(reference[name], other[name]), return_inverse=True)[1]
        one, two = (
            np.bincount(each, minlength=cells.max() + 1) + 0.5
            for each in np.split(cells, [len(reference)])
        )
        index = (
            (one / one.sum() - two / two.sum()) * np.log(one / one.sum() * two.sum() / two)
        ).sum()
        freedom, scale = cells.max(), 1 / len(reference) + 1 / len(other)
        rows.append((name, max(index - scale * (freedom + 2 * np.sqrt(2 * freedom)), 0)))
    table = pd.DataFrame(rows, columns=["input", "psi"]).sort_values(
        "psi", ascending=False, kind="stable", ignore_index=True
    )
    return table.assign(
        drift=np.select([table.psi > SEVERE, table.psi > NOTABLE], ["severe", "notable"], "none")
    )
