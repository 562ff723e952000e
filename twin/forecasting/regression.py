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


def share_that_holds(features: Array, slopes: Slopes, firmness: float, folds: Array) -> float:
    """How much of weights around 0 pays off in cases that they weren't learnt from.

    Each of the `folds` is held out in turn, with the likelihood taken for a parabola.
    """
    slope, curvature = slopes(np.zeros(features.shape[1]))
    parts = []
    for fold in np.unique(folds):
        inside = folds == fold
        own = features[:, inside]
        parts.append((own @ slope[inside], (own * curvature[inside]) @ own.T))
    all_slopes = sum(part[0] for part in parts)
    information = sum(part[1] for part in parts) + firmness * np.eye(len(features))
    gain = 0.0
    cost = 0.0
    for own_slope, own_information in parts:
        weights = np.linalg.solve(information - own_information, all_slopes - own_slope)
        gain += weights @ own_slope
        cost += weights @ own_information @ weights
    return float(np.clip(gain / cost, 0, 1)) if cost > 0 else 0.0
