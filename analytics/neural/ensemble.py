"""Trained nets, and their stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analytics.neural.layers import Layer, Weights, forward
from analytics.neural.losses import stretched


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The nets learnt (target − `centre`) ÷ `scale`."""

    layers: tuple[Layer, ...]
    weights: Weights
    centre: np.ndarray
    scale: np.ndarray
    is_stretched: bool

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """By member, row and output."""
        blocks = np.array_split(inputs.astype(np.float32), len(inputs) // 2048 + 1)
        outputs = np.concatenate(
            [forward(np, self.layers, self.weights, block) for block in blocks], axis=1
        )
        return np.asarray(
            self.centre + self.scale * (stretched(np, outputs) if self.is_stretched else outputs)
        )

    def member(self, place: int) -> "Ensemble":
        return replace(
            self, weights={name: each[place, None] for name, each in self.weights.items()}
        )

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Ensemble":
        weights = {name: np.array(each, np.float32) for name, each in stored["weights"].items()}
        layers = tuple(Layer(*each) for each in stored["layers"])
        return cls(
            layers,
            weights,
            np.array(stored["centre"], float),
            np.array(stored["scale"], float),
            stored["is_stretched"],
        )
