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
    """A response surface for a noisy simulation. Its inputs run from 0 to 1.

    Attributes:
        means: The nets that predict each output's mean.
        spreads: Those that predict three quantiles of each one's error. They learnt from errors on
            unseen rows, so the quantiles hold the first nets' own error too.
    """

    means: Ensemble
    spreads: Ensemble

    @classmethod
    def learn(cls, inputs: np.ndarray, outputs: np.ndarray, seed: int = 0) -> "Response":
        """Fits the means by least squares, and then their errors by quantile regression.

        Args:
            inputs: By run and input, from 0 to 1. Runs with the same inputs stay in one fold.
            outputs: By run and output. NaN is missing.
            seed: The same seed gives the same nets.

        Returns:
            The fitted surface.
        """
        random = np.random.default_rng(seed % 2**64)
        x = _standardised(inputs)
        _, points = np.unique(inputs, axis=0, return_inverse=True)
        rows = splits(points, _MEANS.members, random)
        # An output that is mostly noise mustn't pull the layers that all share.
        noise = _noise_shares(outputs, points)
        means = train(x, outputs, losses.squared, rows, _MEANS, random, units=noise)
        errors = outputs - means.out_of_fold
        by_quantile = errors.repeat(len(losses.QUANTILES), axis=1)
        spreads = train(x, by_quantile, losses.pinball, rows, _SPREADS, random)
        return cls(means.ensemble, spreads.ensemble)

    def mean(self, inputs: np.ndarray) -> np.ndarray:
        """Predicts the outputs' means.

        Args:
            inputs: By row and input, from 0 to 1.

        Returns:
            By row and output.
        """
        by_member = self.means(_standardised(inputs))
        return np.asarray(by_member.mean(axis=0))

    def quantiles(self, inputs: np.ndarray) -> np.ndarray:
        """Predicts the 5th, 50th and 95th percentiles of single runs.

        Args:
            inputs: By row and input, from 0 to 1.

        Returns:
            By row, output and percentile.
        """
        errors = self.spreads(_standardised(inputs)).mean(axis=0)
        errors = errors.reshape(len(inputs), -1, len(losses.QUANTILES))
        # Sorting keeps the quantiles from crossing.
        return np.asarray(self.mean(inputs)[..., None] + np.sort(errors))

    def disagreement(self, inputs: np.ndarray) -> np.ndarray:
        """Says where more runs would help most.

        Args:
            inputs: By row and input, from 0 to 1.

        Returns:
            By row, the variance between the members, as a mean share of the outputs' own.
        """
        scale = np.where(self.means.scale > 0, self.means.scale, 1)
        by_member = self.means(_standardised(inputs)) / scale
        return np.asarray(by_member.var(axis=0).mean(axis=1))

    def as_text(self) -> str:
        """Its stored form, which is JSON."""
        return as_json("response", vars(self))

    @classmethod
    def from_text(cls, text: str, origin: object) -> "Response":
        """Reads its stored form.

        Args:
            text: From `as_text`.
            origin: What a message calls the place that the text came from.

        Returns:
            The surface.

        Raises:
            InputError: If the text is damaged, or from a newer chaintwin.
        """
        with restoring("response", text, origin) as parts:
            return cls(Ensemble.restored(parts["means"]), Ensemble.restored(parts["spreads"]))


def _standardised(shares: np.ndarray) -> np.ndarray:
    """A uniform input gets a mean of 0 and an sd of 1."""
    return np.asarray((shares - 0.5) * 12**0.5)


def _noise_shares(outputs: np.ndarray, points: np.ndarray) -> np.ndarray:
    """By output, its sd among runs of the same point, over that among all."""
    runs = pd.DataFrame(outputs)
    within_points = runs.groupby(points).var().mean()
    shares = np.sqrt(within_points / runs.var())
    return np.asarray(shares.fillna(1).clip(0.05, 1))
