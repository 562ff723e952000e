"""What the records say of the start, and of the orders after it."""

import numpy as np

from twin.network.arrays import find, groups, pair, total
from twin.network.flows import Flows
from twin.network.selectors import Selectors
from twin.tables import Rows


def with_count(stocks: Rows, count: Rows, selectors: Selectors) -> Rows:
    """Fills each blank `initial` from the stock table, if there is one."""
    if not len(count):
        return stocks
    count = selectors.expand("stock", count[count.quantity >= 0], "site", "product")
    stock = find(stocks.key, pair(count.site, count.product))
    for row, site, product in count[count.named & (stock < 0) & (count.quantity > 0)].each(
        "site", "product"
    ):
        problem = (
            f"{selectors.site(site)!r} has no inventory row for {selectors.product(product)!r}"
        )
        selectors.findings.warn("stock", row, "product", problem, "This stock is left out")
    counted = total(stock[stock >= 0], count.quantity[stock >= 0], len(stocks))
    for row in np.unique(
        stocks.row[(counted > 0) & ~np.isnan(stocks.initial) & (stocks.initial != counted)]
    ):
        selectors.findings.warn(
            "inventory",
            row,
            "initial",
            "this overrides the count in stock",
            "Leave it blank to use that",
        )
    return stocks.assign(initial=np.where(np.isnan(stocks.initial), counted, stocks.initial))


def with_bundles(orders: Rows) -> Rows:
    """In order of date. Numbers the orders that have several lines; -1 for the others."""
    orders = orders.sorted_by("date")
    order = groups(orders.customer, orders.order)
    bundled = (orders.order != "") & (np.bincount(order)[order] > 1)
    bundle = np.full(len(orders), -1)
    bundle[bundled] = np.unique(order[bundled], return_inverse=True)[1]
    return orders.assign(bundle=bundle)


def replayed(rows: Rows, flows: Flows, horizon: float, selectors: Selectors) -> Rows | None:
    """The opening backlog, and then the recorded orders."""
    if not len(rows):
        return None
    if not (rows.date >= 0).any() and not np.isnan(rows.date).all():
        selectors.findings.fault(
            "replay",
            None,
            "date",
            "every order is dated before the start",
            "Set `start` in settings",
        )
    elif np.nanmax(rows.date, initial=0) < 0.9 * horizon - 7:
        problem = f"the orders end on day {np.nanmax(rows.date, initial=0):.0f} of {horizon:g}"
        selectors.findings.warn("replay", None, "date", problem, "There is no demand after that")
    rows = selectors.expand("replay", rows[rows.date >= 0], "customer", "product")
    rows = rows.assign(demand=find(flows.demand.key, pair(rows.customer, rows.product)))
    for row, customer, product in rows[rows.named & (rows.demand < 0)].each("customer", "product"):
        problem = f"the model has no demand of {selectors.site(customer)!r} for {selectors.product(product)!r}"
        selectors.findings.fault(
            "replay", row, "product", problem, "Add a row to demand, or leave this order out"
        )
    return with_bundles(flows.orders[flows.orders.date < 0] + rows[rows.demand >= 0])
