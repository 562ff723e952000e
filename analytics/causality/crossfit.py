"""Cross-fitting: each row's treatment and outcomes, as predicted by models that never saw it."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.causality.cases import Cases
from analytics.neural import losses
from analytics.neural.coding import SKEWED
from analytics.neural.net import chances
from analytics.neural.training import MemberRows, Training, folds, train
from analytics.prediction.learners import learner
from analytics.progress import Progress
from twin import toolkit

FOLDS = 5
SMALL = 2000
"""With fewer rows, nets are fitted to ten folds twice, and a row's predictions are averaged."""
# Noise in a propensity costs more than its shrinking does.
TREATMENT_NET = Training(l1=3)
OUTCOME_NET = Training(l1=1.5)
MODELS = ("net", "linear")


def _models(model: object) -> tuple[Any, Any]:
    """For the treatment, and for the outcome: each a Training or a scikit-learn estimator."""
    if isinstance(model, str):
        if model == "net":
            return TREATMENT_NET, OUTCOME_NET
        if model == "linear":
            return learner(model, is_binary=True), learner(model, is_binary=False)
        raise twin.InputError(f"There is no model {model!r}. {toolkit.advise(model, MODELS)}")
    if isinstance(model, Training):
        return model, model
    if isinstance(model, tuple | list) and len(model) == 2:
        return model[0], model[1]
    raise twin.InputError("Give scikit-learn's learners as a pair: a classifier, and a regressor.")


class _Fold(NamedTuple):
    """Masks of the rows that a model predicts, and of the tenth on which a net stops early."""

    is_held_out: np.ndarray
    is_validation: np.ndarray

    @property
    def split(self) -> MemberRows:
        """As `train` takes it."""
        is_learnt = ~self.is_held_out & ~self.is_validation
        return MemberRows(np.flatnonzero(is_learnt), np.flatnonzero(self.is_validation))


class CrossFit:
    """Predicts each of the `cases` by a `model` that was fitted to other clusters."""

    def __init__(self, cases: Cases, model: object, seed: int, progress: Progress) -> None:
        self._cases = cases
        self._x = cases.x_with_tails if model == "linear" else cases.x
        self._progress = progress
        self._classifier, self._regressor = _models(model)
        self._random = np.random.default_rng(abs(seed))

    def propensities(self) -> np.ndarray:
        """By row, its chance of treatment."""
        arms = self._cases.is_treated.astype(int)
        if isinstance(self._classifier, Training):
            one_hot = np.eye(2)[arms]
            return chances(self._by_nets(one_hot, losses.cross_entropy, self._classifier))
        propensities = np.zeros(len(arms))
        for done, (is_held_out, _) in enumerate(self._folds(FOLDS), 1):
            fit = self._fitted(self._classifier, arms, is_held_out)
            propensities[is_held_out] = fit.predict_proba(self._x[is_held_out])[:, 1]
            self._progress(done, FOLDS)
        return propensities

    def outcomes(self) -> np.ndarray:
        """By row and arm, the outcome that it would have."""
        is_in_arm = self._cases.is_treated[:, None] == [False, True]
        seen = np.where(is_in_arm, self._cases.y[:, None], np.nan)
        if isinstance(self._regressor, Training):
            is_skewed = pd.DataFrame(seen).skew().abs().max() > SKEWED
            loss = losses.long_tailed if is_skewed else losses.squared
            return self._by_nets(seen, loss, self._regressor)
        outcomes = np.zeros(seen.shape)
        done = 0
        for arm in (0, 1):
            for is_held_out, _ in self._folds(FOLDS):
                fit = self._fitted(self._regressor, seen[:, arm], is_held_out)
                outcomes[is_held_out, arm] = fit.predict(self._x[is_held_out])
                done += 1
                self._progress(done, 2 * FOLDS)
        return outcomes

    def _folds(self, count: int) -> list[_Fold]:
        """A fresh partition into five or ten folds, each with a like share of treated rows."""
        tenth = folds(self._cases.units, 10, self._random, self._cases.is_treated)
        return [
            _Fold(is_held_out=tenth % count == fold, is_validation=tenth == (fold + 1) % count)
            for fold in range(count)
        ]

    def _fitted(self, estimator: object, targets: np.ndarray, is_held_out: np.ndarray) -> Any:
        from sklearn.base import clone

        is_learnt = ~is_held_out & np.isfinite(targets)
        return clone(estimator).fit(self._x[is_learnt], targets[is_learnt])

    def _by_nets(self, targets: np.ndarray, loss: losses.Loss, training: Training) -> np.ndarray:
        """By row and output. The folds' nets are trained together, as one ensemble."""
        if len(targets) < SMALL:
            repeats = 2
            partition = self._folds(10) + self._folds(10)
        else:
            repeats = 1
            partition = self._folds(FOLDS)

        def watch(done: int, planned: int, loss: float) -> None:
            self._progress(done, planned)

        splits = [fold.split for fold in partition]
        trained = train(self._x, targets, loss, splits, training, self._random, watch)
        outputs = np.zeros(targets.shape)
        for member, (is_held_out, _) in enumerate(partition):
            own = trained.ensemble.member_outputs(member, self._x[is_held_out])
            outputs[is_held_out] += own / repeats
        return outputs


def predict_both(
    cases: Cases, model: object, seed: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The propensities and the outcomes, side by side, since a small net keeps one core busy."""
    stopped = threading.Event()

    def stop_if_asked(done: int, planned: int) -> None:
        if stopped.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        propensities = pool.submit(CrossFit(cases, model, seed, stop_if_asked).propensities)
        try:
            outcomes = CrossFit(cases, model, seed, progress).outcomes()
            return propensities.result(), outcomes
        finally:
            stopped.set()
