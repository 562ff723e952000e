"""What a trace shows about orders: how long they take, and how their swings grow upstream."""

import numpy as np
import pandas as pd

_KINDS = {"customer_order": "customer", "stock_order": "stock", "production_order": "production"}


def _run_columns(events: pd.DataFrame) -> list[str]:
    return [column for column in ("scenario", "replication") if column in events]


def _only(events: pd.DataFrame, *names: str) -> pd.DataFrame:
    return events[events["event"].isin(names)]


def _buyer(orders: pd.DataFrame) -> pd.Series:
    """A job has no destination: it is for the site that makes it."""
    return orders["destination"].astype(object).fillna(orders["site"].astype(object))


def _by_order(events: pd.DataFrame) -> "pd.api.typing.DataFrameGroupBy":
    return events.groupby([*_run_columns(events), "order"], observed=True)


def flow_times(events: pd.DataFrame) -> pd.DataFrame:
    """Finds how long each order took, from being placed until it was all there.

    A customer's order ends when its last unit arrives.

    Args:
        events: The trace of one or more replications.

    Returns:
        A row for each `order`, with its `kind` (customer, stock or production), the `site` that
        ordered, the `product`, when it was `placed`, its `quantity` and the `days` that it took.
        `days` is blank for an order that is still open, or partly lost.
    """
    placing = _only(events, *_KINDS)
    kind = placing["event"].astype(str).map(_KINDS)
    placing = placing.assign(kind=kind, site=_buyer(placing))
    orders = _by_order(placing).agg(
        kind=("kind", "first"),
        site=("site", "first"),
        product=("product", "first"),
        placed=("time", "first"),
        quantity=("quantity", "sum"),
    )
    days = _last_arrival(events).reindex(orders.index) - orders["placed"]
    return orders.assign(days=days.where(_is_complete(events, orders))).reset_index()


def _last_arrival(events: pd.DataFrame) -> pd.Series:
    ends = _only(events, "shipped", "delivered", "closed")
    ends = ends.assign(time=ends["arrives"].fillna(ends["time"]))
    return _by_order(ends)["time"].max()


def _is_complete(events: pd.DataFrame, orders: pd.DataFrame) -> pd.Series:
    """A customer's order is once it has all shipped; a stock's, once each part has closed."""

    def total(figure: str, *names: str) -> pd.Series:
        quantities = _by_order(_only(events, *names))["quantity"]
        return quantities.agg(figure).reindex(orders.index, fill_value=0)

    has_shipped = total("sum", "shipped") >= orders["quantity"] * (1 - 1e-9)
    parts = total("size", "stock_order", "production_order", "rerouted")
    has_closed = total("size", "closed") == parts
    return has_shipped.where(orders["kind"] == "customer", has_closed)


def bullwhip(events: pd.DataFrame, period: float = 7, warmup: float = 0) -> pd.DataFrame:
    """Finds how much more each stock's orders vary than what is asked of it.

    What is asked is the orders of customers and sites, and components as they are consumed.

    Args:
        events: The trace of one or more replications.
        period: The days over which quantities are summed. Only whole periods count.
        warmup: The day from which to count.

    Returns:
        A row for each `site` and `product`, with the `order_variance` and `demand_variance` of a
        period, and `bullwhip`, their ratio. That is blank where demand doesn't vary.
    """
    periods = int((events["time"].max() - warmup) // period)
    events = events.assign(period=(events["time"] - warmup) // period)
    events = events[events["period"].between(0, periods - 1)]
    placing = _only(events, "stock_order", "production_order")
    asked = _only(events, "customer_order", "stock_order", "consumed")
    variances = {
        "order_variance": _variance(placing.assign(site=_buyer(placing)), periods),
        "demand_variance": _variance(asked, periods),
    }
    both = pd.concat(variances, axis=1, join="inner")
    both["bullwhip"] = both["order_variance"] / both["demand_variance"].replace(0, np.nan)
    return both.sort_index().reset_index()


def _variance(events: pd.DataFrame, periods: int) -> pd.Series:
    """Of each stock's total in a period, where a period without events counts as 0."""
    stock = [*_run_columns(events), "site", "product"]
    events = events.astype({"site": object, "product": object})
    totals = events.groupby([*stock, "period"])["quantity"].sum()
    sums = totals.groupby(stock).sum()
    squares = (totals**2).groupby(stock).sum()
    spread = squares - sums**2 / periods
    is_more_than_rounding = spread > 1e-12 * squares
    return spread.where(is_more_than_rounding, 0) / (periods - 1)
