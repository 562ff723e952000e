"""Finds what can't work as written, and what is legal but probably not meant."""

import re
from collections.abc import Mapping

import numpy as np

from twin.distributions import Distribution, Reference, means
from twin.faults import IDLE_ROW, Findings
from twin.network.arrays import mask_of, pair
from twin.network.network import Network
from twin.network.selectors import Selectors
from twin.network.tables import Ints, Routes, Supplies
from twin.tables import Rows

# The years 2000 to 2100, as a spreadsheet numbers their days.
FIRST_SPREADSHEET_DATE = 36_500
LAST_SPREADSHEET_DATE = 73_000
OLDEST_LIKELY_BACKLOG = 60
"""In days before the start."""
HOPELESS_LOAD = 10
"""The times that demand may take a line's hours before a wrong unit is the likelier cause."""

_ARRIVAL = re.compile("receiv|receipt|deliver|arriv", re.IGNORECASE)
_DATES_OF_EVENTS = {"orders": "date", "pipeline": "arrives", "plan": "start", "demand": "first"}
_DATES_OF_RULES = {"forecast": "date", "inventory": "first", "calendars": "first"}
_TABLES_NEEDED = {
    "supplier": ("supply",),
    "factory": ("lines", "routings", "inventory"),
    "warehouse": ("inventory",),
}


def check_dates(tables: Mapping[str, Rows], horizon: float, findings: Findings) -> None:
    """Reports dates that are so far from the run that they, or `start`, are probably wrong."""
    for table, column in (_DATES_OF_EVENTS | _DATES_OF_RULES).items():
        _check_spreadsheet_dates(table, tables[table], column, horizon, findings)
    for table in ("stock", "pipeline"):
        _check_spreadsheet_dates(table, tables[table], "expires", horizon, findings)
    for column in ("first", "last"):
        _check_spreadsheet_dates("duties", tables["duties"], column, horizon, findings)
    for table, column in _DATES_OF_EVENTS.items():
        _warn_of_late_dates(table, tables[table], column, horizon, findings)
    if "start" not in tables["settings"].setting:
        _warn_of_old_backlog(tables["orders"], findings)


def _check_spreadsheet_dates(
    table: str, rows: Rows, column: str, horizon: float, findings: Findings
) -> None:
    days = rows.columns[column]
    is_serial = (days >= FIRST_SPREADSHEET_DATE) & (days < LAST_SPREADSHEET_DATE)
    problem = "this looks like a spreadsheet's number for a date"
    for row in rows.row[is_serial & (days >= horizon)]:
        findings.fault(table, row, column, problem, "Format it as a date")


def _warn_of_late_dates(
    table: str, rows: Rows, column: str, horizon: float, findings: Findings
) -> None:
    late = rows.row[rows.columns[column] >= horizon]
    if len(late):
        problem = f"this is after the horizon, as in {len(late):,} of the {len(rows):,} rows"
        findings.warn(table, late[0], column, problem, "Check `start` and `horizon` in settings")


def _warn_of_old_backlog(orders: Rows, findings: Findings) -> None:
    if (orders.date < -OLDEST_LIKELY_BACKLOG).any():
        oldest = np.nanargmin(orders.date)
        age = f"this is {-orders.date[oldest]:.0f} days before the default start"
        problem = f"{age}, so it counts as opening backlog"
        findings.warn("orders", orders.row[oldest], "date", problem, "Set `start` in settings")


def check_direct_sales(routes: Routes, supplies: Supplies, selectors: Selectors) -> None:
    """A customer has nowhere to put a surplus, and doesn't reorder a shortfall."""
    direct = routes[routes.from_supplier & routes.to_customer]
    sold = supplies[direct.supply]
    has_losses = np.array([not _is_always_one(share) for share in sold.good_share], bool)
    given = {"min_order": sold.min_order > 0, "multiple": sold.multiple > 0, "yield": has_losses}
    remedy = "Leave it blank, or ship through a warehouse"
    for column, is_given in given.items():
        for place in np.flatnonzero(is_given):
            customer = selectors.site(direct.destination[place])
            problem = f"this can't apply to orders that go straight to the customer {customer!r}"
            selectors.findings.fault("supply", sold.row[place], column, problem, remedy)


def _is_always_one(share: Distribution) -> bool:
    return share.shape is None and share.mean == 1


def name_missing_tables(tables: Mapping[str, Rows], findings: Findings) -> None:
    """Where nothing can be supplied, the cause may be a table that was forgotten whole."""
    if not any("can supply" in fault.problem for fault in findings.faults):
        return
    needed = ["lanes"]
    for kind, names in _TABLES_NEEDED.items():
        if kind in tables["sites"].kind:
            needed += names
    for name in needed:
        if not len(tables[name]):
            findings.fault(name, None, None, f"the model has no {name} table", "Add one")


