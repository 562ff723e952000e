"""Trains an ensemble on arrays. Each member keeps the weights that did best on rows of its own that it never learnt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.neural import losses
from analytics.neural.ensemble import Ensemble
from analytics.neural.layers import Weights, forward, initial, read_layers
from twin import toolkit

SCHEDULES = ("cosine", "exponential", "linear", "constant")
STRIDE = 25
"""Steps in one compiled call."""
CHECKS = 40
MOST_CHECKED_ROWS = 8192
Split = tuple[np.ndarray, np.ndarray]
"""The rows that a member learns from, and those that it is checked on."""


@dataclass(frozen=True)
class Training:
    """`steps` and `batch` grow with the rows unless given, and `l1` and `l2` are shared among the rows.

    It stops once no member has improved for `patience` of its 40 checks.
    """

    layers: str | Sequence[object] = (32, "silu", 32, "silu")
    init: str = ""
    rate: float = 0.02
    schedule: str = "cosine"
    steps: int = 0
    batch: int = 0
    l1: float = 1.0
    l2: float = 0.0
    clip: float = 5.0
    patience: int = 8
    members: int = 5

    def __post_init__(self) -> None:
        read_layers(self.layers)
        for name, known in (("init", ("", "he", "xavier")), ("schedule", SCHEDULES)):
            if (given := getattr(self, name)) not in known:
                raise twin.InputError(
                    f"There is no {name} {given!r}. {toolkit.advise(given, list(filter(None, known)))}"
                )
        ranges = {
            "rate": (1e-6, 1),
            "steps": (0, 1e7),
            "batch": (0, 4096),
            "l1": (0, 1e9),
            "l2": (0, 1e9),
        }
        for name, (low, high) in (
            ranges | {"clip": (1e-6, 1e9), "patience": (1, CHECKS), "members": (1, 50)}
        ).items():
            if not low <= getattr(self, name) <= high:
                raise twin.InputError(
                    f"{name} is {getattr(self, name)}. Give a number from {low:g} to {high:,.0f}."
                )


class Trained(NamedTuple):
    ensemble: Ensemble
    curve: pd.DataFrame
    """The members' mean loss in `training` and `validation`, by `step`."""
    unseen: np.ndarray
    """For each row, the outputs of the member that was checked on it; else NaN."""


def folds(
    groups: np.ndarray, count: int, random: np.random.Generator, strata: np.ndarray | None = None
) -> np.ndarray:
    """A fold for each row. Groups, numbered from 0, stay whole; each stratum is dealt out evenly."""
    sizes = np.bincount(groups)
    kinds = (
        np.zeros(len(sizes))
        if strata is None
        else (np.bincount(groups, strata) / sizes.clip(1)).round(1)
    )
    dealt = np.empty(len(sizes), int)
    dealt[np.lexsort([random.random(len(sizes)), kinds])] = np.arange(len(sizes)) % count
    return np.asarray(dealt[groups])


def splits(groups: np.ndarray, members: int, random: np.random.Generator) -> list[Split]:
    """Each member is checked on another fold."""
    fold = folds(groups, max(members, 5), random)
    return [
        (np.flatnonzero(fold != member), np.flatnonzero(fold == member))
        for member in range(members)
    ]


def train(
    inputs: np.ndarray,
    targets: np.ndarray,
    loss: Callable[..., Any],
    rows: Sequence[Split],
    training: Training,
    random: np.random.Generator,
    watch: Callable[[int, int, float], None] = lambda *progress: None,
    units: np.ndarray | float = 1,
) -> Trained:
    """There is a member for each of the `rows`. `watch` is told the steps done and planned, and the best loss.

    Errors count in `units` of each target's standard deviation.
    """
    from analytics.neural import steps

    centre, scale = np.zeros(targets.shape[1]), np.ones(targets.shape[1])
    if loss is not losses.cross_entropy:
        known = pd.DataFrame(targets)
        centre, scale = known.mean().fillna(0).to_numpy(), known.std().fillna(0).to_numpy() * units
    targets = ((targets - centre) / np.where(scale > 0, scale, 1)).astype(np.float32)
    inputs, layers = inputs.astype(np.float32), read_layers(training.layers)
    size, members = len(rows[0][0]), len(rows)
    batch = training.batch or (64 if size < 5000 else 256)
    strides = int(np.ceil((training.steps or np.clip(30 * size / batch, 1000, 5000)) / STRIDE))
    rates = steps.rates(training.schedule, training.rate, strides * STRIDE).reshape(strides, STRIDE)
    starts = [
        initial(layers, inputs.shape[1], targets.shape[1], random, training.init) for _ in rows
    ]
    state = steps.start({name: np.stack([each[name] for each in starts]) for name in starts[0]})
    restraints = np.array([training.l1 / size, training.l2 / size, training.clip], np.float32)
    length = min(max(len(checked) for _, checked in rows), MOST_CHECKED_ROWS)
    checked = np.stack([np.resize(random.permutation(each), length) for _, each in rows])
    best: Weights = {}
    least, idle, curve = np.full(members, np.inf), 0, []
    for stride in range(strides):
        drawn = np.stack([random.choice(own, (STRIDE, batch)) for own, _ in rows])
        seeds = random.integers(2**31, size=(members, STRIDE), dtype=np.int32)
        batches = inputs[drawn], targets[drawn], np.tile(rates[stride], (members, 1)), seeds
        state, fit = steps.advance(layers, loss, state, batches, restraints)
        if (strides - stride - 1) % -(-strides // CHECKS):
            continue
        weights = {name: np.asarray(each) for name, each in state[1].items()}
        if any(layer.kind == "batch_norm" for layer in layers):
            forward(np, layers, weights, inputs[drawn.reshape(members, -1)])
        errors = loss(np, forward(np, layers, weights, inputs[checked]), targets[checked]).mean(
            axis=1
        )
        is_better = errors < least
        best = {
            name: np.where(is_better[:, None, None], each, best.get(name, each))
            for name, each in weights.items()
        }
        before, least = least.mean(), np.fmin(least, errors)
        idle = idle + 1 if least.mean() > 0.998 * before else 0
        curve.append(((stride + 1) * STRIDE, float(np.mean(np.asarray(fit))), float(errors.mean())))
        watch((stride + 1) * STRIDE, strides * STRIDE, float(least.mean()))
        if idle >= training.patience:
            break
    if not np.isfinite(least).all():
        raise twin.InputError("The net's training diverged. Give it a lower rate.")
    ensemble, unseen = (
        Ensemble(layers, best, centre, scale, loss is losses.long_tailed),
        np.full(targets.shape, np.nan),
    )
    for member, (_, own) in enumerate(rows):
        unseen[own] = ensemble.member(member)(inputs[own])[0]
    return Trained(
        ensemble, pd.DataFrame(curve, columns=["step", "training", "validation"]), unseen
    )
