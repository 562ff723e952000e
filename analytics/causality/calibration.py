"""Learners shrink their predictions. These small fits undo that where it would bias an effect."""

import numpy as np

from analytics.causality import overlap
from analytics.causality.cases import Cases

SLOPE_PRECISION = 4
"""Of the prior on a correction's slopes, which are expected within ±0.5."""


def _correction(outcomes: np.ndarray, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By row, a weighted ridge regression of one arm's `residuals` on both predicted `outcomes`."""
    is_in_arm = weights > 0
    residuals = residuals[is_in_arm]
    weights = weights[is_in_arm]
    weights = weights / weights.mean()
    centred = outcomes - np.average(outcomes[is_in_arm], axis=0, weights=weights)
    weighted = centred[is_in_arm].T * weights
    ridge = SLOPE_PRECISION * residuals.var() * np.eye(2)
    gram = weighted @ centred[is_in_arm] + ridge
    slopes = np.linalg.lstsq(gram, weighted @ residuals)[0]
    intercept = np.average(residuals, weights=weights)
    return np.asarray(intercept + centred @ slopes)


def refitted(is_treated: np.ndarray, propensities: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """Platt's scaling: a logistic regression on the `propensities`' log odds, and any `others`."""
    from scipy.special import logit
    from sklearn.linear_model import LogisticRegression

    log_odds = logit(propensities.clip(1e-3, 1 - 1e-3))
    terms = np.column_stack([log_odds, *others])
    fit = LogisticRegression().fit(terms, is_treated)
    return np.asarray(fit.predict_proba(terms)[:, 1])


def calibrated(
    cases: Cases, propensities: np.ndarray, outcomes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Better `propensities`, by row; and better `outcomes`, by row and arm.

    The propensities are refitted on themselves and the outcomes. Each arm's outcome is then
    corrected on the rows as those weight them.
    """
    standard_outcomes = (outcomes - outcomes.mean(axis=0)) / (cases.y.std() or 1)
    propensities = refitted(cases.is_treated, propensities, standard_outcomes)
    weights = overlap.weights(cases.is_treated, propensities)
    residuals = cases.y[:, None] - outcomes
    corrections = []
    for arm in (0, 1):
        corrections.append(_correction(outcomes, residuals[:, arm], weights[:, arm]))
    return propensities, outcomes + np.column_stack(corrections)
