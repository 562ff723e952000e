"""Each page is a module with a TITLE and a `layout`. The sidebar lists them by GROUPS."""

from typing import Any, Protocol

from dashboard.frame import Tab
from dashboard.pages import (
    actions,
    advice,
    bottlenecks,
    bullwhip,
    causal,
    customers,
    demand,
    explain,
    fit,
    forecast,
    inputs,
    learn,
    lineage,
    model,
    money,
    monitor,
    mrp,
    network,
    overview,
    plan,
    records,
    results,
    scenarios,
    start,
    stress,
    sync,
    what_if,
)


class Page(Protocol):
    """What the module of a page has."""

    TITLE: str

    def layout(self, tab: Tab) -> list[Any]:
        """Its panels, for that `tab`."""


GROUPS: dict[str, dict[str, Page]] = {
    "Build the model": {
        "/start": start,
        "/model": model,
        "/scenarios": scenarios,
    },
    "Bring data": {
        "/fit": fit,
        "/demand": demand,
        "/forecast": forecast,
        "/inputs": inputs,
        "/sync": sync,
        "/records": records,
        "/lineage": lineage,
    },
    "See risk": {
        "/": overview,
        "/network": network,
        "/customers": customers,
        "/money": money,
        "/bottlenecks": bottlenecks,
        "/bullwhip": bullwhip,
        "/stress": stress,
    },
    "Decide": {
        "/advice": advice,
        "/mrp": mrp,
        "/what-if": what_if,
        "/plan": plan,
        "/actions": actions,
        "/results": results,
    },
    "Analyse": {
        "/explain": explain,
        "/monitor": monitor,
        "/causal": causal,
        "/learn": learn,
    },
}
PAGES = {path: page for pages in GROUPS.values() for path, page in pages.items()}
