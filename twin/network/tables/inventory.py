"""Stocks, their policies, and the supply on its way to them."""

import numpy as np

from twin.network.tables.base import Bools, Floats, Ints, NetworkTable, Texts
from twin.schema import COVERING_POLICIES, LEVELLED_POLICIES, POLICIES


class PolicyRows(NetworkTable):
    """Rows of `inventory`, each for one stock."""

    site: Ints
    """Where it is."""
    product: Ints
    """What it holds."""
    key: Ints
    """The `pair` of site and product, to `find` a stock by."""
    stock: Ints
    """Its row in `Network.stocks`."""
    first: Floats
    """When the row takes over."""
    policy: Texts
    """Its name in `POLICIES`."""
    initial: Floats
    """On hand at the start."""
    reorder_point: Floats
    """The highest position at which to order, if the policy has one."""
    order_up_to: Floats
    """The position to order up to, if the policy has one."""
    order_quantity: Floats
    """What orders are a multiple of, if the policy has it."""
    cover: Floats
    """The days of expected demand to hold, if the policy has them."""
    safety_stock: Floats
    """What to hold on top of that."""
    top_level: Floats
    """The highest position that the policy aims at, without the demand that `cover` adds."""
    curve: Ints
    """Its expected demand in `Network.curves`, or -1 if it never needs that."""
    review_period: Floats
    """The time between reviews; 0 is continuous."""
    sourcing: Texts
    """How an order picks its routes."""
    allocation: Texts
    """Which waiting order is served first."""
    holding_cost: Floats
    """For a unit a day."""

    @property
    def has_level(self) -> Bools:
        """Whether the policy keeps the stock at a level, which can be tuned."""
        return np.isin(self.policy, LEVELLED_POLICIES)

    @property
    def covers_demand(self) -> Bools:
        """Whether the level follows the demand expected over `cover`."""
        return np.isin(self.policy, COVERING_POLICIES)


class Stocks(PolicyRows):
    """The stocks in use, with their policies at the start, in order of site and product."""

    made: Bools
    """Whether a line at the site can make it."""
    replenished: Bools
    """Whether it ever has a policy other than `none`."""
    demand_rate: Floats
    """The mean units a day that customers, other stocks and jobs take, before profiles."""
    tier: Ints
    """0 if it supplies no other stock, and else one above the highest that it does."""

    def mean_top_levels(self) -> Floats:
        """Each `top_level`, with the mean demand that `cover` adds."""
        covered = np.nan_to_num(self.cover) * self.demand_rate
        return self.top_level + np.where(self.covers_demand, covered, 0)

    def shifted_levels(self, units: Floats) -> list[dict[str, float]]:
        """For each stock, the cells that raise its level by so many `units`, or lower it."""
        changes = []
        for stock, shift in enumerate(units.tolist()):
            policy = POLICIES[self.policy[stock]]
            cells = {name: float(self.columns[name][stock]) for name in policy.columns}
            demand_rate = float(self.demand_rate[stock])
            changes.append(policy.shifted(cells, shift, demand_rate))
        return changes


class Pipeline(NetworkTable):
    """Supply that is under way at the start, in order of stock and arrival."""

    destination: Ints
    """The site that it is going to."""
    product: Ints
    """What it is."""
    stock: Ints
    """The stock that it is going to."""
    quantity: Floats
    """How many."""
    arrives: Floats
    """When."""
    origin: Texts
    """Where it came from, as written."""
    order: Texts
    """Its reference."""
    placed: Floats
    """When it was ordered, if the row says."""
    shipped: Floats
    """Whether it has left its origin, if the row says."""
    expires: Floats
    """When it expires, if the row says."""


class Receipts(NetworkTable):
    """The scheduled receipts of a running chain: its open orders and jobs."""

    stock: Ints
    """The stock that waits for it."""
    units: Floats
    """How many are still to come."""
    arrives: Floats
    """When, by mean times."""
    routing: Ints
    """The routing of a job, or -1."""
    route: Ints
    """The route of an order, or -1."""
