"""Learners shrink their predictions. These small fits undo that along the directions that would bias an effect."""

import numpy as np

from analytics.causality import overlap
from analytics.causality.cases import Cases


def _line(terms: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By ridge regression, with slopes that are expected within ±0.5."""
    own = weights > 0
    errors, weights = errors[own], weights[own] / weights[own].mean()
    centred = terms - np.average(terms[own], axis=0, weights=weights)
    weighted = centred[own].T * weights
    slopes = np.linalg.lstsq(
        weighted @ centred[own] + 4 * errors.var() * np.eye(2), weighted @ errors
    )[0]
    return np.asarray(np.average(errors, weights=weights) + centred @ slopes)


def refitted(is_treated: np.ndarray, propensities: np.ndarray, *others: np.ndarray) -> np.ndarray:
    from scipy.special import logit
    from sklearn.linear_model import LogisticRegression

    terms = np.column_stack([logit(propensities.clip(1e-3, 1 - 1e-3)), *others])
    return np.asarray(LogisticRegression().fit(terms, is_treated).predict_proba(terms)[:, 1])


def calibrated(
    cases: Cases, propensities: np.ndarray, outcomes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The propensities are refitted on themselves and the outcomes; then each arm's outcome, on the weighted rows."""
    propensities = refitted(
        cases.is_treated, propensities, (outcomes - outcomes.mean(axis=0)) / (cases.y.std() or 1)
    )
    weights, errors = overlap.weights(cases.is_treated, propensities), cases.y[:, None] - outcomes
    lines = [_line(outcomes, errors[:, arm], weights[:, arm]) for arm in (0, 1)]
    return propensities, outcomes + np.column_stack(lines)
