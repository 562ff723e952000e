"""Labels every text, from those that have a label."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.frames import thinned
from analytics.text.corpus import Corpus
from analytics.text.vectors import Sparse

SAMPLE = 3000
LEAST_GROUPS = 10
"""With fewer, the accuracy isn't measured."""
Folds = list[tuple[np.ndarray, np.ndarray]]
"""For each, the places to learn from, and those to test on."""


class Labelled(NamedTuple):
    """A label for every text, from `spread_labels`.

    Attributes:
        labels: By text.
        confidence: By text, the chance that its label is right; 1 where that was given.
        accuracy: The share of given labels that cross-validation finds again; NaN for too few.
        baseline: The same for plain TF-IDF with logistic regression.
    """

    labels: np.ndarray
    confidence: np.ndarray
    accuracy: float = np.nan
    baseline: float = np.nan


def _classifier() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=20, class_weight="balanced", max_iter=300, tol=1e-3)


def spread_labels(corpus: Corpus, given: np.ndarray, groups: np.ndarray | None = None) -> Labelled:
    """Labels the texts that lack one, by logistic regression on their words, letters and vectors.

    Args:
        corpus: The texts.
        given: By text, its label, or "" if that is unknown. Given labels stay.
        groups: By text, a group whose texts are tested together. Equal texts are tested once.

    Returns:
        The `labels` and the `confidence` in each, with a cross-validated `accuracy` and that of a
        `baseline`. With under two different labels, nothing is added.
    """
    is_given = given != ""
    known = np.flatnonzero(is_given)
    if len(set(given[known])) < 2:
        return Labelled(given, np.where(is_given, 1, np.nan))
    model = _classifier().fit(corpus.features[known], given[known])
    chances = model.predict_proba(corpus.features)
    guesses = model.classes_[chances.argmax(axis=1)]
    accuracy, baseline = _accuracies(corpus, given, known, groups)
    return Labelled(
        labels=np.where(is_given, given, guesses),
        confidence=np.where(is_given, 1, chances.max(axis=1)),
        accuracy=accuracy,
        baseline=baseline,
    )


def _accuracies(
    corpus: Corpus, given: np.ndarray, known: np.ndarray, groups: np.ndarray | None
) -> tuple[float, float]:
    """Ours and the baseline's, on a sample of the `known` texts."""
    from sklearn.linear_model import LogisticRegression

    tested = thinned(known, SAMPLE)
    is_repeat = pd.Series(corpus.texts)[tested].duplicated()
    tested = tested[~is_repeat]
    truth = given[tested]
    units = tested if groups is None else groups[tested]
    if len(set(units)) < LEAST_GROUPS:
        return np.nan, np.nan
    folds = _folds(truth, units)
    ours = _accuracy(_classifier(), corpus.features[tested], truth, folds)
    baseline = _accuracy(LogisticRegression(max_iter=300), corpus.weights[tested], truth, folds)
    return ours, baseline


def _folds(truth: np.ndarray, units: np.ndarray) -> Folds:
    """Five, but for any that would leave only one label to learn."""
    from sklearn.model_selection import GroupKFold

    splits = GroupKFold(5, shuffle=True, random_state=0).split(units, truth, units)
    return [(learnt, tested) for learnt, tested in splits if len(set(truth[learnt])) > 1]


def _accuracy(model: Any, x: Sparse, truth: np.ndarray, folds: Folds) -> float:
    are_right = []
    for learnt, tested in folds:
        model.fit(x[learnt], truth[learnt])
        are_right.append(model.predict(x[tested]) == truth[tested])
    return float(np.concatenate(are_right).mean())
