"""The dialog that shows what a change would do to the model, and applies it."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html

import twin
from dashboard import words
from dashboard.frame import PREVIEW, Tab, action, explain, panel
from dashboard.pages import forms, parts
from dashboard.views import changes
from dashboard.workspace import OpenModel, Proposal

MOST_FAULTS = 5
MOST_UNFOLDED = 3
"""More changed tables than this, or more warnings, wait for a click."""


@action
def _apply(tab: Tab, key: str, revision: int) -> None:
    with tab.workspace.lock:
        if tab.editor.revision != revision:
            raise twin.InputError("The model has changed meanwhile. Look at the preview again.")
        proposal = tab.workspace.proposals.get(key)
        if proposal is None:
            tab.go({PREVIEW: None})
            raise twin.InputError("That change is too old. Ask for it again.")
        tab.accept(proposal)
        tab.workspace.proposals.take(key)


@action
def _cancel(tab: Tab, key: str) -> None:
    tab.workspace.proposals.take(key)
    tab.go({PREVIEW: None})


def _first_of(faults: Sequence[twin.Fault]) -> Any:
    lines = [html.Li(str(fault)) for fault in faults[:MOST_FAULTS]]
    if len(faults) > MOST_FAULTS:
        lines.append(html.Li(f"And {len(faults) - MOST_FAULTS:,} more."))
    return html.Ul(lines)


def _soundness(before: OpenModel, after: OpenModel) -> list[Any]:
    """The faults and warnings that come, and whether the last fault goes."""
    content = []
    if faults := changes.new_faults(before.draft.faults, after.draft.faults):
        title = f"{words.count(len(faults), 'new fault')}. The model can't run until it has none."
        content.append(html.Div([html.B(title), _first_of(faults)], className="banner new-faults"))
    if before.draft.faults and not after.draft.faults:
        content.append(html.P("The model then has no faults."))
    if warnings := changes.new_faults(before.draft.warnings, after.draft.warnings):
        summary = html.Summary(html.B(f"{words.count(len(warnings), 'new warning')}."))
        is_short = len(warnings) <= MOST_UNFOLDED
        folded = html.Details([summary, _first_of(warnings)], open=is_short, className="banner")
        content.append(folded)
    return content


def _change(tab: Tab, change: changes.Change, is_unfolded: bool, asked: str) -> Any:
    summary = [html.B(f"{change.subject}: "), change.summary]
    if not change.views:
        return html.P(summary, className="change")
    content = [html.Summary(summary), parts.views(tab, change.views, asked=asked)]
    return html.Details(content, open=is_unfolded, className="change")


def _differences(tab: Tab, label: str, before: OpenModel, after: OpenModel) -> list[Any]:
    found = changes.changes(before.draft, after.draft)
    if not found:
        return [html.P("No table or scenario would change.")]
    asked = f"Change of {before.title}: {label}."
    shown = [_change(tab, change, len(found) <= MOST_UNFOLDED, asked) for change in found]
    return _soundness(before, after) + shown


def _are_related(one: OpenModel, other: OpenModel) -> bool:
    """Whether they share most of their sites, so that comparing their rows tells something."""
    sites, others = (set(each.draft.table("sites")["site"]) for each in (one, other))
    return 2 * len(sites & others) > len(sites | others)


def _replacement(tab: Tab, label: str, before: OpenModel, after: OpenModel) -> list[Any]:
    content = []
    if before.is_unsaved:
        loss = f"{before.title} isn't saved, and would be closed. To keep it, cancel and save it."
        content.append(parts.banner(loss))
    if before.is_open and before.title != after.title:
        content.append(html.P(f"{after.title} takes the place of {before.title}."))
    if _are_related(before, after):
        return content + _differences(tab, label, before, after)
    return [*content, *_soundness(OpenModel(), after), html.P(changes.contents(after.draft))]


def _effects(tab: Tab, proposal: Proposal, before: OpenModel, after: OpenModel) -> list[Any]:
    describe = _replacement if proposal.is_opening else _differences
    return [*map(html.P, proposal.notes), *describe(tab, proposal.label, before, after)]


@panel
def dialog(tab: Tab) -> list[Any]:
    """Nothing, unless the address names a change that waits."""
    key = tab.get(PREVIEW)
    proposal = tab.workspace.proposals.get(key)
    if proposal is None:
        return []
    with tab.workspace.lock:
        revision = tab.editor.revision
        before = tab.editor.opened
    buttons = [forms.button("Cancel", _cancel, key, variant="default", id="cancel-preview")]
    try:
        content = _effects(tab, proposal, before, proposal.outcome(before))
    except Exception as error:
        # The dialog must stay, for its Cancel.
        content = [parts.banner(f"This change can't be made now. {explain(error)}")]
    else:
        buttons.append(forms.button("Apply", _apply, key, revision))
    effects = html.Div(content, className="effects", tabIndex=0, **{"data-autofocus": True})
    foot = parts.controls(parts.hint("Undo takes it back."), parts.gap(), *buttons)
    modal = dmc.Modal(
        [effects, foot],
        title=proposal.label,
        opened=True,
        withCloseButton=False,
        closeOnEscape=False,
        closeOnClickOutside=False,
        size=860,
        xOffset=8,
        className="preview",
    )
    return [modal]
