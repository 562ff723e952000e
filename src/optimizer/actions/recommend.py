"""Chooses the best combination of corrective actions."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pandas as pd

import scenarios
import twin
from optimizer import evidence
from optimizer.actions.proposals import KINDS, Proposal, propose
from optimizer.actions.selection import Choice, Selection
from optimizer.goal import Goal

WINNER = "recommended"
MOST_ON_FRONTIER = 6
BOTTLENECK_REPLICATIONS = 20


def _own_actions(model: twin.Model, named: Sequence[str]) -> list[str]:
    """Those named; or else each scenario with a cost of its own that doesn't add a disruption."""
    for name in named:
        model.scenario(name)
    costed = (name for name, each in model.scenario_file.scenarios.items() if each.costs and name != model.applied.name)
    return list(dict.fromkeys(named)) or [
        name for name in costed if len(model.scenario(name).disruptions) <= len(model.disruptions)
    ]


def _as_scenario(proposal: Proposal, prices: Mapping[str, float]) -> dict[str, Any]:
    cost = {"cost": {"per_day": prices[proposal.kind] * proposal.count}} if proposal.kind in prices else {}
    return cost | {"edits": proposal.edits}


def _read_prices(prices: Mapping[str, float | str]) -> dict[str, float]:
    for kind in prices:
        if kind not in KINDS:
            raise twin.InputError(f"There is no kind of action {kind!r}. {twin.advise(kind, KINDS)}")
    return {kind: twin.read_number(price) for kind, price in prices.items()}


def _label(choice: Choice) -> str:
    return " + ".join(sorted(choice))


def recommend(
    model: twin.Model,
    replications: int = 100,
    *,
    budget: float | None = None,
    kpi: str | None = None,
    tail: bool = False,
    targets: Mapping[str, float | str] | None = None,
    actions: Sequence[str] = (),
    proposing: bool = True,
    prices: Mapping[str, float | str] | None = None,
    **options: Unpack[scenarios.Options],
) -> scenarios.Results:
    """Combines the model's costed scenarios, or the `actions` named, with what the bottlenecks suggest.

    `budget` caps the `action_cost` of the run. `prices` gives the daily cost of a kind of proposal; one with no cost
    from there or from the model is only valued. The findings are `recommendation`, `gains`, `frontier` and `actions`.
    """
    goal, rates, own = Goal.of(model, kpi, targets, tail), _read_prices(prices or {}), _own_actions(model, actions)
    if budget is not None and budget < 0:
        raise twin.InputError(f"The budget is {budget:g}. Give 0 or more.")
    study = {
        "kind": "recommend",
        "kpi": goal.kpi.name,
        "tail": tail,
        "targets": goal.targets,
        "budget": budget,
        "prices": rates,
    }
    study |= {
        "actions": {name: model.scenario(name).digest for name in own},
        "proposing": proposing,
        "replications": int(replications),
    }
    with evidence.open_batch(model, study, **options) as batch:
        with scenarios.Sampler(model, 0, ["shortages", "fleets"], **options) as sampler:
            first = range(min(replications, BOTTLENECK_REPLICATIONS))
            causes, fleets = (sampler.table(name, batch.baseline, first) for name in ("shortages", "fleets"))
            use = fleets.groupby("fleet", observed=True).utilization.mean()
            labels = dict.fromkeys(["cause", "site", "line", "lane", "product"], "str")
            limits = scenarios.name_constraints(model, causes.astype(labels).reset_index(drop=True), use)
        proposals = propose(model, limits) if proposing else []
        written = {each.name: _as_scenario(each, rates) for each in proposals}
        priced = [*own, *(each.name for each in proposals if each.is_costed or each.kind in rates)]
        if not (names := [*own, *written]):
            raise twin.InputError(
                "There is no action to weigh: no scenario has a cost, and no bottleneck suggests one."
            )

        def variant(choice: Choice) -> scenarios.Variant:
            if not choice:
                return batch.baseline
            defined = {each: written[each] for each in sorted(choice) if each in written}
            defined["the choice"] = {"include": [each for each in names if each in choice]}
            return scenarios.Variant(_label(choice), ({"scenarios": defined}, {"name": "the choice"}))

        with scenarios.Sampler(model, **options) as sampler:
            sampler.planned = round(replications * (2 + 0.15 * min(2 ** len(priced), 256)))
            singles = [variant(Choice({name})) for name in priced]
            usual, *alone = (kpis.action_cost.iloc[0] for kpis in sampler.kpis([batch.baseline, *singles], [0]))
            costs, clashes = dict(zip(priced, (cost - usual for cost in alone), strict=True)), dict[Choice, bool]()

            def is_allowed(choice: Choice) -> bool:
                pairs = {Choice({one, other}) for one in choice for other in choice if one < other}
                clashes.update({pair: not sampler.is_sound(variant(pair)) for pair in pairs if pair not in clashes})
                is_affordable = budget is None or sum(costs[name] for name in choice) <= budget * (1 + 1e-9)
                return is_affordable and not any(clashes[pair] for pair in pairs)

            selection = Selection(sampler, goal, replications, variant)
            winner = selection.best(priced, is_allowed)
            frontier, spent = selection.frontier(MOST_ON_FRONTIER), sampler.done

        checked = list(dict.fromkeys([Choice(), winner, *frontier, *(Choice({name}) for name in names)]))
        results = batch.simulate(list(map(variant, checked)), replications)
        table = _measured(results, checked, goal)
        gains = evidence.gains(results, variant(winner).name, [goal.kpi.name, *goal.targets])
        batch.warnings += evidence.unmet(gains, goal.targets)
        chosen = {name: written[name] for name in sorted(winner) if name in written} | {
            WINNER: {"include": [name for name in names if name in winner]}
        }
        single = table[[len(choice) == 1 for choice in checked]]
        outcome = {
            "actions": _label(winner),
            "scenarios": twin.as_yaml({"scenarios": chosen}),
            "combinations": len(selection.estimates),
            "replications": spent,
        }
        return batch.finish(
            recommendation=pd.DataFrame([outcome]),
            gains=gains,
            frontier=table.assign(recommended=[choice == winner for choice in checked])[
                [choice in (Choice(), winner, *frontier) for choice in checked]
            ].reset_index(drop=True),
            actions=single.assign(
                proposed=single.actions.isin(written), priced=single.actions.isin(priced)
            ).sort_values("gain", ascending=goal.kpi.sign < 0, ignore_index=True),
        )


def _measured(results: scenarios.Results, choices: Sequence[Choice], goal: Goal) -> pd.DataFrame:
    means, changes = results.summary()["mean"].unstack(sort=False), results.differences().xs(goal.kpi.name, level="kpi")
    gain = pd.DataFrame(0.0, results.scenarios, ["difference", "low", "high"])
    gain.update(changes)
    table = means.loc[results.scenarios, ["action_cost", "total_cost", "profit", "fill_rate"]].rename_axis(columns=None)
    table = table.assign(
        gain=gain.difference,
        gain_low=gain.low,
        gain_high=gain.high,
        worst_5_percent=results.ranking(goal.kpi.name).cvar,
    )
    table.insert(0, "actions", list(map(_label, choices)))
    return table.reset_index(drop=True)
