"""The terms of customer orders, and the orders that are listed."""

import numpy as np

from twin.clock import ticks
from twin.kernel import SMALLEST_ORDER, records, table
from twin.network import ALWAYS, Network, Orders, mask_of, total
from twin.simulation.layout.fields import Tables, span, ticks_or_never
from twin.tables import Array


def lay_out_orders(network: Network) -> Tables:
    """The terms of all orders, and the listed ones."""
    terms = _terms(network)
    orders = network.orders if network.replay is None else network.replay
    return {
        "demand": terms,
        "listed": _listed(orders, terms),
        "bundles": bundle_table(orders.bundle, orders.quantity),
    }


def bundle_table(bundle: Array, units: Array) -> Array:
    """Counts the lines of each order that has several. A line of no units is no part of it."""
    is_bundled = bundle >= 0
    has_units = units >= SMALLEST_ORDER
    lines = total(bundle[is_bundled], has_units[is_bundled])
    return table(records.Bundle, len(lines), unjudged=lines, unmet=lines)


def _terms(network: Network) -> Array:
    demand = network.demand
    routes = network.routes
    keeps_hours = network.sites.calendar[routes.origin] != ALWAYS
    # The routes to stocks come first, so the routes are sorted by their demand too.
    own_routes = span("route", routes.demand, np.arange(len(demand)))
    return table(
        records.DemandTerms,
        len(demand),
        due_in=ticks(demand.due_in),
        patience=ticks(demand.patience),
        deliver_in=ticks_or_never(demand.deliver_in),
        priority=demand.priority,
        prefers_available=demand.sourcing == "available",
        moves_due=mask_of(routes.demand[keeps_hours], len(demand)),
        first_source=routes.source[own_routes["first_route"]],
        **own_routes,
    )


def _listed(orders: Orders, terms: Array) -> Array:
    placed = ticks(orders.date)
    by_terms = placed + terms["due_in"][orders.demand]
    as_given = ticks(np.nan_to_num(orders.due))
    return table(
        records.ListedOrder,
        len(orders),
        units=orders.quantity,
        placed=placed,
        due=np.where(np.isnan(orders.due), by_terms, as_given),
        demand=orders.demand,
        bundle=orders.bundle,
    )
