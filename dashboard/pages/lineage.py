"""What was made from what, and what is stale."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import twin
from dashboard import words
from dashboard.frame import Tab, action, panel
from dashboard.pages import forms, parts
from dashboard.views import Findings
from dashboard.views import lineage as views
from dashboard.workspace import FILES, Root, SavedRun, flow_files, results_topic
from twin import toolkit

TITLE = "Lineage"
_FLOW = "flow"
_REPORT = "flow-report"
"""The key of what this tab's last run of a flow did."""


class _Report(NamedTuple):
    flow: str
    findings: Findings


def layout(tab: Tab) -> list[Any]:
    """The button that runs a flow, and the state of all flows and results in the folder."""
    return [_form(tab), _status(tab)]


@panel
def _form(tab: Tab) -> list[Any]:
    names = tab.root.flow_files()
    if not names:
        return []
    picker = forms.select(tab, _FLOW, "Flow", names, names[0], 240, clears=[_REPORT])
    return [parts.controls(picker, forms.button("Run the flow", _run))]


@panel
def _status(tab: Tab) -> list[Any]:
    root = tab.root
    opened = tab.editor.opened
    steps, faults = flow_files.trace(root, opened)
    if opened.draft.faults:
        faults = {"The open model": str(opened.draft.faults[0]), **faults}
    faults |= {f"The folder {name}": text for name, text in tab.workspace.archive.faults().items()}
    results = [_result(tab, run, steps) for run in tab.runs()]
    if not (len(steps) or results or faults):
        advice = "Once a model has been run, this page tells which results are out of date."
        link = forms.link_button("Go to the overview", "/")
        return [parts.empty("Nothing has been made yet.", advice, link)]

    found = views.status(steps, lambda path: _name(root, path), results, faults)
    found = replace(found, request=_request(tab))
    report = tab.workspace.answers.get(tab.get(_REPORT))
    if report and _is_up_to_date(steps, root.path / report.flow):
        found = _with_report(found, report.findings)
    mend = [parts.controls(forms.link_button("Go to the model", "/model"))]
    return [*(mend if opened.draft.faults else []), *parts.findings(tab, found)]


def _name(root: Root, path: Path) -> str:
    return toolkit.relative_name(path, root.path)


def _request(tab: Tab) -> str:
    editor = tab.editor
    model = f"The open model is {editor.title}" if editor.is_open else "No model is open"
    edits = "with edits that aren't saved" if editor.has_changes else ""
    return f"Lineage of the folder {tab.root.path.name}. {words.joined([model, edits], ', ')}."


def _is_up_to_date(steps: pd.DataFrame, flow: Path) -> bool:
    """A run's report calls the steps that it passed over up to date, so it goes once one isn't."""
    own = [row for row in steps.itertuples() if row.flow == flow.resolve()]
    return bool(own) and not any(row.stale for row in own)


def _with_report(status: Findings, report: Findings) -> Findings:
    warnings = [*status.warnings, *report.warnings]
    return replace(status, views=[*report.views, *status.views], warnings=warnings)


def _result(tab: Tab, run: SavedRun, steps: pd.DataFrame) -> views.Result:
    folder = tab.root.path / run.name
    makers = (row for row in steps.itertuples() if any(map(folder.is_relative_to, row.outputs)))
    if maker := next(makers, None):
        because = f"the step {maker.step} is stale" if maker.stale else ""
        return views.Result(run.name, run.study.title, because)
    return views.Result(run.name, run.study.title, _why_stale(tab, run))


def _why_stale(tab: Tab, run: SavedRun) -> str | None:
    """Blank if the open model would give the same results; None if there is none."""
    if not tab.editor.is_open:
        return None
    if tab.draft.faults:
        return "the open model has a fault"
    then = run.manifest["inputs"]
    now = tab.model().table_digests
    if changed := [table for table in {**then, **now} if then.get(table) != now.get(table)]:
        return f"the open model differs in {toolkit.listed(changed)}"
    return "a scenario has changed" if tab.is_stale(run) else ""


@action(is_slow=True)
def _run(tab: Tab) -> None:
    tab.go({_REPORT: None})
    name = tab.get(_FLOW)
    if name not in tab.root.flow_files():
        raise twin.InputError(f"{name} is no longer there. Reload the page.")
    try:
        ran = flow_files.run(tab.root, name, tab.editor.opened, tab.progress)
    finally:
        # A flow that failed has made something too, if only the record of that.
        _announce(tab)
    report = views.run(ran)
    tab.go({_REPORT: tab.workspace.answers.keep(_Report(name, report))})
    tab.say(report.headline)


def _announce(tab: Tab) -> None:
    kinds = {None, *(run.kind for run in tab.runs())}
    for topic in (FILES, *map(results_topic, kinds)):
        tab.workspace.changed(topic)
