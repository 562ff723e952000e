"""A net's layers: how they are written, started and run.

The same lines serve NumPy and JAX: `xp` is either `numpy` or `jax.numpy`.
"""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

import twin
from twin import toolkit

Array = Any
"""NumPy's or JAX's."""
Weights = dict[str, Array]
"""Arrays by name. In an ensemble, each has the members along its first axis."""
Dropout = Callable[[Array, float, int], Array]
"""Takes a layer's inputs, the share to drop, and the layer's place."""

MOST_LAYERS = 40
MOST_UNITS = 2048
ACTIVATIONS: dict[str, Callable[[ModuleType, Array], Array]] = {
    "relu": lambda xp, x: xp.maximum(x, 0),
    "leaky_relu": lambda xp, x: xp.maximum(x, 0.2 * x),
    "silu": lambda xp, x: x * (0.5 + 0.5 * xp.tanh(x / 2)),
    "tanh": lambda xp, x: xp.tanh(x),
    "sigmoid": lambda xp, x: 0.5 + 0.5 * xp.tanh(x / 2),
}
_RECTIFIERS = ("relu", "leaky_relu", "silu")


class Layer(NamedTuple):
    """`dense` with a number of units, `dropout` with a share, `batch_norm`, or an activation."""

    kind: str
    size: float = 0


def _layer(written: object) -> Layer:
    word, _, rest = str(written).strip().lower().partition(" ")
    if word.isdecimal() and not rest and 0 < int(word[:9]) <= MOST_UNITS:
        return Layer("dense", int(word))
    if word == "dropout" and rest:
        share = toolkit.read_number(rest)
        if 0 <= share < 1:
            return Layer("dropout", share)
    kind = toolkit.keyword(f"{word} {rest}")
    if kind in ACTIVATIONS or kind == "batch_norm":
        return Layer(kind)
    raise twin.InputError(
        f"There is no layer {str(written)[:40]!r}. Give a number of units up to {MOST_UNITS}, "
        f"'dropout 0.1', batch_norm, or one of {', '.join(ACTIVATIONS)}."
    )


def read_layers(written: str | Sequence[object]) -> tuple[Layer, ...]:
    """From a list such as [64, "relu", "dropout 0.1"], or the same with commas."""
    if isinstance(written, str):
        written = [each for each in written.split(",") if each.strip()]
    if len(written) > MOST_LAYERS:
        raise twin.InputError(f"A net may have up to {MOST_LAYERS} layers.")
    return tuple(map(_layer, written))


def _usual_init(later: Sequence[Layer]) -> str:
    """He's if the next activation is a rectifier, and else Xavier's."""
    for layer in later:
        if layer.kind in ACTIVATIONS:
            return "he" if layer.kind in _RECTIFIERS else "xavier"
    return "xavier"


def _normal(
    random: np.random.Generator, shape: tuple[int, int], init: str, gain: float = 1
) -> np.ndarray:
    """Weights by input and unit. He's variance goes by the inputs, and Xavier's by both."""
    inputs, units = shape
    fan = inputs if init == "he" else inputs + units
    return random.normal(0, gain * np.sqrt(2 / fan), shape)


def initial(
    layers: Sequence[Layer], inputs: int, outputs: int, random: np.random.Generator, init: str = ""
) -> Weights:
    """One net's first weights, for so many `inputs` and `outputs`. `init` is he or xavier."""
    weights = {
        "direct": np.zeros((inputs, outputs)),
        "bias": np.zeros((1, outputs)),
    }
    width = inputs
    for place, (kind, size) in enumerate(layers):
        if kind == "dense":
            units = int(size)
            own_init = init or _usual_init(layers[place:])
            weights[f"dense {place}"] = _normal(random, (width, units), own_init)
            width = units
        elif kind == "batch_norm":
            weights[f"scale {place}"] = np.ones((1, width))
        else:
            continue
        weights[f"bias {place}"] = np.zeros((1, width))
    # Small, so that the net starts near the targets' mean.
    weights["dense out"] = _normal(random, (width, outputs), "xavier", gain=0.1)
    return {name: each.astype(np.float32) for name, each in weights.items()}


def is_penalised(name: str) -> bool:
    """Whether the weights of that `name` count towards l1 and l2, as biases and scales don't."""
    return name.startswith(("dense", "direct"))


def _batch_norm(xp: ModuleType, weights: Weights, place: int, x: Array) -> Array:
    mean: Array = weights.setdefault(f"mean {place}", x.mean(axis=-2, keepdims=True))
    variance: Array = weights.setdefault(f"variance {place}", x.var(axis=-2, keepdims=True))
    scores = (x - mean) / xp.sqrt(variance + 1e-5)
    return scores * weights[f"scale {place}"] + weights[f"bias {place}"]


def forward(
    xp: ModuleType,
    layers: Sequence[Layer],
    weights: Weights,
    inputs: Array,
    dropout: Dropout | None = None,
) -> Array:
    """The outputs, by any member, then row and output.

    The inputs also reach the outputs directly, so that the layers need only learn what isn't
    linear. Batch normalisation takes its moments from `weights`; if they aren't there, it adds
    those of these rows.
    """
    x = inputs
    for place, (kind, size) in enumerate(layers):
        if kind == "dense":
            x = x @ weights[f"dense {place}"] + weights[f"bias {place}"]
        elif kind == "batch_norm":
            x = _batch_norm(xp, weights, place, x)
        elif kind != "dropout":
            x = ACTIVATIONS[kind](xp, x)
        elif dropout:
            x = dropout(x, size, place)
    through_layers = x @ weights["dense out"]
    return through_layers + inputs @ weights["direct"] + weights["bias"]
