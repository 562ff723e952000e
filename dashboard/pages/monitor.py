"""Is a KPI still behaving as it did, and can trouble be seen coming?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import scenarios
from dashboard.pages import pickers, sources
from dashboard.views import Findings
from dashboard.views.analysis import learning, monitoring
from dashboard.workspace import Workspace

TITLE = "Monitor"
_FORM = sources.AnalysisForm(
    "monitor",
    {
        "sheet": pickers.SOURCE_LABEL,
        "kpis": "KPIs, with commas",
        "target": "KPIs, with commas",
        "time": "A file's dates",
        "until": "Fit until",
    },
)


def layout(workspace: Workspace) -> list[Any]:
    """The page."""
    return _FORM.page(
        workspace,
        "outliers, level shifts and early warnings",
        _FORM.text("kpis", "fill_rate", width=190),
        _FORM.text("time", "date"),
        _FORM.text("until", hint="Half way", width=120),
        dmc.Button("Watch", id="run-monitor"),
        dmc.Button("Learn an early warning", id="run-warning", variant="default"),
    )


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""

    @_FORM.answering(app, workspace, "run-monitor", "kpis", "time", "until")
    def watch(
        source: pickers.Source, kpis: str | None, time: str | None, until: str | None
    ) -> Findings:
        names = sources.names(kpis) or [""]
        if isinstance(source, pickers.ChosenFile):
            _, scores = analytics.monitor(source.table(*names, time), names, time, until)
        else:
            _, scores = scenarios.monitor(source.results, names, source.scenario, until)
        return monitoring.scores(scores)

    @_FORM.answering(app, workspace, "run-warning", "kpis", "time")
    def warn(source: pickers.Source, target: str | None, time: str | None) -> Findings:
        if isinstance(source, pickers.ChosenFile):
            found = analytics.classify(source.table(target), target or "", time=time)
        else:
            found = scenarios.early_warning(source.results, source.scenario)
        return learning.classification(found)
