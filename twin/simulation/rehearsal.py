"""Simulates what no order can change: the demand, the open supply, and how long orders take."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from twin.kernel.codes import TraceEvent, Verb
from twin.model import Model, Scenario
from twin.network import Bools, Disruption, Floats, Ints, Network, Position, lookup
from twin.simulation.layout import digest
from twin.simulation.simulation import Simulation
from twin.tables import Array

_AMPLE = 1e12
_NO_ROWS = np.zeros(0, int)


class TrialOrders(NamedTuple):
    """Orders to time, at most one for a stock. Without a `route`, it picks its own source."""

    stock: Ints
    route: Ints
    units: Floats
    day: Floats


class CustomerLines(NamedTuple):
    """The lines that customers place in one replication, each on its `route`."""

    route: Ints
    placed: Floats
    due: Floats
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
    Its random numbers are none of those of a run, whatever the seed.

    Args:
        model: The real one.
        days: How far it can look. That may be beyond the model's horizon.
        seed: Sets its draws.

    Attributes:
        network: The model's, as far as that. Its stocks and policies are the real ones.
    """

    def __init__(self, model: Model, days: float, seed: int) -> None:
        self._model = _without_hindsight(model, days)
        self._seed = digest("rehearsal", seed)
        self.network = self._model.network
        self._ample = _ample(self.network)
        self._unsold = replace(
            self._model,
            network=replace(
                self._ample,
                replay=self.network.orders[_NO_ROWS],
                plan=self.network.plan[_NO_ROWS],
                planned_needs=self.network.planned_needs[_NO_ROWS],
            ),
        )

    def generator(self, *names: str) -> np.random.Generator:
        """Further random numbers, which the `names` key."""
        return np.random.default_rng(digest(self._seed, *names))

    def opening(self) -> Position:
        """The real stocks and open supply at the start, with what is disrupted then."""
        disrupted = Simulation(self._unsold, self._seed).position()
        return replace(
            Position.opening(self.network),
            line_speed=disrupted.line_speed,
            route_is_shut=disrupted.route_is_shut,
        )

    def time_orders(self, orders: TrialOrders, replication: int) -> Floats:
        """When all of each of the `orders` is usable in that `replication`; infinity for never."""
        simulation = Simulation(self._unsold, self._seed, replication, trace=True)
        env = simulation.env
        for day in np.unique(orders.day):
            if day > env.now:
                env.run(until=day)
            is_due = orders.day == day
            bought = is_due & (orders.route >= 0)
            made = is_due & ~bought
            env.engine.queue(Verb.ORDER_ON_ROUTE, orders.route[bought], orders.units[bought])
            env.engine.queue(Verb.REPLENISH, orders.stock[made], orders.units[made])
            env.act()
        env.run()
        trace = env.engine.trace()
        count = len(self.network.stocks)
        is_own = (trace["order"] > len(self.network.pipeline)) & (trace["stock"] < count)
        closed = is_own & (trace["happening"] == TraceEvent.CLOSED)
        last = np.full(count, -np.inf)
        np.maximum.at(last, trace["stock"][closed], trace["time"][closed])
        receipts = simulation.position().receipts
        last[receipts.stock[receipts.units > 0]] = np.inf
        env.engine.close()
        held = self._hold(orders.stock, orders.route < 0)
        return np.where(np.isfinite(last), last, np.inf)[orders.stock] + held

    def futures(self, days: float) -> Callable[[int], tuple[CustomerLines, Arrivals]]:
        """What draws a replication of the first so many `days`, given its number."""
        settings = replace(self.network.settings, horizon=days)
        model = replace(self._model, network=replace(self._ample, settings=settings))

        def draw(replication: int) -> tuple[CustomerLines, Arrivals]:
            env = Simulation(model, self._seed, replication, trace=True).env
            env.run()
            trace = env.engine.trace()
            env.engine.close()
            return _customer_lines(trace), self._arrivals(trace)

        return draw

    def _arrivals(self, trace: dict[str, Array]) -> Arrivals:
        rows = np.flatnonzero(trace["happening"] == TraceEvent.RECEIVED)
        stock = trace["stock"][rows]
        order = trace["order"][rows]
        is_pipeline = order <= len(self.network.pipeline)
        held = self._hold(stock, ~is_pipeline & (trace["route"][rows] < 0))
        row = np.where(is_pipeline, order - 1, -1)
        return Arrivals(stock, row, trace["time"][rows] + held, trace["units"][rows])

    def _hold(self, stock: Ints, is_made: Bools) -> Floats:
        routings = self.network.routings
        holds = np.zeros(len(self.network.stocks))
        np.maximum.at(holds, routings.stock, routings.hold * routings.first_choice)
        return lookup(holds, np.where(is_made, stock, -1), 0)


def _customer_lines(trace: dict[str, Array]) -> CustomerLines:
    rows = np.flatnonzero(trace["happening"] == TraceEvent.CUSTOMER_ORDER)
    return CustomerLines(*(trace[name][rows] for name in ("route", "time", "until", "units")))


def _without_hindsight(model: Model, days: float) -> Model:
    sheets = {name: sheet for name, sheet in model.sheets.items() if name != "replay"}
    has_replay = model.network.replay is not None
    model = replace(model, sheets=sheets, applied=Scenario(model.applied.name))
    horizon = model.network.settings.horizon
    if has_replay or days > horizon:
        model = model.with_horizon(max(days, horizon))
    settings = replace(model.network.settings, horizon=days, warmup=0.0)
    in_force = [replace(each, every=None) for each in model.disruptions if _has_begun(each)]
    network = replace(model.network, settings=settings)
    return replace(model, network=network, disruptions=tuple(in_force))


def _has_begun(disruption: Disruption) -> bool:
    start = disruption.start
    if start is None:
        return disruption.every is None and disruption.probability == 1
    return start.shape is None and start.shift <= 0 and disruption.probability == 1


def _ample(network: Network) -> Network:
    """Goods between steps keep their policy, since it places the jobs of the earlier steps."""
    stocks = network.stocks
    count = len(stocks)
    idle = stocks.with_columns(
        policy=np.where(stocks.in_progress, stocks.policy, "none"),
        initial=np.where(stocks.in_progress, 0, _AMPLE),
        max_stock=np.full(count, np.inf),
        review_period=np.zeros(count),
        first_review=np.zeros(count),
    )
    return replace(
        network,
        stocks=idle,
        later_policies=network.later_policies[_NO_ROWS],
        products=network.products.with_columns(shelf_life=np.full(len(network.products), np.inf)),
        pipeline=network.pipeline.with_columns(expires=np.full(len(network.pipeline), np.nan)),
        count=network.count[_NO_ROWS],
    )
