"""Pings to transit times, and notes to disruptions."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash

import logbooks
from dashboard.pages import choice, parts, sources
from dashboard.views import logbooks as views
from dashboard.workspace import Workspace
from twin import toolkit

TITLE = "Records"


def layout(workspace: Workspace) -> list[Any]:
    if not (files := workspace.root.data_files()):
        return [
            parts.empty(
                "There are no records here.",
                "Put a file of GPS pings or incident notes in this folder.",
            )
        ]
    return choice.needs_model(workspace) or [
        parts.controls(
            sources.file_picker(workspace, "records-source", "Pings or notes", files),
            parts.select("records-match", "Records to match", [("/", "None"), *files], "/", 170),
            parts.text("records-start", "Draw from", hint="The start", width=110),
            dmc.Button("Find trips", id="run-tracks"),
            parts.gap(),
            parts.text("records-like", "Notes like", hint="Any words", width=120),
            dmc.Button("Read notes", id="run-incidents"),
        ),
        *sources.answer_place("records", "Choose a file of GPS pings, or of incident notes."),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    @sources.answering(app, workspace, "records", "run-tracks", "match", "start")
    def find_trips(file: sources.File, match: str, start: str | None) -> Any:
        records = None if match == "/" else workspace.root.inside(match)
        found = logbooks.tracks(
            workspace.model(), file.path, records, progress=workspace.report, **file.spelling
        )
        return sources.answer(
            workspace,
            found,
            views.tracks(found, pd.Timestamp(toolkit.read_date(start)) if start else None),
        )

    @sources.answering(app, workspace, "records", "run-incidents", "like")
    def read_notes(file: sources.File, like: str | None) -> Any:
        found = logbooks.incidents(
            workspace.model(), file.path, progress=workspace.report, **file.spelling
        )
        shown = sources.answer(workspace, found, views.incidents(found, like))
        if len(found.proposals):
            editor = dmc.Textarea(
                id="proposed",
                value=found.scenario(),
                autosize=True,
                maxRows=14,
                w="100%",
                **{"aria-label": "The scenario"},
            )
            shown.append(
                parts.form(
                    "Accept them",
                    "Edit them first, as you see fit.",
                    editor,
                    dmc.Button("Add as a scenario", id="accept"),
                )
            )
        return shown

    @parts.on_click(app, "accept", "proposed")
    def accept(written: str) -> None:
        parts.add_scenario(workspace, written)
