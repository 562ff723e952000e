"""What `mrp` plans: for all its stocks, and day by day for one."""

from collections.abc import Mapping

import pandas as pd

import twin
from dashboard import words
from dashboard.views import Columns, Findings, Listing, Sparkline, View, figures, request

MOST_STOCKS = 20
MOST_DAYS = 60
_KEYS = ["site", "product"]
_HEADINGS = {
    "gross_requirements": "Requirements",
    "scheduled_receipts": "Scheduled receipts",
    "lost": "Lost",
    "planned_receipts": "Planned receipts",
    "projected_stock": "Projected stock",
    "planned_orders": "Planned orders",
}


def describe(model: twin.Model, options: Mapping[str, object]) -> str:
    """What was asked, in a line."""
    return request.describe_call("MRP", model, options, {"day": 0}, has_money=False)


def findings(table: pd.DataFrame, asked: str, most: int = MOST_STOCKS) -> Findings:
    """Of a `twin.mrp_table`: its one stock's days, or else a row for each of the `most` urgent."""
    stocks = summary(table)
    if len(stocks) == 1:
        return Findings("MRP", _verdict(table), [days(table, has_finding=False)], request=asked)
    today = words.day(table.date.iloc[0])
    headline = f"{(stocks.ordered > 0).sum():,} of {len(stocks):,} stocks order on {today}."
    if short := stocks.short_from.notna().sum():
        headline += f" {short:,} will run short all the same."
    columns: Columns = {
        "Product": lambda row: row.product,
        "Site": lambda row: row.site,
        "On hand": lambda row: words.quantity(row.on_hand),
        "Ordered now": lambda row: _unless_zero(row.ordered),
        "First order": lambda row: _day(row.first_order),
        "Short from": lambda row: _day(row.short_from),
    }
    listing = Listing.of(stocks, columns, left=2, most=most)
    return Findings(
        "MRP",
        headline,
        [View("Stocks", "", listing=listing, data=stocks, wide=True)],
        request=asked,
    )


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each stock of the `table`: those that run short, then by their first order."""
    dated = table.assign(
        first_order=table.date.where(table.planned_orders > 0),
        short_from=table.date.where(_is_short(table)),
    )
    stocks = dated.groupby(_KEYS, observed=True).agg(
        on_hand=("opening", "first"),
        ordered=("planned_orders", "first"),
        first_order=("first_order", "min"),
        short_from=("short_from", "min"),
    )
    return stocks.sort_values(["short_from", "first_order"], kind="stable").reset_index()


def days(table: pd.DataFrame, has_finding: bool = True) -> View:
    """One stock's `table`, without the days on which nothing happens."""
    shown = [name for name in _HEADINGS if name != "lost" or table.lost.any()]
    moves = table[shown].drop(columns="projected_stock").any(axis=1)
    busy = table[moves | (table.day == table.day.iloc[0])]
    largest = busy[shown].abs().max(axis=None)
    is_whole = (busy[shown].round(6) % 1 == 0).all(axis=None)

    def spelt(name: str, units: float) -> str:
        if name != "projected_stock" and abs(units) < 1e-9:
            return ""
        return f"{units:z,.0f}" if is_whole else words.number(units, largest)

    rows = [
        [f"{row['date']:%a} {words.day(row['date'])}", *(spelt(name, row[name]) for name in shown)]
        for row in busy.head(MOST_DAYS).to_dict("records")
    ]
    first = table.iloc[0]
    level = table.projected_stock
    start = f"It starts with {words.quantity(first.opening)}"
    safety = f", and keeps a safety stock of {words.quantity(first.safety_stock)}"
    return View(
        f"{first['product']} at {first.site}",
        _verdict(table) if has_finding else "",
        lambda: figures.mrp_course(table),
        Listing(["Date", *(_HEADINGS[name] for name in shown)], rows, 1, len(busy)),
        busy,
        note=f"{start}{safety if first.safety_stock else ''}. Projected stock is at the day's end.",
        marks={"Projected stock": Sparkline(level.tolist(), 0, max(level.max(), 1e-9), 60, "min")},
        wide=True,
    )


def _verdict(table: pd.DataFrame) -> str:
    first = table.iloc[0]
    name = f"{first['product']} at {first.site}"
    orders = table[table.planned_orders > 0]
    sentence = f"{name} orders nothing up to {words.day(table.date.iloc[-1])}."
    if len(orders):
        order = orders.iloc[0]
        sentence = (
            f"{name} orders {words.quantity(order.planned_orders)} on {words.day(order.date)}."
        )
    short = table.date[_is_short(table)]
    return f"{sentence} It runs short on {words.day(short.iloc[0])}." if len(short) else sentence


def _is_short(table: pd.DataFrame) -> pd.Series:
    """By enough to show in two decimals."""
    return (table.projected_stock < -0.005) | (table.lost > 0.005)


def _unless_zero(units: float) -> str:
    return words.quantity(units) if units else ""


def _day(date: pd.Timestamp) -> str:
    return "" if pd.isna(date) else words.day(date)
