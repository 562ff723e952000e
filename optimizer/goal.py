"""What a search is after."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

import scenarios
import twin
from optimizer.outlays import OUTLAY, check_budget
from twin.toolkit import option

STANDARD_ERRORS = 1.0
"""A target must hold by so many, since the best of many looks better than it is."""

Means = TypeVar("Means", float, np.ndarray)


class Rank(NamedTuple):
    """Sorts candidates from worst to best.

    Attributes:
        affordability: 0 within the budget, and otherwise below 0 by the excess.
        feasibility: 0 if every target is met, and otherwise further below 0 the more they miss.
        merit: The KPI, signed so that more is better.
    """

    affordability: float
    feasibility: float
    merit: float


def read_targets(targets: Mapping[str, float | str]) -> Mapping[str, float]:
    """Targets as a user gave them, as numbers by the KPIs' own names."""
    return scenarios.check_risk((), 0.95, targets)


def require_cost_of_shortage(model: twin.Model, floor: str = "") -> None:
    """Raises InputError if serving nobody would be cheapest.

    Args:
        model: What is to be optimised for money.
        floor: The option that would set a floor on service instead, if there is one.
    """
    if model.objective != "fill_rate":
        return
    otherwise = f"; or a floor on fill_rate, with {floor}" if floor else ""
    raise twin.InputError(
        "Not serving customers costs nothing in this model, so doing nothing would be cheapest. "
        f"Give prices, a lost_cost, a backorder_cost or a fine{otherwise}."
    )


@dataclass(frozen=True)
class SearchGoal:
    """The best KPI among the candidates that meet the targets.

    Attributes:
        kpi: What to improve.
        targets: A floor or a cap on the mean of each of some KPIs.
        tail: Whether to improve the mean of the worst 5% of replications, instead of all.
        budget: A cap on the mean of `outlay`, which the replications then have beside their KPIs.
    """

    kpi: twin.Kpi
    targets: Mapping[str, float]
    tail: bool = False
    budget: float | None = None

    @classmethod
    def of(
        cls,
        model: twin.Model,
        kpi: str | None,
        targets: Mapping[str, float | str] | None,
        tail: bool = False,
        budget: float | None = None,
    ) -> "SearchGoal":
        """The goal that a user gave. Raises InputError if it makes no sense for the model."""
        check_budget(budget)
        goal = cls(
            kpi=twin.find_kpi(kpi or "profit"),
            targets=read_targets(targets or {}),
            tail=tail,
            budget=budget,
        )
        if goal.kpi.unit == "money" and not goal.targets:
            require_cost_of_shortage(model, option("targets"))
        return goal

    @property
    def kpi_names(self) -> list[str]:
        """That of the KPI, then those of the targets."""
        return [self.kpi.name, *self.targets]

    def merit(self, kpis: pd.DataFrame) -> float:
        """The KPI over some replications, signed so that more is better."""
        values = kpis[self.kpi.name].dropna().to_numpy()
        if not len(values):
            return -np.inf
        merits = np.sort(self.kpi.sign * values)
        if self.tail:
            merits = merits[: max(len(merits) // 20, 1)]
        return float(merits.mean())

    def slack(self, name: str, mean: Means) -> Means:
        """By how much a mean meets its target, as a share of the target; below 0 if it doesn't."""
        target = self.targets[name]
        scale = abs(target) or 1
        better_by = twin.KPIS[name].sign * (mean - target)
        slack: Means = better_by / scale
        return slack

    def slacks(self, kpis: pd.DataFrame) -> dict[str, float]:
        """The slack of each target over some replications, less a margin for their error."""
        slacks = {}
        for name in self.targets:
            sample = kpis[name]
            margin = STANDARD_ERRORS * np.nan_to_num(sample.sem())
            cautious = sample.mean() - twin.KPIS[name].sign * margin
            slack = np.nan_to_num(self.slack(name, cautious), nan=-1)
            slacks[name] = float(slack) + 1e-9
        return slacks

    def money_left(self, kpis: pd.DataFrame) -> float:
        """Of the budget over some replications, less a margin for their error; 0 without one."""
        if self.budget is None:
            return 0
        outlays = kpis[OUTLAY]
        cautious = outlays.mean() + STANDARD_ERRORS * np.nan_to_num(outlays.sem())
        return float(self.budget - cautious + 1e-9 * (1 + self.budget))

    def rank(self, kpis: pd.DataFrame) -> Rank:
        """How good a candidate is, by some replications of it."""
        misses = [min(slack, 0) for slack in self.slacks(kpis).values()]
        return Rank(min(self.money_left(kpis), 0), sum(misses), self.merit(kpis))
