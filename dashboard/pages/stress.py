"""Runs and shows stress tests."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html

import twin
from dashboard import figures
from dashboard.pages import choice, parts
from dashboard.views import stress
from dashboard.workspace import Request, Workspace

TITLE = "Stress"
_GROUPS = {
    "sites": "Every site",
    "suppliers": "Every supplier",
    "factories": "Every factory",
    "warehouses": "Every warehouse",
    "lines": "Every line",
    "lanes": "Every lane",
    "pairs": "Every pair of sites",
}


def _form(workspace: Workspace) -> Any:
    model = workspace.model()
    attributes = [
        name
        for name in model.network.selectors.sites.columns
        if name not in twin.TABLES["sites"].columns
    ]
    sites = model.network.sites.site[model.network.sites.kind != "customer"]
    targets = (
        {name: name for name in sites} | {name: f"Every {name}" for name in attributes} | _GROUPS
    )
    return parts.form(
        "New stress test",
        "Each outage is held against the same runs without it.",
        parts.select(
            "stress-shut",
            "Shut in turn",
            ((key, targets[key]) for key in dict.fromkeys([*_GROUPS, *attributes, *sites])),
            "sites",
            170,
            **parts.REMEMBERED,
        ),
        parts.text("stress-duration", "For", "4 w", "Such as 1 w; 4 w", 130),
        parts.text("stress-start", "From", hint="End of warm-up", width=140),
        parts.select("stress-scenario", "Scenario", model.scenarios, twin.BASELINE, 150),
        parts.replications("stress-replications", 30),
        dmc.Button("Run stress test", id="run-stress"),
        parts.text("stress-floor", "Or the least fill rate", "90%", width=150),
        dmc.Button("Find the shortest outage", id="run-reverse-stress", variant="default"),
    )


def layout(workspace: Workspace) -> list[Any]:
    obstacle, reverse = (
        choice.needs_model(workspace),
        choice.findings(workspace, {"reverse stress": stress.reverse}),
    )
    if (run := workspace.showing("stress")) is None:
        invitation = [parts.headline("Run a stress test to see which outage would hurt most.")]
        return (reverse or obstacle) if obstacle else [*(reverse or invitation), _form(workspace)]
    study = workspace.archive.digest(run).results
    ranked, times, listed = stress.views(study)
    names = enumerate(figures.outage_names(study.stress))
    return [
        *choice.heading(workspace, run, stress.headline(study)),
        parts.views(workspace, [ranked, times]),
        parts.controls(
            parts.select("outage", "Outage", ((str(rank), name) for rank, name in names), "0", 290)
        ),
        html.Div(parts.views(workspace, [stress.curve(study, 0)]), id="curve"),
        parts.views(workspace, [listed]),
        *reverse,
        *([] if obstacle else [_form(workspace)]),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    @app.callback(Output("curve", "children"), Input("outage", "value"), prevent_initial_call=True)
    def show_curve(rank: str) -> Any:
        run = workspace.showing("stress")
        return run and parts.views(
            workspace, [stress.curve(workspace.archive.digest(run).results, int(rank))]
        )

    @parts.on_click(
        app,
        "run-stress",
        *(f"stress-{key}" for key in ("shut", "duration", "start", "scenario", "replications")),
    )
    def run_stress(shut: str, duration: str, start: str, scenario: str, count: object) -> None:
        durations = [
            workspace.model().duration(each) for each in duration.split(";") if each.strip()
        ]
        options = {
            "duration": durations,
            "start": start.strip() or None,
            "replications": parts.read_replications(count),
            "shut": shut,
        }
        parts.start(workspace, Request("The stress test", "stress", options, scenario=scenario))

    @parts.on_click(
        app,
        "run-reverse-stress",
        *(f"stress-{key}" for key in ("shut", "floor", "start", "scenario", "replications")),
    )
    def run_reverse_stress(shut: str, floor: str, start: str, scenario: str, count: object) -> None:
        options = {
            "target": {"fill_rate": floor},
            "start": start.strip() or None,
            "replications": parts.read_replications(count),
            "shut": shut,
        }
        parts.start(workspace, Request("The search", "reverse_stress", options, scenario=scenario))
