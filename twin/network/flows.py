"""Traces which flows exist: forwards from what can be had, and backwards from what is wanted.

A selector applies only where a flow needs it. A row that spells out its names always applies, or is a fault.
"""

from dataclasses import dataclass

import numpy as np

from twin.distributions import means
from twin.network.arrays import find, groups, pair, spread, total
from twin.network.expansion import Expansion
from twin.network.selectors import Selectors
from twin.tables import Array, Rows


@dataclass(frozen=True)
class Flows:
    """The tables in use, linked by row number as Network describes."""

    stocks: Rows
    demand: Rows
    routes: Rows
    routings: Rows
    needs: Rows
    orders: Rows
    pipeline: Rows


def trace(tables: Expansion, stocks: Rows, selectors: Selectors) -> Flows:
    demand, supplies, plan = tables.demand, tables.supplies, tables.plan
    count = len(stocks)
    stocks = stocks.assign(made=np.isin(stocks.key, tables.routings.key))
    orders = tables.orders.assign(
        demand=find(demand.key, pair(tables.orders.customer, tables.orders.product))
    )
    pipeline = _pipeline(tables.pipeline, stocks, selectors)
    lanes = _link(tables.lanes, stocks, supplies, demand)
    routes = selectors.most_precise("lanes", lanes[(lanes.source >= 0) & (lanes.buyer >= 0)])
    needs = _needs(tables.bom, stocks)

    # A stock that is made, or never replenished, draws nothing through its lanes.
    draws = np.append(stocks.replenished & ~stocks.made, np.ones(len(demand), bool))
    holds_some = (stocks.initial > 0) | np.isin(np.arange(count), pipeline.stock)
    starts = stocks.named | np.where(stocks.replenished, stocks.made, holds_some)
    inward = routes[draws[routes.buyer] & (routes.buyer < count)]
    offers = spread(np.append(starts, np.ones(len(supplies), bool)), inward.source, inward.buyer)
    routes = routes[offers[routes.source]]
    served = np.isin(np.arange(count + len(demand)), routes.buyer)

    demand = _wanted_demand(demand, orders, served[count:], tables.bom, selectors)
    pulling = routes[draws[routes.buyer] & (routes.source < count)]
    using = needs[stocks.replenished[needs.stock] & (needs.component_stock >= 0)]
    planned = np.isin(
        stocks.key,
        [
            pair(plan.origin, plan.product)[plan.named],
            pair(plan.destination, plan.product)[plan.named],
        ],
    )
    wanted = np.append(
        stocks.named | planned | np.isin(np.arange(count), pipeline.stock), demand.wanted
    )
    wanted = spread(
        wanted,
        np.append(pulling.buyer, using.stock),
        np.append(pulling.source, using.component_stock),
    )
    kept_sources = np.append(wanted[:count], np.ones(len(supplies), bool))
    routes = routes[wanted[routes.buyer] & kept_sources[routes.source]]
    needs = needs[(wanted[:count] & stocks.replenished)[needs.stock]]

    active = wanted & draws
    _report_unserved(active & ~served, stocks, demand, orders, lanes, selectors)
    _report_unstocked(
        lanes[lanes.named & (lanes.source < 0) & np.append(active, False)[lanes.buyer]],
        needs,
        selectors,
    )

    _warn_of_lost_shares(
        lanes[np.append(active, False)[lanes.buyer] & ~np.append(offers, False)[lanes.source]],
        selectors,
    )

    source_number, buyer_number = kept_sources.cumsum() - 1, wanted.cumsum() - 1
    routings = tables.routings.assign(stock=find(stocks.key, tables.routings.key))
    routings = routings[np.append(wanted[:count] & stocks.replenished, False)[routings.stock]]
    needs = needs[needs.component_stock >= 0]
    routes = routes.assign(draws=draws[routes.buyer], source=source_number[routes.source])
    return Flows(
        stocks=stocks[wanted[:count]],
        demand=demand[demand.wanted],
        routes=_with_shares(routes.assign(buyer=buyer_number[routes.buyer]), selectors),
        routings=routings.assign(stock=source_number[routings.stock]),
        needs=needs.assign(
            stock=source_number[needs.stock], component_stock=source_number[needs.component_stock]
        ),
        orders=orders.assign(demand=(demand.wanted.cumsum() - 1)[orders.demand])[
            demand.wanted[orders.demand]
        ],
        pipeline=pipeline.assign(stock=source_number[pipeline.stock]),
    )


def _link(lanes: Rows, stocks: Rows, supplies: Rows, demand: Rows) -> Rows:
    def number(sites: Array, others: Rows) -> Array:
        keys = pair(sites, lanes.product)
        other = find(others.key, keys)
        return np.where(other >= 0, len(stocks) + other, find(stocks.key, keys))

    return lanes.assign(
        source=number(lanes.origin, supplies), buyer=number(lanes.destination, demand)
    )


def _needs(bom: Rows, stocks: Rows) -> Rows:
    needs = bom.assign(
        stock=find(stocks.key, pair(bom.site, bom.product)),
        component_stock=find(stocks.key, pair(bom.site, bom.component)),
    )
    return needs[np.append(stocks.made, False)[needs.stock]].sorted_by("stock")


def _pipeline(rows: Rows, stocks: Rows, selectors: Selectors) -> Rows:
    rows = rows.assign(stock=find(stocks.key, pair(rows.destination, rows.product)))
    for row, site, product in rows[rows.named & (rows.stock < 0)].each("destination", "product"):
        selectors.findings.fault("pipeline", row, "product", *_no_stock(selectors, site, product))
    return rows[(rows.stock >= 0) & (rows.quantity > 0)].sorted_by("stock", "arrives", "quantity")


