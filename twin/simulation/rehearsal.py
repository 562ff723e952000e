"""Simulates what no order can change: the demand, the open supply, and how long orders take."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from twin.clock import MAX_DAYS, ticks
from twin.distributions import means
from twin.kernel.codes import Phase, TraceEvent, Verb
from twin.model import Model, Scenario
from twin.network import Bools, Disruption, Floats, Ints, Network, Position, greatest, lookup, total
from twin.simulation.foreseen import CustomerLines, ForeseenDemand
from twin.simulation.layout import digest
from twin.simulation.simulation import Simulation
from twin.tables import Array

_AMPLE = 1e12
_PAST_ORDERS = 50
_NO_ROWS = np.zeros(0, int)


class TrialOrders(NamedTuple):
    """Orders for so many good `units`, each on its `day`. A `stock` has at most one."""

    stock: Ints
    units: Floats
    day: Floats


class PlacedOrders(NamedTuple):
    """Orders as the sourcing rules place them: `units` before yield, and a `route` or else -1."""

    stock: Ints
    route: Ints
    units: Floats


class Arrivals(NamedTuple):
    """The goods of the pipeline and the plan in one replication. `row` is the pipeline's, or -1."""

    stock: Ints
    row: Ints
    usable: Floats
    units: Floats


class Rehearsal:
    """A model in which no policy orders, and no stock runs out or expires.

    It has no processes and no `replay`, and only the disruptions that are in force at the start.
    Its random numbers are none of those of a run, whatever the seed. It can pass the horizon.

    Args:
        model: The real one.
        seed: Sets its draws.
    """

    def __init__(self, model: Model, seed: int) -> None:
        self._model = replace(model, applied=Scenario(model.applied.name))
        self._longest = self._model
        self._seed = digest("rehearsal", seed)
        self._meets_disruptions = True

    @property
    def is_disrupted(self) -> bool:
        """Whether any disruption has begun by the start."""
        return self._meets_disruptions and any(map(_has_begun, self._model.disruptions))

    def undisrupted(self) -> Self:
        """The same, with no disruption at all."""
        other = copy(self)
        other._meets_disruptions = False
        return other

    def generator(self, *names: str) -> np.random.Generator:
        """Further random numbers, which the `names` key."""
        return np.random.default_rng(digest(self._seed, *names))

    def network(self, days: float) -> Network:
        """The real one, with its calendars and profiles worked out for at least so many `days`."""
        if days > self._longest.network.settings.horizon:
            self._longest = self._model.with_horizon(np.ceil(days))
        return self._longest.network

    def _until(self, days: float, change: Callable[[Network], Network]) -> Model:
        network = self.network(days)
        settings = replace(network.settings, horizon=float(days), warmup=0.0)
        begun = filter(_has_begun, self._longest.disruptions if self._meets_disruptions else ())
        return replace(
            self._longest,
            network=change(replace(network, settings=settings, replay=None)),
            disruptions=tuple(replace(each, every=None) for each in begun),
        )

    def opening(self) -> Position:
        """The real stocks and open supply at the start, with what is disrupted then."""
        simulation = Simulation(self._until(1, _unsold), self._seed)
        _run_until_orders(simulation, 0)
        disrupted = simulation.position()
        return replace(
            Position.opening(self._model.network),
            line_speed=disrupted.line_speed,
            route_is_shut=disrupted.route_is_shut,
        )

    def place(self, orders: TrialOrders, is_ample: bool = False) -> PlacedOrders:
        """Has the sourcing rules route `orders`, with the real stock unless all `is_ample`."""
        days = np.floor(orders.day.max(initial=0)) + 1
        model = self._until(days, _unsold if is_ample else _unreviewed)
        simulation = Simulation(model, self._seed, trace=True)
        trace = _order(simulation, orders)
        is_job = trace["happening"] == TraceEvent.PRODUCTION_ORDER
        is_order = trace["happening"] == TraceEvent.STOCK_ORDER
        network = model.network
        stock = np.where(is_job, trace["stock"], lookup(network.routes.buyer, trace["route"], -1))
        rows = (is_job | is_order) & np.isin(stock, orders.stock)
        return PlacedOrders(stock[rows], trace["route"][rows].astype(int), trace["units"][rows])

    def timer(self, days: float) -> Callable[[TrialOrders, int], Floats]:
        """What gives the day on which all of each order is usable, in a numbered replication.

        That is infinity for an order that takes more than so many `days`.
        """
        model = self._until(days, _unsold)
        network = model.network
        count = len(network.stocks)
        in_pipeline = total(network.pipeline.stock, network.pipeline.quantity, count)

        def time(orders: TrialOrders, replication: int) -> Floats:
            simulation = Simulation(model, self._seed, replication, trace=True)
            _order(simulation, orders)
            simulation.env.run()
            arrivals = _arrivals(network, simulation.env.engine.trace())
            is_own = arrivals.row < 0
            usable = np.full(count, -np.inf)
            np.maximum.at(usable, arrivals.stock[is_own], arrivals.usable[is_own])
            receipts = simulation.position().receipts
            simulation.env.engine.close()
            still_open = total(receipts.stock, receipts.units, count)
            received = total(arrivals.stock, arrivals.units * ~is_own, count)
            usable[still_open + received > in_pipeline * (1 + 1e-9) + 1e-9] = np.inf
            return np.where(np.isfinite(usable), usable, np.inf)[orders.stock]

        return time

    def futures(self, days: float) -> Callable[[int], tuple[CustomerLines, Arrivals]]:
        """What draws the first so many `days` of a numbered replication."""
        model = self._until(days, _with_random_demand_only)
        real = replace(self.network(days), forecast=self._model.network.forecast)
        foreseen = ForeseenDemand(real, self._model.network.settings.horizon, days)

        def draw(replication: int) -> tuple[CustomerLines, Arrivals]:
            env = Simulation(model, self._seed, replication, trace=True).env
            env.run()
            trace = env.engine.trace()
            env.engine.close()
            rows = np.flatnonzero(trace["happening"] == TraceEvent.CUSTOMER_ORDER)
            drawn = CustomerLines(*(trace[name][rows] for name in ("route", "time", "units")))
            lines = foreseen.adjust(drawn, lambda: self.generator("rounding", str(replication)))
            return lines, _arrivals(model.network, trace)

        return draw


