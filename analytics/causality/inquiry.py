"""The effects, with whatever else was asked of them, as one answer for a command or a page."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from analytics.causality.effects import Effects
from analytics.causality.policies import Policy
from analytics.omissions import reading_notes


@dataclass(frozen=True)
class Inquiry:
    """`values` are the mean outcomes under the policies named, and each one's difference from the first."""

    effects: Effects
    groups: pd.DataFrame
    values: pd.DataFrame
    policy: Policy | None
    mediation: pd.DataFrame

    @classmethod
    def of(
        cls,
        effects: Effects,
        by: Sequence[str] = (),
        rules: Sequence[str] = (),
        goal: str | None = None,
        cost: float = 0,
        mediator: str | None = None,
    ) -> "Inquiry":
        values = {f"under {name}": effects.value(name) for name in rules}
        values |= {f"{name} less {rules[0]}": effects.value(name, rules[0]) for name in rules[1:]}
        return cls(
            effects,
            pd.concat(map(effects.by, by), ignore_index=True) if by else pd.DataFrame(),
            pd.DataFrame([{"quantity": name} | each._asdict() for name, each in values.items()]),
            effects.policy(goal.lower(), cost) if goal else None,
            effects.mediation(mediator) if mediator else pd.DataFrame(),
        )

    @property
    def headline(self) -> str:
        return self.effects.headline

    @property
    def notes(self) -> list[str]:
        return [*self.effects.notes, *reading_notes(self.mediation)]
