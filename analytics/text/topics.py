"""Labels texts of which none has a label, by clustering their vectors."""

import numpy as np
import pandas as pd

from analytics.frames import thinned
from analytics.text.corpus import Corpus

MOST_TOPICS = 12
MOST_PHRASES = 50
"""So many stock phrases, as from a list to pick from, can each be a topic."""
CLEAR = 0.25
"""A silhouette under this shows no real groups."""
SAMPLE = 3000


def topics(corpus: Corpus) -> np.ndarray:
    """Finds up to twelve topics by k-means, with as many as give the best silhouette.

    Where the texts repeat a few phrases that form no clear groups, each phrase is a topic.

    Args:
        corpus: The texts.

    Returns:
        By text, its topic's name: three telling words, or the phrase itself.
    """
    clusters = _clusters(corpus)
    usual_weights = np.zeros(len(corpus.words))
    has_several = np.ptp(clusters) > 0
    if has_several:
        usual_weights = np.asarray(corpus.weights.mean(axis=0)).ravel()
    names = np.empty(len(clusters), object)
    for cluster in np.unique(clusters):
        is_member = clusters == cluster
        phrase = _short_phrase(corpus, is_member)
        names[is_member] = phrase or _telling_words(corpus, is_member, usual_weights)
    return names


def _wordings(corpus: Corpus) -> np.ndarray:
    """Numbers the texts, alike where their vectors are. One with no word goes by its spelling."""
    # Adding 0 makes -0 the same bytes as 0.
    rounded = corpus.vectors.round(6) + 0.0
    keys = [
        vector.tobytes() if vector.any() else text
        for vector, text in zip(rounded, corpus.texts, strict=True)
    ]
    codes, _ = pd.factorize(np.array(keys, object))
    return np.asarray(codes)


def _clusters(corpus: Corpus) -> np.ndarray:
    """Numbers each text's topic. A wording counts once, or its repeats would pass for a cluster."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    wordings = _wordings(corpus)
    _, firsts, uses = np.unique(wordings, return_index=True, return_counts=True)
    distinct = corpus.vectors[firsts]
    has_words = distinct.any(axis=1)
    sample = thinned(distinct[has_words], SAMPLE)
    most = min(MOST_TOPICS, len(sample) - 1, len(wordings) // 3)
    fits = []
    silhouettes = []
    for count in range(2, most + 1):
        fit = KMeans(count, n_init=3, random_state=0).fit(sample)
        fits.append(fit)
        silhouettes.append(silhouette_score(sample, fit.labels_))
    if _are_stock_phrases(uses) and max(silhouettes, default=0) < CLEAR:
        return wordings
    if not fits:
        return np.zeros(len(wordings), int)
    best = fits[np.argmax(silhouettes)]
    return np.asarray(best.predict(corpus.vectors))


def _are_stock_phrases(uses: np.ndarray) -> bool:
    """Whether there are few wordings, with so many `uses` each, and most texts repeat one."""
    used_once = np.sum(uses == 1)
    return bool(len(uses) <= MOST_PHRASES and used_once < uses.sum() / 2)


def _short_phrase(corpus: Corpus, is_member: np.ndarray) -> str:
    """The one text of up to five words that all members are, or ""."""
    phrases = {corpus.texts[place] for place in np.flatnonzero(is_member)}
    if len(phrases) != 1:
        return ""
    words = phrases.pop().split()
    return " ".join(words) if len(words) <= 5 else ""


def _telling_words(corpus: Corpus, is_member: np.ndarray, usual_weights: np.ndarray) -> str:
    """The three whose weights among the members most pass the usual. Stop words come last."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    weights = np.asarray(corpus.weights[is_member].mean(axis=0)).ravel()
    is_stop_word = np.isin(corpus.words, list(ENGLISH_STOP_WORDS))
    distinction = weights - usual_weights - is_stop_word
    ranked = np.argsort(-distinction, kind="stable")
    used = ranked[weights[ranked] > 0]
    return " ".join(corpus.words[used[:3]]) or "other"
