"""The choice of a table: a list on a wide window, and a field on a narrow one."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from dash import html

import twin
from dashboard import words
from dashboard.frame import Tab, panel
from dashboard.pages import forms, parts
from dashboard.pages.model import place
from twin import toolkit


def _rows(draft: toolkit.Draft, name: str) -> int:
    return len(draft.sheets[name].cells) if name in draft.sheets else 0


def _option(draft: toolkit.Draft, name: str, faults: int) -> tuple[str, str]:
    counts = {"row": _rows(draft, name), "fault": faults}
    facts = [words.count(count, noun) for noun, count in counts.items() if count]
    return name, ", ".join([place.label(name), *facts])


@panel
def menu(tab: Tab) -> list[Any]:
    """Nothing, while no model is open."""
    if not tab.editor.is_open:
        return []
    draft = tab.draft
    shown = place.name(tab)
    faults = Counter(fault.file for fault in draft.faults)

    def links(names: Iterable[str]) -> Iterable[Any]:
        for name in names:
            content = [html.Span(place.label(name))]
            if rows := _rows(draft, name):
                content.append(html.Small(f"{rows:,}"))
            yield html.A(
                content,
                href=place.link_to(name),
                title=_option(draft, name, faults[name])[1],
                className="faulty" if faults[name] else "",
                **{"aria-current": "true" if name == shown else "false"},
            )

    listed = [
        *links([*twin.TABLES, place.SCENARIOS]),
        parts.eyebrow("Histories"),
        *links([*place.histories(draft), place.NEW_HISTORY]),
    ]
    options = [_option(draft, name, faults[name]) for name in place.names(draft)]
    field = forms.select(
        tab, place.TABLE, "Table", options, shown, None, place.OF_A_TABLE, searchable=False
    )
    return [html.Div(listed, className="view tables"), html.Div(field, className="table-field")]
