"""Doubly robust effects, by augmented inverse propensity weighting (AIPW).

They are right if either the model of the treatment or that of the outcome is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import twin
from analytics.causality import overlap
from analytics.causality.cases import LEAST_IN_ARM, Cases, read_cases
from analytics.causality.estimates import (
    UNKNOWN,
    Estimate,
    contrast,
    estimates_table,
    has_few_events,
    mean_of,
    treated_less_untreated,
    widened,
)
from analytics.causality.graphs import Graph, adjustment_set
from analytics.causality.matching import matched_effect
from analytics.causality.mediation import mediated
from analytics.causality.policies import Policy, learn_policy, value_of
from analytics.causality.strata import strata
from analytics.causality.trimming import overlapping
from analytics.frames import numbers, own_index, title
from analytics.omissions import listed
from analytics.progress import Progress, no_progress
from analytics.sources import as_frame
from twin import toolkit

Decisions = str | ArrayLike | Callable[[pd.DataFrame], ArrayLike]
"""Whom to treat: True, False, a column's name, values by row, or a function that gives those."""


@dataclass(frozen=True, eq=False)
class Effects:
    """What a treatment does to an outcome, as `causal` estimates it.

    `ate`, `att`, `matched` and `naive` are the estimates, and `summary` has all four.

    Attributes:
        cases: The `rows` that were used, their outcome `y`, whether each `is_treated`, and the
            names of the `covariates`.
        propensities: By row, its chance of treatment.
        outcomes: By row, the outcome that is predicted without treatment, and with it.
        is_trimmed: Whether rows were left out for lack of overlap.
    """

    cases: Cases = field(repr=False)
    propensities: np.ndarray = field(repr=False)
    outcomes: np.ndarray = field(repr=False)
    is_trimmed: bool = False

    @property
    def _weights(self) -> np.ndarray:
        return overlap.weights(self.cases.is_treated, self.propensities)

    @property
    def _scores(self) -> np.ndarray:
        """By row and arm, the AIPW score: an unbiased guess at the outcome."""
        residuals = self.cases.y[:, None] - self.outcomes
        return np.asarray(self.outcomes + self._weights * residuals)

    def _widened(self, estimate: Estimate, rows: np.ndarray | slice = slice(None)) -> Estimate:
        return widened(estimate, self.cases.y[rows], self.cases.is_treated[rows])

    @property
    def ate(self) -> Estimate:
        """The average treatment effect, on all rows."""
        gains = treated_less_untreated(self._scores)
        return self._widened(mean_of(gains, self.cases.clusters))

    @property
    def att(self) -> Estimate:
        """The average effect on the treated, against the others as weighted by their odds."""
        cases = self.cases
        propensities = overlap.bounded(cases.is_treated, self.propensities)
        odds = ~cases.is_treated * propensities / (1 - propensities)
        residuals = cases.y - self.outcomes[:, 0]
        return self._widened(contrast(residuals, cases.is_treated, odds, cases.clusters))

    @property
    def naive(self) -> Estimate:
        """The plain difference between the two arms' means, adjusted for nothing."""
        cases = self.cases
        difference = contrast(cases.y, cases.is_treated, ~cases.is_treated, cases.clusters)
        return self._widened(difference)

    @property
    def matched(self) -> Estimate:
        """The effect on the treated, from the untreated rows nearest in propensity."""
        untreated = self.outcomes[:, 0]
        return self._widened(matched_effect(self.cases, self.propensities, untreated))

    @property
    def summary(self) -> pd.DataFrame:
        """For each `quantity`, its `estimate`, `se`, and 95% interval from `low` to `high`."""
        return estimates_table(
            {
                "average effect": self.ate,
                "effect on the treated": self.att,
                "the same, by matching": self.matched,
                "naive comparison": self.naive,
            }
        )

    @property
    def individual(self) -> pd.DataFrame:
        """By row, its `propensity`, its `untreated` and `treated` outcome, and its `effect`."""
        untreated, treated = self.outcomes.T
        columns = {
            "propensity": self.propensities,
            "untreated": untreated,
            "treated": treated,
            "effect": treated_less_untreated(self.outcomes),
        }
        return pd.DataFrame(columns, self.cases.rows.index)

    def with_rows(self) -> pd.DataFrame:
        """The rows that were used, each with its `individual` estimates."""
        rows = self.cases.rows
        clashing = {name: f"{name} (estimated)" for name in rows}
        return rows.join(self.individual.rename(columns=clashing))

    @property
    def balance(self) -> pd.DataFrame:
        """How far the arms differ in each `covariate`, in sds, `before` and `after` weighting."""
        return overlap.balance(self.cases, self._weights)

    @property
    def headline(self) -> str:
        """The average effect beside the naive comparison, in two sentences."""
        cases = self.cases
        effect = f"{cases.treatment} changes {cases.outcome} by {self.ate}"
        if self.is_trimmed:
            effect += f", in the {len(cases.y):,} of {cases.table_rows:,} rows"
            effect += " where the arms overlap"
        return f"{effect}. A naive comparison says {self.naive.estimate:z,.4g}."

    @property
    def notes(self) -> list[str]:
        """Warnings: of rows left out, poor balance, poor overlap and rare outcomes."""
        cases = self.cases
        notes = list(cases.notes)
        balance = self.balance
        uneven = balance.covariate[overlap.is_uneven(balance, self._weights)]
        if len(uneven):
            notes.append(f"Even when weighted, the arms differ in {', '.join(uneven[:5])}.")
        share = overlap.lacks_overlap(cases.is_treated, self.propensities).mean()
        if share > overlap.NOTABLE_SHARE:
            notes.append(
                f"{share:.0%} of rows have no like in the other arm. Their effect is a guess; "
                f"{toolkit.option('trim', True)} drops them."
            )
        if has_few_events(cases.y, cases.is_treated):
            notes.append(
                "An arm has under ten rows with one of the two outcomes, "
                "so the intervals are rough."
            )
        return notes

    @property
    def assumption(self) -> str:
        """What must be true of the covariates, which no data can check."""
        names = listed(self.cases.covariates, 30) or "nothing"
        return (
            f"Adjusted for {names}. That must be all that moves both, and nothing that they move."
        )

    def by(self, name: str) -> pd.DataFrame:
        """Breaks the average effect down.

        Args:
            name: A column. Each of its 50 commonest values is a group, or for many numbers or
                dates, each quarter.

        Returns:
            For each `group` of that `column`, its number of `rows`, and the `estimate`, `se`, `low`
            and `high`. These are blank where an arm has under ten rows.
        """
        cases = self.cases
        name = title(cases.rows, name)
        gains = treated_less_untreated(self._scores)
        clusters = cases.clusters
        rows = []
        for group, is_member in strata(cases.rows[name]):
            estimate = UNKNOWN
            if overlap.smaller_arm(cases.is_treated[is_member]) >= LEAST_IN_ARM / 2:
                estimate = mean_of(gains[is_member], clusters[is_member])
                estimate = self._widened(estimate, is_member)
            rows.append((name, group, int(is_member.sum()), *estimate))
        return pd.DataFrame(rows, columns=["column", "group", "rows", *Estimate._fields])

    def mediation(self, mediator: str) -> pd.DataFrame:
        """Finds how much of the effect passes through another column, by linear models.

        The covariates must also hold all that moves both the mediator and the outcome.

        Args:
            mediator: A column of numbers, which `causal` was told is `reserved`.

        Returns:
            The `indirect`, `direct` and `total` effect, as in `summary`. Its `attrs["notes"]` say
            how many rows lack the mediator.

        Raises:
            InputError: If the mediator is a covariate, or follows from the other columns.
        """
        return mediated(self.cases, mediator)

    def value(self, policy: Decisions, against: Decisions | None = None) -> Estimate:
        """Estimates the mean outcome if a policy decided who is treated.

        Args:
            policy: True, False, the name of a column of yes and no, a yes or a chance for each
                row, or a function from the rows to those.
            against: Another policy, to give the difference from.

        Returns:
            The mean outcome or the difference, with its interval.

        Raises:
            InputError: If a policy leaves a row undecided.
        """
        values = value_of(self._scores, self._decisions(policy))
        if against is not None:
            values = values - value_of(self._scores, self._decisions(against))
        return mean_of(values, self.cases.clusters)

    def policy(self, goal: str, cost: float = 0, seed: int = 0) -> Policy:
        """Learns whom to treat on half of the rows, and judges that rule on the others.

        Args:
            goal: Whether the `most` or the `least` outcome is wanted.
            cost: That of a treatment, in the outcome's unit.
            seed: Chooses the halves.

        Returns:
            A rule of up to two conditions on the covariates, and what it gains.

        Raises:
            InputError: If there are no covariates.
        """
        return learn_policy(self.cases, self._scores, goal, cost, seed)

    def _decisions(self, policy: Decisions) -> np.ndarray:
        """By row, or as one number for all, the chance that the `policy` treats it."""
        rows = self.cases.rows
        if isinstance(policy, str):
            policy = numbers(rows, policy)
        elif callable(policy):
            policy = policy(rows)
        chances = np.asarray(_aligned(policy, rows.index), float)
        is_complete = chances.shape in ((), (len(rows),))
        if not (is_complete and np.all((chances >= 0) & (chances <= 1))):
            raise twin.InputError("A policy must say yes or no, or give a chance, for every row.")
        return chances


