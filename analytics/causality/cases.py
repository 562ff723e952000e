"""From a table to the outcome, the treatment and the covariates of each usable row."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

import twin
from analytics.frames import groups, is_flag, is_number, labels, numbers, title
from analytics.neural.coding import MOST_LEVELS, Coding, is_text
from analytics.omissions import left_out, reading_notes
from analytics.prediction.learners import names_rows
from twin import toolkit

LEAST_IN_ARM = 20
LEAST_CLUSTERS = 10


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows that an effect is estimated from.

    Attributes:
        outcome: Its column, with the label that counts as 1 if it has two.
        treatment: Its column, likewise.
        covariates: The columns to adjust for.
        cluster: The column whose rows may move together, if any.
        rows: The usable rows, with every column.
        y: By row, the outcome.
        is_treated: By row, its arm.
        notes: Warnings, such as of rows that are left out.
        table_rows: How many rows the table had in all.
    """

    outcome: str
    treatment: str
    covariates: list[str]
    cluster: str | None
    rows: pd.DataFrame = field(repr=False)
    y: np.ndarray = field(repr=False)
    is_treated: np.ndarray = field(repr=False)
    notes: tuple[str, ...]
    table_rows: int

    def __post_init__(self) -> None:
        self._check_arm("treated", self.is_treated)
        self._check_arm("untreated", ~self.is_treated)

    def _check_arm(self, arm: str, is_in_arm: np.ndarray) -> None:
        count = is_in_arm.sum()
        if count < LEAST_IN_ARM:
            raise twin.InputError(
                f"{count} usable rows are {arm}. It takes {LEAST_IN_ARM} or more of each kind."
            )
        if len(np.unique(self.clusters[is_in_arm])) < LEAST_CLUSTERS:
            raise twin.InputError(
                f"The {arm} rows must come from ten or more values of {self.cluster}."
            )

    @property
    def clusters(self) -> np.ndarray:
        """By row, the number of its cluster. Without any, each row is its own."""
        return groups(self.rows, self.cluster)

    @property
    def units(self) -> np.ndarray:
        """What a fold keeps whole. A cluster that is adjusted for must be seen in every fold."""
        if self.cluster in self.covariates:
            return groups(self.rows, None)
        return self.clusters

    def coded(self, name: str) -> np.ndarray:
        """A covariate as a learner's inputs, by row and input."""
        column = self.rows[name]
        most_labels = max(12, min(len(column) / 100, MOST_LEVELS))
        if is_text(column) and column.nunique() > most_labels:
            return self._treated_shares(column)
        return Coding.of(self.rows, name)(self.rows)

    def _treated_shares(self, column: pd.Series) -> np.ndarray:
        """Each label's treated share and its log odds (after Arkhangelsky and Imbens).

        They stand for the label, since no learner can tell many thin labels apart.
        """
        codes, _ = pd.factorize(column, use_na_sentinel=False)
        by_label = np.bincount(codes, self.is_treated) / np.bincount(codes)
        shares = by_label[codes].clip(0.002, 0.998)
        log_odds = np.log(shares / (1 - shares))
        return np.column_stack([4 * shares - 2, log_odds])

    @property
    def x(self) -> np.ndarray:
        """All covariates, by row and input. Without any, there is one input of zeros."""
        if not self.covariates:
            return np.zeros((len(self.y), 1))
        return np.hstack([self.coded(name) for name in self.covariates])

    @property
    def x_with_tails(self) -> np.ndarray:
        """`x`, and each long-tailed number as it is, so that a linear model can be linear in it."""
        inputs = [self.x]
        for name in self.covariates:
            if Coding.of(self.rows, name).knee:
                values = pd.Series(numbers(self.rows, name))
                scores = (values - values.mean()) / values.std()
                inputs.append(scores.fillna(0))
        return np.column_stack(inputs)

    def only(self, is_kept: np.ndarray, notes: Sequence[str] = ()) -> "Cases":
        """With some of the rows, and further `notes`."""
        return replace(
            self,
            rows=self.rows[is_kept],
            y=self.y[is_kept],
            is_treated=self.is_treated[is_kept],
            notes=(*self.notes, *notes),
        )


