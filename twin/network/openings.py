"""What the records say of the start, and of the orders after it."""

from collections.abc import Mapping

import numpy as np

from twin.faults import Findings
from twin.network.arrays import find, pair, total
from twin.network.flows import Flows
from twin.network.selectors import Selectors
from twin.network.tables import Floats, Orders
from twin.tables import Rows

OpeningStock = Mapping[tuple[str, str], float]
"""The units on hand at the start, by the names of site and product."""


def with_count(stocks: Rows, count: Rows, selectors: Selectors) -> Rows:
    """Fills each blank `initial` from the expanded stock table."""
    counted = _counted(stocks, count, selectors)
    is_given = ~np.isnan(stocks.initial)
    overrides = is_given & (counted > 0) & (stocks.initial != counted)
    problem = "this overrides the count in stock"
    for row in np.unique(stocks.row[overrides]):
        selectors.findings.warn("inventory", row, "initial", problem, "Leave it blank to use that")
    return stocks.assign(initial=np.where(is_given, stocks.initial, counted))


def _counted(stocks: Rows, count: Rows, selectors: Selectors) -> Floats:
    """The sum of each stock's rows in the count."""
    stock = find(stocks.key, pair(count.site, count.product))
    has_stock = stock >= 0
    is_left_out = count.named & ~has_stock & (count.quantity > 0)
    _warn_of_left_out(count[is_left_out], selectors)
    return total(stock[has_stock], count.quantity[has_stock], len(stocks))


def _warn_of_left_out(count: Rows, selectors: Selectors) -> None:
    for row, site, product in count.each("site", "product"):
        name = selectors.product(product)
        problem = f"{selectors.site(site)!r} has no inventory row for {name!r}"
        selectors.findings.warn("stock", row, "product", problem, "This stock is left out")


def by_date(lines: Rows) -> Orders:
    """The lines of orders by date, and then so that the order of their rows doesn't matter."""
    columns = ("date", "demand", "due", "quantity", "priority", "price", "order")
    return Orders.of(lines.sorted_by(*columns))


def replayed(rows: Rows, flows: Flows, horizon: float, selectors: Selectors) -> Orders | None:
    """The opening backlog and then the recorded orders, if the model has a replay table."""
    if not len(rows):
        return None
    _check_replay_dates(rows.date, horizon, selectors.findings)
    rows = selectors.expand("replay", rows[rows.date >= 0], "customer", "product")
    keys = pair(rows.customer, rows.product)
    rows = rows.assign(demand=find(flows.demand.key, keys))
    has_terms = rows.demand >= 0
    _report_without_terms(rows[rows.named & ~has_terms], selectors)
    backlog = flows.orders[flows.orders.date < 0]
    return by_date(backlog + rows[has_terms])


def _report_without_terms(rows: Rows, selectors: Selectors) -> None:
    remedy = "Add a row to demand, or leave this order out"
    for row, customer, product in rows.each("customer", "product"):
        name = selectors.product(product)
        problem = f"the model has no demand of {selectors.site(customer)!r} for {name!r}"
        selectors.findings.fault("replay", row, "product", problem, remedy)


def _check_replay_dates(dates: Floats, horizon: float, findings: Findings) -> None:
    readable = dates[~np.isnan(dates)]
    last = readable.max(initial=0)
    if len(readable) and (readable < 0).all():
        problem = "every order is dated before the start"
        findings.fault("replay", None, "date", problem, "Set `start` in settings")
    elif last < 0.9 * horizon - 7:
        problem = f"the orders end on day {last:.0f} of {horizon:g}"
        findings.warn("replay", None, "date", problem, "There is no demand after that")
