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


@dataclass(frozen=True, eq=False)
class Cases:
    """`rows` has every column, and `covariates` names those to adjust for. The table had `table_rows` in all."""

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
        for arm, own in (("treated", self.is_treated), ("untreated", ~self.is_treated)):
            if own.sum() < LEAST_IN_ARM:
                raise twin.InputError(
                    f"{own.sum()} usable rows are {arm}. It takes {LEAST_IN_ARM} or more of each kind."
                )
            if len(np.unique(self.clusters[own])) < 10:
                raise twin.InputError(
                    f"The {arm} rows must come from ten or more values of {self.cluster}."
                )

    @property
    def clusters(self) -> np.ndarray:
        return groups(self.rows, self.cluster)

    @property
    def units(self) -> np.ndarray:
        """What a fold keeps whole. A cluster that is adjusted for must be seen in every fold."""
        return groups(self.rows, None if self.cluster in self.covariates else self.cluster)

    def coded(self, name: str) -> np.ndarray:
        """No learner can tell many thin labels apart. Each one's treated share stands for it (Arkhangelsky, Imbens)."""
        column = self.rows[name]
        if is_text(column) and column.nunique() > max(12, min(len(column) / 100, MOST_LEVELS)):
            codes = pd.factorize(column, use_na_sentinel=False)[0]
            shares = (np.bincount(codes, self.is_treated) / np.bincount(codes))[codes].clip(
                0.002, 0.998
            )
            return np.column_stack([4 * shares - 2, np.log(shares / (1 - shares))])
        return Coding.of(self.rows, name)(self.rows)

    @property
    def x(self) -> np.ndarray:
        return np.hstack(
            [self.coded(name) for name in self.covariates] or [np.zeros((len(self.y), 1))]
        )

    @property
    def x_with_tails(self) -> np.ndarray:
        """Also each long-tailed number as it is, or a linear model would miss an outcome that is linear in it."""
        tailed = (name for name in self.covariates if Coding.of(self.rows, name).knee)
        plain = (pd.Series(numbers(self.rows, name)) for name in tailed)
        return np.column_stack(
            [self.x, *(((each - each.mean()) / each.std()).fillna(0) for each in plain)]
        )

    def only(self, kept: np.ndarray, notes: Sequence[str] = ()) -> "Cases":
        return replace(
            self,
            rows=self.rows[kept],
            y=self.y[kept],
            is_treated=self.is_treated[kept],
            notes=(*self.notes, *notes),
        )


def _two_ways(frame: pd.DataFrame, name: str, chosen: str | None) -> tuple[np.ndarray, str]:
    """1, 0 or NaN, and what 1 means. Unless one is `chosen`, it is yes, the larger number or the rarer label."""
    column = frame[name]
    chosen = str(int(chosen)) if isinstance(chosen, bool) else chosen
    words = labels(column).str.strip().where(column.notna())
    counts = words.str.lower().value_counts().sort_index()
    if chosen is None and (
        is_flag(counts.index) or (is_number(column) and column.dropna().isin([0, 1]).all())
    ):
        return numbers(frame, name), name
    if chosen is None and len(counts) != 2:
        raise twin.InputError(
            f"{name} has {len(counts):,} different values. "
            f"It needs two, or {toolkit.option('treated')} to name one."
        )
    one = (
        str(chosen).strip().lower()
        if chosen is not None
        else labels(column)[column.idxmax()]
        if is_number(column)
        else counts.drop(["control", "untreated"], errors="ignore").idxmin()
    )
    if one not in counts:
        raise twin.InputError(
            f"{name} is never {chosen!r}. {toolkit.advise(one, counts.index[:40])}"
        )
    is_one = words.str.lower() == one
    return is_one.astype(float).where(
        column.notna()
    ).to_numpy(), f"{name} = {words[is_one].iloc[0]}"


def read_cases(
    frame: pd.DataFrame,
    outcome: str,
    treatment: str,
    covariates: Sequence[str] | None,
    treated: str | None = None,
    cluster: str | None = None,
    reserved: Sequence[str] = (),
) -> Cases:
    """Without `covariates`, they are all other columns but the `reserved`, and those that merely name the rows.

    The cluster is among them if nearly all clusters hold both arms.
    """
    outcome, treatment, cluster = (
        title(frame, outcome),
        title(frame, treatment),
        cluster and title(frame, cluster),
    )
    taken = [outcome, treatment, *(title(frame, name) for name in reserved)]
    notes = reading_notes(frame)
    if len(frame) < 2 * LEAST_IN_ARM:
        raise twin.InputError(
            f"There are {len(frame)} rows. It takes {LEAST_IN_ARM} treated ones, and as many others."
        )
    doses, meaning = _two_ways(frame, treatment, treated)
    if covariates is None:
        others = [
            name
            for name in frame
            if name not in (*taken, cluster) and frame[name].nunique(dropna=False) > 1
        ]
        if names := [name for name in others if names_rows(frame[name])]:
            notes.append(
                f"Not adjusted for {', '.join(names)}, which only names or numbers the rows."
            )
        covariates = [name for name in others if name not in names]
        if (
            cluster
            and (pd.Series(doses).groupby(groups(frame, cluster)).transform("std") > 0).mean() > 0.9
        ):
            covariates.append(cluster)
    covariates = [covariates] if isinstance(covariates, str) else covariates
    chosen = list(dict.fromkeys(title(frame, name) for name in covariates))
    if twice := [name for name in taken if [*taken, *chosen].count(name) > 1]:
        raise twin.InputError(f"{twice[0]} is named for two roles. Give each column one.")
    is_two_way = not is_number(frame[outcome]) and frame[outcome].nunique() == 2
    y, outcome = (
        _two_ways(frame, outcome, None) if is_two_way else (numbers(frame, outcome), outcome)
    )
    kept = np.isfinite(y + doses)
    notes += left_out(int((~kept).sum()), len(frame), f"for blanks in {taken[0]} or {treatment}")
    return Cases(
        outcome,
        meaning,
        chosen,
        cluster,
        frame[kept],
        y[kept],
        doses[kept] == 1,
        tuple(notes),
        len(frame),
    )
