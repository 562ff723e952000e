"""Some texts, with a vector for each and for each of their words."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.text import vectors
from analytics.text.vectors import unit

MOST_WORDS, MOST_LETTERS = 20_000, 5000
_WORD = r"\b[^\W\d_]{2,}\b"


def _sentence_model(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise twin.InputError(
            "A sentence model needs the extra `text`: pip install '.[text]'."
        ) from None
    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise twin.InputError(
            f"The sentence model {name} can't be loaded: {str(error)[:200]}"
        ) from error


class Corpus:
    """The vectors are learnt from the texts, unless there is a file of `word_vectors` or a `sentence_model`."""

    def __init__(
        self,
        texts: Sequence[str],
        word_vectors: str | os.PathLike[str] | None = None,
        sentence_model: str | None = None,
    ) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        if word_vectors and sentence_model:
            raise twin.InputError("Give either word vectors or a sentence model.")
        self.texts = [each[:MOST_LETTERS] for each in texts]
        self._counter = TfidfVectorizer(
            token_pattern=_WORD, sublinear_tf=True, max_features=MOST_WORDS
        )
        try:
            self.weights = self._counter.fit_transform(self.texts)
        except ValueError:
            raise twin.InputError("The texts have no words.") from None
        self.words, self._model = (
            self._counter.get_feature_names_out(),
            sentence_model and _sentence_model(sentence_model),
        )
        self._file = word_vectors
        self.vectors = self.embed(self.texts)

    @cached_property
    def word_vectors(self) -> np.ndarray:
        if self._model:
            return self.embed(self.words.tolist())
        return (
            vectors.read(Path(self._file), self._counter.vocabulary_)
            if self._file
            else vectors.learnt(self.weights)
        )

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        if self._model:
            return np.asarray(unit(self._model.encode(list(texts), show_progress_bar=False)))
        return np.asarray(unit(self._counter.transform(texts) @ self.word_vectors))

    @cached_property
    def features(self) -> Any:
        """For a classifier: words, runs of letters, which survive typing errors, and the vectors."""
        from scipy import sparse
        from sklearn.feature_extraction.text import TfidfVectorizer

        letters = TfidfVectorizer(
            analyzer="char_wb",
            ngram_range=(3, 4),
            sublinear_tf=True,
            max_features=50_000,
            dtype=np.float32,
        )
        return sparse.hstack([self.weights, letters.fit_transform(self.texts), self.vectors], "csr")

    def _nearest(self, text: str, among: np.ndarray) -> pd.Series:
        """None, if the text has no known word."""
        vector = self.embed([text])[0]
        found = pd.Series(among @ vector, name="likeness").sort_values(
            ascending=False, kind="stable"
        )
        return found if vector.any() else found[:0]

    def similar_words(self, text: str, count: int = 10) -> pd.Series:
        """By cosine, and among those that occur twice."""
        found = self._nearest(text, self.word_vectors)
        found = found[(np.asarray((self.weights > 0).sum(axis=0)).ravel() > 1)[found.index]]
        found.index = pd.Index(self.words[found.index], name="word")
        return found[~found.index.isin(text.lower().split())][:count]

    def similar_texts(self, text: str, count: int = 10) -> pd.Series:
        """Indexed by their places."""
        return self._nearest(text, self.vectors)[:count]
