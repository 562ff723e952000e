"""Trains a classifier, judges it on rows that it never saw, and says when to rebuild it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import times, title, usable_date_column
from analytics.omissions import left_out, reading_notes
from analytics.prediction.assessment import Assessment, assess
from analytics.prediction.drift import SEVERE, drift
from analytics.prediction.learners import encoded, examples, learner
from analytics.sources import as_frame

TEST_SHARE = 0.3
MOST_PERIODS = 8
PERIOD_ROWS = 200
"""At least."""
WORSE = 0.05
"""A fall in AUC that matters."""


def partition(
    target: pd.Series,
    groups: pd.Series | None = None,
    stamps: pd.Series | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Holds 30% of the rows out for testing. By default, it takes a like share of each class.

    Args:
        target: By row, its class.
        groups: By row, its group. If given, whole groups are held out.
        stamps: By row, its time. If given without groups, the latest rows are held out.
        seed: Chooses the rows or the groups.

    Returns:
        By row, whether it is for testing.

    Raises:
        InputError: If a class has only one row, or there is only one group.
    """
    from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit

    if groups is not None:
        kind = GroupShuffleSplit
        fewest = groups.nunique()
        codes, _ = pd.factorize(groups, use_na_sentinel=False)
    elif stamps is not None:
        last_learnt = stamps.quantile(1 - TEST_SHARE, interpolation="lower")
        return np.asarray(stamps > last_learnt)
    else:
        kind = StratifiedShuffleSplit
        fewest = target.value_counts().min()
        codes = None
    if fewest < 2:
        raise twin.InputError(
            "There is too little to split: each class needs two rows, and there must be two groups."
        )
    splitter = kind(1, test_size=TEST_SHARE, random_state=abs(seed))
    _, tested = next(splitter.split(target, target, codes))
    return np.isin(np.arange(len(target)), tested)


