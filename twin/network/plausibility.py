"""Checks on the traced flows: what is too large to simulate, and what is legal but probably not meant."""

import re
from collections.abc import Mapping

import numpy as np

from twin.clock import DAY
from twin.distributions import Reference, means
from twin.faults import Findings
from twin.network.flows import Flows
from twin.network.network import Network
from twin.network.selectors import Selectors
from twin.tables import Rows

MAX_EVENTS = 10**10
"""The most orders, reviews, jobs or failures that one row may ask of one replication."""
MAX_STOCKS = (1 << 24) - 1
SPREADSHEET_DATES = 36_500, 73_000
"""The years 2000 to 2100, as a spreadsheet numbers their days."""
HOPELESS_LOAD = 10
_ARRIVAL = re.compile("receiv|receipt|deliver|arriv", re.IGNORECASE)
_ORDERING = ["base_stock", "min_max", "reorder_quantity", "days_of_cover"]


def check_direct_sales(flows: Flows, supplies: Rows, selectors: Selectors) -> None:
    """A customer has nowhere to put a surplus, and doesn't reorder a shortfall."""
    count = len(flows.stocks)
    routes = flows.routes[(flows.routes.source >= count) & (flows.routes.buyer >= count)]
    sold = supplies[routes.source - count].assign(customer=routes.destination)
    imperfect = np.array(
        [share.shape is not None or share.mean != 1 for share in sold.columns["yield"]], bool
    )
    for column, given in (
        ("min_order", sold.min_order > 0),
        ("multiple", sold.multiple > 0),
        ("yield", imperfect),
    ):
        for row, customer in sold[given].each("customer"):
            problem = f"this can't apply to orders that go straight to the customer {selectors.site(customer)!r}"
            selectors.findings.fault(
                "supply", row, column, problem, "Leave it blank, or ship through a warehouse"
            )


def check_dates(tables: Mapping[str, Rows], horizon: float, findings: Findings) -> None:
    for table, column in (
        ("orders", "date"),
        ("pipeline", "arrives"),
        ("plan", "start"),
        ("demand", "first"),
        ("forecast", "date"),
        ("inventory", "first"),
        ("calendars", "first"),
    ):
        rows, days = tables[table].row, tables[table].columns[column]
        for row in rows[
            (days >= max(horizon, SPREADSHEET_DATES[0])) & (days < SPREADSHEET_DATES[1])
        ]:
            findings.fault(
                table,
                row,
                column,
                "this looks like a spreadsheet's number for a date",
                "Format it as a date",
            )
        if (beyond := rows[days >= horizon]).size and table in (
            "orders",
            "pipeline",
            "plan",
            "demand",
        ):
            problem = f"this is after the horizon, as in {len(beyond):,} of the {len(rows):,} rows"
            findings.warn(
                table, beyond[0], column, problem, "Check `start` and `horizon` in settings"
            )
    orders = tables["orders"]
    if (orders.date < -60).any() and "start" not in tables["settings"].setting:
        problem = f"this is {-orders.date.min():.0f} days before the default start, so it counts as opening backlog"
        findings.warn(
            "orders",
            orders.row[np.nanargmin(orders.date)],
            "date",
            problem,
            "Set `start` in settings",
        )


def check_size(network: Network, findings: Findings) -> None:
    horizon, stocks, demand, routings, lines = (
        network.settings.horizon,
        network.stocks,
        network.demand,
        network.routings,
        network.lines,
    )
    if (count := len(stocks) + len(network.supplies) + len(demand)) > MAX_STOCKS:
        problem = (
            f"there are {count:,} stocks, supplies and demands, and the limit is {MAX_STOCKS:,}"
        )
        findings.fault("inventory", None, None, problem, "Group products, or split the model")
    peak = np.array([*(profile.factors.max() for profile in network.profiles), 1])[demand.profile]
    orders = (
        (np.fmin(demand.last, horizon) - np.nan_to_num(demand.first))
        * peak
        / means(demand.interval)
    )
    made = (stocks.demand_rate * horizon + np.nan_to_num(stocks.top_level))[routings.stock]
    reviews = [
        horizon / np.where(rows.review_period > 0, rows.review_period, np.inf)
        for rows in (stocks, network.later_policies)
    ]
    for table, rows, column, counts, what in (
        ("demand", demand, "interval", orders * demand.random, "orders"),
        ("inventory", stocks, "review_period", reviews[0], "reviews"),
        ("inventory", network.later_policies, "review_period", reviews[1], "reviews"),
        ("routings", routings, "max_batch", made / routings.max_batch, "jobs"),
        (
            "lines",
            lines,
            "time_between_failures",
            horizon / means(lines.time_between_failures),
            "failures",
        ),
    ):
        for row in np.unique(rows.row[counts > min(MAX_EVENTS, horizon * DAY)]):
            findings.fault(
                table,
                row,
                column,
                f"this makes over {MAX_EVENTS:,} {what} in a replication",
                "Raise it",
            )


