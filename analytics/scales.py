"""A centre and a unit for numbers of any size."""

import numpy as np


def centre_and_spread(values: np.ndarray, is_centred: bool = True) -> tuple[float, float]:
    """The median, or 0 unless it `is_centred`; and the median distance from it, ties aside.

    Medians, so that one wild value doesn't squeeze the rest together. Blanks are passed over.
    """
    values = values[np.isfinite(values)]
    centre = 0.0
    if is_centred and len(values):
        centre = float(np.median(values))
    distances = np.abs(values - centre)
    distances = distances[distances > 1e-14 * abs(centre)]
    if not len(distances):
        return centre, abs(centre) or 1.0
    return centre, float(np.median(distances))


def common_step(values: np.ndarray) -> float:
    """The least gap among the `values` and 0, if each is a whole number of such steps; or else 1.

    So 0, 12 and 36 are 0, 1 and 3 dozen.
    """
    distinct = np.unique(np.append(values, 0))
    if len(distinct) < 2 or distinct[0] < 0:
        return 1.0
    least_gap = np.diff(distinct).min()
    step = float(f"{least_gap:.10g}")
    counts = distinct / step
    # Any numbers are near enough to multiples of a step that is small enough.
    if counts[-1] >= 1e6:
        return 1.0
    are_whole = np.allclose(counts, counts.round(), rtol=0, atol=1e-4)
    return step if are_whole else 1.0


def in_steps(values: np.ndarray) -> np.ndarray:
    """The `values`, counted in their `common_step`."""
    step = common_step(values)
    if step == 1:
        return values
    return np.asarray(np.round(values / step))