@dataclass(frozen=True)
class Classification:
    """A trained classifier and how good it is, from `classify`.

    Attributes:
        target: What it predicts.
        test: How it does on the rows held out: `auc`, `auc_se`, `ks`, `base_rate` and `cutoffs`,
            as `assess` gives them.
        balance: The `drift` of those rows from the others, in each input and in the target.
        periods: With a time, the held-out rows in up to eight periods: each one's first `time`,
            `rows`, `auc`, `auc_se`, `accuracy` and `base_rate`, and the `input` that has drifted
            most, with its `psi`.
        rebuild: A reason to rebuild it, or "".
        estimator: scikit-learn's, fitted to the other rows, with text as one-hot columns.
        notes: Warnings, such as of rows that are left out.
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
        """Whether the rows tested on are like the others, in a sentence."""
        has_drifted = self.balance.drift != "none"
        if not has_drifted.any():
            return "The rows tested on are like the others."
        names = ", ".join(self.balance.input[has_drifted][:5])
        return f"The rows tested on differ from the others in {names}."

    @property
    def advice(self) -> str:
        """Whether to rebuild it, and why."""
        if self.rebuild:
            return f"Rebuild it. {self.rebuild}"
        return "There is no reason to rebuild it."

    @property
    def headline(self) -> str:
        """What it catches at its best cut-off, and its AUC, in a sentence."""
        test = self.test
        return (
            f"On rows that it never saw, it catches {test.best.gain:.0%} of {self.target} "
            f"by flagging {test.best.flagged:.0%} (AUC {test.auc:.3f} ± {2 * test.auc_se:.3f})."
        )


def classify(
    source: twin.TableSource,
    target: str,
    model: object = "boosting",
    *,
    time: str | None = None,
    group: str | None = None,
    seed: int = 0,
) -> Classification:
    """Trains a classifier of yes and no, and judges it on 30% of the rows that it never saw.

    Args:
        source: A file or a DataFrame.
        target: The column to predict from all others, or a formula of plain columns such as
            `late ~ mode + weight`. Of two labels other than yes and no, the rarer is predicted.
        model: `boosting`, `tree`, `linear`, or any scikit-learn classifier.
        time: The column by which the latest rows are tested on. By default it is the dates, since
            a model that is tested among the rows it learnt from looks too good.
        group: A column whose values are held out whole, in place of the latest rows.
        seed: Chooses the rows or groups that are held out.

    Returns:
        The classifier, its scores, their course over time, and whether to rebuild it.

    Raises:
        InputError: If the target isn't yes and no, or a class has too few rows.
    """
    frame = as_frame(source, [target])
    time = time or usable_date_column(frame)
    inputs, truth, notes = _dated_examples(frame, target, time, group)
    frame = frame.loc[truth.index]
    stamps = times(frame, time) if time else None
    groups = frame[title(frame, group)] if group else None
    is_test = partition(truth, groups, stamps, seed)
    _check_partition(truth, is_test, latest_by=None if group else time)

    x = encoded(inputs)
    estimator, scores = _fit_and_score(model, x, truth, is_test)
    test = assess(truth[is_test], scores)
    periods = pd.DataFrame()
    rebuild = ""
    if stamps is not None:
        periods = _over_time(inputs, truth, stamps, is_test, scores, test.best.cutoff)
        usual_auc = periods.auc.median()
        if not group:
            usual_auc = _auc_in_its_own_time(model, x[~is_test], truth[~is_test], seed)
        rebuild = _reason_to_rebuild(periods, usual_auc)
    name = str(truth.name)
    whole = inputs.assign(**{name: truth})
    balance = drift(whole[~is_test], whole[is_test])
    return Classification(name, test, balance, periods, rebuild, estimator, notes)


def _dated_examples(
    frame: pd.DataFrame, target: str, time: str | None, group: str | None
) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    """The inputs and classes of the rows with a target and any time, and notes on the rest."""
    reserved = [title(frame, name) for name in (time, group) if name]
    inputs, truth = examples(frame, target, reserved)
    reason = "for blanks in the target"
    if time:
        is_dated = times(frame, time).notna()[truth.index]
        inputs = inputs[is_dated]
        truth = truth[is_dated]
        reason += f" or {time}"
    notes = reading_notes(frame)
    notes += left_out(len(frame) - len(truth), len(frame), reason)
    if not truth.isin([0, 1]).all():
        raise twin.InputError(f"{truth.name} must be yes or no, or 0 or 1.")
    return inputs, truth, notes


def _check_partition(truth: pd.Series, is_test: np.ndarray, latest_by: str | None) -> None:
    learnt = truth[~is_test].value_counts().reindex([0, 1], fill_value=0)
    if learnt.min() < 5 or not is_test.any():
        raise twin.InputError(
            "The rows to train on need five of each class, and some must be left to test on."
        )
    if latest_by and truth[is_test].nunique() < 2:
        raise twin.InputError(
            f"The latest rows by {latest_by} have only one class, so they can't test it. "
            "Test on whole groups instead, or leave that column out of the table."
        )


def _fit_and_score(
    model: object, x: np.ndarray, truth: pd.Series, is_test: np.ndarray
) -> tuple[Any, np.ndarray]:
    """An estimator fitted to the other rows, and its chance of yes for each row to test."""
    from sklearn.base import clone

    learnt = x[~is_test]
    # Boosting can't bin a column that is all blank.
    is_empty = np.isnan(learnt).all(axis=0)
    learnt = np.where(is_empty, 0, learnt)
    estimator = clone(learner(model, is_binary=True)).fit(learnt, truth[~is_test])
    return estimator, estimator.predict_proba(x[is_test])[:, 1]


def _auc_in_its_own_time(model: object, x: np.ndarray, truth: pd.Series, seed: int) -> float:
    """That of a second fit, tested on a random part of the past."""
    is_test = partition(truth, seed=seed)
    _, scores = _fit_and_score(model, x, truth, is_test)
    return assess(truth[is_test], scores).auc


def _periods(stamps: pd.Series) -> np.ndarray:
    """By row, one of some periods of about equal counts. Rows of one time stay together."""
    count = int(np.clip(len(stamps) // PERIOD_ROWS, 1, MOST_PERIODS))
    earlier_rows = stamps.rank(method="min") - 1
    return np.asarray(earlier_rows * count // len(stamps))


def _over_time(
    inputs: pd.DataFrame,
    truth: pd.Series,
    stamps: pd.Series,
    is_test: np.ndarray,
    scores: np.ndarray,
    cutoff: float,
) -> pd.DataFrame:
    """Drift is from the training rows of the same time, if there are enough, and else from all."""
    tested = np.flatnonzero(is_test)
    period_of_row = _periods(stamps[is_test])
    table = []
    for period in np.unique(period_of_row):
        is_within = period_of_row == period
        rows = tested[is_within]
        when = stamps.iloc[rows]
        is_reference = ~is_test & stamps.between(when.min(), when.max())
        if is_reference.sum() < len(rows):
            is_reference = ~is_test
        worst = drift(inputs[is_reference], inputs.iloc[rows]).iloc[0]
        table.append(
            {
                "time": when.min(),
                "rows": len(rows),
                **_performance(truth.iloc[rows], scores[is_within], cutoff),
                "input": worst.input,
                "psi": worst.psi,
            }
        )
    return pd.DataFrame(table)


def _performance(truth: pd.Series, scores: np.ndarray, cutoff: float) -> dict[str, float]:
    judged = assess(truth, scores) if truth.nunique() > 1 else None
    is_right = (scores >= cutoff) == truth
    return {
        "auc": judged.auc if judged else np.nan,
        "auc_se": judged.auc_se if judged else np.nan,
        "accuracy": is_right.mean(),
        "base_rate": truth.mean(),
    }


def _reason_to_rebuild(periods: pd.DataFrame, usual_auc: float) -> str:
    """The last two periods must agree, since one may be luck."""
    recent = periods[-2:]
    last = recent.iloc[-1]
    has_fallen = usual_auc - recent.auc > np.maximum(WORSE, 2 * recent.auc_se)
    if has_fallen.all():
        return f"Its AUC has fallen from {usual_auc:.2f} to {last.auc:.2f}."
    has_drifted = recent.psi > SEVERE
    if has_drifted.all():
        return (
            f"{last.input} has drifted far from the rows that it learnt from (PSI {last.psi:.2f})."
        )
    return ""
