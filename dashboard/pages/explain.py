"""Why did the KPI change?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import scenarios
from dashboard.pages import parts, sources
from dashboard.workspace import Workspace

TITLE = "Explain"


def layout(workspace: Workspace) -> list[Any]:
    return sources.page(
        workspace,
        "explain",
        "which subgroups are behind a change",
        parts.text("explain-kpi", "KPI", "fill_rate"),
        parts.text("explain-time", "A file's dates", "date"),
        parts.text("explain-change", "Changed on", hint="Find it"),
        dmc.Button("Explain", id="run-explain"),
    )


def connect(app: Dash, workspace: Workspace) -> None:
    @sources.answering(app, workspace, "explain", "run-explain", "kpi", "time", "change")
    def explain(
        source: sources.Source, kpi: str | None, time: str | None, change: str | None
    ) -> Any:
        if isinstance(source, sources.File):
            return analytics.explain(
                sources.table(source, kpi, time), kpi or "", time or "date", change
            )
        return scenarios.explain(source[0], kpi or "fill_rate", change, source[1])
