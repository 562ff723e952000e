"""Random demand, listed orders and the factors on them."""

from collections.abc import Sequence

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.kernel import NONE, SMALLEST_ORDER, records, table
from twin.network import ALWAYS, Demands, Network, Orders, Profile, lookup, mask_of, total
from twin.simulation.layout.fields import Tables, span, starts_of, ticks_or_never
from twin.simulation.layout.streams import Streams
from twin.tables import Array


def step_table(
    network: Network, profiles: Sequence[Profile], profile: Array
) -> tuple[Array, Array, Array]:
    """Lays out profiles, given the `profile` of each demand, or -1.

    Returns:
        Their steps; the first step on each demand's quantity; and that on each cadence's rate.
    """
    ends = np.concatenate([np.zeros(0, int), *(each.ends for each in profiles)])
    factors = np.concatenate([np.zeros(0), *(each.factors for each in profiles)])
    steps = table(records.DemandStep, len(ends), end=ends, factor=factors)
    lengths = np.array([len(each.ends) for each in profiles], int)
    first_step = lookup(starts_of(lengths), profile, NONE)
    demand = network.demand
    on_quantity = np.where(demand.steady, first_step, NONE)
    on_rate = np.where(demand.steady, NONE, first_step)
    return steps, on_quantity, on_rate[demand.random]


def bundle_table(bundle: Array, units: Array) -> Array:
    """Counts the lines of each order that has several. A line of no units is no part of it."""
    is_bundled = bundle >= 0
    has_units = units >= SMALLEST_ORDER
    lines = total(bundle[is_bundled], has_units[is_bundled])
    return table(records.Bundle, len(lines), unjudged=lines, unmet=lines)


def lay_out_demand(network: Network, streams: Streams) -> Tables:
    """The terms of all orders, the cadences of the random ones, and the listed ones."""
    demand = network.demand
    steps, on_quantity, on_rate = step_table(network, network.profiles, demand.profile)
    random = demand[demand.random]
    names = _names(network, random)
    terms = _terms(network, on_quantity)
    terms["quantity"][demand.random] = streams.add("demand.quantity", random.quantity, *names)
    intervals = streams.add("demand.interval", random.interval, *names, scale=DAY)
    orders = network.orders if network.replay is None else network.replay
    return {
        "demand": terms,
        "steps": steps,
        "cadences": _cadences(network, random, intervals, on_rate),
        "listed": _listed(orders, terms),
        "bundles": bundle_table(orders.bundle, orders.quantity),
    }


def _names(network: Network, rows: Demands) -> tuple[Array, Array]:
    return network.sites.site[rows.customer], network.products.product[rows.product]


def _terms(network: Network, first_step: Array) -> Array:
    demand = network.demand
    routes = network.routes
    keeps_hours = network.sites.calendar[routes.origin] != ALWAYS
    # The routes to stocks come first, so the routes are sorted by their demand too.
    own_routes = span("route", routes.demand, np.arange(len(demand)))
    return table(
        records.DemandTerms,
        len(demand),
        step=first_step,
        due_in=ticks(demand.due_in),
        patience=ticks(demand.patience),
        deliver_in=ticks_or_never(demand.deliver_in),
        priority=demand.priority,
        prefers_available=demand.sourcing == "available",
        moves_due=mask_of(routes.demand[keeps_hours], len(demand)),
        first_source=routes.source[own_routes["first_route"]],
        **own_routes,
    )


def _cadences(network: Network, random: Demands, intervals: Array, first_step: Array) -> Array:
    # Resampled and replayed orders come as listed ones, so their cadences never order.
    is_silent = random.is_resampled | (network.replay is not None)
    return table(
        records.Cadence,
        len(random),
        demand=np.flatnonzero(network.demand.random),
        interval=intervals,
        step=first_step,
        undated=np.isnan(random.first),
        next=ticks(np.nan_to_num(random.first)),
        last=np.where(is_silent, -NEVER, ticks_or_never(random.last)),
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
