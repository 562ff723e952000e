"""The least and the most that lanes carry and sites make. A minimum gives way only if it must."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyomo.core as pyo
from pyomo.core.base.var import VarData

from optimizer.planning.milp.model import PENALTY, Milp, Minimum
from optimizer.planning.problem import Problem
from twin.toolkit import rounded_down, rounded_up


class _Lot(NamedTuple):
    """A job or an order that counts against a limit.

    Attributes:
        limit: Which one.
        bucket: In which it counts.
        stock: What it supplies.
        units: Those started or ordered.
        good_share: The yield.
        smallest: The least that it may be, if it is anything.
        unit_cost: For each of its units.
        fixed_cost: For having any.
    """

    limit: int
    bucket: int
    stock: int
    units: VarData
    good_share: float
    smallest: float
    unit_cost: float
    fixed_cost: float


def add_limits(milp: Milp) -> None:
    """Bounds the sum of each limit's lots in each bucket."""
    problem = milp.problem
    if not len(problem.network.limits):
        return
    by_place = defaultdict(list)
    for lot in (*_jobs(milp), *_orders(milp)):
        by_place[lot.limit, lot.bucket].append(lot)
    dearest = _dearest_unit(problem)
    for place, lots in by_place.items():
        most = problem.limits.most[place]
        if most < np.inf:
            total = pyo.quicksum(lot.good_share * lot.units for lot in lots)
            milp.require(total <= float(rounded_down(most) if _are_whole(problem, lots) else most))
        planned = [lot for lot in lots if problem.planned[lot.stock]]
        if planned and problem.limits.least[place] > 0:
            _add_minimum(milp, planned, dearest)


def _jobs(milp: Milp) -> Iterator[_Lot]:
    routings = milp.problem.routings
    for (routing, bucket), units in milp.model.make.items():
        if (limit := int(milp.problem.limits.of_routing[routing])) >= 0:
            yield _Lot(
                limit=limit,
                bucket=bucket,
                stock=int(routings.stock[routing]),
                units=units,
                good_share=float(routings.good_share[routing]),
                smallest=routings.min_batch[routing],
                unit_cost=routings.unit_cost[routing],
                fixed_cost=routings.setup_cost[routing] + routings.batch_cost[routing],
            )


def _orders(milp: Milp) -> Iterator[_Lot]:
    routes = milp.problem.routes
    for (route, bucket), units in milp.model.move.items():
        if (limit := int(milp.problem.limits.of_route[route])) >= 0:
            yield _Lot(
                limit=limit,
                bucket=bucket,
                stock=int(routes.buyer[route]),
                units=units,
                good_share=float(routes.good_share[route]),
                smallest=routes.min_order[route] + routes.multiple[route],
                unit_cost=routes.purchase_cost[route] + routes.unit_cost[route],
                fixed_cost=routes.shipment_cost[route],
            )


def _are_whole(problem: Problem, lots: list[_Lot]) -> bool:
    """Whether their good units will be, once the plan is rounded."""
    return all(problem.whole[lot.stock] and lot.good_share == 1 for lot in lots)


def _dearest_unit(problem: Problem) -> float:
    """More than a unit of anything could cost to supply, or to go without."""
    demand = problem.demand
    if_short = demand.price + demand.lost_cost + demand.late_cost * problem.buckets
    return float(demand.prohibitive_cost.max() + 10 * if_short.max(initial=0))


def _add_minimum(milp: Milp, lots: list[_Lot], dearest: float) -> None:
    problem = milp.problem
    limit, bucket, stock, *_ = lots[0]
    least = problem.limits.least[limit, bucket]
    least = float(rounded_up(least) if _are_whole(problem, lots) else least)
    product = int(problem.network.stocks.product[stock])
    under = milp.variable(milp.model.under, limit, bucket, product, least)
    total = pyo.quicksum(lot.good_share * lot.units for lot in lots)
    milp.require(total + under >= least)
    milp.minimums.append(Minimum(least, [lot.units for lot in lots], under))

    # Missing a bucket's minimum must weigh more than the dearest lot that would meet it.
    asked = problem.network.limits.least[limit] * problem.bucket
    rates = [
        (dearest + lot.unit_cost) * (1 + lot.smallest / asked) / lot.good_share
        + lot.fixed_cost / asked
        for lot in lots
    ]
    milp.charge(PENALTY, 10 * max(rates), under)
