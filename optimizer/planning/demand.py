"""Customers' demand as the planner sees it: by the stock that serves it, and by whether it waits."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import twin


@dataclass(frozen=True)
class Demand:
    """A row for each *class*. Its costs are means, since the chain doesn't serve its best customers first.

    An order `waits` so many buckets beyond its own. An `urge` is charged as well, but is no real cost.
    """

    stock: np.ndarray
    waits: np.ndarray
    units: np.ndarray
    overdue: np.ndarray
    """What was due before the start. It is among the first bucket's `units`, unless it has been `missed` for good."""
    missed: np.ndarray
    price: np.ndarray
    delivery_cost: np.ndarray
    lost_cost: np.ndarray
    lost_urge: np.ndarray
    late_cost: np.ndarray
    """For a unit a bucket."""
    late_urge: np.ndarray
    worth: np.ndarray
    """For each stock, more than it could cost to supply a unit."""

    @property
    def timely(self) -> np.ndarray:
        """The units that can still be filled in time."""
        timely = self.units.copy()
        timely[:, 0] -= self.overdue - self.missed
        return np.asarray(timely.clip(0))


def _worth(network: twin.Network, edges: np.ndarray) -> np.ndarray:
    stocks, routings = network.stocks, network.routings
    setup = np.bincount(routings.stock, routings.setup_cost).max(
        initial=0
    ) + network.routes.shipment_cost.max(initial=0)
    dearest = network.products.value[stocks.product] + stocks.holding_cost * (edges[-1] - edges[0])
    lot = np.where(stocks.demand_rate > 0, stocks.demand_rate * (edges[1] - edges[0]), np.inf)
    return np.asarray(10 * (1 + dearest + setup / lot))


def _opening_backlog(
    network: twin.Network, reach: Any, now: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each class, what is overdue at the start; and of that, what has run out of patience."""
    orders, demand = network.orders, network.demand
    due = np.where(np.isnan(orders.due), orders.date + demand.due_in[orders.demand], orders.due)
    overdue = orders.quantity * (due < 0) * (now == 0)
    expired = overdue * (due + demand.patience[orders.demand] <= 0)
    return (
        reach @ np.bincount(orders.demand, overdue, len(demand)),
        reach @ np.bincount(orders.demand, expired, len(demand)),
    )


def gather_demand(
    model: twin.Model, position: twin.Position, edges: np.ndarray, has_floor: bool
) -> Demand:
    from scipy import sparse

    network, bucket, buckets = model.network, edges[1] - edges[0], len(edges) - 1
    count, routes = len(network.stocks), network.routes
    routes = routes[(routes.buyer >= count) & (routes.source < count) & routes.first_choice]
    terms = network.demand[routes.buyer - count]
    waits = np.minimum(terms.patience / bucket + 1e-9, buckets).astype(int)
    keys, kind = np.unique(routes.source * (buckets + 1) + waits, return_inverse=True)
    stock, waits = np.divmod(keys, buckets + 1)
    rates = (
        terms.price,
        routes.unit_cost + network.sites.handling_cost[routes.origin],
        terms.lost_cost + terms.backorder_cost * np.minimum(terms.patience, edges[-1]),
        terms.backorder_cost * bucket,
    )
    reach = [
        sparse.csr_array(
            (routes.share * each, (kind, routes.buyer - count)), (len(keys), len(network.demand))
        )
        for each in (1, *rates)
    ]
    units, *totals = np.split(model.expected_due(sparse.vstack(reach), edges), len(reach))
    price, delivery, lost, late = (
        each.sum(axis=1) / np.maximum(units.sum(axis=1), 1e-300) for each in totals
    )
    overdue, expired = _opening_backlog(network, reach[0], position.now)
    missed = (expired - position.on_hand[stock]).clip(0)
    units[:, 0] = (units[:, 0] - missed).clip(0)

    # Without a charge for lateness a plan would gladly be late, and without any charge it would supply nothing.
    worth, is_endless = _worth(network, edges), waits == buckets
    loss = price + lost * ~is_endless
    lost_urge = np.where(loss > 0, 0, worth[stock] * (not has_floor))
    late_urge = np.where(late > 0, 0, (loss + lost_urge) / np.where(is_endless, 1, waits + 1))
    known = Demand(
        stock,
        waits,
        units,
        overdue,
        missed,
        price,
        delivery,
        lost,
        lost_urge,
        late,
        late_urge,
        worth,
    )
    return _with_owed(known, position.owed)


def _with_owed(demand: Demand, owed: np.ndarray) -> Demand:
    """What stocks owe already waits to the end, and comes before all else."""
    stock, buckets = np.flatnonzero(owed > 1e-9), demand.units.shape[1]
    added = {name: np.zeros(len(stock)) for name in vars(demand) if name != "worth"}
    added |= {
        "stock": stock,
        "waits": np.full(len(stock), buckets),
        "late_urge": demand.worth[stock],
    }
    added["units"] = owed[stock, None] * (np.arange(buckets) == 0)
    return replace(
        demand,
        **{name: np.concatenate([getattr(demand, name), more]) for name, more in added.items()},
    )


def gross_demand(network: twin.Network, demand: Demand, routes: Any, routings: Any) -> np.ndarray:
    """What each stock must give in each bucket, passed up the usual lanes and the BOMs, each `lag` earlier."""
    count, needs, buckets = len(network.stocks), network.needs, demand.units.shape[1]
    routes = routes[(routes.source < count) & routes.first_choice]
    waste, making = np.ones(count), np.zeros(count, int)
    np.maximum.at(waste, routings.stock, 1 / routings.columns["yield"])
    np.maximum.at(making, routings.stock, routings.lag)
    sources, users = (
        np.append(routes.source, needs.component_stock),
        np.append(routes.buyer, needs.stock),
    )
    units = np.append(routes.share, needs.quantity * waste[needs.stock])
    later = np.minimum(
        np.arange(buckets) + np.append(routes.lag, making[needs.stock])[:, None], buckets
    )
    passing = np.zeros((count, buckets + 1))
    np.add.at(passing[:, :-1], demand.stock, demand.units)
    gross = np.zeros_like(passing)
    while passing.any():
        gross += passing
        passing, pulled = np.zeros_like(passing), units[:, None] * passing[users[:, None], later]
        np.add.at(passing[:, :-1], sources, pulled)
    return gross[:, :-1]
