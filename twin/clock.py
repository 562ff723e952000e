"""Time: days outside the kernel, whole microseconds (ticks) inside it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

DAY = 86_400_000_000
"""The ticks in a day."""
MAX_DAYS = 365_000
"""The longest horizon, and the furthest that a moment may lie from the start."""
NEVER = 1 << 56
"""Later than any horizon, yet small enough that a few of them add up without overflow."""


def ticks(days: ArrayLike) -> NDArray[np.int64]:
    """Snaps times to the kernel's clock.

    Args:
        days: A time in days, or an array of them.

    Returns:
        The nearest whole microseconds. Infinity becomes NEVER.
    """
    return np.asarray(np.rint(np.minimum(np.asarray(days, float) * DAY, NEVER)), np.int64)