def warn_of_slips(tables: Mapping[str, Rows], network: Network, findings: Findings) -> None:
    """Warns of what is legal, but far likelier to be a misunderstanding."""
    _warn_of_hopeless_lines(network, findings)
    _warn_of_transit_counted_twice(tables["supply"], network, findings)
    _warn_of_ordering_twice(network, findings)
    _warn_of_unfinished_plan(network, findings)
    _warn_of_odd_lots(network, findings)
    _warn_of_lapsed_orders(network, findings)
    _warn_of_held_back_policies(tables["inventory"], network.settings.horizon, findings)


def _warn_of_odd_lots(network: Network, findings: Findings) -> None:
    lots = network.count
    shelf_life = network.products.shelf_life[network.stocks.product[lots.stock]]
    # A date is the start of its day, and a lot may have been made on the day of the count.
    outlives_product = np.isfinite(lots.expires) & (lots.expires > shelf_life + 1)
    for is_odd, problem, remedy in (
        (lots.expires < 0, "the lot has expired by the start", "It is written off on day 0"),
        (outlives_product, "the lot keeps longer than its shelf_life", "Check the year"),
    ):
        _warn_of_first("stock", lots.row[is_odd], "expires", problem, remedy, findings)


def _warn_of_lapsed_orders(network: Network, findings: Findings) -> None:
    orders = network.orders
    last_chance = orders.due_dates(network.demand) + network.demand.patience[orders.demand]
    problem = "the order's patience has run out by the start"
    remedy = "What can't ship at once is lost. If the customer still waits, give a later due"
    _warn_of_first("orders", orders.row[last_chance < 0], "due", problem, remedy, findings)


def _warn_of_held_back_policies(rows: Rows, horizon: float, findings: Findings) -> None:
    never_reviewed = rows.row[rows.first_review >= horizon]
    problem = "this is after the horizon"
    _warn_of_first(
        "inventory", never_reviewed, "first_review", problem, "It orders nothing", findings
    )
    always_cut = rows.row[(rows.policy == "fixed") & (rows.order_quantity > rows.max_stock)]
    problem = "it is less than the order_quantity"
    _warn_of_first("inventory", always_cut, "max_stock", problem, "Every order is cut", findings)


def _warn_of_first(
    table: str, rows: Ints, column: str, problem: str, remedy: str, findings: Findings
) -> None:
    """One warning for all the rows."""
    rows = np.unique(rows)
    if len(rows) > 1:
        problem += f", as in {len(rows):,} rows"
    if len(rows):
        findings.warn(table, rows[0], column, problem, remedy)


def _warn_of_hopeless_lines(network: Network, findings: Findings) -> None:
    """A bare number is days, and is often meant as minutes."""
    routings = network.routings
    alternatives = np.bincount(routings.stock)[routings.stock]
    sole = routings[(alternatives == 1) & np.isinf(routings.max_queue)]
    work = network.stocks.demand_rate[sole.stock] * sole.usual_share * means(sole.unit_time)
    load = work / network.lines.machines[sole.line]
    remedy = "A bare number is days: add a unit, as in 3 min"
    for row in np.unique(sole.row[load > HOPELESS_LOAD]):
        highest = load[sole.row == row].max()
        problem = f"demand would need {highest:,.0f} times the line's hours"
        findings.warn("routings", row, "unit_time", problem, remedy)


def _warn_of_transit_counted_twice(supply: Rows, network: Network, findings: Findings) -> None:
    purchases = network.routes[network.routes.from_supplier]
    has_transit = means(purchases.transit_time) > 0
    rows_with_transit = network.supplies.row[purchases.supply[has_transit]]
    remedy = "Leave that blank, or fit the days until shipping"
    for row, cell in supply.each("lead_time"):
        if _ends_on_arrival(cell) and row in rows_with_transit:
            span = f"{cell} runs until the goods arrive"
            problem = f"{span}, and the lane's transit_time is added to it"
            findings.warn("supply", row, "lead_time", problem, remedy)


def _ends_on_arrival(cell: Distribution) -> bool:
    """Whether a lead time is fitted to the days until a date such as `received`."""
    return isinstance(cell, Reference) and bool(cell.since and _ARRIVAL.search(cell.column))


def _warn_of_ordering_twice(network: Network, findings: Findings) -> None:
    plan = network.plan
    if not len(plan):
        return
    stocks = network.stocks
    # MRP nets the plan's orders, and any policy sees those that are placed before it begins.
    is_unseen = ~stocks.is_mrp[plan.supplied] & (plan.start >= stocks.first_review[plan.supplied])
    doubled = plan[stocks.has_level[plan.supplied] & is_unseen]
    if len(doubled):
        stock = network.stock_name(doubled.supplied[0])
        problem = f"{stock} also orders by its own policy, on top of the plan"
        remedy = "Give it the policy plan, unless that is meant"
        findings.warn("plan", doubled.row[0], None, problem, remedy)


