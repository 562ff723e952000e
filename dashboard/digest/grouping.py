"""Turns sites into the nodes of a picture, merging them where there are too many to read."""

import numpy as np
import pandas as pd

from dashboard.digest.places import share

MOST_ON_A_MAP = 150
MOST_IN_A_TIER = 14
GROUPS_IN_A_TIER = 9
_MERGED = "\0"
"""Starts the key of a group, which no site's name can then equal."""
_COORDINATES = ["latitude", "longitude"]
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
    """Tells whether a chain can be drawn on a map.

    Args:
        sites: A digest's `sites`.

    Returns:
        Whether each has a latitude and a longitude.
    """
    return bool(sites[_COORDINATES].notna().all(axis=None))


def _grid_squares(sites: pd.DataFrame, kind: str) -> pd.Series:
    """The keys of one kind of site, on as fine a grid as its share of the nodes allows."""
    most = MOST_ON_A_MAP // (2 if kind == "customer" else 6)
    offsets = sites[_COORDINATES] - sites[_COORDINATES].min()
    span = max(offsets.max(axis=None), 1e-9)
    keys = sites.site
    squares_across = 64.0
    while keys.nunique() > most:
        square = offsets * (squares_across / span) // 1
        number = 1000 * square.latitude + square.longitude
        keys = f"{_MERGED}{kind} " + number.astype(str)
        squares_across /= 1.3
    return keys


def _by_area(sites: pd.DataFrame) -> pd.Series:
    keys = sites.site.copy()
    if len(sites) > MOST_ON_A_MAP:
        for kind, rows in sites.groupby("kind"):
            keys[rows.index] = _grid_squares(rows, kind)
    return keys


def _main_partners(sites: pd.DataFrame, lanes: pd.DataFrame) -> pd.Series:
    """Each site's largest source, or if it has none, its largest outlet."""
    ranked = lanes.sort_values("units", ascending=False, kind="stable")
    source = ranked.drop_duplicates("destination").set_index("destination").origin
    outlet = ranked.drop_duplicates("origin").set_index("origin").destination
    return sites.site.map(source).fillna(sites.site.map(outlet))


def _merged_tier(sites: pd.DataFrame, partner_keys: pd.Series, tier: int) -> pd.Series:
    """Sites with the same main partner merge, and then so do the smallest groups."""
    the_rest = _MERGED + sites.kind + f" {tier}"
    keys = the_rest + " " + partner_keys
    partners_tell_little = keys.nunique() <= 2
    if partners_tell_little and sites.kind.iloc[0] != "customer":
        keys = sites.site
    volumes = (sites.shipped_units + sites.received_units).groupby(keys).sum()
    largest = volumes.nlargest(GROUPS_IN_A_TIER - 1).index
    return keys.where(keys.isin(largest), the_rest)


def _by_partner(sites: pd.DataFrame, lanes: pd.DataFrame) -> pd.Series:
    partners = _main_partners(sites, lanes)
    keys = sites.site.copy()
    # The middle tiers go first, since the ends follow them.
    is_an_end = sites.kind.isin(["supplier", "customer"])
    for (_, tier), rows in sites.groupby([is_an_end, "tier"]):
        if len(rows) > MOST_IN_A_TIER:
            key_of_site = keys.set_axis(sites.site)
            partner_keys = partners[rows.index].map(key_of_site).fillna("")
            keys[rows.index] = _merged_tier(rows, partner_keys, tier)
    return keys


def _nodes(sites: pd.DataFrame, node: np.ndarray) -> pd.DataFrame:
    by_node = sites.groupby(node)
    sums = by_node[_SUMS].sum()
    centres = by_node[_COORDINATES].mean()
    first_sites = by_node[["site", "kind", "tier"]].first()
    nodes = sums.join([centres, first_sites])
    sizes = by_node.size()
    plural = (nodes.kind + "s").replace("factorys", "factories")
    return nodes.assign(
        sites=sizes,
        name=nodes.site.where(sizes == 1, sizes.map("{:,} ".format) + plural),
        fill_rate=share(nodes.filled, nodes.ordered_units),
        utilization=share(nodes.busy, nodes.scheduled),
    )


def _flows(lanes: pd.DataFrame, node_of_site: pd.Series) -> pd.DataFrame:
    ends = [lanes.origin.map(node_of_site), lanes.destination.map(node_of_site)]
    units = lanes.reindex(columns=["units", "lateral_units"], fill_value=0.0)
    flows = units.groupby(ends).sum().reset_index()
    is_between_nodes = flows.origin != flows.destination
    return flows[is_between_nodes & (flows.units > 0)]


def group_sites(
    sites: pd.DataFrame, lanes: pd.DataFrame, on_map: bool
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """Merges sites into as many nodes as can be read: 150 on a map, or 14 in a tier.

    Args:
        sites: A digest's `sites`.
        lanes: Its `lanes`.
        on_map: Whether to merge those that lie near each other, or else those in one tier that
            have the same main partner.

    Returns:
        The nodes, the flows between their numbers, and each site's node.
    """
    keys = _by_area(sites) if on_map else _by_partner(sites, lanes)
    node, _ = pd.factorize(keys)
    node_of_site = pd.Series(node, sites.site)
    return _nodes(sites, node), _flows(lanes, node_of_site), node_of_site
