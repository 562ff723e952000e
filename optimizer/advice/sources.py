"""Where each stock gets its goods today, in what lots, and at what cost."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import twin
from twin import toolkit
from twin.toolkit import Bools, DemandGraph, Floats, Ints


class Lots(NamedTuple):
    """The sizes that an order may have, before yield.

    Attributes:
        least: The smallest.
        step: What it is a multiple of, or 0.
        batch: A larger job is split into batches of this size, and a rest of at least `least`.
    """

    least: float
    step: float
    batch: float

    def raised(self, units: float) -> float:
        """The smallest that is no less than `units`."""
        if units <= 0:
            return 0.0
        full = self._in_full_batches(units)
        rest = self._in_steps(units - full, math.ceil, -1e-9)
        return full + (max(rest, self.least) if rest > 0 else 0.0)

    def lowered(self, units: float) -> float:
        """The largest that is no more than `units`, or 0."""
        if units <= 0 or math.isinf(units):
            return max(units, 0.0)
        full = self._in_full_batches(units)
        rest = self._in_steps(units - full, math.floor, 1e-9)
        return full + (rest if rest >= self.least - 1e-9 else 0.0)

    def _in_full_batches(self, units: float) -> float:
        return 0.0 if math.isinf(self.batch) else math.floor(units / self.batch + 1e-9) * self.batch

    def _in_steps(self, units: float, rounded: Callable[[float], int], slack: float) -> float:
        if self.step:
            return rounded(units / self.step + slack) * self.step
        return units if units > 1e-9 else 0.0


@dataclass(frozen=True)
class Sources:
    """An entry for each stock. Its main source is the one that gets most of today's order.

    Attributes:
        orders: Whether it has a policy and a source.
        route: That of its main source, or -1.
        routing: Likewise, if it is made.
        route_shares: For each route, its share of its buyer's orders.
        started: For each routing, the units that it starts for a good one that its product orders.
        jobs: For each routing, the jobs that it runs for an order of its product.
        graph: The units that a stock takes from others for a good one that it orders.
        reliance: For each arc of that, the share of the stock's supply that waits if it runs short.
        least: The smallest order, before yield.
        step: What an order is a multiple of, or 0.
        batch: The largest job.
        good_share: The distribution of the main source's yield, or None for a transfer.
        mean_yield: Its mean.
        unit_cost: All that has been spent on a good unit by the time that it is in the stock.
        age: The mean days that goods have travelled by then.
    """

    orders: Bools
    route: Ints
    routing: Ints
    route_shares: Floats
    started: Floats
    jobs: Floats
    graph: DemandGraph
    reliance: Floats
    least: Floats
    step: Floats
    batch: Floats
    good_share: np.ndarray
    mean_yield: Floats
    unit_cost: Floats
    age: Floats

    def lots(self, stock: int) -> Lots:
        """Those of a stock."""
        return Lots(float(self.least[stock]), float(self.step[stock]), float(self.batch[stock]))


def find_sources(
    network: twin.Network, rehearsal: toolkit.Rehearsal, opening: twin.Position
) -> Sources:
    """Tries an order for each stock, to see where the sourcing rules send it today."""
    stocks = network.stocks
    routes = network.routes
    count = len(stocks)
    has_route = np.isin(stocks.stock, routes.buyer[routes.draws & ~routes.lateral])
    orders = (has_route | stocks.made) & (stocks.policy != "none") & ~stocks.in_progress
    asking = np.flatnonzero(orders)
    trial = toolkit.TrialOrders(asking, np.ones(len(asking)), np.zeros(len(asking)))
    placed = rehearsal.place(trial, is_ample=True)
    route = np.full(count, -1)
    by_size = np.argsort(placed.units, kind="stable")
    route[placed.stock[by_size]] = placed.route[by_size]
    route = _without_loans(routes, route)
    is_made = orders & (route < 0) & stocks.made

    is_usual = np.where(is_made, _made_shares(network) > 0, toolkit.lookup(routes.usual, route, 0))
    is_usual = is_usual.astype(bool) & ~_is_partly_shut(network, opening)
    usual_shares = routes.share * (routes.usual & routes.of_buyer_stock(is_usual, False))
    route_shares = np.where(np.isin(np.arange(len(routes)), route[~is_usual]), 1, usual_shares)
    made_share = np.where(is_usual, _made_shares(network), is_made)
    line_shares = _line_shares(network, opening)
    started, graph, reliance = _requirements(network, route_shares, made_share, line_shares)

    routing = np.full(count, -1)
    by_share = np.argsort(line_shares, kind="stable")
    routing[network.routings.stock[by_share]] = by_share
    routing = np.where(is_made, routing, -1)
    good_share = np.where(
        is_made,
        toolkit.lookup(network.routings.good_share, routing, None),
        toolkit.lookup(network.supplies.good_share, toolkit.lookup(routes.supply, route, -1), None),
    )
    least, step = _least_and_step(network, route, routing)
    return Sources(
        orders=orders,
        route=route,
        routing=routing,
        route_shares=route_shares,
        started=started,
        jobs=line_shares * (started > 0),
        graph=graph,
        reliance=reliance,
        least=least,
        step=step,
        batch=toolkit.lookup(network.routings.max_batch, routing, np.inf),
        good_share=good_share,
        mean_yield=np.nan_to_num(twin.means(good_share), nan=1),
        unit_cost=_unit_costs(network, route_shares, started, graph),
        age=_ages(network, route_shares),
    )


def _without_loans(routes: toolkit.Routes, route: Ints) -> Ints:
    """A lateral lane gives only what it can spare, so the buyer's first lane stands in for it."""
    first = np.searchsorted(routes.buyer, np.arange(len(route)))
    return np.where(toolkit.lookup(routes.lateral, route, False), first, route)


