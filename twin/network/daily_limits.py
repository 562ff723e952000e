"""The least and the most units a day that a lane is to carry, or a site to make."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twin.network.arrays import groups
from twin.network.tables import Floats, Ints, Products, Routes, Routings, Sites, Texts

PLANNING_LIMITS = {"lanes": ("min_flow", "max_flow"), "sites": ("min_output",)}
"""By table, the columns that plans keep to and the simulation doesn't."""


@dataclass(frozen=True)
class DailyLimits:
    """One for each row of `lanes` between two sites that has any, and then for each such site.

    Attributes:
        name: As a message names it, such as `Leeds` or `Port>Leeds by air`.
        site: The site whose output it limits, or -1 for a lane.
        least: In units a day, or 0.
        most: Likewise, or infinity.
        of_route: The limit that each route's units count against, or -1.
        of_routing: That of each routing's good units, or -1. Only a last step has one.
    """

    name: Texts
    site: Ints
    least: Floats
    most: Floats
    of_route: Ints
    of_routing: Ints

    def __len__(self) -> int:
        return len(self.name)

    @classmethod
    def of(
        cls, sites: Sites, products: Products, routes: Routes, routings: Routings, makers: Ints
    ) -> Self:
        """`makers` has the site of each of the `routings`."""
        is_limited = (routes.min_flow > 0) | np.isfinite(routes.max_flow)
        limited = routes[is_limited]
        lane = _lanes_of_rows(limited)
        _, first, counts = np.unique(lane, return_index=True, return_counts=True)
        lanes = limited[first]
        of_route = np.full(len(routes), -1)
        of_route[is_limited] = lane

        site = np.flatnonzero((sites.min_output > 0) | np.isfinite(sites.max_output))
        of_site = np.full(len(sites), -1)
        of_site[site] = len(lanes) + np.arange(len(site))
        return cls(
            name=np.append(_names(lanes, counts, sites, products), sites.site[site]),
            site=np.append(np.full(len(lanes), -1), site),
            least=np.append(lanes.min_flow, sites.min_output[site]),
            most=np.append(lanes.max_flow, sites.max_output[site]),
            of_route=of_route,
            of_routing=np.where(routings.stage == 0, of_site[makers], -1),
        )

    def column(self, limit: int, end: str) -> str:
        """The column that gives one `end` of a `limit`, which is `min` or `max`."""
        return f"{end}_output" if self.site[limit] >= 0 else f"{end}_flow"


def _lanes_of_rows(routes: Routes) -> Ints:
    """Numbers the routes by their row and their sites, in an order that goes only by names."""
    lane = groups(routes.origin, routes.destination, routes.row)
    last_product = np.zeros(len(routes), int)
    np.maximum.at(last_product, lane, routes.product)
    return groups(routes.origin, routes.destination, routes.mode, last_product[lane])


def _names(lanes: Routes, product_counts: Ints, sites: Sites, products: Products) -> Texts:
    ends = sites.site[lanes.origin] + ">" + sites.site[lanes.destination]
    mode = np.where(lanes.mode != "", " by " + lanes.mode, "")
    product = np.where(product_counts == 1, " for " + products.product[lanes.product], "")
    return np.asarray(ends + mode + product, object)
