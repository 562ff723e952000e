"""The dialog that shows what a change would do to the model, and applies it."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

import twin
from dashboard.frame import PREVIEW, Tab, action, panel
from dashboard.pages import forms, parts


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


@panel
def dialog(tab: Tab) -> list[Any]:
    """Nothing, unless the address names a change that waits."""
    key = tab.get(PREVIEW)
    proposal = tab.workspace.proposals.get(key)
    if proposal is None:
        return []
    buttons = parts.controls(
        parts.gap(),
        forms.button("Cancel", _cancel, key, variant="default"),
        forms.button("Apply", _apply, key, tab.editor.revision),
    )
    content = [*map(html.P, proposal.notes), buttons]
    return [dmc.Modal(content, title=proposal.label, opened=True, withCloseButton=False, size="xl")]
