"""Word vectors, by word and dimension: learnt from the texts themselves, or read from a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import twin

SIZE = 64
LONGEST_LINE = 100_000
Sparse = Any
"""One of SciPy's sparse matrices."""


def normalised(vectors: np.ndarray) -> np.ndarray:
    """Each row with a length of 1, unless it is all zeros."""
    from sklearn.preprocessing import normalize

    return np.asarray(normalize(vectors))


def column_sums(matrix: Sparse) -> np.ndarray:
    """As a flat array."""
    return np.asarray(matrix.sum(axis=0)).ravel()


def _column_vectors(matrix: Sparse) -> np.ndarray:
    """One for each column, by truncated SVD."""
    from sklearn.utils.extmath import randomized_svd

    _, values, right = randomized_svd(matrix, min(SIZE, *matrix.shape), random_state=0)
    return normalised(right.T * np.sqrt(values))


def _mutual_information(weights: Sparse) -> Sparse:
    """By word and word, the positive pointwise mutual information of their being in one text."""
    is_present = (weights > 0).astype(float)
    together = (is_present.T @ is_present).tocoo()
    totals = np.asarray(together.sum(axis=1)).ravel()
    # Levy, Goldberg and Dagan's smoothing, without which rare words would count for too much.
    smoothed = totals**0.75
    shares = smoothed / smoothed.sum()
    lifts = together.data / totals[together.row] / shares[together.col]
    together.data = np.log(lifts).clip(0)
    return together.tocsr()


def learnt(weights: Sparse) -> np.ndarray:
    """From TF-IDF `weights` by text and word: latent semantic analysis, beside the same of PPMI."""
    by_neighbours = _column_vectors(_mutual_information(weights).T)
    by_texts = _column_vectors(weights)
    return normalised(np.hstack([by_texts, by_neighbours]))


def read(file: Path, places: Mapping[str, int]) -> np.ndarray:
    """For the words in `places`, from GloVe's or word2vec's text format. Others get zeros."""
    try:
        found = _listed_vectors(file, places)
        size = min(map(len, found.values()))
        vectors = np.zeros((len(places), size))
        vectors[list(found)] = list(found.values())
        return normalised(vectors)
    except ValueError as error:
        raise twin.InputError(
            f"{file.name} must be text, with a word of the notes and its numbers on each line."
        ) from error


def _listed_vectors(file: Path, places: Mapping[str, int]) -> dict[int, list[float]]:
    """By a word's place, the numbers on its first line."""
    found: dict[int, list[float]] = {}
    with file.open(encoding="utf-8-sig") as lines:
        while line := lines.readline(LONGEST_LINE):
            word, _, numbers = line.replace("\t", " ").partition(" ")
            place = places.get(word.lower())
            if place is not None and place not in found:
                found[place] = [float(each) for each in numbers.split()]
    return found
