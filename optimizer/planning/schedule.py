"""Turns the buckets' amounts into a plan's rows: jobs, and dated orders."""

import numpy as np
import pandas as pd

import twin
from optimizer.planning.jobs import JobScheduler, ScheduledJob
from optimizer.planning.problem import Problem


def schedule(
    problem: Problem, made: np.ndarray, moved: np.ndarray, held: np.ndarray
) -> pd.DataFrame:
    """The rows that supply the planned stocks.

    Args:
        problem: What was planned.
        made: What is started on each routing in each bucket.
        moved: What arrives by each route in each bucket, before yield.
        held: What each stock closes each bucket with.

    Returns:
        The columns of the `plan` table, in order of `start`, with times in days. Besides, the
        numbers of its `stock`, `routing` and `route`; its `good_units`; and `counted_by`, the end
        of the bucket whose demand it may serve.
    """
    orders = _orders(problem, moved)
    jobs = _jobs(problem, made, moved, held)
    rows = pd.concat([orders, jobs])
    return rows.sort_values("start", kind="stable", ignore_index=True)


def _orders(problem: Problem, moved: np.ndarray) -> pd.DataFrame:
    """Goods are timed to arrive as their bucket starts, after their turn at the supplier."""
    network = problem.network
    route, bucket = np.nonzero(moved * problem.routes.planned[:, None])
    routes = problem.routes[route]
    units = moved[route, bucket]

    departure = problem.departures[route, bucket]
    own_turn = pd.Series(units / routes.capacity)
    all_turns = own_turn.groupby([routes.source, departure]).transform("sum").to_numpy()
    latest = network.latest_orders(routes.number, problem.edges[bucket] - routes.delay) - all_turns
    start = latest.clip(problem.position.now)
    return pd.DataFrame(
        {
            "product": network.products.product[routes.product],
            "quantity": units,
            "start": start,
            "end": network.mean_arrivals(routes.number, start + all_turns) + routes.delay,
            "counted_by": problem.edges[bucket + 1],
            "line": "",
            "step": "",
            "origin": network.sites.site[routes.origin],
            "destination": network.sites.site[routes.destination],
            "mode": routes.mode,
            "stock": routes.buyer,
            "routing": -1,
            "route": routes.number,
            "good_units": units * routes.good_share,
        }
    )


def _steps(network: twin.Network) -> np.ndarray:
    """Each routing's step as a cell, which is blank if its product has only one."""
    routings = network.routings
    is_in_steps = np.isin(routings.key, routings.key[routings.stage > 0])
    return np.where(is_in_steps, routings.step.astype(int).astype(str), "").astype(object)


def _jobs(problem: Problem, made: np.ndarray, moved: np.ndarray, held: np.ndarray) -> pd.DataFrame:
    network = problem.network
    is_planned = problem.planned[problem.routings.stock]
    scheduler = JobScheduler(problem, moved, held)
    jobs = scheduler.jobs(made * is_planned[:, None])
    table = np.reshape(jobs, (-1, len(ScheduledJob._fields)))
    routing, bucket, units, start, end = table.T
    routing = routing.astype(int)
    routings = problem.routings[routing]
    arrival = bucket.astype(int) + routings.lag
    return pd.DataFrame(
        {
            "product": network.products.product[routings.product],
            "quantity": units,
            "start": start,
            "end": end,
            "counted_by": problem.edges[arrival + 1],
            "line": network.lines.line[routings.line],
            "step": _steps(network)[routing],
            "origin": "",
            "destination": "",
            "mode": "",
            "stock": routings.stock,
            "routing": routing,
            "route": -1,
            "good_units": units * routings.good_share,
        }
    )
