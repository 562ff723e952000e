"""Fills in what the rows of `inventory` leave to their policy, which `twin.schema` declares."""

import numpy as np

from twin.faults import Findings
from twin.network.arrays import find, first_of_each, total
from twin.network.expectations import Outlook, demand_curves, mean_demand_rates
from twin.network.flows import Flows
from twin.network.lead_times import LeadTimes, mean_job_sizes, planned_lead_times
from twin.network.multiples import raised_orders
from twin.network.openings import OpeningStock
from twin.network.profiles import Profile
from twin.network.selectors import Selectors
from twin.network.tables import Floats, Ints, Lines, PolicyRows, Stocks
from twin.schema import POLICIES
from twin.tables import Rows, Settings

MAX_CURVE_CELLS = 100_000_000


def split_by_date(rows: Rows, findings: Findings) -> tuple[Rows, Rows]:
    """Each stock's row at the start, and the rows that take over later.

    Until its first row, a stock orders nothing.
    """
    is_mrp = rows.policy == "mrp"
    rows = rows.assign(
        first=np.nan_to_num(rows.first, nan=-np.inf),
        review_period=np.where(is_mrp & (rows.review_period == 0), 1.0, rows.review_period),
        cover=np.where(is_mrp, np.nan_to_num(rows.cover), rows.cover),
    )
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
    lines: tuple[Lines, Floats],
) -> tuple[Stocks, PolicyRows, Floats]:
    """The Network's `stocks`, `later_policies` and `curves`.

    A blank `initial` is the top level at the start, unless `opening` has settled it already. The
    `lines` come with the share of the time that each is open.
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

    stocks = stocks.with_columns(demand_rate=mean_demand_rates(flows, outlook))
    lead_times = _lead_times(flows, stocks, later, settings.horizon, lines)
    stocks = stocks.with_columns(**_with_lead_times(stocks, lead_times))
    later = later.with_columns(**_with_lead_times(later, lead_times))
    if lead_times is not None:
        _warn_of_short_lead_times(later + stocks, lead_times.days, selectors)

    if opening is None:
        top_levels = _opening_top_levels(stocks, curves) + _opening_needs(flows, stocks, outlook)
        by_default = np.minimum(top_levels, stocks.max_stock)
    else:
        by_default = _settled_openings(stocks, opening, selectors)
    stocks = stocks.with_columns(
        initial=np.where(np.isnan(stocks.initial), by_default.clip(0), stocks.initial),
    )
    return stocks, later, curves


def _lead_times(
    flows: Flows, stocks: Stocks, later: PolicyRows, horizon: float, lines: tuple[Lines, Floats]
) -> LeadTimes | None:
    rows = later[later.is_mrp] + stocks[stocks.is_mrp]
    if not len(rows):
        return None
    job_sizes = mean_job_sizes(flows, rows, stocks.demand_rate, horizon)
    return planned_lead_times(flows, job_sizes, *lines)


def _with_lead_times(rows: PolicyRows, lead_times: LeadTimes | None) -> dict[str, Floats | Ints]:
    if lead_times is None:
        return {"lead_route": np.full(len(rows), -1)}
    is_blank = rows.is_mrp & np.isnan(rows.lead_time)
    return {
        "lead_time": np.where(is_blank, lead_times.days[rows.stock], rows.lead_time),
        "lead_route": np.where(is_blank, lead_times.route[rows.stock], -1),
    }


def _warn_of_short_lead_times(rows: PolicyRows, mean_days: Floats, selectors: Selectors) -> None:
    allowed = rows.lead_time + rows.safety_time
    is_short = rows.is_mrp & (allowed < 0.8 * mean_days[rows.stock]) & (rows.safety_stock == 0)
    short = np.flatnonzero(is_short)
    for place in short[first_of_each(rows.row[short])]:
        name = f"{selectors.product(rows.product[place])} at {selectors.site(rows.site[place])}"
        problem = (
            f"{name} takes {mean_days[rows.stock[place]]:.3g} days, so its orders will be late"
        )
        remedy = "Unless that is how you plan, leave it blank"
        selectors.findings.warn("inventory", rows.row[place], "lead_time", problem, remedy)


def _opening_needs(flows: Flows, stocks: Stocks, outlook: Outlook) -> Floats:
    """For each `mrp` stock, the demand until an order of the start would have run out."""
    needs = np.zeros(len(stocks))
    planned = stocks[stocks.is_mrp & np.isnan(stocks.initial)]
    if len(planned):
        days = planned.lead_time + planned.safety_time
        days += np.maximum(planned.review_period, planned.cover)
        days = np.minimum(days, outlook.settings.horizon)
        curves = demand_curves(flows, planned.stock, outlook, int(days.max()) + 2)
        needs[planned.stock] = _at(curves, np.arange(len(planned)), days)
    return needs


def _at(curves: Floats, rows: Ints, days: Floats) -> Floats:
    whole_days, part = np.divmod(days, 1)
    day = whole_days.astype(int)
    return np.asarray(curves[rows, day] * (1 - part) + curves[rows, day + 1] * part)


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
    covering = stocks[stocks.covers_demand]
    levels[covering.stock] += _at(curves, covering.curve, covering.cover)
    return levels


def _settled_openings(stocks: Stocks, opening: OpeningStock, selectors: Selectors) -> Floats:
    """A stock that the scenario itself adds opens empty."""
    sites = selectors.sites.site[stocks.site]
    products = selectors.products.product[stocks.product]
    names = zip(sites, products, strict=True)
    return np.array([opening.get(name, 0.0) for name in names], float)
