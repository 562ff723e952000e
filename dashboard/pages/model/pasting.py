"""Ranges of cells that come from a spreadsheet, by way of the clipboard."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
import pandas as pd

import twin
from dashboard import fields, words
from dashboard.frame import Tab, action
from dashboard.pages import forms, parts
from dashboard.pages.model import place, tools
from twin import toolkit

TOOL = "paste"
_TEXT = "tool-text"
_DECIMAL = "tool-decimal"
_ORDER = "tool-dates"
_ORDERS = {"day-first": True, "month-first": False}


def _lines(text: str) -> list[list[str]]:
    """A spreadsheet quotes a cell that holds a line break, but not one such as `"5" pipe`."""
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    except csv.Error:
        return [line.split("\t") for line in text.splitlines()]


def _range(text: str) -> pd.DataFrame:
    cells = pd.DataFrame(_lines(text), dtype=object).fillna("")
    if cells.empty:
        raise twin.InputError("There is nothing to paste. Copy some cells in a spreadsheet first.")
    return cells


def _has_headings(table: toolkit.DraftTable, pasted: pd.DataFrame) -> bool:
    known = set(map(toolkit.keyword, table.cells.columns))
    first = [toolkit.keyword(cell) for cell in pasted.iloc[0] if cell.strip()]
    return len(pasted) > 1 and 2 * sum(cell in known for cell in first) > len(first)


def _under_headings(table: toolkit.DraftTable, pasted: pd.DataFrame) -> pd.DataFrame:
    filled = pasted.loc[:, (pasted != "").any()]
    if not all(heading.strip() for heading in filled.iloc[0]):
        raise twin.InputError("A pasted column has no heading. Give it one, or leave it out.")
    titles = pd.Index([table.title_for(heading) for heading in filled.iloc[0]])
    if titles.has_duplicates:
        raise twin.InputError(f"Two pasted columns are headed {titles[titles.duplicated()][0]}.")
    return filled.iloc[1:].set_axis(titles, axis="columns")


def _under_titles(titles: Sequence[str], pasted: pd.DataFrame) -> pd.DataFrame:
    beyond = pasted.iloc[:, len(titles) :]
    if (beyond != "").any(axis=None):
        raise twin.InputError(
            f"That is {pasted.shape[1]:,} columns, and from {titles[0]} on the table has "
            f"{len(titles):,}. Paste it further left, or copy it with its headings."
        )
    fitting = pasted.iloc[:, : len(titles)]
    return fitting.set_axis(titles[: fitting.shape[1]], axis="columns")


@dataclass(frozen=True)
class _Paste:
    """A `pasted` range, and where it goes.

    Attributes:
        name: That of the table.
        pasted: Its cells, perhaps under their headings.
        seen: The row that it starts at. If there is none, it goes after the last.
        titles: The columns from the one that it starts at, in the order on show.
        search: What has chosen the rows on show. It passes over the others.
        told: Its notation, where it doesn't show that.
    """

    name: str
    pasted: pd.DataFrame
    seen: place.Seen
    titles: Sequence[str]
    search: str
    told: toolkit.Notation

    def block(self, table: toolkit.DraftTable) -> pd.DataFrame:
        if _has_headings(table, self.pasted):
            block = _under_headings(table, self.pasted)
        else:
            block = _under_titles(self.titles or list(table.cells.columns), self.pasted)
        length = len(table.cells)
        start = min(map(place.index, self.seen), default=length)
        shown = place.found(table, self.search)
        rows = shown[shown >= start].append(pd.RangeIndex(length, length + len(block)))
        return block.set_axis(rows[: len(block)])

    def edit(self, draft: toolkit.Draft) -> toolkit.Draft:
        table = place.checked(draft, self.name, self.seen)
        return table.with_pasted(self.block(table), self.told)


@action
def paste(tab: Tab, name: str, seen: place.Seen, titles: list[str], text: str) -> None:
    """Previews a `text` in the table of that `name`, from the row `seen`, under those `titles`."""
    told = toolkit.Notation(tab.get(_DECIMAL) or None, _ORDERS.get(tab.get(_ORDER)))
    pasting = _Paste(name, _range(text), seen, titles, tab.get(place.SEARCH), told)
    table = place.checked(tab.draft, name, seen)
    block = pasting.block(table)
    label = f"Paste {words.count(len(block), 'row')} in {name}"
    notes = []
    if _has_headings(table, pasting.pasted):
        notes.append("The first row is taken for headings, which say where the columns go.")

    def show(applied: Tab) -> None:
        tools.close(applied)
        if not seen:
            applied.go(place.choices(name, int(block.index[0]) + toolkit.FIRST_ROW))

    try:
        tab.propose(label, pasting.edit, notes, show)
    except twin.ModelError:
        # Its remedy is a field there.
        tab.go({place.TOOL: TOOL})
        raise


@action
def _paste_field(tab: Tab, name: str) -> None:
    # Not trimmed, since a first cell may be blank.
    (text,) = forms.given(tab, _TEXT) or [""]
    paste(tab, name, {}, [], text)


def form(tab: Tab, name: str) -> Any:
    """A way to paste in the table of that `name` without a keyboard, and what a paste may ask."""
    text = dmc.Textarea(
        label="Rows to add",
        w="100%",
        minRows=2,
        maxRows=6,
        autosize=True,
        spellCheck=False,
        **forms.field(tab, _TEXT, "", in_address=False),
    )
    marks = [(mark, fields.CHOICES["decimal", mark]) for mark in ".,"]
    orders = [(key, fields.CHOICES["day_first", order]) for key, order in _ORDERS.items()]
    unsaid: dict[str, Any] = {"width": 140, "clearable": True, "placeholder": "As they show"}
    return tools.box(
        "Paste rows here, with or without their headings. Ctrl-V at a cell writes over from there.",
        parts.controls(
            text,
            forms.select(tab, _DECIMAL, fields.LABELS["decimal"], marks, None, **unsaid),
            forms.select(tab, _ORDER, fields.LABELS["day_first"], orders, None, **unsaid),
            forms.button("Add the rows", _paste_field, name),
        ),
    )
