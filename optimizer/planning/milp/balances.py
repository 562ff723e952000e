"""What is held: each stock's balance and floor, and each product's totals."""

import numpy as np
import pyomo.core as pyo
from pyomo.core.base.var import VarData

from optimizer.planning.bounds import floor_penalties
from optimizer.planning.milp.model import PENALTY, Expression, Milp


def add_balances(milp: Milp) -> None:
    """A stock closes with what it opened with, plus its flows and receipts, less its demand."""
    problem = milp.problem
    stocks = problem.network.stocks
    net_demand = np.zeros_like(problem.arriving)
    np.add.at(net_demand, problem.demand.stock, problem.demand.units)
    net_demand -= problem.arriving
    holding_costs = np.outer(stocks.holding_cost, np.diff(problem.edges))
    penalties = floor_penalties(problem)

    for stock, product in enumerate(stocks.product.tolist()):
        floors = problem.floors[stock].tolist()
        opening: Expression = 0
        for bucket, net in enumerate(net_demand[stock].tolist()):
            closing = milp.variable(milp.model.hold, stock, bucket, product)
            milp.charge("holding_cost", holding_costs[stock, bucket], closing)
            flows = milp.flows[stock, bucket]
            milp.require(pyo.quicksum([opening, -closing, *flows]) == net)
            if floors[bucket] > 0:
                below = _add_floor(milp, stock, bucket, closing, floors[bucket])
                milp.charge(PENALTY, penalties[stock], below)
            opening = closing


def _add_floor(milp: Milp, stock: int, bucket: int, closing: VarData, floor: float) -> VarData:
    """Returns how far below it the stock closes."""
    product = int(milp.problem.network.stocks.product[stock])
    below = milp.variable(milp.model.below, stock, bucket, product, floor)
    milp.require(closing + below >= floor)
    milp.shortfalls[product, bucket].append(below)
    return below


def add_totals(milp: Milp) -> None:
    """For each product with lots, its supply so far and its shortfall. The cuts use these."""
    model = milp.model
    for product in {lot.product for lot in milp.lots}:
        before: Expression = 0
        for bucket in range(milp.problem.buckets):
            supplied = milp.variable(model.supplied, product, bucket, product)
            supplies = milp.supplies[product, bucket]
            milp.require(pyo.quicksum([before, -supplied, *supplies]) == 0)
            before = supplied

            shortfall = milp.variable(model.shortfall, product, bucket, product)
            shortfalls = milp.shortfalls[product, bucket]
            milp.require(pyo.quicksum([-shortfall, *shortfalls]) == 0)
