"""Whether treated and untreated rows are alike enough to compare."""

import numpy as np
import pandas as pd

from analytics.causality.cases import Cases

RARE = 0.04
"""A row is lonely if its chance of either arm is under this part of that arm's share."""
MOST_LONELY = 0.1
"""With a larger share of lonely rows there is no answer."""
FEW_LONELY = 0.01
"""A larger share is worth a note, and trimming leaves none larger."""
UNEVEN = 0.25
"""A standardised difference that matters."""


def is_lonely(is_treated: np.ndarray, propensities: np.ndarray) -> np.ndarray:
    share = float(is_treated.mean())
    return (propensities < RARE * share) | (propensities > 1 - RARE * (1 - share))


def bounded(is_treated: np.ndarray, propensities: np.ndarray) -> np.ndarray:
    """So that no few rows decide a small table. The bound is Gruber and others' (2022), and fades as rows grow."""
    share, least = float(is_treated.mean()), 5 / np.sqrt(len(is_treated)) / np.log(len(is_treated))
    return np.asarray(propensities.clip(min(least, share / 4), 1 - min(least, (1 - share) / 4)))


def weights(is_treated: np.ndarray, propensities: np.ndarray) -> np.ndarray:
    """By row and arm: the inverse chance of the arm that it is in. Each arm's average 1."""
    chances = bounded(is_treated, propensities)
    inverse = np.column_stack([~is_treated / (1 - chances), is_treated / chances])
    return np.asarray(inverse / inverse.mean(axis=0))


def balance(cases: Cases, arms: np.ndarray) -> pd.DataFrame:
    """Each covariate's standardised difference between the arms, `before` and `after` weighting; largest first."""
    rows, is_treated = [], cases.is_treated
    for name in cases.covariates:
        x = cases.coded(name).astype(float)
        spread = np.sqrt((x[is_treated].var(axis=0) + x[~is_treated].var(axis=0)) / 2).clip(0.05)
        before, after = (
            x[is_treated].mean(axis=0) - x[~is_treated].mean(axis=0),
            (arms[:, 1] - arms[:, 0]) @ x / len(x),
        )
        rows.append((name, *(np.abs(each / spread).max() for each in (before, after))))
    table = pd.DataFrame(rows, columns=["covariate", "before", "after"])
    return table.sort_values("before", ascending=False, ignore_index=True)


def is_uneven(table: pd.DataFrame, arms: np.ndarray) -> pd.Series:
    """Beyond what chance gives with weights like these."""
    noise = np.sqrt((arms**2).sum()) / len(arms)
    return table.after > max(UNEVEN, 3.5 * noise)
