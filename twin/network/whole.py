"""Settles which products come only in whole units, and rounds the Network's amounts of those."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import TypeVar

import numpy as np

from twin.distributions import Distribution, Reference
from twin.network import plans
from twin.network.histories import Input
from twin.network.histories.cells import name_of
from twin.network.network import Network
from twin.network.propagation import settle
from twin.network.tables import Bools, Demands, Floats, Ints, NetworkTable, Routings
from twin.tables import Rows
from twin.units import is_whole, rounded_down, rounded_up

SettledUnits = Mapping[str, float]
"""What a blank `whole` stands for, by the product's name: 1, 0, or NaN if nothing has told."""

Table = TypeVar("Table", bound=NetworkTable)

_TYPED_AMOUNTS = (
    ("inventory", "initial"),
    ("stock", "quantity"),
    ("pipeline", "quantity"),
    ("orders", "quantity"),
    ("replay", "quantity"),
    ("plan", "quantity"),
)
_TYPED_MULTIPLES = (("supply", "multiple"), ("lanes", "multiple"))
_REMEDY = "If it comes in fractions, set `whole` to no in products"


def in_whole_units(
    network: Network, tables: Mapping[str, Rows], settled: SettledUnits | None
) -> Network:
    """Fills in `products.whole`, and rounds every amount of the whole products.

    Args:
        network: Without faults, and with its amounts as they were written.
        tables: The typed tables that it came from.
        settled: What was inferred before a scenario's edits, if this is a variant.
    """
    given = network.selectors.products.whole
    inferred = _inferred(network, tables["demand"], settled or {})
    whole = np.where(np.isnan(given), inferred, given) == 1
    products = network.products.with_columns(whole=whole, whole_if_blank=inferred)
    network = replace(network, products=products)
    if not whole.any():
        return network

    _warn_of_multiples(network, tables)
    # A scenario that scales amounts makes fractions that nobody typed.
    if settled is None:
        _warn_of_amounts(network, tables)
    return _rounded(network)


# Which products are whole.


def _inferred(network: Network, written_demand: Rows, settled: SettledUnits) -> Floats:
    """1 where all that is ordered of a product is whole, 0 where not, and NaN where nothing is.

    A parent that nobody orders says nothing of its components, unless its `whole` is given.
    """
    count = len(network.products)
    given = network.selectors.products.whole
    before = np.array([settled.get(name, np.nan) for name in network.products.product], float)
    if not np.isnan(before).any():
        return before

    by_customers = _least(*_ordered(network, written_demand), count)
    needs = network.needs[network.needs.quantity > 0]
    takes_whole = is_whole(needs.quantity)

    def one_level_down(inferred: Floats) -> Floats:
        parents = np.where(np.isnan(given), inferred, given)[needs.product]
        by_parents = _least(needs.component, parents * takes_whole, count)
        return np.where(np.isnan(before), np.fmin(by_customers, by_parents), before)

    return settle(one_level_down, before)


def _least(product: Ints, verdicts: Floats | Bools, count: int) -> Floats:
    """The least verdict on each product, or NaN if there is none."""
    least = np.full(count, np.nan)
    np.fmin.at(least, product, verdicts.astype(float))
    return least


def _ordered(network: Network, written_demand: Rows) -> tuple[Ints, Bools]:
    """The product of each random demand and each listed order, and whether its units are whole."""
    demand = network.demand[network.demand.random]
    listed = network.orders if network.replay is None else network.orders + network.replay
    listed = listed[listed.quantity > 0]
    draws_whole = _draws_whole(demand, written_demand, network)
    product = np.append(demand.product, listed.product)
    return product, np.append(draws_whole, is_whole(listed.quantity))


def _draws_whole(demand: Demands, written: Rows, network: Network) -> Bools:
    """A history of whole numbers counts as whole, even where a smooth curve was fitted to it."""
    cells = dict(zip(written.row.tolist(), written.quantity, strict=True))
    inputs = {each.label: each for each in network.inputs}
    is_count = cache(Distribution.is_count)
    draws_whole = np.zeros(len(demand), bool)
    for place, row in enumerate(demand.row.tolist()):
        cell = cells[row]
        if not isinstance(cell, Reference):
            draws_whole[place] = is_count(cell)
        elif is_whole(cell.scale):
            source = inputs[f"demand.quantity = {cell}"]
            draws_whole[place] = _has_whole_history(demand, place, source, network)
    return draws_whole


