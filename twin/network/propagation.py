"""Passes demand up the chain and lead times down it, for policies and planners alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from twin.distributions import means
from twin.network.arrays import greatest, reachable, total
from twin.network.tables import Bools, ByProducts, Floats, Ints, Needs, Routes, Routings, Stocks
from twin.tables import Array

SparseMatrix: TypeAlias = Any
"""One of SciPy's, which has no types."""
FULL_STEPS = 8
MOST_ROUNDS = 200


@dataclass(frozen=True)
class DemandGraph:
    """Arcs along which demand for one thing becomes demand for another. They form no cycle.

    The nodes may be stocks, products, or the buyers of routes.

    Attributes:
        users: The node that wants a unit.
        sources: The node that it then calls on.
        units: How many of the source's units that takes.
        lags: How many periods earlier it takes them, if demand is given by period.
    """

    users: Ints
    sources: Ints
    units: Floats
    lags: Ints | None = None

    @classmethod
    def along(
        cls, routes: Routes, needs: Needs, starts: Floats, lags: tuple[Ints, Ints] | None = None
    ) -> Self:
        """The graph of the usual routes out of stocks, and of the bills of materials.

        Args:
            routes: Any routes. Backups and purchases pass no demand on.
            needs: The rows of the bills of materials.
            starts: For each stock, the units that are started to get a good one.
            lags: The periods that each of `routes` takes, and that each stock takes to make.
        """
        passes_on = routes.usual & routes.from_stock
        arc_lags = None
        if lags is not None:
            of_routes, of_making = lags
            arc_lags = np.append(of_routes[passes_on], of_making[needs.stock])
        return cls(
            users=np.append(routes.buyer[passes_on], needs.stock),
            sources=np.append(routes.source[passes_on], needs.component_stock),
            units=np.append(routes.share[passes_on], needs.quantity * starts[needs.stock]),
            lags=arc_lags,
        )

    def explode(self, direct: Floats, most_tiers: float = np.inf) -> Floats:
        """Adds dependent demand to direct demand, one tier at a time.

        Args:
            direct: Each node's own demand: a number, or a row with a column for each period.
            most_tiers: How far to follow it.

        Returns:
            Each node's gross demand, in the same shape. What a lag puts before the first period
            is left out.
        """
        gross = np.zeros_like(direct)
        passing = direct
        while passing.any() and most_tiers > 0:
            most_tiers -= 1
            gross += passing
            passing = self._one_tier_up(passing)
        return gross

    def _one_tier_up(self, demand: Floats) -> Floats:
        if demand.ndim == 1:
            return total(self.sources, demand[self.users] * self.units, len(demand))
        upstream = np.zeros_like(demand)
        np.add.at(upstream, self.sources, self.units[:, None] * self._ahead(demand))
        return upstream

    def _ahead(self, demand: Floats) -> Floats:
        """For each arc and period, its user's demand one lag later."""
        if self.lags is None:
            return demand[self.users]
        periods = demand.shape[1]
        padded = np.pad(demand, ((0, 0), (0, 1)))
        later = np.minimum(np.arange(periods) + self.lags[:, None], periods)
        return np.asarray(padded[self.users[:, None], later])

    def net_of(self, by_products: ByProducts, starts: Floats, direct: Floats) -> "DemandGraph":
        """The graph in which a stock passes on only the demand that by-products leave to it.

        Args:
            by_products: What jobs give besides their products.
            starts: For each stock, the units that are started for one that it orders.
            direct: Each node's own mean demand.
        """

        def scaled(ordered_share: Floats) -> "DemandGraph":
            return replace(self, units=self.units * ordered_share[self.users])

        def left_to_order(ordered_share: Floats) -> Floats:
            gross = scaled(ordered_share).explode(direct)
            started = (gross * ordered_share)[by_products.stock] * starts[by_products.stock]
            given = total(by_products.by_product_stock, started * by_products.quantity, len(gross))
            return np.asarray((1 - given / np.where(gross > 0, gross, np.inf)).clip(0))

        return scaled(approach(left_to_order, np.ones(len(direct))))

    def total_requirements(self, nodes: Ints, count: int) -> SparseMatrix:
        """For each of `nodes`, how much of it a unit of each of all `count` nodes takes."""
        from scipy import sparse

        one_tier = sparse.csr_array((self.units, (self.sources, self.users)), (count, count))
        required = one_tier[nodes]
        passing = required @ one_tier
        while passing.nnz:
            required = required + passing
            passing = passing @ one_tier
        return required

    def downstream_of(self, chosen: Bools) -> Bools:
        """The nodes of a mask, and all that draw on them directly or through others."""
        return reachable(chosen, self.sources, self.users)


