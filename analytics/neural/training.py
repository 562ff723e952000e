"""Trains an ensemble on arrays, with early stopping.

Each member keeps the weights that did best on validation rows of its own, which it never learnt.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.neural import losses
from analytics.neural.ensemble import Ensemble
from analytics.neural.layers import Weights, forward, initial, read_layers
from twin import toolkit

INITS = ("he", "xavier")
SCHEDULES = ("cosine", "exponential", "linear", "constant")
STRIDE = 25
"""Steps in one compiled call."""
CHECKS = 40
MOST_VALIDATION_ROWS = 8192
_RANGES = {
    "rate": (1e-6, 1),
    "steps": (0, 1e7),
    "batch": (0, 4096),
    "l1": (0, 1e9),
    "l2": (0, 1e9),
    "clip": (1e-6, 1e9),
    "patience": (1, CHECKS),
    "members": (1, 50),
}
Watch = Callable[[int, int, float], None]
"""Is told the steps that are done, those planned, and the best validation loss so far."""


@dataclass(frozen=True)
class Training:
    """A net's shape, and how it is trained, for `train_net` and `causal`.

    Attributes:
        layers: A list, or the same with commas, of numbers of units, `relu`, `leaky_relu`, `silu`,
            `tanh`, `sigmoid`, `dropout 0.1` and `batch_norm`. The inputs also reach the output
            directly.
        init: `he` or `xavier`. By default it goes by each layer's activation.
        rate: Adam's first learning rate.
        schedule: How that falls: `cosine`, `exponential`, `linear` or `constant`.
        steps: The most steps of Adam. By default 1,000 to 5,000, by the rows.
        batch: The rows in a step. By default 64, or 256 for a large table.
        l1: A penalty on the weights' sizes, against the sum of the rows' losses.
        l2: The same on their squares.
        clip: The gradient's largest norm.
        patience: It checks 40 times, and stops after so many checks without a gain.
        members: The number of nets that are averaged.

    Raises:
        InputError: If a setting is unknown, or out of range.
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
        if self.init != "":
            _check_choice("init", self.init, INITS)
        _check_choice("schedule", self.schedule, SCHEDULES)
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if not low <= value <= high:
                raise twin.InputError(
                    f"{toolkit.option(name)} is {value}. Give a number from {low:g} to {high:,.0f}."
                )


def _check_choice(name: str, given: str, known: Sequence[str]) -> None:
    if given not in known:
        raise twin.InputError(f"There is no {name} {given!r}. {toolkit.advise(given, known)}")


class MemberRows(NamedTuple):
    """The places of the rows that a member learns from, and of those that it is validated on."""

    learning: np.ndarray
    validation: np.ndarray


class Trained(NamedTuple):
    """What `train` gives.

    Attributes:
        ensemble: The members, each at its best.
        curve: Their mean loss in `training` and `validation`, by `step`.
        out_of_fold: By row and output, from the member that was validated on the row; else NaN.
    """

    ensemble: Ensemble
    curve: pd.DataFrame
    out_of_fold: np.ndarray


def folds(
    groups: np.ndarray, count: int, random: np.random.Generator, strata: np.ndarray | None = None
) -> np.ndarray:
    """A fold for each row. Groups, numbered from 0, stay whole; each stratum is spread evenly."""
    sizes = np.bincount(groups)
    group_count = len(sizes)
    stratum = np.zeros(group_count)
    if strata is not None:
        stratum = np.round(np.bincount(groups, strata) / sizes.clip(1), 1)
    order = np.lexsort([random.random(group_count), stratum])
    fold_of_group = np.empty(group_count, int)
    fold_of_group[order] = np.arange(group_count) % count
    return np.asarray(fold_of_group[groups])


def splits(groups: np.ndarray, members: int, random: np.random.Generator) -> list[MemberRows]:
    """One for each of the `members`, which are validated on different folds."""
    fold = folds(groups, max(members, 5), random)
    return [
        MemberRows(np.flatnonzero(fold != member), np.flatnonzero(fold == member))
        for member in range(members)
    ]


def train(
    inputs: np.ndarray,
    targets: np.ndarray,
    loss: losses.Loss,
    rows: Sequence[MemberRows],
    training: Training,
    random: np.random.Generator,
    watch: Watch | None = None,
    units: np.ndarray | float = 1,
) -> Trained:
    """Trains a member for each of the splits in `rows`.

    The `inputs` are by row and input, and the `targets` by row and output. Errors count in `units`
    of each target's standard deviation.
    """
    centre, scale = _centre_and_scale(targets, loss, units)
    divisor = np.where(scale > 0, scale, 1)
    trainer = _Trainer(inputs, (targets - centre) / divisor, loss, rows, training, random)
    weights, curve = _run(trainer, training.patience, watch)
    is_stretched = loss is losses.long_tailed
    ensemble = Ensemble(trainer.layers, weights, centre, scale, is_stretched)
    out_of_fold = np.full(targets.shape, np.nan)
    for member, (_, validation) in enumerate(rows):
        out_of_fold[validation] = ensemble.member_outputs(member, inputs[validation])
    return Trained(ensemble, curve, out_of_fold)


