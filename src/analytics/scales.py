"""A centre and a unit for numbers of any size."""

import numpy as np


def centre_and_spread(values: np.ndarray, is_centred: bool = True) -> tuple[float, float]:
    """The median, or 0 unless it `is_centred`; and the usual distance from it of the `values` that differ.

    Medians, so that one wild value doesn't squeeze the rest together. Blanks are passed over.
    """
    values = values[np.isfinite(values)]
    centre = float(np.median(values)) if is_centred and len(values) else 0.0
    distances = np.abs(values - centre)
    distances = distances[distances > 1e-14 * abs(centre)]
    return centre, float(np.median(distances)) if len(distances) else abs(centre) or 1.0
