"""Trees see faults that the critic can't. A row is kept by the odds that they give of its being real."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

import twin
from analytics.synthesis.columns import Columns
from analytics.synthesis.rules import Rules

if TYPE_CHECKING:
    from analytics.synthesis.gan import Gan

BLOCK = 20_000
KEPT = 800
"""Of a block."""


def refuse_too_few(kept: int, made: int) -> None:
    if kept < made / 100:
        raise twin.InputError(
            "Hardly any new row keeps the table's orderings without a rare value. Leave out some dates or amounts."
        )


class Sifter:
    def __init__(
        self,
        gan: "Gan",
        columns: Columns,
        rules: Rules,
        seen: pd.DataFrame,
        random: np.random.Generator,
    ) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        self._gan = gan
        self._columns = columns
        self._rules = rules
        self._random = random
        self._trees = HistGradientBoostingClassifier(
            early_stopping=True,
            max_iter=150,
            categorical_features=[not each.is_numeric for each in columns.each],
            min_samples_leaf=40,
            random_state=0,
        )
        real = columns.features(seen[:BLOCK])
        features = np.vstack([real, columns.features(self._candidates())])
        self._trees.fit(features, np.arange(len(features)) < len(real))

    def _candidates(self) -> pd.DataFrame:
        """Rows that keep the rules. Mending makes ties, so it is the last resort."""
        rows = self._columns.decode(*self._gan.sample(BLOCK), self._random)
        is_kept = self._rules.are_kept(rows)
        if is_kept.sum() < 4 * KEPT:
            rows = self._rules.mended(rows, self._random)
            is_kept = self._rules.are_kept(rows)
        refuse_too_few(is_kept.sum(), BLOCK)
        return rows[is_kept]

    def block(self) -> pd.DataFrame:
        """Up to KEPT new rows."""
        rows = self._candidates()
        odds = self._trees.decision_function(self._columns.features(rows)) + self._random.gumbel(
            size=len(rows)
        )
        return rows.iloc[self._random.permutation(np.argsort(-odds)[:KEPT])].reset_index(drop=True)
