"""Expands each table's selectors to everywhere that they could apply.

`flows` then keeps what is really used.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from twin.network import steps
from twin.network.arrays import find, pair, spans, unpair, unroll
from twin.network.batches import batch_limits
from twin.network.selectors import BY_STAR, Selectors
from twin.network.tables import Ints, Texts
from twin.schema import TABLES
from twin.tables import Rows, default_rows


@dataclass(frozen=True)
class Expansion:
    """Tables whose sites and products are row numbers.

    Each has the column `named`: whether the row spells out all its names. Those with the column
    `key`, the `pair` of site and product, are sorted by it. The `pipeline` keeps its origins as
    written, since a row comes from only one; `pipeline_origins` has a row for each that it may.
    """

    supplies: Rows
    stocks: Rows
    lines: Rows
    routings: Rows
    bom: Rows
    demand: Rows
    orders: Rows
    count: Rows
    pipeline: Rows
    pipeline_origins: Rows
    lanes: Rows
    plan: Rows
    forecast: Rows


def expand(tables: Mapping[str, Rows], profiles: Texts, selectors: Selectors) -> Expansion:
    """Expands every table that takes selectors. `profiles` are the names that demand may use."""
    supplies = _keyed("supply", tables["supply"], "supplier", selectors)
    stocks = _keyed("inventory", tables["inventory"], "site", selectors)

    recipes = _recipes(tables["bom"], selectors)
    lines = _lines(tables["lines"], selectors)
    bought_or_used = np.append(supplies.product, recipes.component)
    materials = np.setdiff1d(bought_or_used, recipes.product)
    routings = _routings(tables["routings"], lines, materials, selectors)
    bom = _bom(recipes, routings, selectors)

    orders = selectors.expand("orders", tables["orders"], "customer", "product")
    orders = orders[~np.isnan(orders.date)]
    demand = _demand(tables["demand"], orders, profiles, selectors)
    count = tables["stock"][tables["stock"].quantity >= 0]
    pipeline = selectors.expand("pipeline", tables["pipeline"], "destination", "product")
    lanes = _lanes(tables["lanes"], np.union1d(stocks.key, demand.key), selectors)
    plan = _plan(tables["plan"], lines, selectors)
    forecast = _keyed("forecast", tables["forecast"], "customer", selectors)
    return Expansion(
        supplies=supplies,
        stocks=stocks,
        lines=lines,
        routings=routings,
        bom=bom,
        demand=demand,
        orders=orders,
        count=selectors.expand("stock", count, "site", "product"),
        pipeline=pipeline,
        pipeline_origins=selectors.expand("pipeline", pipeline, "origin"),
        lanes=lanes,
        plan=plan,
        forecast=forecast[forecast.quantity >= 0],
    )


def on_each_line(table: str, rows: Rows, lines: Rows, selectors: Selectors) -> Rows:
    """A row for each line of the name given, at whatever site, with `line` as its position."""
    names, name_of_line = np.unique(lines.line, return_inverse=True)
    by_name = np.argsort(name_of_line, kind="stable")
    wanted = selectors.refer(table, rows, "line", names)
    starts, ends = spans(name_of_line[by_name], wanted)
    places, owners = unroll(starts, ends)
    return rows[owners].assign(line=by_name[places])


def _keyed(table: str, rows: Rows, site_column: str, selectors: Selectors) -> Rows:
    """The row that wins for each site and product."""
    rows = selectors.expand(table, rows, site_column, "product")
    rows = selectors.most_precise(table, rows)
    return rows.assign(key=pair(rows.columns[site_column], rows.product))


def _recipes(bom: Rows, selectors: Selectors) -> Rows:
    """The BOM by product and component. A selector never puts a product into itself."""
    recipes = selectors.expand("bom", bom, "product")
    recipes = selectors.expand("bom", recipes.assign(names_product=recipes.named), "component")
    return recipes[recipes.named | (recipes.product != recipes.component)]


def _bom(recipes: Rows, routings: Rows, selectors: Selectors) -> Rows:
    """The recipes at each site that makes their product.

    A component may both go in and come out, so only a 0 overrides rows of either sign.
    """
    makers = np.unique(pair(routings.product, routings.site))
    bom = selectors.expand_within("bom", recipes, "site", recipes.product, unpair(makers))
    bom = steps.at_steps(bom, routings)
    inputs = selectors.most_precise("bom", bom[~(bom.quantity < 0)])
    inputs = inputs[inputs.quantity > 0]
    if not (bom.quantity < 0).any():
        return inputs
    outputs = selectors.most_precise("bom", bom[bom.quantity <= 0])
    return inputs + outputs[outputs.quantity < 0]


def _lines(rows: Rows, selectors: Selectors) -> Rows:
    """`*` stands only for the factories."""
    lines = selectors.expand("lines", rows[rows.line != ""], "site")
    in_factory = selectors.of_kind(("factory",))[lines.site]
    lines = lines[in_factory | (lines.precision > BY_STAR)]
    return selectors.most_precise("lines", lines).sorted_by("site")


def _routings(rows: Rows, lines: Rows, materials: Ints, selectors: Selectors) -> Rows:
    """One row for each line, product and step. `*` passes over `materials`, which have no BOM."""
    rows = selectors.expand("routings", rows, "product")
    by_star = rows.precision == BY_STAR
    is_unmeant = by_star & np.isin(rows.product, materials)
    rows = selectors.most_precise("routings", rows[~is_unmeant])
    rows = on_each_line("routings", rows, lines, selectors)
    site = lines.site[rows.line]
    rows = rows.assign(site=site, key=pair(site, rows.product), **batch_limits(rows))
    return steps.with_stages(rows).sorted_by("key", "stage", "priority", "min_batch", "line")


def _demand(rows: Rows, orders: Rows, profiles: Texts, selectors: Selectors) -> Rows:
    """Adds `any_product`: whether the row's product is `*`."""
    rows = rows.assign(any_product=rows.product == "*")
    demand = _keyed("demand", rows, "customer", selectors)
    demand = _with_default_terms(demand, orders)
    profile = selectors.refer("demand", demand, "profile", profiles)
    return demand.assign(profile=profile, price_profile=profile)


