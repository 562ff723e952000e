"""The conditions that describe a subgroup, for each column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.frames import is_date, is_number, thinned

FEW_NUMBERS = 12
"""A column with no more different numbers holds categories."""
BINS = 6
MOST_LEVELS = 2000


@dataclass(frozen=True)
class Feature:
    """A column, cut into cells, with the conditions that can be put on it.

    Attributes:
        name: The column's title.
        codes: By row, the cell that it lies in.
        size: The number of cells.
        labels: By condition, its level or its range in words. None stands for blanks.
        spans: By condition and cell, 1 where the condition takes the cell in. Without it, each
            condition is the one cell of its own number.
    """

    name: str
    codes: np.ndarray
    size: int
    labels: list[object]
    spans: np.ndarray | None = None

    def rows(self, condition: int) -> np.ndarray:
        """By row, whether it meets the `condition`."""
        if self.spans is None:
            return np.asarray(self.codes == condition)
        return np.asarray(self.spans[condition][self.codes] > 0)

    def parting(self, inside: np.ndarray, outside: np.ndarray) -> list[int]:
        """The conditions that all the rows numbered `inside` meet, and none of those `outside`."""
        counts = np.array(
            [np.bincount(self.codes[each], None, self.size) for each in (inside, outside)]
        )
        met = counts[:, : len(self.labels)] if self.spans is None else counts @ self.spans.T
        return np.flatnonzero((met[0] == len(inside)) & (met[1] == 0)).tolist()


def feature(column: pd.Series, least_rows: int) -> Feature | None:
    """The `column` as ranges of numbers, or as levels. None if it can't describe a subgroup."""
    if is_date(column):
        return None
    if is_number(column) and thinned(column, 5000).nunique() > FEW_NUMBERS:
        values = column.to_numpy(float, na_value=np.nan)
        return _binned(str(column.name), values)
    return _categorical(column, least_rows)


def _round_edges(values: np.ndarray) -> np.ndarray:
    """The quantiles between the bins, with no more digits than it takes to tell them apart."""
    shares = np.arange(1, BINS) / BINS
    quantiles = np.nanquantile(thinned(values, 20_000), shares)
    largest = np.abs(quantiles).max()
    extent = max(np.ptp(quantiles), 1e-12 * largest, 1e-300)
    step = 10.0 ** np.floor(np.log10(extent / 30))
    rounded = np.round(quantiles / step) * step
    return np.unique([float(f"{edge:.15g}") for edge in rounded])


def _ranges(edges: np.ndarray) -> dict[object, np.ndarray]:
    """The cells of each range: all below an edge, all above it, and each bin by itself."""
    cell = np.arange(len(edges) + 2)
    is_blank = cell > len(edges)
    ranges: dict[object, np.ndarray] = {}
    words = [f"{edge:.15g}" for edge in edges]
    for place, edge in enumerate(words):
        ranges[f"<= {edge}"] = cell <= place
        ranges[f"> {edge}"] = (cell > place) & ~is_blank
        if place:
            ranges[f"{words[place - 1]} to {edge}"] = cell == place
    ranges[None] = is_blank
    return ranges


def _binned(name: str, values: np.ndarray) -> Feature:
    """Bins of about equal counts. Blanks have the last cell."""
    edges = _round_edges(values)
    blank_cell = len(edges) + 1
    codes = np.zeros(len(values), np.int16)
    for edge in edges:
        codes += values > edge
    codes[np.isnan(values)] = blank_cell
    ranges = _ranges(edges)
    spans = np.array(list(ranges.values()), float)
    return Feature(name, codes, blank_cell + 1, list(ranges), spans)


def _factorized(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each row's code, and the levels. Small counts are their own codes, which saves hashing."""
    if column.dtype == np.int64:
        codes = column.to_numpy()
        # Read as unsigned, a negative number is huge.
        largest = int(codes.view(np.uint64).max())
        if largest < MOST_LEVELS:
            return codes, pd.RangeIndex(largest + 1)
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    return codes, levels


def _label(level: object) -> object:
    if pd.isna(level):
        return None
    if isinstance(level, float) and level.is_integer():
        return int(level)
    return level


def _categorical(column: pd.Series, least_rows: int) -> Feature | None:
    """Levels with under `least_rows` rows share a last cell, which is no condition."""
    codes, levels = _factorized(column)
    counts = np.bincount(codes)
    present_count = np.count_nonzero(counts)
    kept_count = min(int(np.sum(counts >= least_rows)), MOST_LEVELS)
    if present_count < 2 or not kept_count:
        return None
    kept = np.argsort(-counts, kind="stable")[:kept_count]
    cell_of_level = np.full(len(levels), kept_count, np.int16)
    cell_of_level[kept] = np.arange(kept_count)
    has_thin_levels = kept_count < present_count
    return Feature(
        name=str(column.name),
        codes=cell_of_level[codes],
        size=kept_count + 1 if has_thin_levels else kept_count,
        labels=[_label(level) for level in levels[kept].tolist()],
    )
