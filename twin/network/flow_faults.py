"""Words the faults that tracing the flows finds: what is wanted, but can't be had."""

import numpy as np

from twin.network.arrays import lookup, total
from twin.network.selectors import Selectors
from twin.network.tables import Bools, Floats, Ints
from twin.schema import LEVELLED_POLICIES
from twin.tables import Rows


def report_idle_demand(
    demand: Rows, would_order: Bools, is_random: Bools, selectors: Selectors
) -> None:
    """A row of `demand` that nothing can supply is a fault, or a warning if that is so in part."""
    problem = "nothing can supply any of the demand in this row"
    remedy = "Give it lanes, stock, and a supplier or a routing"
    for row in np.setdiff1d(demand.row[would_order], demand.row[is_random]):
        selectors.findings.fault("demand", row, "product", problem, remedy)
    warn_of_unserved_pairs("demand", demand[would_order & ~is_random], selectors)


def warn_of_unserved_pairs(table: str, pairs: Rows, selectors: Selectors) -> None:
    """Warns once for each row of the file whose selectors cover some of these `pairs`."""
    _, firsts, counts = np.unique(pairs.row, return_index=True, return_counts=True)
    examples = pairs[firsts].each("customer", "product")
    remedy = "The row applies only where something can"
    for (row, customer, product), count in zip(examples, counts, strict=True):
        problem = _no_supply(selectors, customer, product)
        if count > 1:
            problem += f", or {count - 1:,} more of this row's pairs"
        selectors.findings.warn(table, row, "product", problem, remedy)


def report_unserved(
    unserved: Bools, stocks: Rows, demand: Rows, orders: Rows, lanes: Rows, selectors: Selectors
) -> None:
    """Reports each buyer in the mask, with the reason if some lane leads to it."""
    inbound = lanes[lookup(unserved, lanes.buyer, False)]
    lane_to = {buyer: place for place, buyer in enumerate(inbound.buyer.tolist())}
    for buyer in np.flatnonzero(unserved).tolist():
        table, row, site, product = _written_at(buyer, stocks, demand, orders)
        problem = _no_supply(selectors, site, product)
        remedy = "Add a lane from a site that has it"
        if buyer in lane_to:
            lane = lane_to[buyer]
            cause, remedy = _why_dry(selectors, inbound.origin[lane], inbound.source[lane], product)
            problem += f": {cause}"
        elif table == "inventory":
            remedy += ", or a routing that makes it"
        selectors.findings.fault(table, row, "product", problem, remedy)


def report_unstocked(
    table: str, rows: Rows, site_column: str, product_column: str, selectors: Selectors
) -> None:
    """Reports rows that need a site to stock or supply a product, which it doesn't."""
    blamed = site_column if table == "lanes" else product_column
    for row, site, product in rows.each(site_column, product_column):
        problem, remedy = _no_stock(selectors, site, product)
        selectors.findings.fault(table, row, blamed, problem, remedy)


def warn_of_lost_shares(lanes: Rows, selectors: Selectors) -> None:
    """Of `lanes` whose origin can't ship, warns of those that were given a share."""
    remedy = "Give it an inventory or supply row, if it should"
    for row, origin, product in lanes[lanes.share > 0].each("origin", "product"):
        lack = f"{selectors.site(origin)!r} has no {selectors.product(product)!r}"
        problem = f"{lack}, so the other lanes take this share"
        selectors.findings.warn("lanes", row, "share", problem, remedy)


def warn_of_dumping(by_products: Rows, selectors: Selectors) -> None:
    """Warns of the rows of `bom` whose by-product has no stock to go to."""
    for row, site, product in by_products.each("site", "component"):
        problem, remedy = _no_stock(selectors, site, product)
        problem += ", so the by-product is thrown away, free of charge"
        selectors.findings.warn("bom", row, "component", problem, f"{remedy} to keep or sell it")


def warn_of_idle_levels(by_products: Rows, selectors: Selectors) -> None:
    """Warns of the stocks that were given a level, though they come only as by-products."""
    is_meant = by_products.named & np.isin(by_products.policy, LEVELLED_POLICIES)
    remedy = "Give it the policy none, or a lane or a routing"
    for row, product in by_products[is_meant].each("product"):
        problem = (
            f"{selectors.product(product)!r} comes only as a by-product, so nothing is ordered"
        )
        selectors.findings.warn("inventory", row, "policy", problem, remedy)


def report_shares(missing: Rows, all_zero: Rows, selectors: Selectors) -> None:
    """Reports the routes whose shares don't say how to split an order."""
    for routes, problem, remedy in (
        (missing, "other lanes of this priority have a share", "Give this one too"),
        (all_zero, "every lane of this priority has a share of 0", "Give one a share"),
    ):
        for row, site, product in routes.each("destination", "product"):
            flow = f"{selectors.product(product)!r} to {selectors.site(site)!r}"
            selectors.findings.fault("lanes", row, "share", f"{problem} of {flow}", remedy)


def mixes_percentages(weight: Floats, peers: Ints) -> Bools:
    """Whether a share is like the 30 beside a 70%: they make 100 only if some are percentages."""
    is_fraction = (weight > 0) & (weight < 1)
    as_percent = np.where(is_fraction, 100 * weight, weight)
    makes_hundred = np.isclose(total(peers, as_percent), 100)
    has_fraction = total(peers, is_fraction) > 0
    return np.asarray((makes_hundred & has_fraction)[peers] & (weight > 1))


def report_mixed_shares(routes: Rows, selectors: Selectors) -> None:
    """Reports shares that are plain numbers beside percentages."""
    problem = "other lanes of this priority give their share as a percentage"
    for row in np.unique(routes.row):
        selectors.findings.fault("lanes", row, "share", problem, "Add a % sign")


def _written_at(buyer: int, stocks: Rows, demand: Rows, orders: Rows) -> tuple[str, int, int, int]:
    """The table and row that ask for a buyer, and its site and product."""
    if buyer < len(stocks):
        return "inventory", stocks.row[buyer], stocks.site[buyer], stocks.product[buyer]
    place = buyer - len(stocks)
    customer = demand.customer[place]
    product = demand.product[place]
    if demand.random[place]:
        return "demand", demand.row[place], customer, product
    first_order = np.argmax(orders.demand == place)
    return "orders", orders.row[first_order], customer, product


def _no_supply(selectors: Selectors, site: int, product: int) -> str:
    return f"nothing can supply {selectors.product(product)!r} to {selectors.site(site)!r}"


def _why_dry(selectors: Selectors, origin: int, source: int, product: int) -> tuple[str, str]:
    """Why a lane's origin can't ship, and the remedy."""
    if source < 0:
        return _no_stock(selectors, origin, product)
    return f"{selectors.site(origin)!r} has no source for it", "Add a lane or a routing there"


def _no_stock(selectors: Selectors, site: int, product: int) -> tuple[str, str]:
    table = "supply" if selectors.sites.kind[site] == "supplier" else "inventory"
    problem = f"{selectors.site(site)!r} has no {table} row for {selectors.product(product)!r}"
    return problem, f"Add one to {table}"
