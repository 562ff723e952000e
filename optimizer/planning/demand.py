"""Customers' demand as the planner sees it: by the stock that serves it, and by its patience."""

from dataclasses import dataclass, fields, replace

import numpy as np
from scipy import sparse

import twin
from optimizer.planning.sources import MeanRoutings, UsableRoutes
from twin.toolkit import DemandGraph, orders_to_come


@dataclass(frozen=True)
class DemandClasses:
    """A *class* is all the demand that one stock serves and that waits equally long.

    Its costs are means for a unit, since the chain doesn't serve its best customers first. A
    penalty steers the plan as a cost does, but isn't money.

    Attributes:
        stock: The stock that serves each class.
        waits: The buckets that an order waits beyond its own.
        units: What is due in each bucket.
        overdue: What was due before the start. Unless `missed`, it is in the first bucket's units.
        missed: Of that, what has run out of patience and isn't on hand.
        price: The revenue.
        delivery_cost: For shipping to the customer.
        delivery_duty: On what the customer receives, on average over the run.
        lost_cost: For a unit lost, with its backorder cost until then.
        lost_penalty: For a unit lost, where losing it would cost nothing.
        late_cost: For a unit owed at a bucket's close.
        late_penalty: The same, where being late would cost nothing.
        prohibitive_cost: For each stock, not class: more than it could cost to supply a unit.
    """

    stock: np.ndarray
    waits: np.ndarray
    units: np.ndarray
    overdue: np.ndarray
    missed: np.ndarray
    price: np.ndarray
    delivery_cost: np.ndarray
    delivery_duty: np.ndarray
    lost_cost: np.ndarray
    lost_penalty: np.ndarray
    late_cost: np.ndarray
    late_penalty: np.ndarray
    prohibitive_cost: np.ndarray

    @property
    def timely(self) -> np.ndarray:
        """The units that can still be filled in time."""
        timely = self.units.copy()
        timely[:, 0] -= self.overdue - self.missed
        return np.asarray(timely.clip(0))


class _Deliveries:
    """The usual routes from stocks to customers, sorted into classes."""

    def __init__(self, network: twin.Network, edges: np.ndarray) -> None:
        routes = network.routes
        is_delivery = routes.from_stock & routes.to_customer & routes.first_choice
        self._routes = routes[is_delivery]
        terms = network.demand[self._routes.demand]
        bucket = edges[1] - edges[0]
        buckets = len(edges) - 1

        waits = np.minimum(terms.patience / bucket + 1e-9, buckets).astype(int)
        pairs = np.column_stack([self._routes.source, waits])
        classes, class_of_route = np.unique(pairs, axis=0, return_inverse=True)
        self.stock, self.waits = classes.T
        self._class_of_route = class_of_route.ravel()
        self._shape = len(classes), len(network.demand)

        longest_wait = np.minimum(terms.patience, edges[-1])
        tariffs = network.tariffs(self._routes)
        usual_rates = tariffs.rated_per_unit + tariffs.rated_per_order / self._routes.usual_units
        self.rates = {
            "price": terms.price,
            "delivery_cost": tariffs.per_unit + tariffs.receiving + usual_rates,
            "delivery_duty": tariffs.duty,
            "lost_cost": terms.lost_cost + terms.backorder_cost * longest_wait,
            "late_cost": terms.backorder_cost * bucket,
        }

    def weights(self, rate: np.ndarray | float = 1) -> sparse.csr_array:
        """Each class's share of each row of the Network's demand, times a rate for each route."""
        places = self._class_of_route, self._routes.demand
        return sparse.csr_array((self._routes.share * rate, places), self._shape)


def gather_demand(
    model: twin.Model, position: twin.Position, edges: np.ndarray, has_floor: bool
) -> DemandClasses:
    """The demand that is expected between the edges, and what is owed already.

    Args:
        model: Whose demand it is.
        position: The state of the chain at the first edge.
        edges: When each bucket starts, and the last one ends.
        has_floor: Whether a floor on the fill rate makes the plan serve, even where nothing pays.
    """
    network = model.network
    deliveries = _Deliveries(network, edges)
    stock = deliveries.stock
    waits = deliveries.waits
    units, rates = _expected(model, deliveries, edges)
    overdue, expired = _opening_backlog(network, deliveries.weights(), position.now)
    missed = (expired - position.on_hand[stock]).clip(0)
    units[:, 0] = (units[:, 0] - missed).clip(0)

    # Without any charge a plan would supply nothing, and without one for lateness it would be late.
    prohibitive_cost = _prohibitive_costs(network, edges)
    waits_to_end = waits == len(edges) - 1
    loss = rates["price"] + np.where(waits_to_end, 0, rates["lost_cost"])
    lost_penalty = np.where((loss > 0) | has_floor, 0, prohibitive_cost[stock])
    loss_a_bucket = (loss + lost_penalty) / np.where(waits_to_end, 1, waits + 1)
    of_customers = DemandClasses(
        stock,
        waits,
        units,
        overdue,
        missed,
        **rates,
        lost_penalty=lost_penalty,
        late_penalty=np.where(rates["late_cost"] > 0, 0, loss_a_bucket),
        prohibitive_cost=prohibitive_cost,
    )
    return _with_owed(of_customers, _owed_by_bucket(position, edges))


