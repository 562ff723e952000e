"""Expands each table's selectors to everywhere that they could apply. `flows` then keeps what is really used."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from twin.network.arrays import find, pair, spans, unpair, unroll
from twin.network.selectors import Selectors
from twin.schema import TABLES
from twin.tables import Array, Rows, default_rows


@dataclass(frozen=True)
class Expansion:
    """Tables whose sites and products are row numbers. Those with a `key` column are sorted by it: (site, product)."""

    supplies: Rows
    stocks: Rows
    lines: Rows
    routings: Rows
    bom: Rows
    demand: Rows
    orders: Rows
    pipeline: Rows
    lanes: Rows
    plan: Rows
    forecast: Rows


def expand(tables: Mapping[str, Rows], profiles: Array, selectors: Selectors) -> Expansion:
    def keyed(table: str, site: str) -> Rows:
        rows = tables[table].assign(any_product=tables[table].product == "*")
        rows = selectors.most_precise(table, selectors.expand(table, rows, site, "product"))
        return rows.assign(key=pair(rows.columns[site], rows.product))

    supplies, stocks = keyed("supply", "supplier"), keyed("inventory", "site")
    recipes = selectors.expand("bom", tables["bom"], "product", "component")
    recipes = recipes[recipes.named | (recipes.product != recipes.component)]
    lines = _lines(tables["lines"], selectors)
    routings = _routings(
        tables["routings"],
        lines,
        np.setdiff1d(np.append(supplies.product, recipes.component), recipes.product),
        selectors,
    )
    makers = np.unique(pair(routings.product, routings.site))
    bom = selectors.expand_within("bom", recipes, "site", recipes.product, unpair(makers))
    bom = selectors.most_precise("bom", bom)
    bom = bom[bom.quantity > 0]

    orders = selectors.expand("orders", tables["orders"], "customer", "product")
    orders = orders[~np.isnan(orders.date)]
    demand = _with_default_terms(keyed("demand", "customer"), orders)
    demand = demand.assign(profile=selectors.refer("demand", demand, "profile", profiles))
    pipeline = selectors.expand("pipeline", tables["pipeline"], "destination", "product")
    selectors.expand("pipeline", tables["pipeline"], "origin")
    lanes = _lanes(tables["lanes"], np.union1d(stocks.key, demand.key), selectors)
    plan, forecast = _plan(tables["plan"], lines, selectors), keyed("forecast", "customer")
    return Expansion(
        supplies,
        stocks,
        lines,
        routings,
        bom,
        demand,
        orders,
        pipeline,
        lanes,
        plan,
        forecast[forecast.quantity >= 0],
    )


def on_each_line(table: str, rows: Rows, lines: Rows, selectors: Selectors) -> Rows:
    """One row for each line of the name given, which may stand at several sites, with `line` as a row number."""
    names, numbers = np.unique(lines.line, return_inverse=True)
    by_name = np.argsort(numbers, kind="stable")
    places, owners = unroll(*spans(numbers[by_name], selectors.refer(table, rows, "line", names)))
    return rows[owners].assign(line=by_name[places])


def _plan(rows: Rows, lines: Rows, selectors: Selectors) -> Rows:
    """A job has its line's site at both ends; a purchase or transfer has the line -1."""
    rows = selectors.expand("plan", rows[~np.isnan(rows.start)], "product")
    jobs = on_each_line("plan", rows[rows.line != ""], lines, selectors)
    moves = selectors.expand("plan", rows[rows.line == ""], "origin", "destination")
    site = lines.site[jobs.line]
    return jobs.assign(origin=site, destination=site) + moves.assign(line=np.full(len(moves), -1))


def _lines(rows: Rows, selectors: Selectors) -> Rows:
    lines = selectors.expand("lines", rows[rows.line != ""], "site")
    lines = lines[(lines.precision > 0) | selectors.of_kind(("factory",))[lines.site]]
    return selectors.most_precise("lines", lines).sorted_by("site")


def _routings(rows: Rows, lines: Rows, materials: Array, selectors: Selectors) -> Rows:
    """One row for each line and product. `*` passes over `materials`: what is bought or used, and has no BOM."""
    rows = selectors.expand("routings", rows, "product")
    rows = selectors.most_precise(
        "routings", rows[(rows.precision > 0) | ~np.isin(rows.product, materials)]
    )
    rows = on_each_line("routings", rows, lines, selectors)
    site = lines.site[rows.line]
    return rows.assign(site=site, key=pair(site, rows.product)).sorted_by(
        "key", "min_batch", "line"
    )


def _with_default_terms(demand: Rows, orders: Rows) -> Rows:
    """Adds a row without random orders for each customer and product that only `orders` mentions."""
    keys = np.unique(pair(orders.customer, orders.product))
    keys = keys[find(demand.key, keys) < 0]
    customer, product = unpair(keys)
    no = np.zeros(len(keys), bool)
    terms = default_rows(TABLES["demand"], len(keys))
    terms = terms.assign(
        customer=customer, product=product, key=keys, precision=no, named=no, any_product=no
    )
    return (demand + terms).sorted_by("key") if len(keys) else demand


def _lanes(rows: Rows, wants: Array, selectors: Selectors) -> Rows:
    lanes = selectors.expand("lanes", rows, "origin", "destination")
    for row, site in lanes[lanes.named & (lanes.origin == lanes.destination)].each("origin"):
        problem = f"the lane leads from {selectors.site(site)!r} to itself"
        selectors.findings.fault("lanes", row, "destination", problem, "Name another site")
    lanes = lanes[lanes.origin != lanes.destination]
    return selectors.expand_within("lanes", lanes, "product", lanes.destination, unpair(wants))
