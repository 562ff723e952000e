"""scenarios.yaml as text. assets/grid.js hands it back when its field is left."""

import hashlib
from typing import Any

import dash_mantine_components as dmc
from dash import html

from dashboard import downloads
from dashboard.frame import Tab, action, panel
from dashboard.pages import forms, parts
from dashboard.pages.model import place
from twin import toolkit

_LABEL = f"Edit {place.SCENARIOS}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@action
def _take(tab: Tab, before: str, text: str) -> None:
    """`before` is the digest of the text that the field was drawn with."""

    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        # A browser's field drops the carriage returns.
        is_for_windows = "\r\n" in draft.scenarios
        return draft.with_scenarios(text.replace("\n", "\r\n") if is_for_windows else text)

    with tab.workspace.lock:
        if _digest(tab.draft.scenarios) == before:
            tab.apply(_LABEL, edit)
        else:
            note = f"{place.SCENARIOS} has changed meanwhile. Your text would take its place."
            tab.propose(_LABEL, edit, [note])


@action(is_slow=True)
def _check(tab: Tab) -> None:
    tab.model().check_scenarios()
    tab.say("The scenarios have no faults.")


@panel
def editor(tab: Tab) -> list[Any]:
    """The text, at the line that the address names."""
    text = tab.draft.scenarios
    field = dmc.Textarea(
        id="yaml",
        value=text.replace("\r\n", "\n"),
        placeholder="scenarios:\n  strike:\n    edits: ...",
        autosize=True,
        minRows=16,
        maxRows=28,
        spellCheck=False,
        **{"aria-label": place.SCENARIOS},
    )
    about = {"data-take": _take.name, "data-before": _digest(text), "data-line": tab.get(place.ROW)}
    return [
        parts.view_top(place.SCENARIOS, downloads.link("scenarios")),
        html.H3("The scenarios and levers, as text. An edit counts once you leave the field."),
        html.Div(field, className="yaml", **about),
        parts.controls(
            forms.button("Check every scenario", _check, variant="light"),
            forms.link_button("Build one in a form", "/scenarios", variant="default"),
        ),
    ]
