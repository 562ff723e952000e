"""Doubly robust effects of a treatment: right if either the model of the treatment or that of the outcome is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.causality import overlap
from analytics.causality.cases import LEAST_IN_ARM, Cases, read_cases
from analytics.causality.crossfit import Progress
from analytics.causality.estimates import (
    Estimate,
    contrast,
    from_influence,
    has_few_events,
    mean_of,
    widened,
)
from analytics.causality.graphs import Graph, adjustment_set
from analytics.causality.matching import matched_effect
from analytics.causality.mediation import mediated
from analytics.causality.policies import Policy, learn_policy, value_of
from analytics.causality.trimming import overlapping
from analytics.frames import is_date, is_number, numbers, own_index, title
from analytics.sources import as_frame
from twin import toolkit

MOST_GROUPS = 12
MOST_LABELS = 50


def _parts(column: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
    """Each group's name and rows. Values that tie stay together."""
    is_ordered = is_number(column) or is_date(column)
    column = column if is_ordered else column.astype("str")
    keys = (
        (column.rank(pct=True) * 4).clip(upper=3.5) // 1
        if is_ordered and column.nunique() > MOST_GROUPS
        else column
    )
    commonest = keys.value_counts().index[:MOST_LABELS]
    for key in sorted(commonest):
        own = (keys == key).to_numpy(bool, na_value=False)
        ends = (column[own].min(), column[own].max())
        texts = (
            f"{end:%Y-%m-%d}"
            if is_date(column)
            else f"{end:.4g}"
            if is_ordered and abs(end) < 1000
            else f"{end:.0f}"
            if is_ordered
            else end
            for end in ends
        )
        yield " to ".join(dict.fromkeys(texts)), own
    if (is_other := column.notna() & ~keys.isin(commonest)).any():
        yield "all others", is_other.to_numpy()
    if column.isna().any():
        yield "blank", column.isna().to_numpy()


