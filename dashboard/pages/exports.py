"""The part of the Inputs page that reads company exports: past values, demand and snapshots."""

import tempfile
from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import twin
from dashboard.fields import CHOICES, LABELS
from dashboard.pages import parts, pickers, reading, sources
from dashboard.views import Findings, demand, fits, sync
from dashboard.workspace import Workspace
from twin import toolkit

_EXPORT = sources.AnalysisForm(
    "export",
    {
        "sheet": LABELS["sheet"],
        "column": "Column to fit",
        "since": "Days since",
        "by": "By",
        "sign": LABELS["sign"],
        "count": LABELS["count"],
        "skip": LABELS["skip"],
    },
)
_SYNC = sources.AnalysisForm("sync", {"sign": LABELS["sign"]})
_SIGNS = {sign: CHOICES["sign", sign] for sign in ("positive", "negative")}


def forms(workspace: Workspace) -> list[Any]:
    """Those for which the folder has files."""
    content = []
    files = workspace.root.data_files()
    if files:
        content += _export_form(workspace, files)
    model = workspace.editor.source
    snapshots = workspace.root.snapshots(model) if model else []
    if snapshots:
        content += _sync_form(workspace, snapshots, has_progress=not files)
    return content


def _export_form(workspace: Workspace, files: list[str]) -> list[Any]:
    form = parts.form(
        "Read an export",
        "Fit a distribution to a column, or find the pattern of demand.",
        pickers.file_picker(workspace, _EXPORT.picker, LABELS["sheet"], files),
        _EXPORT.text("column", width=120),
        _EXPORT.text("since", hint="A date column", width=120),
        _EXPORT.text("by", hint="Columns", width=120),
        dmc.Button("Fit", id="run-fit"),
        dmc.Button("Read as demand", id="run-demand", variant="default"),
    )
    ways_to_count = [*_SIGNS.items(), ("count", CHOICES["count", True])]
    more_reading = [
        reading.select("export-counted", LABELS["sign"], ways_to_count, 190),
        _EXPORT.text("skip", hint="Columns"),
    ]
    return [form, *_EXPORT.answer_place(more_reading=more_reading)]


def _sync_form(workspace: Workspace, snapshots: list[str], has_progress: bool) -> list[Any]:
    form = parts.form(
        "Start from today's state",
        "This saves a new version beside the model.",
        pickers.file_picker(workspace, _SYNC.picker, "Snapshot", snapshots, by_sheet=False),
        parts.text("sync-date", "Taken on", hint="Today"),
        dmc.Button("Sync", id="run-sync"),
    )
    sign = reading.select("sync-sign", LABELS["sign"], list(_SIGNS.items()), 190)
    return [form, *_SYNC.answer_place(more_reading=[sign], has_progress=has_progress)]


def _sign(chosen: str | None) -> str | None:
    return chosen if chosen in _SIGNS else None


def _read_demand(
    file: pickers.ChosenFile, counted: str | None, skip: str | None
) -> twin.DemandHistory:
    return twin.read_demand(
        file.path,
        count=counted == "count",
        sign=_sign(counted),
        skip=sources.names(skip),
        **file.spelling,
    )


def _start_model(workspace: Workspace, history: twin.DemandHistory, name: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = twin.write_starter(history, scratch)
        files = {each.name: each.read_bytes() for each in folder.iterdir()}
    workspace.replace_model(workspace.editor.adopt, files, name)
    parts.notify("Started a model. Its supplier and stocks are made up: put in your own.")
    parts.refresh()


def _sync(
    workspace: Workspace, snapshot: pickers.ChosenFile, date: str | None, sign: str | None
) -> twin.Synced:
    model = workspace.editor.source
    if model is None or workspace.editor.has_changes:
        raise twin.InputError("Save the model first.")
    if model == workspace.root.path:
        raise twin.InputError(
            "Versions are saved beside the model. Start the dashboard on the folder above it."
        )
    versions = workspace.root.inside(toolkit.version_folders(model)[0], "**/*")
    spelling = snapshot.spelling
    return twin.sync(
        model,
        snapshot.path,
        date,
        versions,
        spelling["day_first"],
        decimal=spelling["decimal"],
        columns=spelling["columns"],
        sign=_sign(sign),
    )


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the forms' callbacks."""
    reading.reset_with(app, _EXPORT.picker, _EXPORT.key, "export-counted")
    reading.reset_with(app, _SYNC.picker, _SYNC.key, "sync-sign")
    _connect_demand(app, workspace)

    @_EXPORT.answering(app, workspace, "run-fit", "column", "since", "by")
    def fit(
        file: pickers.ChosenFile, column: str | None, since: str | None, by: str | None
    ) -> Findings:
        found = twin.fit(file.path, column, since=since, by=sources.names(by), **file.spelling)
        return fits.findings(found)

    @_SYNC.answering(app, workspace, "run-sync", "date", "sign")
    def save_version(snapshot: pickers.ChosenFile, date: str | None, sign: str | None) -> Findings:
        synced = _sync(workspace, snapshot, date, sign)
        return sync.findings(synced, workspace.root.name(synced.folder))


def _connect_demand(app: Dash, workspace: Workspace) -> None:
    @_EXPORT.answering(app, workspace, "run-demand", "counted", "skip")
    def read_demand(file: pickers.ChosenFile, counted: str | None, skip: str | None) -> list[Any]:
        history = _read_demand(file, counted, skip)
        found = demand.findings(history)
        button = dmc.Button("Start a model with it", id="start-model", variant="light")
        return [*parts.findings(workspace, found), parts.controls(button)]

    demand_fields = [_EXPORT.picker, "export-counted", "export-skip"]
    demand_fields += reading.field_ids(_EXPORT.key)

    @parts.on_click(app, "start-model", *demand_fields)
    def start_model(chosen: str, counted: str, skip: str, *how_to_read: str) -> None:
        spelling = reading.spelling(*how_to_read)
        file = pickers.open_file(workspace, chosen, spelling)
        history = _read_demand(file, counted, skip)
        _start_model(workspace, history, f"{file.path.stem}-chain")
