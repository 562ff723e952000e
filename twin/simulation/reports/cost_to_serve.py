"""Passes the chain's costs down to its customers, along the flows that were simulated.

A *pool* is a stock or a row of demand, numbered as a route's `buyer` is. Every cost goes into a
pool, and each stock's pool is then shared among the units that left it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from twin.distributions import means
from twin.network import Network, reachable
from twin.simulation.reports.ledger import Columns, sum_all, sum_by
from twin.tables import Array

_TRACE = 1e-12
"""Stands for a load or a time of 0, so that a cost goes by the units where all are 0."""
_MOST_ROUNDS = 50
"""Only a plan or a process can send goods against the tiers, and so need a second."""


class Activity(NamedTuple):
    """What costs are shared by. Each has a row for each replication.

    Attributes:
        shipped: The units, by route.
        on_hand: The mean units, by stock.
        started: The units, by routing.
        setups: By routing.
        worked_days: Machine time without setups, by routing.
    """

    shipped: Array
    on_hand: Array
    started: Array
    setups: Array
    worked_days: Array


class Spending(NamedTuple):
    """All of `total_cost`, where it arose. Each has a row for each replication.

    Attributes:
        purchases: By route.
        transport: By route.
        receiving: By landing, as far as no route has it in its transport.
        duties: By landing.
        shortage: By row of demand.
        holding: By stock.
        stock_change: By stock, without what is `destroyed`.
        destroyed: The value that disruptions destroyed, by stock.
        overflow: By site.
        jobs: By routing.
        machines: The cost of busy hours, by line.
        overheads: By overhead.
    """

    purchases: Array
    transport: Array
    receiving: Array
    duties: Array
    shortage: Array
    holding: Array
    stock_change: Array
    destroyed: Array
    overflow: Array
    jobs: Array
    machines: Array
    overheads: Array


class _Tier(NamedTuple):
    """The `arcs` that leave the stocks of one tier, and each one's place among their `targets`."""

    arcs: Array
    sources: Array
    targets: Array
    target_of_arc: Array


class _Pools(NamedTuple):
    """One cost by pool, and the part of it that is in none."""

    amounts: Array
    unassigned: Array


def _shares(group: Array, weights: Array, count: int) -> tuple[Array, Array]:
    """Each member's share of its group's weight, and whether each group has none."""
    totals = sum_by(group, weights, count)
    is_idle = totals <= 0
    return weights / np.where(is_idle, 1, totals)[:, group], is_idle


def _spread(costs: Array, group: Array, weights: Array) -> _Pools:
    """Shares each group's cost among its members, by weight. A `group` of -1 is none."""
    with_none = np.column_stack([costs, np.zeros(len(costs))])
    count = with_none.shape[1]
    shares, is_idle = _shares(group % count, weights, count)
    return _Pools(with_none[:, group] * shares, sum_all(with_none * is_idle))


