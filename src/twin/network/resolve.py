"""Builds the Network from typed tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from twin.clock import DAY
from twin.distributions import means
from twin.faults import Findings
from twin.network import tiers
from twin.network.arrays import groups
from twin.network.expansion import expand
from twin.network.flows import Flows, trace
from twin.network.rules import check_rows
from twin.network.selectors import Selectors
from twin.network.values import unit_values
from twin.schema import TABLES
from twin.tables import Rows, Settings

MAX_EVENTS = 10**10
"""The most orders or reviews that one row may ask of one replication."""
MAX_STOCKS = 1 << 24


@dataclass(frozen=True)
class Network:
    """A model's tables with no selector or blank left, linked by row number and sorted by name. Times are days.

    A route is a lane for one product, from a `source` to a `buyer`. Both count through the stocks first, then on
    through the supplies (sources) or the demand (buyers). A need is a BOM row at one site.
    """

    settings: Settings
    sites: Rows
    products: Rows
    supplies: Rows
    stocks: Rows
    lanes: Rows
    routes: Rows
    lines: Rows
    routings: Rows
    needs: Rows
    demand: Rows
    orders: Rows
    pipeline: Rows


def resolve(settings: Settings, tables: Mapping[str, Rows], findings: Findings) -> Network:
    """Raises ModelError with every fault in `findings`, those found before this included."""
    _require_names(tables, findings)
    check_rows(tables, findings)
    selectors = Selectors(tables, findings)
    selectors.unique("settings", tables["settings"][tables["settings"].setting != ""])
    expansion = expand(tables, selectors)
    flows = trace(expansion, selectors)
    tiers.check_recipes(expansion.bom, selectors)
    ranks = tiers.review_ranks(flows, selectors)
    _check_direct_sales(flows, expansion.supplies, selectors)
    _check_size(settings, flows, findings)
    findings.raise_faults()

    products = selectors.products.assign(value=unit_values(expansion, flows, selectors))
    _warn_unused(tables, flows, findings)
    routes, demand = flows.routes, flows.demand
    routes = routes.assign(lane=groups(routes.origin, routes.destination, routes.mode))
    orders = flows.orders.sorted_by("date")
    return Network(
        settings=settings,
        sites=selectors.sites,
        products=products,
        supplies=expansion.supplies,
        stocks=_fill_stocks(flows.stocks, products, settings).assign(rank=ranks),
        lanes=routes[np.unique(routes.lane, return_index=True)[1]],
        routes=routes,
        lines=expansion.lines,
        routings=flows.routings,
        needs=flows.needs,
        demand=demand.assign(price=np.where(np.isnan(demand.price), products.price[demand.product], demand.price)),
        orders=orders,
        pipeline=flows.pipeline,
    )


def _require_names(tables: Mapping[str, Rows], findings: Findings) -> None:
    """Stops early where a table's rows can't be told apart, since every later check would mislead."""
    hopeless = False
    for name in ("sites", "products"):
        if not len(tables[name]):
            findings.fault(name, None, None, f"the model has no {name}", f"Add a {name} table with at least one row")
            hopeless = True
    for name, rows in tables.items():
        naming = [
            column.name for column in TABLES[name].declared if column.required and column.name in TABLES[name].key
        ]
        hopeless |= any(len(rows) and (rows.columns[column] == "").all() for column in naming)
    if hopeless:
        findings.raise_faults()


def _fill_stocks(stocks: Rows, products: Rows, settings: Settings) -> Rows:
    top_level = np.select(
        [np.isin(stocks.policy, ["base_stock", "min_max"]), stocks.policy == "reorder_quantity"],
        [stocks.order_up_to, stocks.reorder_point + stocks.order_quantity],
    )
    by_rate = products.value[stocks.product] * settings.holding_rate / 365
    return stocks.assign(
        top_level=top_level,
        initial=np.where(np.isnan(stocks.initial), np.maximum(top_level, 0), stocks.initial),
        holding_cost=np.where(np.isnan(stocks.holding_cost), by_rate, stocks.holding_cost),
    )


def _check_direct_sales(flows: Flows, supplies: Rows, selectors: Selectors) -> None:
    """A customer has nowhere to put a surplus, and doesn't reorder a shortfall."""
    count = len(flows.stocks)
    routes = flows.routes[(flows.routes.source >= count) & (flows.routes.buyer >= count)]
    sold = supplies[routes.source - count].assign(customer=routes.destination)
    imperfect = np.array([share.shape is not None or share.mean != 1 for share in sold.columns["yield"]], bool)
    for column, given in (("min_order", sold.min_order > 0), ("multiple", sold.multiple > 0), ("yield", imperfect)):
        for row, customer in sold[given].each("customer"):
            problem = f"this can't apply to orders that go straight to the customer {selectors.site(customer)!r}"
            selectors.findings.fault("supply", row, column, problem, "Leave it blank, or ship through a warehouse")


def _check_size(settings: Settings, flows: Flows, findings: Findings) -> None:
    stocks, demand = flows.stocks, flows.demand[flows.demand.random]
    if len(stocks) >= MAX_STOCKS:
        problem = f"there are {len(stocks):,} stocks, and the limit is {MAX_STOCKS - 1:,}"
        findings.fault("inventory", None, None, problem, "Group products, or split the model")
    span = np.fmin(demand.last, settings.horizon) - np.nan_to_num(demand.first)
    for row in demand.row[span > MAX_EVENTS * means(demand.interval)]:
        problem = f"this makes over {MAX_EVENTS:,} orders in a replication"
        findings.fault("demand", row, "interval", problem, "Lengthen it, and raise the quantity")
    shortest = max(settings.horizon / MAX_EVENTS, 1 / DAY)
    for row in stocks.row[(stocks.review_period > 0) & (stocks.review_period < shortest)]:
        problem = "this is too short to simulate"
        findings.fault("inventory", row, "review_period", problem, "Leave it blank for continuous review")


def _warn_unused(tables: Mapping[str, Rows], flows: Flows, findings: Findings) -> None:
    for table, used, problem in (
        ("inventory", flows.stocks, "no flow needs this stock, or a more precise row covers it"),
        ("lanes", flows.routes, "the lane carries nothing that its origin has and its destination needs"),
        ("routings", flows.routings, "the line's site doesn't replenish this product"),
        ("bom", flows.needs, "no site makes this product with this component"),
        ("orders", flows.orders, "nothing can supply these orders"),
    ):
        for row in np.setdiff1d(tables[table].row, used.row):
            findings.warn(table, row, None, problem, "The row has no effect")
    if not len(flows.demand):
        findings.warn("demand", None, None, "no customer orders anything", "Add rows to demand or orders")
