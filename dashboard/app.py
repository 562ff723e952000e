"""The Dash application."""

from pathlib import Path
from typing import Any

import dash
import dash_mantine_components as dmc
import flask
from dash import Dash
from werkzeug.wrappers import Response

from dashboard import frame, shell
from dashboard.downloads import add_downloads
from dashboard.fields import as_field
from dashboard.frame.status import MAX_REQUEST
from dashboard.guard import guard
from dashboard.workspace import Workspace
from twin import toolkit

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


def _name_options_as_fields(server: flask.Flask) -> None:
    answer = server.wsgi_app

    def with_fields(environ: Any, start_response: Any) -> Any:
        with toolkit.spelling_options(as_field):
            return answer(environ, start_response)

    vars(server)["wsgi_app"] = with_fields


def _open_on_start_page(server: flask.Flask, workspace: Workspace) -> None:
    """While there is neither a model nor results to show."""

    @server.before_request
    def redirect() -> Response | None:
        if flask.request.path != "/" or workspace.editor.is_open or workspace.archive.runs():
            return None
        return flask.redirect("/start")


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
    )
    app.layout = dmc.MantineProvider(shell.layout(), theme=_THEME, forceColorScheme="light")
    frame.add_panels(app, workspace)
    frame.add_actions(app.server, workspace)
    add_downloads(app.server, workspace)
    app.server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST
    _name_options_as_fields(app.server)
    guard(app.server, host, token, app.csp_hashes())
    _open_on_start_page(app.server, workspace)
    return app
