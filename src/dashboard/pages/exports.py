"""The part of the Inputs page that reads company exports: past values, past demand and snapshots."""

import tempfile
from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import twin
from dashboard.pages import parts, sources
from dashboard.views import inputs
from dashboard.workspace import Workspace
from twin import toolkit


def forms(workspace: Workspace) -> list[Any]:
    content = []
    if files := workspace.root.data_files():
        reading = (
            sources.file_picker(workspace, "export-source", "File", files),
            parts.text("export-column", "Column", width=120),
            parts.text("export-since", "Days since", hint="A date column", width=120),
            parts.text("export-by", "By", hint="Columns", width=120),
            dmc.Button("Fit", id="run-fit"),
            dmc.Button("Read as demand", id="run-demand", variant="default"),
        )
        content += [
            parts.form("Read an export", "Fit a distribution to a column, or find the pattern of demand.", *reading),
            *sources.answer_place("export", []),
        ]
    if workspace.desk.source and (snapshots := workspace.root.snapshots(workspace.desk.source)):
        syncing = (
            sources.file_picker(workspace, "sync-source", "Snapshot", snapshots, by_sheet=False),
            parts.text("sync-date", "Taken on", hint="Today"),
            dmc.Button("Sync", id="run-sync"),
        )
        content += [
            parts.form("Start from today's state", "This saves a new version beside the model.", *syncing),
            *sources.answer_place("sync", [], has_progress=not files),
        ]
    return content


def connect(app: Dash, workspace: Workspace) -> None:
    @sources.answering(app, workspace, "export", "run-fit", "column", "since", "by")
    def fit(file: sources.File, column: str | None, since: str | None, by: str | None) -> Any:
        found = twin.fit(file.path, column, since=since, by=sources.names(by), sheet=file.sheet)
        left_out = [parts.banner(f"Left out: {toolkit.describe_left_out(found.left_out)}.")] * bool(found.left_out)
        return [*left_out, parts.views(workspace, inputs.fitted(found))]

    @sources.answering(app, workspace, "export", "run-demand")
    def read_demand(file: sources.File) -> Any:
        history = twin.read_demand(file.path, sheet=file.sheet)
        return [
            *(parts.banner(f"{problem[:1].upper()}{problem[1:]}. {remedy}.") for problem, remedy in history.doubts()),
            parts.views(workspace, inputs.demand(history)),
            parts.controls(dmc.Button("Start a model with it", id="start-model", variant="light")),
        ]

    @parts.on_click(app, "start-model", "export-source")
    def start_model(chosen: str) -> None:
        file = sources.opened_file(workspace, chosen)
        with tempfile.TemporaryDirectory() as scratch:
            folder = twin.write_starter(twin.read_demand(file.path, sheet=file.sheet), scratch)
            files = {each.name: each.read_bytes() for each in folder.iterdir()}
        workspace.replace_model(workspace.desk.adopt, files, f"{file.path.stem}-chain")
        parts.notify("Started a model. Its supplier and stocks are made up: put in your own.")
        parts.refresh()

    @sources.answering(app, workspace, "sync", "run-sync", "date")
    def sync(snapshot: sources.File, date: str | None) -> Any:
        if (source := workspace.desk.source) is None or workspace.desk.has_changes:
            raise twin.InputError("Save the model first.")
        if source == workspace.root.path:
            raise twin.InputError("Versions are saved beside the model. Start the dashboard on the folder above it.")
        versions = workspace.root.inside(toolkit.versions_folder(source), "**/*")
        synced = twin.sync(source, workspace.root.inside(snapshot.path, "*.*"), date, versions)
        name = workspace.root.name(synced.folder)
        return [
            *(parts.banner(str(each)) for each in synced.warnings[:3]),
            parts.headline(f"Saved as {name}." if synced.is_new else f"Nothing has changed since {name}."),
            parts.views(workspace, inputs.changes(synced) * synced.is_new),
        ]
