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


def common_step(values: np.ndarray) -> float:
    """The least gap between the `values` and 0, if each is a whole number of such steps; or else 1.

    So 0, 12 and 36 are 0, 1 and 3 dozen.
    """
    distinct = np.unique(np.append(values, 0))
    if len(distinct) < 2 or distinct[0] < 0:
        return 1.0
    step = float(f"{np.diff(distinct).min():.10g}")
    counts = distinct / step
    # Any numbers are near enough to multiples of a step that is small enough.
    is_whole = counts[-1] < 1e6 and np.allclose(counts, counts.round(), rtol=0, atol=1e-4)
    return step if is_whole else 1.0


def in_steps(values: np.ndarray) -> np.ndarray:
    """The `values`, counted in their `common_step`."""
    step = common_step(values)
    return values if step == 1 else np.asarray((values / step).round())
