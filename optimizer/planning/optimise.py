"""Poses the planning problem for a model, and solves it."""

import time
from dataclasses import replace

import numpy as np

import twin
from optimizer.goal import read_targets, require_cost_of_shortage
from optimizer.planning.allowances import Allowances
from optimizer.planning.caveats import check_plannable
from optimizer.planning.milp import build_milp
from optimizer.planning.plans import Plan, read_plan
from optimizer.planning.problem import Problem
from optimizer.planning.progress import SearchLimits, Watch, unwatched
from optimizer.planning.rounding import in_whole_units
from optimizer.planning.search import PlanSearch
from twin import toolkit
from twin.toolkit import option


def plan(
    model: twin.Model,
    bucket: float | str,
    time_limit: float = 30,
    *,
    gap: float = 1e-4,
    fill_rate: float | str | None = None,
    safety_time: float | str = 0,
    watch: Watch = unwatched,
) -> Plan:
    """Plans production and purchases at the least cost, for mean demand and mean times.

    It plans the stocks whose policy is `plan`; failing that, those that are made; failing that, all
    that are replenished. It knows no disruption. To allow for chance, see `closed_loop`.
    Products that come in whole units are planned in those.

    Args:
        model: The model, under the scenario to plan for.
        bucket: The length of a period, in days or as text such as "1 w". A job must fit in one.
        time_limit: The seconds that the search may take. Building the problem and its first
            relaxation are never cut short.
        gap: Stop once the cost is proven to be within this share of the least possible.
        fill_rate: A floor on the share of demand that is filled in time, such as 0.95 or "95%".
        safety_time: How long before its demand supply should be in stock, in days or as text.
        watch: Is told the seconds spent, the best objective so far and the bound, at each step.

    Returns:
        The cheapest plan found.

    Raises:
        InputError: If the model can't be planned, `fill_rate` is out of reach, or no plan is found
            in time; or if not serving customers costs nothing and there is no `fill_rate`.

    Example:
        plan = optimizer.plan(model, "1 w", time_limit=10)
        print(plan.table, plan.promised)
        results = scenarios.run(model.edited(*plan.edits))
    """
    started = time.monotonic()
    problem = pose(model, bucket, fill_rate, safety_time)
    return solve(problem, SearchLimits.checked(time_limit, gap), watch, started)


def pose(
    model: twin.Model, bucket: float | str, fill_rate: float | str | None, safety_time: float | str
) -> Problem:
    """The problem for the whole horizon, from the opening state. The options are as in `plan`."""
    with toolkit.reading_option("bucket"):
        bucket_days = model.duration(bucket)
    if bucket_days <= 0:
        raise twin.InputError(f"Give {option('bucket')} a length above 0, such as 1 or 1 w.")
    with toolkit.reading_option("safety_time"):
        safety_days = model.duration(safety_time)
    if safety_days < 0:
        raise twin.InputError(f"Give {option('safety_time')} a length of 0 or more.")
    if fill_rate is None:
        require_cost_of_shortage(model, option("fill_rate"))
    else:
        fill_rate = read_targets({"fill_rate": fill_rate})["fill_rate"]
    network = model.network
    check_plannable(network)
    return Problem(
        model,
        twin.Position.opening(network),
        bucket_days,
        end=network.settings.horizon,
        allowances=Allowances(safety_time=safety_days),
        fill_rate=fill_rate,
    )


def solve(
    problem: Problem, limits: SearchLimits, watch: Watch = unwatched, started: float | None = None
) -> Plan:
    """The best plan found within the limits. Raises InputError, saying why, if there is none.

    Args:
        problem: What to plan.
        limits: When to stop.
        watch: Is told of each step.
        started: When the time began to count, by `time.monotonic`. By default now.
    """
    found = _search(problem, limits, watch, started)
    if found is not None:
        return found
    if problem.fill_rate is None:
        raise twin.InputError(
            "No plan was found in the time allowed. "
            f"Raise {option('time_limit')}, or {option('bucket')}."
        )
    # The MILP counts a late unit in every bucket that it waits, so the floor may be in reach yet.
    best = _best_service(problem, limits)
    if best.promised["fill_rate"] >= problem.fill_rate - 1e-9:
        found = _search(replace(problem, given_up=best.given_up), limits, watch)
    if found is None:
        raise twin.InputError(_why_out_of_reach(best, problem.fill_rate))
    return found


def _search(
    problem: Problem, limits: SearchLimits, watch: Watch, started: float | None = None
) -> Plan | None:
    if started is None:
        started = time.monotonic()
    milp = build_milp(problem)
    search = PlanSearch(milp, limits, started, watch)
    solved = search.run()
    if solved is None:
        return None
    rounded = in_whole_units(milp, search.columns, solved, search.progress)
    if rounded is None:
        return None
    return read_plan(milp, search.columns, solved, rounded, search.progress)


def _best_service(problem: Problem, limits: SearchLimits) -> Plan:
    """A quick plan that fills as many units as it can, whatever they cost."""
    for_service = replace(problem, fill_rate=None)
    demand = for_service.demand
    nothing = np.zeros(len(demand.stock))
    penalty = np.full(len(demand.stock), 1e3 * demand.prohibitive_cost.max())
    for_service.demand = replace(
        demand,
        price=nothing,
        lost_cost=nothing,
        late_cost=nothing,
        lost_penalty=penalty,
        late_penalty=penalty,
    )
    return solve(for_service, replace(limits, gap=0.01, steps=20))


def _why_out_of_reach(best: Plan, floor: float) -> str:
    load = best.load
    is_open = load.available_hours > 0
    is_full = load.planned_hours >= 0.98 * load.available_hours
    full_lines = [
        f"{line} is full in {len(buckets):,} of {best.problem.buckets:,} buckets"
        for line, buckets in load[is_open & is_full].groupby("line")
    ]
    cause = "No line is full, so lead times, supply or the opening state are the limit"
    if full_lines:
        cause = "; ".join(full_lines[:5])
    spell = twin.KPIS["fill_rate"].spell
    return (
        f"No plan was found with a fill rate of {spell(floor)}: "
        f"the best found has {spell(best.promised['fill_rate'])}. {cause}."
    )
