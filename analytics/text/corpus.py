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
from analytics.text.vectors import Sparse, normalised
from twin import toolkit

MOST_WORDS = 20_000
MOST_LETTERS = 5000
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
    """Texts as vectors of length 1, which lie close together where their meanings do.

    By default, the vectors are learnt from the texts themselves.

    Args:
        texts: Each is read up to its 5,000th letter.
        word_vectors: A file of vectors to use instead, in GloVe's or word2vec's text format.
        sentence_model: The name or folder of a sentence-transformers model to use instead. It
            needs the extra `text`.

    Attributes:
        texts: As they were read.
        words: Their 20,000 commonest words.
        weights: By text and word, its TF-IDF, as a sparse matrix.
        vectors: By text and dimension.

    Raises:
        InputError: If the texts have no words, or the file or the model can't be read.
    """

    def __init__(
        self,
        texts: Sequence[str],
        word_vectors: str | os.PathLike[str] | None = None,
        sentence_model: str | None = None,
    ) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        if word_vectors and sentence_model:
            option = toolkit.option
            raise twin.InputError(
                f"Give either {option('word_vectors')} or {option('sentence_model')}."
            )
        self.texts = [each[:MOST_LETTERS] for each in texts]
        self._tf_idf = TfidfVectorizer(
            token_pattern=_WORD, sublinear_tf=True, max_features=MOST_WORDS
        )
        try:
            self.weights = self._tf_idf.fit_transform(self.texts)
        except ValueError:
            raise twin.InputError("The texts have no words.") from None
        self.words = self._tf_idf.get_feature_names_out()
        self._model = _sentence_model(sentence_model) if sentence_model else None
        self._file = word_vectors
        self.vectors = self.embed(self.texts)

    @cached_property
    def word_vectors(self) -> np.ndarray:
        """By word and dimension."""
        if self._model:
            return self.embed(self.words.tolist())
        if self._file:
            return vectors.read(Path(self._file), self._tf_idf.vocabulary_)
        return vectors.learnt(self.weights)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Gives any texts their vectors: a sentence model's, or a weighted mean of their words'.

        Args:
            texts: Such as a query.

        Returns:
            By text and dimension. A text with no known word gets zeros.
        """
        if self._model:
            return normalised(self._model.encode(list(texts), show_progress_bar=False))
        return normalised(self._tf_idf.transform(texts) @ self.word_vectors)

    @cached_property
    def features(self) -> Sparse:
        """For a classifier, by text: words, runs of letters, which survive typos, and vectors."""
        from scipy import sparse
        from sklearn.feature_extraction.text import TfidfVectorizer

        letter_runs = TfidfVectorizer(
            analyzer="char_wb",
            ngram_range=(3, 4),
            sublinear_tf=True,
            max_features=50_000,
            dtype=np.float32,
        )
        parts = [self.weights, letter_runs.fit_transform(self.texts), self.vectors]
        return sparse.hstack(parts, "csr")

    def _nearest(self, text: str, among: np.ndarray) -> pd.Series:
        """The cosine with each vector, largest first; or none, if the text has no known word."""
        (vector,) = self.embed([text])
        cosines = pd.Series(among @ vector, name="likeness")
        ranked = cosines.sort_values(ascending=False, kind="stable")
        return ranked if vector.any() else ranked[:0]

    def similar_words(self, text: str, count: int = 10) -> pd.Series:
        """Finds the words nearest in meaning, among those that occur in two texts or more.

        Args:
            text: A word or a phrase, whose own words are left out.
            count: The most to give.

        Returns:
            By word, its cosine with the text; largest first.
        """
        cosines = self._nearest(text, self.word_vectors)
        is_repeated = vectors.column_sums(self.weights > 0) > 1
        cosines = cosines[is_repeated[cosines.index]]
        cosines.index = pd.Index(self.words[cosines.index], name="word")
        is_own = cosines.index.isin(text.lower().split())
        return cosines[~is_own][:count]

    def similar_texts(self, text: str, count: int = 10) -> pd.Series:
        """Finds the texts nearest in meaning.

        Args:
            text: A word or a phrase.
            count: The most to give.

        Returns:
            By each one's place in `texts`, its cosine with the text; largest first.
        """
        return self._nearest(text, self.vectors)[:count]
