"""Fits the limits of a routing's batches to its multiple."""

import numpy as np

from twin.network.tables import Floats
from twin.tables import Rows
from twin.units import rounded_down, rounded_up


def batch_limits(routings: Rows) -> dict[str, Floats]:
    """The columns `multiple`, `min_batch` and `max_batch`, with the two limits as multiples.

    Where no multiple lies between them, `min_batch` comes out above `max_batch`.
    """
    multiple = np.nan_to_num(routings.multiple)
    has_multiple = multiple > 0
    step = np.where(has_multiple, multiple, 1)
    least = rounded_up(routings.min_batch / step).clip(1) * step
    most = rounded_down(routings.max_batch / step) * step
    return {
        "multiple": multiple,
        "min_batch": np.where(has_multiple, least, routings.min_batch),
        "max_batch": np.where(has_multiple, most, routings.max_batch),
    }
