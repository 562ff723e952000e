"""The rolling planner: a SimPy process, installed under the name `planner`."""

import math
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import simpy

import twin
from optimizer.goal import Goal
from optimizer.planning.plans import solve
from optimizer.planning.problem import Allowances, Problem
from optimizer.planning.search import Limits

Steps = Generator[simpy.Event, Any, None]
LOOKS_AHEAD = 10
"""Buckets, beyond the chain's lead time."""
GAP = 0.01


def planner(
    sim: twin.Simulation,
    every: float | str = 7,
    bucket: float | str | None = None,
    horizon: float | str | None = None,
    frozen: float | str | None = None,
    safety_time: float | str = 0,
    outage: float | str | None = None,
    effort: int = 2,
    log: list[pd.DataFrame] | None = None,
) -> Steps:
    """Replans the stocks whose policy is `plan` every so often, from what can be known then.

    What a plan starts within its `frozen` days is firm. What is shut is taken to stay so for `outage` days, or for as
    long again as it has been. `effort` counts steps of the search instead of seconds, so that a replication can be
    repeated. Each plan's firm rows are appended to `log`.
    """
    model, env = sim.model, sim.env
    period = model.duration(every)
    width, firm = (period if each is None else model.duration(each) for each in (bucket, frozen))
    lasting = 3 * period if outage is None else model.duration(outage)
    ahead = (
        model.longest_lead_time() + LOOKS_AHEAD * max(width, period)
        if horizon is None
        else model.duration(horizon)
    )
    spare = model.duration(safety_time)
    if not (0 < width <= period <= firm <= ahead) or any(
        abs(math.remainder(each, width)) > 1e-9 for each in (period, firm)
    ):
        raise twin.InputError(
            "The planner needs 0 < every ≤ frozen ≤ horizon, with every and frozen in whole buckets."
        )
    if not (
        isinstance(effort, int)
        and min(effort, spare, lasting) >= 0
        and isinstance(log, list | None)
    ):
        raise twin.InputError(
            "The planner's safety_time, outage and effort are 0 or more, and only Python gives a log."
        )
    _check_model(model)
    waiting: list[Any] = []
    firm_until = all_open = 0.0
    while env.now < env.horizon - 1e-9:
        end, position = min(env.now + ahead, env.horizon), _with_firm(sim, waiting)
        if not (position.route_is_shut.any() or (position.line_speed < 1).any()):
            all_open = env.now
        allowances = Allowances(spare, outage=max(lasting, env.now - all_open))
        problem = Problem(model, position, width, end, allowances, frozen_until=firm_until)
        rows = solve(problem, Limits(gap=GAP, parts=effort)).rows
        firm_until, until = env.now + firm, min(env.now + period, env.horizon)
        rows = rows[rows.start < firm_until - 1e-9]
        if log is not None:
            log.append(rows)
        waiting = sorted([*waiting, *rows.itertuples()], key=lambda row: row.start)
        while waiting and waiting[0].start < until - 1e-9:
            yield env.timeout(max(waiting[0].start - env.now, 0))
            row, network = waiting.pop(0), model.network
            stock = sim.stock(network.sites.site[network.stocks.site[row.stock]], row.product)
            stock.order(row.good_units, row.line or row.origin, row.mode or None)
        yield env.timeout(max(until - env.now, 0))


def _check_model(model: twin.Model) -> None:
    if not (model.network.stocks.policy == "plan").any():
        raise twin.InputError(
            "The planner has nothing to plan. Give the stocks that it should supply the policy plan."
        )
    if len(model.network.plan):
        raise twin.InputError(
            "The planner makes its own plan. Remove the plan table, or move its rows to pipeline."
        )
    Goal.of(model, "profit", {})


def _with_firm(sim: twin.Simulation, waiting: list[Any]) -> twin.Position:
    """Firm rows that haven't been released yet count as open supply, and their inputs as owed."""
    position, network = sim.position(), sim.model.network
    if not waiting:
        return position
    rows, owed = pd.DataFrame(waiting), position.owed.copy()
    for row in waiting:
        needs = network.needs[network.needs.stock == row.stock]
        if row.routing >= 0:
            np.add.at(owed, needs.component_stock, needs.quantity * row.quantity)
        elif (source := network.routes.source[row.route]) < len(owed):
            owed[source] += row.quantity
    columns = {
        "stock": rows.stock,
        "units": rows.good_units,
        "arrives": rows.end,
        "routing": rows.routing,
        "route": rows.route,
    }
    firm = type(position.receipts)(
        rows.stock.to_numpy(), **{name: each.to_numpy() for name, each in columns.items()}
    )
    return replace(position, owed=owed, receipts=position.receipts + firm)
