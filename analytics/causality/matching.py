"""Propensity matching, with replacement and Abadie and Imbens's correction for bias."""

import numpy as np

from analytics.causality.cases import Cases
from analytics.causality.estimates import Estimate, contrast

NEIGHBOURS = 3


def matched_effect(cases: Cases, propensities: np.ndarray, untreated: np.ndarray) -> Estimate:
    """The effect on the treated. `untreated` is each row's predicted outcome without treatment."""
    weights = _times_matched(cases.is_treated, propensities)
    residuals = cases.y - untreated
    return contrast(residuals, cases.is_treated, weights, cases.clusters)


def _times_matched(is_treated: np.ndarray, propensities: np.ndarray) -> np.ndarray:
    """By row, how many treated rows have it among their nearest untreated ones."""
    from scipy import spatial, special

    count = len(is_treated)
    # Ties are broken at random, or a few rows would stand for all that are like them.
    jitter = np.random.default_rng(0).normal(0, 1e-6, count)
    inside = propensities.clip(1e-6, 1 - 1e-6)
    log_odds = special.logit(inside) + jitter
    controls = np.flatnonzero(~is_treated)
    tree = spatial.KDTree(log_odds[controls, None])
    _, nearest = tree.query(log_odds[is_treated, None], NEIGHBOURS)
    matches = controls[nearest].ravel()
    return np.bincount(matches, minlength=count)
