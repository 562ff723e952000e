"""Serves the dashboard."""

import logging
import os
import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlencode

import waitress

import twin
from dashboard.app import create_app
from dashboard.pages import PAGES
from dashboard.workspace import Workspace

USUAL_PORT = 8050


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None:
            return _listen(host, 0)
        raise twin.InputError(
            f"The dashboard can't listen on {host}, port {port} ({error})."
        ) from error


def _warm_up(workspace: Workspace) -> None:
    """While the browser starts. A page that fails will say so when it is asked for."""
    with suppress(Exception):
        PAGES["/"].layout(workspace)


def serve(
    path: str | os.PathLike[str] = ".",
    port: int | None = None,
    host: str = "127.0.0.1",
    token: str = "",
    ready: Callable[[str], object] = print,
) -> None:
    """Serves until Ctrl-C. `ready` is given the address. By default the port is 8050, or any free one."""
    with closing(Workspace(Path(path))) as workspace:
        flask = create_app(workspace, host, token).server
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        with _listen(host, port) as listener:
            limit = flask.config["MAX_CONTENT_LENGTH"]
            server = waitress.create_server(
                flask, sockets=[listener], threads=8, max_request_body_size=limit
            )
            name = (
                socket.gethostname()
                if host in ("0.0.0.0", "::")
                else f"[{host}]"
                if ":" in host
                else host
            )
            threading.Thread(target=_warm_up, args=(workspace,), daemon=True).start()
            query = f"?{urlencode({'token': token})}" if token else ""
            ready(f"http://{name}:{listener.getsockname()[1]}/{query}")
            server.run()
