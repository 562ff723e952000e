"""Whole numbers of units, outside the kernel. Each function takes a number or an array."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

NEARLY_WHOLE = 1e-9
"""What is this close to a whole number is that number."""


def is_whole(units: ArrayLike) -> NDArray[np.bool_]:
    """Whether each is a whole number."""
    return np.asarray(rounded_up(units) == rounded_down(units))


def rounded_up(units: ArrayLike) -> NDArray[np.float64]:
    """The least whole number that is no less than each."""
    # Adding 0 turns the -0 that comes of rounding 0 into 0.
    return np.asarray(np.ceil(np.subtract(units, _tolerance(units))) + 0.0)


def rounded_down(units: ArrayLike) -> NDArray[np.float64]:
    """The greatest whole number that is no more than each."""
    return np.asarray(np.floor(np.add(units, _tolerance(units))))


def _tolerance(units: ArrayLike) -> NDArray[np.float64]:
    """Among millions of units, the error of a float's last digits is itself above 1e-9."""
    return np.asarray(np.clip(1e-15 * np.abs(units), NEARLY_WHOLE, 1e-3))
