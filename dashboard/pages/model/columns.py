"""Renames, adds and removes a table's columns, and asks what their cells leave open."""

from typing import Any

from dash import html

import twin
from dashboard import fields, words
from dashboard.frame import Tab, action, panel
from dashboard.pages import forms, parts
from dashboard.pages.model import place, tools
from twin import toolkit

TOOL = "columns"
MOST_OFFERS = 5
_CHOSEN = "tool-column"
_NEW_NAME = "tool-name"
_ADDED = "tool-added"


@action
def _rename(tab: Tab, name: str, title: str, heading: str) -> None:
    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        return place.checked(draft, name).with_column_renamed(title, heading)

    # So that a name that can't be had is refused first.
    edit(tab.draft)
    notes = []
    clashes = place.table(tab.draft, name).clashes(title, heading)
    if len(clashes):
        notes.append(
            f"In {words.count(len(clashes), 'row')} the two columns differ, first in row "
            f"{clashes[0] + toolkit.FIRST_ROW}. There {heading} keeps its value, "
            f"and that of {title} is dropped."
        )
    tab.propose(f"Rename {title} to {heading} in {name}", edit, notes, tools.close)


@action
def _rename_chosen(tab: Tab, name: str) -> None:
    _rename(tab, name, tab.get(_CHOSEN), tab.get(_NEW_NAME))


@action
def _remove(tab: Tab, name: str) -> None:
    title = tab.get(_CHOSEN)
    tab.propose(
        f"Remove the column {title} of {name}",
        lambda draft: place.checked(draft, name).without_column(title),
        then=tools.close,
    )


@action
def _add(tab: Tab, name: str) -> None:
    title = place.checked(tab.draft, name).title_for(tab.get(_ADDED))
    label = f"Add the column {title} to {name}"
    tab.apply(label, lambda draft: place.checked(draft, name).with_column(title))
    tools.close(tab)
    tab.go({place.COLUMN: title})
    tab.say(f"Done: {label}.")


@panel
def form(tab: Tab, name: str) -> list[Any]:
    """For the columns of the table of that `name`."""
    titles = place.table(tab.draft, name).titles
    rows = []
    if titles:
        changing = parts.controls(
            forms.select(tab, _CHOSEN, "Column", titles, titles[0], 150),
            forms.text(tab, _NEW_NAME, "New name", width=150),
            forms.button("Rename", _rename_chosen, name),
            forms.button("Remove column", _remove, name, variant="default"),
        )
        rows.append(changing)
    added = forms.text(tab, _ADDED, "New column", width=150)
    rows.append(parts.controls(added, forms.button("Add column", _add, name)))
    return [tools.box(_own_columns(name), *rows)]


def _own_columns(name: str) -> str:
    if name not in twin.TABLES:
        return "Cells name a history's columns, so change those cells after a rename."
    if twin.TABLES[name].has_attributes:
        return "A column of your own is an attribute, for filters and grouping."
    return "The grid has every column that the model reads. One of your own is kept, but not read."


def _offer(problem: str, buttons: list[Any]) -> Any:
    return html.Div([problem, parts.controls(*buttons)], className="banner repair")


@panel
def offers(tab: Tab) -> list[Any]:
    """A banner for each column whose heading is probably another's, with a button to rename it."""
    draft = tab.draft
    found = [*draft.faults, *draft.warnings]
    doubted = dict.fromkeys(fault.file for fault in found if fault.column and not fault.row)
    banners = []
    for name in (each for each in doubted if each in twin.TABLES):
        for title, guesses in place.table(draft, name).guesses.items():
            buttons = [
                forms.button(
                    f"Rename {title} to {meant}", _rename, name, title, meant, size="compact-sm"
                )
                for meant in guesses
            ]
            problem = f"In {name}, the values under {title} aren't read as {' or '.join(guesses)}."
            banners.append(_offer(problem, buttons))
    return banners[:MOST_OFFERS]


@action
def _settle(tab: Tab, name: str, title: str, argument: str, answer: Any) -> None:
    told = toolkit.Notation(**{argument: answer})
    tab.propose(
        f"Read {name} with {fields.as_field(argument, answer)}",
        lambda draft: place.checked(draft, name).settled(title, told),
    )


def questions(table: toolkit.DraftTable) -> list[Any]:
    """A banner for the first cell of the `table` that nothing settles, with a button each way."""
    is_sound = table.name in twin.TABLES and not table.draft.faults
    if is_sound or not table.doubts:
        return []
    doubt = table.doubts[0]
    argument = "day_first" if doubt.is_date else "decimal"
    buttons = [
        forms.button(label, _settle, table.name, doubt.column, *choice, size="compact-sm")
        for choice, label in fields.CHOICES.items()
        if choice[0] == argument
    ]
    question = "Which comes first?" if doubt.is_date else "What is the decimal mark?"
    problem = f"Under {doubt.column}, “{doubt.text}” could be read two ways. {question}"
    return [_offer(problem, buttons)]
