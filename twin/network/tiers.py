"""Orders the network from the customers upstream, and finds the cycles that make that impossible."""

import heapq
from collections.abc import Callable

import numpy as np

from twin.network.arrays import spans
from twin.network.flows import Flows
from twin.network.selectors import Selectors
from twin.tables import Array, Rows


def check_recipes(bom: Rows, selectors: Selectors) -> bool:
    """Whether no product goes into itself."""
    _, cycles = _order(len(selectors.products), bom.product, bom.component)
    for arcs in cycles:
        path = _path(bom.product[arcs], selectors.product, "needs")
        selectors.findings.fault(
            "bom", bom.row[arcs[0]], "component", f"{path}: a cycle", "Remove one of these rows"
        )
    return not cycles


def review_ranks(flows: Flows, selectors: Selectors) -> Array:
    """Each stock's turn at a review: after every stock that it supplies, and otherwise by site and product."""
    stocks, needs = flows.stocks, flows.needs
    routes = flows.routes
    routes = routes[routes.draws & (routes.source < len(stocks)) & (routes.buyer < len(stocks))]
    buyers = np.append(routes.buyer, needs.stock)
    ranks, cycles = _order(len(stocks), buyers, np.append(routes.source, needs.component_stock))

    def name(stock: int) -> str:
        return f"{selectors.product(stocks.product[stock])} at {selectors.site(stocks.site[stock])}"

    for arcs in cycles:
        # A cycle of BOM rows alone has had its fault.
        for arc in arcs[arcs < len(routes)][:1]:
            problem = f"{_path(buyers[arcs], name, 'draws on')}: a cycle"
            remedy = "Remove one of these lanes, or narrow its product"
            selectors.findings.fault("lanes", routes.row[arc], "origin", problem, remedy)
    return ranks


def _path(nodes: Array, name: Callable[[int], str], verb: str) -> str:
    names = [name(node) for node in (*nodes, nodes[0])]
    return f"{names[0]} {verb} " + f", which {verb} ".join(
        names[1:] if len(names) < 12 else [*names[1:9], "...", names[0]]
    )


def _order(count: int, earlier: Array, later: Array) -> tuple[Array, list[Array]]:
    """Ranks nodes so that each arc runs from earlier to later, lowest first. Also returns the arcs of any cycles."""
    by_start = np.argsort(earlier, kind="stable")
    starts, ends = (side.tolist() for side in spans(earlier[by_start], np.arange(count)))
    followers = later[by_start].tolist()
    waits = np.bincount(later, minlength=count).tolist()
    ready = [node for node in range(count) if not waits[node]]
    order = []
    while ready:
        order.append(node := heapq.heappop(ready))
        for follower in followers[starts[node] : ends[node]]:
            waits[follower] -= 1
            if not waits[follower]:
                heapq.heappush(ready, follower)
    ranks = np.full(count, -1)
    ranks[order] = np.arange(len(order))
    return ranks, _cycles(earlier, later, ranks < 0)


def _cycles(earlier: Array, later: Array, stuck: Array) -> list[Array]:
    """Every stuck node waits for another, so walking back from one must come round."""
    arcs = np.flatnonzero(stuck[earlier] & stuck[later])
    way_back = dict(zip(later[arcs].tolist(), arcs.tolist(), strict=True))
    cycles = []
    while way_back:
        node, walk = next(reversed(way_back)), {}
        while node in way_back:
            walk[node] = way_back.pop(node)
            node = int(earlier[walk[node]])
        if node in walk:
            cycles.append(np.array(list(walk.values())[list(walk).index(node) :][::-1]))
    return cycles
