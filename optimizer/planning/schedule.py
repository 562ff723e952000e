"""Turns the buckets' amounts into a plan table: jobs, and dated orders.

A row is `counted_by` the end of the bucket whose demand it may serve.
"""

import numpy as np
import pandas as pd

from optimizer.planning.jobs import Shop
from optimizer.planning.problem import Problem


def _moves(problem: Problem, moved: np.ndarray) -> pd.DataFrame:
    """Goods are timed to arrive as their bucket starts, after their turn at the supplier's capacity."""
    number, bucket = np.nonzero(moved * problem.routes.planned[:, None])
    routes, units, sites = problem.routes[number], moved[number, bucket], problem.network.sites.site
    making = (
        pd.Series(units / routes.capacity)
        .groupby([routes.source, bucket - routes.lag])
        .transform("sum")
        .to_numpy()
    )
    start = (problem.edges[bucket] - routes.lead_time - making).clip(problem.position.now)
    return pd.DataFrame(
        {"product": problem.network.products.product[routes.product], "quantity": units}
        | {
            "start": start,
            "end": start + making + routes.lead_time,
            "counted_by": problem.edges[bucket + 1],
        }
        | {
            "line": "",
            "origin": sites[routes.origin],
            "destination": sites[routes.destination],
            "mode": routes.mode,
        }
        | {
            "stock": routes.buyer,
            "routing": -1,
            "route": routes.number,
            "good_units": units * routes.good_share,
        }
    )


def _jobs(problem: Problem, made: np.ndarray, moved: np.ndarray, held: np.ndarray) -> pd.DataFrame:
    network, jobs = (
        problem.network,
        Shop(problem, moved, held).jobs(made * problem.planned[problem.routings.stock, None]),
    )
    number, bucket, units, start, end = np.reshape(jobs, (-1, 5)).T
    routings = problem.routings[number := number.astype(int)]
    return pd.DataFrame(
        {"product": network.products.product[routings.product], "quantity": units}
        | {
            "start": start,
            "end": end,
            "counted_by": problem.edges[bucket.astype(int) + routings.lag + 1],
        }
        | {"line": network.lines.line[routings.line], "origin": "", "destination": "", "mode": ""}
        | {
            "stock": routings.stock,
            "routing": number,
            "route": -1,
            "good_units": units * routings.columns["yield"],
        }
    )


def schedule(
    problem: Problem, made: np.ndarray, moved: np.ndarray, held: np.ndarray
) -> pd.DataFrame:
    """For the planned stocks, in order of start. Times are days."""
    table = pd.concat([_moves(problem, moved), _jobs(problem, made, moved, held)])
    return table.sort_values("start", kind="stable", ignore_index=True)
