"""The actions to choose from: the user's own scenarios, and what the bottlenecks suggest."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

import scenarios
import twin
from optimizer.actions.proposals import KINDS, Proposal
from optimizer.actions.selection import Choice
from optimizer.files import place_in_file
from twin import toolkit

WINNER = "recommended"


def own_actions(model: twin.Model, named: Sequence[str]) -> list[str]:
    """Those named; or else each scenario with a cost of its own that doesn't add a disruption."""
    for name in named:
        model.scenario(name)
    costed = (
        name
        for name, each in model.scenario_file.scenarios.items()
        if each.costs and name != model.applied.name
    )
    return list(dict.fromkeys(named)) or [
        name for name in costed if len(model.scenario(name).disruptions) <= len(model.disruptions)
    ]


def _as_scenario(proposal: Proposal, prices: Mapping[str, float]) -> dict[str, Any]:
    cost = (
        {"cost": {"per_day": prices[proposal.kind] * proposal.count}}
        if proposal.kind in prices
        else {}
    )
    return cost | {"edits": proposal.edits}


def read_prices(prices: Mapping[str, float | str]) -> dict[str, float]:
    for kind in prices:
        if kind not in KINDS:
            raise twin.InputError(
                f"There is no kind of action {kind!r}. {toolkit.advise(kind, KINDS)}"
            )
        if toolkit.read_number(prices[kind]) < 0:
            raise twin.InputError(f"The price of {kind} is below 0. Give what it costs a day.")
    return {kind: toolkit.read_number(price) for kind, price in prices.items()}


def _overheads(model: twin.Model) -> float:
    network = model.network
    window = twin.DAY * np.array([network.settings.warmup, network.settings.horizon])
    return sum(
        rate * np.ptp(network.accruals[each].until(window))
        for _, rate, each in network.overheads.each("rate", "accrual")
    )


def label(choice: Choice) -> str:
    return " + ".join(sorted(choice))


class Menu:
    """`priced` are the `names` that have a cost, and so may be chosen."""

    def __init__(
        self,
        model: twin.Model,
        own: list[str],
        proposals: list[Proposal],
        prices: Mapping[str, float],
    ) -> None:
        self._model, self.proposed = (
            model,
            {each.name: _as_scenario(each, prices) for each in proposals},
        )
        self._baseline = scenarios.Variant(model.applied.name)
        self.priced = [
            *own,
            *(each.name for each in proposals if each.is_costed or each.kind in prices),
        ]
        self.names = [*own, *self.proposed]
        if not self.names:
            raise twin.InputError(
                "There is no action to weigh: no scenario has a cost, and no bottleneck suggests one."
            )

    def _written(self, choice: Choice, name: str, *base: str) -> dict[str, Any]:
        defined = {each: self.proposed[each] for each in sorted(choice) if each in self.proposed}
        return {
            "scenarios": defined
            | {name: {"include": [*base, *(each for each in self.names if each in choice)]}}
        }

    def as_yaml(self, choice: Choice) -> str:
        """On top of the scenarios that the model was under."""
        name, bases = place_in_file(self._model, WINNER)
        return toolkit.as_yaml(self._written(choice, name, *bases))

    def variant(self, choice: Choice) -> scenarios.Variant:
        steps = self._written(choice, "the choice"), {"name": "the choice"}
        return scenarios.Variant(label(choice), steps) if choice else self._baseline

    def _outlay(self, sampler: scenarios.Sampler, name: str) -> float:
        """A scenario's `cost`; for a proposal, also its vehicles, people and paid hours."""
        both = self._baseline, self.variant(Choice({name}))
        if name in self.proposed:
            return _overheads(sampler.model(both[1])) - _overheads(self._model)
        usual, alone = (kpis.action_cost.iloc[0] for kpis in sampler.kpis(both, [0]))
        return float(alone - usual)

    def allowed(self, sampler: scenarios.Sampler, budget: float) -> Callable[[Choice], bool]:
        """Tells whether actions are within the budget, and can be combined."""
        outlays = {name: self._outlay(sampler, name) for name in self.priced}
        is_sound = cache(lambda choice: sampler.is_sound(self.variant(choice)))
        return lambda choice: (
            sum(outlays[name] for name in choice) <= budget * (1 + 1e-9) + 1e-9 and is_sound(choice)
        )
