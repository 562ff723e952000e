"""What a trace shows about the flow of orders: how long they take, and how their swings grow upstream."""

import numpy as np
import pandas as pd

_KINDS = {"customer_order": "customer", "stock_order": "stock", "production_order": "production"}


def _runs(events: pd.DataFrame) -> list[str]:
    return [column for column in ("scenario", "replication") if column in events]


def flow_times(events: pd.DataFrame) -> pd.DataFrame:
    """One row for each order: its kind, buyer and product, when it was placed, and the days until it was all there.

    A customer's order ends when its last unit arrives. `days` is blank for an order still open, or partly lost.
    """
    key, event = [*_runs(events), "order"], events["event"]
    placed = events[event.isin(list(_KINDS))]
    placed = placed.assign(kind=placed["event"].astype(str).map(_KINDS), site=_buyer(placed))
    orders = placed.groupby(key, observed=True).agg(
        kind=("kind", "first"),
        site=("site", "first"),
        product=("product", "first"),
        placed=("time", "first"),
        quantity=("quantity", "sum"),
    )

    def total(figure: str, *names: str) -> pd.Series:
        return (
            events[event.isin(names)]
            .groupby(key, observed=True)["quantity"]
            .agg(figure)
            .reindex(orders.index, fill_value=0)
        )

    shipped = total("sum", "shipped") >= orders["quantity"] * (1 - 1e-9)
    closed = total("size", "closed") == total("size", "stock_order", "production_order", "rerouted")
    ends = events[event.isin(["shipped", "delivered", "closed"])]
    last = (
        ends.assign(time=ends["arrives"].fillna(ends["time"]))
        .groupby(key, observed=True)["time"]
        .max()
        .reindex(orders.index)
    )
    return orders.assign(
        days=(last - orders["placed"]).where(shipped.where(orders["kind"] == "customer", closed))
    ).reset_index()


def _buyer(orders: pd.DataFrame) -> pd.Series:
    return orders["destination"].astype(object).fillna(orders["site"].astype(object))


def bullwhip(events: pd.DataFrame, period: float = 7, warmup: float = 0) -> pd.DataFrame:
    """For each stock, the variance of what it orders in a period ÷ the variance of what is asked of it.

    What is asked is orders from customers and sites, and components as they are consumed. Only whole periods count.
    """
    periods = int((events["time"].max() - warmup) // period)
    events = events.assign(period=(events["time"] - warmup) // period)
    events = events[events["period"].between(0, periods - 1)]
    event, key = events["event"], [*_runs(events), "site", "product"]
    placing = events[event.isin(["stock_order", "production_order"])]
    asked = events[event.isin(["customer_order", "stock_order", "consumed"])]

    def variance(rows: pd.DataFrame) -> pd.Series:
        totals = (
            rows.astype({"site": object, "product": object})
            .groupby([*key, "period"])["quantity"]
            .sum()
        )
        sums, squares = totals.groupby(key).sum(), (totals**2).groupby(key).sum()
        spread = squares - sums**2 / periods
        return spread.where(spread > 1e-12 * squares, 0) / (periods - 1)

    both = pd.concat(
        {
            "order_variance": variance(placing.assign(site=_buyer(placing))),
            "demand_variance": variance(asked),
        },
        axis=1,
        join="inner",
    )
    return (
        both.assign(bullwhip=both["order_variance"] / both["demand_variance"].replace(0, np.nan))
        .sort_index()
        .reset_index()
    )
