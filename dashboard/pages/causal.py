"""What does a treatment do?"""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import analytics
import twin
from dashboard.pages import parts, sources
from dashboard.workspace import Workspace
from twin import toolkit

TITLE = "Causal"
_FIELDS = ("outcome", "treatment", "covariates", "cluster", "by", "goal", "cost", "lonely")


def layout(workspace: Workspace) -> list[Any]:
    return sources.page(
        workspace,
        "causal",
        "what a treatment does",
        parts.text("causal-outcome", "Outcome"),
        parts.text("causal-treatment", "Treatment"),
        parts.text(
            "causal-covariates",
            "Adjust for, or a graph",
            hint="All others; a, b; or a -> b",
            width=250,
        ),
        parts.text("causal-cluster", "Clustered by", hint="Nothing"),
        parts.text("causal-by", "Effects by", hint="Nothing"),
        parts.select(
            "causal-goal",
            "Learn a policy for",
            [("none", "Nothing"), ("most", "The most"), ("least", "The least")],
            "none",
            140,
        ),
        parts.text("causal-cost", "A treatment costs", "0", width=150),
        parts.select(
            "causal-lonely",
            "Without overlap",
            [("refuse", "Refuse"), ("trim", "Trim")],
            "refuse",
            130,
        ),
        dmc.Button("Estimate", id="run-causal"),
        files_first=True,
    )


def connect(app: Dash, workspace: Workspace) -> None:
    @sources.answering(app, workspace, "causal", "run-causal", *_FIELDS)
    def estimate(source: sources.Source, *texts: str | None) -> Any:
        outcome, treatment, adjusted, cluster, by, goal, cost, lonely = texts
        if not (outcome and treatment and (adjusted or isinstance(source, sources.File))):
            raise twin.InputError(
                "Name the outcome and the treatment; and for results, what to adjust for."
            )
        graph = adjusted if adjusted and "->" in adjusted else None
        effects = analytics.causal(
            sources.table(source, outcome, treatment, is_loose=True),
            outcome,
            treatment,
            sources.names(adjusted) if adjusted and not graph else None,
            graph=graph,
            cluster=cluster or (None if isinstance(source, sources.File) else "replication"),
            trim=lonely == "trim",
            progress=workspace.report,
        )
        return analytics.Inquiry.of(
            effects,
            sources.names(by),
            (),
            None if goal == "none" else goal,
            toolkit.read_number(cost or "0"),
        )
