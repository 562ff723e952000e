"""Target shuffling, a permutation test: how good a model looks when there is nothing to find."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import usable_date_column
from analytics.prediction.contenders import Contender, contender
from analytics.progress import Progress, no_progress
from analytics.regression.result import noting
from analytics.sources import as_frame
from twin import toolkit

FOLDS = 5
LEAST_SHUFFLES = 19
"""With fewer, no p-value could reach 0.05."""
MOST_SHUFFLES = 100_000


@dataclass(frozen=True)
class Shuffled:
    """A model's errors beside those on shuffled targets, from `shuffle_target`. Less is better.

    Attributes:
        measure: What the errors are: `misclassification` or `root mean squared error`.
        training: The error on the rows that the model learnt from.
        validated: Its five-fold cross-validated error.
        shuffles: The same errors for each shuffle, as columns of those names.
        misranked: For a classifier of yes and no, 1 − its validated AUC. It is judged by that,
            since guessing a rare case seldom pays.
        block: The number of rows that stayed together in a shuffle.
        notes: Warnings, such as of rows that are left out.
        model: What was tested, such as `gamma regression`.
        deviance: For a regression, the share of the deviance that it leaves: 1 − R² if it is
            linear. It is judged by that, as its own p-values are.
    """

    measure: str
    training: float
    validated: float
    shuffles: pd.DataFrame
    misranked: float | None = None
    block: int = 1
    notes: Sequence[str] = ()
    model: str = "model"
    deviance: float | None = None

    @property
    def judged_by(self) -> str:
        """The name of the error that the p-value goes by."""
        if self.deviance is not None:
            return "deviance"
        return "validated" if self.misranked is None else "misranked"

    @property
    def headline(self) -> str:
        """Whether the model beats luck, in a sentence."""
        is_real = self.p_value <= 0.05
        verdict = "beats shuffled targets" if is_real else "does no better than luck might"
        basis = f"{len(self.shuffles):,} shuffles"
        if self.block > 1:
            basis += f" in blocks of {self.block:,} rows"
        return f"The {self.model} {verdict} (p = {self.p_value:.3f}, from {basis})."

    @property
    def p_value(self) -> float:
        """The chance of so low an error by luck."""
        error = getattr(self, self.judged_by)
        is_as_good = self.shuffles[self.judged_by] <= error * (1 + 1e-9)
        return float((1 + is_as_good.sum()) / (1 + len(is_as_good)))


def shuffle_target(
    source: twin.TableSource,
    target: str,
    model: object = None,
    shuffles: int = 100,
    *,
    family: str | None = None,
    block: int | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Shuffled:
    """Tests whether a model does better than it would if its target were shuffled.

    Args:
        source: A file or a DataFrame.
        target: The column to predict from all others, or a formula. Only a regression takes
            terms other than plain columns.
        model: `regression`, `tree`, `boosting`, `linear` (with a penalty), or any scikit-learn
            estimator. By default it is the regression; or if none can be fitted, a tree.
        shuffles: How many, from 19 to 100,000.
        family: The regression's, one of `TESTABLE_FAMILIES`. By default it is as `advise` says.
        block: The number of rows that stay together, up to a quarter of all. By default it is one;
            or with dates, enough to span the target's autocorrelation.
        seed: Chooses the shuffles.
        progress: Is told the shuffles that are done, and those planned.

    Returns:
        The errors, real and shuffled, and a p-value.

    Raises:
        InputError: If the target doesn't vary, or a class has under five rows.
    """
    frame = as_frame(source, [target])
    time = usable_date_column(frame)
    if time:
        frame = frame.sort_values(time, kind="stable")
    tested = contender(frame, target, model, family)
    y = tested.truth.to_numpy()
    if block is None:
        block = _block_length(y) if time else 1
    _check_settings(shuffles, block, len(y))
    validation = _CrossValidation(tested, is_series=block > 1)
    random = np.random.default_rng(abs(seed))
    rows = []
    # A shuffle's fit that doesn't converge only has a larger error.
    with noting([]):
        for done in range(1, shuffles + 1):
            order = _shuffled_order(len(y), block, random)
            rows.append(validation.errors(y[order]))
            progress(done, shuffles)
        errors = validation.errors(y)
    return Shuffled(
        measure=validation.measure,
        training=errors["training"],
        validated=errors["validated"],
        shuffles=pd.DataFrame(rows),
        misranked=errors.get("misranked"),
        block=block,
        notes=tested.notes,
        model=tested.name,
        deviance=errors.get("deviance"),
    )


def _check_settings(shuffles: int, block: int, rows: int) -> None:
    if not LEAST_SHUFFLES <= shuffles <= MOST_SHUFFLES:
        raise twin.InputError(
            f"{toolkit.option('shuffles')} is {shuffles}. "
            f"Give {LEAST_SHUFFLES} to {MOST_SHUFFLES:,}."
        )
    if not 1 <= block <= rows // 4:
        raise twin.InputError(
            f"{toolkit.option('block')} is {block}. Give from 1 to a quarter of the rows."
        )


def _shuffled_order(count: int, block: int, random: np.random.Generator) -> np.ndarray:
    """A circular block permutation: blocks start anywhere, and wrap round the end."""
    rows = np.roll(np.arange(count), random.integers(count))
    if block == 1:
        return random.permutation(rows)
    blocks = np.split(rows, np.arange(block, count, block))
    order = random.permutation(len(blocks))
    return np.concatenate([blocks[place] for place in order])


def _block_length(series: np.ndarray) -> int:
    """Twice the lag at which its autocorrelation is lost in noise, up to a quarter of it."""
    from statsmodels.tsa.stattools import acf

    count = len(series)
    from_lag_one = acf(series, nlags=count // 8)[1:]
    is_significant = from_lag_one > 2.5 / count**0.5
    if not is_significant[0]:
        return 1
    first_lost_lag = np.append(is_significant, False).argmin() + 1
    return int(np.clip(2 * first_lost_lag, 1, count // 4))


class _CrossValidation:
    """Measures a model's errors for any ordering of its target."""

    def __init__(self, tested: Contender, is_series: bool) -> None:
        from sklearn.base import is_classifier
        from sklearn.model_selection import KFold, StratifiedKFold

        truth = tested.truth
        is_binary = truth.isin([0, 1]).all()
        self._tested = tested
        self._x = tested.x
        self._estimator = tested.estimator
        self._classifies = is_classifier(self._estimator)
        self._ranks = self._classifies and is_binary and hasattr(self._estimator, "predict_proba")
        self.measure = "misclassification" if self._classifies else "root mean squared error"
        if self._classifies and truth.value_counts().min() < FOLDS:
            raise twin.InputError(f"Each class of {truth.name} needs {FOLDS} rows or more.")
        if is_series:
            # Neighbours in a series resemble each other, so its folds are unbroken.
            self._folds = KFold(FOLDS)
        else:
            kind = StratifiedKFold if self._classifies else KFold
            self._folds = kind(FOLDS, shuffle=True, random_state=0)

    def errors(self, y: np.ndarray) -> dict[str, float]:
        """Those that `Shuffled` has for this kind of model, by name, were the target `y`."""
        from sklearn.base import clone
        from sklearn.metrics import roc_auc_score

        fitted = clone(self._estimator).fit(self._x, y)
        errors = {"training": self._error(fitted.predict(self._x), y)}
        if self._ranks:
            chances = self._out_of_fold(y, "predict_proba")[:, 1]
            errors["validated"] = self._error(chances > 0.5, y)
            errors["misranked"] = 1 - roc_auc_score(y, chances)
        else:
            errors["validated"] = self._error(self._out_of_fold(y, "predict"), y)
        if self._tested.is_regression:
            errors["deviance"] = 1 - self._share_explained(fitted, y)
        return errors

    def _share_explained(self, fitted: Any, y: np.ndarray) -> float:
        from sklearn.metrics import d2_log_loss_score

        if self._classifies:
            return float(d2_log_loss_score(y, fitted.predict_proba(self._x)))
        return float(fitted.score(self._x, y))

    def _out_of_fold(self, y: np.ndarray, method: str) -> np.ndarray:
        from sklearn.model_selection import cross_val_predict

        found = cross_val_predict(self._estimator, self._x, y, cv=self._folds, method=method)
        return np.asarray(found)

    def _error(self, guesses: np.ndarray, y: np.ndarray) -> float:
        if self._classifies:
            return float(np.mean(guesses != y))
        return self._tested.unit * float(np.sqrt(np.mean((guesses - y) ** 2)))
