"""Small regressions that stay near given weights until the data says otherwise."""

from collections.abc import Callable

import numpy as np

from twin.tables import Array

Slopes = Callable[[Array], tuple[Array, Array]]
"""From each case's linear predictor to the slope and the curvature of its log-likelihood."""
_MOST_STEPS = 25
_SETTLED = 2e-3


def regress(features: Array, slopes: Slopes, prior: Array, firmness: Array | float) -> Array:
    """The weights of greatest likelihood, by Fisher's scoring.

    Args:
        features: A row for each feature, and a column for each case.
        slopes: The likelihood.
        prior: The weights to expect.
        firmness: One over the variance of each around that.
    """
    weights = prior.astype(float)
    pull = np.diag(firmness * np.ones(len(prior)))
    for _ in range(_MOST_STEPS):
        slope, curvature = slopes(weights @ features)
        information = (features * curvature) @ features.T + pull
        step = np.linalg.solve(information, features @ slope - pull @ (weights - prior))
        size = np.abs(step).max()
        weights += step / max(size, 1)
        if size < _SETTLED:
            break
    return weights
