"""Chooses a net's settings with Optuna: TPE proposes trials, and Hyperband stops those that lag."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import twin
from analytics.neural.training import CHECKS, Trained, Training, Watch
from analytics.progress import Progress
from twin import toolkit

MOST_TRIALS = 1000
_SHAPES = {
    "one of 32": (32, "silu"),
    "two of 32": (32, "silu", 32, "silu"),
    "two of 64, with dropout": (64, "relu", "dropout 0.1", 64, "relu"),
    "three of 64": (64, "silu", 64, "silu", 64, "silu"),
}
Attempt = Callable[[Training, Watch], Trained]
"""Trains with those settings."""


def tuned(
    attempt: Attempt, usual: Training, trials: int, seed: int, progress: Progress
) -> Training:
    """The best of `usual` and so many `trials` with other layers, rate, l1 and l2."""
    import optuna

    if not 1 <= trials <= MOST_TRIALS:
        name = toolkit.option("trials")
        raise twin.InputError(f"{name} is {trials}. Give a number from 1 to {MOST_TRIALS:,}.")
    tried: list[Training] = []

    def objective(trial: Any) -> float:
        training = _proposed(trial, usual) if tried else usual
        tried.append(training)
        progress(trial.number, trials + 1)
        return _final_loss(attempt, training, trial)

    with _quiet_optuna():
        study = optuna.create_study(
            # The name decides which of Hyperband's brackets each trial is in.
            study_name="net",
            sampler=optuna.samplers.TPESampler(seed=seed % 2**32),
            pruner=optuna.pruners.HyperbandPruner(4, CHECKS),
        )
        study.optimize(objective, trials + 1)
    return tried[int(study.best_trial.number)]


def _proposed(trial: Any, usual: Training) -> Training:
    shape = trial.suggest_categorical("layers", list(_SHAPES))
    return replace(
        usual,
        layers=_SHAPES[shape],
        rate=trial.suggest_float("rate", 1e-3, 5e-2, log=True),
        l1=trial.suggest_float("l1", 0.01, 10, log=True),
        l2=trial.suggest_float("l2", 0.01, 10, log=True),
    )


def _final_loss(attempt: Attempt, training: Training, trial: Any) -> float:
    """Reports each check to the `trial`, which may cut the training short."""
    import optuna

    losses: list[float] = []

    def watch(done: int, planned: int, loss: float) -> None:
        losses.append(loss)
        trial.report(loss, len(losses))
        if trial.should_prune():
            raise optuna.TrialPruned

    attempt(training, watch)
    return losses[-1]


@contextmanager
def _quiet_optuna() -> Iterator[None]:
    from optuna import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity(logging.WARNING)
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
