"""Fills in what the rows of `inventory` leave to their policy."""

from collections.abc import Mapping

import numpy as np

from twin.faults import Findings
from twin.network.arrays import find
from twin.network.expectations import demand_curves, mean_rates
from twin.network.flows import Flows
from twin.network.profiles import Profile
from twin.network.selectors import Selectors
from twin.tables import Array, Rows, Settings

MAX_CURVE_CELLS = 100_000_000
OpeningStock = Mapping[tuple[str, str], float]


def split_by_date(rows: Rows, findings: Findings) -> tuple[Rows, Rows]:
    """Each stock's row at the start, and the rows that take over later. Until its first row, a stock orders nothing."""
    rows = rows.assign(first=np.nan_to_num(rows.first, nan=-np.inf)).sorted_by("key", "first")
    keys, firsts, stock = np.unique(rows.key, return_index=True, return_inverse=True)
    later = rows.first > 0
    opening = (
        rows[firsts + (np.bincount(stock, ~later).astype(int) - 1).clip(0)] if len(rows) else rows
    )
    initial = np.full(len(keys), np.nan)
    np.fmax.at(initial, stock, rows.initial)
    for row in np.unique(rows.row[rows.initial < initial[stock]]):
        findings.fault(
            "inventory", row, "initial", "another row opens this stock with more", "Give it once"
        )
    return opening.assign(
        policy=np.where(opening.first > 0, "none", opening.policy),
        initial=initial,
        named=np.bincount(stock, rows.named, len(keys)) > 0,
        replenished=np.bincount(stock, rows.policy != "none", len(keys)) > 0,
    ), rows[later]


def fill_policies(
    flows: Flows,
    later: Rows,
    values: Array,
    profiles: list[Profile],
    forecast: Rows,
    settings: Settings,
    selectors: Selectors,
    opening: OpeningStock | None,
) -> tuple[Rows, Rows, Array]:
    """The stocks, their later rows, and the demand curves. `opening` settles blank `initial`s ahead of a scenario."""
    stocks = flows.stocks.assign(stock=np.arange(len(flows.stocks)))
    later = later.assign(stock=find(stocks.key, later.key))
    later = later[(later.stock >= 0) & (later.first < settings.horizon)].sorted_by("first", "stock")
    covering = [rows[rows.policy == "days_of_cover"] for rows in (stocks, later)]
    covered = np.unique(np.concatenate([rows.stock for rows in covering]))
    days = int(settings.horizon + max(rows.cover.max(initial=0) for rows in covering)) + 2
    if len(covered) * days > MAX_CURVE_CELLS:
        problem = f"days_of_cover would keep over {MAX_CURVE_CELLS:,} days of expected demand"
        selectors.findings.fault(
            "inventory", None, None, problem, "Shorten the horizon, or use it for fewer stocks"
        )
        selectors.findings.raise_faults()
    curves = (
        demand_curves(flows, covered, profiles, forecast, days, settings.horizon)
        if len(covered)
        else np.zeros((0, 0))
    )

    stocks, later = (
        _fill(rows, values, settings).assign(curve=find(covered, rows.stock))
        for rows in (stocks, later)
    )
    top_level = stocks.top_level.copy()
    for place in np.flatnonzero(stocks.policy == "days_of_cover"):
        whole, part = divmod(stocks.cover[place], 1)
        top_level[place] += curves[stocks.curve[place], int(whole) : int(whole) + 2] @ [
            1 - part,
            part,
        ]
    if opening is not None:
        names = zip(
            selectors.sites.site[stocks.site],
            selectors.products.product[stocks.product],
            strict=True,
        )
        top_level = np.array([opening.get(name, 0.0) for name in names], float)
    initial = np.where(np.isnan(stocks.initial), top_level.clip(0), stocks.initial)
    return (
        stocks.assign(initial=initial, demand_rate=mean_rates(flows, settings.horizon)),
        later,
        curves,
    )


def _fill(rows: Rows, values: Array, settings: Settings) -> Rows:
    """`top_level` is what the policy orders up to; under `days_of_cover`, before the demand expected."""
    top_level = np.select(
        [
            np.isin(rows.policy, ["base_stock", "min_max"]),
            rows.policy == "reorder_quantity",
            rows.policy == "days_of_cover",
        ],
        [rows.order_up_to, rows.reorder_point + rows.order_quantity, rows.safety_stock],
    )
    by_rate = values[rows.product] * settings.holding_rate / 365
    return rows.assign(
        top_level=top_level,
        holding_cost=np.where(np.isnan(rows.holding_cost), by_rate, rows.holding_cost),
    )
