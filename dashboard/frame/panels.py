"""Parts of a page that are drawn again, each alone, when something that they read changes."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from dash import ALL, MATCH, ClientsideFunction, Dash, Input, Output, dcc, html

from dashboard.frame.address import Address
from dashboard.frame.drawing import Drawing
from dashboard.frame.messages import explain
from dashboard.frame.tab import Tab
from dashboard.workspace import Workspace

_PANELS: dict[str, "Panel"] = {}


class Panel:
    """A function from a tab, and any plain arguments, to a list of components."""

    def __init__(self, draw: Callable[..., Iterable[Any]]) -> None:
        self.name = f"{draw.__module__}.{draw.__qualname__}"
        self._draw = draw
        _PANELS[self.name] = self

    def __call__(self, tab: Tab, *arguments: object) -> Any:
        """The panel with its content. A page may hold it once for any `arguments`."""
        around = tab.drawing
        drawing = self._drawing(arguments, [*around.inside, around.panel])
        try:
            return _placed(drawing, self._content(tab, drawing))
        finally:
            tab.drawing = around

    def blank(self) -> Any:
        """Its place, which the browser fills as soon as it knows the address."""
        drawing = self._drawing([], [])
        drawing.path = ""
        return _placed(drawing, [_record(drawing)])

    def redrawn(self, tab: Tab, arguments: Iterable[object], inside: list[str]) -> list[Any]:
        """Its new content, for those `arguments`, where it lies `inside` those panels."""
        return self._content(tab, self._drawing(arguments, inside))

    def _drawing(self, arguments: Iterable[object], inside: list[str]) -> Drawing:
        listed = list(arguments)
        identity = hashlib.sha256(json.dumps([self.name, listed]).encode()).hexdigest()[:12]
        return Drawing(identity, self.name, listed, inside)

    def _content(self, tab: Tab, drawing: Drawing) -> list[Any]:
        tab.drawing = drawing
        try:
            content = list(self._draw(tab, *drawing.arguments))
        except Exception as error:
            drawing.fields.clear()
            content = [_failure(error)]
        return [_record(drawing), *content]


def panel(draw: Callable[..., Iterable[Any]]) -> Panel:
    """Makes a panel of the function `draw`."""
    return Panel(draw)


def _failure(error: Exception) -> Any:
    title = html.H1("This can't be shown.", className="headline")
    return html.Div([title, html.P(explain(error))], className="view empty")


def _record(drawing: Drawing) -> Any:
    return dcc.Store(id={"drawn": drawing.panel}, data=asdict(drawing))


def _placed(drawing: Drawing, content: list[Any]) -> Any:
    order = dcc.Store(id={"panel": drawing.panel, "part": "due"})
    body = html.Div(content, id={"panel": drawing.panel, "part": "body"}, className="panel")
    return html.Div([order, body], className="panel")


def add_panels(app: Dash, workspace: Workspace) -> None:
    """Adds to the `app` the callbacks that keep fields, the address and panels in step."""
    app.clientside_callback(
        ClientsideFunction("frame", "observe"),
        # It writes nothing there, but only a callback with an output hears of new components.
        Output("menu", "title"),
        Input({"drawn": ALL}, "data"),
        Input({"field": ALL}, "value"),
    )
    app.clientside_callback(
        ClientsideFunction("frame", "pick"),
        Input({"picks": ALL}, "clickData"),
        prevent_initial_call=True,
    )

    @app.callback(
        Output({"panel": MATCH, "part": "body"}, "children"),
        Input({"panel": MATCH, "part": "due"}, "data"),
        prevent_initial_call=True,
    )
    def redraw(due: dict[str, Any]) -> list[Any]:
        tab = Tab(workspace, Address.parse(due["href"]))
        return _PANELS[due["name"]].redrawn(tab, due["arguments"], due["inside"])
