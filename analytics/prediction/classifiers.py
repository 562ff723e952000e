"""Trains a classifier, judges it on rows that it never saw, and says when to rebuild it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import times, title, usable_date_column
from analytics.omissions import left_out, reading_notes
from analytics.prediction.drift import SEVERE, drift
from analytics.prediction.learners import encoded, examples, learner
from analytics.sources import as_frame

TEST_SHARE = 0.3
PERIODS = 8
WORSE = 0.05
"""A fall in AUC that matters."""


@dataclass(frozen=True)
class Assessment:
    """`cutoffs` has, for each, the confusion matrix, `gain` (recall), `false_alarms`, `precision` and `lift`."""

    auc: float
    auc_se: float
    ks: float
    base_rate: float
    cutoffs: pd.DataFrame = field(repr=False)

    @property
    def best(self) -> pd.Series:
        """The cut-off that parts the classes most."""
        return self.cutoffs.iloc[(self.cutoffs.gain - self.cutoffs.false_alarms).argmax()]


def assess(actual: Any, scores: Any) -> Assessment:
    """`actual` is 0 or 1. A row is flagged if its score is at or above the cut-off."""
    from sklearn import metrics

    yes, no = int(np.sum(actual)), int(len(actual) - np.sum(actual))
    if not (yes and no):
        raise twin.InputError("The rows to judge on have only one class.")
    alarms, gain, cutoffs = (
        each[1:] for each in metrics.roc_curve(actual, scores, drop_intermediate=False)
    )
    hits, false = (gain * yes).round().astype(int), (alarms * no).round().astype(int)
    table = pd.DataFrame(
        {
            "cutoff": cutoffs,
            "flagged": (hits + false) / (yes + no),
            "gain": gain,
            "false_alarms": alarms,
        }
        | {
            "precision": hits / (hits + false),
            "lift": gain * (yes + no) / (hits + false),
            "accuracy": (hits + no - false) / (yes + no),
        }
        | {"true_yes": hits, "false_yes": false, "false_no": yes - hits, "true_no": no - false}
    )
    shown = np.append(
        table.flagged.searchsorted(np.arange(1, 101) / 100 - 1e-12), (gain - alarms).argmax()
    )
    auc = float(metrics.roc_auc_score(actual, scores))
    # Hanley and McNeil's.
    variance = (
        auc * (1 - auc)
        + (yes - 1) * (auc / (2 - auc) - auc**2)
        + (no - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    )
    table = table.iloc[np.unique(shown)].reset_index(drop=True)
    return Assessment(
        auc,
        float(np.sqrt(max(variance, 0) / yes / no)),
        float((gain - alarms).max()),
        yes / (yes + no),
        table,
    )


def partition(
    target: pd.Series,
    groups: pd.Series | None = None,
    stamps: pd.Series | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Which rows are for testing: whole `groups`; or else the latest; or else a like share of each class."""
    from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit

    if groups is None and stamps is not None:
        return np.asarray(stamps > stamps.quantile(1 - TEST_SHARE, interpolation="lower"))
    if (target.value_counts().min() if groups is None else groups.nunique()) < 2:
        raise twin.InputError(
            "There is too little to split: each class needs two rows, and there must be two groups."
        )
    splitter = (StratifiedShuffleSplit if groups is None else GroupShuffleSplit)(
        1, test_size=TEST_SHARE, random_state=abs(seed)
    )
    labels = None if groups is None else pd.factorize(groups, use_na_sentinel=False)[0]
    return np.isin(np.arange(len(target)), next(splitter.split(target, target, labels))[1])


@dataclass(frozen=True)
class Classification:
    """`test` judges the rows held out; `balance` is their drift from the others, the target's too.

    With a time, `periods` has the held-out rows' accuracy and drift over it, and `rebuild` any reason to.
    """

    target: str
    test: Assessment
    balance: pd.DataFrame
    periods: pd.DataFrame
    rebuild: str
    estimator: Any = field(repr=False)
    notes: Sequence[str] = ()

    @property
    def fairness(self) -> str:
        uneven = ", ".join(self.balance.input[self.balance.drift != "none"][:5])
        return f"The rows tested on {f'differ from the others in {uneven}' if uneven else 'are like the others'}."

    @property
    def advice(self) -> str:
        return (
            f"Rebuild it. {self.rebuild}" if self.rebuild else "There is no reason to rebuild it."
        )

    @property
    def headline(self) -> str:
        test = self.test
        return (
            f"On rows that it never saw, it catches {test.best.gain:.0%} of {self.target} by flagging "
            f"{test.best.flagged:.0%} (AUC {test.auc:.3f} ± {2 * test.auc_se:.3f})."
        )


