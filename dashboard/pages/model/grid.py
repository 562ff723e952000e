"""One table in a grid, a page at a time. assets/grid.js fills it, and hands back its edits."""

import math
from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
import pandas as pd
from dash import dcc, html

import twin
from dashboard import downloads, words
from dashboard.frame import Tab, action, link, panel
from dashboard.pages import forms, parts
from dashboard.pages.model import columns, faults, histories, pasting, place
from dashboard.pages.model.place import PAGE_ROWS, Seen
from dashboard.workspace import MODEL
from twin import toolkit

WIDEST_COLUMN = 340
MOST_DELETED_UNASKED = 10
_OPTIONS = {
    "rowSelection": {"mode": "multiRow"},
    "selectionColumnDef": {"pinned": "left", "width": 40},
    "stopEditingWhenCellsLoseFocus": True,
    "enterNavigatesVerticallyAfterEdit": True,
    "animateRows": False,
    "tooltipShowDelay": 250,
    "rowHeight": 32,
    "headerHeight": 36,
    "localeText": {"noRowsToShow": "No rows", "loadingOoo": ""},
}


@action
def _type(tab: Tab, name: str, seen: Seen, title: str, text: str) -> None:
    (number,) = seen
    row = place.index(number)
    with tab.workspace.lock:
        table = place.checked(tab.draft, name, seen)
        edited = typed = table.with_typed(row, title, text)
        old = table.cells.loc[row, title]
        if toolkit.NAMING.get(name) == title:
            edited = toolkit.with_name_changed(typed, name, old, typed.table(name).loc[row, title])
        tab.apply(f"Set {title} in row {number} of {name}", lambda _: edited)
    if followers := sorted(edited.differences(typed)):
        tab.say(f"{old} is renamed in {', '.join(followers)} too.")
    others = table.cells.drop(row)
    is_respelt = (edited.table(name).drop(row)[others.columns] != others).any()
    if titles := ", ".join(others.columns[is_respelt]):
        tab.say(f"To keep their meaning, other cells are now spelt differently, under {titles}.")


@action
def _add_row(tab: Tab, name: str) -> None:
    with tab.workspace.lock:
        tab.apply(f"Add a row to {name}", lambda draft: place.checked(draft, name).with_new_row())
        last = len(tab.draft.sheets[name].cells) - 1
    tab.go(place.choices(name, last + toolkit.FIRST_ROW))


@action
def _delete(tab: Tab, name: str, seen: Seen) -> None:
    if not seen:
        raise twin.InputError("Tick the rows to delete first.")
    rows = list(map(place.index, seen))
    label = f"Delete {words.count(len(rows), 'row')} of {name}"

    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        return place.checked(draft, name, seen).without_rows(rows)

    if len(rows) > MOST_DELETED_UNASKED:
        tab.propose(label, edit)
    else:
        tab.apply(label, edit)
        tab.say(f"Done: {label}. Undo takes it back.")


def blank() -> Any:
    """The grid. It stands outside all panels, so that no drawing disturbs the typing."""
    grid = dag.AgGrid(
        id="grid", dashGridOptions=_OPTIONS, getRowId="params.data.id", style={"height": "100%"}
    )
    return html.Div(grid, className="grid")


@panel
def title(tab: Tab, name: str) -> list[Any]:
    """What the table of that `name` is, and a link to the rows that the search leaves."""
    href = downloads.link("cells", table=name, find=tab.get(place.SEARCH))
    if name in twin.TABLES:
        meaning = twin.TABLES[name].meaning.replace("`", "")
    else:
        meaning = histories.meaning(tab.draft, name)
    return [parts.view_top(place.label(name), href), html.H3(meaning)]


def toolbar(tab: Tab, name: str) -> Any:
    """The search, and the buttons that change the table of that `name`."""
    search = forms.text(
        tab,
        place.SEARCH,
        "",
        hint="Find rows",
        width=170,
        clears=[place.PAGE, place.ROW],
        debounce=250,
        **{"aria-label": "Find rows"},
    )
    tools = [
        forms.link_button(label, link(place.PATH, {place.TOOL: tool}), variant="default")
        for label, tool in (("Paste rows", pasting.TOOL), ("Columns", columns.TOOL))
    ]
    return parts.controls(
        search,
        forms.button("Add row", _add_row, name, variant="default"),
        dmc.Button("Delete ticked", id="delete-rows", variant="default"),
        *tools,
        *([] if name in twin.TABLES else histories.buttons(name)),
    )


