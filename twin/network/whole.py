"""Settles which products come only in whole units, and rounds the Network's amounts of those."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from twin.distributions import Distribution, Reference
from twin.network import plans
from twin.network.batches import batch_limits
from twin.network.flows import Flows
from twin.network.histories import Input
from twin.network.histories.cells import name_of
from twin.network.network import Network
from twin.network.propagation import settle
from twin.network.selectors import Selectors
from twin.network.tables import (
    Bools,
    Demands,
    Floats,
    Ints,
    NetworkTable,
    Orders,
    Products,
    Routes,
    Routings,
)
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
_REMEDY = "If it comes in fractions, set `whole` to no in products"


class Evidence(NamedTuple):
    """What tells whether a product is whole. `written` is the typed table of `demand`."""

    flows: Flows
    replay: Orders | None
    written: Rows
    inputs: Sequence[Input]
    selectors: Selectors


def settle_whole(evidence: Evidence, settled: SettledUnits | None) -> dict[str, Floats | Bools]:
    """The products' columns `whole` and `whole_if_blank`.

    Args:
        evidence: With its amounts as they were written.
        settled: What was inferred before a scenario's edits, if this is a variant.
    """
    given = evidence.selectors.products.whole
    # Cells with faults tell nothing, and the model will be refused.
    inferred = given if evidence.selectors.findings.faults else _inferred(evidence, settled or {})
    return {"whole": np.where(np.isnan(given), inferred, given) == 1, "whole_if_blank": inferred}


def with_whole_multiples(routes: Routes, whole: Bools) -> Routes:
    """Gives the routes of whole products a whole multiple. `whole` has a flag for each product."""
    multiple = np.where(whole[routes.product], _whole_multiples(routes.multiple), routes.multiple)
    return routes.with_columns(multiple=multiple)


def in_whole_units(
    network: Network, tables: Mapping[str, Rows], settled: SettledUnits | None
) -> Network:
    """Rounds the other amounts of the whole products.

    Args:
        network: Without faults, and with its amounts as they were written.
        tables: The typed tables that it came from.
        settled: What was inferred before a scenario's edits, if this is a variant.
    """
    if not network.products.whole.any():
        return network

    _warn_of_multiples(network, tables)
    # A scenario that scales amounts makes fractions that nobody typed.
    if settled is None:
        _warn_of_amounts(network, tables)
    return _rounded(network)


def products_by_row(network: Network, table: str) -> tuple[Ints, Ints]:
    """Each row number of a table, as often as it applies, and beside it the product."""
    resolved: dict[str, list[NetworkTable]] = {
        "inventory": [network.stocks, network.later_policies],
        "supply": [network.supplies],
        "lanes": [network.routes],
        "routings": [network.routings],
        "plan": [network.plan],
        "pipeline": [network.pipeline],
        "orders": [network.orders],
    }
    parts = resolved[table]
    rows = np.concatenate([part.row for part in parts])
    return rows, np.concatenate([part.columns["product"] for part in parts])


# Which products are whole.


def _inferred(evidence: Evidence, settled: SettledUnits) -> Floats:
    """1 where all that is ordered of a product is whole, 0 where not, and NaN where nothing is.

    A parent that nobody orders says nothing of its components, unless its `whole` is given.
    """
    products = evidence.selectors.products
    count = len(products)
    given = products.whole
    before = np.array([settled.get(name, np.nan) for name in products.product], float)
    if not np.isnan(before).any():
        return before

    by_customers = _least(*_ordered(evidence), count)
    needs = evidence.flows.needs
    needs = needs[(needs.quantity > 0) & ~needs.in_progress]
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


def _ordered(evidence: Evidence) -> tuple[Ints, Bools]:
    """The product of each random demand and each listed order, and whether its units are whole."""
    flows = evidence.flows
    demand = flows.demand[flows.demand.random]
    listed = flows.orders if evidence.replay is None else flows.orders + evidence.replay
    listed = listed[listed.quantity > 0]
    draws_whole = _draws_whole(demand, evidence)
    product = np.append(demand.product, listed.product)
    return product, np.append(draws_whole, is_whole(listed.quantity))


def _draws_whole(demand: Demands, evidence: Evidence) -> Bools:
    """A history of whole numbers counts as whole, even where a smooth curve was fitted to it."""
    written = evidence.written
    cells = dict(zip(written.row.tolist(), written.quantity, strict=True))
    inputs = {each.label: each for each in evidence.inputs}
    is_count = cache(Distribution.is_count)
    draws_whole = np.zeros(len(demand), bool)
    for place, row in enumerate(demand.row.tolist()):
        cell = cells[row]
        if not isinstance(cell, Reference):
            draws_whole[place] = is_count(cell)
        elif is_whole(cell.scale):
            source = inputs[f"demand.quantity = {cell}"]
            draws_whole[place] = _has_whole_history(demand, place, source, evidence.selectors)
    return draws_whole


def _has_whole_history(demand: Demands, place: int, source: Input, selectors: Selectors) -> bool:
    if source.resampler:
        units = demand.resampler[place].history.units[:, demand.series[place]]
        return bool(is_whole(np.nan_to_num(units)).all())

    names = {
        "customer": selectors.site(demand.customer[place]),
        "product": selectors.product(demand.product[place]),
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
    replay = network.replay
    network = replace(
        network,
        supplies=_raised(network.supplies, "min_order", whole),
        stocks=_raised(network.stocks, "initial", whole),
        routings=_with_whole_batches(network.routings, whole),
        plan=_raised(network.plan, "quantity", whole),
        orders=_whole_orders(network.orders, network.products),
        replay=None if replay is None else _whole_orders(replay, network.products),
        pipeline=_raised(network.pipeline, "quantity", whole),
    )
    return replace(network, planned_needs=plans.planned_needs(network.plan, network))


def _raised(table: Table, column: str, whole: Bools) -> Table:
    """The table with a column rounded up, in the rows of whole products."""
    units = table.columns[column]
    raised = np.where(whole[table.columns["product"]], rounded_up(units), units)
    return table.with_columns(**{column: raised})


def _whole_orders(orders: Orders, products: Products) -> Orders:
    """Fractions that were typed round up, and those that a scenario has made round without bias.

    For those, each product's running total is rounded, or a tenth more would double orders of 1.
    """
    was_whole = products.whole & (products.whole_if_blank == 1)
    is_scaled = was_whole[orders.product] & ~is_whole(orders.quantity)
    product = orders.product[is_scaled]
    so_far = pd.Series(orders.quantity[is_scaled]).groupby(product).cumsum()
    whole_so_far = pd.Series(rounded_up(so_far))
    before = whole_so_far.groupby(product).shift(fill_value=0)

    quantity = orders.quantity.copy()
    quantity[is_scaled] = whole_so_far - before
    is_rounded_away = is_scaled & (quantity == 0)
    orders = orders.with_columns(quantity=quantity)[~is_rounded_away]
    return _raised(orders, "quantity", products.whole)


def _with_whole_batches(routings: Routings, whole: Bools) -> Routings:
    is_rounded = whole[routings.product] & (routings.multiple > 0)
    multiple = np.where(is_rounded, _whole_multiples(routings.multiple), routings.multiple)
    routings = routings.with_columns(**batch_limits(routings.assign(multiple=multiple)))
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
    for table in ("supply", "lanes", "routings"):
        row, product = products_by_row(network, table)
        rows = tables[table]
        is_of_whole = np.isin(rows.row, row[network.products.whole[product]])
        rows = rows[is_of_whole & ~is_whole(np.nan_to_num(rows.multiple))]
        for number, multiple in zip(rows.row, _whole_multiples(rows.multiple), strict=True):
            problem = f"a product comes in whole units, so its orders are multiples of {multiple:g}"
            network.selectors.findings.warn(table, number, "multiple", problem, _REMEDY)


def _fractions_of_whole(network: Network, table: str, rows: Rows, column: str) -> Rows:
    """The rows that have a fraction in the column, and are only about whole products."""
    rows = rows[~is_whole(np.nan_to_num(rows.columns[column]))]
    if not len(rows):
        return rows
    expanded = network.selectors.expand(table, rows, "product")
    is_of_whole = network.products.whole[expanded.product]
    only_of_whole = np.setdiff1d(expanded.row[is_of_whole], expanded.row[~is_of_whole])
    return rows[np.isin(rows.row, only_of_whole)]
