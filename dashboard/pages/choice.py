"""Which results, and which scenario of them, a page shows; and their findings."""

from collections.abc import Iterable
from typing import Any

from dash import html

import scenarios
import twin
from dashboard import downloads, studies
from dashboard.digest import Digest
from dashboard.frame import SCENARIO, Tab, action, panel, results_key
from dashboard.pages import forms, parts
from dashboard.views import Findings, Focus
from dashboard.workspace import SavedRun, Task

MOST_RUNS = 50
MOST_WARNINGS = 3
_STALE = (
    "These results aren't for the open model as it is now. Run it again to bring them up to date."
)
_RUN_REPLICATIONS = "run-replications"


def current(tab: Tab) -> tuple[Digest, str]:
    """The run on show, and its scenario. Raises InputError if there is none any more."""
    run = tab.showing()
    if run is None:
        raise twin.InputError("These results are gone. Reload the page.")
    return tab.digest(run), tab.scenario_of(run)


def asked(tab: Tab) -> str:
    """What the run on show was asked, and which of its scenarios is shown."""
    digest, scenario = current(tab)
    return studies.describe(digest.results.manifest, Focus(scenario))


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


def results_picker(tab: Tab, run: SavedRun) -> Any:
    """Chooses among the results of the same kind as `run`."""
    labels = _labels([*tab.runs(run.kind)[:MOST_RUNS], run])
    width = 290 if run.kind == "run" else 420
    return forms.select(tab, results_key(run.kind), "Results", labels.items(), run.name, width)


def report_button(label: str, *runs: SavedRun, **focus: str) -> Any:
    """Downloads one report of the `runs`, with the page's `focus`, such as a scenario."""
    href = downloads.link("report", run=[run.name for run in runs], **focus)
    return forms.link_button(label, href, is_download=True, variant="subtle")


def warnings(tab: Tab, run: SavedRun) -> list[Any]:
    """A banner for each reason to doubt the results."""
    texts = [_STALE] if tab.is_stale(run) else []
    texts += scenarios.rules_warnings(run.manifest)
    texts += run.manifest["warnings"][:MOST_WARNINGS]
    return [parts.banner(text) for text in texts]


def heading(tab: Tab, run: SavedRun, *buttons: Any) -> list[Any]:
    """What the results of a study start with: their picker, their `buttons` and their warnings."""
    row = parts.controls(results_picker(tab, run), report_button("Report", run), *buttons)
    return [row, *warnings(tab, run)]


def findings_of(tab: Tab, run: SavedRun) -> Findings:
    """Those of the study that made the results."""
    return run.study.findings(tab.digest(run))


@panel
def study(tab: Tab, name: str) -> list[Any]:
    """The results on show of the study of that `name`, under their heading, if there are any."""
    run = tab.showing(name)
    if run is None:
        return []
    return [*heading(tab, run), *parts.findings(tab, findings_of(tab, run))]


def findings(tab: Tab, names: Iterable[str]) -> list[Any]:
    """A panel for each of these studies."""
    return [study(tab, name) for name in names]


def other_findings(tab: Tab, page: str, *laid_out: str) -> list[Any]:
    """A panel for each study of a page, but for those that it has `laid_out`."""
    names = [each.name for each in studies.on_page(page) if each.name not in laid_out]
    return findings(tab, names)


@action
def _run(tab: Tab) -> None:
    """Runs the scenarios on show, as far as the model still has them."""
    run = tab.showing()
    shown = run.manifest["scenarios"] if run else ()
    known = tab.model().scenarios
    options = {
        "replications": forms.read_replications(tab, _RUN_REPLICATIONS),
        "scenario": [name for name in shown if name in known] or [twin.BASELINE],
    }
    tab.start(Task("The run", "run", options))


def _run_button(tab: Tab) -> list[Any]:
    return [forms.replications(tab, _RUN_REPLICATIONS), forms.button("Run", _run)]


def toolbar(tab: Tab, run: SavedRun, *more: Any, **focus: str) -> list[Any]:
    """What a page about one scenario of a run starts with. Its report has the page's `focus`."""
    scenario = tab.scenario_of(run)
    row = [
        results_picker(tab, run),
        forms.select(tab, SCENARIO, "Scenario", run.manifest["scenarios"], scenario, 180),
        *more,
        report_button("Report", run, scenario=scenario, **focus),
        parts.gap(),
    ]
    if tab.editor.is_open:
        row.append(html.Div(_run_button(tab), className="together"))
    return [parts.controls(*row), *warnings(tab, run)]


def needs_model(tab: Tab) -> list[Any]:
    """What to show instead of a page that needs a sound model; nothing if there is one."""
    if not tab.editor.is_open:
        advice = "Try the example, upload a workbook, or start from a sales history."
        return [parts.empty("No model is open.", advice, forms.link_button("Start", "/start"))]
    if tab.draft.faults:
        link = forms.link_button("Go to the model", "/model")
        return [parts.empty("The model has faults.", "Mend them, and it can be run.", link)]
    return []


def no_results(tab: Tab, promise: str) -> list[Any]:
    """What to show before the first run. The `promise` is what a run would let one see."""
    if obstacle := needs_model(tab):
        return obstacle
    button = html.Div(_run_button(tab), className="controls centred")
    return [parts.empty("There are no results yet.", f"Run the model to see {promise}.", button)]


def lacks_detail(tab: Tab, run: SavedRun) -> list[Any]:
    """What to show instead of a page that needs tables which the results didn't keep."""
    return [
        *toolbar(tab, run),
        parts.empty("These results kept no detail.", "Run the model again to see this page."),
    ]


def start_from_run(tab: Tab, label: str, study: str, options: dict[str, Any]) -> None:
    """Starts a study of the scenario on show, with the model as it was run."""
    if run := tab.showing():
        folder = str(tab.workspace.archive.path(run))
        tab.start(Task(label, study, options, folder, tab.scenario_of(run)))
