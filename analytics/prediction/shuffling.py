"""Target shuffling: how good a model looks when there is nothing to find."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import usable_date_column
from analytics.omissions import reading_notes
from analytics.prediction.learners import encoded, examples, learner
from analytics.sources import as_frame

FOLDS = 5


@dataclass(frozen=True)
class Shuffled:
    """Errors in `measure`, so less is better. `shuffles` has the `training` and `validated` error of each.

    A classifier of yes and no also has `misranked`, 1 − its validated AUC, since guessing a rare case seldom pays.
    """

    measure: str
    training: float
    validated: float
    shuffles: pd.DataFrame
    misranked: float | None = None
    block: int = 1
    notes: Sequence[str] = ()

    @property
    def judged_by(self) -> str:
        return "validated" if self.misranked is None else "misranked"

    @property
    def headline(self) -> str:
        verdict = (
            "beats shuffled targets" if self.p_value <= 0.05 else "does no better than luck might"
        )
        blocks = f" in blocks of {self.block:,} rows" * (self.block > 1)
        return f"The model {verdict} (p = {self.p_value:.3f}, from {len(self.shuffles):,} shuffles{blocks})."

    @property
    def p_value(self) -> float:
        """The chance of so low a cross-validated error by luck."""
        as_good = self.shuffles[self.judged_by] <= getattr(self, self.judged_by) * (1 + 1e-9)
        return float((1 + as_good.sum()) / (1 + len(self.shuffles)))


def _order(count: int, block: int, random: np.random.Generator) -> np.ndarray:
    """Blocks start anywhere, and wrap round the end."""
    rows = np.roll(np.arange(count), random.integers(count))
    blocks = np.split(rows, np.arange(block, count, block)) if block > 1 else None
    return (
        np.concatenate([blocks[place] for place in random.permutation(len(blocks))])
        if blocks
        else random.permutation(rows)
    )


def _memory(series: np.ndarray) -> int:
    """Twice the lag at which its autocorrelation is lost in noise, up to a quarter of its length."""
    from statsmodels.tsa.stattools import acf

    is_alike = acf(series, nlags=len(series) // 8)[1:] > 2.5 / len(series) ** 0.5
    return (
        int(np.clip(2 * (np.append(is_alike, False).argmin() + 1), 1, len(series) // 4))
        if is_alike[0]
        else 1
    )


def shuffle_target(
    source: twin.TableSource,
    target: str,
    model: Any = "tree",
    shuffles: int = 100,
    *,
    block: int | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, planned: None,
) -> Shuffled:
    """`model` is one of LEARNERS, or any scikit-learn estimator.

    A `block` of rows is shuffled at a time; by default one, or with dates enough to span the target's memory.
    """
    from sklearn.base import clone, is_classifier
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict

    time = usable_date_column(frame := as_frame(source, [target]))
    inputs, truth = examples(frame.sort_values(time, kind="stable") if time else frame, target, [])
    if block is None:
        block = _memory(truth.to_numpy()) if time else 1
    if not (19 <= shuffles <= 100_000 and 1 <= block <= len(truth) // 4):
        raise twin.InputError(
            "Give 19 shuffles or more, and a block of at most a quarter of the rows."
        )
    x, y, random = encoded(inputs), truth.to_numpy(), np.random.default_rng(abs(seed))
    estimator = learner(model, truth.isin([0, 1]).all())
    if (classifies := is_classifier(estimator)) and truth.value_counts().min() < FOLDS:
        raise twin.InputError(f"Each class of {truth.name} needs {FOLDS} rows or more.")
    # Neighbours in a series resemble each other, so its folds are unbroken.
    folds = (
        KFold(FOLDS)
        if block > 1
        else (StratifiedKFold if classifies else KFold)(FOLDS, shuffle=True, random_state=0)
    )

    ranks = classifies and truth.isin([0, 1]).all() and hasattr(estimator, "predict_proba")

    def error(guesses: np.ndarray, targets: np.ndarray) -> float:
        return float(
            np.mean(guesses != targets)
            if classifies
            else np.sqrt(np.mean((guesses - targets) ** 2))
        )

    def errors(targets: np.ndarray) -> dict[str, float]:
        found = {"training": error(clone(estimator).fit(x, targets).predict(x), targets)}
        if not ranks:
            return found | {
                "validated": error(cross_val_predict(estimator, x, targets, cv=folds), targets)
            }
        chances = cross_val_predict(estimator, x, targets, cv=folds, method="predict_proba")[:, 1]
        return found | {
            "validated": error(chances > 0.5, targets),
            "misranked": 1 - roc_auc_score(targets, chances),
        }

    rows = []
    for number in range(shuffles):
        rows.append(errors(y[_order(len(y), block, random)]))
        progress(number + 1, shuffles)
    measure = "misclassification" if classifies else "root mean squared error"
    return Shuffled(
        measure, shuffles=pd.DataFrame(rows), **errors(y), block=block, notes=reading_notes(inputs)
    )
