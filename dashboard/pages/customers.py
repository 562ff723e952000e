"""Each customer's service, and what it costs to serve."""

from typing import Any

from dash import Dash, html

from dashboard.pages import choice, parts
from dashboard.studies import STUDIES
from dashboard.views import Focus
from dashboard.workspace import Workspace

TITLE = "Customers"


def _findings(workspace: Workspace, by: str) -> list[Any]:
    digest, scenario = choice.current(workspace)
    return parts.findings(workspace, STUDIES["customers"].findings(digest, Focus(scenario, by=by)))


def layout(workspace: Workspace) -> list[Any]:
    """The customers in one scenario of the run on show, and whom its scenarios hurt."""
    run = workspace.showing()
    if run is None:
        return choice.no_results(workspace, "who is served worst, and who costs most to serve")
    digest, _ = choice.current(workspace)
    if not digest.has("customers"):
        return choice.lacks_detail(workspace, run)
    by = Focus().or_as_asked(digest.results).customers_by
    names = dict.fromkeys([*digest.customer_splits.name, by])
    picker = parts.select("customers-by", "By", parts.labelled(names), by, 150)
    return [
        *choice.toolbar(workspace, run, picker),
        html.Div(_findings(workspace, by), id="customers"),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callback."""

    @parts.on_change(app, "customers", "customers-by")
    def regroup(by: str) -> list[Any]:
        return _findings(workspace, by)
