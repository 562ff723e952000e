"""What was made from what, and what is stale."""

from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import flows
import twin
from dashboard.pages import parts, sources
from dashboard.views import lineage as views
from dashboard.workspace import Workspace
from twin import toolkit

TITLE = "Lineage"


def _may_read(workspace: Workspace, path: Path) -> bool:
    try:
        return bool(workspace.root.inside(path, "**/*" if path.is_dir() else "scenarios.y*ml"))
    except twin.InputError:
        return False


def _flows(workspace: Workspace) -> tuple[list[Path], list[str]]:
    """The sound ones, and the faults of the others."""
    found, faults = [], []
    for name in workspace.root.flow_files():
        try:
            workspace.root.inside(Path(name).parent / ".flow", "*")
            found.append(flows.Flow.read(workspace.root.inside(name)).file)
        except twin.InputError as error:
            faults.append(str(error).partition("\n")[0])
    return found, faults


def _content(workspace: Workspace) -> list[Any]:
    def named(path: Path) -> str:
        return toolkit.relative_name(path, workspace.root.path)

    (files, faults), shown, headline = _flows(workspace), [], "There is no flow here."
    if files:
        steps = flows.lineage(files, lambda path: _may_read(workspace, path))
        shown = [views.graph(steps, named), views.listing(steps, named)]
        first = next(steps[steps.stale].itertuples(), None)
        headline = (
            f"The step {first.step} is stale: {first.reason}."
            if first
            else "Every step is up to date."
        )
    desk = workspace.desk
    now = desk.draft.model.table_digests if desk.is_open and not desk.draft.faults else None
    inputs = {run.name: run.manifest["inputs"] for run in workspace.archive.runs()}
    if changes := {
        name: (
            list(then),
            [each for each in then | now if then.get(each) != now.get(each)] if now else [],
        )
        for name, then in inputs.items()
    }:
        shown.append(views.results(changes))
    return [*map(parts.banner, faults), parts.headline(headline), parts.views(workspace, shown)]


def layout(workspace: Workspace) -> list[Any]:
    if not (files := workspace.root.flow_files()):
        return _content(workspace)
    row = parts.controls(
        sources.file_picker(workspace, "lineage-source", "Flow", files),
        dmc.Button("Run the flow", id="run-flow"),
    )
    return [row, *sources.answer_place("lineage", _content(workspace), reads_tables=False)]


def connect(app: Dash, workspace: Workspace) -> None:
    @sources.answering(app, workspace, "lineage", "run-flow")
    def run(chosen: sources.File) -> Any:
        file = chosen.path
        paths = (
            path
            for step in flows.Flow.read(file).steps
            for path in (*step.inputs.values(), *step.outputs.values())
        )
        if not all(_may_read(workspace, path) for path in [file.parent / ".flow", *paths]):
            raise twin.InputError(
                "This flow reaches outside the dashboard's folder. Run it with `twin flow`."
            )
        steps = flows.run(file, progress=workspace.report)
        warnings = [f"{row.step}: {each}" for row in steps.itertuples() for each in row.warnings]
        return [*map(parts.banner, warnings[:5]), *_content(workspace)]