def name_missing_tables(tables: Mapping[str, Rows], findings: Findings) -> None:
    """Where nothing can be supplied, the cause may be a table that was forgotten whole."""
    if not any("can supply" in fault.problem for fault in findings.faults):
        return
    kinds = set(tables["sites"].kind)
    needed = [
        "lanes",
        *["supply"] * ("supplier" in kinds),
        *["lines", "routings"] * ("factory" in kinds),
    ]
    for name in [*needed, *["inventory"] * bool(kinds & {"factory", "warehouse"})]:
        if not len(tables[name]):
            findings.fault(name, None, None, f"the model has no {name} table", "Add one")


def warn_of_slips(tables: Mapping[str, Rows], network: Network, findings: Findings) -> None:
    """Legal, but far likelier to be a misunderstanding."""
    _warn_of_hopeless_lines(network, findings)
    routes, supplies, stocks = network.routes, network.supplies, network.stocks
    bought = routes[(routes.source >= len(stocks)) & (means(routes.transit_time) > 0)]
    for row, cell in tables["supply"].each("lead_time"):
        ends_on_arrival = (
            isinstance(cell, Reference) and cell.since and _ARRIVAL.search(cell.column)
        )
        if ends_on_arrival and row in supplies.row[bought.source - len(stocks)]:
            problem = (
                f"{cell} runs until the goods arrive, and the lane's transit_time is added to it"
            )
            findings.warn(
                "supply",
                row,
                "lead_time",
                problem,
                "Leave that blank, or fit the days until shipping",
            )
    plan = network.plan
    if len(doubled := np.flatnonzero(np.isin(stocks.policy[plan.supplied], _ORDERING))):
        problem = f"{network.stock_name(plan.supplied[doubled[0]])} also orders by its own policy, on top of the plan"
        findings.warn(
            "plan",
            plan.row[doubled[0]],
            None,
            problem,
            "Give it the policy plan, unless that is meant",
        )


def _warn_of_hopeless_lines(network: Network, findings: Findings) -> None:
    """A bare number is days, and is often meant as minutes."""
    routings = network.routings
    only = routings[np.bincount(routings.stock)[routings.stock] == 1] if len(routings) else routings
    load = (
        network.stocks.demand_rate[only.stock]
        * means(only.unit_time)
        / network.lines.machines[only.line]
    )
    for row in np.unique(only.row[load > HOPELESS_LOAD]):
        problem = f"demand would need {load[only.row == row].max():,.0f} times the line's hours"
        findings.warn(
            "routings", row, "unit_time", problem, "A bare number is days: add a unit, as in 3 min"
        )


def warn_unused(tables: Mapping[str, Rows], network: Network, findings: Findings) -> None:
    routes, made = (
        network.routes,
        np.append(network.stocks.made, np.zeros(len(network.demand), bool)),
    )
    open_to_orders = np.append(
        np.isin(network.stocks.policy, ["plan", "custom"]), made[len(network.stocks) :]
    )
    useful = (
        ~made[routes.buyer]
        | open_to_orders[routes.buyer]
        | np.isin(np.arange(len(routes)), network.plan.route)
    )
    for table, used, problem in (
        (
            "inventory",
            np.append(network.stocks.row, network.later_policies.row),
            "no flow needs this stock, or another row covers it",
        ),
        (
            "lanes",
            routes.row[useful],
            "the lane carries nothing that its origin has and its destination orders",
        ),
        ("routings", network.routings.row, "the line's site doesn't replenish this product"),
        ("bom", network.needs.row, "no site makes this product with this component"),
        (
            "changeovers",
            network.changeovers.row,
            "the line makes no such pair of different products",
        ),
        ("orders", network.orders.row, "nothing can supply these orders"),
    ):
        for row in np.setdiff1d(tables[table].row, used):
            findings.warn(table, row, None, problem, "The row has no effect")
    routings = network.routings
    bare = routings[
        ~np.isin(routings.stock, network.needs.stock)
        & np.isin(routings.product, network.needs.product)
    ]
    for row, site, product in bare.each("site", "product"):
        problem = (
            f"{network.selectors.product(product)!r} has a BOM elsewhere, but none at "
            f"{network.selectors.site(site)!r}"
        )
        findings.warn("routings", row, "product", problem, "It is made from nothing there")
    if (
        len(routings)
        and len(network.supplies)
        and not len(tables["bom"])
        and (routes.source < len(network.stocks)).all()
    ):
        findings.warn(
            "bom",
            None,
            None,
            "there is none, so products are made from nothing",
            "Add their components",
        )
    if not len(network.demand):
        findings.warn(
            "demand", None, None, "no customer orders anything", "Add rows to demand or orders"
        )
