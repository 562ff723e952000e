"""Chooses the best combination of corrective actions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pandas as pd

import scenarios
import twin
from optimizer import evidence
from optimizer.actions.menu import Menu, label, own_actions, read_prices
from optimizer.actions.proposals import propose
from optimizer.actions.selection import Choice, Selection
from optimizer.goal import Goal

MOST_ON_FRONTIER = 6
BOTTLENECK_REPLICATIONS = 20


def _constraints(
    model: twin.Model, baseline: scenarios.Variant, replications: int, options: scenarios.Options
) -> pd.DataFrame:
    with scenarios.Sampler(model, 0, ["shortages", "fleets"], **options) as sampler:
        first = range(min(replications, BOTTLENECK_REPLICATIONS))
        causes, fleets = (sampler.table(name, baseline, first) for name in ("shortages", "fleets"))
    use = fleets.groupby("fleet", observed=True).utilization.mean()
    labels = dict.fromkeys(["cause", "site", "line", "lane", "product"], "str")
    return scenarios.name_constraints(model, causes.astype(labels).reset_index(drop=True), use)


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

    `budget` caps their outlay over the run. `prices` gives the daily cost of a kind of proposal; one with no cost
    from there or from the model is only valued. The findings are `recommendation`, `gains`, `frontier` and `actions`.
    """
    goal, rates, own = (
        Goal.of(model, kpi, targets, tail),
        read_prices(prices or {}),
        own_actions(model, actions),
    )
    if budget is not None and not 0 <= budget < math.inf:
        raise twin.InputError(f"The budget is {budget:g}. Give 0 or more.")
    study: dict[str, Any] = {
        "kind": "recommend",
        "kpi": goal.kpi.name,
        "tail": tail,
        "targets": goal.targets,
    }
    study |= {
        "budget": budget,
        "prices": rates,
        "proposing": proposing,
        "replications": int(replications),
    }
    study["actions"] = {name: model.scenario(name).digest for name in own}
    with evidence.open_batch(model, study, **options) as batch:
        proposals = (
            propose(model, _constraints(model, batch.baseline, replications, options))
            if proposing
            else []
        )
        menu = Menu(model, own, proposals, rates)
        planned = round(replications * (2 + 0.15 * min(2 ** len(menu.priced), 256)))
        with scenarios.Sampler(model, planned, **options) as sampler:
            selection = Selection(sampler, goal, replications, menu.variant)
            winner = selection.best(
                menu.priced, menu.allowed(sampler, math.inf if budget is None else budget)
            )
            frontier = [Choice(), winner, *selection.frontier(MOST_ON_FRONTIER)]
        checked = list(dict.fromkeys([*frontier, *(Choice({name}) for name in menu.names)]))
        results = batch.simulate(list(map(menu.variant, checked)), replications)
        gains = evidence.gains(results, menu.variant(winner).name, [goal.kpi.name, *goal.targets])
        batch.warnings += evidence.unmet(gains, goal.targets)
        outcome = {"actions": label(winner), "scenarios": menu.as_yaml(winner)}
        effort = {"combinations": len(selection.estimates), "replications": sampler.done}
        table = _measured(results, checked, goal)
        single = table[[len(choice) == 1 for choice in checked]]
        single = single.assign(
            proposed=single.actions.isin(menu.proposed), priced=single.actions.isin(menu.priced)
        )
        return batch.finish(
            recommendation=pd.DataFrame([outcome | effort]),
            gains=gains,
            frontier=table.assign(recommended=table.actions == label(winner))[: len(set(frontier))],
            actions=single.sort_values("gain", ascending=goal.kpi.sign < 0, ignore_index=True),
        )


def _measured(results: scenarios.Results, choices: Sequence[Choice], goal: Goal) -> pd.DataFrame:
    means, changes = (
        results.summary()["mean"].unstack(sort=False),
        results.differences().xs(goal.kpi.name, level="kpi"),
    )
    gain = pd.DataFrame(0.0, results.scenarios, ["difference", "low", "high"])
    gain.update(changes)
    table = means.loc[
        results.scenarios, ["action_cost", "total_cost", "profit", "fill_rate"]
    ].rename_axis(columns=None)
    table = table.assign(
        gain=gain.difference,
        gain_low=gain.low,
        gain_high=gain.high,
        worst_5_percent=results.ranking(goal.kpi.name).cvar,
    )
    table.insert(0, "actions", list(map(label, choices)))
    return table.reset_index(drop=True)
