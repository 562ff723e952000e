"""Reports rows of `demand` that can't be lines of one order, and terms that can never be met."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from twin.clock import NEVER, ticks
from twin.distributions.distribution import Steps
from twin.network.arrays import first_of_each, groups, mask_of, members
from twin.network.cadences import first_orders
from twin.network.network import Network
from twin.network.selectors import Selectors
from twin.network.tables import Bools, Demands, Ints, Orders

ORDER_TERMS = ("ship_complete", "fine", "fine_share")
"""The columns of `demand` that hold for an order as a whole."""

_Pairs = Iterator[tuple[int, int]]
"""Rows of demand, two at a time."""


def check_orders(network: Network) -> None:
    """Notes the faults in the network's findings."""
    demand = network.demand
    _check_cadences(demand, network.selectors)
    _check_min_life(network)
    terms = groups(*(demand.columns[name] for name in ORDER_TERMS))
    if terms.any():
        for row, other in _on_one_order(network, terms):
            _report_terms(demand, row, other, network.selectors)


def _check_cadences(demand: Demands, selectors: Selectors) -> None:
    """The rows with one label order at the same moments."""
    leader = first_of_each(demand.cadence)[demand.cadence]
    followers = np.flatnonzero(leader != np.arange(len(demand)))
    if not len(followers):
        return
    first = ticks(np.nan_to_num(first_orders(demand), nan=np.inf))
    for row, other in zip(followers.tolist(), leader[followers].tolist(), strict=True):
        if demand.interval[row].law != demand.interval[other].law:
            column = "interval"
        elif first[row] != first[other]:
            column = "first"
        else:
            continue
        order = f"the order {demand.order[row]!r} of {selectors.site(demand.customer[row])!r}"
        problem = f"{_products(demand, other, row, selectors)} are on {order}, but differ in this"
        remedy = "Give them the same, or different labels"
        if demand.is_resampled[[row, other]].any():
            remedy += ". A resampled row orders in the middle of each period of its history"
        selectors.findings.fault("demand", demand.row[row], column, problem, remedy)


def _check_min_life(network: Network) -> None:
    demand = network.demand
    selectors = network.selectors
    is_ordered = demand.random.copy()
    for lines in _listed(network):
        is_ordered |= mask_of(lines.demand, len(demand))
    is_too_long = demand.min_life > network.products.shelf_life[demand.product]
    for row, product in demand[is_ordered & is_too_long].each("product"):
        days = network.products.shelf_life[product]
        problem = f"{selectors.product(product)!r} keeps for only {days:g} days"
        remedy = "Lower it, or raise the product's shelf_life"
        selectors.findings.fault("demand", row, "min_life", problem, remedy)


def _listed(network: Network) -> list[Orders]:
    return [lines for lines in (network.orders, network.replay) if lines is not None]


def _on_one_order(network: Network, terms: Ints) -> _Pairs:
    """Rows of demand whose lines can be on one order, though their `terms` differ."""
    demand = network.demand
    yield from _differing(np.arange(len(demand)), demand.cadence, terms)
    for lines in _listed(network):
        lines = lines[lines.quantity > 0]
        moment = np.where(lines.order == "", ticks(lines.date), 0)
        yield from _differing(lines.demand, groups(lines.customer, lines.order, moment), terms)
    yield from _coinciding(network, terms)


def _differing(rows: Ints, order: Ints, terms: Ints) -> _Pairs:
    """Each of the `rows` whose terms aren't those of the first line of its `order`, with that."""
    leader = rows[first_of_each(order)][order]
    differs = terms[rows] != terms[leader]
    yield from dict.fromkeys(zip(rows[differs].tolist(), leader[differs].tolist(), strict=True))


class _Moments(NamedTuple):
    """The ticks at which lines can be placed: `first`, and every `step` after it up to `last`."""

    first: Ints
    step: Ints
    last: Ints