def _column(name: str, title: str, cells: pd.Series) -> dict[str, Any]:
    declared = twin.TABLES[name].columns if name in twin.TABLES else {}
    heading = words.label(title) if title in declared else title
    letters = max([len(heading) + 2, *map(len, cells)])
    return {
        "title": title,
        "heading": heading,
        "tip": f"{title}: {declared[title].meaning}" if title in declared else title,
        "width": int(min(36 + 7.4 * letters, WIDEST_COLUMN)),
    }


def _marks(draft: toolkit.Draft, name: str, shown: pd.DataFrame) -> list[dict[str, Any]]:
    """One without a column is at its row's number, and one without a row at its heading."""
    numbers = {None, *(shown.index + toolkit.FIRST_ROW)}
    return [
        {
            "row": fault.row,
            "title": fault.column if fault.column in shown else None,
            "kind": kind,
            "tip": f"{fault.problem}. {fault.remedy}",
        }
        for kind, fault in faults.of(draft)
        if fault.file == name and fault.row in numbers
    ]


def _wanted_row(tab: Tab, name: str) -> int | None:
    """The number of the row to go to. A tab that has chosen nothing goes to the first fault."""
    if not tab.get(place.TABLE):
        return next((fault.row for fault in tab.draft.faults if fault.file == name), None)
    number = tab.get(place.ROW)
    return int(number) if number.isdecimal() else None


def _page(tab: Tab, found: pd.Index, row: int | None) -> int:
    """The one chosen, or else that of the `row`; or the last, if there are fewer."""
    chosen = tab.get(place.PAGE)
    if chosen.isdecimal():
        page = int(chosen)
    else:
        page = int(found.searchsorted(place.index(row))) // PAGE_ROWS + 1 if row else 1
    return max(1, min(page, math.ceil(len(found) / PAGE_ROWS)))


def _foot(tab: Tab, table: toolkit.DraftTable, found: int, page: int) -> Any:
    count = words.count(len(table.cells), "row")
    if search := tab.get(place.SEARCH):
        count = f"{found:,} of {count} with “{search}”"
    pager = dmc.Pagination(
        total=math.ceil(found / PAGE_ROWS),
        size="sm",
        siblings=0,
        hideWithOnePage=True,
        **forms.field(tab, place.PAGE, page, is_choice=True, clears=[place.ROW]),
    )
    return html.Div([parts.note(count), pager], className="grid-foot")


@panel
def rows(tab: Tab) -> list[Any]:
    """What the grid is to show, and the way to the other pages. Nothing, if no table is on show."""
    # Before the draft, so that the rows are no older than this says.
    revision = tab.workspace.revision(MODEL)
    name = place.name(tab)
    if name in (place.SCENARIOS, place.NEW_HISTORY) or not tab.editor.is_open:
        return []
    table = place.table(tab.draft, name)
    search = tab.get(place.SEARCH)
    found = place.found(table, search)
    row = _wanted_row(tab, name)
    page = _page(tab, found, row)
    shown = table.cells.loc[found[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]]
    content = {
        "table": name,
        "chosen": tab.get(place.TABLE),
        "revisions": {MODEL: revision},
        "length": len(table.cells),
        "view": [search, page],
        "focus": {"row": row, "title": tab.get(place.COLUMN)},
        "columns": [_column(name, title, shown[title]) for title in shown.columns],
        "numbers": (shown.index + toolkit.FIRST_ROW).tolist(),
        "cells": shown.to_numpy().tolist(),
        "marks": _marks(table.draft, name, shown),
        "actions": {"type": _type.name, "delete": _delete.name, "paste": pasting.paste.name},
    }
    foot = _foot(tab, table, len(found), page)
    return [dcc.Store(id="grid-rows", data=content), foot, *columns.questions(table)]