def read_cases(
    frame: pd.DataFrame,
    outcome: str,
    treatment: str,
    covariates: Sequence[str] | None,
    treated: str | None = None,
    cluster: str | None = None,
    reserved: Sequence[str] = (),
) -> Cases:
    """Reads the columns of `frame` that `causal` was given."""
    outcome = title(frame, outcome)
    treatment = title(frame, treatment)
    cluster = cluster and title(frame, cluster)
    taken = [outcome, treatment]
    taken += [title(frame, name) for name in reserved]
    notes = reading_notes(frame)
    if len(frame) < 2 * LEAST_IN_ARM:
        raise twin.InputError(
            f"There are {len(frame)} rows. "
            f"It takes {LEAST_IN_ARM} treated ones, and as many others."
        )
    arms, treatment_label = _binary(frame, treatment, treated)
    if covariates is None:
        covariates = _other_columns(frame, [*taken, cluster], notes)
        if cluster and _hold_both_arms(groups(frame, cluster), arms):
            covariates.append(cluster)
    covariates = _distinct_titles(frame, covariates, taken)
    y, outcome_label = _outcome(frame, outcome)
    is_usable = np.isfinite(y + arms)
    reason = f"for blanks in {outcome} or {treatment}"
    notes += left_out(int(np.sum(~is_usable)), len(frame), reason)
    return Cases(
        outcome=outcome_label,
        treatment=treatment_label,
        covariates=covariates,
        cluster=cluster,
        rows=frame[is_usable],
        y=y[is_usable],
        is_treated=arms[is_usable] == 1,
        notes=tuple(notes),
        table_rows=len(frame),
    )


def _other_columns(frame: pd.DataFrame, taken: list[str | None], notes: list[str]) -> list[str]:
    """Those that vary, and do more than name the rows."""
    free = [name for name in frame if name not in taken]
    varying = [name for name in free if frame[name].nunique(dropna=False) > 1]
    identifiers = [name for name in varying if names_rows(frame[name])]
    if identifiers:
        notes.append(
            f"Not adjusted for {', '.join(identifiers)}, which only names or numbers the rows."
        )
    return [name for name in varying if name not in identifiers]


def _hold_both_arms(clusters: np.ndarray, arms: np.ndarray) -> bool:
    """Whether nearly all rows are in a cluster that does."""
    spread = pd.Series(arms).groupby(clusters).transform("std")
    return bool(np.mean(spread > 0) > 0.9)


def _distinct_titles(frame: pd.DataFrame, covariates: Sequence[str], taken: list[str]) -> list[str]:
    names = [covariates] if isinstance(covariates, str) else covariates
    titles = list(dict.fromkeys(title(frame, name) for name in names))
    all_roles = taken + titles
    for name in taken:
        if all_roles.count(name) > 1:
            raise twin.InputError(f"{name} is named for two roles. Give each column one.")
    return titles


def _outcome(frame: pd.DataFrame, name: str) -> tuple[np.ndarray, str]:
    column = frame[name]
    if not is_number(column) and column.nunique() == 2:
        return _binary(frame, name, None)
    return numbers(frame, name), name


def _binary(frame: pd.DataFrame, name: str, chosen: str | None) -> tuple[np.ndarray, str]:
    """By row 1, 0 or NaN; and what 1 means.

    Unless a value is `chosen`, 1 is yes, the larger number or the rarer label.
    """
    column = frame[name]
    is_known = column.notna()
    written = labels(column).str.strip().where(is_known)
    words = written.str.lower()
    counts = words.value_counts().sort_index()
    if chosen is not None:
        one = _given_choice(name, chosen, counts)
    elif is_flag(counts.index) or _is_zero_or_one(column):
        return numbers(frame, name), name
    else:
        one = _usual_choice(column, counts)
    is_one = words == one
    values = is_one.astype(float).where(is_known)
    label = written[is_one].iloc[0]
    return values.to_numpy(), f"{name} = {label}"


def _given_choice(name: str, chosen: str, counts: pd.Series) -> str:
    if isinstance(chosen, bool):
        chosen = str(int(chosen))
    word = str(chosen).strip().lower()
    if word not in counts:
        advice = toolkit.advise(word, counts.index[:40])
        raise twin.InputError(f"{name} is never {chosen!r}. {advice}")
    return word


def _is_zero_or_one(column: pd.Series) -> bool:
    return is_number(column) and bool(column.dropna().isin([0, 1]).all())


def _usual_choice(column: pd.Series, counts: pd.Series) -> str:
    """Of two values: the larger number, or the rarer label that doesn't say it is untreated."""
    if len(counts) != 2:
        raise twin.InputError(
            f"{column.name} has {len(counts):,} different values. "
            f"It needs two, or {toolkit.option('treated')} to name one."
        )
    if is_number(column):
        return str(labels(column)[column.idxmax()])
    return str(counts.drop(["control", "untreated"], errors="ignore").idxmin())
