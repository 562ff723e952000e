"""The actions to choose from: the user's own scenarios, and what the bottlenecks suggest."""

from collections.abc import Mapping, Sequence

import scenarios
import twin
from optimizer.actions.proposals import KINDS, Proposal
from optimizer.decision import Decision
from optimizer.editing import applied_scenarios
from optimizer.outlays import overheads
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
    taken = model.scenario_file.with_included(applied_scenarios(model))
    passed_over = {model.applied.name, *taken, *model.scenarios_that_are_over()}
    for name, scenario in model.scenario_file.scenarios.items():
        if not scenario.costs or name in passed_over:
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
        # An earlier recommendation may have made a scenario of one.
        proposals = [each for each in proposals if each.name not in own]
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

    def _steps(self, combination: Combination) -> tuple[twin.Step, ...]:
        """They declare the proposals in use, and a scenario that includes all, and take that."""
        in_use = sorted(combination & self.proposed.keys())
        declared = {action: self.proposed[action] for action in in_use}
        name = "the choice"
        declared[name] = {"include": [action for action in self.names if action in combination]}
        return {"scenarios": declared}, {"name": name}

    def as_yaml(self, combination: Combination) -> str:
        """As a scenario for the model's file, on top of those that the model is under."""
        return Decision("recommended", self._model, self._steps(combination)).as_yaml()

    def variant(self, combination: Combination) -> scenarios.Variant:
        """The model with those actions taken."""
        if not combination:
            return scenarios.Variant(self._model.applied.name)
        return scenarios.Variant(label(combination), self._steps(combination))

    def outlay(self, action: str, sampler: scenarios.Sampler) -> float:
        """Over the run: a scenario's `cost`; for a proposal also vehicles, people and hours."""
        variant = self.variant(Combination({action}))
        if action in self.proposed:
            return overheads(sampler.model(variant)) - overheads(self._model)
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
