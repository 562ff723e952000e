"""Predicts each row's treatment, and its outcome either way, with models that never saw its cluster."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.causality.cases import Cases
from analytics.neural import losses
from analytics.neural.coding import SKEWED
from analytics.neural.net import chances
from analytics.neural.training import Training, folds, train
from analytics.prediction.learners import learner
from twin import toolkit

FOLDS = 5
SMALL = 2000
NETS = Training(l1=3), Training(l1=1.5)
"""For the treatment and the outcome. Noise in a propensity costs more than its shrinking does."""
Progress = Callable[[int, int], None]


def _models(model: Any) -> tuple[Any, Any]:
    """For the treatment, and for the outcome."""
    if isinstance(model, str):
        if model not in (known := ("net", "linear")):
            raise twin.InputError(f"There is no model {model!r}. {toolkit.advise(model, known)}")
        return NETS if model == "net" else (learner(model, True), learner(model, False))
    if isinstance(model, Training):
        return model, model
    if not (isinstance(model, tuple | list) and len(model) == 2):
        raise twin.InputError(
            "Give scikit-learn's learners as a pair: a classifier, and a regressor."
        )
    return model[0], model[1]


class CrossFit:
    """For nets, a small table is dealt into ten folds twice, and a row's predictions are averaged."""

    def __init__(self, cases: Cases, model: Any, seed: int, progress: Progress) -> None:
        self._cases = cases
        self._x = cases.x_with_tails if model == "linear" else cases.x
        self._progress = progress
        self._classifier, self._regressor = _models(model)
        self._random = np.random.default_rng(abs(seed))

    def _deals(self, count: int, repeats: int = 1) -> list[tuple[np.ndarray, np.ndarray]]:
        """The rows held out; and of the others, a tenth of all to stop on."""
        dealt = [
            folds(self._cases.units, 10, self._random, self._cases.is_treated)
            for _ in range(repeats)
        ]
        return [
            (fold % count == each, fold == (each + 1) % count)
            for fold in dealt
            for each in range(count)
        ]

    def _by_nets(
        self, targets: np.ndarray, loss: Callable[..., Any], training: Training
    ) -> np.ndarray:
        deals = (
            self._deals(10, repeats := 2)
            if len(targets) < SMALL
            else self._deals(FOLDS, repeats := 1)
        )
        rows = [
            (np.flatnonzero(~held & ~checked), np.flatnonzero(checked)) for held, checked in deals
        ]

        def watch(done: int, planned: int, _: float) -> None:
            self._progress(done, planned)

        ensemble = train(self._x, targets, loss, rows, training, self._random, watch).ensemble
        found = np.zeros(targets.shape)
        for member, (held, _) in enumerate(deals):
            found[held] += ensemble.member(member)(self._x[held])[0] / repeats
        return found

    def _by_learner(self, estimator: Any, targets: np.ndarray, stage: int) -> np.ndarray:
        from sklearn.base import clone

        found = np.zeros(len(targets))
        for number, (held, _) in enumerate(self._deals(FOLDS)):
            fitted = clone(estimator).fit(
                self._x[known := ~held & np.isfinite(targets)], targets[known]
            )
            found[held] = (
                fitted.predict(self._x[held])
                if stage
                else fitted.predict_proba(self._x[held])[:, 1]
            )
            self._progress(max(stage - 1, 0) * FOLDS + number + 1, (2 if stage else 1) * FOLDS)
        return found

    def propensities(self) -> np.ndarray:
        arms = self._cases.is_treated.astype(int)
        if isinstance(self._classifier, Training):
            return chances(self._by_nets(np.eye(2)[arms], losses.cross_entropy, self._classifier))
        return self._by_learner(self._classifier, arms, 0)

    def outcomes(self) -> np.ndarray:
        """Untreated and treated, by row."""
        cases = self._cases
        seen = np.where(cases.is_treated[:, None] == [False, True], cases.y[:, None], np.nan)
        if isinstance(self._regressor, Training):
            is_skewed = pd.DataFrame(seen).skew().abs().max() > SKEWED
            return self._by_nets(
                seen, losses.long_tailed if is_skewed else losses.squared, self._regressor
            )
        return np.column_stack(
            [self._by_learner(self._regressor, seen[:, arm], 1 + arm) for arm in (0, 1)]
        )


def predict_both(
    cases: Cases, model: Any, seed: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The propensities and the outcomes, side by side, since a small net keeps only one core busy."""
    stopped = threading.Event()

    def check(done: int, planned: int) -> None:
        if stopped.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        propensities = pool.submit(CrossFit(cases, model, seed, check).propensities)
        try:
            outcomes = CrossFit(cases, model, seed, progress).outcomes()
            return propensities.result(), outcomes
        finally:
            stopped.set()
