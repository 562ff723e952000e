"""Why did the KPI change?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import scenarios
from dashboard.pages import pickers, sources
from dashboard.views import Findings
from dashboard.views.analysis import explanation
from dashboard.workspace import Workspace

TITLE = "Explain"
_FORM = sources.AnalysisForm(
    "explain",
    {"sheet": pickers.SOURCE_LABEL, "kpi": "KPI", "time": "A file's dates", "change": "Changed on"},
)


def layout(workspace: Workspace) -> list[Any]:
    """The page."""
    return _FORM.page(
        workspace,
        "which subgroups are behind a change",
        _FORM.text("kpi", "fill_rate"),
        _FORM.text("time", "date"),
        _FORM.text("change", hint="Find it"),
        dmc.Button("Explain", id="run-explain"),
    )


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""

    @_FORM.answering(app, workspace, "run-explain", "kpi", "time", "change")
    def explain(
        source: pickers.Source, kpi: str | None, time: str | None, change: str | None
    ) -> Findings:
        if isinstance(source, pickers.ChosenFile):
            found = analytics.explain(source.table(kpi, time), kpi or "", time or "date", change)
        else:
            found = scenarios.explain(source.results, kpi or "fill_rate", change, source.scenario)
        return explanation.findings(found)