def _has_whole_history(demand: Demands, place: int, source: Input, network: Network) -> bool:
    if source.resampler:
        units = demand.resampler[place].history.units[:, demand.series[place]]
        return bool(is_whole(np.nan_to_num(units)).all())

    names = {
        "customer": network.sites.site[demand.customer[place]],
        "product": network.products.product[demand.product[place]],
    }
    own_key = tuple(names[column] for column in source.titles)
    # A row that the history lacks took the values of its peers.
    for key in (own_key, *((name,) for name in own_key), ()):
        fits, group = source.groups.get(name_of(key), (None, 0))
        if fits:
            return bool(fits.samples.is_whole[group])
    return False


# Rounding.


def _rounded(network: Network) -> Network:
    whole = network.products.whole
    routes = network.routes
    multiple = np.where(whole[routes.product], _whole_multiples(routes.multiple), routes.multiple)
    replay = network.replay
    network = replace(
        network,
        supplies=_raised(network.supplies, "min_order", whole),
        stocks=_raised(network.stocks, "initial", whole),
        routes=routes.with_columns(multiple=multiple),
        routings=_with_whole_batches(network.routings, whole),
        plan=_raised(network.plan, "quantity", whole),
        orders=_raised(network.orders, "quantity", whole),
        replay=None if replay is None else _raised(replay, "quantity", whole),
        pipeline=_raised(network.pipeline, "quantity", whole),
    )
    return replace(network, planned_needs=plans.planned_needs(network.plan, network))


def _raised(table: Table, column: str, whole: Bools) -> Table:
    """The table with a column rounded up, in the rows of whole products."""
    units = table.columns[column]
    raised = np.where(whole[table.columns["product"]], rounded_up(units), units)
    return table.with_columns(**{column: raised})


def _with_whole_batches(routings: Routings, whole: Bools) -> Routings:
    routings = _raised(routings, "min_batch", whole)
    least_job = np.maximum(routings.min_batch, 1)
    largest_job = np.maximum(rounded_down(routings.max_batch), least_job)
    max_batch = np.where(whole[routings.product], largest_job, routings.max_batch)
    return routings.with_columns(max_batch=max_batch)


def _whole_multiples(multiples: Floats) -> Floats:
    """The least whole multiple of each, such as 5 for 2.5, and 1 where anything goes."""
    distinct, place = np.unique(multiples, return_inverse=True)
    numerators = [Fraction(each).limit_denominator().numerator for each in distinct.tolist()]
    return np.array(numerators, float)[place].clip(1)


# Fractions that the user typed.


def _warn_of_amounts(network: Network, tables: Mapping[str, Rows]) -> None:
    """Once a column, since an export may have thousands."""
    for table, column in _TYPED_AMOUNTS:
        rows = _fractions_of_whole(network, table, tables[table], column)
        if not len(rows):
            continue
        units = rows.columns[column][0]
        problem = f"the product comes in whole units, so {units:g} counts as {rounded_up(units):g}"
        if len(rows) > 1:
            problem += f", and {len(rows):,} rows in all are rounded up"
        network.selectors.findings.warn(table, rows.row[0], column, problem, _REMEDY)


def _warn_of_multiples(network: Network, tables: Mapping[str, Rows]) -> None:
    for table, column in _TYPED_MULTIPLES:
        rows = _fractions_of_whole(network, table, tables[table], column)
        multiples = _whole_multiples(rows.multiple)
        for row, multiple in zip(rows.row, multiples, strict=True):
            problem = f"the product comes in whole units, so orders are multiples of {multiple:g}"
            network.selectors.findings.warn(table, row, column, problem, _REMEDY)


def _fractions_of_whole(network: Network, table: str, rows: Rows, column: str) -> Rows:
    """The rows that have a fraction in the column, and are only about whole products."""
    rows = rows[~is_whole(np.nan_to_num(rows.columns[column]))]
    if not len(rows):
        return rows
    expanded = network.selectors.expand(table, rows, "product")
    is_of_whole = network.products.whole[expanded.product]
    only_of_whole = np.setdiff1d(expanded.row[is_of_whole], expanded.row[~is_of_whole])
    return rows[np.isin(rows.row, only_of_whole)]
