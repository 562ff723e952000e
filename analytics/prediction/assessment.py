"""How well scores rank yes above no: the ROC curve, and what follows from it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import twin


@dataclass(frozen=True)
class Assessment:
    """A classifier's scores, held against what happened.

    Attributes:
        auc: The area under the ROC curve: the chance that a yes outscores a no.
        auc_se: Its standard error.
        ks: Kolmogorov and Smirnov's statistic: the most by which `gain` passes `false_alarms`.
        base_rate: The share of rows that are yes.
        cutoffs: For each per cent of rows and for the best `cutoff`: the share `flagged`, `gain`
            (recall), `false_alarms`, `precision`, `lift`, `accuracy`, and the confusion matrix as
            `true_yes`, `false_yes`, `false_no` and `true_no`.
    """

    auc: float
    auc_se: float
    ks: float
    base_rate: float
    cutoffs: pd.DataFrame = field(repr=False)

    @property
    def best(self) -> pd.Series:
        """The row of `cutoffs` that parts the classes most, by Youden's J."""
        return self.cutoffs.iloc[_youden(self.cutoffs).argmax()]


def assess(actual: ArrayLike, scores: ArrayLike) -> Assessment:
    """Judges any classifier's scores.

    Args:
        actual: By row, 0 or 1.
        scores: By row, higher where 1 is likelier. A row is flagged at or above a cut-off.

    Returns:
        The AUC, KS, and a table by cut-off.

    Raises:
        InputError: If all rows are of one class.
    """
    from sklearn import metrics

    classes = np.asarray(actual)
    yes = int(classes.sum())
    no = len(classes) - yes
    if not (yes and no):
        raise twin.InputError("The rows to judge on have only one class.")
    table = _all_cutoffs(actual, scores, yes, no)
    youden = _youden(table)
    percents = np.arange(1, 101) / 100 - 1e-12
    shown = np.append(table.flagged.searchsorted(percents), youden.argmax())
    auc = float(metrics.roc_auc_score(actual, scores))
    return Assessment(
        auc=auc,
        auc_se=_auc_error(auc, yes, no),
        ks=float(youden.max()),
        base_rate=yes / (yes + no),
        cutoffs=table.iloc[np.unique(shown)].reset_index(drop=True),
    )


def _youden(cutoffs: pd.DataFrame) -> pd.Series:
    return cutoffs.gain - cutoffs.false_alarms


def _all_cutoffs(actual: ArrayLike, scores: ArrayLike, yes: int, no: int) -> pd.DataFrame:
    from sklearn import metrics

    curve = metrics.roc_curve(actual, scores, drop_intermediate=False)
    # The curve's first point flags nothing.
    false_alarms, gain, cutoffs = (each[1:] for each in curve)
    true_yes = np.round(gain * yes).astype(int)
    false_yes = np.round(false_alarms * no).astype(int)
    true_no = no - false_yes
    flagged = true_yes + false_yes
    total = yes + no
    return pd.DataFrame(
        {
            "cutoff": cutoffs,
            "flagged": flagged / total,
            "gain": gain,
            "false_alarms": false_alarms,
            "precision": true_yes / flagged,
            "lift": gain * total / flagged,
            "accuracy": (true_yes + true_no) / total,
            "true_yes": true_yes,
            "false_yes": false_yes,
            "false_no": yes - true_yes,
            "true_no": true_no,
        }
    )


def _auc_error(auc: float, yes: int, no: int) -> float:
    """Hanley and McNeil's, from the chances that a yes outscores a no in two pairs at once."""
    two_yes = auc / (2 - auc)
    two_no = 2 * auc**2 / (1 + auc)
    variance = auc * (1 - auc)
    variance += (yes - 1) * (two_yes - auc**2)
    variance += (no - 1) * (two_no - auc**2)
    return float(np.sqrt(max(variance, 0) / yes / no))
