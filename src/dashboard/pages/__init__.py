"""Each page is a module with a TITLE, a `layout` and a `connect` for its callbacks."""

from typing import Any, Protocol

from dash import Dash

from dashboard.pages import bottlenecks, model, network, overview, results, scenarios, stress
from dashboard.workspace import Workspace


class Page(Protocol):
    TITLE: str

    def layout(self, workspace: Workspace) -> list[Any]: ...

    def connect(self, app: Dash, workspace: Workspace) -> None: ...


PAGES: dict[str, Page] = {
    "/": overview,
    "/network": network,
    "/bottlenecks": bottlenecks,
    "/scenarios": scenarios,
    "/stress": stress,
    "/model": model,
    "/results": results,
}
