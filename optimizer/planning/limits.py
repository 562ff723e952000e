"""What the limits on lanes and sites leave to the plan in each bucket.

An order counts in the bucket that it arrives in, and a job in the one that it starts in.
"""

import numpy as np

import twin
from optimizer.planning.capacity import bucket_of, opening_dates
from optimizer.planning.sources import MeanRoutings, UsableRoutes
from twin import toolkit


class BucketLimits:
    """The Network's `limits`, in good units.

    Attributes:
        of_route: For each of the plan's routes, the limit that its orders keep to, or -1.
        of_routing: For each routing, the limit that its jobs stay within, or -1.
        is_steered: Whether the plan decides some of what counts against each limit.
        least: By limit and bucket, what the planned stocks' new lots must come to.
        most: What all new lots may come to.
    """

    def __init__(
        self,
        network: twin.Network,
        routes: UsableRoutes,
        routings: MeanRoutings,
        planned: np.ndarray,
        edges: np.ndarray,
    ) -> None:
        limits = network.limits
        self._network = network
        self._routes = routes
        self._routings = routings
        self._planned = planned
        self._edges = edges
        self.of_route = np.where(routes.planned, limits.of_route[routes.number], -1)
        self.of_routing = limits.of_routing
        self._of_planned = np.where(planned[routings.stock], self.of_routing, -1)
        steered = np.append(self.of_route, self._of_planned)
        self.is_steered = np.isin(np.arange(len(limits)), steered)

        self.least = np.outer(limits.least, np.diff(edges))
        self.most = np.outer(limits.most, np.diff(edges))
        for limit in np.flatnonzero((limits.site >= 0) & np.isfinite(limits.most)):
            lines = routings.line[self.of_routing == limit]
            calendars = np.unique(network.lines.calendar[lines])
            self.most[limit] = limits.most[limit] * opening_dates(network, calendars, edges)

    def allow_for_open_supply(self, receipts: toolkit.Receipts, arrivals: np.ndarray) -> None:
        """Takes off what the open orders and jobs bring, at those `arrivals`."""
        limits = self._network.limits
        of_orders = toolkit.lookup(limits.of_route, receipts.route, -1)
        of_jobs = toolkit.lookup(limits.of_routing, receipts.routing, -1)
        # The last row takes what has no limit, and the last column what comes after the plan.
        units = np.zeros((len(limits) + 1, len(self._edges)))
        places = np.maximum(of_orders, of_jobs), bucket_of(arrivals, self._edges)
        np.add.at(units, places, receipts.units)
        self._take_off(units[:-1, :-1], units[:-1, :-1])

    def allow_for_policies(self, gross: np.ndarray) -> None:
        """Takes off what the stocks that aren't planned will order, if they must give `gross`."""
        limits = self._network.limits
        routes = self._routes
        of_route = limits.of_route[routes.number]
        counts = ~routes.planned & (of_route >= 0)
        ordered = np.zeros(self.least.shape)
        units = routes.share[counts, None] * gross[routes.buyer[counts]]
        np.add.at(ordered, of_route[counts], units)

        # A site's `most` is physical, so the MILP holds these stocks' own lots to it.
        counts = ~self._planned[self._routings.stock] & (self.of_routing >= 0)
        stocks, first = np.unique(self._routings.stock[counts], return_index=True)
        made = np.zeros(self.least.shape)
        np.add.at(made, self.of_routing[counts][first], gross[stocks])
        self._take_off(ordered + made, ordered)

    def _take_off(self, from_least: np.ndarray, from_most: np.ndarray) -> None:
        self.least = (self.least - from_least).clip(0)
        self.most = (self.most - from_most).clip(0)

    def ask_only_in_reach(self, departures: np.ndarray, first_free: int) -> None:
        """Waives a minimum where the plan is frozen, or lead times let no new lot count."""
        buckets = np.arange(len(self._edges) - 1)
        in_reach = np.zeros((len(self.least) + 1, len(buckets)), bool)
        np.logical_or.at(in_reach, self.of_route, departures >= first_free)
        routings = self._routings
        ends_in_time = buckets + routings.lag[:, None] < len(buckets)
        np.logical_or.at(in_reach, self._of_planned, ends_in_time & (buckets >= first_free))
        self.least *= in_reach[:-1]

    def shortfalls(self, made: np.ndarray, moved: np.ndarray) -> np.ndarray:
        """How far below each limit's minimum the lots are in each bucket."""
        routings = self._routings
        units = np.zeros((len(self.least) + 1, self.least.shape[1]))
        np.add.at(units, self._of_planned, made * routings.good_share[:, None])
        np.add.at(units, self.of_route, moved * self._routes.good_share[:, None])
        return np.asarray((self.least - units[:-1]).clip(0))

    def forced(self) -> np.ndarray:
        """For each product, the most that the minimums could ask for from each bucket on."""
        buckets = np.arange(self.least.shape[1])
        backwards = np.fliplr(np.ceil(self.least))
        still_asked = np.fliplr(backwards.cumsum(axis=1))
        routes = self._routes
        routings = self._routings
        lots = zip(
            np.append(routes.product, routings.product).tolist(),
            np.append(self.of_route, self.of_routing).tolist(),
            np.append(np.zeros(len(routes), int), routings.lag).tolist(),
            strict=True,
        )
        forced = np.zeros((len(self._network.products), len(buckets)))
        for product, limit, lag in sorted({lot for lot in lots if lot[1] >= 0}):
            forced[product] += still_asked[limit, (buckets - lag).clip(0)]
        return forced
