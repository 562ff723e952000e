"""Numbers and dates as amounts on a grid, and which of them a synthetic row may hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.frames import is_date, is_ordered
from analytics.neural.coding import as_numbers

MIN_ROWS = 10
"""A value is rare if fewer rows hold it."""
REACH = 5
"""In steps of a column's grid: how near the rare values of a crowd lie."""
DAY_SECONDS = 86_400


def is_amount(column: pd.Series) -> bool:
    """Whether it holds dates or numbers, and not True and False."""
    return is_ordered(column) and not pd.api.types.is_bool_dtype(column)


def amounts(frame: pd.DataFrame, name: str) -> np.ndarray:
    """A column as floats. Dates are days since 1970."""
    return as_numbers(frame[[name]], name, is_date(frame[name]))


def as_column(values: np.ndarray, dtype: object, scale: float) -> pd.Series:
    """Back to dates, whole numbers or decimals, by the real column's `dtype` and grid."""
    if pd.api.types.is_datetime64_any_dtype(dtype):
        seconds = np.round(values * DAY_SECONDS)
        return pd.Series(pd.to_datetime(seconds, unit="s").as_unit("s"))
    return pd.Series(values).astype("Int64" if scale == 1 else float)


def grid_scale(values: np.ndarray, are_dates: bool) -> float:
    """The steps to a unit: 100 for cents, or 24 for whole hours."""
    known = values[~np.isnan(values)]
    return _steps_a_day(known) if are_dates else _decimal_scale(known)


def _steps_a_day(days: np.ndarray) -> int:
    seconds = np.round(days * DAY_SECONDS)
    for steps in (1, 24, 1440):
        if not np.any(seconds % (DAY_SECONDS // steps)):
            return steps
    return DAY_SECONDS


def _decimal_scale(values: np.ndarray) -> float:
    """For up to six decimals; beyond that, for 14 digits in all."""
    largest = np.abs(values).max(initial=0)
    tolerance = 1e-12 * min(largest, 1)
    for decimals in range(7):
        fits_a_float = largest * 10**decimals < 2**53
        if fits_a_float and np.allclose(values, values.round(decimals), 1e-15, tolerance):
            return float(10**decimals)
    whole_digits = np.ceil(np.log10(largest))
    return float(10 ** min(14 - whole_digits, 300))


def _top_code(ordered: np.ndarray, min_rows: int) -> float:
    """The largest value that `min_rows` rows reach, rounded down if it is rare."""
    bound = ordered[-min_rows]
    if np.sum(ordered == bound) >= min_rows:
        return float(bound)
    spacing = (bound - ordered[-2 * min_rows]) / 2
    unit = 10 ** np.floor(np.log10(max(spacing, 1)))
    return float(bound // unit * unit)


def _count_near(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """For each of the `values`, how many of the `ordered` are within REACH."""
    first = np.searchsorted(ordered, values - REACH)
    end = np.searchsorted(ordered, values + REACH, "right")
    return np.asarray(end - first)


@dataclass(frozen=True, eq=False)
class AmountLimits:
    """What a column of amounts may show. All are in steps of its grid.

    Attributes:
        scale: The steps to a unit.
        shared: The values that aren't rare.
        crowded: Rare values with real ones on most steps within REACH, and enough rows holding
            rare ones there. Among days or small counts, any new value meets one by chance.
        lone: The other rare values, which are never shown.
        low: Nothing is shown below this,
        high: or above this.
    """

    scale: float
    shared: np.ndarray
    crowded: np.ndarray
    lone: np.ndarray
    low: float
    high: float

    @classmethod
    def of(cls, values: np.ndarray, are_dates: bool, min_rows: int) -> "AmountLimits":
        """For a real column's `values`, of which those in under `min_rows` rows are rare."""
        scale = grid_scale(values, are_dates)
        known = values[~np.isnan(values)]
        steps = np.sort(np.round(known * scale))
        distinct, counts = np.unique(steps, return_counts=True)
        is_shared = counts >= min_rows
        shared = distinct[is_shared]
        rare = distinct[~is_shared]

        low = shared.min(initial=np.inf)
        high = shared.max(initial=-np.inf)
        if len(steps) >= 3 * min_rows:
            mirrored = -steps[::-1]
            low = min(low, -_top_code(mirrored, min_rows))
            high = max(high, _top_code(steps, min_rows))

        rare_rows = steps[~np.isin(steps, shared)]
        is_dense = _count_near(rare, distinct) > REACH
        has_company = _count_near(rare, rare_rows) >= min_rows
        is_within = (low <= rare) & (rare <= high)
        is_crowded = is_dense & has_company & is_within
        return cls(scale, shared, rare[is_crowded], rare[~is_crowded], low, high)

    @property
    def allow_nothing(self) -> bool:
        """Whether too few rows have a value to show any."""
        return self.low > self.high

    def steps(self, values: np.ndarray) -> np.ndarray:
        """The `values` in whole steps."""
        return np.asarray(np.round(values * self.scale))

    def rounded(self, values: np.ndarray) -> np.ndarray:
        """The `values` on the grid, in their own unit."""
        return np.asarray(self.steps(values) / self.scale)

    def among(self, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Whether each of the `values` lies on one of those `steps`."""
        return np.asarray(pd.Series(self.steps(values)).isin(steps))

    def forbids(self, values: np.ndarray) -> np.ndarray:
        """Whether each of the `values` is out of range or lone."""
        steps = self.steps(values)
        is_outside = (steps < self.low) | (steps > self.high)
        return np.asarray(is_outside | self.among(values, self.lone))

    def moved(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Each forbidden value goes to an allowed one nearby, or is blank if there is none."""
        moved = values.copy()
        places = np.flatnonzero(self.forbids(values))
        starts = np.maximum(self.steps(values[places]), self.low)
        starts = np.minimum(starts, self.high)
        sides = random.choice([-1, 1], len(places))
        farthest = 4 * REACH
        for distance in sorted(range(-farthest, farthest + 1), key=abs):
            if not len(places):
                break
            moved[places] = (starts + sides * distance) / self.scale
            is_stuck = self.forbids(moved[places])
            places = places[is_stuck]
            starts = starts[is_stuck]
            sides = sides[is_stuck]
        moved[places] = np.nan
        return moved