def _aligned(values: object, index: pd.Index) -> object:
    """A Series goes by its index. A label that it has twice is blank."""
    if not isinstance(values, pd.Series) or values.index.equals(index):
        return values
    is_ambiguous = values.index.duplicated(keep=False)
    return values[~is_ambiguous].reindex(index)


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
    model: object = "net",
    seed: int = 0,
    progress: Progress = no_progress,
) -> Effects:
    """Estimates what a treatment does, from rows in which it wasn't given at random.

    The method is cross-fitted augmented inverse propensity weighting, also called double machine
    learning.

    Args:
        source: A file or a DataFrame, with 20 or more rows in each arm.
        outcome: A column of numbers, or of two labels.
        treatment: A column with two values, unless `treated` names one.
        covariates: The columns to adjust for. They must hold all that moves both the treatment and
            the outcome, and nothing that those move. By default, all others but names of rows.
        treated: The treatment's value that counts as yes. By default it is yes, the larger number
            or the rarer label.
        graph: Chooses the covariates instead, as `adjustment_set` does.
        cluster: A column whose rows aren't independent. By default it is adjusted for too, if
            nearly all its values hold both arms.
        reserved: Columns that are no covariates by default, such as a mediator.
        trim: Whether to leave out the rows that have no like in the other arm.
        model: What predicts the treatment and the outcome: `net`, `linear`, a `Training`, or a
            pair of a scikit-learn classifier and regressor.
        seed: The same seed gives the same results.
        progress: Is told the steps of training that are done, and those planned.

    Returns:
        The effects, which can also be broken down, and can value or learn a policy.

    Raises:
        InputError: If over a tenth of the rows have no like in the other arm, unless `trim` leaves
            those out; and whenever most rows would be left out.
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
