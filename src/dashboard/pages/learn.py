"""Trains a net on a table, or makes synthetic rows like its own."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import twin
from dashboard.pages import parts, sources
from dashboard.workspace import Workspace

TITLE = "Learn"


def layout(workspace: Workspace) -> list[Any]:
    return sources.page(
        workspace,
        "learn",
        "what a net makes of it",
        parts.text("learn-target", "Column to predict", width=180),
        dmc.Button("Train a net", id="run-net"),
        parts.gap(),
        parts.text("learn-rows", "Synthetic rows", hint="As many", width=120),
        dmc.Button("Synthesize", id="run-synthesize", variant="default"),
        files_first=True,
    )


def connect(app: Dash, workspace: Workspace) -> None:
    @sources.answering(app, workspace, "learn", "run-net", "target")
    def train(source: sources.Source, target: str | None) -> Any:
        return analytics.train_net(sources.table(source), target or "", progress=workspace.report)

    @sources.answering(app, workspace, "learn", "run-synthesize", "target", "rows")
    def synthesize(source: sources.Source, target: str | None, rows: str | None) -> Any:
        count = int(twin.read_number(rows)) if rows else None
        return analytics.synthesize(sources.table(source), count, target=target, progress=workspace.report)
