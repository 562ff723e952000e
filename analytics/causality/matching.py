"""Propensity matching, with replacement and Abadie and Imbens's correction for bias."""

import numpy as np

from analytics.causality.cases import Cases
from analytics.causality.estimates import Estimate, contrast, from_influence

NEIGHBOURS = 3


def matched_effect(cases: Cases, propensities: np.ndarray, untreated: np.ndarray) -> Estimate:
    """Of the treated. `untreated` is each row's predicted outcome without treatment."""
    from scipy import spatial, special

    is_treated, controls = cases.is_treated, np.flatnonzero(~cases.is_treated)
    # Ties are broken at random, or a few rows would stand for all that are like them.
    scores = special.logit(propensities.clip(1e-6, 1 - 1e-6)) + np.random.default_rng(0).normal(
        0, 1e-6, len(cases.y)
    )
    nearest = spatial.KDTree(scores[controls, None]).query(scores[is_treated, None], NEIGHBOURS)[1]
    uses = np.bincount(controls[nearest].ravel(), minlength=len(scores))
    return from_influence(*contrast(cases.y - untreated, is_treated, uses), cases.clusters)