def _warn_of_unfinished_plan(network: Network, findings: Findings) -> None:
    """A step's output waits until the next is ordered."""
    plan = network.plan
    stocks = network.stocks
    finished = stocks.finished[plan.supplied]
    is_stranded = (stocks.policy[finished] == "plan") & ~np.isin(finished, plan.supplied)
    if is_stranded.any():
        stock = network.stock_name(finished[is_stranded][0])
        problem = f"no job of the plan runs the last step of {stock}"
        remedy = "Name a line of that step, and the earlier steps follow from it"
        findings.warn("plan", plan.row[is_stranded][0], "line", problem, remedy)


def warn_unused(tables: Mapping[str, Rows], network: Network, findings: Findings) -> None:
    """Warns of rows that have no effect, and of tables that seem to be missing."""
    used_rows = {
        "inventory": np.append(network.stocks.row, network.later_policies.row),
        "lanes": network.routes.row,
        "routings": network.routings.row,
        "bom": np.append(network.needs.row, _rows_of_by_products(tables["bom"], network)),
        "changeovers": network.changeovers.row,
        "orders": network.orders.row,
    }
    problems = {
        "inventory": "no flow needs this stock, or another row covers it",
        "lanes": "the lane carries nothing that its origin has and its destination orders",
        "routings": "the line's site doesn't replenish this product",
        "bom": "no site makes this product with this component",
        "changeovers": "the line makes no such pair of different products",
        "orders": "nothing can supply these orders",
    }
    for table, used in used_rows.items():
        for row in np.setdiff1d(tables[table].row, used):
            findings.warn(table, row, None, problems[table], IDLE_ROW)

    _warn_of_idle_limits(network, findings)
    _warn_of_idle_queue_limits(network, findings)
    _warn_of_partial_boms(network, findings)
    if not len(tables["bom"]):
        _warn_of_missing_bom(network, findings)
    if not len(network.demand):
        problem = "no customer orders anything"
        findings.warn("demand", None, None, problem, "Add rows to demand or orders")


def _rows_of_by_products(bom: Rows, network: Network) -> Ints:
    """Those in use, and those that have been warned of as thrown away."""
    outputs = network.selectors.expand("bom", bom[bom.quantity < 0], "product", "site")
    is_made = np.isin(pair(outputs.site, outputs.product), network.routings.key)
    return outputs.row[is_made]


def _warn_of_idle_limits(network: Network, findings: Findings) -> None:
    sites = network.sites
    makes_nothing = ~mask_of(network.routings.site, len(sites))
    remedy = "To limit what it ships or supplies, give a throughput or a capacity"
    problem = "no line here makes anything, so this has no effect"
    for row in sites.row[np.isfinite(sites.max_output) & makes_nothing]:
        findings.warn("sites", row, "max_output", problem, remedy)
    for row in sites.row[(sites.min_output > 0) & makes_nothing]:
        findings.warn("sites", row, "min_output", problem, "Give its lanes a min_flow instead")


def _warn_of_idle_queue_limits(network: Network, findings: Findings) -> None:
    routings = network.routings
    has_limit = np.isfinite(routings.max_queue)
    if not has_limit.any():
        return
    stocks = np.append(routings.stock[~routings.first_choice], network.routes.buyer)
    has_choice = np.isin(routings.stock, stocks) | np.isin(routings.stock - routings.stage, stocks)
    problem = "no lane or other priority could take the orders"
    for row in np.setdiff1d(routings.row[has_limit], routings.row[has_choice]):
        findings.warn("routings", row, "max_queue", problem, "It has no effect")


def _warn_of_partial_boms(network: Network, findings: Findings) -> None:
    routings = network.routings
    selectors = network.selectors
    needs = network.needs[~network.needs.in_progress]
    has_bom_here = np.isin(routings.key, network.stocks.key[needs.stock])
    has_bom_anywhere = np.isin(routings.product, needs.product)
    for row, site, product in routings[has_bom_anywhere & ~has_bom_here].each("site", "product"):
        name = selectors.product(product)
        problem = f"{name!r} has a BOM elsewhere, but none at {selectors.site(site)!r}"
        findings.warn("routings", row, "product", problem, "It is made from nothing there")


def _warn_of_missing_bom(network: Network, findings: Findings) -> None:
    """Suppliers that nothing is bought from suggest that their goods are meant as components."""
    has_idle_suppliers = len(network.supplies) > 0 and network.routes.from_stock.all()
    if len(network.routings) and has_idle_suppliers:
        problem = "there is none, so products are made from nothing"
        findings.warn("bom", None, None, problem, "Add their components")
