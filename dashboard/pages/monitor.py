"""Is a KPI still behaving as it did, and can trouble be seen coming?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import scenarios
from dashboard.pages import parts, sources
from dashboard.workspace import Workspace

TITLE = "Monitor"


def layout(workspace: Workspace) -> list[Any]:
    return sources.page(
        workspace,
        "monitor",
        "outliers, level shifts and early warnings",
        parts.text("monitor-kpis", "KPIs, with commas", "fill_rate", width=190),
        parts.text("monitor-time", "A file's dates", "date"),
        parts.text("monitor-until", "Fit until", hint="Half way", width=120),
        dmc.Button("Watch", id="run-monitor"),
        dmc.Button("Learn an early warning", id="run-warning", variant="default"),
    )


def connect(app: Dash, workspace: Workspace) -> None:
    @sources.answering(app, workspace, "monitor", "run-monitor", "kpis", "time", "until")
    def watch(source: sources.Source, kpis: str | None, time: str | None, until: str | None) -> Any:
        names = sources.names(kpis) or [""]
        if isinstance(source, sources.File):
            return analytics.monitor(sources.table(source, *names, time), names, time, until)[1]
        return scenarios.monitor(source[0], names, source[1], until)[1]

    @sources.answering(app, workspace, "monitor", "run-warning", "kpis", "time")
    def warn(source: sources.Source, target: str | None, time: str | None) -> Any:
        return (
            analytics.classify(sources.table(source, target), target or "", time=time)
            if isinstance(source, sources.File)
            else scenarios.early_warning(*source)
        )
