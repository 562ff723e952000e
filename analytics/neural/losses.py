"""Each row's loss, in NumPy or JAX. A target that is NaN costs nothing."""

from typing import Any

import numpy as np

QUANTILES = (0.05, 0.5, 0.95)


def _errors(xp: Any, outputs: Any, targets: Any) -> Any:
    return (xp.nan_to_num(targets) - outputs) * ~xp.isnan(targets)


def squared(xp: Any, outputs: Any, targets: Any) -> Any:
    return (_errors(xp, outputs, targets) ** 2).sum(axis=-1)


def stretched(xp: Any, outputs: Any) -> Any:
    """Straight near the mean, and exponential far from it."""
    return xp.sinh(xp.clip(outputs, -6, 6))


def long_tailed(xp: Any, outputs: Any, targets: Any) -> Any:
    return squared(xp, stretched(xp, outputs), targets)


def pinball(xp: Any, outputs: Any, targets: Any) -> Any:
    """The outputs take the QUANTILES in turn."""
    errors, levels = (
        _errors(xp, outputs, targets),
        np.resize(np.array(QUANTILES, np.float32), targets.shape[-1]),
    )
    return xp.maximum(levels * errors, (levels - 1) * errors).sum(axis=-1)


def log_chances(xp: Any, outputs: Any) -> Any:
    shifted = outputs - outputs.max(axis=-1, keepdims=True)
    return shifted - xp.log(xp.exp(shifted).sum(axis=-1, keepdims=True))


def cross_entropy(xp: Any, outputs: Any, targets: Any) -> Any:
    """The targets are one-hot."""
    return -(targets * log_chances(xp, outputs)).sum(axis=-1)
