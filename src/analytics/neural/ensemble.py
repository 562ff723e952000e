"""Trained nets, and their stored form."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import twin
from analytics.neural.layers import Layer, Weights, forward
from analytics.neural.losses import stretched

FORMAT = 1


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
        outputs = np.concatenate([forward(np, self.layers, self.weights, block) for block in blocks], axis=1)
        return np.asarray(self.centre + self.scale * (stretched(np, outputs) if self.is_stretched else outputs))

    def member(self, place: int) -> "Ensemble":
        return replace(self, weights={name: each[place, None] for name, each in self.weights.items()})

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Ensemble":
        weights = {name: np.array(each, np.float32) for name, each in stored["weights"].items()}
        layers = tuple(Layer(*each) for each in stored["layers"])
        return cls(
            layers, weights, np.array(stored["centre"], float), np.array(stored["scale"], float), stored["is_stretched"]
        )


def as_text(kind: str, parts: Mapping[str, Any]) -> str:
    """JSON. A part may hold arrays and dataclasses."""
    return json.dumps(
        {"format": FORMAT, "kind": kind, **parts},
        default=lambda part: part.tolist() if isinstance(part, np.ndarray | np.generic) else vars(part),
    )


@contextmanager
def restoring(kind: str, text: str | bytes, origin: object) -> Iterator[dict[str, Any]]:
    """Gives the parts. Whatever then goes wrong with them is an InputError."""
    try:
        parts = json.loads(text)
        if parts.pop("kind") != kind:
            raise ValueError(kind)
        if parts.pop("format") > FORMAT:
            raise twin.InputError(f"{origin} was saved by a newer chaintwin. Upgrade to open it.")
        yield parts
    except twin.InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise twin.InputError(f"{origin} is no saved {kind}.") from error