def _centre_and_scale(
    targets: np.ndarray, loss: losses.Loss, units: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """By output. One-hot classes stay as they are."""
    if loss is losses.cross_entropy:
        count = targets.shape[1]
        return np.zeros(count), np.ones(count)
    known = pd.DataFrame(targets)
    means = known.mean().fillna(0).to_numpy()
    sds = known.std().fillna(0).to_numpy()
    return means, sds * units


class _Trainer:
    """Draws the members' batches, and has `steps` learn them, a stride at a time."""

    def __init__(
        self,
        inputs: np.ndarray,
        targets: np.ndarray,
        loss: losses.Loss,
        rows: Sequence[MemberRows],
        training: Training,
        random: np.random.Generator,
    ) -> None:
        from analytics.neural import steps

        self._inputs = inputs.astype(np.float32)
        self._targets = targets.astype(np.float32)
        self._loss = loss
        self._rows = rows
        self._random = random
        self.layers = read_layers(training.layers)
        self.members = len(rows)

        size = len(rows[0].learning)
        self._batch = training.batch or (64 if size < 5000 else 256)
        thirty_epochs = 30 * size / self._batch
        planned = training.steps or np.clip(thirty_epochs, 1000, 5000)
        self.strides = ceil(planned / STRIDE)
        rates = steps.rates(training.schedule, training.rate, self.strides * STRIDE)
        self._rates = rates.reshape(self.strides, STRIDE)
        restraints = [training.l1 / size, training.l2 / size, training.clip]
        self._restraints = np.array(restraints, np.float32)
        self._state = steps.start(self._first_weights(training.init))
        self._validation = self._validation_rows()

    def _first_weights(self, init: str) -> Weights:
        inputs = self._inputs.shape[1]
        outputs = self._targets.shape[1]
        nets = [initial(self.layers, inputs, outputs, self._random, init) for _ in self._rows]
        stacked = {}
        for name in nets[0]:
            stacked[name] = np.stack([net[name] for net in nets])
        return stacked

    def _validation_rows(self) -> np.ndarray:
        """By member. Those with fewer rows repeat some, so that all have as many."""
        longest = max(len(split.validation) for split in self._rows)
        length = min(longest, MOST_VALIDATION_ROWS)
        shuffled = [self._random.permutation(split.validation) for split in self._rows]
        return np.stack([np.resize(each, length) for each in shuffled])

    def advance(self, stride: int) -> None:
        """Starts that `stride`. JAX runs it while the next one's batches are drawn."""
        from analytics.neural import steps

        random = self._random
        drawn = [random.choice(split.learning, (STRIDE, self._batch)) for split in self._rows]
        # By member, step and row of the batch.
        self._drawn = np.stack(drawn)
        batches = steps.Minibatch(
            inputs=self._inputs[self._drawn],
            targets=self._targets[self._drawn],
            rate=np.tile(self._rates[stride], (self.members, 1)),
            dropout_seed=random.integers(2**31, size=(self.members, STRIDE), dtype=np.int32),
        )
        self._state, self._batch_losses = steps.advance(
            self.layers, self._loss, self._state, batches, self._restraints
        )

    def training_loss(self) -> float:
        """The mean over the last stride's batches."""
        return float(np.mean(np.asarray(self._batch_losses)))

    def weights(self) -> Weights:
        """The running averages, with batch normalisation's moments from the last stride's rows."""
        weights = {name: np.asarray(each) for name, each in self._state.average.items()}
        if any(layer.kind == "batch_norm" for layer in self.layers):
            recent = self._drawn.reshape(self.members, -1)
            forward(np, self.layers, weights, self._inputs[recent])
        return weights

    def validation_losses(self, weights: Weights) -> np.ndarray:
        """By member."""
        outputs = forward(np, self.layers, weights, self._inputs[self._validation])
        by_row = self._loss(np, outputs, self._targets[self._validation])
        return np.asarray(by_row.mean(axis=1))


class _EarlyStopping:
    """Keeps each member's best `weights` and `losses`, and counts the checks without a gain."""

    def __init__(self, members: int) -> None:
        self.weights: Weights = {}
        self.losses = np.full(members, np.inf)
        self.idle_checks = 0

    def record(self, weights: Weights, member_losses: np.ndarray) -> None:
        """Takes one check. A gain in the mean loss of under 0.2% counts as none."""
        is_better = member_losses < self.losses
        for name, new in weights.items():
            old = self.weights.get(name, new)
            self.weights[name] = np.where(is_better[:, None, None], new, old)
        before = self.losses.mean()
        self.losses = np.fmin(self.losses, member_losses)
        is_idle = self.losses.mean() > 0.998 * before
        self.idle_checks = self.idle_checks + 1 if is_idle else 0


def _run(trainer: _Trainer, patience: int, watch: Watch | None) -> tuple[Weights, pd.DataFrame]:
    """The best weights, and the learning curve."""
    best = _EarlyStopping(trainer.members)
    curve = []
    strides_a_check = ceil(trainer.strides / CHECKS)
    for stride in range(trainer.strides):
        trainer.advance(stride)
        # Counted from the end, so that the last stride is checked.
        strides_left = trainer.strides - stride - 1
        if strides_left % strides_a_check:
            continue
        weights = trainer.weights()
        member_losses = trainer.validation_losses(weights)
        best.record(weights, member_losses)
        done = (stride + 1) * STRIDE
        curve.append((done, trainer.training_loss(), float(member_losses.mean())))
        if watch:
            watch(done, trainer.strides * STRIDE, float(best.losses.mean()))
        if best.idle_checks >= patience:
            break
    if not np.isfinite(best.losses).all():
        raise twin.InputError("The net's training diverged. Give it a lower rate.")
    return best.weights, pd.DataFrame(curve, columns=["step", "training", "validation"])
