"""Refuses an effect where the arms don't overlap, or narrows it to the rows where they do."""

from typing import Any, NamedTuple

import numpy as np

import twin
from analytics.causality import overlap
from analytics.causality.calibration import calibrated, refitted
from analytics.causality.cases import LEAST_IN_ARM, Cases
from analytics.causality.crossfit import FOLDS, CrossFit, Progress, predict_both
from analytics.neural.training import folds
from analytics.omissions import left_out
from twin import toolkit

MOST_ROUNDS = 8
MOST_TREE_ROWS = 20_000


class Fitted(NamedTuple):
    cases: Cases
    propensities: np.ndarray
    outcomes: np.ndarray
    is_trimmed: bool


def _lonely_by_trees(cases: Cases, seed: int) -> np.ndarray:
    """A second opinion, since a linear model misses a rule such as "rush the smallest orders and the largest".

    Trees are noisy, so they count only if they find many lonely rows.
    """
    from sklearn.tree import DecisionTreeClassifier

    random = np.random.default_rng(abs(seed))
    fold = folds(cases.units, FOLDS, random, cases.is_treated)
    x = cases.x
    tree = DecisionTreeClassifier(
        min_samples_leaf=max(LEAST_IN_ARM, min(len(x), MOST_TREE_ROWS) // 50), random_state=0
    )
    chances = np.zeros(len(x))
    for each in range(FOLDS):
        learnt = random.permutation(np.flatnonzero(fold != each))[:MOST_TREE_ROWS]
        tree.fit(x[learnt], cases.is_treated[learnt])
        chances[fold == each] = tree.predict_proba(x[fold == each]) @ tree.classes_
    is_lonely = overlap.is_lonely(cases.is_treated, refitted(cases.is_treated, chances))
    return is_lonely if is_lonely.mean() > overlap.MOST_LONELY else np.zeros(len(x), bool)


def _is_enough(cases: Cases, kept: np.ndarray) -> bool:
    smaller_arm = np.bincount(cases.is_treated[kept], minlength=2).min()
    return bool(2 * kept.sum() >= cases.table_rows and smaller_arm >= LEAST_IN_ARM)


def _narrowed(cases: Cases, propensities: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Leaving rows out changes each arm's share, and with it which rows are lonely. So it goes on until few are."""
    kept = kept.copy()
    while _is_enough(cases, kept):
        is_treated = cases.is_treated[kept]
        is_lonely = overlap.is_lonely(is_treated, refitted(is_treated, propensities[kept]))
        if is_lonely.mean() <= overlap.FEW_LONELY:
            break
        kept[kept] = ~is_lonely
    return kept


def _refusal(cases: Cases, is_lonely: np.ndarray, can_trim: bool) -> twin.InputError:
    causes = " and ".join(overlap.balance(cases, np.ones((len(cases.y), 2))).covariate[:2])
    remedy = (
        f"{toolkit.option('trim', True)} gives the effect on the others."
        if can_trim
        else "Too few rows overlap to tell an effect."
    )
    return twin.InputError(
        f"The arms don't overlap: for {is_lonely.mean():.0%} of the rows, the covariates all but decide "
        f"{cases.treatment}. They differ most in {causes}; leave out any that the treatment moves. {remedy}"
    )


def overlapping(cases: Cases, trim: bool, model: Any, seed: int, progress: Progress) -> Fitted:
    """Fits the `model`. Overlap is judged last by the very propensities that will weight the rows."""
    propensities, outcomes = predict_both(cases, model, seed, progress)
    fitted = Fitted(cases, *calibrated(cases, propensities, outcomes), is_trimmed=False)
    is_lonely = overlap.is_lonely(cases.is_treated, fitted.propensities) | _lonely_by_trees(
        cases, seed
    )
    if is_lonely.mean() <= (0 if trim else overlap.MOST_LONELY):
        return fitted
    kept = _narrowed(cases, propensities, ~is_lonely)
    if not trim:
        raise _refusal(cases, is_lonely, _is_enough(cases, kept))
    for _ in range(MOST_ROUNDS):
        if not _is_enough(cases, kept):
            break
        rest = cases.only(
            kept,
            left_out(int((~kept).sum()), cases.table_rows, "for having no like in the other arm"),
        )
        outcomes = CrossFit(rest, model, seed, progress).outcomes()
        fitted = Fitted(rest, *calibrated(rest, propensities[kept], outcomes), is_trimmed=True)
        is_lonely = overlap.is_lonely(rest.is_treated, fitted.propensities) | _lonely_by_trees(
            rest, seed
        )
        if is_lonely.mean() <= overlap.FEW_LONELY:
            return fitted
        kept[kept] = ~is_lonely
        kept = _narrowed(cases, propensities, kept)
    raise _refusal(cases, ~kept, can_trim=False)
