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
from dashboard.frame import Tab
from dashboard.pages import PAGES
from dashboard.workspace import Workspace

USUAL_PORT = 8050
THREADS = 8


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


def _preload(workspace: Workspace) -> None:
    """Draws the first page while the browser starts. If that fails, it says so when asked for."""
    with suppress(Exception):
        PAGES["/"].layout(Tab(workspace))


def _address(host: str, port: int, token: str) -> str:
    """What a visitor opens."""
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    elif ":" in host:
        host = f"[{host}]"
    query = f"?{urlencode({'token': token})}" if token else ""
    return f"http://{host}:{port}/{query}"


def serve(
    path: str | os.PathLike[str] = ".",
    port: int | None = None,
    host: str = "127.0.0.1",
    token: str = "",
    ready: Callable[[str], object] = print,
) -> None:
    """Serves the dashboard until Ctrl-C.

    Args:
        path: A model's folder or workbook, results, or a folder that holds some of either.
            Nothing outside that folder is read.
        port: By default 8050, or any free one if that is taken.
        host: The address to listen on. Any that other machines can reach needs a `token`.
        token: A secret of 16 characters or more, which visitors must give.
        ready: Is given the address to open, once the server listens.

    Raises:
        InputError: If there is no such path, the token is missing or short, or the port is taken.
    """
    with closing(Workspace(Path(path))) as workspace:
        application = create_app(workspace, host, token).server
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        with _listen(host, port) as listener:
            server = waitress.create_server(
                application,
                sockets=[listener],
                threads=THREADS,
                max_request_body_size=application.config["MAX_CONTENT_LENGTH"],
            )
            threading.Thread(target=_preload, args=(workspace,), daemon=True).start()
            ready(_address(host, listener.getsockname()[1], token))
            server.run()
