"""Chooses the best combination of corrective actions."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Unpack

import pandas as pd

import scenarios
import twin
from optimizer import evidence
from optimizer.actions.candidates import (
    NO_ACTION,
    CandidateActions,
    Combination,
    Feasibility,
    label,
    own_actions,
    read_prices,
)
from optimizer.actions.proposals import propose
from optimizer.actions.selection import MOST_COMBINATIONS, ActionSelection
from optimizer.goal import SearchGoal
from optimizer.outlays import check_budget

MOST_ON_FRONTIER = 6
BOTTLENECK_REPLICATIONS = 20


@scenarios.recorded()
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
    """Finds the best combination of your own actions and those that the bottlenecks suggest.

    Args:
        model: The model, under the scenario to act in.
        replications: How many each action gets alone, and how many fresh ones check the winner.
        budget: The most to spend on actions over the run. By default there is no limit.
        kpi: What to improve. By default `profit`.
        tail: Whether to improve the mean of the worst 5% of replications, instead of all.
        targets: A floor or a cap on the mean of some KPIs, such as `{"fill_rate": 0.95}`.
        actions: The scenarios to weigh. By default those that have a `cost` and add no disruption.
        proposing: Whether to add the actions that the bottlenecks suggest.
        prices: The daily cost of each of the `ACTION_KINDS`, such as `{"machine": 900}`. A
            suggestion with no cost, from here or from the model, is valued but never chosen.
        **options: How to simulate. Neither `workers` nor `cluster` changes the results.

            - `seed`: Another seed gives other random numbers. By default 0.
            - `out`: A folder to save the results in.
            - `workers`: How many to simulate with. By default one for each core.
            - `cluster`: The address of a dask.distributed scheduler to simulate on.
            - `progress`: Is told how many replications are done, and how many are planned.
            - `trace`, `daily_by`, `processes`: As in `twin.Simulation`.

    Returns:
        Results of the fresh replications, with these findings.

        - `recommendation`: The winner's `actions`, and those as YAML under `scenarios`.
        - `gains`: Its KPIs against the model as it is, with 95% intervals.
        - `frontier`: The combinations that no other beats on both profit and fill rate.
        - `actions`: What each action gains alone.

    Raises:
        InputError: If there is no action to weigh, an option is wrong, or not serving customers
            costs nothing and no target prevents it.

    Example:
        results = optimizer.recommend(model, budget=200_000, prices={"machine": 900})
        print(results.recommendation.scenarios[0])
    """
    goal = SearchGoal.of(model, kpi, targets, tail)
    daily_prices = read_prices(prices or {})
    own = own_actions(model, actions)
    check_budget(budget)
    study = {
        "kind": "recommend",
        "kpi": goal.kpi.name,
        "tail": tail,
        "targets": goal.targets,
        "budget": budget,
        "prices": daily_prices,
        "proposing": proposing,
        "replications": int(replications),
        "actions": {name: model.scenario(name).digest for name in own},
    }
    with evidence.open_batch(model, study, **options) as batch:
        proposals = []
        if proposing:
            bottlenecks = _bottlenecks(model, batch.baseline, replications, options)
            proposals = propose(model, bottlenecks)
        candidates = CandidateActions(model, own, proposals, daily_prices)
        with scenarios.Sampler(model, _effort(candidates, replications), **options) as sampler:
            shortlist = _select(candidates, sampler, goal, replications, budget)
        return _confirm(shortlist, candidates, batch, goal, replications)


def _bottlenecks(
    model: twin.Model, baseline: scenarios.Variant, replications: int, options: scenarios.Options
) -> pd.DataFrame:
    """The shortages of a few replications, each with the constraint that caused it."""
    numbers = range(min(replications, BOTTLENECK_REPLICATIONS))
    with scenarios.Sampler(model, 0, ["shortages", "fleets"], **options) as sampler:
        shortages = sampler.table("shortages", baseline, numbers)
        fleets = sampler.table("fleets", baseline, numbers)
    utilization = fleets.groupby("fleet", observed=True).utilization.mean()
    as_text = dict.fromkeys(["cause", "site", "line", "lane", "product"], "str")
    shortages = shortages.astype(as_text).reset_index(drop=True)
    return scenarios.name_constraints(model, shortages, utilization)


def _effort(candidates: CandidateActions, replications: int) -> int:
    """About so many replications will the selection take."""
    combinations = min(2 ** len(candidates.priced), MOST_COMBINATIONS)
    return round(replications * (2 + 0.15 * combinations))


class _Shortlist(NamedTuple):
    """What the selection found, and the `combinations` and `replications` that it took."""

    winner: Combination
    frontier: list[Combination]
    combinations: int
    replications: int


def _select(
    candidates: CandidateActions,
    sampler: scenarios.Sampler,
    goal: SearchGoal,
    replications: int,
    budget: float | None,
) -> _Shortlist:
    selection = ActionSelection(sampler, goal, replications, candidates.variant)
    feasibility = Feasibility(candidates, sampler, math.inf if budget is None else budget)
    winner = selection.best(candidates.priced, feasibility.allows)
    frontier = [NO_ACTION, winner, *selection.frontier(MOST_ON_FRONTIER)]
    return _Shortlist(
        winner,
        frontier=list(dict.fromkeys(frontier)),
        combinations=len(selection.estimates),
        replications=sampler.done,
    )


def _confirm(
    shortlist: _Shortlist,
    candidates: CandidateActions,
    batch: scenarios.Batch,
    goal: SearchGoal,
    replications: int,
) -> scenarios.Results:
    """Runs the frontier, and each action alone, on fresh replications."""
    winner = shortlist.winner
    singles = [Combination({name}) for name in candidates.names]
    checked = list(dict.fromkeys(shortlist.frontier + singles))
    results = batch.simulate([candidates.variant(each) for each in checked], replications)
    gains = evidence.gains(results, candidates.variant(winner).name, goal.kpi_names)
    batch.warnings += evidence.unmet(gains, goal.targets)

    recommendation = {
        "actions": label(winner),
        "scenarios": candidates.as_yaml(winner),
        "combinations": shortlist.combinations,
        "replications": shortlist.replications,
    }
    measured = _measured(results, checked, goal)
    frontier = measured[: len(shortlist.frontier)]
    alone = measured[[len(each) == 1 for each in checked]]
    alone = alone.assign(
        proposed=alone.actions.isin(candidates.proposed),
        priced=alone.actions.isin(candidates.priced),
    )
    return batch.finish(
        recommendation=pd.DataFrame([recommendation]),
        gains=gains,
        frontier=frontier.assign(recommended=frontier.actions == label(winner)),
        actions=alone.sort_values("gain", ascending=goal.kpi.sign < 0, ignore_index=True),
    )


def _measured(
    results: scenarios.Results, combinations: Sequence[Combination], goal: SearchGoal
) -> pd.DataFrame:
    """A row for each combination: its main KPIs, and its gain in the goal's."""
    kpi = goal.kpi.name
    means = results.summary()["mean"].unstack(sort=False)
    # The first has no difference from itself.
    gain = pd.DataFrame(0.0, results.scenarios, ["difference", "low", "high"])
    gain.update(results.differences().xs(kpi, level="kpi"))

    table = means.loc[results.scenarios, ["action_cost", "total_cost", "profit", "fill_rate"]]
    table = table.rename_axis(columns=None).assign(
        gain=gain.difference,
        gain_low=gain.low,
        gain_high=gain.high,
        worst_5_percent=results.ranking(kpi).cvar,
    )
    table.insert(0, "actions", [label(each) for each in combinations])
    return table.reset_index(drop=True)