def mean_starts(routings: Routings, stock_count: int) -> Floats:
    """For each stock, the units started for one that it orders, on average over its lines."""
    return _mean_over_lines(routings, 1 / means(routings.good_share), stock_count)


def mean_unit_times(routings: Routings, needs: Needs, stock_count: int) -> Floats:
    """For each stock, the work for a good unit in all its steps, on average over their lines."""
    for_good_unit = means(routings.unit_time) / means(routings.good_share)
    own = _mean_over_lines(routings, for_good_unit, stock_count)
    return _with_earlier_steps(own, mean_starts(routings, stock_count), needs)


def mean_batch_times(routings: Routings, needs: Needs, stock_count: int) -> Floats:
    """Likewise, the batch times and holds of all its steps."""
    own = _mean_over_lines(routings, means(routings.batch_time) + routings.hold, stock_count)
    return _with_earlier_steps(own, np.ones(stock_count), needs)


def _with_earlier_steps(own: Floats, factors: Floats, needs: Needs) -> Floats:
    """Each stock's own time, and its factor times that of the step before."""
    handovers = needs[needs.in_progress]

    def one_step_on(times: Floats) -> Floats:
        return own + factors * total(handovers.stock, times[handovers.component_stock], len(own))

    return settle(one_step_on, own)


def replenishment_times(stocks: Stocks, routes: Routes, routings: Routings, needs: Needs) -> Floats:
    """Each stock's mean lead time, with that of any stocks upstream that hold nothing.

    The work for each unit comes on top: see `mean_unit_times`.
    """
    count = len(stocks)
    inbound = routes[routes.usual & routes.to_stock]
    making = _mean_over_lines(routings, routings.mean_fixed_times(), count)
    made_share = _mean_over_lines(routings, np.ones(len(routings)), count)
    holds_nothing = stocks.policy == "on_demand"

    def one_tier_down(lead_times: Floats) -> Floats:
        waits = np.where(holds_nothing, lead_times, 0)
        for_components = greatest(needs.stock, waits[needs.component_stock], count)
        by_route = inbound.mean_lead_time + inbound.of_source_stock(waits, 0)
        for_delivery = total(inbound.buyer, inbound.share * by_route, count)
        return making + made_share * for_components + for_delivery

    return settle(one_tier_down, making)


def cumulative_lead_times(
    routes: Routes, routings: Routings, needs: Needs, buyer_count: int
) -> Floats:
    """For each stock and then each demand, its slowest path of usual routes and jobs.

    That is its lead time if nothing were in stock, and no job had to wait for a machine.
    """
    usual = routes[routes.usual]
    routings = routings[routings.usual]
    needs = needs[np.isin(needs.stock, routings.stock)]
    making = greatest(routings.stock, routings.mean_fixed_times(), buyer_count)

    def one_tier_down(lead_times: Floats) -> Floats:
        delivered = usual.of_source_stock(lead_times, 0) + usual.mean_lead_time
        made = lead_times[needs.component_stock] + making[needs.stock]
        slowest = lead_times.copy()
        np.maximum.at(slowest, usual.buyer, delivered)
        np.maximum.at(slowest, needs.stock, made)
        return slowest

    return settle(one_tier_down, making)


def settle(one_tier: Callable[[Floats], Floats], values: Floats) -> Floats:
    """Repeats a step until it changes nothing. Without cycles, each pass settles one more tier."""
    while True:
        following = one_tier(values)
        if np.array_equal(following, values, equal_nan=True):
            return following
        values = following


def approach(step: Callable[[Floats], Floats], values: Floats) -> Floats:
    """Like `settle`, where by-products may close a cycle. Half steps keep that from swinging."""
    for count in range(MOST_ROUNDS):
        following = step(values)
        if np.allclose(following, values, rtol=1e-12, atol=0):
            return following
        values = following if count < FULL_STEPS else (values + following) / 2
    return step(values)


def _mean_over_lines(routings: Routings, values: Array, stock_count: int) -> Floats:
    """Over each stock's usual lines, times the share of its orders that they make."""
    lines = total(routings.stock, routings.first_choice, stock_count)
    return total(routings.stock, values * routings.usual_share, stock_count) / np.maximum(lines, 1)
