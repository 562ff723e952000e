"""The figures of the tables `customers` and `known_orders`."""

import numpy as np

from twin.clock import DAY, NEVER
from twin.network import Network
from twin.simulation.reports.ledger import Columns, Counters, ratio, share, sum_by
from twin.tables import Array


def sum_by_demand(network: Network, of_routes: Array, spare: int = 0) -> Array:
    """Sums the routes to customers for each row of demand, followed by `spare` zeros."""
    routes = network.routes
    # The routes to stocks come first.
    first = int(routes.to_stock.sum())
    return sum_by(routes.demand[first:], of_routes[:, first:], len(network.demand) + spare)


def by_customer(network: Network, routes: Counters, terms: Counters, costs: Columns) -> Columns:
    """Service and money by row of demand, and last for no customer, as `costs` has them."""

    def of_routes(field: str) -> Array:
        return sum_by_demand(network, routes[field], spare=1)

    def of_terms(field: str) -> Array:
        counts = terms[field]
        return np.column_stack([counts, np.zeros(len(counts), counts.dtype)])

    ordered = of_routes("ordered")
    on_time = of_routes("filled")
    lines = of_terms("prompt_lines") + of_terms("lines")
    on_time_lines = lines - of_terms("missed_lines")
    prompt = of_terms("prompt_orders")
    judged = prompt + of_terms("judged")
    in_full = prompt + of_terms("in_full")
    completed = prompt + of_terms("completed")
    revenue = of_routes("revenue")
    cost = np.asarray(sum(costs.values()))
    return {
        "fill_rate": share(on_time, ordered),
        "line_fill_rate": ratio(on_time_lines, lines),
        "otif": share(in_full, judged),
        "wait": ratio(of_terms("wait") / DAY, completed),
        "ordered_units": ordered,
        "on_time_units": on_time,
        "shipped_units": of_routes("delivered"),
        "lost_units": of_routes("lost"),
        "order_lines": lines,
        "on_time_lines": on_time_lines,
        "orders": prompt + of_terms("orders"),
        "judged_orders": judged,
        "otif_orders": in_full,
        "completed_orders": completed,
        "revenue": revenue,
        **costs,
        "fines": of_terms("fines"),
        "cost_to_serve": cost,
        "margin": revenue - cost,
    }


def by_known_line(known: Array) -> Columns:
    """What has become of each of the kernel's known lines by the horizon."""
    ordered = known["ordered"]
    is_open = ordered - known["shipped"] - known["lost"] > 1e-9 * ordered
    has_shipped = (known["last_shipped"] < NEVER) & ~is_open
    return {
        "due": np.where(known["due"] < NEVER, known["due"] / DAY, np.nan),
        "ordered_units": ordered,
        "on_time_units": known["filled"],
        "shipped_units": known["shipped"],
        "lost_units": known["lost"],
        "last_shipped": np.where(has_shipped, known["last_shipped"] / DAY, np.nan),
    }
