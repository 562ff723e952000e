"""Today's orders and jobs, and where each stock is heading."""

import pandas as pd

import optimizer
from dashboard import words
from dashboard.views import Columns, Findings, Listing, Sparkline, View, figures, request

MOST_ORDERS = 20
MOST_CUTS = 10
_NOUNS = {"order": "purchase", "transfer": "transfer", "make": "job"}


def findings(advice: optimizer.Advice, most: int = MOST_ORDERS) -> Findings:
    """The `most` valuable orders with their reasons, and what holds orders back."""
    views = [_orders(advice, most)] if len(advice.orders) else []
    views += _cuts(advice)
    return Findings("Advice", _headline(advice), views, advice.warnings, request=describe(advice))


def describe(advice: optimizer.Advice) -> str:
    """What was asked, in a line."""
    options = {
        "fill_rate": advice.fill_rate,
        "futures": f"{advice.replications:,}",
        "seed": advice.seed,
    }
    return request.describe_call("Advice", advice.model, options, {})


def _headline(advice: optimizer.Advice) -> str:
    settings = advice.model.network.settings
    today = words.day(settings.start)
    stocks = advice.stocks
    if stocks.empty:
        return "No stock can order. That takes a source, and a policy other than none."
    if advice.orders.empty:
        is_later = stocks.reviewed >= settings.start + pd.Timedelta(days=1)
        if is_later.all():
            following = words.day(stocks.reviewed.min())
            return f"No stock is reviewed on {today}. The next review is on {following}."
        return f"Order nothing on {today}."
    counts = advice.orders.action.value_counts()
    *others, last = (
        words.count(counts[name], noun) for name, noun in _NOUNS.items() if name in counts
    )
    sentence = f"Place {words.joined([', '.join(others), last], ' and ')} on {today}."
    if stocks.target.notna().any():
        return sentence
    gain = words.amount("profit", advice.orders.gain.sum(), settings.currency)
    return f"{sentence} Waiting for the next review would cost {gain} more."


def _orders(advice: optimizer.Advice, most: int) -> View:
    orders = advice.orders
    largest = orders.gain.abs().max()
    columns: Columns = {
        "Action": lambda row: f"{words.label(row.action)} {words.quantity(row.quantity)}",
        "Product": lambda row: row.product,
        "From": lambda row: "" if row.action == "make" else row.origin,
        "For": lambda row: row.destination,
        "Reason": lambda row: row.reason,
        "Gain": lambda row: words.money(row.gain, largest),
    }
    return View(
        "Orders and jobs",
        "",
        listing=Listing.of(orders, columns, left=5, most=most),
        data=orders,
        note="The gain is what an order should save, against waiting for the next review.",
        wide=True,
    )


def _cuts(advice: optimizer.Advice) -> list[View]:
    cut = advice.stocks[advice.stocks.limit != ""]
    if cut.empty:
        return []
    sums = {
        "stocks": ("site", "size"),
        "wanted": ("wanted", "sum"),
        "quantity": ("quantity", "sum"),
    }
    limits = cut.groupby("limit").agg(**sums).reset_index()
    limits = limits.iloc[(limits.quantity - limits.wanted).argsort(kind="stable")]
    columns: Columns = {
        "Cut to fit": lambda row: words.capitalised(row.limit),
        "Stocks": lambda row: f"{row.stocks:,}",
        "Wanted": lambda row: words.quantity(row.wanted),
        "Advised": lambda row: words.quantity(row.quantity),
    }
    finding = f"{words.count(len(cut), 'order')} had to be cut, most by {limits.limit.iloc[0]}."
    listing = Listing.of(limits, columns, most=MOST_CUTS)
    return [View("Limits", finding, listing=listing, data=limits, wide=True)]


def stock_names(advice: optimizer.Advice) -> dict[str, int]:
    """Each stock's row by its name, with the greatest gain first."""
    stocks = advice.stocks.sort_values("gain", ascending=False, kind="stable")
    return dict(zip(stocks["product"] + " at " + stocks.site, stocks.index, strict=True))


def outlook(advice: optimizer.Advice, row: int) -> View:
    """The projected level of the stock in that `row` of `advice.stocks`."""
    stock = advice.stocks.iloc[row]
    levels = advice.levels
    levels = levels[(levels.site == stock.site) & (levels["product"] == stock["product"])]
    arrives = stock.arrives if stock.quantity > 0 else None
    advised = f"Order {words.quantity(stock.quantity)}. " if stock.quantity > 0 else ""
    course = Sparkline(levels["mean"].tolist(), 0, max(levels["mean"].max(), 1e-9), 60)
    return View(
        f"{stock['product']} at {stock.site}",
        f"{advised}{stock.reason}",
        lambda: figures.projected_level(levels, arrives),
        data=levels,
        caption="On hand at the end of each day, less what is owed.",
        marks={"Projected level": course},
        wide=True,
    )