def _coinciding(network: Network, terms: Ints) -> _Pairs:
    """Random rows that can order at the same moment as another row, or as a listed line."""
    demand = network.demand
    one_of_each = first_of_each(groups(demand.customer, terms))
    is_in_doubt = np.bincount(demand.customer[one_of_each])[demand.customer] > 1
    random = np.flatnonzero(demand.random & is_in_doubt)
    lines = network.orders
    can_join = (lines.order == "") & (lines.date >= 0) & (lines.quantity > 0)
    lines = lines[can_join & is_in_doubt[lines.demand]]

    placed = ticks(lines.date)
    listed = _Moments(placed, np.ones(len(lines), int), placed)
    drawn = _random_moments(demand[random])
    first, step, last = map(np.append, drawn, listed)
    last = np.minimum(last, ticks(network.settings.horizon) - 1)
    rows = np.append(random, lines.demand)
    order = groups(demand.customer[rows], np.append(demand.order[random], lines.order))

    distinct = first_of_each(groups(order, terms[rows], first, step, last))
    distinct = distinct[first[distinct] <= last[distinct]]
    for alike in members(order[distinct]):
        peers = distinct[alike]
        moments = _Moments(first[peers], step[peers], last[peers])
        for place in np.flatnonzero(peers < len(random)).tolist():
            row = rows[peers[place]]
            other = _first_to_meet(moments, place, terms[rows[peers]] != terms[row])
            if other is not None:
                yield row, rows[peers[other]]


def _random_moments(demand: Demands) -> _Moments:
    """A continuous interval keeps to no grid, so it meets nothing after its `first`."""
    step = np.zeros(len(demand), int)
    for place, interval in enumerate(demand.interval):
        is_stretched = demand.paced[place] and demand.profile[place] >= 0
        if interval.shape is None:
            step[place] = ticks(interval.shift)
        elif isinstance(interval.shape, Steps) and not is_stretched:
            values, _ = interval.shape.outcomes()
            step[place] = np.gcd.reduce(ticks(interval.shift + interval.scale * values))
    has_grid = step > 0
    by_default = np.where(has_grid, step, NEVER)
    first = np.where(np.isnan(demand.first), by_default, ticks(np.nan_to_num(demand.first)))
    last = np.where(has_grid, ticks(np.nan_to_num(demand.last, nan=np.inf)), first)
    return _Moments(first, step.clip(1), last)


def _first_to_meet(moments: _Moments, own: int, is_candidate: Bools) -> int | None:
    """The first of the candidates that shares a moment of the run with the `own` ones."""
    first, step, last = moments
    from_tick = np.maximum(first, max(first[own], 0))
    to_tick = np.minimum(last, last[own])
    grids_cross = (first - first[own]) % np.gcd(step, step[own]) == 0
    is_single = first == last
    is_off_grid = is_single & ((first - first[own]) % step[own] != 0)
    for other in np.flatnonzero(is_candidate & grids_cross & ~is_off_grid & (from_tick <= to_tick)):
        origins = int(first[own]), int(first[other])
        steps = int(step[own]), int(step[other])
        if _next_crossing(origins, steps, int(from_tick[other])) <= to_tick[other]:
            return int(other)
    return None


def _next_crossing(origins: tuple[int, int], steps: tuple[int, int], earliest: int) -> int:
    """The first tick from `earliest` on that is on two grids, by the Chinese remainder theorem."""
    common = math.gcd(*steps)
    inverse = pow(steps[0] // common, -1, steps[1] // common)
    crossing = origins[0] + (origins[1] - origins[0]) // common * inverse * steps[0]
    return min(earliest + (crossing - earliest) % math.lcm(*steps), NEVER)


def _report_terms(demand: Demands, one: int, another: int, selectors: Selectors) -> None:
    """Blames the row that asks for more, since the other may be the default terms of `orders`."""
    customer = selectors.site(demand.customer[one])
    for column in ORDER_TERMS:
        cells = demand.columns[column]
        if cells[one] == cells[another]:
            continue
        row, other = (one, another) if cells[one] > cells[another] else (another, one)
        both = _products(demand, row, other, selectors)
        problem = f"{both} can be on one order of {customer!r}, but differ in this"
        remedy = "Give them the same, or tell their orders apart in the column order"
        if not demand.row[other]:
            product = selectors.product(demand.product[other])
            remedy = f"Add a row for {product!r} with a quantity of 0 and the same {column}"
        selectors.findings.fault("demand", demand.row[row], column, problem, remedy)


def _products(demand: Demands, one: int, other: int, selectors: Selectors) -> str:
    names = [selectors.product(product) for product in demand.product[[one, other]]]
    return f"{names[0]!r} and {names[1]!r}"
