"""Numbers and dates as amounts on a grid, and which of them a synthetic row may hold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analytics.frames import is_date, is_number
from analytics.neural.coding import as_numbers

MIN_ROWS = 10
"""A value is rare if fewer rows hold it."""
REACH = 5
"""In steps of a column's grid: how near the rare values of a crowd lie."""


def is_amount(column: pd.Series) -> bool:
    return is_date(column) or (is_number(column) and not pd.api.types.is_bool_dtype(column))


def amounts(frame: pd.DataFrame, name: str) -> np.ndarray:
    """Dates are days since 1970."""
    return as_numbers(frame[[name]], name, is_date(frame[name]))


def as_column(values: np.ndarray, kind: Any, scale: float) -> pd.Series:
    """Back to dates, whole numbers or decimals."""
    if pd.api.types.is_datetime64_any_dtype(kind):
        return pd.Series(pd.to_datetime(np.round(values * 86_400), unit="s").as_unit("s"))
    return pd.Series(values).astype("Int64" if scale == 1 else float)


def grid_scale(values: np.ndarray, are_dates: bool) -> float:
    """The steps to a unit: 100 for cents, or 24 for whole hours."""
    known = values[~np.isnan(values)]
    if are_dates:
        seconds = np.round(known * 86_400)
        return next(
            scale for scale in (1, 24, 1440, 86_400) if not (seconds % (86_400 // scale)).any()
        )
    largest = np.abs(known).max(initial=0)
    for decimals in range(7):
        is_exact = largest * 10**decimals < 2**53
        if is_exact and np.allclose(known, known.round(decimals), 1e-15, 1e-12 * min(largest, 1)):
            return float(10**decimals)
    return float(10 ** min(14 - np.ceil(np.log10(largest)), 300))


def _upper_bound(ordered: np.ndarray, min_rows: int) -> float:
    """The largest value that `min_rows` rows reach, rounded down if it is rare."""
    bound = ordered[-min_rows]
    if (ordered == bound).sum() >= min_rows:
        return float(bound)
    unit = 10 ** np.floor(np.log10(max((bound - ordered[-2 * min_rows]) / 2, 1)))
    return float(bound // unit * unit)


def _count_near(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return np.asarray(
        np.searchsorted(ordered, values + REACH, "right") - np.searchsorted(ordered, values - REACH)
    )


@dataclass(frozen=True, eq=False)
class Limits:
    """What a column of amounts may show. All are in steps of its grid, of which a unit has `scale`.

    `shared` values aren't rare. A rare value is `crowded` if most steps within REACH are real values too, and enough
    rows hold rare ones there: among days or small counts, any new value meets a real one by chance. The other rare
    values are `lone`, and never shown. Nor is anything outside `low` to `high`.
    """

    scale: float
    shared: np.ndarray
    crowded: np.ndarray
    lone: np.ndarray
    low: float
    high: float

    @classmethod
    def of(cls, values: np.ndarray, are_dates: bool, min_rows: int) -> "Limits":
        scale = grid_scale(values, are_dates)
        steps = np.sort(np.round(values[~np.isnan(values)] * scale))
        distinct, counts = np.unique(steps, return_counts=True)
        shared = distinct[counts >= min_rows]
        rare = distinct[counts < min_rows]
        rare_rows = steps[~np.isin(steps, shared)]
        is_dense = (_count_near(rare, distinct) > REACH) & (
            _count_near(rare, rare_rows) >= min_rows
        )
        low = shared.min(initial=np.inf)
        high = shared.max(initial=-np.inf)
        if len(steps) >= 3 * min_rows:
            low = min(low, -_upper_bound(-steps[::-1], min_rows))
            high = max(high, _upper_bound(steps, min_rows))
        is_crowded = is_dense & (low <= rare) & (rare <= high)
        return cls(scale, shared, rare[is_crowded], rare[~is_crowded], low, high)

    def steps(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(np.round(values * self.scale))

    def among(self, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
        return np.asarray(pd.Series(self.steps(values)).isin(steps))

    def forbids(self, values: np.ndarray) -> np.ndarray:
        steps = self.steps(values)
        return np.asarray((steps < self.low) | (steps > self.high) | self.among(values, self.lone))

    def moved(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Each forbidden value goes to an allowed one nearby, or is blank if there is none."""
        moved = values.copy()
        places = np.flatnonzero(self.forbids(values))
        starts = np.minimum(np.maximum(self.steps(values[places]), self.low), self.high)
        sides = random.choice([-1, 1], len(places))
        for distance in sorted(range(-4 * REACH, 4 * REACH + 1), key=abs):
            if not len(places):
                break
            moved[places] = (starts + sides * distance) / self.scale
            is_stuck = self.forbids(moved[places])
            places, starts, sides = places[is_stuck], starts[is_stuck], sides[is_stuck]
        moved[places] = np.nan
        return moved
