"""The effects, with whatever else was asked of them, as one answer for a command or a page."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from analytics.causality.effects import Effects
from analytics.causality.estimates import estimates_table
from analytics.causality.policies import Policy
from analytics.omissions import reading_notes


@dataclass(frozen=True)
class Inquiry:
    """Effects, with the further questions that were put to them. A table is empty if not asked for.

    Attributes:
        effects: As `causal` gave them.
        groups: The effect in each group, as from `Effects.by`.
        values: The mean outcome under each rule, and each one's difference from the first.
        policy: The one that was learnt, if any.
        mediation: The direct and indirect effect, as from `Effects.mediation`.
    """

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
        """Puts several questions at once.

        Args:
            effects: From `causal`.
            by: Columns to break the effect down by.
            rules: Columns of yes and no, each to be valued as a policy.
            goal: `most` or `least`, to learn a policy for such an outcome.
            cost: That of a treatment under the learnt policy, in the outcome's unit.
            mediator: A column that some of the effect may pass through.

        Returns:
            All the answers.
        """
        values = {f"under {name}": effects.value(name) for name in rules}
        for name in rules[1:]:
            values[f"{name} less {rules[0]}"] = effects.value(name, against=rules[0])
        groups = [effects.by(name) for name in by]
        return cls(
            effects=effects,
            groups=pd.concat(groups, ignore_index=True) if groups else pd.DataFrame(),
            values=estimates_table(values),
            policy=effects.policy(goal.lower(), cost) if goal else None,
            mediation=effects.mediation(mediator) if mediator else pd.DataFrame(),
        )

    @property
    def headline(self) -> str:
        """That of the effects."""
        return self.effects.headline

    @property
    def notes(self) -> list[str]:
        """The warnings on the effects and on the mediation."""
        return self.effects.notes + reading_notes(self.mediation)
