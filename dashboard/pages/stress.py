"""Runs and shows stress tests."""

from dataclasses import replace
from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, html

import twin
from dashboard import words
from dashboard.pages import choice, parts
from dashboard.views import stress
from dashboard.workspace import SavedRun, Task, Workspace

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
_SHARED_FIELDS = ("stress-shut", "stress-start", "stress-scenario", "stress-replications")


def _targets(model: twin.Model) -> dict[str, str]:
    """What can be shut in turn, each with its label: groups, the user's own groups, and sites."""
    targets = dict(_GROUPS)
    for column in model.network.selectors.sites.columns:
        if column not in twin.TABLES["sites"].columns:
            targets.setdefault(column, f"Every {column}")
    sites = model.network.sites
    for site in sites.site[sites.kind != "customer"]:
        targets.setdefault(site, site)
    return targets


def _form(workspace: Workspace) -> Any:
    model = workspace.model()
    targets = _targets(model).items()
    return parts.form(
        "New stress test",
        "Each outage is held against the same runs without it.",
        parts.select("stress-shut", "Shut in turn", targets, "sites", 170, **parts.REMEMBERED),
        parts.text("stress-duration", "For", "4 w", "Such as 1 w; 4 w", 130),
        parts.text("stress-start", "From", hint="End of warm-up", width=140),
        parts.select(
            "stress-scenario", "Scenario", model.scenarios, twin.BASELINE, 150, **parts.REMEMBERED
        ),
        parts.replications("stress-replications", "", placeholder="As needed"),
        dmc.Button("Run stress test", id="run-stress"),
        parts.text("stress-floor", "Or the least fill rate", "90%", width=150),
        dmc.Button("Find the shortest outage", id="run-reverse-stress", variant="default"),
    )


def _curve(workspace: Workspace, run: SavedRun, rank: int) -> Any:
    return parts.views(workspace, [stress.curve(workspace.archive.digest(run).results, rank)])


def _stress_test(workspace: Workspace, run: SavedRun) -> list[Any]:
    """Its figures, then the curve of any one outage, and then its tables."""
    findings = choice.findings_of(workspace, run)
    drawn = [view for view in findings.views if view.draw]
    tables = [view for view in findings.views if not view.draw]
    names = words.outage_names(workspace.archive.digest(run).results.stress)
    outages = [(str(rank), name) for rank, name in enumerate(names)]
    return [
        *choice.heading(workspace, run),
        *parts.findings(workspace, replace(findings, views=drawn)),
        parts.controls(parts.select("outage", "Outage", outages, "0", 290)),
        html.Div(_curve(workspace, run, 0), id="curve"),
        parts.views(workspace, tables),
    ]


def layout(workspace: Workspace) -> list[Any]:
    """The stress tests on show, over the form that runs another."""
    run = workspace.showing("stress")
    content = _stress_test(workspace, run) if run else []
    content += choice.other_findings(workspace, "/stress", "stress")
    if obstacle := choice.needs_model(workspace):
        return content or obstacle
    if not content:
        content = [parts.headline("Run a stress test to see which outage would hurt most.")]
    return [*content, _form(workspace)]


def _options(shut: str, start: str, count: object) -> dict[str, object]:
    options: dict[str, object] = {"start": start.strip() or None, "shut": shut}
    if count not in ("", None):
        options["replications"] = parts.read_replications(count)
    return options


def _run_stress(
    workspace: Workspace, duration: str, shut: str, start: str, scenario: str, count: object
) -> None:
    model = workspace.model()
    written = [each for each in duration.split(";") if each.strip()]
    options = _options(shut, start, count)
    options["duration"] = list(map(model.duration, written))
    task = Task("The stress test", "stress", options, scenario=scenario)
    parts.start(workspace, task)


def _run_reverse_stress(
    workspace: Workspace, floor: str, shut: str, start: str, scenario: str, count: object
) -> None:
    options = _options(shut, start, count)
    options["target"] = {"fill_rate": floor}
    task = Task("The search", "reverse stress", options, scenario=scenario)
    parts.start(workspace, task)


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""
    on_stress = parts.on_click(app, "run-stress", "stress-duration", *_SHARED_FIELDS)
    on_stress(partial(_run_stress, workspace))
    on_reverse = parts.on_click(app, "run-reverse-stress", "stress-floor", *_SHARED_FIELDS)
    on_reverse(partial(_run_reverse_stress, workspace))

    @parts.on_change(app, "curve", "outage")
    def show_curve(rank: str) -> Any:
        run = workspace.showing("stress")
        if run is None:
            return None
        return _curve(workspace, run, int(rank))
