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

_SIGNS = [
    ("shown", "As the file shows"),
    ("positive", "The positive rows"),
    ("negative", "The negative rows"),
]


def _sign(chosen: str | None) -> str | None:
    return chosen if chosen in ("positive", "negative") else None


def _demand(file: sources.File, counted: str | None, skip: str | None) -> twin.DemandHistory:
    return twin.read_demand(
        file.path,
        count=counted == "count",
        sign=_sign(counted),
        skip=sources.names(skip),
        **file.spelling,
    )


def forms(workspace: Workspace) -> list[Any]:
    content = []
    if files := workspace.root.data_files():
        reading = (
            sources.file_picker(workspace, "export-source", "File", files),
            parts.text("export-column", "Column to fit", width=120),
            parts.text("export-since", "Days since", hint="A date column", width=120),
            parts.text("export-by", "By", hint="Columns", width=120),
            dmc.Button("Fit", id="run-fit"),
            dmc.Button("Read as demand", id="run-demand", variant="default"),
        )
        content += [
            parts.form(
                "Read an export",
                "Fit a distribution to a column, or find the pattern of demand.",
                *reading,
            ),
            *sources.answer_place(
                "export",
                [],
                parts.select(
                    "export-counted",
                    "Demand is (--sign, --count)",
                    [*_SIGNS, ("count", "One unit a row")],
                    "shown",
                    190,
                ),
                parts.text("export-skip", "Pass over (--skip)", hint="Columns"),
            ),
        ]
    if workspace.desk.source and (snapshots := workspace.root.snapshots(workspace.desk.source)):
        syncing = (
            sources.file_picker(workspace, "sync-source", "Snapshot", snapshots, by_sheet=False),
            parts.text("sync-date", "Taken on", hint="Today"),
            dmc.Button("Sync", id="run-sync"),
        )
        content += [
            parts.form(
                "Start from today's state", "This saves a new version beside the model.", *syncing
            ),
            *sources.answer_place(
                "sync",
                [],
                parts.select("sync-sign", "Demand is (--sign)", _SIGNS, "shown", 190),
                has_progress=not files,
            ),
        ]
    return content


def connect(app: Dash, workspace: Workspace) -> None:
    sources.forget_answers(app, "export-source", "export", "export-counted")
    sources.forget_answers(app, "sync-source", "sync", "sync-sign")

    @sources.answering(app, workspace, "export", "run-fit", "column", "since", "by")
    def fit(file: sources.File, column: str | None, since: str | None, by: str | None) -> Any:
        found = twin.fit(file.path, column, since=since, by=sources.names(by), **file.spelling)
        left_out = [parts.banner(f"Left out: {line}.") for line in found.left_out.lines()]
        return [*left_out, parts.views(workspace, inputs.fitted(found))]

    @sources.answering(app, workspace, "export", "run-demand", "counted", "skip")
    def read_demand(file: sources.File, counted: str | None, skip: str | None) -> Any:
        history = _demand(file, counted, skip)
        return [
            *(parts.banner(f"Left out: {line}.") for line in history.left_out.lines()),
            *(
                parts.banner(f"{problem[:1].upper()}{problem[1:]}. {remedy}.")
                for problem, remedy in history.doubts()
            ),
            parts.views(workspace, inputs.demand(history)),
            parts.controls(dmc.Button("Start a model with it", id="start-model", variant="light")),
        ]

    @parts.on_click(
        app,
        "start-model",
        "export-source",
        "export-counted",
        "export-skip",
        *sources.reading_fields("export"),
    )
    def start_model(chosen: str, counted: str, skip: str, *reading: str) -> None:
        file = sources.opened_file(workspace, chosen, *reading)
        with tempfile.TemporaryDirectory() as scratch:
            folder = twin.write_starter(_demand(file, counted, skip), scratch)
            files = {each.name: each.read_bytes() for each in folder.iterdir()}
        workspace.replace_model(workspace.desk.adopt, files, f"{file.path.stem}-chain")
        parts.notify("Started a model. Its supplier and stocks are made up: put in your own.")
        parts.refresh()

    @sources.answering(app, workspace, "sync", "run-sync", "date", "sign")
    def sync(snapshot: sources.File, date: str | None, sign: str | None) -> Any:
        if (source := workspace.desk.source) is None or workspace.desk.has_changes:
            raise twin.InputError("Save the model first.")
        if source == workspace.root.path:
            raise twin.InputError(
                "Versions are saved beside the model. Start the dashboard on the folder above it."
            )
        versions = workspace.root.inside(toolkit.versions_folder(source), "**/*")
        how = snapshot.spelling
        synced = twin.sync(
            source,
            snapshot.path,
            date,
            versions,
            how["day_first"],
            decimal=how["decimal"],
            columns=how["columns"],
            sign=_sign(sign),
        )
        name = workspace.root.name(synced.folder)
        return [
            *(parts.banner(str(each)) for each in synced.warnings[:20]),
            parts.headline(
                f"Saved as {name}." if synced.is_new else f"Nothing has changed since {name}."
            ),
            parts.views(workspace, inputs.changes(synced) * synced.is_new),
        ]
