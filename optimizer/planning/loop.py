"""Plans, simulates the plan, learns from where it broke, and plans again."""

from dataclasses import replace
from typing import Unpack

import pandas as pd

import scenarios
import twin
from optimizer import evidence
from optimizer.decision import BEST_PLAN
from optimizer.planning.optimise import pose, solve
from optimizer.planning.problem import Problem
from optimizer.planning.progress import SearchLimits
from optimizer.planning.rounds import Boldness, SimulatedPlan
from twin.toolkit import option

ATTEMPTS = (
    Boldness(timing=0.25, drift=0.6),
    Boldness(timing=0.05, drift=0.2),
    Boldness(timing=0.4, drift=0.05),
)
"""The first is tried after a round that brings a gain, and the next after each that doesn't."""


@scenarios.recorded()
def closed_loop(
    model: twin.Model,
    bucket: float | str,
    time_limit: float = 30,
    rounds: int = 6,
    replications: int = 100,
    *,
    gap: float = 0.001,
    fill_rate: float | str | None = None,
    safety_time: float | str = 0,
    **options: Unpack[scenarios.Options],
) -> scenarios.Results:
    """Plans in rounds, each allowing for what went wrong in the simulation of the best so far.

    A round adds safety time and buffer for the products that ran short, takes capacity from lines
    that were slower than planned, and lengthens lead times where supply was to blame. The plan with
    the best simulated profit is kept.

    Args:
        model: The model, under the scenario to plan for.
        bucket: The length of a period, in days or as text such as "1 w". A job must fit in one.
        time_limit: The seconds that the search for each plan may take.
        rounds: The most plans to make. It stops sooner after three in a row without a gain.
        replications: How many fresh ones check the best plan. A round takes about half as many.
        gap: Stop each search once its cost is proven to be within this share of the least possible.
        fill_rate: A floor on the fill rate, such as 0.95 or "95%". Meeting it comes before profit.
        safety_time: How long before its demand supply should be in stock, at the least.
        **options: How to simulate. Neither `workers` nor `cluster` changes the results.

            - `seed`: Another seed gives other random numbers. By default 0.
            - `out`: A folder to save the results in.
            - `workers`: How many to simulate with. By default one for each core.
            - `cluster`: The address of a dask.distributed scheduler to simulate on.
            - `progress`: Is told how many replications are done, and how many are planned.
            - `trace`, `daily_by`, `processes`: As in `twin.Simulation`.

    Returns:
        Results of the fresh replications, with these findings.

        - `plan`, `inventory`, `load`, `outcome`: The best plan, as in `Plan.findings`.
        - `rounds`: What each plan promised, and what its simulation gave.
        - `gains`: The best plan's KPIs against the first plan's, with 95% intervals.
        - `gains_over_model`: The same against the model as it is, if that runs without a new plan.

    Raises:
        InputError: As `plan` does; or if `out` holds unfinished results.

    Example:
        results = optimizer.closed_loop(model, "1 w", time_limit=10, rounds=4)
        print(results.rounds, results.plan)
    """
    problem = pose(model, bucket, fill_rate, safety_time)
    limits = SearchLimits.checked(time_limit, gap)
    if rounds < 1:
        raise twin.InputError(f"{option('rounds')} is {rounds}. Give 1 or more.")
    study = {
        "kind": "plan",
        "bucket": problem.bucket,
        "fill_rate": problem.fill_rate,
        "safety_time": model.duration(safety_time),
        "time_limit": time_limit,
        "gap": gap,
        "rounds": rounds,
        "replications": int(replications),
    }
    count = max(replications // 2, min(replications, 8))
    with evidence.open_batch(model, study, **options) as batch:
        # A search against the clock may find other plans, so it can't complete earlier results.
        out = options.get("out")
        if batch.holds_some and out:
            try:
                return scenarios.Results.open(out)
            except twin.InputError:
                raise twin.InputError(
                    f"{out} holds an unfinished check of other plans. Name a new folder."
                ) from None
        with scenarios.Sampler(model, rounds * count, ["shortages", "lines"], **options) as sampler:
            history, best = _improve(problem, limits, rounds, sampler, count)
        return _confirm(history, best, batch, replications)


def _improve(
    problem: Problem,
    limits: SearchLimits,
    rounds: int,
    sampler: scenarios.Sampler,
    replications: int,
) -> tuple[list[SimulatedPlan], SimulatedPlan]:
    """Every round, and the best of them."""
    best = SimulatedPlan(1, solve(problem, limits), sampler, replications)
    history = [best]
    failures = 0
    while len(history) < rounds and failures < len(ATTEMPTS) and best.breaks_its_promise:
        allowances = best.revised_allowances(ATTEMPTS[failures])
        try:
            plan = solve(replace(problem, allowances=allowances), limits)
        except twin.InputError:
            failures += 1
            continue
        latest = SimulatedPlan(len(history) + 1, plan, sampler, replications)
        history.append(latest)
        if latest.beats(best):
            best = latest
            failures = 0
        else:
            failures += 1
    return history, best


def _confirm(
    history: list[SimulatedPlan], best: SimulatedPlan, batch: scenarios.Batch, replications: int
) -> scenarios.Results:
    """Runs the first plan, the best, and the model as it is, on fresh replications."""
    problem = best.plan.problem
    variants = [
        replace(history[0].variant, name="first plan"),
        replace(best.variant, name=BEST_PLAN),
    ]
    has_baseline = _runs_without_new_plan(problem)
    if has_baseline:
        variants.append(batch.baseline)
    results = batch.simulate(variants, replications)

    gains = evidence.gains(results, BEST_PLAN)
    batch.warnings += best.plan.warnings
    if problem.fill_rate is not None:
        batch.warnings += evidence.unmet(gains, {"fill_rate": problem.fill_rate})
    rounds = [each.summary() | {"chosen": each is best} for each in history]
    findings = best.plan.findings()
    findings["rounds"] = pd.DataFrame(rounds)
    findings["gains"] = gains
    if has_baseline:
        against_model = results.only(batch.baseline.name, BEST_PLAN)
        findings["gains_over_model"] = evidence.gains(against_model, BEST_PLAN)
    return batch.finish(**findings)


def _runs_without_new_plan(problem: Problem) -> bool:
    network = problem.network
    waits_for_plan = network.stocks.policy[problem.planned] == "plan"
    return len(network.plan) > 0 or not waits_for_plan.any()
