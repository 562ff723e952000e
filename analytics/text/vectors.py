"""Word vectors: learnt from the texts themselves, or read from a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import twin

SIZE = 64
MOST_LINE = 100_000


def unit(vectors: Any) -> Any:
    from sklearn.preprocessing import normalize

    return normalize(vectors)


def _leading(matrix: Any) -> np.ndarray:
    """For each column."""
    from sklearn.utils.extmath import randomized_svd

    _, values, right = randomized_svd(matrix, min(SIZE, *matrix.shape), random_state=0)
    return np.asarray(right.T * np.sqrt(values))


def learnt(weights: Any) -> np.ndarray:
    """From texts' TF-IDF `weights`: their SVD, beside that of the words' positive mutual information in a text."""
    present = (weights > 0).astype(float)
    together = (present.T @ present).tocoo()
    totals = np.asarray(together.sum(axis=1)).ravel()
    smoothed = totals**0.75 / (totals**0.75).sum()
    together.data = np.log(together.data / totals[together.row] / smoothed[together.col]).clip(0)
    return np.asarray(
        unit(np.hstack([unit(_leading(weights)), unit(_leading(together.tocsr().T))]))
    )


def read(file: Path, places: Mapping[str, int]) -> np.ndarray:
    """For the words in `places`, from GloVe's or word2vec's text format. A word that it lacks gets zeros."""
    found: dict[int, list[float]] = {}
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for line in iter(lambda: lines.readline(MOST_LINE), ""):
                word, _, numbers = line.replace("\t", " ").partition(" ")
                if (place := places.get(word.lower())) is not None and place not in found:
                    found[place] = list(map(float, numbers.split()))
        vectors = np.zeros((len(places), min(map(len, found.values()))))
        vectors[list(found)] = list(found.values())
        return np.asarray(unit(vectors))
    except ValueError as error:
        raise twin.InputError(
            f"{file.name} must be text, with a word of the notes and its numbers on each line."
        ) from error
