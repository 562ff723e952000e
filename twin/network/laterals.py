"""Finds the lateral routes: the backups that lie on a cycle. Without them, the routes form none."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from twin.faults import Findings
from twin.network.arrays import mask_of
from twin.network.flows import Flows
from twin.network.network import Network
from twin.network.tables import Bools, Ints
from twin.tables import Rows


def with_laterals(flows: Flows) -> Flows:
    """Adds the routes' columns `on_cycle` and `lateral`, and puts each buyer's laterals last."""
    routes = flows.routes
    is_transfer = routes.draws & routes.from_stock & routes.to_stock
    on_cycle = np.zeros(len(routes), bool)
    on_cycle[is_transfer] = _lie_on_cycles(
        routes.source[is_transfer], routes.buyer[is_transfer], len(flows.stocks)
    )
    routes = routes.with_columns(on_cycle=on_cycle, lateral=on_cycle & ~routes.first_choice)
    if routes.lateral.any():
        routes = routes.sorted_by("buyer", "lateral", "priority")
    return replace(flows, routes=routes)


def _lie_on_cycles(tails: Ints, heads: Ints, count: int) -> Bools:
    """Whether some path leads back from each arc's head to its tail."""
    if not _have_cycle(tails, heads, count):
        return np.zeros(len(tails), bool)
    # SciPy is slow to import, and most networks have no cycle.
    from scipy import sparse

    graph = sparse.csr_array((np.ones(len(tails)), (tails, heads)), (count, count))
    _, component = sparse.csgraph.connected_components(graph, connection="strong")
    return np.asarray(component[tails] == component[heads])


def _have_cycle(tails: Ints, heads: Ints, count: int) -> bool:
    """Drops the arcs that no other leads to, for as long as there are any."""
    while len(tails):
        follows_another = mask_of(heads, count)[tails]
        if follows_another.all():
            return True
        tails = tails[follows_another]
        heads = heads[follows_another]
    return False


def warn_of_idle_reserves(tables: Mapping[str, Rows], network: Network, findings: Findings) -> None:
    """Warns of the rows of `inventory` that keep a reserve, but cover no stock that lends."""
    written = tables["inventory"]
    routes = network.routes
    lenders = routes.source[routes.lateral]
    idle = written.row[written.reserve > 0]
    for rows in (network.stocks, network.later_policies):
        idle = np.setdiff1d(idle, rows.row[np.isin(rows.stock, lenders)])
    problem = "no lateral lane leaves this stock, so its reserve has no effect"
    remedy = "A backup lane is lateral only if some lane leads back"
    for row in idle:
        findings.warn("inventory", row, "reserve", problem, remedy)
