"""The box between the toolbar and the grid, which holds one form at a time."""

from typing import Any

from dash import html

from dashboard.frame import Tab, action
from dashboard.pages import forms, parts
from dashboard.pages.model import place


@action
def close(tab: Tab) -> None:
    """Takes the form away, with what was typed in it. Its fields' keys start as its own does."""
    tab.go({key: None for key in tab.address.choices if key.startswith(place.TOOL)})


def box(text: str, *rows: Any) -> Any:
    """With a `text` over its `rows` of fields."""
    button = forms.button("Close", close, size="compact-xs", variant="subtle")
    return html.Div(
        [html.Div([parts.note(text), button], className="view-top"), *rows], className="tool"
    )
