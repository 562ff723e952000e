"""Random demand, listed orders and the factors on them."""

from collections.abc import Sequence

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.kernel import NONE, SMALLEST_ORDER, records, table
from twin.network import ALWAYS, Network, Profile, total
from twin.simulation.layout.fields import Tables, span
from twin.simulation.layout.streams import Streams
from twin.tables import Array


def step_table(
    network: Network, profiles: Sequence[Profile], profile: Array
) -> tuple[Array, Array, Array]:
    """The profiles' steps; and the first step on each demand's quantity, and on each cadence's rate."""
    ends = np.concatenate([np.zeros(0, int), *(each.ends for each in profiles)])
    factors = np.concatenate([np.zeros(0), *(each.factors for each in profiles)])
    first = np.append(np.cumsum([0, *(len(each.ends) for each in profiles)])[:-1], NONE)[profile]
    steady = network.demand.steady
    on_rate = np.where(steady, NONE, first)[network.demand.random]
    return (
        table(records.DemandStep, len(ends), end=ends, factor=factors),
        np.where(steady, first, NONE),
        on_rate,
    )


def bundle_table(bundle: Array, units: Array) -> Array:
    """A line of no units is no part of its order."""
    lines = total(bundle[bundle >= 0], units[bundle >= 0] >= SMALLEST_ORDER)
    return table(records.Bundle, len(lines), unjudged=lines, unmet=lines)


def lay_out_demand(network: Network, streams: Streams) -> Tables:
    demand = network.demand
    routes = network.routes
    count = len(network.stocks)
    orders = network.orders if network.replay is None else network.replay
    is_silent = demand.columns.get("resampler", np.zeros(len(demand))).astype(bool) | (
        network.replay is not None
    )
    random = demand.assign(
        number=np.arange(len(demand)),
        customer=network.sites.site[demand.customer],
        product=network.products.product[demand.product],
    )[demand.random]
    names = random.customer, random.product
    steps, on_quantity, on_rate = step_table(network, network.profiles, demand.profile)
    keeps_hours = network.sites.calendar[routes.origin] != ALWAYS
    terms = table(
        records.DemandTerms,
        len(demand),
        step=on_quantity,
        due_in=ticks(demand.due_in),
        patience=ticks(demand.patience),
        deliver_in=ticks(np.nan_to_num(demand.deliver_in, nan=np.inf)),
        priority=demand.priority,
        prefers_available=demand.sourcing == "available",
        moves_due=total(routes.buyer, keeps_hours, count + len(demand))[count:] > 0,
        **span("route", routes.buyer, count + np.arange(len(demand))),
    )
    terms["first_source"] = routes.source[terms["first_route"]]
    terms["quantity"][random.number] = streams.add("demand.quantity", random.quantity, *names)
    placed = ticks(orders.date)
    return {
        "demand": terms,
        "steps": steps,
        "cadences": table(
            records.Cadence,
            len(random),
            demand=random.number,
            interval=streams.add("demand.interval", random.interval, *names, scale=DAY),
            step=on_rate,
            undated=np.isnan(random.first),
            next=ticks(np.nan_to_num(random.first)),
            last=np.where(
                is_silent[demand.random], -NEVER, ticks(np.nan_to_num(random.last, nan=np.inf))
            ),
        ),
        "listed": table(
            records.ListedOrder,
            len(orders),
            units=orders.quantity,
            placed=placed,
            due=np.where(
                np.isnan(orders.due),
                placed + terms["due_in"][orders.demand],
                ticks(np.nan_to_num(orders.due)),
            ),
            **orders.pick("demand", "bundle"),
        ),
        "bundles": bundle_table(orders.bundle, orders.quantity),
    }
