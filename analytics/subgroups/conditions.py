"""The conditions that describe a subgroup, for each column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.frames import is_date, is_number

FEW_NUMBERS = 12
"""A column with no more different numbers holds categories."""
BINS = 6
MOST_LEVELS = 2000


@dataclass(frozen=True)
class Feature:
    """Each row lies in one of `size` cells. A condition is one cell, or with `spans`, a row of that matrix."""

    name: str
    codes: np.ndarray
    size: int
    labels: list[object]
    spans: np.ndarray | None = None

    def rows(self, condition: int) -> np.ndarray:
        return np.asarray(
            self.codes == condition if self.spans is None else self.spans[condition][self.codes] > 0
        )


def _binned(name: str, values: np.ndarray) -> Feature:
    """Each bin, and all below or above each edge. Blanks have the last cell."""
    quantiles = np.nanquantile(values[:: len(values) // 20_000 + 1], np.arange(1, BINS) / BINS)
    step = 10.0 ** np.floor(
        np.log10(max(np.ptp(quantiles), 1e-12 * np.abs(quantiles).max(), 1e-300) / 30)
    )
    edges = np.unique([float(f"{each:.15g}") for each in np.round(quantiles / step) * step])
    codes = np.zeros(len(values), np.int16)
    for edge in edges:
        codes += values > edge
    codes[np.isnan(values)] = len(edges) + 1
    cell, ranges = np.arange(len(edges) + 2), dict[object, np.ndarray]()
    for place, edge in enumerate(edges):
        ranges |= {
            f"<= {edge:.15g}": cell <= place,
            f"> {edge:.15g}": (cell > place) & (cell <= len(edges)),
        }
        ranges |= {f"{edges[place - 1]:.15g} to {edge:.15g}": cell == place} if place else {}
    ranges[None] = cell > len(edges)
    return Feature(name, codes, len(cell), list(ranges), np.array(list(ranges.values()), float))


def feature(column: pd.Series, least: int) -> Feature | None:
    """Levels with fewer than `least` rows share a last cell, which is no condition."""
    if is_date(column):
        return None
    if is_number(column) and column[:: len(column) // 5000 + 1].nunique() > FEW_NUMBERS:
        return _binned(str(column.name), column.to_numpy(float, na_value=np.nan))
    if column.dtype == np.int64 and column.to_numpy().view(np.uint64).max() < MOST_LEVELS:
        counts = np.bincount(codes := column.to_numpy())
        levels = pd.RangeIndex(len(counts))
    else:
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        counts = np.bincount(codes)
    kept = np.argsort(-counts, kind="stable")[: min((counts >= least).sum(), MOST_LEVELS)]
    if np.count_nonzero(counts) < 2 or not len(kept):
        return None
    cells = np.full(len(levels), len(kept), np.int16)
    cells[kept] = np.arange(len(kept))
    labels = [
        None if pd.isna(each) else int(each) if isinstance(each, float) and each % 1 == 0 else each
        for each in levels[kept].tolist()
    ]
    return Feature(
        str(column.name),
        cells[codes],
        len(kept) + int(len(kept) < np.count_nonzero(counts)),
        labels,
    )
