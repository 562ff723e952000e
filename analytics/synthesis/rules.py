"""What every synthetic row must keep to: the real table's orderings, and each amount's limits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.synthesis.amounts import Limits, as_column
from analytics.synthesis.orderings import Ordering, all_amounts


@dataclass(frozen=True)
class Rules:
    """A rule about a column that the rows lack is passed over."""

    orderings: Sequence[Ordering]
    limits: Mapping[str, Limits]

    def _among(self, names: Collection[str]) -> list[Ordering]:
        return [each for each in self.orderings if each.low in names and each.high in names]

    def are_kept(self, rows: pd.DataFrame) -> np.ndarray:
        values = all_amounts(rows)
        is_broken = np.zeros(len(rows), bool)
        for name, own in values.items():
            is_broken |= self.limits[name].forbids(own)
        for ordering in self._among(values):
            is_broken |= ordering.is_broken(values)
        return ~is_broken

    def mended(self, rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        """Raises what is below a column that it should follow, and moves what is forbidden. Some rows stay broken."""
        values = {
            name: self.limits[name].moved(own, random) for name, own in all_amounts(rows).items()
        }
        orderings = self._among(values)
        # Along a chain, each column has more below it than the one before.
        below = pd.Series([each.high for each in orderings]).value_counts()
        for ordering in sorted(orderings, key=lambda each: below[each.high]):
            limits = self.limits[ordering.high]
            is_broken = ordering.is_broken(values)
            least = (
                limits.steps(values[ordering.low][is_broken]) + ordering.is_strict
            ) / limits.scale
            values[ordering.high][is_broken] = limits.moved(least, random)
        mended = rows.reset_index(drop=True)
        for name, own in values.items():
            mended[name] = as_column(own, rows[name].dtype, self.limits[name].scale)
        return mended
