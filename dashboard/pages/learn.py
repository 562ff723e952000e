"""Models a column of a table, or makes synthetic rows like its own."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import twin
from dashboard.pages import parts, pickers, sources
from dashboard.views import Findings
from dashboard.views.analysis import learning, regression
from dashboard.workspace import Workspace
from twin import toolkit

TITLE = "Learn"
_FORM = sources.AnalysisForm(
    "learn",
    {"sheet": pickers.SOURCE_LABEL, "target": "Column, or formula", "rows": "Synthetic rows"},
)


def layout(workspace: Workspace) -> list[Any]:
    """The page."""
    return _FORM.page(
        workspace,
        "what a column depends on",
        _FORM.text("target", hint="late, or late ~ mode", width=190),
        dmc.Button("Regress", id="run-regress"),
        dmc.Button("Train a net", id="run-net", variant="default"),
        dmc.Button("Test for luck", id="run-shuffle", variant="default"),
        parts.gap(),
        _FORM.text("rows", hint="As many", width=120),
        dmc.Button("Synthesize", id="run-synthesize", variant="default"),
        files_first=True,
    )


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""

    @_FORM.answering(app, workspace, "run-regress", "target")
    def regress(source: pickers.Source, target: str | None) -> Findings:
        if not target:
            raise twin.InputError(
                "Name a column, or write a formula such as late ~ mode + log(weight)."
            )
        formula = target if "~" in target else f"`{target}` ~ ."
        return regression.advised(analytics.advise(source.table(target), formula))

    @_FORM.answering(app, workspace, "run-shuffle", "target")
    def shuffle(source: pickers.Source, target: str | None) -> Findings:
        table = source.table(target)
        found = analytics.shuffle_target(table, target or "", progress=workspace.report)
        return learning.shuffled(found)

    @_FORM.answering(app, workspace, "run-net", "target")
    def train(source: pickers.Source, target: str | None) -> Findings:
        table = source.table(target, is_loose=True)
        found = analytics.train_net(table, target or "", progress=workspace.report)
        return learning.net(found)

    @_FORM.answering(app, workspace, "run-synthesize", "target", "rows")
    def synthesize(source: pickers.Source, target: str | None, rows: str | None) -> Findings:
        count = int(toolkit.read_number(rows)) if rows else None
        table = source.table(target, is_loose=True)
        found = analytics.synthesize(table, count, target=target, progress=workspace.report)
        return learning.synthesis(found)
