"""The numbers that keep the MILP tight: the most and the least that it needs, and what a floor is worth."""

from collections import defaultdict

import numpy as np

from optimizer.planning.problem import Problem

FLOOR_URGE = 0.3
"""A unit below a floor for a bucket weighs so much of a unit short, so that customers come first."""


def product_ceilings(problem: Problem) -> np.ndarray:
    """For each product, no less than a plan could ever need of it from each bucket on."""
    network, demand, stocks, routings = (
        problem.network,
        problem.demand,
        problem.network.stocks,
        problem.routings,
    )
    direct = np.zeros((len(network.products), problem.buckets))
    later = demand.units[:, ::-1].cumsum(axis=1)[:, ::-1]
    np.add.at(
        direct,
        stocks.product[demand.stock],
        np.where(demand.waits[:, None] == 0, later, later[:, :1]),
    )
    np.add.at(direct, stocks.product, problem.floors.max(axis=1, keepdims=True))
    np.add.at(direct, routings.product, routings.min_batch[:, None])
    np.add.at(
        direct,
        problem.routes.product,
        (problem.routes.min_order + problem.routes.multiple)[:, None],
    )
    waste = np.ones(len(network.products))
    np.maximum.at(waste, routings.product, 1 / routings.columns["yield"])
    np.maximum.at(waste, problem.routes.product, 1 / problem.routes.good_share)
    recipes: dict[tuple[int, int], float] = defaultdict(float)
    for _, product, component, quantity in network.needs.each("product", "component", "quantity"):
        recipes[product, component] = max(recipes[product, component], quantity)
    (products, components), quantities = (
        np.array(list(recipes), int).reshape(-1, 2).T,
        np.array(list(recipes.values())),
    )
    ceilings = passing = direct * waste[:, None]
    while passing.any():
        passing, used = (
            np.zeros_like(passing),
            passing[products] * (quantities * waste[components])[:, None],
        )
        np.add.at(passing, components, used)
        ceilings = ceilings + passing
    return np.asarray(ceilings)


def requirements(problem: Problem) -> np.ndarray:
    """What each product's supply must reach by each bucket for nothing to lack, its use as a component aside."""
    product = problem.network.stocks.product
    needed = np.zeros((len(problem.network.products), problem.buckets))
    np.add.at(needed, product[problem.demand.stock], problem.demand.units.cumsum(axis=1))
    np.add.at(needed, product, problem.floors - problem.arriving.cumsum(axis=1))
    return needed


def floor_urges(problem: Problem) -> np.ndarray:
    """Enough to pay for a unit and, over the whole floor, for a setup."""
    demand, stocks = problem.demand, problem.network.stocks
    short, setup = np.zeros(len(problem.network.products)), np.zeros(len(stocks))
    lost, late = demand.lost_cost + demand.lost_urge, demand.late_cost + demand.late_urge
    np.maximum.at(
        short, stocks.product[demand.stock], demand.price + np.where(demand.waits > 0, late, lost)
    )
    np.maximum.at(setup, problem.routings.stock, problem.routings.setup_cost)
    np.maximum.at(setup, problem.routes.buyer, problem.routes.shipment_cost)
    firm = demand.worth / 5 + 2 * setup / np.maximum(stocks.safety_stock, 1e-9)
    return np.asarray(
        np.maximum(
            FLOOR_URGE * short[stocks.product] + 2 * stocks.holding_cost * problem.bucket,
            firm * (stocks.safety_stock > 0) * problem.planned,
        )
    )
