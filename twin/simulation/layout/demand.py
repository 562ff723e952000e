"""Random demand, and the factors on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from twin.clock import DAY, NEVER, ticks
from twin.distributions import weighted
from twin.kernel import NONE, records, table
from twin.network import (
    FLAT,
    Bools,
    Consumption,
    Demands,
    Floats,
    Network,
    Profile,
    consumption_of,
    first_of_each,
    groups,
    profile_at,
    sets_pace,
)
from twin.simulation.layout.fields import Tables, starts_of, ticks_or_never
from twin.simulation.layout.streams import Streams, stream_keys
from twin.tables import Array


class Surge(NamedTuple):
    """A factor beside the model's profiles, and the rows of demand that it touches."""

    profile: Profile
    touches: Bools


def step_table(network: Network, surges: Sequence[Surge] = ()) -> tuple[Array, Array, Array]:
    """Lays out the factors on demand: each row's profile, times the `surges` that touch it.

    Returns:
        Their steps; the first step on each demand's quantity; and that on each cadence's rate.
    """
    demand = network.demand
    # Each row comes twice: first for its quantity, and then for its rate.
    own = np.where(_by_place(demand.paced), np.tile(demand.profile, 2), -1)
    touched = [
        np.tile(surge.touches, 2) & _by_place(sets_pace(demand, surge.touches)) for surge in surges
    ]
    group = groups(own, *touched)
    profiles = []
    for place in first_of_each(group):
        profile = profile_at(network.profiles, own[place])
        for surge, is_touched in zip(surges, touched, strict=True):
            if is_touched[place]:
                profile = profile * surge.profile
        profiles.append(profile)
    steps, first_steps = steps_of(profiles)
    on_quantity, on_rate = np.split(first_steps[group], 2)
    return steps, on_quantity, on_rate[demand.random]


def _by_place(is_on_rate: Bools) -> Bools:
    """Whether a factor is on each row's quantity, and then whether it is on each row's rate."""
    return np.append(~is_on_rate, is_on_rate)


def steps_of(profiles: list[Profile]) -> tuple[Array, Array]:
    """The steps of all the profiles, and the first of each. FLAT needs none."""
    ends = np.concatenate([np.zeros(0, int), *(each.ends for each in profiles)])
    factors = np.concatenate([np.zeros(0), *(each.factors for each in profiles)])
    # A profile's first step has no start, and its volume is never read.
    volumes = np.diff(ends, prepend=0) * factors
    steps = table(records.DemandStep, len(ends), end=ends, factor=factors, volume=volumes)
    lengths = np.array([len(each.ends) for each in profiles], int)
    is_flat = np.array([each is FLAT for each in profiles], bool)
    return steps, np.where(is_flat, NONE, starts_of(lengths))


def lay_out_demand(network: Network, streams: Streams, terms: Array) -> Tables:
    """The cadences of the random orders. It fills in how the `terms` draw their quantities."""
    demand = network.demand
    steps, on_quantity, on_rate = step_table(network)
    random = demand[demand.random]
    names = _names(network, random)
    terms["step"] = on_quantity
    terms["quantity"][demand.random] = streams.add("demand.quantity", random.quantity, *names)
    inclusions = _inclusions(random.probability)
    terms["inclusion"][demand.random] = streams.add("demand.probability", inclusions, *names)
    terms["week_rounding"]["key"][demand.random] = stream_keys("demand.consumed", *names)
    consumption, terms["week"] = _consumption(network)
    terms["is_as_drawn"][demand.random] = _are_as_drawn(random, terms[demand.random])
    intervals = _intervals(network, random, streams)
    return {
        "steps": steps,
        "consumption": consumption,
        "cadences": _cadences(network, random, intervals, on_rate),
    }


def _are_as_drawn(random: Demands, terms: Array) -> Bools:
    """Whether each row's lines need no rounding or raising, and are never left out or cut."""
    cell, quantities = pd.factorize(random.quantity)
    is_count = np.array([quantity.is_count() for quantity in quantities], bool)[cell]
    is_rounded = (terms["whole"] & ~is_count) | (terms["multiple"] > 0)
    is_thinned = (terms["inclusion"] != NONE) | (terms["week"] != NONE)
    return np.asarray(~is_rounded & ~is_thinned)


def _inclusions(probability: Floats) -> Array:
    """For each row, a distribution of 0 and 1; or None, if its line is on every order."""
    chances, place = np.unique(probability, return_inverse=True)
    cells = np.full(len(chances), None)
    for number in np.flatnonzero(chances < 1):
        chance = chances[number]
        cells[number] = weighted(np.array([0.0, 1.0]), np.array([1 - chance, chance]))
    return np.asarray(cells[place])


def _consumption(network: Network) -> tuple[Array, Array]:
    """The shares that known orders leave, as steps; and the first step of each demand, or NONE.

    They are kept apart from the profiles, which rows can then still share.
    """
    if not network.demand.consumed.any():
        return table(records.DemandStep, 0), np.full(len(network.demand), NONE)
    weeks = consumption_of(network)
    return weekly_steps(weeks, weeks.left, 1.0, len(network.demand))


def weekly_steps(
    weeks: Consumption, factors: Floats, otherwise: float, count: int
) -> tuple[Array, Array]:
    """Steps with a factor for each of the `weeks`; and each of `count` rows' first, or NONE."""
    first_step = np.full(count, NONE)
    rows, first_week, row = np.unique(weeks.demand, return_index=True, return_inverse=True)
    # Each week has a step that leads up to it and one of its own, and each row a last one.
    steps = table(records.DemandStep, 2 * len(row) + len(rows), end=NEVER, factor=otherwise)
    leading = 2 * np.arange(len(row)) + row
    steps["end"][leading] = weeks.start
    steps["end"][leading + 1] = weeks.end
    steps["factor"][leading + 1] = factors
    first_step[rows] = leading[first_week]
    return steps, first_step


def _names(network: Network, rows: Demands) -> tuple[Array, Array]:
    return network.sites.site[rows.customer], network.products.product[rows.product]


def _intervals(network: Network, random: Demands, streams: Streams) -> Array:
    """The rows of one order get streams with the same key, which therefore draw the same gaps."""
    customer, product = _names(network, random)
    # The prefix keeps a label apart from a product of the same name.
    name = np.where(random.order == "", product, "order: " + random.order)
    return streams.add("demand.interval", random.interval, customer, name, scale=DAY)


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
