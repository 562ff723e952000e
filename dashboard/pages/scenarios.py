"""Builds, runs and compares scenarios."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html

import twin
from dashboard import words
from dashboard.pages import choice, parts, scenario_form
from dashboard.views import comparison
from dashboard.workspace import Request, Workspace

TITLE = "Scenarios"
_NO_GOALS = (
    "orders",
    "ordered_units",
    "in_transit",
    "produced_units",
    "utilization",
    "stock_change_cost",
)


def _comparison(workspace: Workspace) -> list[Any]:
    if (run := workspace.showing()) is None or len(run.manifest["scenarios"]) < 2:
        return [parts.headline("Run two or more scenarios to compare them.")]
    digest = workspace.archive.digest(run)
    kpi = digest.results.objective().name
    judge = parts.select(
        "judged-by",
        "Judged by",
        ((name, words.label(name)) for name in twin.KPIS if name not in _NO_GOALS),
        kpi,
    )
    return [
        parts.controls(choice.results_picker(workspace, run), judge),
        *choice.warnings(workspace, run),
        html.Div(_verdict(workspace, kpi), id="comparison"),
    ]


def _verdict(workspace: Workspace, kpi: str) -> list[Any]:
    digest = choice.current(workspace)[0]
    return [
        parts.headline(comparison.verdict(digest, kpi)),
        parts.views(workspace, comparison.views(digest, kpi)),
    ]


def _runner(workspace: Workspace) -> Any:
    names = workspace.model().scenarios[1:]
    chosen = dmc.MultiSelect(
        id="compared",
        label="Against the baseline",
        data=names,
        value=names,
        placeholder="None yet" * (not names),
        style={"flex": 1},
        miw=260,
    )
    run = parts.controls(
        chosen,
        parts.replications("compare-replications"),
        dmc.Button("Run comparison", id="compare", disabled=not names),
    )
    remove = [
        parts.select("removed", "Remove a scenario", names, None),
        dmc.Button("Remove", id="remove-scenario", variant="default"),
    ]
    top = [
        html.P("Compare", className="eyebrow"),
        html.H3("Every scenario meets the same orders and delays, so small differences show."),
    ]
    return html.Div([*top, run, *[parts.controls(*remove)] * bool(names)], className="view wide")


def layout(workspace: Workspace) -> list[Any]:
    if obstacle := choice.needs_model(workspace):
        return [*(_comparison(workspace) if workspace.showing() else []), *obstacle]
    return [
        *_comparison(workspace),
        html.Div([scenario_form.layout(workspace), _runner(workspace)], className="views"),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    scenario_form.connect(app, workspace)

    @app.callback(
        Output("comparison", "children"), Input("judged-by", "value"), prevent_initial_call=True
    )
    def judge(kpi: str) -> list[Any]:
        return _verdict(workspace, kpi)

    @parts.on_click(app, "compare", "compared", "compare-replications")
    def compare(names: list[str], count: object) -> None:
        if not names:
            raise twin.InputError("Choose a scenario to compare with the baseline.")
        parts.start(
            workspace,
            Request(
                "The comparison",
                "compare",
                {"replications": parts.read_replications(count), "scenario": names},
            ),
        )
