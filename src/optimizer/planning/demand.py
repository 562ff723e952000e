"""Customers' demand as the planner sees it: by the stock that serves it, and by whether it waits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import twin


@dataclass(frozen=True)
class Demand:
    """A row for each *class*. Its costs are means, since the chain doesn't serve its best customers first.

    `short_cost` is for a unit lost, or for a unit a bucket late; `urge` is charged as well, but is no real cost.
    """

    stock: np.ndarray
    is_lost: np.ndarray
    units: np.ndarray
    price: np.ndarray
    delivery_cost: np.ndarray
    short_cost: np.ndarray
    urge: np.ndarray
    worth: np.ndarray
    """For each stock, more than it could cost to supply a unit."""


def gather_demand(model: twin.Model, position: twin.Position, edges: np.ndarray, has_floor: bool) -> Demand:
    from scipy import sparse

    network, bucket = model.network, edges[1] - edges[0]
    count, routes = len(network.stocks), network.routes
    routes = routes[(routes.buyer >= count) & (routes.source < count) & routes.first_choice]
    terms = network.demand[routes.buyer - count]
    keys, kind = np.unique(2 * routes.source + (terms.patience < bucket), return_inverse=True)
    is_lost = keys % 2 == 1
    penalty = np.where(terms.patience < bucket, terms.lost_cost, terms.backorder_cost * bucket)
    weights = 1, terms.price, routes.unit_cost + network.sites.handling_cost[routes.origin], penalty
    reach = [
        sparse.csr_array((routes.share * each, (kind, routes.buyer - count)), (len(keys), len(network.demand)))
        for each in weights
    ]
    units, *totals = np.split(model.expected_due(sparse.vstack(reach), edges), len(weights))
    price, delivery, penalty = (each.sum(axis=1) / np.maximum(units.sum(axis=1), 1e-300) for each in totals)

    stocks, routings = network.stocks, network.routings
    setups = np.bincount(routings.stock, routings.setup_cost, count).max(initial=0) + network.routes.shipment_cost.max(
        initial=0
    )
    dearest = network.products.value[stocks.product] + stocks.holding_cost * (edges[-1] - edges[0])
    worth = 10 * (1 + dearest + setups / np.where(stocks.demand_rate > 0, stocks.demand_rate * bucket, np.inf))
    # Without a charge for lateness a plan would gladly be late, and without any charge it would supply nothing.
    urge = np.where(penalty > 0, 0, np.where(price > 0, price * ~is_lost, worth[keys // 2] * (not has_floor)))
    owing = np.flatnonzero(position.owed > 1e-9)
    owed, none = np.zeros((len(owing), len(edges) - 1)), np.zeros(len(owing))
    owed[:, 0] = position.owed[owing]
    columns = (
        (keys // 2, owing),
        (is_lost, none > 0),
        (units, owed),
        (price, none),
        (delivery, none),
        (penalty, none),
        (urge, worth[owing]),
    )
    return Demand(*map(np.concatenate, columns), worth)  # type: ignore[call-arg]


def gross_demand(network: twin.Network, demand: Demand, routes: Any, routings: Any) -> np.ndarray:
    """What each stock must give in each bucket, passed up the usual lanes and the BOMs, each `lag` earlier."""
    count, needs, buckets = len(network.stocks), network.needs, demand.units.shape[1]
    routes = routes[(routes.source < count) & routes.first_choice]
    waste, making = np.ones(count), np.zeros(count, int)
    np.maximum.at(waste, routings.stock, 1 / routings.columns["yield"])
    np.maximum.at(making, routings.stock, routings.lag)
    sources, users = np.append(routes.source, needs.component_stock), np.append(routes.buyer, needs.stock)
    units = np.append(routes.share, needs.quantity * waste[needs.stock])
    later = np.minimum(np.arange(buckets) + np.append(routes.lag, making[needs.stock])[:, None], buckets)
    passing = np.zeros((count, buckets + 1))
    np.add.at(passing[:, :-1], demand.stock, demand.units)
    gross = np.zeros_like(passing)
    while passing.any():
        gross += passing
        passing, pulled = np.zeros_like(passing), units[:, None] * passing[users[:, None], later]
        np.add.at(passing[:, :-1], sources, pulled)
    return gross[:, :-1]
