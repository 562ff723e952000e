"""The KPIs and their risk."""

from typing import Any

from dash import Dash

from dashboard.pages import choice, parts
from dashboard.studies import STUDIES
from dashboard.views import Focus, overview, shortages
from dashboard.workspace import Workspace

TITLE = "Overview"


def layout(workspace: Workspace) -> list[Any]:
    """The findings of one scenario, its course over time, and the shortages to expect."""
    run = workspace.showing()
    if run is None:
        return choice.no_results(workspace, "its service, its cost and their risk")
    digest = workspace.archive.digest(run)
    focus = Focus(workspace.scenario_of(run))
    content = choice.toolbar(workspace, run)
    for findings in (
        STUDIES["run"].findings(digest, focus),
        *overview.over_time(digest, focus),
        *shortages.if_kept(digest, focus),
    ):
        content += parts.findings(workspace, findings)
    return [*content, *choice.other_findings(workspace, "/", "run", "shortages")]


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the callbacks that all pages of results share."""
    choice.connect(app, workspace)
