"""When resampled rows of demand order, and what their series are then multiplied by."""

import numpy as np

from twin.clock import ticks
from twin.network.profiles import Profile, profile_at
from twin.network.tables import Demands, Floats, Ints


def order_ticks(rows: Demands, period: float, days: float) -> Ints:
    """When each row would order in each period of so many `days`, as a steady row does."""
    period_starts = ticks(period) * np.arange(int(days // period) + 1)
    return np.asarray(period_starts[:, None] + ticks(rows.first) % ticks(period))


def order_factors(
    rows: Demands, profiles: list[Profile], numbers: Ints, placed: Ints, days: float
) -> Floats:
    """The factors at the ticks `placed`, by the `profiles` with those `numbers`.

    They are 0 outside a row's `first` to `last`, and after so many `days`.
    """
    last = np.fmin(rows.last, days)
    is_ordering = (placed >= ticks(rows.first)) & (placed <= ticks(last))
    factors = is_ordering * rows.series_factor
    for number in np.unique(numbers):
        follows = numbers == number
        factors[:, follows] *= profile_at(profiles, number).at(placed[:, follows])
    return factors
