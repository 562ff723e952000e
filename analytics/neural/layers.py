"""A net's layers: how they are written, started and run. The same lines serve NumPy and JAX."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

import twin
from twin import toolkit

MOST_LAYERS, MOST_UNITS = 40, 2048
ACTIVATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "relu": lambda xp, x: xp.maximum(x, 0),
    "leaky_relu": lambda xp, x: xp.maximum(x, 0.2 * x),
    "silu": lambda xp, x: x * (0.5 + 0.5 * xp.tanh(x / 2)),
    "tanh": lambda xp, x: xp.tanh(x),
    "sigmoid": lambda xp, x: 0.5 + 0.5 * xp.tanh(x / 2),
}
Weights = dict[str, Any]
"""Arrays by name. In an ensemble, each has the members along its first axis."""


class Layer(NamedTuple):
    kind: str
    size: float = 0


def _layer(written: object) -> Layer:
    kind, _, share = str(written).strip().lower().partition(" ")
    if kind.isdecimal() and not share and 0 < int(kind[:9]) <= MOST_UNITS:
        return Layer("dense", int(kind))
    if kind == "dropout" and share and 0 <= (size := toolkit.read_number(share)) < 1:
        return Layer(kind, size)
    if (kind := toolkit.keyword(f"{kind} {share}")) in (*ACTIVATIONS, "batch_norm"):
        return Layer(kind)
    raise twin.InputError(
        f"There is no layer {str(written)[:40]!r}. Give a number of units up to {MOST_UNITS}, 'dropout 0.1', "
        f"batch_norm, or one of {', '.join(ACTIVATIONS)}."
    )


def read_layers(written: str | Sequence[object]) -> tuple[Layer, ...]:
    """From a list such as [64, "relu", "dropout 0.1"], or the same with commas."""
    listed = (
        [each for each in written.split(",") if each.strip()]
        if isinstance(written, str)
        else written
    )
    if len(listed) > MOST_LAYERS:
        raise twin.InputError(f"A net may have up to {MOST_LAYERS} layers.")
    return tuple(map(_layer, listed))


def initial(
    layers: Sequence[Layer], width: int, outputs: int, random: np.random.Generator, init: str = ""
) -> Weights:
    """He's spread before a rectifier and Xavier's elsewhere, unless `init` says which."""
    weights, inputs = {"direct": np.zeros((width, outputs)), "bias": np.zeros((1, outputs))}, width
    for place, (kind, size) in enumerate(layers):
        if kind == "dense":
            activation = next(
                (each.kind for each in layers[place:] if each.kind in ACTIVATIONS), ""
            )
            is_he = init == "he" or (not init and activation.endswith("lu"))
            spread = np.sqrt(2 / (inputs if is_he else inputs + size))
            weights[f"dense {place}"], inputs = (
                random.normal(0, spread, (inputs, int(size))),
                int(size),
            )
        if kind == "batch_norm":
            weights[f"scale {place}"] = np.ones((1, inputs))
        if kind in ("dense", "batch_norm"):
            weights[f"bias {place}"] = np.zeros((1, inputs))
    weights["dense out"] = random.normal(
        0, 0.1 * np.sqrt(2 / (inputs + outputs)), (inputs, outputs)
    )
    return {name: each.astype(np.float32) for name, each in weights.items()}


def forward(
    xp: Any,
    layers: Sequence[Layer],
    weights: Weights,
    inputs: Any,
    dropout: Callable[..., Any] | None = None,
) -> Any:
    """The inputs also reach the outputs directly, so that the layers need only learn what isn't linear.

    Batch normalisation takes its moments from `weights`; if they aren't there, it adds those of these rows.
    """
    x = inputs
    for place, (kind, size) in enumerate(layers):
        if kind == "dense":
            x = x @ weights[f"dense {place}"] + weights[f"bias {place}"]
        elif kind == "batch_norm":
            mean: Any = weights.setdefault(f"mean {place}", x.mean(axis=-2, keepdims=True))
            variance: Any = weights.setdefault(f"variance {place}", x.var(axis=-2, keepdims=True))
            x = (x - mean) / xp.sqrt(variance + 1e-5) * weights[f"scale {place}"] + weights[
                f"bias {place}"
            ]
        elif kind == "dropout":
            x = dropout(x, size, place) if dropout else x
        else:
            x = ACTIVATIONS[kind](xp, x)
    return x @ weights["dense out"] + inputs @ weights["direct"] + weights["bias"]