def _over_time(
    inputs: pd.DataFrame,
    truth: pd.Series,
    scores: np.ndarray,
    stamps: pd.Series,
    is_test: np.ndarray,
) -> pd.DataFrame:
    """Drift is from the training rows of the same time, if there are any, and else from all."""
    rows, test, truth, when = [], inputs[is_test], truth[is_test], stamps[is_test]
    cutoff = assess(truth, scores).best.cutoff
    period = (when.rank(method="min") - 1) * int(np.clip(len(test) // 200, 1, PERIODS)) // len(test)
    for own in (np.asarray(period == each) for each in np.unique(period)):
        is_coeval = ~is_test & stamps.between(when[own].min(), when[own].max())
        worst = drift(
            inputs[is_coeval if is_coeval.sum() >= own.sum() else ~is_test], test[own]
        ).iloc[0]
        judged = assess(truth[own], scores[own]) if truth[own].nunique() > 1 else None
        figures = {
            "auc": judged.auc if judged else np.nan,
            "auc_se": judged.auc_se if judged else np.nan,
        }
        figures |= {
            "accuracy": ((scores[own] >= cutoff) == truth[own]).mean(),
            "base_rate": truth[own].mean(),
        }
        rows.append(
            {
                "time": when[own].min(),
                "rows": own.sum(),
                **figures,
                "input": worst.input,
                "psi": worst.psi,
            }
        )
    return pd.DataFrame(rows)


def _reason_to_rebuild(periods: pd.DataFrame, usual: float) -> str:
    """The last two periods must agree, since one may be luck."""
    last = periods[-2:]
    if ((usual - last.auc) > np.maximum(WORSE, 2 * last.auc_se)).all():
        return f"Its AUC has fallen from {usual:.2f} to {last.auc.iloc[-1]:.2f}."
    if (last.psi > SEVERE).all():
        return f"{last.input.iloc[-1]} has drifted far from the rows that it learnt from (PSI {last.psi.iloc[-1]:.2f})."
    return ""


def classify(
    source: twin.TableSource,
    target: str,
    model: Any = "boosting",
    *,
    time: str | None = None,
    group: str | None = None,
    seed: int = 0,
) -> Classification:
    """Predicts a column of yes and no. `model` is one of LEARNERS, or any scikit-learn classifier.

    `time` is by default the column of dates, since a model that is tested among the rows it learnt from looks too good.
    """
    from sklearn.base import clone

    frame = as_frame(source, [target])
    time = time or usable_date_column(frame)
    reserved = [title(frame, name) for name in (time, group) if name]
    inputs, truth = examples(frame, target, reserved)
    if time:
        is_dated = times(frame, time).notna()[truth.index]
        inputs, truth = inputs[is_dated], truth[is_dated]
    reason = f"for blanks in the target or {time}" if time else "for blanks in the target"
    notes = reading_notes(frame) + left_out(len(frame) - len(truth), len(frame), reason)
    if not truth.isin([0, 1]).all():
        raise twin.InputError(f"{truth.name} must be yes or no, or 0 or 1.")
    frame, x = frame.loc[truth.index], encoded(inputs)
    stamps, groups = (
        times(frame, time) if time else None,
        frame[title(frame, group)] if group else None,
    )
    is_test = partition(truth, groups, stamps, seed)
    if truth[~is_test].value_counts().reindex([0, 1], fill_value=0).min() < 5 or not is_test.any():
        raise twin.InputError(
            "The rows to train on need five of each class, and some must be left to test on."
        )

    if stamps is not None and groups is None and truth[is_test].nunique() < 2:
        raise twin.InputError(
            f"The latest rows by {time} have only one class, so they can't test it. "
            "Test on whole groups instead, or leave that column out of the table."
        )

    def trained(rows: np.ndarray) -> Any:
        # Boosting can't bin a column that is all blank.
        filled = np.where(np.isnan(x[rows]).all(axis=0), 0, x[rows])
        return clone(learner(model, True)).fit(filled, truth[rows])

    estimator = trained(~is_test)
    scores, whole = (
        estimator.predict_proba(x[is_test])[:, 1],
        inputs.assign(**{str(truth.name): truth}),
    )
    test, periods, rebuild = assess(truth[is_test], scores), pd.DataFrame(), ""
    if stamps is not None:
        periods = _over_time(inputs, truth, scores, stamps, is_test)
        usual = periods.auc.median()
        if groups is None:
            # How good it was in its own time.
            past = np.flatnonzero(~is_test)
            is_held = partition(truth.iloc[past], seed=seed)
            then = trained(np.isin(np.arange(len(x)), past[~is_held])).predict_proba(
                x[past[is_held]]
            )[:, 1]
            usual = assess(truth.iloc[past[is_held]], then).auc
        rebuild = _reason_to_rebuild(periods, usual)
    balance = drift(whole[~is_test], whole[is_test])
    return Classification(str(truth.name), test, balance, periods, rebuild, estimator, notes)
