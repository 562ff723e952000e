"""Chooses a net's settings with Optuna, which gives up early on the trials that lag."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import twin
from analytics.neural.training import CHECKS, Trained, Training

MOST_TRIALS = 1000
_SHAPES = {
    "one of 32": (32, "silu"),
    "two of 32": (32, "silu", 32, "silu"),
    "two of 64, with dropout": (64, "relu", "dropout 0.1", 64, "relu"),
    "three of 64": (64, "silu") * 3,
}


def tuned(
    attempt: Callable[[Training, Callable[[int, int, float], None]], Trained],
    usual: Training,
    trials: int,
    seed: int,
    progress: Callable[[int, int], None],
) -> Training:
    """The best of `usual` and so many others, with different layers, rate, l1 and l2."""
    import optuna

    if not 1 <= trials <= MOST_TRIALS:
        raise twin.InputError(f"Give a number of trials from 1 to {MOST_TRIALS:,}.")
    tried: list[Training] = []

    def objective(trial: Any) -> float:
        tried.append(
            replace(
                usual,
                layers=_SHAPES[trial.suggest_categorical("layers", list(_SHAPES))],
                rate=trial.suggest_float("rate", 1e-3, 5e-2, log=True),
                **{name: trial.suggest_float(name, 0.01, 10, log=True) for name in ("l1", "l2")},
            )
            if tried
            else usual
        )
        losses: list[float] = []

        def watch(done: int, planned: int, loss: float) -> None:
            losses.append(loss)
            trial.report(loss, len(losses))
            if trial.should_prune():
                raise optuna.TrialPruned

        progress(trial.number, trials + 1)
        attempt(tried[-1], watch)
        return losses[-1]

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        # The study's name deals the trials into brackets.
        study = optuna.create_study(
            study_name="net",
            sampler=optuna.samplers.TPESampler(seed=seed % 2**32),
            pruner=optuna.pruners.HyperbandPruner(4, CHECKS),
        )
        study.optimize(objective, trials + 1)
    finally:
        optuna.logging.set_verbosity(verbosity)
    return tried[int(study.best_trial.number)]
