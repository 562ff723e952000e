"""Which stocks MRP plans, how far ahead, and the room that this takes."""

import numpy as np

from twin.clock import DAY, ticks
from twin.distributions import means
from twin.faults import InputError
from twin.kernel import NONE, records, table
from twin.network import (
    MAX_CURVE_CELLS,
    Bools,
    DemandGraph,
    Floats,
    Ints,
    Network,
    PolicyRows,
    greatest,
    groups,
    lookup,
    mask_of,
    mean_starts,
    settle,
)
from twin.simulation.layout.fields import Tables, span, starts_of
from twin.simulation.layout.orders import raises_lines
from twin.tables import Array

WORKSPACE = ("gross", "arriving", "impatient", "lost", "expiring")
"""The tables that hold one stock's buckets at a time."""
_TICK = 1 / DAY


def schedule_fields(rows: PolicyRows, network: Network) -> Tables:
    """The fields of the kernel's schedules that some rows of `inventory` set."""
    routes = network.routes
    supply = lookup(routes.supply, rows.lead_route, NONE)
    supply = np.where(lookup(network.supplies.in_working_days, supply, False), supply, NONE)
    work = lookup(means(network.supplies.lead_time), supply, 0)
    days_off = lookup(network.supplies.mean_lead_time, supply, 0) - work
    return {
        "lead_time": ticks(np.nan_to_num(rows.lead_time) - days_off),
        "safety_time": ticks(rows.safety_time),
        "supply": supply,
        "work": ticks(work),
    }


class Lookahead:
    """The `mrp` stocks, and all that draw on them through first choices and BOMs.

    Attributes:
        is_planned: Whether each stock is among them.
        links: The arcs between those.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        count = len(network.stocks)
        routes = network.routes[network.routes.to_stock]
        graph = DemandGraph.along(routes, network.needs, mean_starts(network.routings, count))
        self.is_planned = graph.downstream_of(network.ever_mrp)
        kept = np.flatnonzero(self.is_planned[graph.sources] & (graph.units > 0))
        kept = kept[np.argsort(graph.sources[kept], kind="stable")]
        self.links = DemandGraph(graph.users[kept], graph.sources[kept], graph.units[kept])

        rows = PolicyRows.of(network.later_policies) + network.stocks
        period = np.where(rows.review_period > 0, rows.review_period, 1)
        self._window = greatest(rows.stock, self._windows(rows, period), count)
        self._reviews_a_day = greatest(rows.stock, 1 / period, count)
        self._buckets_a_day = greatest(rows.stock, np.ceil(period) / period, count)

    def _windows(self, rows: PolicyRows, period: Floats) -> Floats:
        """How far beyond a review each row looks. It may finish the bucket that this ends in."""
        fields = schedule_fields(rows, self._network)
        lead_time = (fields["lead_time"] + self._most_days_off(fields)) / DAY
        cover = np.where(rows.reads_forecasts, rows.cover, 0)
        is_rounded = (fields["supply"] != NONE) | (cover % (period / np.ceil(period)) > 0)
        of_mrp = period + lead_time + rows.safety_time + cover + is_rounded
        of_others = cover + np.where(rows.review_period > 0, _TICK, 1)
        return np.where(rows.is_mrp, of_mrp, of_others)

    def _most_days_off(self, fields: Tables) -> Ints:
        """The most ticks that don't count within each lead time in working days."""
        days_off = np.zeros(len(fields["work"]), np.int64)
        for supply in np.unique(fields["supply"][fields["supply"] != NONE]).tolist():
            starts = self._network.supplies.working_days[supply].starts
            is_own = fields["supply"] == supply
            days = min(int(fields["work"][is_own].max()) // DAY + 2, len(starts) - 1)
            days_off[is_own] = (starts[days:] - starts[: len(starts) - days]).max() - days * DAY
        return days_off

    def reach(self, least: Floats | float = 0.0) -> Floats:
        """The days ahead for which each stock's orders are planned, given the `least` for it."""
        links = self.links
        own = np.maximum(np.zeros(len(self.is_planned)), least)

        def one_tier_down(days: Floats) -> Floats:
            wanted = (days + self._window)[links.sources] + _TICK
            return np.asarray(np.maximum(own, greatest(links.users, wanted, len(own))))

        return settle(one_tier_down, own)

    def days(self, reach: Floats) -> Floats:
        """How far ahead each stock then needs its requirements."""
        return np.asarray((reach + self._window) * self.is_planned)

    def make_room(self, schedules: Array, reach: Floats, least: int = 0) -> Tables:
        """Has the `schedules` plan so far. Returns room to work in, of the `least` buckets up."""
        orders = (np.ceil(reach * self._reviews_a_day) + 2) * self.is_planned
        buckets = (self.days(reach) * self._buckets_a_day).max(initial=least) + 8
        if orders.sum() + len(WORKSPACE) * buckets > MAX_CURVE_CELLS:
            raise InputError(
                f"mrp would plan over {MAX_CURVE_CELLS:,} orders ahead. "
                "Lengthen review_period, or shorten lead_time, safety_time or cover."
            )
        schedules["reach"] = ticks(reach)
        schedules["first_order"] = starts_of(orders)
        schedules["planned_since"] = NONE
        workspace = {name: np.zeros(int(buckets)) for name in WORKSPACE}
        return {"planned_orders": np.zeros(int(orders.sum())), **workspace}

    def _is_asked_at_reviews(self) -> Bools:
        stocks = self._network.stocks
        links = self.links
        rhythm = groups(stocks.review_period, stocks.first_review)
        is_in_step = stocks.is_mrp[links.sources] & (rhythm[links.sources] == rhythm[links.users])
        return np.asarray(mask_of(links.users[is_in_step], len(stocks)))

    def lay_out(self) -> Tables:
        """The schedules, their buyers and the room to work in."""
        network = self._network
        links = self.links
        schedules = table(
            records.Schedule,
            len(network.stocks),
            **schedule_fields(network.stocks, network),
            **span("buyer", links.sources, network.stocks.stock),
            **_lot_sizes(network),
            is_asked_at_reviews=self._is_asked_at_reviews(),
        )
        buyers = table(records.Buyer, len(links.users), stock=links.users, units=links.units)
        return {"schedules": schedules, "buyers": buyers, **self.make_room(schedules, self.reach())}


def _lot_sizes(network: Network) -> Tables:
    """The route or routing whose limits raise a stock's planned orders, if it has one source.

    An order that several share is split or goes whole, as they suit, so it is planned as it is.
    """
    count = len(network.stocks)
    routes = network.routes
    routings = network.routings
    has_limits = raises_lines(network, routes) | routes.from_supplier
    only_routes = np.flatnonzero(
        routes.usual & routes.to_stock & has_limits & (routes.share > 1 - 1e-9)
    )
    lot_route = np.full(count, NONE)
    lot_route[routes.buyer[only_routes]] = only_routes
    is_made = mask_of(routings.stock[routings.usual_share > 1 - 1e-9], count)
    first_routing = np.searchsorted(routings.stock, np.arange(count))
    return {"lot_route": lot_route, "lot_routing": np.where(is_made, first_routing, NONE)}
