"""The planning problem in buckets of time, from the Network and what is known at its start."""

import math
from dataclasses import dataclass, field

import numpy as np

import twin
from optimizer.planning.allowances import Allowances
from optimizer.planning.capacity import LineCapacity, scheduled_receipts, site_throughput
from optimizer.planning.demand import gather_demand, gross_demand
from optimizer.planning.floors import stock_floors
from optimizer.planning.limits import BucketLimits
from optimizer.planning.sources import departures, duty_by_bucket, mean_routings, usable_routes
from twin.toolkit import option

MOST_CELLS = 2_000_000
"""Of stocks, lanes and routings, times buckets."""


def planned_stocks(network: twin.Network) -> np.ndarray:
    """Those under the policy `plan`; failing that, those made; failing that, all replenished."""
    stocks = network.stocks
    under_plan = stocks.policy[stocks.finished] == "plan"
    made = stocks.made & stocks.replenished
    for is_planned in (under_plan, made, stocks.replenished):
        if is_planned.any():
            return np.asarray(is_planned)
    raise twin.InputError("The model has no stock to plan. Give some the policy plan.")


@dataclass
class Problem:
    """All that the MILP is built from. Times are days, and buckets are an array's last axis.

    Args:
        model: What to plan.
        position: The state of the chain when the plan starts.
        bucket: The length of a bucket. The last may be shorter.
        end: When the plan ends.
        allowances: What to set aside for chance.
        fill_rate: A floor on service.
        frozen_until: Nothing new starts before this.
        given_up: The classes of demand and buckets that count as wholly unfilled for `fill_rate`.

    Attributes:
        network: The model's.
        buckets: How many there are.
        edges: When each starts, and the last one ends.
        first_free: The first that isn't frozen.
        planned: Whether each stock is planned.
        whole: Whether it is planned in whole units. What a policy orders is only a mean.
        demand: What customers want.
        routings: The ways to make things.
        routes: The ways to buy and move them.
        duty: On a unit that arrives by each of those.
        departures: For each of those and each bucket of arrival, the bucket of the order.
        gross: What each stock must give, if all goes the usual way.
        capacity: The working time of lines and crews.
        throughput: The load that each site can ship.
        limits: What each lane and site with a limit must and may bring.
        arriving: What each stock gets whatever the plan, its opening stock included.
        floors: The least that each stock should close with.
        upstream_stock: What the stocks that the plan only draws on would hold by their policies.
    """

    model: twin.Model
    position: twin.Position
    bucket: float
    end: float
    allowances: Allowances = field(default_factory=Allowances)
    fill_rate: float | None = None
    frozen_until: float = 0.0
    given_up: frozenset[tuple[int, int]] = frozenset()

    def __post_init__(self) -> None:
        position = self.position
        allowances = self.allowances
        self.network = network = self.model.network
        self.buckets = self._count_buckets()
        starts = position.now + self.bucket * np.arange(self.buckets + 1)
        self.edges = edges = np.minimum(starts, self.end)
        self.first_free = int(np.searchsorted(edges, self.frozen_until - 1e-9))
        self.planned = planned_stocks(network)
        self.whole = self.planned & network.products.whole[network.stocks.product]

        has_floor = self.fill_rate is not None
        self.demand = gather_demand(self.model, position, edges, has_floor)
        self.routings = mean_routings(network, self.bucket)
        self.routes = usable_routes(network, position, self.planned, self.bucket, allowances)
        self.duty = duty_by_bucket(network, self.routes, edges)
        self.departures = departures(network, self.routes, edges, self.bucket)
        self.gross = gross_demand(network, self.demand, self.routes, self.routings)
        self.capacity = LineCapacity(network, position, self.routings, edges, allowances)
        self.throughput = site_throughput(network, edges)
        self.limits = self._limits()
        self.arriving = scheduled_receipts(position, self.capacity, edges)
        self.floors, self.upstream_stock = stock_floors(
            network, self.planned, self.routes, self.gross, edges, self.bucket, allowances
        )

    def _limits(self) -> BucketLimits:
        limits = BucketLimits(self.network, self.routes, self.routings, self.planned, self.edges)
        limits.allow_for_open_supply(self.position.receipts, self.capacity.arrivals)
        limits.allow_for_policies(self.gross)
        limits.ask_only_in_reach(self.departures, self.first_free)
        return limits

    def _count_buckets(self) -> int:
        network = self.network
        length = self.end - self.position.now
        count = math.ceil(length / self.bucket - 1e-9)
        lanes = network.routes.to_stock.sum()
        rows = len(network.stocks) + len(network.routings) + int(lanes)
        if count * rows > MOST_CELLS:
            raise twin.InputError(
                f"{count:,} buckets are too many for a model of this size. "
                f"Raise {option('bucket')}."
            )
        return count
