"""What a search is after."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import scenarios
import twin

SAFETY = 1.0
"""A target must hold by so many standard errors, since the best of many looks better than it is."""


@dataclass(frozen=True)
class Goal:
    """The best `kpi` among the choices whose means meet the `targets`. With `tail`, its mean over the worst 5%."""

    kpi: twin.Kpi
    targets: Mapping[str, float]
    tail: bool = False

    @classmethod
    def of(
        cls,
        model: twin.Model,
        kpi: str | None,
        targets: Mapping[str, float | str] | None,
        tail: bool = False,
    ) -> "Goal":
        goal = cls(
            twin.find_kpi(kpi or "profit"), scenarios.check_risk((), 0.95, targets or {}), tail
        )
        if goal.kpi.unit == "money" and model.objective == "fill_rate" and not goal.targets:
            raise twin.InputError(
                "Not serving customers costs nothing in this model, so doing nothing would be cheapest. "
                "Give prices, a lost_cost or a backorder_cost; or a floor, such as --target fill_rate=0.95."
            )
        return goal

    def merit(self, kpis: pd.DataFrame) -> float:
        """More is better."""
        values = np.sort(self.kpi.sign * kpis[self.kpi.name].dropna().to_numpy())
        return (
            float(values[: max(len(values) // 20, 1) if self.tail else None].mean())
            if len(values)
            else -np.inf
        )

    def room_of(self, name: str, mean: Any) -> Any:
        """By how much a target is met, relative to its size; below 0 if it isn't."""
        return twin.KPIS[name].sign * (mean - self.targets[name]) / (abs(self.targets[name]) or 1)

    def room(self, kpis: pd.DataFrame) -> dict[str, float]:
        """For each target, with a margin of safety."""
        found = {}
        for name in self.targets:
            margin = twin.KPIS[name].sign * SAFETY * np.nan_to_num(kpis[name].sem())
            found[name] = (
                float(np.nan_to_num(self.room_of(name, kpis[name].mean() - margin), nan=-1)) + 1e-9
            )
        return found

    def rank(self, kpis: pd.DataFrame) -> tuple[float, float]:
        """Sorts from worst to best: by how nearly the targets are met, then by merit."""
        return sum(min(room, 0) for room in self.room(kpis).values()), self.merit(kpis)
