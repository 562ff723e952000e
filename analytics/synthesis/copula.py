"""The baseline: each column's own distribution, tied to the others by a Gaussian copula."""

import numpy as np


def copula_sample(
    modes: np.ndarray, scores: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Of the modes and scores of `Columns`."""
    from scipy import special, stats

    table = np.hstack(
        [
            modes + random.random(modes.shape),
            np.where(scores == 0, random.normal(size=scores.shape), scores),
        ]
    )
    normal = special.ndtri(stats.rankdata(table, axis=0) / (len(table) + 1))
    drawn = random.multivariate_normal(
        np.zeros(table.shape[1]), np.corrcoef(normal.T), count, method="eigh", check_valid="ignore"
    )
    places = (
        (special.ndtr(drawn[:, : modes.shape[1]]) * len(modes)).astype(int).clip(max=len(modes) - 1)
    )
    return np.take_along_axis(np.sort(modes, axis=0), places, axis=0), drawn[:, modes.shape[1] :]
