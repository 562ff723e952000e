"""What does a treatment do?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import twin
from dashboard import fields
from dashboard.pages import parts, pickers, sources
from dashboard.views import Findings
from dashboard.views.analysis import causal
from dashboard.workspace import Workspace
from twin import toolkit

TITLE = "Causal"
_FORM = sources.AnalysisForm(
    "causal",
    {
        "sheet": pickers.SOURCE_LABEL,
        "outcome": "Outcome",
        "treatment": "Treatment",
        "treated": "Value that counts as treated",
        "covariates": "Adjust for, or a graph",
        "graph": "Adjust for, or a graph",
        "cluster": "Clustered by",
        "by": "Effects by",
        "goal": "Learn a policy for",
        "cost": "A treatment costs",
        "trim": fields.LABELS["trim"],
    },
)
_FIELDS = ("outcome", "treatment", "treated", "covariates", "cluster", "by", "goal", "cost", "trim")
_GOALS = [("none", "Nothing"), ("most", "The most"), ("least", "The least")]
_WITHOUT_OVERLAP = [("refuse", "Refuse"), ("trim", fields.CHOICES["trim", True])]


def layout(workspace: Workspace) -> list[Any]:
    """The page."""
    return _FORM.page(
        workspace,
        "what a treatment does",
        _FORM.text("outcome"),
        _FORM.text("treatment"),
        _FORM.text("treated", hint="Yes, or 1", width=190),
        _FORM.text("covariates", hint="All others; a, b; or a -> b", width=250),
        _FORM.text("cluster", hint="Nothing"),
        _FORM.text("by", hint="Nothing"),
        parts.select("causal-goal", _FORM.labels["goal"], _GOALS, "none", 140),
        _FORM.text("cost", "0", width=150),
        parts.select("causal-trim", _FORM.labels["trim"], _WITHOUT_OVERLAP, "refuse", 130),
        dmc.Button("Estimate", id="run-causal"),
        files_first=True,
    )


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""

    @_FORM.answering(app, workspace, "run-causal", *_FIELDS)
    def estimate(source: pickers.Source, *texts: str | None) -> Findings:
        outcome, treatment, treated, adjusted, cluster, by, goal, cost, trim = texts
        are_results = isinstance(source, pickers.ChosenScenario)
        if not (outcome and treatment) or (are_results and not adjusted):
            raise twin.InputError(
                "Name the outcome and the treatment; and for results, what to adjust for."
            )
        if are_results:
            cluster = cluster or "replication"
        covariates, graph = _adjustment(adjusted)
        effects = analytics.causal(
            source.table(outcome, treatment, is_loose=True),
            outcome,
            treatment,
            covariates,
            treated=treated,
            graph=graph,
            cluster=cluster,
            trim=trim == "trim",
            progress=workspace.report,
        )
        policy = None if goal == "none" else goal
        price = toolkit.read_number(cost or "0")
        return causal.inquiry(analytics.Inquiry.of(effects, sources.names(by), (), policy, price))


def _adjustment(text: str | None) -> tuple[list[str] | None, str | None]:
    """The covariates or the graph that the field holds."""
    if not text:
        return None, None
    if "->" in text:
        return None, text
    return sources.names(text), None
