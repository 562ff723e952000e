"""Pings to transit times, and notes to disruptions."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash

import logbooks
from dashboard.pages import choice, parts, pickers, sources
from dashboard.views import Findings
from dashboard.views import logbooks as views
from dashboard.workspace import Workspace
from twin import toolkit

TITLE = "Records"
_FORM = sources.AnalysisForm(
    "records",
    {
        "sheet": "Pings or notes",
        "records": "Records to match",
        "start": "Draw from",
        "like": "Notes like",
    },
)
_NO_FILE = "/"


def layout(workspace: Workspace) -> list[Any]:
    """The page."""
    files = workspace.root.data_files()
    if not files:
        advice = "Put a file of GPS pings or incident notes in this folder."
        return [parts.empty("There are no records here.", advice)]
    if obstacle := choice.needs_model(workspace):
        return obstacle
    to_match: list[str | tuple[str, str]] = [(_NO_FILE, "None"), *files]
    controls = parts.controls(
        pickers.file_picker(workspace, _FORM.picker, _FORM.labels["sheet"], files),
        parts.select("records-match", _FORM.labels["records"], to_match, _NO_FILE, 170),
        _FORM.text("start", hint="The start", width=110),
        dmc.Button("Find trips", id="run-tracks"),
        parts.gap(),
        _FORM.text("like", hint="Any words", width=120),
        dmc.Button("Read notes", id="run-incidents"),
    )
    invitation = parts.headline("Choose a file of GPS pings, or of incident notes.")
    return [controls, *_FORM.answer_place([invitation])]


def _acceptance(scenario: str) -> Any:
    editor = dmc.Textarea(
        id="proposed",
        value=scenario,
        autosize=True,
        maxRows=14,
        w="100%",
        **{"aria-label": "The scenario"},
    )
    button = dmc.Button("Add as a scenario", id="accept")
    return parts.form("Accept them", "Edit them first, as you see fit.", editor, button)


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""

    @_FORM.answering(app, workspace, "run-tracks", "match", "start")
    def find_trips(file: pickers.ChosenFile, match: str, start: str | None) -> Findings:
        first_day = pd.Timestamp(toolkit.read_date(start)) if start else None
        records = None if match == _NO_FILE else workspace.root.inside(match)
        found = logbooks.tracks(
            workspace.model(), file.path, records, progress=workspace.report, **file.spelling
        )
        return views.tracks(found, first_day)

    @_FORM.answering(app, workspace, "run-incidents", "like")
    def read_notes(file: pickers.ChosenFile, like: str | None) -> list[Any]:
        found = logbooks.incidents(
            workspace.model(), file.path, progress=workspace.report, **file.spelling
        )
        content = parts.findings(workspace, views.incidents(found, like))
        if len(found.proposals):
            content.append(_acceptance(found.scenario()))
        return content

    @parts.on_click(app, "accept", "proposed")
    def accept(written: str) -> None:
        parts.add_scenario(workspace, written)
