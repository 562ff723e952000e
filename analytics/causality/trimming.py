"""Refuses an effect where the arms don't overlap, or narrows it to the rows where they do."""

from typing import NamedTuple

import numpy as np

import twin
from analytics.causality import overlap
from analytics.causality.calibration import calibrated, refitted
from analytics.causality.cases import LEAST_IN_ARM, Cases
from analytics.causality.crossfit import FOLDS, CrossFit, predict_both
from analytics.neural.training import folds
from analytics.omissions import left_out
from analytics.progress import Progress
from twin import toolkit

MOST_ROUNDS = 8
MOST_TREE_ROWS = 20_000


class Nuisances(NamedTuple):
    """The rows that are kept, with the predictions that `Effects` needs of them."""

    cases: Cases
    propensities: np.ndarray
    outcomes: np.ndarray
    is_trimmed: bool


def overlapping(
    cases: Cases, trim: bool, model: object, seed: int, progress: Progress
) -> Nuisances:
    """Fits the `model`. Overlap is judged last by the very propensities that weight the rows."""
    propensities, outcomes = predict_both(cases, model, seed, progress)
    fitted = Nuisances(cases, *calibrated(cases, propensities, outcomes), is_trimmed=False)
    lacks_overlap = _lacks_overlap(fitted, seed)
    tolerated = 0 if trim else overlap.FATAL_SHARE
    if lacks_overlap.mean() <= tolerated:
        return fitted
    is_kept = _narrowed(cases, propensities, ~lacks_overlap)
    if not trim:
        raise _refusal(cases, lacks_overlap, can_trim=_is_enough(cases, is_kept))

    for _ in range(MOST_ROUNDS):
        if not _is_enough(cases, is_kept):
            break
        rest = _trimmed(cases, is_kept)
        outcomes = CrossFit(rest, model, seed, progress).outcomes()
        predictions = calibrated(rest, propensities[is_kept], outcomes)
        fitted = Nuisances(rest, *predictions, is_trimmed=True)
        lacks_overlap = _lacks_overlap(fitted, seed)
        if lacks_overlap.mean() <= overlap.NOTABLE_SHARE:
            return fitted
        is_kept[is_kept] = ~lacks_overlap
        is_kept = _narrowed(cases, propensities, is_kept)
    raise _refusal(cases, ~is_kept, can_trim=False)


def _lacks_overlap(fitted: Nuisances, seed: int) -> np.ndarray:
    """By row, by the model's propensities or by those of trees.

    A linear model misses a rule such as "rush the smallest orders and the largest". Trees are
    noisy, so they count only if they find many such rows.
    """
    is_treated = fitted.cases.is_treated
    by_model = overlap.lacks_overlap(is_treated, fitted.propensities)
    by_trees = overlap.lacks_overlap(is_treated, _tree_propensities(fitted.cases, seed))
    if by_trees.mean() > overlap.FATAL_SHARE:
        return np.asarray(by_model | by_trees)
    return by_model


def _tree_propensities(cases: Cases, seed: int) -> np.ndarray:
    from sklearn.tree import DecisionTreeClassifier

    random = np.random.default_rng(abs(seed))
    fold_of_row = folds(cases.units, FOLDS, random, cases.is_treated)
    x = cases.x
    leaf_rows = max(LEAST_IN_ARM, min(len(x), MOST_TREE_ROWS) // 50)
    tree = DecisionTreeClassifier(min_samples_leaf=leaf_rows, random_state=0)
    chances = np.zeros(len(x))
    for fold in range(FOLDS):
        is_held_out = fold_of_row == fold
        learnt = random.permutation(np.flatnonzero(~is_held_out))[:MOST_TREE_ROWS]
        tree.fit(x[learnt], cases.is_treated[learnt])
        # This holds even if the tree saw only one arm.
        chances[is_held_out] = tree.predict_proba(x[is_held_out]) @ tree.classes_
    return refitted(cases.is_treated, chances)


def _is_enough(cases: Cases, is_kept: np.ndarray) -> bool:
    is_half = 2 * int(is_kept.sum()) >= cases.table_rows
    return is_half and overlap.smaller_arm(cases.is_treated[is_kept]) >= LEAST_IN_ARM


def _narrowed(cases: Cases, propensities: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """Leaves out more rows until few lack overlap, since leaving any out moves each arm's share."""
    is_kept = is_kept.copy()
    while _is_enough(cases, is_kept):
        is_treated = cases.is_treated[is_kept]
        among_kept = refitted(is_treated, propensities[is_kept])
        lacks_overlap = overlap.lacks_overlap(is_treated, among_kept)
        if lacks_overlap.mean() <= overlap.NOTABLE_SHARE:
            break
        is_kept[is_kept] = ~lacks_overlap
    return is_kept


def _trimmed(cases: Cases, is_kept: np.ndarray) -> Cases:
    count = int(np.sum(~is_kept))
    notes = left_out(count, cases.table_rows, "for having no like in the other arm")
    return cases.only(is_kept, notes)


def _refusal(cases: Cases, lacks_overlap: np.ndarray, can_trim: bool) -> twin.InputError:
    balance = overlap.balance(cases, np.ones((len(cases.y), 2)))
    causes = " and ".join(balance.covariate[:2])
    if can_trim:
        remedy = f"{toolkit.option('trim', True)} gives the effect on the others."
    else:
        remedy = "Too few rows overlap to tell an effect."
    return twin.InputError(
        f"The arms don't overlap: for {lacks_overlap.mean():.0%} of the rows, "
        f"the covariates all but decide {cases.treatment}. "
        f"They differ most in {causes}; leave out any that the treatment moves. {remedy}"
    )
