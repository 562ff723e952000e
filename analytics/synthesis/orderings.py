"""Pairs of columns of which one never exceeds the other, such as ordered and delivered dates."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from analytics.frames import is_date
from analytics.synthesis.amounts import amounts, is_amount

LEAST_PAIRS = 5
"""Of rows with both cells filled."""
_FIRST_ROWS = 1000
"""Enough to rule most pairs out quickly."""
Amounts = Mapping[str, np.ndarray]
"""Some columns as floats, by title."""


@dataclass(frozen=True)
class Ordering:
    """`low` never exceeds `high`, nor equals it if it `is_strict`. A blank in either keeps it."""

    low: str
    high: str
    is_strict: bool

    def __str__(self) -> str:
        return f"{self.low} {'<' if self.is_strict else '≤'} {self.high}"

    @property
    def columns(self) -> frozenset[str]:
        """Its two, in no order."""
        return frozenset((self.low, self.high))

    def is_broken(self, values: Amounts) -> np.ndarray:
        """By row."""
        exceeds = np.greater_equal if self.is_strict else np.greater
        return np.asarray(exceeds(values[self.low], values[self.high]))


def all_amounts(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each column of numbers or dates, as floats."""
    return {name: amounts(frame, name) for name in frame if is_amount(frame[name])}


def find_orderings(frame: pd.DataFrame) -> list[Ordering]:
    """Those that hold in every row, between two dates or two numbers."""
    values = all_amounts(frame)
    orderings = []
    for low, high in permutations(values, 2):
        are_alike = is_date(frame[low]) == is_date(frame[high])
        if are_alike and _is_ordering(values[low], values[high]):
            has_ties = np.any(values[low] == values[high])
            orderings.append(Ordering(low, high, is_strict=not has_ties))
    return orderings


def _is_ordering(lows: np.ndarray, highs: np.ndarray) -> bool:
    """Columns whose ranges lie apart need none."""
    if np.any(lows[:_FIRST_ROWS] > highs[:_FIRST_ROWS]):
        return False
    if np.any(lows > highs) or np.sum(lows <= highs) < LEAST_PAIRS:
        return False
    return bool(np.nanmax(lows) >= np.nanmin(highs))


def breaks(frame: pd.DataFrame, orderings: Iterable[Ordering]) -> np.ndarray:
    """By row, whether it breaks any of the `orderings`."""
    values = all_amounts(frame)
    is_broken = np.zeros(len(frame), bool)
    for ordering in orderings:
        is_broken |= ordering.is_broken(values)
    return is_broken


def _spread(values: np.ndarray) -> float:
    """The mean distance from the median."""
    return float(np.nanmean(np.abs(values - np.nanmedian(values))))


def _tracks(own: np.ndarray, other: np.ndarray) -> bool:
    """Whether a number is told better by its gap to the `other` than by itself."""
    if _spread(own - other) < _spread(own) / 2:
        return True
    commonest_count = pd.Series(own).value_counts().max()
    return bool(np.sum(own == other) > commonest_count)


def find_bases(frame: pd.DataFrame, orderings: Iterable[Ordering]) -> dict[str, tuple[str, ...]]:
    """For each amount, the columns that it counts from: in a row, the first that isn't blank.

    A column counts from the nearest that it is ordered with, which keeps their gap's sign and their
    ties. Failing that, a date counts from the first column of dates that is never blank, which
    keeps lead times. Each column comes after its bases.
    """
    values = _filled_amounts(frame)
    pairs = {each.columns for each in orderings}
    dates = [name for name in values if is_date(frame[name])]
    anchor = _first_without_blanks(frame, dates)
    bases: dict[str, tuple[str, ...]] = {}
    for name in _basing_order(values, dates, anchor):
        partners = [other for other in bases if {name, other} in pairs]
        partners = _nearest_first(name, partners, values)
        if name not in dates:
            partners = _tracked(name, partners, values)
        elif anchor is not None and name != anchor:
            partners.append(anchor)
        bases[name] = _covering(name, partners, values)
    return bases


def _filled_amounts(frame: pd.DataFrame) -> Amounts:
    """Those that have any value."""
    filled = {}
    for name, values in all_amounts(frame).items():
        if not np.isnan(values).all():
            filled[name] = values
    return filled


def _first_without_blanks(frame: pd.DataFrame, names: list[str]) -> str | None:
    for name in names:
        if frame[name].notna().all():
            return name
    return None


def _tracked(name: str, partners: list[str], values: Amounts) -> list[str]:
    own = values[name]
    return [other for other in partners if _tracks(own, values[other])]


def _basing_order(values: Amounts, dates: list[str], anchor: str | None) -> list[str]:
    """The `anchor`, the other `dates` from the earliest, and then the numbers from the largest."""
    means = {name: np.nanmean(own) for name, own in values.items()}
    numbers = [name for name in values if name not in dates]
    dates = sorted(dates, key=lambda name: (name != anchor, means[name]))
    return dates + sorted(numbers, key=lambda name: -means[name])


def _nearest_first(name: str, partners: list[str], values: Amounts) -> list[str]:
    return sorted(partners, key=lambda other: _spread(values[name] - values[other]))


def _covering(name: str, partners: list[str], values: Amounts) -> tuple[str, ...]:
    """As many of the `partners` as give each of its values a base; none if all of them don't."""
    lacks_base = ~np.isnan(values[name])
    for count, other in enumerate(partners, 1):
        lacks_base &= np.isnan(values[other])
        if not lacks_base.any():
            return tuple(partners[:count])
    return ()
