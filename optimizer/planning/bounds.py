"""The numbers that keep the MILP tight: the most and the least that it needs, and its penalties."""

from collections import defaultdict

import numpy as np

from optimizer.planning.demand import DemandClasses
from optimizer.planning.problem import Problem
from twin.toolkit import DemandGraph, rounded_up

FLOOR_WEIGHT = 0.3
"""A unit below a floor for a bucket weighs so much of a unit short, so customers come first."""


def product_ceilings(problem: Problem) -> np.ndarray:
    """For each product, no less than a plan could ever need of it from each bucket on."""
    routes = problem.routes
    starts = np.ones(len(problem.network.products))
    np.maximum.at(starts, problem.network.stocks.product, _starts_in_all_steps(problem))
    np.maximum.at(starts, routes.product, 1 / routes.good_share)
    direct = _direct_ceilings(problem) * starts[:, None]
    recipes = _heaviest_recipes(problem, starts)
    products = np.arange(len(starts))

    # A parent's last unit is whole, and takes all of its components.
    ceilings: np.ndarray = np.zeros_like(direct)
    while True:
        needed = direct.copy()
        np.add.at(needed, recipes.sources, recipes.units[:, None] * ceilings[recipes.users])
        needed = _in_whole_units(problem, products, needed)
        if np.array_equal(needed, ceilings):
            return ceilings
        ceilings = needed


def _starts_in_all_steps(problem: Problem) -> np.ndarray:
    """For each finished stock, the units that its worst lines start for a good one."""
    stocks = problem.network.stocks
    by_step = np.ones(len(stocks))
    np.maximum.at(by_step, problem.routings.stock, 1 / problem.routings.good_share)
    starts = np.ones(len(stocks))
    np.multiply.at(starts, stocks.finished, by_step)
    return starts


def _in_whole_units(problem: Problem, product: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Rounds up each row of units whose product is whole."""
    is_whole = problem.network.products.whole[product]
    return np.where(is_whole[:, None], rounded_up(units), units)


def _direct_ceilings(problem: Problem) -> np.ndarray:
    """The demand still to come, the highest floors, and what minimum lots and flows may add."""
    demand = problem.demand
    routings = problem.routings
    routes = problem.routes
    product = problem.network.stocks.product
    highest_floors = problem.floors.max(axis=1, keepdims=True)
    rounding = routes.min_order + routes.multiple

    most = np.zeros((len(problem.network.products), problem.buckets))
    sold = product[demand.stock]
    np.add.at(most, sold, _in_whole_units(problem, sold, _servable(demand)))
    np.add.at(most, product, _in_whole_units(problem, product, highest_floors))
    np.add.at(most, routings.product, routings.min_batch[:, None])
    np.add.at(most, routes.product, rounding[:, None])
    # Each step may round up to a whole unit.
    np.add.at(most, product, problem.network.stocks.in_progress[:, None])
    return np.asarray(most + problem.limits.forced())


def _servable(demand: DemandClasses) -> np.ndarray:
    """The most that each class could take from each bucket on. If it waits, that is all of it."""
    backwards = np.fliplr(demand.units)
    still_due = np.fliplr(backwards.cumsum(axis=1))
    everything = still_due[:, :1]
    can_wait = demand.waits > 0
    return np.where(can_wait[:, None], everything, still_due)


def _heaviest_recipes(problem: Problem, starts: np.ndarray) -> DemandGraph:
    """Between products: the most of each component that any site starts for a unit."""
    most: dict[tuple[int, int], float] = {}
    in_all_steps: dict[tuple[int, int], float] = defaultdict(float)
    needs = problem.network.needs
    cells = needs[~needs.in_progress].each("product", "component", "component_stock", "quantity")
    for _, product, component, stock, quantity in cells:
        in_all_steps[product, stock] += quantity
        pair = product, component
        most[pair] = max(most.get(pair, 0.0), in_all_steps[product, stock])
    pairs = np.array(list(most), int)
    products, components = pairs.reshape(-1, 2).T
    quantities = np.array(list(most.values()))
    return DemandGraph(products, components, quantities * starts[components])


def requirements(problem: Problem) -> np.ndarray:
    """What each product's supply must reach by each bucket, its use as a component aside."""
    demand = problem.demand
    product = problem.network.stocks.product
    due = demand.units.cumsum(axis=1)
    arrived = problem.arriving.cumsum(axis=1)
    needed = np.zeros((len(problem.network.products), problem.buckets))
    np.add.at(needed, product[demand.stock], due)
    is_finished = ~problem.network.stocks.in_progress
    np.add.at(needed, product[is_finished], (problem.floors - arrived)[is_finished])
    return needed


def floor_penalties(problem: Problem) -> np.ndarray:
    """For each stock, the penalty for a unit below its floor at a bucket's close."""
    stocks = problem.network.stocks
    shortage = _shortage_costs(problem)[stocks.product]
    usual = FLOOR_WEIGHT * shortage + 2 * stocks.holding_cost * problem.bucket

    # A safety stock that the user set must pay for a unit and, over all its units, for a setup.
    setup = np.zeros(len(stocks))
    np.maximum.at(setup, problem.routings.stock, problem.routings.setup_cost)
    np.maximum.at(setup, problem.routes.buyer, problem.routes.shipment_cost)
    for_setup = 2 * setup / np.maximum(stocks.safety_stock, 1e-9)
    firm = problem.demand.prohibitive_cost / 5 + for_setup
    is_firm = problem.planned & (stocks.safety_stock > 0)
    return np.asarray(np.maximum(usual, np.where(is_firm, firm, 0)))


def _shortage_costs(problem: Problem) -> np.ndarray:
    """For each product, the most that a unit short weighs in any class."""
    demand = problem.demand
    network = problem.network
    if_lost = demand.lost_cost + demand.lost_penalty
    if_late = demand.late_cost + demand.late_penalty
    by_class = demand.price + np.where(demand.waits > 0, if_late, if_lost)
    costs = np.zeros(len(network.products))
    np.maximum.at(costs, network.stocks.product[demand.stock], by_class)
    return costs
