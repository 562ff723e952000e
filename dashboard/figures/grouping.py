"""Turns sites into the nodes of a picture, merging them where there are too many to read."""

import numpy as np
import pandas as pd

MOST_ON_A_MAP = 150
MOST_IN_A_TIER = 9
_SUMS = [
    "on_hand",
    "ordered_units",
    "filled",
    "scheduled",
    "busy",
    "shipped_units",
    "received_units",
]


def has_coordinates(sites: pd.DataFrame) -> bool:
    return bool(sites[["latitude", "longitude"]].notna().all(axis=None))


def _by_area(sites: pd.DataFrame) -> pd.Series:
    """Each kind of site is merged on as fine a grid as its share of the nodes allows."""
    keys = sites.site.copy()
    for kind, rows in sites.groupby("kind") if len(sites) > MOST_ON_A_MAP else ():
        room, cells = MOST_ON_A_MAP // (2 if kind == "customer" else 6), 64.0
        span = max(np.ptp(rows.latitude), np.ptp(rows.longitude), 1e-9)
        while keys[rows.index].nunique() > room:
            squares = (
                (rows[["latitude", "longitude"]] - rows[["latitude", "longitude"]].min())
                * (cells / span)
                // 1
            )
            keys[rows.index] = f"\0{kind} " + (1000 * squares.latitude + squares.longitude).astype(
                str
            )
            cells /= 1.3
    return keys


def _by_partner(sites: pd.DataFrame, lanes: pd.DataFrame) -> pd.Series:
    """In a crowded tier, sites with the same main partner merge, and then so do the smallest groups."""
    ranked = lanes.sort_values("units", ascending=False, kind="stable")
    source = ranked.drop_duplicates("destination").set_index("destination").origin
    outlet = ranked.drop_duplicates("origin").set_index("origin").destination
    keys, volume = sites.site.copy(), sites.shipped_units + sites.received_units
    # The middle tiers go first, since the ends follow them.
    for (_, tier), rows in sites.groupby([sites.kind.isin(["supplier", "customer"]), "tier"]):
        if len(rows) > MOST_IN_A_TIER + 5:
            partner = (
                rows.site.map(source)
                .fillna(rows.site.map(outlet))
                .map(keys.set_axis(sites.site))
                .fillna("")
            )
            own = "\0" + rows.kind + f" {tier} " + partner
            own = own if own.nunique() > 2 or rows.kind.iloc[0] == "customer" else rows.site
            largest = volume[rows.index].groupby(own).sum().nlargest(MOST_IN_A_TIER - 1).index
            keys[rows.index] = own.where(own.isin(largest), "\0" + rows.kind + f" {tier}")
    return keys


def group_sites(
    sites: pd.DataFrame, lanes: pd.DataFrame, on_map: bool
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """The nodes, the flows between their numbers, and each site's node."""
    node = pd.Series(
        pd.factorize(_by_area(sites) if on_map else _by_partner(sites, lanes))[0], sites.index
    )
    by_node = sites.groupby(node)
    nodes = (
        by_node[_SUMS]
        .sum()
        .join(by_node[["latitude", "longitude"]].mean())
        .join(by_node[["site", "kind", "tier"]].first())
    )
    plural = nodes.kind.str.replace("factory", "factorie") + "s"
    nodes = nodes.assign(
        sites=by_node.size(),
        name=nodes.site.where(by_node.size() == 1, by_node.size().map("{:,} ".format) + plural),
        fill_rate=nodes.filled / nodes.ordered_units.where(nodes.ordered_units > 0),
        utilization=nodes.busy / nodes.scheduled.where(nodes.scheduled > 0),
    )
    node = node.set_axis(sites.site)
    flows = (
        lanes.units.groupby([lanes.origin.map(node), lanes.destination.map(node)])
        .sum()
        .reset_index()
    )
    return nodes, flows[(flows.origin != flows.destination) & (flows.units > 0)], node