def _run_until_orders(simulation: Simulation, day: float) -> None:
    env = simulation.env
    env.run(until=env.at(int(ticks(day)), Phase.PLAN))


def _order(simulation: Simulation, orders: TrialOrders) -> dict[str, Array]:
    """Places the orders, and returns the trace as far as the last."""
    env = simulation.env
    for day in np.unique(orders.day):
        _run_until_orders(simulation, day)
        is_due = orders.day == day
        env.engine.queue(Verb.REPLENISH, orders.stock[is_due], orders.units[is_due])
        env.act()
    return env.engine.trace()


def _arrivals(network: Network, trace: dict[str, Array]) -> Arrivals:
    rows = np.flatnonzero(trace["happening"] == TraceEvent.RECEIVED)
    stock = trace["stock"][rows]
    order = trace["order"][rows]
    is_pipeline = order <= len(network.pipeline)
    held = _holds(network, stock, ~is_pipeline & (trace["route"][rows] < 0))
    row = np.where(is_pipeline, order - 1, -1)
    return Arrivals(stock, row, trace["time"][rows] + held, trace["units"][rows])


def _holds(network: Network, stock: Ints, is_made: Bools) -> Floats:
    routings = network.routings
    holds = greatest(routings.stock, routings.hold * routings.first_choice, len(network.stocks))
    return np.where(is_made, holds[stock], 0)


def _has_begun(disruption: Disruption) -> bool:
    start = disruption.start
    if start is None:
        return disruption.every is None and disruption.probability == 1
    return start.shape is None and start.shift <= 0 and disruption.probability == 1


def _without_policies(network: Network) -> Network:
    """Goods between steps keep their policy, since it places the jobs of the earlier steps."""
    stocks = network.stocks
    count = len(stocks)
    idle = stocks.with_columns(
        policy=np.where(stocks.in_progress, stocks.policy, "none"),
        max_stock=np.full(count, np.inf),
        review_period=np.zeros(count),
        first_review=np.zeros(count),
    )
    return replace(network, stocks=idle, later_policies=network.later_policies[_NO_ROWS])


def _unreviewed(network: Network) -> Network:
    """The stocks are real, but nobody orders."""
    return replace(
        _without_policies(network),
        replay=network.orders[_NO_ROWS],
        plan=network.plan[_NO_ROWS],
        planned_needs=network.planned_needs[_NO_ROWS],
    )


def _with_ample_stock(network: Network) -> Network:
    stocks = network.stocks
    return replace(
        network,
        stocks=stocks.with_columns(initial=np.where(stocks.in_progress, 0, _AMPLE)),
        products=network.products.with_columns(shelf_life=np.full(len(network.products), np.inf)),
        pipeline=network.pipeline.with_columns(expires=np.full(len(network.pipeline), np.nan)),
        count=network.count[_NO_ROWS],
    )


def _unsold(network: Network) -> Network:
    """Nothing moves but the pipeline, and what is ordered from outside."""
    return _with_ample_stock(_unreviewed(network))


def _with_random_demand_only(network: Network) -> Network:
    """Customers with a random interval and no `first` haven't all just ordered, as in a run."""
    demand = network.demand
    is_under_way = np.isnan(demand.first) & ~demand.steady & demand.random
    long_ago = -(_PAST_ORDERS * means(demand.interval)).clip(max=MAX_DAYS)
    return replace(
        _with_ample_stock(_without_policies(network)),
        orders=network.orders[_NO_ROWS],
        demand=demand.with_columns(first=np.where(is_under_way, long_ago, demand.first)),
    )
