"""Why did the KPI change?"""

from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import scenarios
from dashboard.pages import sources
from dashboard.workspace import Workspace

TITLE = "Explain"


def layout(workspace: Workspace) -> list[Any]:
    return sources.page(
        workspace,
        "explain",
        "which subgroups are behind a change",
        sources.text("explain-kpi", "KPI", "fill_rate"),
        sources.text("explain-time", "A file's dates", "date"),
        sources.text("explain-change", "Changed on", hint="Find it"),
        dmc.Button("Explain", id="run-explain"),
    )


def connect(app: Dash, workspace: Workspace) -> None:
    @sources.answering(app, workspace, "explain", "run-explain", "kpi", "time", "change")
    def explain(
        source: tuple[scenarios.Results, str] | Path, kpi: str | None, time: str | None, change: str | None
    ) -> Any:
        if isinstance(source, Path):
            return analytics.explain(source, kpi or "", time or "date", change)
        return scenarios.explain(source[0], kpi or "fill_rate", change, source[1])
