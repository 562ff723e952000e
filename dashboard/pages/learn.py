"""Models a column of a table, or makes synthetic rows like its own."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import twin
from dashboard.pages import parts, sources
from dashboard.workspace import Workspace
from twin import toolkit

TITLE = "Learn"


def layout(workspace: Workspace) -> list[Any]:
    return sources.page(
        workspace,
        "learn",
        "what a column depends on",
        parts.text("learn-target", "Column, or formula", hint="late, or late ~ mode", width=190),
        dmc.Button("Regress", id="run-regress"),
        dmc.Button("Train a net", id="run-net", variant="default"),
        dmc.Button("Test for luck", id="run-shuffle", variant="default"),
        parts.gap(),
        parts.text("learn-rows", "Synthetic rows", hint="As many", width=120),
        dmc.Button("Synthesize", id="run-synthesize", variant="default"),
        files_first=True,
    )


def connect(app: Dash, workspace: Workspace) -> None:
    @sources.answering(app, workspace, "learn", "run-regress", "target")
    def regress(source: sources.Source, target: str | None) -> Any:
        if not target:
            raise twin.InputError(
                "Name a column, or write a formula such as late ~ mode + log(weight)."
            )
        return analytics.advise(
            sources.table(source, target), target if "~" in target else f"`{target}` ~ ."
        )

    @sources.answering(app, workspace, "learn", "run-shuffle", "target")
    def shuffle(source: sources.Source, target: str | None) -> Any:
        return analytics.shuffle_target(
            sources.table(source, target), target or "", progress=workspace.report
        )

    @sources.answering(app, workspace, "learn", "run-net", "target")
    def train(source: sources.Source, target: str | None) -> Any:
        return analytics.train_net(
            sources.table(source, target, is_loose=True), target or "", progress=workspace.report
        )

    @sources.answering(app, workspace, "learn", "run-synthesize", "target", "rows")
    def synthesize(source: sources.Source, target: str | None, rows: str | None) -> Any:
        count = int(toolkit.read_number(rows)) if rows else None
        return analytics.synthesize(
            sources.table(source, target, is_loose=True),
            count,
            target=target,
            progress=workspace.report,
        )
