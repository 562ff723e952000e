"""The model's tables, histories and scenarios.yaml, to edit, with their faults."""

from collections.abc import Callable
from typing import Any

from dash import html

from dashboard.frame import Tab, panel
from dashboard.pages import mending, opening
from dashboard.pages.model import columns, faults, grid, histories, pasting, place, tables, text

TITLE = "Model"
_TOOLS: dict[str, Callable[..., Any]] = {columns.TOOL: columns.form, pasting.TOOL: pasting.form}


@panel
def _content(tab: Tab) -> list[Any]:
    """All that stands over the grid, or in its place."""
    name = place.name(tab)
    if name == place.SCENARIOS:
        return text.editor(tab)
    if name == place.NEW_HISTORY:
        return histories.form(tab)
    tool = _TOOLS.get(tab.get(place.TOOL))
    form = [tool(tab, name)] if tool else []
    return [grid.title(tab, name), grid.toolbar(tab, name), *form]


def layout(tab: Tab) -> list[Any]:
    """The state of the model, the ways to open another, and one table of it."""
    sheet = html.Div([_content(tab), grid.blank(), grid.rows(tab)], className="view sheet")
    return [
        faults.summary(tab),
        mending.repairs(tab),
        columns.offers(tab),
        opening.opener(tab),
        html.Div([tables.menu(tab), sheet], className="editor"),
        faults.listing(tab),
    ]
