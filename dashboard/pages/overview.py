"""The KPIs and their risk."""

from typing import Any

from dash import Dash

from dashboard.pages import choice, parts
from dashboard.views import overview
from dashboard.workspace import Workspace

TITLE = "Overview"


def layout(workspace: Workspace) -> list[Any]:
    if (run := workspace.showing()) is None:
        return choice.no_results(workspace, "its service, its cost and their risk")
    shown = choice.current(workspace)
    return [
        *choice.toolbar(workspace, run),
        parts.headline(overview.headline(*shown)),
        parts.cards(overview.cards(*shown)),
        parts.views(workspace, overview.views(*shown)),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    choice.connect(app, workspace)
