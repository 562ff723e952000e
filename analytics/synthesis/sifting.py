"""Importance resampling of the GAN's rows, by the odds that boosted trees give of their being real.

Trees see faults that the critic can't.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

import twin
from analytics.synthesis.columns import TableCoder
from analytics.synthesis.rules import Rules

BLOCK = 20_000
KEPT = 800
"""Of a block."""
Sampler = Callable[[int], tuple[np.ndarray, np.ndarray]]
"""Gives so many rows of modes and scores."""


def refuse_too_few(kept: int, made: int) -> None:
    """Raises InputError if under 1% of the rows that were `made` are `kept`."""
    if kept < made / 100:
        raise twin.InputError(
            "Hardly any new row keeps the table's orderings without a rare value. "
            "Leave out some dates or amounts."
        )


class Sifter:
    """Trains trees to tell a `sampler`'s rows from the real ones `seen`, and keeps the likelier."""

    def __init__(
        self,
        sampler: Sampler,
        coder: TableCoder,
        rules: Rules,
        seen: pd.DataFrame,
        random: np.random.Generator,
    ) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        self._sampler = sampler
        self._coder = coder
        self._rules = rules
        self._random = random
        self._trees = HistGradientBoostingClassifier(
            early_stopping=True,
            max_iter=150,
            categorical_features=[not each.is_numeric for each in coder.columns],
            min_samples_leaf=40,
            random_state=0,
        )
        real = coder.features(seen[:BLOCK])
        features = np.vstack([real, coder.features(self._candidates())])
        is_real = np.arange(len(features)) < len(real)
        self._trees.fit(features, is_real)

    def _candidates(self) -> pd.DataFrame:
        """Rows that keep the rules. Mending makes ties, so it is the last resort."""
        modes, scores = self._sampler(BLOCK)
        rows = self._coder.decode(modes, scores, self._random)
        is_kept = self._rules.are_kept(rows)
        if is_kept.sum() < 4 * KEPT:
            rows = self._rules.mended(rows, self._random)
            is_kept = self._rules.are_kept(rows)
        refuse_too_few(is_kept.sum(), BLOCK)
        return rows[is_kept]

    def block(self) -> pd.DataFrame:
        """Up to KEPT new rows, in random order."""
        rows = self._candidates()
        log_odds = self._trees.decision_function(self._coder.features(rows))
        # With Gumbel noise, the largest are a sample by the odds, without replacement.
        priorities = log_odds + self._random.gumbel(size=len(rows))
        chosen = np.argsort(-priorities)[:KEPT]
        shuffled = self._random.permutation(chosen)
        return rows.iloc[shuffled].reset_index(drop=True)
