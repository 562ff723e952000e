"""Learns how the means and the quantiles of several noisy outputs respond to numeric inputs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.neural import losses
from analytics.neural.ensemble import Ensemble
from analytics.neural.training import Training, splits, train
from analytics.saving import as_json, restoring

_MEANS = Training((64, "silu", 64, "silu"), rate=0.01, steps=5000, l1=3, patience=12)
_SPREADS = Training((16, "silu"), l1=0.5)


@dataclass(frozen=True, eq=False)
class Response:
    """Inputs run from 0 to 1. The quantiles are learnt from errors on unseen rows, so they hold the nets' own too."""

    means: Ensemble
    spreads: Ensemble

    @classmethod
    def learn(cls, inputs: np.ndarray, outputs: np.ndarray, seed: int = 0) -> "Response":
        """Rows with the same inputs stay together. An output may be NaN."""
        random, x = np.random.default_rng(seed % 2**64), _centred(inputs)
        points, runs = np.unique(inputs, axis=0, return_inverse=True)[1], pd.DataFrame(outputs)
        # An output that is mostly noise mustn't pull the layers that all share.
        noise = (
            np.sqrt(runs.groupby(points).var().mean() / runs.var())
            .fillna(1)
            .clip(0.05, 1)
            .to_numpy()
        )
        rows = splits(points, _MEANS.members, random)
        means, _, unseen = train(x, outputs, losses.squared, rows, _MEANS, random, units=noise)
        errors = (outputs - unseen).repeat(len(losses.QUANTILES), axis=1)
        return cls(means, train(x, errors, losses.pinball, rows, _SPREADS, random).ensemble)

    def mean(self, inputs: np.ndarray) -> np.ndarray:
        return np.asarray(self.means(_centred(inputs)).mean(axis=0))

    def quantiles(self, inputs: np.ndarray) -> np.ndarray:
        """The 5th, 50th and 95th percentiles, by row and output."""
        errors = (
            self.spreads(_centred(inputs))
            .mean(axis=0)
            .reshape(len(inputs), -1, len(losses.QUANTILES))
        )
        return np.asarray(self.mean(inputs)[..., None] + np.sort(errors))

    def disagreement(self, inputs: np.ndarray) -> np.ndarray:
        """For each row, the variance between the members, as a share of the outputs' own."""
        scale = np.where(self.means.scale > 0, self.means.scale, 1)
        return np.asarray((self.means(_centred(inputs)) / scale).var(axis=0).mean(axis=1))

    def as_text(self) -> str:
        return as_json("response", vars(self))

    @classmethod
    def from_text(cls, text: str, origin: object) -> "Response":
        with restoring("response", text, origin) as parts:
            return cls(Ensemble.restored(parts["means"]), Ensemble.restored(parts["spreads"]))


def _centred(shares: np.ndarray) -> np.ndarray:
    return np.asarray((shares - 0.5) * 12**0.5)
