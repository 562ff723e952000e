"""Stocks, their policies, and the supply on its way to them."""

from functools import cached_property
from typing import Self

import numpy as np

from twin.distributions import Remainders, Tails
from twin.network.tables.base import Bools, Distributions, Floats, Ints, NetworkTable, Texts
from twin.network.working_days import Objects, tails_in_calendar_days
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
    lead_time: Floats
    """What `mrp` plans by."""
    lead_route: Ints
    """The route whose mean that is, if the row left it blank; or -1."""
    safety_time: Floats
    """How early `mrp` has its orders due."""
    top_level: Floats
    """The highest position that the policy aims at, without the demand that `cover` adds."""
    curve: Ints
    """Its expected demand in `Network.curves`, or -1 if it never needs that."""
    review_period: Floats
    """The time between reviews; 0 is continuous."""
    first_review: Floats
    """When it is first reviewed."""
    max_stock: Floats
    """No order takes the position above this."""
    sourcing: Texts
    """How an order picks its routes."""
    reserve: Floats
    """The units that it keeps back from lateral routes."""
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

    @property
    def is_mrp(self) -> Bools:
        """Whether it plans its orders ahead."""
        return np.asarray(self.policy == "mrp")

    @property
    def reads_forecasts(self) -> Bools:
        """Whether what it orders depends on the demand that it expects."""
        return self.covers_demand | self.is_mrp


class Stocks(PolicyRows):
    """The stocks in use, with their policies at the start, in order of site and product.

    One that is made in steps is followed by its work in progress, with the same `key` and `row`.
    """

    stage: Ints
    """0, or for work in progress the number of steps that it has been through."""
    value: Floats
    """Of a unit: its product's, or for work in progress its cost so far."""
    made: Bools
    """Whether a line at the site can make it."""
    replenished: Bools
    """Whether it ever has a policy other than `none`."""
    demand_rate: Floats
    """The mean units a day that customers, other stocks and jobs take, before profiles."""
    tier: Ints
    """0 if it supplies no other stock, and else one above the highest that it does.

    Lateral routes don't count.
    """

    @property
    def in_progress(self) -> Bools:
        """Whether it holds goods between two steps, and so is no stock to a user."""
        return self.stage > 0

    @property
    def finished(self) -> Ints:
        """The stock itself, or the one that its work in progress ends in."""
        return self.stock - self.stage

    def without_steps(self) -> Self:
        """Those that `inventory` gives. `stock` keeps their numbers."""
        return self[self.stage == 0]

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
    """Open purchases and transfers at the start, in order of stock and arrival."""

    destination: Ints
    """The site that it is going to."""
    product: Ints
    """What it is."""
    stock: Ints
    """The stock that it is going to."""
    quantity: Floats
    """How many."""
    arrives: Floats
    """When it is promised, if the row says."""
    origin: Ints
    """The site that ships it, or -1."""
    route: Ints
    """The route from there, or -1."""
    supply: Ints
    """What a purchase is bought from, or -1."""
    source_stock: Ints
    """The stock that a transfer comes from, or -1."""
    order: Texts
    """Its reference."""
    placed: Floats
    """When it was ordered, if the row says."""
    shipped: Floats
    """Whether it has left its origin: 1 or 0, or blank if its drawn times will tell."""
    expires: Floats
    """When it expires, if the row says."""
    is_aged: Bools
    """Whether it goes by its age, and not by `arrives`."""
    first_time: Distributions
    """Its lead time if it goes by its age, and else its delay."""
    second_time: Distributions
    """Its time on the road, or 0 where that is past or will be drawn as it ships."""
    elapsed: Floats
    """How long before the start its first time began."""
    mean_transit: Floats
    """Of its route, or 0."""
    working_days: Objects
    """Those of its supplier, if the lead time counts them; or else None."""

    @property
    def draws_on_stock(self) -> Bools:
        """Whether it is a transfer whose goods are still to come out of its origin's stock."""
        return np.asarray((self.source_stock >= 0) & (self.shipped == 0))

    @property
    def routes_ahead(self) -> Ints:
        """The route on which each row may still have to leave, or -1."""
        return np.where(self.shipped == 1, -1, self.route)

    @cached_property
    def remainders(self) -> Remainders:
        """What is left of each row's two times."""
        is_on_road = self.is_aged & (self.shipped == 1)
        first = tails_in_calendar_days(self.first_time, self.working_days, -self.elapsed)
        return Remainders(first, Tails(self.second_time), self.elapsed, is_on_road)

    @cached_property
    def mean_arrivals(self) -> Floats:
        """When each row is to be expected, given that it hasn't come."""
        if not len(self):
            return np.zeros(0)
        return self.remainders.means() + np.where(self.shipped == 0, self.mean_transit, 0)

    def commitments(self, units: Floats) -> "Commitments":
        """What the origins owe, if they have so many `units` of each row still to ship."""
        due = self.mean_arrivals - self.mean_transit
        return Commitments(self.row, stock=self.source_stock, units=units, due=due)[units > 0]


class Lots(NetworkTable):
    """Units that are on hand at the start, and expire together."""

    stock: Ints
    """The stock that holds it."""
    quantity: Floats
    """How many."""
    expires: Floats
    """When. In a count, a blank is a full shelf life."""


class Commitments(NetworkTable):
    """What stocks owe to the open transfers of the pipeline."""

    stock: Ints
    """The stock that is to ship."""
    units: Floats
    """How many."""
    due: Floats
    """When they are to leave, by mean times."""

    @classmethod
    def none(cls) -> Self:
        """No rows."""
        return cls(np.zeros(0, int), stock=np.zeros(0, int), units=np.zeros(0), due=np.zeros(0))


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