class CostToServe:
    """Shares out the costs of any of one network's replications."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._stock_count = len(network.stocks)
        self._pool_count = len(network.stocks) + len(network.demand)
        routes = network.routes
        needs = network.needs
        self._load = np.maximum(network.products.load, _TRACE)
        # An arc is a route from a stock, or a component's way into a product.
        self._sources = np.append(routes.source[routes.from_stock], needs.component_stock)
        self._targets = np.append(routes.buyer[routes.from_stock], needs.stock)

    @cached_property
    def _tiers(self) -> list[_Tier]:
        """From upstream down."""
        tier = self._network.stocks.tier[self._sources]
        by_tier = np.argsort(-tier, kind="stable")
        tiers = []
        for arcs in np.split(by_tier, np.flatnonzero(np.diff(tier[by_tier])) + 1):
            targets, target_of_arc = np.unique(self._targets[arcs], return_inverse=True)
            tiers.append(_Tier(arcs, self._sources[arcs], targets, target_of_arc))
        return tiers

    def parts(self, spending: Spending, activity: Activity) -> Columns:
        """Each part of the cost, by row of demand and last for no customer."""
        inbound, outbound = self._transport(spending, activity)
        nothing = np.zeros(len(spending.purchases))
        upstream = {
            "purchase_cost": _Pools(self._to_buyers(spending.purchases), nothing.copy()),
            "production_cost": self._production(spending, activity),
            "stock_change_cost": _Pools(
                self._to_stocks(spending.stock_change), sum_all(spending.destroyed)
            ),
            "inbound_cost": inbound,
            "duty_cost": _Pools(self._to_receivers(spending.duties), nothing.copy()),
            "holding_cost": self._holding(spending, activity),
            "fixed_cost": self._fixed(spending, activity),
        }
        shares, is_idle = self._outflows(activity)
        # Costs that go round would take the tiers endless rounds, so those are solved for.
        circular = np.flatnonzero(activity.shipped[:, self._network.routes.lateral].any(axis=1))
        for replication in circular.tolist():
            self._pass_round(list(upstream.values()), shares[replication], replication)
        parts = {name: self._pass_down(pools, shares, is_idle) for name, pools in upstream.items()}
        is_action = self._network.overheads.kpi == "action_cost"
        actions = sum_all(spending.overheads[:, is_action])
        parts["outbound_cost"] = outbound
        parts["shortage_cost"] = np.column_stack([spending.shortage, nothing])
        parts["action_cost"] = np.column_stack([np.zeros_like(spending.shortage), actions])
        return parts

    def _to_buyers(self, of_routes: Array) -> Array:
        return sum_by(self._network.routes.buyer, of_routes, self._pool_count)

    def _to_receivers(self, of_landings: Array) -> Array:
        return sum_by(self._network.landings.buyer, of_landings, self._pool_count)

    def _to_stocks(self, of_stocks: Array) -> Array:
        pools = np.zeros((len(of_stocks), self._pool_count))
        pools[:, : self._stock_count] = of_stocks
        return pools

    def _overheads(self, spending: Spending, kpi: str, owner: Array, count: int) -> Array:
        """The overheads of one KPI, summed for each of `count` owners."""
        is_chosen = (self._network.overheads.kpi == kpi) & (owner >= 0)
        return sum_by(owner[is_chosen], spending.overheads[:, is_chosen], count)

    def _load_shipped(self, activity: Activity) -> Array:
        return np.asarray(activity.shipped * self._load[self._network.routes.product])

    @cached_property
    def _transit_days(self) -> Array:
        return np.asarray(np.maximum(means(self._network.routes.transit_time), _TRACE))

    def _transport(self, spending: Spending, activity: Activity) -> tuple[_Pools, Array]:
        """What went to stocks, and the finished column of what went to customers."""
        network = self._network
        by_route = spending.transport
        idle = np.zeros(len(by_route))
        owner = network.overheads.fleet
        fleets = self._overheads(spending, "transport_cost", owner, len(network.fleets))
        if fleets.any():
            load_days = self._load_shipped(activity) * self._transit_days
            for_fleets, idle = _spread(fleets, network.routes.fleet, load_days)
            by_route = by_route + for_fleets
        by_buyer = self._to_buyers(by_route) + self._to_receivers(spending.receiving)
        to_stocks, to_customers = np.hsplit(by_buyer, [self._stock_count])
        outbound = np.column_stack([to_customers, np.zeros_like(idle)])
        return _Pools(self._to_stocks(to_stocks), idle), outbound

    @cached_property
    def _setup_days(self) -> Array:
        return means(self._network.routings.setup_time)

    def _production(self, spending: Spending, activity: Activity) -> _Pools:
        """Lines go by the machine time of each product, and crews by their people's time."""
        network = self._network
        lines = network.lines
        line = network.routings.line
        owners = network.overheads
        days = activity.worked_days + activity.setups * self._setup_days
        days += activity.started * _TRACE
        shifts = self._overheads(spending, "production_cost", owners.line, len(lines))
        wages = self._overheads(spending, "production_cost", owners.crew, len(network.crews))
        for_lines = _spread(spending.machines + shifts, line, days)
        for_crews = _spread(wages, lines.crew[line], days * lines.crew_size[line])
        by_routing = spending.jobs + for_lines.amounts + for_crews.amounts
        amounts = sum_by(network.routings.stock, by_routing, self._pool_count)
        return _Pools(amounts, for_lines.unassigned + for_crews.unassigned)

    def _holding(self, spending: Spending, activity: Activity) -> _Pools:
        """A site's overflow goes by the room that each stock took."""
        stocks = self._network.stocks
        room = activity.on_hand.clip(0) * self._load[stocks.product] * ~stocks.in_progress
        overflow, unassigned = _spread(spending.overflow, stocks.site, room)
        return _Pools(self._to_stocks(spending.holding + overflow), unassigned)

    def _fixed(self, spending: Spending, activity: Activity) -> _Pools:
        """A site's cost goes by the load that it shipped, and a customer's by what it was sent."""
        network = self._network
        routes = network.routes
        costs = self._overheads(spending, "fixed_cost", network.overheads.site, len(network.sites))
        if not costs.any():
            return _Pools(np.zeros((len(costs), self._pool_count)), np.zeros(len(costs)))
        load = self._load_shipped(activity)
        # A customer bears its own cost even if it was sent nothing.
        sent = self._to_buyers(load)[:, self._stock_count :] + _TRACE**2
        site = np.append(routes.origin, network.demand.customer)
        pool = np.append(routes.buyer, np.arange(self._stock_count, self._pool_count))
        shared, unassigned = _spread(costs, site, np.hstack([load, sent]))
        return _Pools(sum_by(pool, shared, self._pool_count), unassigned)

    def _outflows(self, activity: Activity) -> tuple[Array, Array]:
        """Each arc's share of the units that left its stock, and the stocks that none left."""
        network = self._network
        started = sum_by(network.routings.stock, activity.started, self._stock_count)
        consumed = started[:, network.needs.stock] * network.needs.quantity
        units = np.hstack([activity.shipped[:, network.routes.from_stock], consumed])
        return _shares(self._sources, units, self._stock_count)

    def _pass_round(self, costs: list[_Pools], shares: Array, replication: int) -> None:
        """Empties one replication's stocks, though goods went round in circles.

        All that passes through a stock is its own cost, and its shares of what passes through its
        sources. That is a linear system, with a solution for the stocks that lead to a customer.
        """
        from scipy import sparse

        count = self._stock_count
        is_customer = np.arange(self._pool_count) >= count
        is_used = shares > 0
        leads_out = reachable(is_customer, self._targets[is_used], self._sources[is_used])
        is_open = is_used & leads_out[self._sources]
        arcs = (self._targets[is_open], self._sources[is_open])
        passing = sparse.csc_array((shares[is_open], arcs), (self._pool_count, self._pool_count))
        own = np.column_stack([pools.amounts[replication] for pools in costs])
        system = sparse.eye_array(self._pool_count, format="csc") - passing
        through = sparse.linalg.splu(system).solve(own)
        for pools, amounts in zip(costs, through.T, strict=True):
            pools.unassigned[replication] += amounts[~leads_out].sum()
            pools.amounts[replication] = np.where(is_customer, amounts, 0)

    def _pass_down(self, pools: _Pools, shares: Array, is_idle: Array) -> Array:
        """Empties the stocks' pools into the customers'. What no unit took along is nobody's."""
        amounts = pools.amounts
        at_stocks, at_customers = np.hsplit(amounts, [self._stock_count])
        for _ in range(_MOST_ROUNDS):
            if not (at_stocks * ~is_idle).any():
                break
            for arcs, sources, targets, target_of_arc in self._tiers:
                moving = amounts[:, sources] * shares[:, arcs]
                amounts[:, sources] *= is_idle[:, sources]
                amounts[:, targets] += sum_by(target_of_arc, moving, len(targets))
        return np.column_stack([at_customers, pools.unassigned + sum_all(at_stocks)])
