"""Each page is a module with a TITLE, a `layout` and a `connect` for its callbacks."""

from typing import Any, Protocol

from dash import Dash

from dashboard.pages import (
    actions,
    bottlenecks,
    causal,
    customers,
    explain,
    inputs,
    learn,
    lineage,
    model,
    monitor,
    network,
    overview,
    plan,
    records,
    results,
    scenarios,
    stress,
    what_if,
)
from dashboard.workspace import Workspace


class Page(Protocol):
    """What the module of a page has."""

    TITLE: str

    def layout(self, workspace: Workspace) -> list[Any]:
        """Its content, as things stand."""

    def connect(self, app: Dash, workspace: Workspace) -> None:
        """Adds its callbacks."""


PAGES: dict[str, Page] = {
    "/": overview,
    "/network": network,
    "/customers": customers,
    "/bottlenecks": bottlenecks,
    "/scenarios": scenarios,
    "/what-if": what_if,
    "/stress": stress,
    "/plan": plan,
    "/actions": actions,
    "/explain": explain,
    "/monitor": monitor,
    "/causal": causal,
    "/learn": learn,
    "/inputs": inputs,
    "/records": records,
    "/model": model,
    "/lineage": lineage,
    "/results": results,
}