def _expected(
    model: twin.Model, deliveries: _Deliveries, edges: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each class's units in each bucket, and its mean rates weighted by those units."""
    weights = [deliveries.weights(rate) for rate in (1, *deliveries.rates.values())]
    # One pass over the demand gives the units and every sum of money.
    expected = model.expected_due(sparse.vstack(weights), edges)
    units, *sums = np.split(expected, len(weights))
    money = {name: each.sum(axis=1) for name, each in zip(deliveries.rates, sums, strict=True)}
    money["price"] += deliveries.weights() @ _above_terms(model.network, edges)
    total_units = np.maximum(units.sum(axis=1), 1e-300)
    return units, {name: amount / total_units for name, amount in money.items()}


def _above_terms(network: twin.Network, edges: np.ndarray) -> np.ndarray:
    """For each row of demand, what the own prices of the plan's known orders add to its revenue."""
    demand = network.demand
    orders = orders_to_come(network, edges[0])
    is_planned = orders.due_dates(demand) < edges[-1]
    orders = orders[is_planned & ~np.isnan(orders.price)]
    extra = orders.quantity * (orders.price - demand.price[orders.demand])
    return np.bincount(orders.demand, extra, len(demand))


def _opening_backlog(
    network: twin.Network, shares: sparse.csr_array, now: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each class, what is overdue at time 0; and of that, what has run out of patience."""
    orders = network.raised_orders
    demand = network.demand
    due = orders.due_dates(demand)
    # A later plan finds the backlog among what the stocks owe.
    is_overdue = (due < 0) & (now == 0)
    is_expired = is_overdue & (due + demand.patience[orders.demand] <= 0)
    overdue = np.bincount(orders.demand, orders.quantity * is_overdue, len(demand))
    expired = np.bincount(orders.demand, orders.quantity * is_expired, len(demand))
    return shares @ overdue, shares @ expired


def _prohibitive_costs(network: twin.Network, edges: np.ndarray) -> np.ndarray:
    """Ten times a unit's value, its holding to the end, and its part of the dearest setups."""
    stocks = network.stocks
    routings = network.routings
    dearest_setup = np.bincount(routings.stock, routings.setup_cost).max(initial=0)
    tariffs = network.tariffs()
    dearest_shipment = (tariffs.per_shipment + tariffs.rated_per_order).max(initial=0)
    bucket = edges[1] - edges[0]
    lot = np.where(stocks.demand_rate > 0, stocks.demand_rate * bucket, np.inf)
    fixed = (dearest_setup + dearest_shipment) / lot

    holding = stocks.holding_cost * (edges[-1] - edges[0])
    variable = network.products.value[stocks.product] + holding
    return np.asarray(10 * (1 + variable + fixed))


def _owed_by_bucket(position: twin.Position, edges: np.ndarray) -> np.ndarray:
    """What each stock owes is due at once, but for transfers that are to leave later."""
    transfers = position.transfers
    bucket = np.searchsorted(edges[1:], transfers.due + 1e-9, side="right")
    # The last column takes what is due after the plan's end.
    owed = np.zeros((len(position.owed), len(edges)))
    np.add.at(owed, (transfers.stock, bucket), transfers.units)
    owed[:, 0] += (position.owed - owed.sum(axis=1)).clip(0)
    return owed[:, :-1]


def _with_owed(demand: DemandClasses, owed: np.ndarray) -> DemandClasses:
    """Adds a class for each stock that owes something. It waits to the end, and comes first."""
    stock = np.flatnonzero(owed.sum(axis=1) > 1e-9)
    buckets = demand.units.shape[1]
    added = {
        "stock": stock,
        "waits": np.full(len(stock), buckets),
        "units": owed[stock],
        "late_penalty": demand.prohibitive_cost[stock],
    }
    joined = {}
    for field in fields(demand):
        if field.name != "prohibitive_cost":
            more = added.get(field.name, np.zeros(len(stock)))
            joined[field.name] = np.concatenate([getattr(demand, field.name), more])
    return replace(demand, **joined)


def gross_demand(
    network: twin.Network, demand: DemandClasses, routes: UsableRoutes, routings: MeanRoutings
) -> np.ndarray:
    """What each stock must give in each bucket, by the usual lanes and each stock's worst line."""
    count = len(network.stocks)
    routings = routings[routings.usual_share > 0]
    starts = np.zeros(count)
    np.maximum.at(starts, routings.stock, routings.usual_share / routings.good_share)
    making_lags = np.zeros(count, int)
    np.maximum.at(making_lags, routings.stock, routings.lag)
    graph = DemandGraph.along(routes, network.needs, starts, lags=(routes.lag, making_lags))

    direct = np.zeros((count, demand.units.shape[1]))
    np.add.at(direct, demand.stock, demand.units)
    return graph.explode(direct)
