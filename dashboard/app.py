"""The Dash application: a shell around the pages."""

import logging
from pathlib import Path
from typing import Any

import dash
import dash_mantine_components as dmc
import flask
from dash import Dash, Input, Output, dcc, html

import twin
from dashboard.downloads import add_downloads
from dashboard.fields import as_field
from dashboard.guard import guard
from dashboard.pages import PAGES, parts, sources, status
from dashboard.workspace import MAX_UPLOAD, Workspace
from twin import toolkit

MOST_LINES = 6
_BLUES = [
    "#e4f1fa",
    "#cde4f4",
    "#9fcbea",
    "#6cb0df",
    "#4499d5",
    "#1f86c7",
    "#0072b2",
    "#00639c",
    "#005587",
    "#004770",
]
_THEME = {
    "fontFamily": "Inter, system-ui, sans-serif",
    "colors": {"blue": _BLUES},
    "defaultRadius": 6,
}


def _shell() -> Any:
    top = html.Div(
        [html.Span("chaintwin", className="brand"), *status.saving()], className="top-row"
    )
    return dmc.MantineProvider(
        [
            dcc.Location(id="location", refresh=False),
            dcc.Store(id="version"),
            dcc.ConfirmDialog(id="sure", message="Discard everything that hasn't been saved?"),
            dmc.NotificationContainer(id="notices", position="bottom-right"),
            html.Header([top, html.Nav(id="links"), status.task_bar()], className="top"),
            html.Main(id="page", className="page"),
        ],
        theme=_THEME,
        forceColorScheme="light",
    )


def _explain(error: Exception) -> str:
    if isinstance(error, twin.InputError | OSError):
        return "\n".join(str(error).splitlines()[:MOST_LINES])
    logging.getLogger("twin").exception("A page failed", exc_info=error)
    return "Something went wrong in chaintwin. The terminal that started it has the details."


def _links(path: str) -> list[Any]:
    return [
        dcc.Link(page.TITLE, href=href, className="here" if href == path else "")
        for href, page in PAGES.items()
    ]


def _content(workspace: Workspace, path: str) -> list[Any]:
    if path not in PAGES:
        return [parts.empty("There is no such page.", "Choose one above.")]
    try:
        return PAGES[path].layout(workspace)
    except Exception as error:
        return [parts.empty("This page can't be shown.", _explain(error))]


def _name_options_as_fields(server: flask.Flask) -> None:
    answer = server.wsgi_app

    def with_fields(environ: Any, start_response: Any) -> Any:
        with toolkit.spelling_options(as_field):
            return answer(environ, start_response)

    vars(server)["wsgi_app"] = with_fields


def create_app(workspace: Workspace, host: str = "127.0.0.1", token: str = "") -> Dash:
    """The pages of a workspace, guarded for a server that listens on `host`."""
    # Mantine 3 shows a blank page on Dash's default React.
    dash._dash_renderer._set_react_version("19.2.4")
    app = Dash(
        __name__,
        title="chaintwin",
        update_title=None,
        url_base_pathname="/",
        assets_folder=str(Path(__file__).with_name("assets")),
        suppress_callback_exceptions=True,
        enable_mcp=False,
        on_error=lambda error: parts.notify(_explain(error), is_fault=True),
    )
    app.layout = _shell()

    @app.callback(
        Output("page", "children"),
        Output("links", "children"),
        Input("location", "pathname"),
        Input("version", "data"),
    )
    def draw(path: str, _version: int | None) -> tuple[list[Any], list[Any]]:
        content = _content(workspace, path)
        status.update(workspace)
        return content, _links(path)

    status.connect(app, workspace)
    sources.connect(app, workspace)
    for page in PAGES.values():
        page.connect(app, workspace)
    add_downloads(app.server, workspace)
    # Base 64 takes a third more.
    app.server.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD * 3 // 2
    _name_options_as_fields(app.server)
    guard(app.server, host, token, app.csp_hashes())
    return app
