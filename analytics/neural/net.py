"""Predicts one column of a table from others."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from analytics.frames import groups, own_index, title
from analytics.neural import losses
from analytics.neural.coding import Coding, coded, codings
from analytics.neural.ensemble import Ensemble
from analytics.neural.hyperband import tuned
from analytics.neural.training import Trained, Training, splits, train
from analytics.omissions import reading_notes
from analytics.prediction.learners import examples
from analytics.saving import opening, save
from analytics.sources import as_frame


def chances(outputs: np.ndarray) -> np.ndarray:
    """Of yes, from the outputs for no and yes."""
    return np.asarray(np.exp(losses.log_chances(np, outputs)[..., 1]))


@dataclass(frozen=True, eq=False)
class Net:
    """`error` is the root mean squared error on the validation rows; `guess` is that of the target's mean.

    `notes` are about the table that it learnt from, and aren't saved.
    """

    target: str
    is_binary: bool
    error: float
    guess: float
    training: Training
    curve: pd.DataFrame = field(repr=False)
    inputs: list[Coding] = field(repr=False)
    ensemble: Ensemble = field(repr=False)
    notes: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        subject = f"the chance of {self.target}" if self.is_binary else self.target
        errors = f"{self.error:,.4g}, against {self.guess:,.4g} for a constant"
        return f"On validation rows, the net's error in {subject} is {errors}."

    def read(self, source: twin.TableSource, **spelling: Unpack[twin.Spelling]) -> pd.DataFrame:
        """The table `source`, with labels where the net had them. `spelling` says how to read a file."""
        labels = [each.name for each in self.inputs if each.levels]
        return as_frame(
            source, [each.name for each in self.inputs], True, labels=labels, **spelling
        )

    def predict(self, source: twin.TableSource) -> pd.Series:
        """The target; or for yes and no, the chance of yes. A label that it never saw counts as none of the others.

        Its `attrs["notes"]` are those on reading the table `source`.
        """
        frame = self.read(source)
        outputs = self.ensemble(coded(frame, self.inputs))
        found = (chances(outputs) if self.is_binary else outputs[..., 0]).mean(axis=0)
        predictions = pd.Series(found, own_index(source, len(found)), name=self.target)
        predictions.attrs["notes"] = tuple(reading_notes(frame))
        return predictions

    def save(self, file: str | os.PathLike[str]) -> None:
        """As JSON, in one step. It replaces nothing but an earlier net."""
        parts = {name: part for name, part in vars(self).items() if name != "notes"}
        save(file, "net", parts | {"curve": self.curve.to_dict("list")})

    @classmethod
    def open(cls, file: str | os.PathLike[str]) -> "Net":
        with opening(file, "net") as parts:
            parts["training"], parts["curve"] = (
                Training(**parts["training"]),
                pd.DataFrame(parts["curve"]),
            )
            parts["inputs"] = [Coding(**each) for each in parts["inputs"]]
            parts["ensemble"] = Ensemble.restored(parts["ensemble"])
            net = cls(**parts)
            net.predict(pd.DataFrame({each.name: [np.nan] for each in net.inputs}))
        return net


def train_net(
    source: twin.TableSource,
    target: str,
    training: Training | None = None,
    *,
    trials: int = 0,
    group: str | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, planned: None,
) -> Net:
    """`target` is a column, or a formula of plain columns. With `trials`, Hyperband tries so many other settings.

    Rows that share a `group` aren't parted between learning and validation.
    """
    frame, training = as_frame(source, [target], is_loose=True), training or Training()
    inputs, truth = examples(
        frame, target, [title(frame, group)] if group else [], takes_dates=True
    )
    columns, is_binary, values = codings(inputs), bool(truth.isin([0, 1]).all()), truth.to_numpy()
    x, y = coded(inputs, columns), np.eye(2)[values.astype(int)] if is_binary else values[:, None]
    rows = splits(
        groups(frame.loc[truth.index], group), training.members, np.random.default_rng(abs(seed))
    )

    def attempt(settings: Training, watch: Callable[[int, int, float], None]) -> Trained:
        loss = losses.cross_entropy if is_binary else losses.squared
        return train(x, y, loss, rows, settings, np.random.default_rng(abs(seed)), watch)

    training = tuned(attempt, training, trials, seed, progress) if trials else training
    ensemble, curve, unseen = attempt(
        training, lambda done, planned, _: None if trials else progress(done, planned)
    )
    error = float(
        np.sqrt(np.nanmean(((chances(unseen) if is_binary else unseen[:, 0]) - values) ** 2))
    )
    notes = tuple(reading_notes(inputs))
    return Net(
        str(truth.name),
        is_binary,
        error,
        float(values.std()),
        training,
        curve,
        columns,
        ensemble,
        notes,
    )
