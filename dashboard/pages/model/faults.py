"""The model's faults and warnings, each with a link to its cell."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from dash import html

import twin
from dashboard import words
from dashboard.frame import Tab, panel
from dashboard.pages import parts
from dashboard.pages.model import place
from twin import toolkit

MOST_LISTED = 50


def of(draft: toolkit.Draft) -> Iterator[tuple[str, twin.Fault]]:
    """Each fault and then each warning, with which of the two it is."""
    yield from (("fault", fault) for fault in draft.faults)
    yield from (("warning", warning) for warning in draft.warnings)


def _line(draft: toolkit.Draft, kind: str, fault: twin.Fault) -> Any:
    if fault.file not in place.names(draft):
        return html.P(str(fault), className=kind)
    href = place.link_to(fault.file, fault.row, fault.column)
    return html.P(parts.link(str(fault), href), className=kind)


def _state(title: str, draft: toolkit.Draft) -> str:
    if draft.faults:
        return f"{title} has {words.count(len(draft.faults), 'fault')} to mend."
    sizes = draft.model.sizes()
    nouns = ("site", "product", "stock", "lane", "line")
    listed = ", ".join(words.count(sizes[f"{noun}s"], noun) for noun in nouns)
    return f"{draft.model.name or title} has no faults: {listed}."


@panel
def summary(tab: Tab) -> list[Any]:
    """The model's state, and its first fault. More would move the grid about as one types."""
    editor = tab.editor
    if not editor.is_open:
        text = "A model is a workbook with a sheet for each table, or a file for each."
        return [parts.headline("Open a model."), parts.request(text)]
    draft = editor.draft
    lines = [_line(draft, *first) for first in islice(of(draft), 1)]
    others = len(draft.faults) + len(draft.warnings) - 1
    if others > 0:
        lines.append(html.A(f"{others:,} more under the table", href="#faults"))
    lines = lines or [html.P("Type in a cell, or paste from a spreadsheet. Undo takes it back.")]
    return [parts.headline(_state(editor.title, draft)), html.Div(lines, className="faults first")]


@panel
def listing(tab: Tab) -> list[Any]:
    """A box with them all, if the `summary` hasn't room."""
    draft = tab.draft
    count = len(draft.faults) + len(draft.warnings)
    if count < 2 or not tab.editor.is_open:
        return []
    lines = [_line(draft, kind, fault) for kind, fault in islice(of(draft), MOST_LISTED)]
    if count > MOST_LISTED:
        lines.append(html.P(f"And {count - MOST_LISTED:,} more, which are marked at their cells."))
    title = parts.eyebrow("Faults and warnings")
    return [html.Div([title, *lines], id="faults", className="view faults")]
