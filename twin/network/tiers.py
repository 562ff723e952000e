"""Orders the network from the customers upstream, and finds the cycles that prevent that."""

import numpy as np

from twin.network.arrays import spans
from twin.network.flows import Flows
from twin.network.selectors import Selectors
from twin.network.tables import Bools, Ints, Stocks
from twin.tables import Rows

LONGEST_CYCLE_SHOWN = 10


def check_recipes(bom: Rows, selectors: Selectors) -> bool:
    """Whether no product goes into itself. Each cycle is a fault."""
    bom = bom[bom.quantity > 0]
    tiers = _tiers(len(selectors.products), bom.product, bom.component)
    cycles = _cycles(bom.product, bom.component, is_stuck=tiers < 0)
    for arcs in cycles:
        rows = bom[arcs]
        names = [selectors.product(product) for product in rows.product]
        problem = _describe_cycle(names, "needs")
        remedy = "Remove one of these rows"
        selectors.findings.fault("bom", rows.row[0], "component", problem, remedy)
    return not cycles


def stock_tiers(flows: Flows, selectors: Selectors) -> Ints:
    """Each stock's tier: 0 if it supplies no other, and else one above the highest that it does.

    Lateral routes don't count. Any other cycle is a fault, and the stocks on it and upstream of it
    get -1.
    """
    routes = flows.routes
    transfers = routes[routes.draws & routes.from_stock & routes.to_stock & ~routes.lateral]
    users = np.append(transfers.buyer, flows.needs.stock)
    sources = np.append(transfers.source, flows.needs.component_stock)
    tiers = _tiers(len(flows.stocks), users, sources)

    for arcs in _cycles(users, sources, is_stuck=tiers < 0):
        lanes = arcs[arcs < len(transfers)]
        if not len(lanes):
            continue  # A cycle of BOM rows alone has had its fault.
        problem = _describe_cycle(_names(flows.stocks[users[arcs]], selectors), "draws on")
        remedy = "Remove one of these lanes, narrow its product, or make it a backup by priority"
        selectors.findings.fault("lanes", transfers.row[lanes[0]], "origin", problem, remedy)
    return tiers


def _names(stocks: Stocks, selectors: Selectors) -> list[str]:
    return [
        f"{selectors.product(product)} at {selectors.site(site)}"
        for _, site, product in stocks.each("site", "product")
    ]


def _describe_cycle(names: list[str], verb: str) -> str:
    start, *others = names
    if len(names) > LONGEST_CYCLE_SHOWN:
        others = [*others[:8], "..."]
    path = f", which {verb} ".join([*others, start])
    return f"{start} {verb} {path}: a cycle"


def _tiers(count: int, earlier: Ints, later: Ints) -> Ints:
    """The longest path to each node, by Kahn's sort. One that a cycle holds up gets -1."""
    by_earlier = np.argsort(earlier, kind="stable")
    first_arcs, end_arcs = spans(earlier[by_earlier], np.arange(count))
    # Python's lists are quicker than arrays to read one cell at a time.
    starts = first_arcs.tolist()
    ends = end_arcs.tolist()
    followers = later[by_earlier].tolist()
    waits_for = np.bincount(later, minlength=count).tolist()

    ready = [node for node in range(count) if not waits_for[node]]
    tiers = np.full(count, -1)
    tier = 0
    while ready:
        tiers[ready] = tier
        freed = []
        for node in ready:
            for follower in followers[starts[node] : ends[node]]:
                waits_for[follower] -= 1
                if not waits_for[follower]:
                    freed.append(follower)
        ready = freed
        tier += 1
    return tiers


def _cycles(earlier: Ints, later: Ints, is_stuck: Bools) -> list[Ints]:
    """The arcs of some cycles. Every stuck node waits for another, so walking back comes round."""
    arcs = np.flatnonzero(is_stuck[earlier] & is_stuck[later])
    arc_into = dict(zip(later[arcs].tolist(), arcs.tolist(), strict=True))
    cycles = []
    while arc_into:
        node = next(reversed(arc_into))
        visited = []
        walked = []
        while node in arc_into:
            arc = arc_into.pop(node)
            visited.append(node)
            walked.append(arc)
            node = int(earlier[arc])
        # Otherwise the walk has run into an earlier one.
        if node in visited:
            loop = walked[visited.index(node) :]
            cycles.append(np.array(loop[::-1]))
    return cycles
