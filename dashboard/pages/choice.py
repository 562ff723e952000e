"""The row that chooses which results, and which scenario of them, a page shows."""

from collections.abc import Callable, Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, dcc, html

import scenarios
import twin
from dashboard import downloads
from dashboard.digest import Digest
from dashboard.pages import parts
from dashboard.views import View
from dashboard.workspace import Request, Run, Workspace

MOST_RUNS = 50


def current(workspace: Workspace) -> tuple[Digest, str]:
    if (run := workspace.showing()) is None:
        raise twin.InputError("These results are gone. Reload the page.")
    return workspace.archive.digest(run), workspace.scenario_of(run)


def results_picker(workspace: Workspace, run: Run) -> Any:
    others = [each for each in workspace.archive.runs() if each.kind == run.kind][:MOST_RUNS]
    labels = {each.name: each.label for each in [*others, run]}
    if (
        len(set(labels.values())) < len(labels)
        or len({each.manifest["name"] for each in others}) > 1
    ):
        labels = {
            each.name: f"{each.label}, {each.manifest['name'] or each.name}"
            for each in [*others, run]
        }
    return parts.select(
        "chosen-run", "Results", labels.items(), run.name, 330 if run.kind == "stress" else 260
    )


def report_button(label: str, *runs: Run, **style: Any) -> Any:
    href = downloads.link("report", run=[run.name for run in runs])
    return html.A(dmc.Button(label, **style), href=href, download="")


def warnings(workspace: Workspace, run: Run) -> list[Any]:
    texts = [
        "These results aren't for the open model as it is now. Run it again to bring them up to date."
    ]
    return [
        parts.banner(text)
        for text in [*texts * workspace.is_stale(run), *run.manifest["warnings"][:3]]
    ]


def heading(workspace: Workspace, run: Run, headline: str, *more: Any) -> list[Any]:
    """For the page of a study."""
    row = parts.controls(
        results_picker(workspace, run), report_button("Report", run, variant="subtle"), *more
    )
    return [row, *warnings(workspace, run), parts.headline(headline)]


def findings(
    workspace: Workspace, views: Mapping[str, Callable[[scenarios.Results], list[View]]]
) -> list[Any]:
    """The results on show for each of these kinds of study."""
    content = []
    for kind, view in views.items():
        if run := workspace.showing(kind):
            content += [
                *warnings(workspace, run),
                parts.views(workspace, view(workspace.archive.digest(run).results)),
            ]
    return content


def _run_button() -> list[Any]:
    return [parts.replications("replications"), dmc.Button("Run", id="run")]


def toolbar(workspace: Workspace, run: Run, *more: Any) -> list[Any]:
    scenario = parts.select(
        "chosen-scenario", "Scenario", run.manifest["scenarios"], workspace.scenario_of(run), 180
    )
    again = _run_button() if workspace.desk.is_open else []
    return [
        parts.controls(
            results_picker(workspace, run),
            scenario,
            *more,
            report_button("Report", run, variant="subtle"),
            parts.gap(),
            *again,
        ),
        *warnings(workspace, run),
    ]


def needs_model(workspace: Workspace) -> list[Any]:
    """What to show instead of a page that needs a sound model; nothing if there is one."""
    link = dcc.Link(dmc.Button("Go to the model"), href="/model")
    if not workspace.desk.is_open:
        return [
            parts.empty(
                "No model is open.", "Open a folder, upload a workbook or try the example.", link
            )
        ]
    if workspace.desk.draft.faults:
        return [parts.empty("The model has faults.", "Mend them, and it can be run.", link)]
    return []


def no_results(workspace: Workspace, promise: str) -> list[Any]:
    button = html.Div(
        _run_button(), className="controls", style={"justifyContent": "center", "textAlign": "left"}
    )
    return needs_model(workspace) or [
        parts.empty("There are no results yet.", f"Run the model to see {promise}.", button)
    ]


def lacks_detail(workspace: Workspace, run: Run) -> list[Any]:
    return [
        *toolbar(workspace, run),
        parts.empty("These results kept no detail.", "Run the model again to see this page."),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    @app.callback(Input("chosen-run", "value"), prevent_initial_call=True)
    def choose_run(name: str) -> None:
        if (run := workspace.archive.find(name)) is not workspace.showing(run.kind):
            workspace.show(run)
            parts.refresh()

    @app.callback(Input("chosen-scenario", "value"), prevent_initial_call=True)
    def choose_scenario(name: str) -> None:
        if (run := workspace.showing()) and name != workspace.scenario_of(run):
            workspace.scenario = name
            parts.refresh()

    @parts.on_click(app, "run", "replications")
    def run_again(count: object) -> None:
        run, known = workspace.showing(), workspace.model().scenarios
        names = [name for name in (run.manifest["scenarios"] if run else ()) if name in known] or [
            twin.BASELINE
        ]
        parts.start(
            workspace,
            Request(
                "The run",
                "run",
                {"replications": parts.read_replications(count), "scenario": names},
            ),
        )
