"""Labels every text: from those that have a label, or else by clusters."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.text.corpus import Corpus

MOST_TOPICS = 12
MOST_PHRASES = 50
"""So many stock phrases, as from a list to pick from, can each be a topic."""
CLEAR = 0.25
"""A silhouette under this shows no real groups."""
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
    chances = (model := _classifier().fit(corpus.features[known], given[known])).predict_proba(
        corpus.features
    )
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
                [
                    kind.fit(x[seen], truth[seen]).predict(x[held]) == truth[held]
                    for seen, held in deals
                ]
            ).mean()
            for kind, x in (
                (_classifier(), corpus.features[tested]),
                (LogisticRegression(max_iter=300), corpus.weights[tested]),
            )
        ]
    labels = np.where(given != "", given, model.classes_[chances.argmax(axis=1)])
    return Labelled(labels, np.where(given != "", 1, chances.max(axis=1)), *map(float, figures))


def _wordings(corpus: Corpus) -> np.ndarray:
    """Numbers the texts, alike where their vectors are. One with no word, such as a code, goes by its spelling."""
    keys = [
        vector.tobytes() if vector.any() else text
        for vector, text in zip(corpus.vectors.round(6) + 0.0, corpus.texts, strict=True)
    ]
    return np.asarray(pd.factorize(np.array(keys, object))[0])


def _clusters(corpus: Corpus) -> np.ndarray:
    """Numbers each text's topic. A wording counts once, or its repeats would pass for a tight cluster."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    wordings = _wordings(corpus)
    _, firsts, uses = np.unique(wordings, return_index=True, return_counts=True)
    worded = corpus.vectors[firsts[corpus.vectors[firsts].any(axis=1)]]
    sample = worded[:: len(worded) // SAMPLE + 1]
    most = min(MOST_TOPICS, len(sample) - 1, len(wordings) // 3)
    tried = [KMeans(count, n_init=3, random_state=0).fit(sample) for count in range(2, most + 1)]
    scores = [silhouette_score(sample, each.labels_) for each in tried]
    are_stock_phrases = len(uses) <= MOST_PHRASES and (uses == 1).sum() < len(wordings) / 2
    if are_stock_phrases and max(scores, default=0) < CLEAR:
        return wordings
    if not tried:
        return np.zeros(len(wordings), int)
    return np.asarray(tried[np.argmax(scores)].predict(corpus.vectors))


def _name(corpus: Corpus, is_own: np.ndarray, others: np.ndarray) -> str:
    """Its one short phrase, or else its words whose weights most pass the `others`."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    phrases = {corpus.texts[place] for place in np.flatnonzero(is_own)}
    if len(phrases) == 1 and 0 < len(words := phrases.pop().split()) <= 5:
        return " ".join(words)
    weights = np.asarray(corpus.weights[is_own].mean(axis=0)).ravel()
    marks = weights - others - np.isin(corpus.words, list(ENGLISH_STOP_WORDS))
    order = np.argsort(-marks, kind="stable")
    return " ".join(corpus.words[order[weights[order] > 0][:3]]) or "other"


def topics(corpus: Corpus) -> np.ndarray:
    """The name of each text's topic. They are found by k-means, with as many as part best.

    Where the `corpus` repeats a few phrases that form no clear groups, each is a topic.
    """
    found = _clusters(corpus)
    usual = np.zeros(len(corpus.words))
    if np.ptp(found):
        usual = np.asarray(corpus.weights.mean(axis=0)).ravel()
    names = np.empty(len(found), object)
    for topic in np.unique(found):
        names[found == topic] = _name(corpus, found == topic, usual)
    return names
