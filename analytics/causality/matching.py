"""Propensity matching, with replacement and Abadie and Imbens's correction for bias."""

import numpy as np

from analytics.causality.cases import Cases
from analytics.causality.estimates import Estimate, contrast

NEIGHBOURS = 3


def matched_effect(cases: Cases, propensities: np.ndarray, untreated: np.ndarray) -> Estimate:
    """The effect on the treated. `untreated` is each row's predicted outcome without treatment."""
    from scipy import spatial, special

    count = len(cases.y)
    log_odds = special.logit(propensities.clip(1e-6, 1 - 1e-6))
    # Ties are broken at random, or a few rows would stand for all that are like them.
    log_odds = log_odds + np.random.default_rng(0).normal(0, 1e-6, count)
    controls = np.flatnonzero(~cases.is_treated)
    tree = spatial.KDTree(log_odds[controls, None])
    _, nearest = tree.query(log_odds[cases.is_treated, None], NEIGHBOURS)
    times_matched = np.bincount(controls[nearest].ravel(), minlength=count)
    return contrast(cases.y - untreated, cases.is_treated, times_matched, cases.clusters)
