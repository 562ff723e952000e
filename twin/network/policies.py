"""Fills in what the rows of `inventory` leave to their policy, which `twin.schema` declares."""

import numpy as np

from twin.faults import Findings
from twin.network.arrays import find, total
from twin.network.expectations import Outlook, demand_curves, mean_demand_rates
from twin.network.flows import Flows
from twin.network.multiples import raised_orders
from twin.network.openings import OpeningStock
from twin.network.profiles import Profile
from twin.network.selectors import Selectors
from twin.network.tables import Floats, Ints, PolicyRows, Stocks
from twin.schema import POLICIES
from twin.tables import Rows, Settings

MAX_CURVE_CELLS = 100_000_000


def split_by_date(rows: Rows, findings: Findings) -> tuple[Rows, Rows]:
    """Each stock's row at the start, and the rows that take over later.

    Until its first row, a stock orders nothing.
    """
    rows = rows.assign(first=np.nan_to_num(rows.first, nan=-np.inf))
    rows = rows.sorted_by("key", "first")
    _, first_row, stock = np.unique(rows.key, return_index=True, return_inverse=True)
    is_later = rows.first > 0
    # The last of a stock's rows that have begun by the start, or else its first.
    begun = total(stock, ~is_later).astype(int)
    opening = rows[first_row + np.maximum(begun - 1, 0)]
    starts_later = opening.first > 0
    has_policy = rows.policy != "none"
    opening = opening.assign(
        policy=np.where(starts_later, "none", opening.policy),
        initial=_given_initial(rows, stock, len(opening), findings),
        named=total(stock, rows.named) > 0,
        replenished=total(stock, has_policy) > 0,
    )
    return opening, rows[is_later]


def _given_initial(rows: Rows, stock: Ints, count: int, findings: Findings) -> Floats:
    """Any of a stock's rows may give its `initial`, as long as they agree."""
    initial = np.full(count, np.nan)
    np.fmax.at(initial, stock, rows.initial)
    problem = "another row opens this stock with more"
    for row in np.unique(rows.row[rows.initial < initial[stock]]):
        findings.fault("inventory", row, "initial", problem, "Give it once")
    return initial


def fill_policies(
    flows: Flows,
    later_rows: Rows,
    profiles: list[Profile],
    settings: Settings,
    selectors: Selectors,
    opening: OpeningStock | None,
) -> tuple[Stocks, PolicyRows, Floats]:
    """The Network's `stocks`, `later_policies` and `curves`.

    A blank `initial` is the top level at the start, unless `opening` has settled it already.
    """
    stocks = flows.stocks.with_columns(holding_cost=_given_holding_costs(flows.stocks))
    later = PolicyRows.of(later_rows, stock=find(stocks.key, later_rows.key))
    takes_effect = (later.stock >= 0) & (later.first < settings.horizon)
    later = later[takes_effect].sorted_by("first", "stock")
    later = later.with_columns(
        policy=np.where(stocks.replenished[later.stock], later.policy, "none")
    )

    orders = raised_orders(flows.orders, flows.routes)
    outlook = Outlook(flows.demand, profiles, orders, flows.forecast, settings)
    covered, curves = _curves(flows, later, outlook, selectors.findings)
    stocks = stocks.with_columns(**_filled(stocks, covered, stocks.value, settings))
    later = later.with_columns(**_filled(later, covered, stocks.value, settings))

    if opening is None:
        by_default = np.minimum(_opening_top_levels(stocks, curves), stocks.max_stock)
    else:
        by_default = _settled_openings(stocks, opening, selectors)
    stocks = stocks.with_columns(
        initial=np.where(np.isnan(stocks.initial), by_default.clip(0), stocks.initial),
        demand_rate=mean_demand_rates(flows, outlook),
    )
    return stocks, later, curves


def _given_holding_costs(stocks: Stocks) -> Floats:
    """Work in progress bears the finished stock's, in proportion to its value."""
    finished = stocks.finished
    has_value = stocks.value[finished] > 0
    share = np.divide(stocks.value, stocks.value[finished], np.ones(len(stocks)), where=has_value)
    return stocks.holding_cost[finished] * share


def _curves(
    flows: Flows, later: PolicyRows, outlook: Outlook, findings: Findings
) -> tuple[Ints, Floats]:
    """The stocks whose policy ever covers expected demand, and the curve of each."""
    now_covering = flows.stocks[flows.stocks.covers_demand]
    later_covering = later[later.covers_demand]
    covered = np.union1d(now_covering.stock, later_covering.stock)
    if not len(covered):
        return covered, np.zeros((0, 0))

    longest_cover = np.append(now_covering.cover, later_covering.cover).max()
    days = int(outlook.settings.horizon + longest_cover) + 2
    if len(covered) * days > MAX_CURVE_CELLS:
        problem = f"days_of_cover would keep over {MAX_CURVE_CELLS:,} days of expected demand"
        remedy = "Shorten the horizon, or use it for fewer stocks"
        findings.fault("inventory", None, None, problem, remedy)
        findings.raise_faults()
    return covered, demand_curves(flows, covered, outlook, days)


def _filled(
    rows: PolicyRows, covered: Ints, values: Floats, settings: Settings
) -> dict[str, Floats | Ints]:
    """The columns that follow from the others, and from the stocks' `values`."""
    top_level = np.zeros(len(rows))
    for policy in POLICIES.values():
        for column in policy.top_level:
            top_level += np.where(rows.policy == policy.name, rows.columns[column], 0)
    by_rate = values[rows.stock] * settings.holding_rate / 365
    return {
        "top_level": top_level,
        "holding_cost": np.where(np.isnan(rows.holding_cost), by_rate, rows.holding_cost),
        "curve": find(covered, rows.stock),
    }


def _opening_top_levels(stocks: Stocks, curves: Floats) -> Floats:
    """Each top level at time 0, with the demand expected over any `cover`."""
    levels = stocks.top_level.copy()
    for stock in np.flatnonzero(stocks.covers_demand):
        whole_days, part = divmod(stocks.cover[stock], 1)
        day = int(whole_days)
        either_side = curves[stocks.curve[stock], day : day + 2]
        levels[stock] += either_side @ [1 - part, part]
    return levels


def _settled_openings(stocks: Stocks, opening: OpeningStock, selectors: Selectors) -> Floats:
    """A stock that the scenario itself adds opens empty."""
    sites = selectors.sites.site[stocks.site]
    products = selectors.products.product[stocks.product]
    names = zip(sites, products, strict=True)
    return np.array([opening.get(name, 0.0) for name in names], float)
