"""Whether treated and untreated rows are alike enough to compare."""

import numpy as np
import pandas as pd

from analytics.causality.cases import Cases

RARE = 0.04
"""A row lacks overlap if its chance of either arm is under this part of that arm's share."""
FATAL_SHARE = 0.1
"""If more rows lack overlap, there is no answer."""
NOTABLE_SHARE = 0.01
"""More are worth a note, and trimming leaves no more."""
UNEVEN = 0.25
"""A standardised difference that matters."""


def smaller_arm(is_treated: np.ndarray) -> int:
    """Its number of rows."""
    return int(np.bincount(is_treated, minlength=2).min())


def lacks_overlap(is_treated: np.ndarray, propensities: np.ndarray) -> np.ndarray:
    """By row, whether its covariates all but decide its arm."""
    share = float(is_treated.mean())
    is_never_treated = propensities < RARE * share
    is_always_treated = propensities > 1 - RARE * (1 - share)
    return is_never_treated | is_always_treated


def bounded(is_treated: np.ndarray, propensities: np.ndarray) -> np.ndarray:
    """Kept off 0 and 1, so that no few rows decide a small table.

    The bound is Gruber and others' (2022), and fades as the rows grow.
    """
    count = len(is_treated)
    share = float(is_treated.mean())
    bound = 5 / np.sqrt(count) / np.log(count)
    low = min(bound, share / 4)
    high = 1 - min(bound, (1 - share) / 4)
    return np.asarray(propensities.clip(low, high))


def weights(is_treated: np.ndarray, propensities: np.ndarray) -> np.ndarray:
    """By row and arm: the inverse chance of the arm that it is in. Each arm's mean is 1 (Hájek)."""
    chances = bounded(is_treated, propensities)
    inverse = np.column_stack([~is_treated / (1 - chances), is_treated / chances])
    return np.asarray(inverse / inverse.mean(axis=0))


def balance(cases: Cases, arm_weights: np.ndarray) -> pd.DataFrame:
    """Each covariate's standardised difference, `before` and `after` weighting; worst first."""
    signed_weights = arm_weights[:, 1] - arm_weights[:, 0]
    rows = []
    for name in cases.covariates:
        x = cases.coded(name).astype(float)
        before, after = _largest_differences(x, cases.is_treated, signed_weights)
        rows.append((name, before, after))
    table = pd.DataFrame(rows, columns=["covariate", "before", "after"])
    return table.sort_values("before", ascending=False, ignore_index=True)


def _largest_differences(
    x: np.ndarray, is_treated: np.ndarray, signed_weights: np.ndarray
) -> tuple[float, float]:
    """Among one covariate's inputs `x`, without the weights and with them."""
    treated = x[is_treated]
    untreated = x[~is_treated]
    pooled_variance = (treated.var(axis=0) + untreated.var(axis=0)) / 2
    sd = np.sqrt(pooled_variance).clip(0.05)
    plain = treated.mean(axis=0) - untreated.mean(axis=0)
    weighted = signed_weights @ x / len(x)
    return np.abs(plain / sd).max(), np.abs(weighted / sd).max()


def is_uneven(table: pd.DataFrame, arm_weights: np.ndarray) -> pd.Series:
    """By row of `balance`, whether the arms differ beyond what chance gives with such weights."""
    noise = np.sqrt(np.sum(arm_weights**2)) / len(arm_weights)
    return table.after > max(UNEVEN, 3.5 * noise)
