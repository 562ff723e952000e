"""Adds, replaces and removes histories: the user's own tables, which cells can draw from."""

import re
from pathlib import Path
from typing import Any

from dash import html

import twin
from dashboard.frame import Tab, action
from dashboard.pages import forms, parts
from dashboard.pages.model import place
from dashboard.workspace.root import EXPORTS
from twin import toolkit

_NAME = "tool-history"


def meaning(draft: toolkit.Draft, name: str) -> str:
    """What the history of that `name` is to the `draft`."""
    if name in draft.histories:
        return "A history that the model draws from."
    return f"No cell draws from this yet. One that does reads like empirical({name}.COLUMN)."


def _name_for(title: str) -> str:
    """One that a cell can refer to, and that is taken for none of the model's tables."""
    name = "_".join(re.findall(r"[^\W_]+", toolkit.keyword(title))) or "history"
    return f"history_of_{name}" if toolkit.table_meant(name) else name


def _read(name: str, file: Path, sheet: str | None = None) -> toolkit.Draft:
    """A draft that has only that history."""
    if file.suffix.lower() not in EXPORTS:
        raise twin.InputError(
            f"{file.name} isn't a table. Upload a CSV or Parquet file, or a workbook."
        )
    return toolkit.DraftTable(toolkit.Draft(), name).replaced_by(file, sheet)


def _propose(tab: Tab, label: str, read: list[toolkit.Draft]) -> None:
    sheets = {
        name: sheet for each in read for name, sheet in each.sheets.items() if len(sheet.cells)
    }
    if not sheets:
        raise twin.InputError(f"{next(iter(tab.uploads))} has no rows under a header.")
    there = [name for name in sheets if name in tab.draft.sheets]
    tab.propose(
        f"{label} {', '.join(sheets)}",
        lambda draft: draft.with_parts_of(toolkit.Draft(sheets), sheets),
        [f"This takes the place of the history {name}." for name in there],
        lambda applied: applied.go({**place.choices(next(iter(sheets))), _NAME: None}),
    )


@action
def _add(tab: Tab) -> None:
    """Each sheet of a workbook that has several is a history, under the sheet's title."""
    (file,) = tab.uploads.values()
    titles = toolkit.sheet_titles(file)
    if len(titles) > 1:
        read = [_read(_name_for(f"{tab.get(_NAME)} {title}"), file, title) for title in titles]
    else:
        read = [_read(_name_for(tab.get(_NAME) or file.stem), file)]
    _propose(tab, "Add the history", read)


@action
def _replace(tab: Tab, name: str) -> None:
    (file,) = tab.uploads.values()
    _propose(tab, "Replace the history", [_read(name, file)])


@action
def _remove(tab: Tab, name: str) -> None:
    tab.propose(
        f"Remove the history {name}",
        lambda draft: place.checked(draft, name).draft.without_table(name),
    )


def buttons(name: str) -> list[Any]:
    """Those that only a history has, for the one of that `name`."""
    return [
        forms.upload("Replace from a file", _replace, name),
        forms.button("Remove history", _remove, name, variant="default"),
    ]


def form(tab: Tab) -> list[Any]:
    """The way to add one."""
    advice = [
        "The whole file is kept with the model, for cells such as empirical(receipts.days). ",
        parts.link("Fit", "/fit"),
        " and ",
        parts.link("Demand", "/demand"),
        " write such cells for you.",
    ]
    return [
        parts.view_top(place.label(place.NEW_HISTORY)),
        html.H3("A history is a table of your own, such as past receipts or sales."),
        parts.controls(
            forms.text(tab, _NAME, "Name", hint="That of the file", width=170),
            forms.upload("Upload a history", _add, variant="filled"),
        ),
        html.P(advice, className="note"),
    ]
