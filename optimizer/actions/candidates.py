"""The actions to choose from: the user's own scenarios, and what the bottlenecks suggest."""

from collections.abc import Mapping, Sequence

import numpy as np

import scenarios
import twin
from optimizer.actions.proposals import KINDS, Proposal
from optimizer.editing import applied_scenarios, free_scenario_name
from twin import toolkit

Combination = frozenset[str]
"""The names of some actions, taken together."""
NO_ACTION = Combination()


def label(combination: Combination) -> str:
    """Its name in tables."""
    return " + ".join(sorted(combination))


def own_actions(model: twin.Model, named: Sequence[str]) -> list[str]:
    """Those named; or else each scenario with a cost of its own that doesn't add a disruption."""
    if named:
        for name in named:
            # This refuses a name that the model doesn't have.
            model.scenario(name)
        return list(dict.fromkeys(named))
    actions = []
    over = model.scenarios_that_are_over()
    for name, scenario in model.scenario_file.scenarios.items():
        if not scenario.costs or name == model.applied.name or name in over:
            continue
        if len(model.scenario(name).disruptions) <= len(model.disruptions):
            actions.append(name)
    return actions


def read_prices(prices: Mapping[str, float | str]) -> dict[str, float]:
    """The daily price of each kind of proposal. Raises InputError for a wrong kind or price."""
    numbers = {}
    for kind, price in prices.items():
        if kind not in KINDS:
            advice = toolkit.advise(kind, KINDS)
            raise twin.InputError(f"There is no kind of action {kind!r}. {advice}")
        numbers[kind] = toolkit.read_number(price)
        if numbers[kind] < 0:
            raise twin.InputError(f"The price of {kind} is below 0. Give what it costs a day.")
    return numbers


def _as_scenario(proposal: Proposal, prices: Mapping[str, float]) -> dict[str, object]:
    if proposal.kind not in prices:
        return {"edits": proposal.edits}
    per_day = prices[proposal.kind] * proposal.count
    return {"cost": {"per_day": per_day}, "edits": proposal.edits}


def _overheads(model: twin.Model) -> float:
    """What the model costs after its warm-up, whatever happens."""
    network = model.network
    window = twin.DAY * np.array([network.settings.warmup, network.settings.horizon])
    total = 0.0
    for _, rate, accrual in network.overheads.each("rate", "accrual"):
        start, end = network.accruals[accrual].until(window)
        total += rate * (end - start)
    return total


class CandidateActions:
    """All the actions, and the model that each combination of them makes.

    Attributes:
        names: Those of the user's own actions, then of the proposed ones.
        proposed: Each proposed action, as a scenario.
        priced: The names of the actions that have a cost. Only these may be chosen.
    """

    def __init__(
        self,
        model: twin.Model,
        own: list[str],
        proposals: list[Proposal],
        prices: Mapping[str, float],
    ) -> None:
        self._model = model
        self.proposed = {each.name: _as_scenario(each, prices) for each in proposals}
        self.names = [*own, *self.proposed]
        self.priced = own + [
            each.name for each in proposals if each.is_costed or each.kind in prices
        ]
        if not self.names:
            raise twin.InputError(
                "There is no action to weigh: no scenario has a cost, "
                "and no bottleneck suggests one."
            )

    def _scenario_file(
        self, combination: Combination, name: str, bases: Sequence[str] = ()
    ) -> dict[str, object]:
        """It defines the proposals in use, and a scenario of that name which includes them all."""
        in_use = sorted(combination & self.proposed.keys())
        defined = {action: self.proposed[action] for action in in_use}
        actions = [action for action in self.names if action in combination]
        defined[name] = {"include": [*bases, *actions]}
        return {"scenarios": defined}

    def as_yaml(self, combination: Combination) -> str:
        """As a scenario for the model's file, on top of those that the model is under."""
        name = free_scenario_name(self._model, "recommended")
        bases = applied_scenarios(self._model)
        return toolkit.as_yaml(self._scenario_file(combination, name, bases))

    def variant(self, combination: Combination) -> scenarios.Variant:
        """The model with those actions taken."""
        if not combination:
            return scenarios.Variant(self._model.applied.name)
        name = "the choice"
        steps = self._scenario_file(combination, name), {"name": name}
        return scenarios.Variant(label(combination), steps)

    def outlay(self, action: str, sampler: scenarios.Sampler) -> float:
        """Over the run: a scenario's `cost`; for a proposal also vehicles, people and hours."""
        variant = self.variant(Combination({action}))
        if action in self.proposed:
            return _overheads(sampler.model(variant)) - _overheads(self._model)
        before, after = sampler.kpis([self.variant(NO_ACTION), variant], [0])
        return float(after.action_cost.iloc[0] - before.action_cost.iloc[0])


class Feasibility:
    """Tells which combinations are within the budget, and make a sound model."""

    def __init__(
        self, candidates: CandidateActions, sampler: scenarios.Sampler, budget: float
    ) -> None:
        self._candidates = candidates
        self._sampler = sampler
        self._budget = budget * (1 + 1e-9) + 1e-9
        self._outlays = {name: candidates.outlay(name, sampler) for name in candidates.priced}
        self._is_sound: dict[Combination, bool] = {}

    def allows(self, combination: Combination) -> bool:
        """Whether it may be chosen."""
        outlay = sum(self._outlays[action] for action in combination)
        if outlay > self._budget:
            return False
        if combination not in self._is_sound:
            variant = self._candidates.variant(combination)
            self._is_sound[combination] = self._sampler.is_sound(variant)
        return self._is_sound[combination]
