"""What every synthetic row must keep to: the real table's orderings, and each amount's limits."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.synthesis.amounts import AmountLimits, as_column
from analytics.synthesis.orderings import Ordering, all_amounts


@dataclass(frozen=True)
class Rules:
    """The `orderings` and the `limits`. One about a column that some rows lack is passed over."""

    orderings: Sequence[Ordering]
    limits: Mapping[str, AmountLimits]

    def _among(self, names: Collection[str]) -> list[Ordering]:
        return [each for each in self.orderings if each.low in names and each.high in names]

    def are_kept(self, rows: pd.DataFrame) -> np.ndarray:
        """By row, whether it keeps them all."""
        values = all_amounts(rows)
        is_broken = np.zeros(len(rows), bool)
        for name, own in values.items():
            is_broken |= self.limits[name].forbids(own)
        for ordering in self._among(values):
            is_broken |= ordering.is_broken(values)
        return ~is_broken

    def mended(self, rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        """Moves forbidden values, and raises those that are out of order. Some rows stay broken."""
        values = {}
        for name, own in all_amounts(rows).items():
            values[name] = self.limits[name].moved(own, random)
        orderings = self._among(values)
        # Along a chain, each column has more below it than the one before.
        columns_below = Counter(each.high for each in orderings)
        orderings.sort(key=lambda each: columns_below[each.high])
        for ordering in orderings:
            self._raise_high(ordering, values, random)
        mended = rows.reset_index(drop=True)
        for name, own in values.items():
            mended[name] = as_column(own, rows[name].dtype, self.limits[name].scale)
        return mended

    def _raise_high(
        self, ordering: Ordering, values: dict[str, np.ndarray], random: np.random.Generator
    ) -> None:
        limits = self.limits[ordering.high]
        is_broken = ordering.is_broken(values)
        lows = values[ordering.low][is_broken]
        least_steps = limits.steps(lows) + int(ordering.is_strict)
        values[ordering.high][is_broken] = limits.moved(least_steps / limits.scale, random)
