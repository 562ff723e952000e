"""What was made from what, and what is stale."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import flows
import twin
from dashboard.pages import parts, pickers, sources
from dashboard.views import Findings, View
from dashboard.views import lineage as views
from dashboard.workspace import Workspace
from twin import toolkit

TITLE = "Lineage"
MOST_WARNINGS = 5
_FORM = sources.AnalysisForm("lineage", {})


def layout(workspace: Workspace) -> list[Any]:
    """The page."""
    content = parts.findings(workspace, _status(workspace))
    files = workspace.root.flow_files()
    if not files:
        return content
    controls = parts.controls(
        pickers.file_picker(workspace, _FORM.picker, "Flow", files),
        dmc.Button("Run the flow", id="run-flow"),
    )
    return [controls, *_FORM.answer_place(content, reads_tables=False)]


def _status(workspace: Workspace, warnings: Sequence[str] = ()) -> Findings:
    """Of all flows and results in the folder."""
    files, faults = _sound_flows(workspace)
    found = Findings(TITLE, "There is no flow here.")
    if files:
        steps = flows.lineage(files, partial(_may_read, workspace))
        found = views.status(steps, lambda path: toolkit.relative_name(path, workspace.root.path))
    shown = [*found.views, *_results(workspace)]
    return replace(found, views=shown, warnings=[*warnings, *faults])


def _sound_flows(workspace: Workspace) -> tuple[list[Path], list[str]]:
    """Their files, and the first fault of each of the others."""
    files = []
    faults = []
    for name in workspace.root.flow_files():
        try:
            workspace.root.inside(Path(name).parent / ".flow", "*")
            files.append(flows.Flow.read(workspace.root.inside(name)).file)
        except twin.InputError as error:
            faults.append(str(error).partition("\n")[0])
    return files, faults


def _results(workspace: Workspace) -> list[View]:
    made_from = {run.name: run.manifest["inputs"] for run in workspace.archive.runs()}
    if not made_from:
        return []
    editor = workspace.editor
    has_model = editor.is_open and not editor.draft.faults
    now = editor.draft.model.table_digests if has_model else None
    return [views.results(made_from, now)]


def _may_read(workspace: Workspace, path: Path) -> bool:
    read_with_it = "**/*" if path.is_dir() else "scenarios.y*ml"
    try:
        workspace.root.inside(path, read_with_it)
    except twin.InputError:
        return False
    return True


def _check_reach(workspace: Workspace, file: Path) -> None:
    paths = [file.parent / ".flow"]
    for step in flows.Flow.read(file).steps:
        paths += [*step.inputs.values(), *step.outputs.values()]
    if not all(_may_read(workspace, path) for path in paths):
        raise twin.InputError(
            "This flow reaches outside the dashboard's folder. Run it with `twin flow`."
        )


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""

    @_FORM.answering(app, workspace, "run-flow")
    def run(chosen: pickers.ChosenFile) -> Findings:
        _check_reach(workspace, chosen.path)
        ran = views.run(flows.run(chosen.path, progress=workspace.report))
        status = _status(workspace, ran.warnings[:MOST_WARNINGS])
        return replace(status, views=[*ran.views, *status.views])