def _made_shares(network: twin.Network) -> Floats:
    routings = network.routings
    return toolkit.greatest(routings.stock, routings.usual_share, len(network.stocks))


def _is_partly_shut(network: twin.Network, opening: twin.Position) -> Bools:
    routes = network.routes
    return np.isin(network.stocks.stock, routes.buyer[routes.usual & opening.route_is_shut])


def _line_shares(network: twin.Network, opening: twin.Position) -> Floats:
    """Each routing's share of its step's jobs: by speed, among the best lines that aren't shut."""
    routings = network.routings
    count = len(network.stocks)
    is_running = opening.line_speed[routings.line] > 0
    has_running = toolkit.total(routings.stock, is_running, count) > 0
    priority = np.where(is_running | ~has_running[routings.stock], routings.priority, np.inf)
    best = np.full(count, np.inf)
    np.minimum.at(best, routings.stock, priority)
    machines = network.lines.machines[routings.line].clip(1e-9, 1e9)
    speed = machines / twin.means(routings.unit_time).clip(1e-12)
    speed = speed * (priority == best[routings.stock])
    return np.asarray(speed / toolkit.total(routings.stock, speed, count)[routings.stock])


def _requirements(
    network: twin.Network, route_shares: Floats, made_share: Floats, line_shares: Floats
) -> tuple[Floats, DemandGraph, Floats]:
    """The `started`, `graph` and `reliance` of Sources. Goods between steps are passed through."""
    stocks = network.stocks
    routes = network.routes
    routings = network.routings
    per_good_unit = line_shares / twin.means(routings.good_share)
    starts = toolkit.total(routings.stock, per_good_unit, len(stocks))
    handovers = network.needs[network.needs.in_progress]
    handed_over = handovers.quantity * starts[handovers.stock]
    steps = DemandGraph(handovers.stock, handovers.component_stock, handed_over)
    wanted = steps.explode(np.where(stocks.in_progress, 0.0, made_share))

    needs = network.needs[~network.needs.in_progress & (wanted[network.needs.stock] > 0)]
    makers = stocks.finished[needs.stock]
    transfers = routes.from_stock & routes.to_stock & (route_shares > 0)
    graph = DemandGraph(
        users=np.append(routes.buyer[transfers], makers),
        sources=np.append(routes.source[transfers], needs.component_stock),
        units=np.append(route_shares[transfers], needs.quantity * (wanted * starts)[needs.stock]),
    )
    reliance = np.append(route_shares[transfers], made_share[makers])
    return per_good_unit * wanted[routings.stock], graph, reliance


def _least_and_step(network: twin.Network, route: Ints, routing: Ints) -> tuple[Floats, Floats]:
    """Under `mrp`, the `order_quantity` is a multiple too."""
    stocks = network.stocks
    routes = network.routes
    routings = network.routings
    min_order = routes.of_supply(network.supplies.min_order, 0)
    least = toolkit.lookup(min_order, route, 0) + toolkit.lookup(routings.min_batch, routing, 0)
    step = toolkit.lookup(routes.multiple, route, 0) + toolkit.lookup(routings.multiple, routing, 0)
    step = np.where(step > 0, step, network.products.whole[stocks.product])
    own = np.where(stocks.policy == "mrp", np.nan_to_num(stocks.order_quantity), 0)
    step = np.where(own > 0, _raised(own, step), step)
    return np.maximum(_raised(least, step), step), step


def _raised(units: Floats, step: Floats) -> Floats:
    return np.where(step > 0, toolkit.rounded_up(units / np.where(step > 0, step, 1)) * step, units)


def _unit_costs(
    network: twin.Network, route_shares: Floats, started: Floats, graph: DemandGraph
) -> Floats:
    count = len(network.stocks)
    routes = network.routes
    routings = network.routings
    supplies = network.supplies
    price = routes.of_supply(supplies.unit_cost / twin.means(supplies.good_share), 0)
    bought = route_shares * (price + network.tariffs().linear_rate)
    hours = 24 * twin.means(routings.unit_time)
    made = started * (routings.unit_cost + hours * network.lines.hourly_cost[routings.line])
    own = toolkit.total(routes.buyer[routes.to_stock], bought[routes.to_stock], count)
    own += toolkit.total(network.stocks.finished[routings.stock], made, count)
    return DemandGraph(graph.sources, graph.users, graph.units).explode(own)


def _ages(network: twin.Network, route_shares: Floats) -> Floats:
    inbound = network.routes.to_stock
    routes = network.routes[inbound]
    shares = route_shares[inbound]
    own = toolkit.total(routes.buyer, shares * twin.means(routes.transit_time), len(network.stocks))
    moved = routes.from_stock & (shares > 0)
    return DemandGraph(routes.source[moved], routes.buyer[moved], shares[moved]).explode(own)
