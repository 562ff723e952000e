"""Pairs of columns of which one never exceeds the other, as an order's date never exceeds its delivery's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from analytics.frames import is_date
from analytics.synthesis.amounts import amounts, is_amount

LEAST_PAIRS = 5
"""Of rows with both cells filled."""
_GLANCE = 1000


@dataclass(frozen=True)
class Ordering:
    """If it `is_strict`, the two are never equal either. A row with a blank in either keeps it."""

    low: str
    high: str
    is_strict: bool

    def __str__(self) -> str:
        return f"{self.low} {'<' if self.is_strict else '≤'} {self.high}"

    def is_broken(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        exceeds = np.greater_equal if self.is_strict else np.greater
        return np.asarray(exceeds(values[self.low], values[self.high]))


def all_amounts(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    return {name: amounts(frame, name) for name in frame if is_amount(frame[name])}


def find_orderings(frame: pd.DataFrame) -> list[Ordering]:
    """Those that hold in every row, between two dates or two numbers. Columns whose ranges lie apart need none."""
    values = all_amounts(frame)
    found = []
    for low, high in permutations(values, 2):
        lows, highs = values[low], values[high]
        if is_date(frame[low]) != is_date(frame[high]) or (lows[:_GLANCE] > highs[:_GLANCE]).any():
            continue
        holds = (lows <= highs).sum() >= LEAST_PAIRS and not (lows > highs).any()
        if holds and np.nanmax(lows) >= np.nanmin(highs):
            found.append(Ordering(low, high, not (lows == highs).any()))
    return found


def breaks(frame: pd.DataFrame, orderings: Iterable[Ordering]) -> np.ndarray:
    """By row, whether it breaks any of them."""
    values = all_amounts(frame)
    found = np.zeros(len(frame), bool)
    for ordering in orderings:
        found |= ordering.is_broken(values)
    return found


def _spread(values: np.ndarray) -> float:
    return float(np.nanmean(np.abs(values - np.nanmedian(values))))


def _follows(own: np.ndarray, other: np.ndarray) -> bool:
    """Whether a number is told better by its gap to another than by itself."""
    is_tight = _spread(own - other) < _spread(own) / 2
    return is_tight or bool((own == other).sum() > pd.Series(own).value_counts().max())


def find_bases(frame: pd.DataFrame, orderings: Iterable[Ordering]) -> dict[str, tuple[str, ...]]:
    """For each amount, the columns that it counts from: in a row, the first that isn't blank. Bases come first.

    A column counts from the nearest that it is ordered with, which keeps their gap's sign and their ties. Failing
    that, a date counts from the first column of dates that is never blank, which keeps lead times.
    """
    values = {name: own for name, own in all_amounts(frame).items() if not np.isnan(own).all()}
    pairs = {frozenset((each.low, each.high)) for each in orderings}
    dates = [name for name in values if is_date(frame[name])]
    first = [name for name in dates if frame[name].notna().all()][:1]
    dates.sort(key=lambda name: (name not in first, np.nanmean(values[name])))
    numbers = sorted(
        (name for name in values if name not in dates), key=lambda name: -np.nanmean(values[name])
    )
    bases: dict[str, tuple[str, ...]] = {}
    for name in dates + numbers:
        own = values[name]
        partners = [other for other in bases if frozenset((name, other)) in pairs]
        partners.sort(key=lambda other: _spread(own - values[other]))
        if name in numbers:
            partners = [other for other in partners if _follows(own, values[other])]
        elif name not in first:
            partners += first
        bases[name] = ()
        lacks_base = ~np.isnan(own)
        for count, other in enumerate(partners, 1):
            lacks_base &= np.isnan(values[other])
            if not lacks_base.any():
                bases[name] = tuple(partners[:count])
                break
    return bases