def _with_default_terms(demand: Rows, orders: Rows) -> Rows:
    """Adds a row without random orders for each customer and product that only `orders` has."""
    keys = np.unique(pair(orders.customer, orders.product))
    keys = keys[find(demand.key, keys) < 0]
    if not len(keys):
        return demand
    customer, product = unpair(keys)
    terms = default_rows(TABLES["demand"], len(keys)).assign(
        customer=customer,
        product=product,
        key=keys,
        precision=np.full(len(keys), BY_STAR),
        named=np.zeros(len(keys), bool),
        any_product=np.zeros(len(keys), bool),
    )
    return (demand + terms).sorted_by("key")


def _lanes(rows: Rows, buyers: Ints, selectors: Selectors) -> Rows:
    """A selector of products covers those that the destination has among the keys `buyers`."""
    lanes = selectors.expand("lanes", rows, "origin", "destination")
    is_loop = lanes.origin == lanes.destination
    for row, site in lanes[lanes.named & is_loop].each("origin"):
        problem = f"the lane leads from {selectors.site(site)!r} to itself"
        selectors.findings.fault("lanes", row, "destination", problem, "Name another site")
    lanes = lanes[~is_loop]
    return selectors.expand_within("lanes", lanes, "product", lanes.destination, unpair(buyers))


def _plan(rows: Rows, lines: Rows, selectors: Selectors) -> Rows:
    """A job has its line's site at both ends; a purchase or transfer has the line -1."""
    rows = selectors.expand("plan", rows[~np.isnan(rows.start)], "product")
    is_job = rows.line != ""
    jobs = on_each_line("plan", rows[is_job], lines, selectors)
    site = lines.site[jobs.line]
    jobs = jobs.assign(origin=site, destination=site)
    moves = selectors.expand("plan", rows[~is_job], "origin", "destination")
    moves = moves.assign(line=np.full(len(moves), -1))
    return jobs + moves
