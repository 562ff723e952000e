"""Ranks each stock's routings with its routes, by `priority` and `share`.

The lines of one priority are one source. A product that is made in steps needs them all, so against
its routes it ranks with the step whose best priority is the worst.
"""

import numpy as np

from twin.network.arrays import groups, lookup, mask_of, total
from twin.network.flow_faults import mixes_percentages
from twin.network.selectors import Selectors
from twin.network.tables import Bools, Floats, Ints
from twin.tables import Rows


class Ranking:
    """The stocks' routings, and the routes into the stocks that have some.

    Args:
        routings: Those in use, with their `stock`, in order of that and of priority.
        routes: All in use, with their shares as written.
        selectors: Names things in messages, and collects the faults.
    """

    def __init__(self, routings: Rows, routes: Rows, selectors: Selectors) -> None:
        self._selectors = selectors
        self._finished = routings.stock - routings.stage
        count = max(routes.buyer.max(initial=0), routings.stock.max(initial=0)) + 1
        self._is_rival = mask_of(self._finished, count)[routes.buyer] & routes.draws
        self._routings = routings
        self._routes = routes
        self._rivals = rivals = routes[self._is_rival]

        best_of_step = routings.priority[np.searchsorted(routings.stock, routings.stock)]
        self._is_best_of_step = routings.priority == best_of_step
        self._making = np.full(count, -np.inf)
        np.maximum.at(self._making, self._finished, best_of_step)
        self._buying = np.full(count, np.inf)
        np.minimum.at(self._buying, rivals.buyer, rivals.priority)

        peers = groups(
            np.append(self._finished, rivals.buyer), np.append(routings.priority, rivals.priority)
        )
        self._count = peers.max(initial=0) + 1
        self._of_routings, self._of_rivals = np.split(peers, [len(routings)])
        can_be_chosen = routings.priority >= self._making[self._finished]
        has_lines = mask_of(self._of_routings[can_be_chosen], self._count)
        self._is_shared = has_lines & mask_of(self._of_rivals, self._count)
        self._made_share = self._made_shares()

    def _made_shares(self) -> Floats:
        """For each stock and priority, the share of the orders that its lines get."""
        routings = self._routings
        rivals = self._rivals
        of_lines = np.full(self._count, np.nan)
        np.fmax.at(of_lines, self._of_routings, routings.share)
        has_share = ~np.isnan(rivals.share)
        lanes_have_share = mask_of(self._of_rivals[has_share], self._count)
        # Without a share, the modes of one lane count as one.
        _, lanes = np.unique(groups(self._of_rivals, rivals.source), return_index=True)
        of_lanes = np.where(
            lanes_have_share,
            total(self._of_rivals[has_share], rivals.share[has_share], self._count),
            np.bincount(self._of_rivals[lanes], minlength=self._count),
        )
        weight = np.nan_to_num(of_lines, nan=1)
        both = weight + of_lanes
        if self._is_shared.any() or not np.isnan(routings.share).all():
            self._check_shares(of_lines, lanes_have_share, both)
        is_split = self._is_shared & (both > 0)
        return np.where(is_split, weight / np.where(is_split, both, 1), 1)

    def _check_shares(self, of_lines: Floats, lanes_have_share: Bools, both: Floats) -> None:
        routings = self._routings
        peers = self._of_routings
        is_shared = self._is_shared
        is_blank = np.isnan(of_lines)
        self._report(
            "routings",
            routings[is_shared[peers] & (routings.share < of_lines[peers])],
            "lines of equal priority are one source, but another has a higher share",
            "Give them all the same",
        )
        self._report(
            "routings",
            routings[(is_shared & is_blank & lanes_have_share)[peers]],
            "lanes of this priority have a share",
            "Give this one too",
        )
        self._report(
            "lanes",
            self._rivals[(is_shared & ~is_blank & ~lanes_have_share)[self._of_rivals]],
            "routings of this priority have a share",
            "Give this one too",
        )
        self._report(
            "routings",
            routings[(is_shared & (both == 0))[peers]],
            "every routing and lane of this priority has a share of 0",
            "Give one a share",
        )
        self._check_percentages(of_lines)
        has_effect = np.isin(routings.row, routings.row[is_shared[peers]])
        problem = "no lane has this priority, and lines of one priority share a queue"
        for row in np.unique(routings.row[~np.isnan(routings.share) & ~has_effect]):
            self._selectors.findings.warn("routings", row, "share", problem, "It has no effect")

    def _check_percentages(self, of_lines: Floats) -> None:
        peers = np.append(np.arange(self._count), self._of_rivals)
        weights = np.nan_to_num(np.append(of_lines, self._rivals.share))
        is_plain = mixes_percentages(weights, peers) & self._is_shared[peers]
        problem = "other routings or lanes of this priority give their share as a percentage"
        lines = self._routings[is_plain[self._of_routings]]
        self._report("routings", lines, problem, "Add a % sign")
        self._report("lanes", self._rivals[is_plain[self._count :]], problem, "Add a % sign")

    def _report(self, table: str, rows: Rows, problem: str, remedy: str) -> None:
        selectors = self._selectors
        site_column = "site" if table == "routings" else "destination"
        for row, site, product in rows.each(site_column, "product"):
            stock = f"{selectors.product(product)!r} at {selectors.site(site)!r}"
            selectors.findings.fault(table, row, "share", f"for {stock}, {problem}", remedy)

    def _of_routes(self, of_peers: Floats, otherwise: float) -> Floats:
        peers: Ints = np.full(len(self._routes), -1)
        peers[self._is_rival] = self._of_rivals
        return lookup(of_peers, peers, otherwise)

    def routings(self) -> Rows:
        """Adds `first_choice` and `usual_share`, and makes `share` a part of 1."""
        routings = self._routings
        finished = self._finished
        share = self._made_share[self._of_routings]
        sets_rank = routings.priority == self._making[finished]
        made = np.zeros(len(self._making))
        made[finished[sets_rank]] = share[sets_rank]
        made[self._buying < self._making] = 0
        # The earlier steps make all that the last one asks of them.
        usual_share = np.where(routings.stage > 0, 1, made[finished]) * self._is_best_of_step
        return routings.assign(
            share=share, first_choice=self._is_best_of_step, usual_share=usual_share
        )

    def routes(self) -> Rows:
        """Adds `bought`, the share that the lines leave to the priority, and `after_lines`."""
        routes = self._routes
        bought = self._of_routes(np.where(self._is_shared, 1 - self._made_share, 1), 1)
        return routes.assign(
            bought=bought,
            after_lines=self._is_rival & (routes.priority > self._making[routes.buyer]),
            # Beside the lines' share, those of the lanes may all be 0.
            share=np.where(bought == 0, 1, routes.share),
        )
