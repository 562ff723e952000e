"""Trained nets, and their stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analytics.neural.layers import Layer, Weights, forward
from analytics.neural.losses import stretched

BLOCK_ROWS = 2048
"""So many are run at a time, which bounds the memory."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Several nets of one shape.

    Attributes:
        layers: That shape.
        weights: Each array has the members along its first axis.
        centre: By output. The nets learnt (target − `centre`) ÷ `scale`.
        scale: By output.
        is_stretched: Whether their outputs pass through `losses.stretched`.
    """

    layers: tuple[Layer, ...]
    weights: Weights
    centre: np.ndarray
    scale: np.ndarray
    is_stretched: bool

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """By member, row and output, from `inputs` by row and input."""
        block_count = len(inputs) // BLOCK_ROWS + 1
        blocks = np.array_split(inputs.astype(np.float32), block_count)
        by_block = [forward(np, self.layers, self.weights, block) for block in blocks]
        outputs = np.concatenate(by_block, axis=1)
        if self.is_stretched:
            outputs = stretched(np, outputs)
        return np.asarray(self.centre + self.scale * outputs)

    def member_outputs(self, member: int, inputs: np.ndarray) -> np.ndarray:
        """Those of one `member` alone, by row and output."""
        weights = {name: each[member, None] for name, each in self.weights.items()}
        alone = replace(self, weights=weights)
        return np.asarray(alone(inputs)[0])

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Ensemble":
        """From its fields, as JSON gave them back."""
        weights = {name: np.array(each, np.float32) for name, each in stored["weights"].items()}
        return cls(
            layers=tuple(Layer(*each) for each in stored["layers"]),
            weights=weights,
            centre=np.array(stored["centre"], float),
            scale=np.array(stored["scale"], float),
            is_stretched=stored["is_stretched"],
        )
