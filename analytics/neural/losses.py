"""Each row's loss, in NumPy or JAX. The last axis is the output. A NaN target costs nothing."""

from collections.abc import Callable
from types import ModuleType

import numpy as np

from analytics.neural.layers import Array

QUANTILES = (0.05, 0.5, 0.95)
Loss = Callable[[ModuleType, Array, Array], Array]
"""Takes NumPy or JAX, the outputs and the targets."""


def _errors(xp: ModuleType, outputs: Array, targets: Array) -> Array:
    return (xp.nan_to_num(targets) - outputs) * ~xp.isnan(targets)


def squared(xp: ModuleType, outputs: Array, targets: Array) -> Array:
    """For means."""
    squares = _errors(xp, outputs, targets) ** 2
    return squares.sum(axis=-1)


def stretched(xp: ModuleType, outputs: Array) -> Array:
    """Straight near the mean, and exponential far from it."""
    return xp.sinh(xp.clip(outputs, -6, 6))


def long_tailed(xp: ModuleType, outputs: Array, targets: Array) -> Array:
    """For the means of skewed targets, which small outputs can then reach."""
    return squared(xp, stretched(xp, outputs), targets)


def pinball(xp: ModuleType, outputs: Array, targets: Array) -> Array:
    """For quantiles. The outputs take the QUANTILES in turn."""
    errors = _errors(xp, outputs, targets)
    levels = np.resize(np.array(QUANTILES, np.float32), targets.shape[-1])
    return xp.maximum(levels * errors, (levels - 1) * errors).sum(axis=-1)


def log_softmax(xp: ModuleType, outputs: Array) -> Array:
    """The log of each class's chance."""
    shifted = outputs - outputs.max(axis=-1, keepdims=True)
    total = xp.exp(shifted).sum(axis=-1, keepdims=True)
    return shifted - xp.log(total)


def cross_entropy(xp: ModuleType, outputs: Array, targets: Array) -> Array:
    """For classes. The targets are one-hot."""
    return -(targets * log_softmax(xp, outputs)).sum(axis=-1)
