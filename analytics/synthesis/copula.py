"""The baseline: each column's own distribution, tied to the others by a Gaussian copula."""

import numpy as np


def copula_sample(
    modes: np.ndarray, scores: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """So many rows of modes and scores, like those given. All are by row and column."""
    from scipy import special, stats

    rows, columns = modes.shape
    # Ties are broken at random, so that every variable is continuous.
    jittered_modes = modes + random.random(modes.shape)
    filled_scores = np.where(scores == 0, random.normal(size=scores.shape), scores)
    ranks = stats.rankdata(np.hstack([jittered_modes, filled_scores]), axis=0)
    normal_scores = special.ndtri(ranks / (rows + 1))
    drawn = random.multivariate_normal(
        mean=np.zeros(2 * columns),
        cov=np.corrcoef(normal_scores.T),
        size=count,
        method="eigh",
        check_valid="ignore",
    )
    for_modes, new_scores = np.hsplit(drawn, 2)
    places = np.minimum(special.ndtr(for_modes) * rows, rows - 1).astype(int)
    new_modes = np.take_along_axis(np.sort(modes, axis=0), places, axis=0)
    return new_modes, new_scores
