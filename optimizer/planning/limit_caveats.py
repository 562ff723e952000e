"""The limits of lanes, sites and stocks that a plan breaks, or has no say in."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from optimizer.planning.capacity import bucket_of
from optimizer.planning.problem import Problem

MOST_NAMED = 5


def limit_caveats(
    problem: Problem, rows: pd.DataFrame, made: np.ndarray, moved: np.ndarray, held: np.ndarray
) -> Iterator[str]:
    """The warnings for a plan.

    Args:
        problem: What was planned.
        rows: The plan's jobs and orders.
        made: What is started on each routing in each bucket.
        moved: What arrives by each route in each bucket, before yield.
        held: What each stock closes each bucket with.
    """
    yield from _minimums_missed(problem, problem.limits.shortfalls(made, moved))
    yield from _limits_not_steered(problem)
    yield from _lots_too_large(problem)
    yield from _above_max_stock(problem, rows, held)
    yield from _policies_off_demand(problem)
    demand = problem.network.demand
    if (demand.has_live_forecast | (demand.bias != 1)).any():
        yield (
            "The plan expects the table forecast, or else the mean demand. Only mrp and "
            "days_of_cover go by forecasting and forecast_error."
        )


def _minimums_missed(problem: Problem, shortfalls: np.ndarray) -> Iterator[str]:
    limits = problem.network.limits
    is_missed = shortfalls > 1e-5 * np.maximum(problem.limits.least, 1)
    missed = np.flatnonzero(is_missed.any(axis=1)).tolist()
    for limit in missed[:MOST_NAMED]:
        yield (
            f"The plan can't meet the {limits.column(limit, 'min')} of {limits.name[limit]} in "
            f"{is_missed[limit].sum():,} of {problem.buckets:,} buckets, first from day "
            f"{problem.edges[is_missed[limit].argmax()]:g}. "
            f"It is {shortfalls[limit].sum():,g} units short in all."
        )
    if len(missed) > MOST_NAMED:
        yield f"Nor can it meet the minimums of {_listed(limits.name[missed[MOST_NAMED:]])}."


def _limits_not_steered(problem: Problem) -> Iterator[str]:
    limits = problem.network.limits
    is_only_for_plans = (limits.site < 0) | (limits.least > 0)
    names = limits.name[is_only_for_plans & ~problem.limits.is_steered]
    if len(names):
        yield (
            f"The plan decides no order or job of {_listed(names)}, so it can't keep to the limits "
            "there. It supplies only the planned stocks, and routes no customer's order."
        )


def _lots_too_large(problem: Problem) -> Iterator[str]:
    routes = problem.routes
    routings = problem.routings
    least_order = np.maximum(routes.min_order, routes.multiple)
    least_order = np.maximum(least_order, problem.whole[routes.buyer])
    smallest = np.append(least_order * routes.good_share, routings.least_job * routings.good_share)
    limit = np.append(problem.limits.of_route, problem.limits.of_routing)
    room = np.append(problem.limits.most.max(axis=1), np.inf)[limit]
    is_too_large = (room > 0) & (smallest > room * (1 + 1e-9))
    if is_too_large.any():
        limits = problem.network.limits
        lot = is_too_large.argmax()
        name = problem.network.stock_name(np.append(routes.buyer, routings.stock)[lot])
        yield (
            f"The least lot of {name} is more than the {limits.column(limit[lot], 'max')} of "
            f"{limits.name[limit[lot]]} allows in a bucket. Lengthen it."
        )


def _above_max_stock(problem: Problem, rows: pd.DataFrame, held: np.ndarray) -> Iterator[str]:
    """Goes by the position as a bucket starts: the stock carried over, and all that is open."""
    stocks = problem.network.stocks
    if np.isinf(stocks.max_stock[problem.planned]).all():
        return
    edges = problem.edges
    stock = rows.stock.to_numpy(int)
    units = rows.good_units.to_numpy(float)
    changes = np.zeros((len(stocks), len(edges)))
    # A job that waits for an earlier step may start after the last bucket.
    next_edge = np.searchsorted(edges[:-1], rows.start.to_numpy(float) - 1e-9)
    np.add.at(changes, (stock, next_edge), units)
    np.add.at(changes, (stock, bucket_of(rows.counted_by.to_numpy(float), edges)), -units)
    ordered = changes.cumsum(axis=1)[:, :-1]
    position = ordered + np.fliplr(np.fliplr(problem.arriving).cumsum(axis=1))
    position[:, 1:] += held[:, :-1]
    highest = np.where(ordered > 1e-6, position, 0).max(axis=1)
    above = np.flatnonzero(highest > stocks.max_stock + 1e-6)
    if len(above):
        names = [problem.network.stock_name(each) for each in above.tolist()]
        yield (
            f"The plan isn't held to max_stock, and passes that of {_listed(np.array(names))}. "
            f"It takes the position of {names[0]} to {highest[above[0]]:,g} or more."
        )


def _policies_off_demand(problem: Problem) -> Iterator[str]:
    """The MILP has the stocks that aren't planned order just what they need."""
    network = problem.network
    for rows in (network.stocks, network.later_policies):
        keeps_policy = ~problem.planned[rows.stock] & network.stocks.replenished[rows.stock]
        starts_late = rows.first_review > np.maximum(rows.review_period, problem.edges[0])
        for is_off, what in (
            (rows.policy == "fixed", "orders a fixed quantity"),
            (starts_late, "orders nothing until its first_review"),
        ):
            if (keeps_policy & is_off).any():
                name = network.stock_name(rows.stock[keeps_policy & is_off][0])
                yield (
                    f"{name} {what}, but the plan expects it to order what it needs. "
                    "Give it the policy plan."
                )


def _listed(names: np.ndarray) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
