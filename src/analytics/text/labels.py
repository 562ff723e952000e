"""Labels every text: from those that have a label, or else by clusters."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.text.corpus import Corpus

MOST_TOPICS = 12
SAMPLE = 3000


class Labelled(NamedTuple):
    """`accuracy` and the `baseline`'s, TF-IDF with logistic regression, are cross-validated on the given labels."""

    labels: np.ndarray
    confidence: np.ndarray
    accuracy: float
    baseline: float


def _classifier() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=20, class_weight="balanced", max_iter=300, tol=1e-3)


def spread_labels(corpus: Corpus, given: np.ndarray, groups: np.ndarray | None = None) -> Labelled:
    """A blank label is unknown, and the others stay. Texts that are equal, or share a group, are tested together."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold

    known, figures = np.flatnonzero(given != ""), [np.nan, np.nan]
    if len(set(given[known])) < 2:
        return Labelled(given, np.where(given != "", 1, np.nan), *figures)
    chances = (model := _classifier().fit(corpus.features[known], given[known])).predict_proba(corpus.features)
    tested = known[:: len(known) // SAMPLE + 1]
    tested = tested[~pd.Series(corpus.texts)[tested].duplicated()]
    own, truth = tested if groups is None else groups[tested], given[tested]
    if len(set(own)) >= 10:
        deals = [
            each
            for each in GroupKFold(5, shuffle=True, random_state=0).split(own, truth, own)
            if len(set(truth[each[0]])) > 1
        ]
        figures = [
            np.concatenate(
                [kind.fit(x[seen], truth[seen]).predict(x[held]) == truth[held] for seen, held in deals]
            ).mean()
            for kind, x in (
                (_classifier(), corpus.features[tested]),
                (LogisticRegression(max_iter=300), corpus.weights[tested]),
            )
        ]
    labels = np.where(given != "", given, model.classes_[chances.argmax(axis=1)])
    return Labelled(labels, np.where(given != "", 1, chances.max(axis=1)), *map(float, figures))


def topics(corpus: Corpus) -> np.ndarray:
    """By k-means, with as many as part best. Each is named by the words that most mark it."""
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
    from sklearn.metrics import silhouette_score

    sample = corpus.vectors[:: len(corpus.vectors) // SAMPLE + 1]
    counts = range(2, min(MOST_TOPICS, len(np.unique(sample.round(6), axis=0)) // 5) + 1)
    tried = [KMeans(count, n_init=3, random_state=0).fit(sample) for count in counts]
    best = max(tried, key=lambda each: silhouette_score(sample, each.labels_), default=None)
    found, names = best.predict(corpus.vectors) if best else np.zeros(len(corpus.vectors), int), []
    usual = np.asarray(corpus.weights.mean(axis=0)).ravel() * bool(best) + np.isin(
        corpus.words, list(ENGLISH_STOP_WORDS)
    )
    for topic in range(found.max() + 1):
        marks = np.asarray(corpus.weights[found == topic].sum(axis=0)).ravel() / max((found == topic).sum(), 1) - usual
        names.append(" ".join(corpus.words[np.argsort(-marks)[:3]]))
    return np.array(names, object).take(found)
