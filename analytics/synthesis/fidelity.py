"""Holds synthetic rows against real ones that their maker never saw."""

import itertools

import numpy as np
import pandas as pd

from analytics.frames import is_date
from analytics.prediction.learners import learner
from analytics.synthesis.columns import BLANK_FEATURE, ColumnCoder, TableCoder

BINS = 10
TRIED_TARGETS = 6
MOST_TARGETS = 3
MOST_NEIGHBOURS = 2000
CLEAR_GAIN = 0.05


def _overlap(codes: np.ndarray, other_codes: np.ndarray) -> float:
    """1 less the total variation distance between two samples."""
    size = max(codes.max(), other_codes.max()) + 1
    shares = np.bincount(codes, minlength=size) / len(codes)
    other_shares = np.bincount(other_codes, minlength=size) / len(other_codes)
    return 1 - float(np.abs(shares - other_shares).sum() / 2)


def _bin_edges(column: ColumnCoder, values: np.ndarray) -> np.ndarray:
    """An amount's deciles. Each of the commonest labels has a bin, and the rest share one."""
    if not column.is_numeric:
        return np.arange(BINS)
    is_known = values > BLANK_FEATURE
    if is_known.any():
        values = values[is_known]
    deciles = np.quantile(values, np.arange(1, BINS) / BINS, method="lower")
    return np.unique(deciles)


def _pair_overlap(bins: np.ndarray, real_bins: np.ndarray) -> float:
    """The mean overlap of the joint distributions of each pair of columns."""
    width = BINS + 2
    overlaps = []
    for one, other in itertools.combinations(range(len(bins)), 2):
        cells = bins[one] * width + bins[other]
        real_cells = real_bins[one] * width + real_bins[other]
        overlaps.append(_overlap(cells, real_cells))
    return float(np.mean(overlaps))


def _correlations(bins: np.ndarray) -> np.ndarray:
    """For each pair of columns. It is 0 where one doesn't vary."""
    with np.errstate(all="ignore"):
        matrix = np.nan_to_num(np.corrcoef(bins))
    return np.asarray(matrix[np.triu_indices(len(bins), 1)])


class Judge:
    """Measures how like real rows some others are, and how much they give away.

    Args:
        coder: For the table's columns.
        seen: The real rows that were learnt from.
        sample: Some of those, as many as will be judged.
        unseen: The real rows that were held out.
        target: The column to test predictions of. By default, up to three that can be predicted.
    """

    def __init__(
        self,
        coder: TableCoder,
        seen: pd.DataFrame,
        sample: pd.DataFrame,
        unseen: pd.DataFrame,
        target: str | None,
    ) -> None:
        self._coder = coder
        self._seen = seen
        self._unseen = unseen
        self._real_features = coder.features(sample)
        self._edges = list(map(_bin_edges, coder.columns, self._real_features.T))
        self._real_gains = self._predictable(sample, target)

    def marginals(self, frame: pd.DataFrame) -> list[float]:
        """By column, how far its distribution overlaps the unseen rows', from 0 to 1."""
        return list(map(_overlap, self._binned(frame), self._binned(self._unseen)))

    def likeness(self, frame: pd.DataFrame) -> dict[str, float]:
        """Measures on which real rows score about 1."""
        bins = self._binned(frame)
        real_bins = self._binned(self._unseen)
        correlation_errors = np.abs(_correlations(bins) - _correlations(real_bins))
        figures = {
            "marginals": float(np.mean(self.marginals(frame))),
            "pairs": _pair_overlap(bins, real_bins),
            "correlations": float(1 - correlation_errors.mean()),
        }
        for place, real_gain in self._real_gains.items():
            name = self._coder.columns[place].name
            figures[f"predicting {name}"] = self._gain(frame, place) / real_gain
        return figures

    def copied(self, frame: pd.DataFrame) -> float:
        """The share of rows that equal a seen row."""
        names = [each.name for each in self._coder.columns if each.is_numeric]
        # So that 3 and 3.0 are one.
        as_floats = {name: float for name in names if not is_date(frame[name])}
        seen = _hashes(self._seen.astype(as_floats))
        own = _hashes(frame.astype(as_floats))
        return float(own.isin(seen).mean())

    def _binned(self, frame: pd.DataFrame) -> np.ndarray:
        """By column and row; 0 is a blank number."""
        features = self._coder.features(frame)
        bins = []
        for edges, values in zip(self._edges, features.T, strict=True):
            is_known = values > BLANK_FEATURE
            bins.append(np.where(is_known, np.searchsorted(edges, values) + 1, 0))
        return np.array(bins)

    def _predictable(self, sample: pd.DataFrame, target: str | None) -> dict[int, float]:
        """By its place, the gain for each column that real rows clearly predict."""
        names = list(self._seen)
        if target:
            places = [names.index(target)]
        else:
            spread_out = np.linspace(0, len(names) - 1, TRIED_TARGETS)
            places = np.unique(spread_out.astype(int)).tolist()
        least_gain = max(CLEAR_GAIN, 4 / np.sqrt(len(self._unseen)))
        gains = {}
        for place in places:
            gain = self._gain(sample, place)
            if gain > least_gain:
                gains[place] = gain
            if len(gains) == MOST_TARGETS:
                break
        return gains

    def _examples(self, frame: pd.DataFrame, place: int) -> tuple[np.ndarray, np.ndarray]:
        """The other columns' features; and this one's rank, or whether it is its commonest."""
        column = self._coder.columns[place]
        features = self._coder.features(frame)
        modes, _ = column.encode(frame)
        if column.has_score:
            ordered = np.sort(self._real_features[:, place])
            y = np.searchsorted(ordered, features[:, place])
        else:
            y = modes == 0
        x = np.delete(features, place, axis=1)
        is_known = modes != column.blank_mode
        return x[is_known], y[is_known]

    def _gain(self, frame: pd.DataFrame, place: int) -> float:
        """Trains on `frame`, and tests on the unseen rows: R², or 2 AUC − 1. Chance gives 0."""
        from sklearn import metrics

        x, y = self._examples(frame, place)
        test_x, test_y = self._examples(self._unseen, place)
        if len(np.unique(y)) < 2 or len(np.unique(test_y)) < 2:
            return 0.0
        is_binary = not self._coder.columns[place].has_score
        model = learner("boosting", is_binary).fit(x, y)
        if not is_binary:
            return float(metrics.r2_score(test_y, model.predict(test_x)))
        chances = model.predict_proba(test_x)[:, 1]
        return float(2 * metrics.roc_auc_score(test_y, chances) - 1)

    def nearer(self, frame: pd.DataFrame) -> float:
        """The share of rows nearer to a seen row than to an unseen one, with as many of each."""
        count = min(len(self._unseen), MOST_NEIGHBOURS)
        rows = frame[:MOST_NEIGHBOURS]
        to_seen = self._distances_to_closest(rows, self._seen[:count])
        to_unseen = self._distances_to_closest(rows, self._unseen[:count])
        # A tie counts as a half.
        return float(np.mean(0.5 + np.sign(to_unseen - to_seen) / 2))

    def _distances_to_closest(self, frame: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
        """By row: the number of modes that differ, plus the gaps between the scores."""
        from scipy.spatial.distance import cdist

        modes, scores = self._coder.encode(frame)
        other_modes, other_scores = self._coder.encode(others)
        distances = cdist(modes, other_modes, "hamming") * modes.shape[1]
        distances += cdist(scores, other_scores, "cityblock")
        return np.asarray(distances.min(axis=1))


def _hashes(frame: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(frame.astype("str"), index=False)
