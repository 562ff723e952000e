"""Predicts one column of a table from others."""

import os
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
from analytics.neural.training import Trained, Training, Watch, splits, train
from analytics.omissions import reading_notes
from analytics.prediction.learners import examples
from analytics.progress import Progress, no_progress
from analytics.saving import opening, save
from analytics.sources import as_frame


def chances(outputs: np.ndarray) -> np.ndarray:
    """Of yes, from outputs whose last axis is no and yes."""
    log_chances = losses.log_softmax(np, outputs)
    return np.asarray(np.exp(log_chances[..., 1]))


def _predictions(outputs: np.ndarray, is_binary: bool) -> np.ndarray:
    return chances(outputs) if is_binary else outputs[..., 0]


@dataclass(frozen=True, eq=False)
class Net:
    """A trained ensemble of nets, from `train_net`. Using it needs NumPy alone.

    Attributes:
        target: What it predicts.
        is_binary: Whether that is yes or no, so that it predicts a chance.
        error: Its root mean squared error on the validation rows.
        guess: That of always predicting the target's mean.
        training: The settings that it was trained with.
        curve: The members' mean loss in `training` and `validation`, by `step`.
        inputs: How each column is coded; each has the column's `name`.
        ensemble: The layers and weights.
        notes: Warnings about the table that it learnt from. They aren't saved.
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
        """Its error beside a constant's, in a sentence."""
        subject = f"the chance of {self.target}" if self.is_binary else self.target
        errors = f"{self.error:,.4g}, against {self.guess:,.4g} for a constant"
        return f"On validation rows, the net's error in {subject} is {errors}."

    def read(self, source: twin.TableSource, **spelling: Unpack[twin.Spelling]) -> pd.DataFrame:
        """Reads a table as `predict` does, with labels wherever the net had them.

        Args:
            source: A file or a DataFrame.
            **spelling: A file's `sheet`, `day_first`, `decimal` and `columns`, as for `as_frame`.

        Returns:
            The table.
        """
        names = [each.name for each in self.inputs]
        labels = [each.name for each in self.inputs if each.levels]
        return as_frame(source, names, is_loose=True, labels=labels, **spelling)

    def predict(self, source: twin.TableSource) -> pd.Series:
        """Predicts the target, as the mean of the members.

        Args:
            source: A file or a DataFrame with the net's inputs. A label that it never saw counts
                as none of the others.

        Returns:
            By row, the target; or for yes and no, the chance of yes. Its `attrs["notes"]` are
            those on reading the table.

        Raises:
            InputError: If an input's column is missing.
        """
        frame = self.read(source)
        outputs = self.ensemble(coded(frame, self.inputs))
        means = _predictions(outputs, self.is_binary).mean(axis=0)
        predictions = pd.Series(means, own_index(source, len(means)), name=self.target)
        predictions.attrs["notes"] = tuple(reading_notes(frame))
        return predictions

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the net, in one step.

        Args:
            file: A JSON file, which is new or an earlier net.

        Raises:
            InputError: If something else is there.
        """
        parts = dict(vars(self))
        del parts["notes"]
        parts["curve"] = self.curve.to_dict("list")
        save(file, "net", parts)

    @classmethod
    def open(cls, file: str | os.PathLike[str]) -> "Net":
        """Reads a saved net.

        Args:
            file: As `save` wrote it.

        Returns:
            The net, without its notes.

        Raises:
            InputError: If the file is missing, damaged, or from a newer chaintwin.
        """
        with opening(file, "net") as parts:
            parts["training"] = Training(**parts["training"])
            parts["curve"] = pd.DataFrame(parts["curve"])
            parts["inputs"] = [Coding(**each) for each in parts["inputs"]]
            parts["ensemble"] = Ensemble.restored(parts["ensemble"])
            net = cls(**parts)
            # Using it shows whether its parts fit together.
            blank_row = {each.name: [np.nan] for each in net.inputs}
            net.predict(pd.DataFrame(blank_row))
        return net


def train_net(
    source: twin.TableSource,
    target: str,
    training: Training | None = None,
    *,
    trials: int = 0,
    group: str | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Net:
    """Trains an ensemble of small nets to predict a column.

    Each member stops early on a fold of its own. The error is measured on those folds, so it is a
    little hopeful.

    Args:
        source: A file or a DataFrame.
        target: The column to predict from all others, or a formula of plain columns such as
            `delay ~ mode + weight`. It may be numbers, or have two labels.
        training: The layers and other settings; by default, `Training()`.
        trials: The number of other settings to try with Hyperband, up to 1,000.
        group: A column whose rows aren't parted between learning and validation.
        seed: The same seed gives the same net.
        progress: Is told the steps or trials that are done, and those planned.

    Returns:
        The net, with its error.

    Raises:
        InputError: If the target doesn't vary, most rows lack it, or training diverges.
    """
    frame = as_frame(source, [target], is_loose=True)
    training = training or Training()
    reserved = [title(frame, group)] if group else []
    inputs, truth = examples(frame, target, reserved, takes_dates=True)
    columns = codings(inputs)
    x = coded(inputs, columns)
    values = truth.to_numpy()
    is_binary = bool(truth.isin([0, 1]).all())
    y, loss = _targets_and_loss(values, is_binary)
    group_of_row = groups(frame.loc[truth.index], group)
    rows = splits(group_of_row, training.members, np.random.default_rng(abs(seed)))

    def attempt(settings: Training, watch: Watch) -> Trained:
        return train(x, y, loss, rows, settings, np.random.default_rng(abs(seed)), watch)

    def report(done: int, planned: int, loss: float) -> None:
        if not trials:
            progress(done, planned)

    if trials:
        training = tuned(attempt, training, trials, seed, progress)
    trained = attempt(training, report)
    residuals = _predictions(trained.out_of_fold, is_binary) - values
    return Net(
        target=str(truth.name),
        is_binary=is_binary,
        error=float(np.sqrt(np.nanmean(residuals**2))),
        guess=float(values.std()),
        training=training,
        curve=trained.curve,
        inputs=columns,
        ensemble=trained.ensemble,
        notes=tuple(reading_notes(inputs)),
    )


def _targets_and_loss(values: np.ndarray, is_binary: bool) -> tuple[np.ndarray, losses.Loss]:
    """The targets are by row and output."""
    if is_binary:
        one_hot = np.eye(2)[values.astype(int)]
        return one_hot, losses.cross_entropy
    return values[:, None], losses.squared
