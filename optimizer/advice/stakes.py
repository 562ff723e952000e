"""What it costs each stock to keep its customers waiting, or to lose them."""

from dataclasses import dataclass

import numpy as np

import twin
from optimizer.advice.sources import Sources
from twin import toolkit
from twin.toolkit import Floats


@dataclass(frozen=True)
class Stakes:
    """An entry for each stock, on average over the units that its customers order.

    Attributes:
        notice: The least time from an order until it is due. It is 0 where stocks order too.
        impatient: The share of the units that can be lost.
        patience: How long after they are due that is, for the least patient.
        lost_cost: For a unit lost: its `lost_cost` and price, less what it would have cost.
        late_cost: For a unit that is late: its part of the fines.
        backorder_cost: For a unit a day overdue.
        is_priced: Whether failing them costs anything at all.
        ends: When all the demand that reaches the stock has ended, or infinity.
    """

    notice: Floats
    impatient: Floats
    patience: Floats
    lost_cost: Floats
    late_cost: Floats
    backorder_cost: Floats
    is_priced: toolkit.Bools
    ends: Floats


def find_stakes(network: twin.Network, sources: Sources) -> Stakes:
    """Weighs the terms of each stock's customers by their mean demand."""
    count = len(network.stocks)
    every = network.routes
    is_served = every.to_customer & every.from_stock & every.first_choice
    routes = every[is_served]
    stock = routes.source
    terms = network.demand[routes.demand]
    volume, price, line_size = (each[routes.demand] for each in _volumes(network))
    weight = routes.share * volume.clip(1e-12)

    def mean(values: Floats, among: Floats) -> Floats:
        weights = toolkit.total(stock, among, count).clip(1e-300)
        return np.asarray(toolkit.total(stock, values * among, count) / weights)

    def least(values: Floats) -> Floats:
        found = np.full(count, np.inf)
        np.minimum.at(found, stock, values)
        return np.where(np.isfinite(found), found, 0)

    can_lose = np.isfinite(terms.patience)
    delivery = network.tariffs().linear_rate[is_served]
    margin = price + terms.lost_cost - delivery - sources.unit_cost[stock]
    order_value = line_size * price + _other_lines(network)[routes.demand]
    fines = (terms.fine + terms.fine_share * order_value) / line_size
    penalties = can_lose * (price + terms.lost_cost) + terms.backorder_cost + fines
    supplies_stocks = np.isin(np.arange(count), sources.graph.sources)
    return Stakes(
        notice=np.where(supplies_stocks, 0, least(terms.due_in)),
        impatient=mean(can_lose.astype(float), weight),
        patience=least(terms.patience),
        lost_cost=mean(margin, weight * can_lose),
        late_cost=mean(fines, weight),
        backorder_cost=mean(terms.backorder_cost, weight),
        is_priced=mean(penalties, weight) > 0,
        ends=_ends(network, sources, routes),
    )


def _volumes(network: twin.Network) -> tuple[Floats, Floats, Floats]:
    """For each row of demand: its units a day, their mean price, and the units on a line."""
    demand = network.demand
    orders = network.orders
    count = len(demand)
    days = network.settings.horizon
    listed = toolkit.total(orders.demand, orders.quantity, count)
    own_price = np.where(np.isnan(orders.price), demand.price[orders.demand], orders.price)
    revenue = toolkit.total(orders.demand, orders.quantity * own_price, count)
    volume = demand.rate + listed / days
    weighted = (demand.rate * demand.price + revenue / days) / volume.clip(1e-300)
    listed_size = listed / np.bincount(orders.demand, minlength=count).clip(1)
    drawn_size = demand.rate * twin.means(demand.interval) / demand.probability.clip(1e-9)
    size = np.where(demand.rate > 0, drawn_size, listed_size)
    return volume, np.where(volume > 0, weighted, demand.price), np.where(size > 0, size, 1)


def _other_lines(network: twin.Network) -> Floats:
    """For each row of demand, the mean value of the rest of an order that it is on."""
    demand = network.demand
    interval = twin.means(demand.interval)
    drawn = demand.rate * interval * demand.price
    at_one_moment = toolkit.groups(demand.customer, demand.order, interval, demand.first)
    order = np.where(demand.steady, at_one_moment, len(demand) + toolkit.groups(demand.cadence))
    of_drawn = toolkit.total(order, drawn)[order] - drawn

    lines = network.orders
    listed = lines.quantity * demand.price[lines.demand]
    order = toolkit.groups(lines.customer, lines.order, np.where(lines.order == "", lines.date, 0))
    others = toolkit.total(lines.demand, toolkit.total(order, listed)[order] - listed, len(demand))
    of_listed = others / np.bincount(lines.demand, minlength=len(demand)).clip(1)
    return np.where(demand.rate > 0, of_drawn, of_listed)


def _ends(network: twin.Network, sources: Sources, routes: toolkit.Routes) -> Floats:
    demand = network.demand
    orders = network.orders
    last = np.where(np.isnan(demand.last), np.inf, demand.last + demand.due_in)
    last[network.forecast.demand[network.forecast.demand >= 0]] = np.inf
    np.maximum.at(last, orders.demand, orders.due_dates(demand))
    ends = toolkit.greatest(routes.source, last[routes.demand], len(network.stocks))
    graph = sources.graph
    for _ in range(network.stocks.tier.max(initial=0)):
        np.maximum.at(ends, graph.sources, ends[graph.users])
    return ends
