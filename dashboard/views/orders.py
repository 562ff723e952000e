"""The sales orders and open purchases that have a number."""

import math

import pandas as pd

from dashboard import words
from dashboard.digest import Digest
from dashboard.views.view import Listing, View

_NOT_IN_THE_RUN = "Not in the run"


def views(digest: Digest, scenario: str, top: int) -> list[View]:
    """A table of the `top` worst of each kind that the scenario has."""
    found = []
    if digest.has("known_orders") and len(orders := digest.sales_orders(scenario)):
        found.append(_sales_orders(orders, top))
    if digest.has("pipeline") and len(purchases := digest.open_purchases(scenario)):
        found.append(_open_purchases(purchases, top))
    return found


def _date(date: pd.Timestamp, blank: str = words.BLANK) -> str:
    return blank if pd.isna(date) else words.day(date)


def _sales_orders(orders: pd.DataFrame, top: int) -> View:
    columns = {
        "Order": lambda row: row.order,
        "Customer": lambda row: row.customer,
        "Due to ship": lambda row: _date(row.due),
        "Runs on time": lambda row: words.percent(row.on_time, 0),
        "Usually shipped": lambda row: _date(row.shipped, _NOT_IN_THE_RUN),
    }
    return View(
        "Sales orders",
        _how_many_late(orders, "order"),
        listing=Listing.of(orders, columns, left=2, most=top),
        data=orders,
        note="The worst come first. An order is on time if all of it ships when due. "
        "The usual date is the median of the days on which it has shipped in full.",
        wide=True,
    )


def _open_purchases(purchases: pd.DataFrame, top: int) -> View:
    columns = {
        "Order": lambda row: row.order,
        "From": lambda row: row.origin or words.BLANK,
        "To": lambda row: row.destination,
        "Promised": lambda row: _date(row.promised),
        "Runs on time": lambda row: words.percent(row.on_time, 0),
        "Usually arrives": lambda row: _date(row.arrived, _NOT_IN_THE_RUN),
    }
    return View(
        "Open purchases",
        _how_many_late(purchases, "open purchase"),
        listing=Listing.of(purchases, columns, left=3, most=top),
        data=purchases,
        note="The worst come first. One is on time if its last part comes by the promised day. "
        "The usual date is the median. Transfers are listed too.",
        wide=True,
    )


def _how_many_late(orders: pd.DataFrame, noun: str) -> str:
    worst = orders.iloc[0]
    if math.isnan(worst.on_time):
        return f"No {noun} has a date within the run to be judged by."
    late = int((orders.on_time < 1).sum())
    if not late:
        are_all_judged = orders.on_time.notna().all()
        which = noun if are_all_judged else f"{noun} that can be judged"
        return f"Every {which} is on time in every run."
    verb = "is" if late == 1 else "are"
    return (
        f"{late:,} of {words.count(len(orders), noun)} {verb} late in some runs. "
        f"The worst is {worst.order}, on time in {words.percent(worst.on_time, 0)} of runs."
    )