@dataclass(frozen=True, eq=False)
class Effects:
    """`ate` is the average effect on all rows, and `att` on the treated; `naive` merely compares the two arms."""

    cases: Cases = field(repr=False)
    propensities: np.ndarray = field(repr=False)
    outcomes: np.ndarray = field(repr=False)
    """As predicted, untreated and treated."""
    is_trimmed: bool = False
    """Whether rows were left out for lack of overlap."""

    @property
    def _arms(self) -> np.ndarray:
        return overlap.weights(self.cases.is_treated, self.propensities)

    @property
    def _scores(self) -> np.ndarray:
        """By row and arm, an unbiased guess at the outcome."""
        return np.asarray(self.outcomes + self._arms * (self.cases.y[:, None] - self.outcomes))

    def _widened(self, found: Estimate, own: np.ndarray | slice = slice(None)) -> Estimate:
        return widened(found, self.cases.y[own], self.cases.is_treated[own])

    @property
    def ate(self) -> Estimate:
        return self._widened(mean_of(self._scores @ [-1, 1], self.cases.clusters))

    @property
    def att(self) -> Estimate:
        cases, chances = self.cases, overlap.bounded(self.cases.is_treated, self.propensities)
        odds = ~cases.is_treated * chances / (1 - chances)
        return self._widened(
            from_influence(
                *contrast(cases.y - self.outcomes[:, 0], cases.is_treated, odds), cases.clusters
            )
        )

    @property
    def naive(self) -> Estimate:
        cases = self.cases
        return self._widened(
            from_influence(*contrast(cases.y, cases.is_treated, ~cases.is_treated), cases.clusters)
        )

    @property
    def matched(self) -> Estimate:
        """The effect on the treated, from the untreated rows nearest in propensity."""
        return self._widened(matched_effect(self.cases, self.propensities, self.outcomes[:, 0]))

    @property
    def summary(self) -> pd.DataFrame:
        found = {"average effect": self.ate, "effect on the treated": self.att}
        found |= {"the same, by matching": self.matched, "naive comparison": self.naive}
        return pd.DataFrame(found.values(), pd.Index(found, name="quantity")).reset_index()

    @property
    def individual(self) -> pd.DataFrame:
        """For each row used, its `propensity`, and its predicted outcomes and `effect`."""
        columns = {
            "propensity": self.propensities,
            "untreated": self.outcomes[:, 0],
            "treated": self.outcomes[:, 1],
        }
        return pd.DataFrame(columns | {"effect": self.outcomes @ [-1, 1]}, self.cases.rows.index)

    @property
    def balance(self) -> pd.DataFrame:
        return overlap.balance(self.cases, self._arms)

    @property
    def headline(self) -> str:
        cases = self.cases
        naive = f"A naive comparison says {self.naive.estimate:z,.4g}."
        share = f"{len(cases.y):,} of {cases.table_rows:,}"
        scope = f", in the {share} rows where the arms overlap" if self.is_trimmed else ""
        return f"{cases.treatment} changes {cases.outcome} by {self.ate}{scope}. {naive}"

    @property
    def notes(self) -> list[str]:
        balance = self.balance
        uneven = ", ".join(balance.covariate[overlap.is_uneven(balance, self._arms)][:5])
        lonely = overlap.is_lonely(self.cases.is_treated, self.propensities).mean()
        notes = list(self.cases.notes)
        if uneven:
            notes.append(f"Even when weighted, the arms differ in {uneven}.")
        if lonely > overlap.FEW_LONELY:
            notes.append(
                f"{lonely:.0%} of rows have no like in the other arm. Their effect is a guess; "
                f"{toolkit.option('trim', True)} drops them."
            )
        if has_few_events(self.cases.y, self.cases.is_treated):
            notes.append(
                "An arm has under ten rows with one of the two outcomes, so the intervals are rough."
            )
        return notes

    @property
    def assumption(self) -> str:
        names = self.cases.covariates
        listed = ", ".join(names[:30]) + f" and {len(names) - 30} more" * (len(names) > 30)
        return f"Adjusted for {listed or 'nothing'}. That must be all that moves both, and nothing that they move."

    def by(self, name: str) -> pd.DataFrame:
        """The average effect for each value of a column, or each quarter of a number. Blank where an arm is thin."""
        cases, gains, rows = self.cases, self._scores @ [-1, 1], []
        column, clusters = cases.rows[name := title(cases.rows, name)], cases.clusters
        for kind, own in _parts(column):
            is_thin = np.bincount(cases.is_treated[own], minlength=2).min() < LEAST_IN_ARM / 2
            found = (
                Estimate(*[np.nan] * 4)
                if is_thin
                else self._widened(mean_of(gains[own], clusters[own]), own)
            )
            rows.append({"column": name, "group": kind, "rows": int(own.sum()), **found._asdict()})
        return pd.DataFrame(rows)

    def mediation(self, mediator: str) -> pd.DataFrame:
        """The `indirect`, `direct` and `total` effect, by linear models. The mediator must have been `reserved`."""
        return mediated(self.cases, mediator)

    def _decisions(self, policy: Any) -> np.ndarray:
        rows = self.cases.rows
        given = (
            numbers(rows, policy)
            if isinstance(policy, str)
            else policy(rows)
            if callable(policy)
            else policy
        )
        if isinstance(given, pd.Series) and not given.index.equals(rows.index):
            given = given[~given.index.duplicated(keep=False)].reindex(rows.index)
        chosen = np.asarray(given, float)
        if chosen.shape not in ((), (len(rows),)) or not ((chosen >= 0) & (chosen <= 1)).all():
            raise twin.InputError("A policy must say yes or no, or give a chance, for every row.")
        return chosen

    def value(self, policy: Any, against: Any = None) -> Estimate:
        """The mean outcome under a policy, or its difference from that under another.

        A policy is True, False, a column of yes and no, or a function from the rows to one.
        """
        scores = value_of(self._scores, self._decisions(policy))
        other = 0 if against is None else value_of(self._scores, self._decisions(against))
        return mean_of(scores - other, self.cases.clusters)

    def policy(self, goal: str, cost: float = 0, seed: int = 0) -> Policy:
        """Whom to treat, for the `most` or the `least` outcome. `cost` is a treatment's, in the outcome's unit."""
        return learn_policy(self.cases, self._scores, goal, cost, seed)


def causal(
    source: twin.TableSource,
    outcome: str,
    treatment: str,
    covariates: Sequence[str] | None = None,
    *,
    treated: str | None = None,
    graph: Graph | None = None,
    cluster: str | None = None,
    reserved: Sequence[str] = (),
    trim: bool = False,
    model: Any = "net",
    seed: int = 0,
    progress: Progress = lambda done, planned: None,
) -> Effects:
    """What the column `treatment` does to the column `outcome`, in the table `source`.

    The `covariates` must hold all that moves both, and nothing that the treatment moves. By default they are all
    other columns but the `reserved`. A `graph` chooses them instead. `treated` is the treatment's value that counts
    as yes, and rows that share a `cluster` aren't independent. `model` is net, linear, a Training, or a scikit-learn
    classifier and regressor. `progress` is told the steps done and planned.

    Raises InputError if many rows have no like in the other arm, unless `trim` leaves those out; and whenever most
    rows would be left out.
    """
    frame = as_frame(source, [outcome, treatment], is_loose=True)
    frame.index = own_index(source, len(frame)).to_flat_index().rename(None)
    if graph is not None:
        if covariates:
            raise twin.InputError(
                f"Give either {toolkit.option('graph')} or {toolkit.option('covariates')}."
            )
        covariates = adjustment_set(graph, treatment, outcome, list(frame))
    cases = read_cases(frame, outcome, treatment, covariates, treated, cluster, reserved)
    return Effects(*overlapping(cases, trim, model, seed, progress))
