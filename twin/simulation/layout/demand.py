"""Random demand, and the factors on it."""

from collections.abc import Sequence

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.kernel import NONE, records, table
from twin.network import Demands, Network, Profile, lookup
from twin.simulation.layout.fields import Tables, starts_of, ticks_or_never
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


def lay_out_demand(network: Network, streams: Streams, terms: Array) -> Tables:
    """The cadences of the random orders. It fills in how the `terms` draw their quantities."""
    demand = network.demand
    steps, on_quantity, on_rate = step_table(network, network.profiles, demand.profile)
    random = demand[demand.random]
    names = _names(network, random)
    terms["step"] = on_quantity
    terms["quantity"][demand.random] = streams.add("demand.quantity", random.quantity, *names)
    intervals = streams.add("demand.interval", random.interval, *names, scale=DAY)
    return {"steps": steps, "cadences": _cadences(network, random, intervals, on_rate)}


def _names(network: Network, rows: Demands) -> tuple[Array, Array]:
    return network.sites.site[rows.customer], network.products.product[rows.product]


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