def _wanted_demand(
    demand: Rows, orders: Rows, served: Array, bom: Rows, selectors: Selectors
) -> Rows:
    """Adds `wanted`, if the row is in use; and `random`, if it places orders itself.

    Those come at a daily `rate` of units, and are `steady` if at even intervals.
    """
    # Customers who take `*` aren't meant to order the factory's components, unless those have a price.
    priced = (selectors.products.price[demand.product] > 0) | ~np.isin(
        demand.product, bom.component
    )
    components = demand.any_product & ~priced
    placing = (demand.row > 0) & (means(demand.quantity) > 0) & ~components
    random = placing & (demand.named | served)
    for row in np.setdiff1d(demand.row[placing], demand.row[random]):
        problem = "nothing can supply any of the demand in this row"
        selectors.findings.fault(
            "demand", row, "product", problem, "Give it lanes, stock, and a supplier or a routing"
        )
    for table, unreached in (
        ("demand", demand[placing & ~random]),
        ("orders", orders[~orders.named & ~served[orders.demand]]),
    ):
        _, firsts, counts = np.unique(unreached.row, return_index=True, return_counts=True)
        for (row, customer, product), count in zip(
            unreached[firsts].each("customer", "product"), counts, strict=True
        ):
            problem = (
                f"nothing can supply {selectors.product(product)!r} to {selectors.site(customer)!r}"
            )
            problem += f", or {count - 1:,} more of this row's pairs" * int(count > 1)
            selectors.findings.warn(
                table, row, "product", problem, "The row applies only where something can"
            )
    listed = np.isin(np.arange(len(demand)), orders.demand[orders.named | served[orders.demand]])
    steady = np.array([interval.shape is None for interval in demand.interval], bool)
    rate = np.where(random, means(demand.quantity) / means(demand.interval), 0)
    return demand.assign(
        random=random, rate=rate, steady=steady, wanted=listed | random | (served & ~components)
    )


def _no_stock(selectors: Selectors, site: int, product: int) -> tuple[str, str]:
    table = "supply" if selectors.sites.kind[site] == "supplier" else "inventory"
    return (
        f"{selectors.site(site)!r} has no {table} row for {selectors.product(product)!r}",
        f"Add one to {table}",
    )


def _report_unserved(
    unserved: Array, stocks: Rows, demand: Rows, orders: Rows, lanes: Rows, selectors: Selectors
) -> None:
    inbound = {
        buyer: (origin, source)
        for _, buyer, origin, source in lanes[np.append(unserved, False)[lanes.buyer]].each(
            "buyer", "origin", "source"
        )
    }
    for buyer in np.flatnonzero(unserved):
        if buyer < len(stocks):
            table, row, site, product = (
                "inventory",
                stocks.row[buyer],
                stocks.site[buyer],
                stocks.product[buyer],
            )
            remedy = "Add a lane from a site that has it, or a routing that makes it"
        else:
            term = buyer - len(stocks)
            table, row, site, product = (
                "demand",
                demand.row[term],
                demand.customer[term],
                demand.product[term],
            )
            remedy = "Add a lane from a site that has it"
            if not demand.random[term]:
                table, row = "orders", orders.row[np.argmax(orders.demand == term)]
        problem = f"nothing can supply {selectors.product(product)!r} to {selectors.site(site)!r}"
        if buyer in inbound:
            origin, source = inbound[buyer]
            cause, remedy = _no_stock(selectors, origin, product)
            if source >= 0:
                cause, remedy = (
                    f"{selectors.site(origin)!r} has no source for it",
                    "Add a lane or a routing there",
                )
            problem += f": {cause}"
        selectors.findings.fault(table, row, "product", problem, remedy)


def _report_unstocked(lanes: Rows, needs: Rows, selectors: Selectors) -> None:
    for row, origin, product in lanes.each("origin", "product"):
        selectors.findings.fault("lanes", row, "origin", *_no_stock(selectors, origin, product))
    for row, site, component in needs[needs.component_stock < 0].each("site", "component"):
        selectors.findings.fault("bom", row, "component", *_no_stock(selectors, site, component))


def _warn_of_lost_shares(lanes: Rows, selectors: Selectors) -> None:
    for row, origin, product in lanes[lanes.share > 0].each("origin", "product"):
        problem = (
            f"{selectors.site(origin)!r} has no {selectors.product(product)!r}, so the "
            "other lanes take this share"
        )
        selectors.findings.warn(
            "lanes", row, "share", problem, "Give it an inventory or supply row, if it should"
        )


def _with_shares(routes: Rows, selectors: Selectors) -> Rows:
    """Sorts each buyer's routes by priority. Adds `first_choice`, and makes `share` sum to 1 within a priority."""
    routes = routes.sorted_by("buyer", "priority")
    tier = groups(routes.buyer, routes.priority)
    blank = np.isnan(routes.share)
    weight = np.where(blank, 1, routes.share)
    tier_weight = total(tier, weight)[tier]
    for broken, problem, remedy in (
        (
            blank & (total(tier, ~blank)[tier] > 0),
            "other lanes of this priority have a share",
            "Give this one too",
        ),
        (tier_weight == 0, "every lane of this priority has a share of 0", "Give one a share"),
    ):
        for row, site, product in routes[broken].each("destination", "product"):
            where = f" of {selectors.product(product)!r} to {selectors.site(site)!r}"
            selectors.findings.fault("lanes", row, "share", problem + where, remedy)
    first_choice = tier == tier[np.searchsorted(routes.buyer, routes.buyer)]
    return routes.assign(
        share=weight / np.where(tier_weight > 0, tier_weight, 1), first_choice=first_choice
    )
