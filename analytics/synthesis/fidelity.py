"""Holds synthetic rows against real ones that their maker never saw."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.prediction.learners import learner
from analytics.synthesis.columns import Columns

BINS = 10
MOST_TARGETS = 3
MOST_NEIGHBOURS = 2000
CLEAR_GAIN = 0.05


def _distance(one: np.ndarray, other: np.ndarray) -> float:
    """The total variation between two samples of codes."""
    size = max(one.max(), other.max()) + 1
    return float(
        np.abs(
            np.bincount(one, minlength=size) / len(one)
            - np.bincount(other, minlength=size) / len(other)
        ).sum()
        / 2
    )


class Judge:
    """`seen` are the rows that were learnt from, and `sample` some of those.

    Without a `target`, up to three that can be predicted are used.
    """

    def __init__(
        self,
        columns: Columns,
        seen: pd.DataFrame,
        sample: pd.DataFrame,
        unseen: pd.DataFrame,
        target: str | None,
    ) -> None:
        self._columns, self._seen, self._unseen = columns, seen, unseen
        self._real = columns.features(sample)
        self._edges = [
            np.unique(np.quantile(known, np.arange(BINS + 1) / BINS, method="lower")[1:-1])
            if each.is_numeric
            else np.arange(BINS)
            for each, known in (
                (each, own[own > -1e300] if (own > -1e300).any() else own)
                for each, own in zip(columns.each, self._real.T, strict=True)
            )
        ]
        names = list(seen)
        tried = (
            [names.index(target)]
            if target
            else np.unique(np.linspace(0, len(names) - 1, 6).astype(int)).tolist()
        )
        gains = {place: self._gain(sample, place) for place in tried}
        self._gains = dict(
            [
                (place, gain)
                for place, gain in gains.items()
                if gain > max(CLEAR_GAIN, 4 / np.sqrt(len(unseen)))
            ][:MOST_TARGETS]
        )

    def _binned(self, frame: pd.DataFrame) -> np.ndarray:
        """By column and row; 0 is a blank number."""
        features = self._columns.features(frame).T
        return np.array(
            [
                (np.searchsorted(edges, own) + 1) * (own > -1e300)
                for edges, own in zip(self._edges, features, strict=True)
            ]
        )

    def _gain(self, frame: pd.DataFrame, place: int) -> float:
        """Over chance, on the unseen rows: R² for a number's rank, or 2 AUC − 1 for the commonest value."""
        from sklearn import metrics

        column, ordered = self._columns.each[place], np.sort(self._real[:, place])

        def examples(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
            features, modes = self._columns.features(rows), column.encode(rows)[0]
            y = np.searchsorted(ordered, features[:, place]) if column.has_score else modes == 0
            return np.delete(features, place, axis=1)[modes < column.modes - 1], y[
                modes < column.modes - 1
            ]

        (x, y), (test, truth) = examples(frame), examples(self._unseen)
        if min(len(np.unique(y)), len(np.unique(truth))) < 2:
            return 0.0
        model = learner("boosting", not column.has_score).fit(x, y)
        if column.has_score:
            return float(metrics.r2_score(truth, model.predict(test)))
        return float(2 * metrics.roc_auc_score(truth, model.predict_proba(test)[:, 1]) - 1)

    def copied(self, frame: pd.DataFrame) -> float:
        seen, own = (
            pd.util.hash_pandas_object(each.astype("str"), index=False)
            for each in self._alike(frame)
        )
        return float(own.isin(seen).mean())

    def _alike(self, frame: pd.DataFrame) -> Sequence[pd.DataFrame]:
        """So that 3 and 3.0 are one."""
        numbers = {
            each.name: float
            for each in self._columns.each
            if each.is_numeric and frame[each.name].dtype.kind != "M"
        }
        return self._seen.astype(numbers), frame.astype(numbers)

    def _nearer(self, frame: pd.DataFrame) -> float:
        """The share of rows nearer to a seen row than to an unseen one, with as many of each."""
        from scipy.spatial.distance import cdist

        count = min(len(self._unseen), MOST_NEIGHBOURS)
        modes, scores = self._columns.encode(frame[:MOST_NEIGHBOURS])
        seen, unseen = (
            (
                cdist(modes, others, "hamming") * modes.shape[1]
                + cdist(scores, numbers, "cityblock")
            ).min(axis=1)
            for others, numbers in (
                self._columns.encode(each[:count]) for each in (self._seen, self._unseen)
            )
        )
        return float(np.mean(0.5 + np.sign(unseen - seen) / 2))

    def marginals(self, frame: pd.DataFrame) -> list[float]:
        return [
            1 - _distance(*pair)
            for pair in zip(self._binned(frame), self._binned(self._unseen), strict=True)
        ]

    def likeness(self, frame: pd.DataFrame) -> dict[str, float]:
        own, real = self._binned(frame), self._binned(self._unseen)
        pairs = [
            1 - _distance(*(each[one] * (BINS + 2) + each[other] for each in (own, real)))
            for one, other in itertools.combinations(range(len(own)), 2)
        ]
        with np.errstate(all="ignore"):
            gaps = np.abs(np.nan_to_num(np.corrcoef(own)) - np.nan_to_num(np.corrcoef(real)))[
                np.triu_indices(len(own), 1)
            ]
        figures = {
            "marginals": float(np.mean(self.marginals(frame))),
            "pairs": float(np.mean(pairs)),
            "correlations": float(1 - gaps.mean()),
        }
        for place, gain in self._gains.items():
            figures[f"predicting {self._columns.each[place].name}"] = (
                self._gain(frame, place) / gain
            )
        return figures

    def disclosure(self, frame: pd.DataFrame) -> dict[str, float]:
        return {
            "copied rows": self.copied(frame),
            "nearer to seen rows": np.nan if frame is self._unseen else self._nearer(frame),
        }
