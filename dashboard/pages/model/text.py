"""scenarios.yaml as text. assets/grid.js fills its field, and hands it back when that is left."""

from typing import Any

from dash import dcc, html

from dashboard import downloads
from dashboard.frame import Tab, action, panel
from dashboard.pages import forms, parts
from dashboard.pages.model import place
from dashboard.workspace import MODEL
from twin import toolkit

_LABEL = f"Edit {place.SCENARIOS}"


def _as_in_field(draft: toolkit.Draft) -> str:
    """A browser's field drops the carriage returns."""
    return draft.scenarios.replace("\r\n", "\n")


@action
def _take(tab: Tab, before: str, text: str) -> None:
    """`before` is what the field held until the user typed."""

    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        is_for_windows = "\r\n" in draft.scenarios
        return draft.with_scenarios(text.replace("\n", "\r\n") if is_for_windows else text)

    with tab.workspace.lock:
        if _as_in_field(tab.draft) == before:
            tab.apply(_LABEL, edit)
        else:
            note = f"{place.SCENARIOS} has changed meanwhile. Your text would take its place."
            tab.propose(_LABEL, edit, [note])


@action(is_slow=True)
def _check(tab: Tab) -> None:
    tab.model().check_scenarios()
    tab.say("The scenarios have no faults.")


@panel
def _source(tab: Tab) -> list[Any]:
    """What the field is to show, and the line that the address names."""
    # Before the draft, so that the text is no older than this says.
    revisions = {MODEL: tab.workspace.revision(MODEL)}
    content = {
        "revisions": revisions,
        "text": _as_in_field(tab.draft),
        "line": tab.get(place.ROW),
        "action": _take.name,
    }
    return [dcc.Store(id="yaml-text", data=content)]


def editor(tab: Tab) -> list[Any]:
    """The field doesn't follow the model, so that no drawing wipes what is being typed."""
    field = html.Textarea(
        id="yaml",
        placeholder="scenarios:\n  strike:\n    edits: ...",
        rows=24,
        spellCheck="false",
        **{"aria-label": place.SCENARIOS},
    )
    return [
        parts.view_top(place.SCENARIOS, downloads.link("scenarios")),
        html.H3("The scenarios and levers, as text. An edit counts once you leave the field."),
        field,
        _source(tab),
        parts.controls(
            forms.button("Check every scenario", _check, variant="light"),
            forms.link_button("Build one in a form", "/scenarios", variant="default"),
        ),
    ]
