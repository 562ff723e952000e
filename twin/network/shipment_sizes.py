"""Estimates the usual shipment on each route, for what must price one before any run."""

from typing import NamedTuple

import numpy as np

from twin.distributions import means
from twin.network.arrays import first_of_each, groups, total
from twin.network.flows import Flows
from twin.network.propagation import DemandGraph, mean_starts
from twin.network.tables import Floats, Ints, Routes, Supplies
from twin.schema import POLICIES
from twin.tables import Rows

MOST_TIERS = 12
"""Cycles haven't been ruled out yet, so demand is followed only so far."""


class _Orders(NamedTuple):
    """The usual order of each of some buyers.

    Attributes:
        units: Its size.
        rhythm: Is equal for those of a site that order at the same moments.
        chance: That the buyer orders at such a moment.
    """

    units: Floats
    rhythm: Ints
    chance: Floats


def with_usual_shipments(
    flows: Flows, supplies: Supplies, products: Rows, horizon: float, is_needed: bool
) -> Routes:
    """The routes, with `usual_units`, `usual_weight` and `usual_load`.

    Args:
        flows: With linked routes.
        supplies: What the routes from suppliers refer to.
        products: With their `weight` and `load`.
        horizon: The days that the known orders are spread over.
        is_needed: Whether any price depends on them. If not, a shipment is one unit.
    """
    routes = flows.routes
    weight = products.weight[routes.product]
    load = products.load[routes.product]
    if not is_needed:
        ones = np.ones(len(routes))
        return routes.with_columns(usual_units=ones, usual_weight=weight, usual_load=load)

    of_stocks = _of_stocks(flows, horizon)
    of_customers = _of_customers(flows)
    wanted, rhythm, chance = (
        np.append(*both)[routes.buyer] for both in zip(of_stocks, of_customers, strict=True)
    )
    least = np.maximum(routes.of_supply(supplies.min_order, 0), routes.multiple)
    units = np.maximum(wanted, least)
    units = np.where(units > 0, units, 1)
    together = groups(routes.lane, rhythm)

    def with_company(own: Floats) -> Floats:
        return np.asarray(own * (1 - chance) + total(together, own * chance)[together])

    shipment_load = with_company(units * load)
    # A load that waits for `min_load` has several orders on it.
    orders = np.maximum(routes.min_load / np.where(shipment_load > 0, shipment_load, np.inf), 1)
    return routes.with_columns(
        usual_units=units * orders,
        usual_weight=with_company(units * weight) * orders,
        usual_load=shipment_load * orders,
    )


def _of_customers(flows: Flows) -> _Orders:
    demand = flows.demand
    orders = flows.orders
    lines = np.bincount(orders.demand, minlength=len(demand))
    listed_units = total(orders.demand, orders.quantity, len(demand)) / np.maximum(lines, 1)
    on_new_date = first_of_each(groups(orders.customer, orders.date))
    dates = np.bincount(orders.customer[on_new_date], minlength=demand.customer.max(initial=0) + 1)
    listed_chance = np.minimum(lines / np.maximum(dates[demand.customer], 1), 1)
    beat = np.where(demand.steady, -means(demand.interval), demand.cadence)
    return _Orders(
        units=np.where(demand.random, means(demand.quantity), listed_units),
        rhythm=groups(demand.random, beat * demand.random),
        chance=np.where(demand.random, demand.probability, listed_chance),
    )


def _of_stocks(flows: Flows, horizon: float) -> _Orders:
    """A stock orders its policy's lot, or else what is used between reviews, or in a day."""
    stocks = flows.stocks
    count = len(stocks)
    listed = total(flows.orders.demand, flows.orders.quantity, len(flows.demand)) / horizon
    direct = np.append(np.zeros(count), np.maximum(flows.demand.rate, listed))
    graph = DemandGraph.along(flows.routes, flows.needs, mean_starts(flows.routings, count))
    rate = graph.explode(np.nan_to_num(direct), MOST_TIERS)[:count]

    in_lots = [name for name, policy in POLICIES.items() if "order_quantity" in policy.columns]
    lot = np.where(np.isin(stocks.policy, in_lots), stocks.order_quantity, 0)
    lot = np.where(stocks.policy == "min_max", stocks.order_up_to - stocks.reorder_point, lot)
    is_periodic = stocks.review_period > 0
    used = rate * np.where(is_periodic, stocks.review_period, lot == 0)
    units = np.nan_to_num(np.fmax(lot, used))
    return _Orders(
        units=units,
        rhythm=groups(np.where(is_periodic, -stocks.review_period, np.arange(count))),
        chance=np.nan_to_num(used / np.where(units > 0, units, 1)),
    )
