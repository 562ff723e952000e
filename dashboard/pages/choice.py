"""Which results, and which scenario of them, a page shows; and their findings."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, dcc, html

import scenarios
import twin
from dashboard import downloads, studies
from dashboard.digest import Digest
from dashboard.pages import parts
from dashboard.views import Findings
from dashboard.workspace import SavedRun, Task, Workspace

MOST_RUNS = 50
MOST_WARNINGS = 3
_STALE = (
    "These results aren't for the open model as it is now. Run it again to bring them up to date."
)


def current(workspace: Workspace) -> tuple[Digest, str]:
    """The run on show, and its scenario. Raises InputError if there is none any more."""
    run = workspace.showing()
    if run is None:
        raise twin.InputError("These results are gone. Reload the page.")
    return workspace.archive.digest(run), workspace.scenario_of(run)


def _labels(runs: list[SavedRun]) -> dict[str, str]:
    """By folder. They name the model or folder too, where that tells them apart."""
    labels = {run.name: run.label for run in runs}
    models = {run.manifest["name"] for run in runs}
    are_distinct = len(set(labels.values())) == len(labels)
    if are_distinct and len(models) == 1:
        return labels
    for run in runs:
        origin = run.manifest["name"] or run.name
        labels[run.name] = f"{run.label}; {origin}"
    return labels


def results_picker(workspace: Workspace, run: SavedRun) -> Any:
    """Chooses among the results of the same kind as `run`."""
    newest = workspace.archive.runs(run.kind)[:MOST_RUNS]
    labels = _labels([*newest, run])
    width = 290 if run.kind == "run" else 420
    return parts.select("chosen-run", "Results", labels.items(), run.name, width)


def report_button(label: str, *runs: SavedRun, **style: Any) -> Any:
    """Downloads one report of these results."""
    href = downloads.link("report", run=[run.name for run in runs])
    return html.A(dmc.Button(label, **style), href=href, download="")


def warnings(workspace: Workspace, run: SavedRun) -> list[Any]:
    """A banner for each reason to doubt the results."""
    texts = [_STALE] if workspace.is_stale(run) else []
    texts += scenarios.rules_warnings(run.manifest)
    texts += run.manifest["warnings"][:MOST_WARNINGS]
    return [parts.banner(text) for text in texts]


def heading(workspace: Workspace, run: SavedRun, *buttons: Any) -> list[Any]:
    """What the page of a study starts with: its picker, its `buttons` and its warnings."""
    report = report_button("Report", run, variant="subtle")
    row = parts.controls(results_picker(workspace, run), report, *buttons)
    return [row, *warnings(workspace, run)]


def findings_of(workspace: Workspace, run: SavedRun) -> Findings:
    """Those of the study that made the results."""
    return run.study.findings(workspace.archive.digest(run))


def findings(workspace: Workspace, names: Iterable[str]) -> list[Any]:
    """The findings on show for each of these studies."""
    content = []
    for name in names:
        if run := workspace.showing(name):
            content += warnings(workspace, run)
            content += parts.findings(workspace, findings_of(workspace, run))
    return content


def other_findings(workspace: Workspace, page: str, *laid_out: str) -> list[Any]:
    """The findings on show for the studies of a page, but for those that it has `laid_out`."""
    names = [study.name for study in studies.on_page(page) if study.name not in laid_out]
    return findings(workspace, names)


def _run_button() -> list[Any]:
    return [parts.replications("replications"), dmc.Button("Run", id="run")]


def toolbar(workspace: Workspace, run: SavedRun, *more: Any) -> list[Any]:
    """What a page about one scenario of a run starts with."""
    names = run.manifest["scenarios"]
    row = [
        results_picker(workspace, run),
        parts.select("chosen-scenario", "Scenario", names, workspace.scenario_of(run), 180),
        *more,
        report_button("Report", run, variant="subtle"),
        parts.gap(),
    ]
    if workspace.editor.is_open:
        row += _run_button()
    return [parts.controls(*row), *warnings(workspace, run)]


def needs_model(workspace: Workspace) -> list[Any]:
    """What to show instead of a page that needs a sound model; nothing if there is one."""
    link = dcc.Link(dmc.Button("Go to the model"), href="/model")
    if not workspace.editor.is_open:
        advice = "Open a folder, upload a workbook or try the example."
        return [parts.empty("No model is open.", advice, link)]
    if workspace.editor.draft.faults:
        return [parts.empty("The model has faults.", "Mend them, and it can be run.", link)]
    return []


def no_results(workspace: Workspace, promise: str) -> list[Any]:
    """What to show before the first run. The `promise` is what a run would let one see."""
    centred = {"justifyContent": "center", "textAlign": "left"}
    button = html.Div(_run_button(), className="controls", style=centred)
    advice = f"Run the model to see {promise}."
    return needs_model(workspace) or [parts.empty("There are no results yet.", advice, button)]


def lacks_detail(workspace: Workspace, run: SavedRun) -> list[Any]:
    """What to show instead of a page that needs tables which the results didn't keep."""
    return [
        *toolbar(workspace, run),
        parts.empty("These results kept no detail.", "Run the model again to see this page."),
    ]


def start_from_run(workspace: Workspace, label: str, study: str, options: dict[str, Any]) -> None:
    """Starts a study of the scenario on show, with the model as it was run."""
    if run := workspace.showing():
        folder = str(workspace.archive.path(run))
        parts.start(workspace, Task(label, study, options, folder, workspace.scenario_of(run)))


def _run_again(workspace: Workspace, count: object) -> None:
    """Runs the scenarios on show, as far as the model still has them."""
    run = workspace.showing()
    shown = run.manifest["scenarios"] if run else ()
    known = workspace.model().scenarios
    options = {
        "replications": parts.read_replications(count),
        "scenario": [name for name in shown if name in known] or [twin.BASELINE],
    }
    parts.start(workspace, Task("The run", "run", options))


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the callbacks of the pickers, and of the Run button."""

    @app.callback(Input("chosen-run", "value"), prevent_initial_call=True)
    def choose_run(name: str) -> None:
        run = workspace.archive.find(name)
        if run is not workspace.showing(run.kind):
            workspace.show(run)
            parts.refresh()

    @app.callback(Input("chosen-scenario", "value"), prevent_initial_call=True)
    def choose_scenario(name: str) -> None:
        run = workspace.showing()
        if run and name != workspace.scenario_of(run):
            workspace.scenario = name
            parts.refresh()

    parts.on_click(app, "run", "replications")(partial(_run_again, workspace))
