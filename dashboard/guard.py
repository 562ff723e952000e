"""Keeps other sites' pages, and other machines without the token, away from the server."""

import hmac
import ipaddress
import mimetypes
import socket
from urllib.parse import urlsplit

import flask
from werkzeug.wrappers import Response

import twin
from twin import toolkit

SHORTEST_TOKEN = 16
_COOKIE = "chaintwin-token"
_CONTENT_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'; "
    "script-src 'self'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_STRICT_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}
"""Under nosniff, a browser refuses a script or a style that is served as anything else."""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach it."""
    address = _address(host)
    return host == "localhost" or (address is not None and address.is_loopback)


def guard(server: flask.Flask, host: str, token: str, script_hashes: list[str]) -> None:
    """Has the server check each request, and send the headers that confine its pages.

    Args:
        server: The application.
        host: The address that it listens on.
        token: A secret that visitors must give, or blank.
        script_hashes: Those of the inline scripts that may run.

    Raises:
        InputError: If other machines could reach it without a token, or the token is too short.
    """
    _check_token(host, token)
    # Python takes its types from the Windows registry, where some programs enter scripts as text.
    for suffix, media_type in _STRICT_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    own_names = _own_names(host)
    policy = " ".join([_CONTENT_POLICY, *script_hashes])

    @server.before_request
    def check() -> Response | None:
        request = flask.request
        if not _names_this_server(request, own_names) or _is_from_another_site(request):
            return _refusal(403, "This request names another host, or comes from another site.")
        return _ask_for_token(request, token) if token else None

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers["Content-Security-Policy"] = policy
        return response


def _check_token(host: str, token: str) -> None:
    if not token and not is_loopback(host):
        raise twin.InputError(
            f"Other machines could reach {host}. Give a secret with {toolkit.option('token')}."
        )
    if token and len(token) < SHORTEST_TOKEN:
        raise twin.InputError(f"The token is too short. Give {SHORTEST_TOKEN} characters or more.")


def _own_names(host: str) -> set[str]:
    """What other machines may call the server. None, if they can't reach it."""
    if is_loopback(host):
        return set()
    machine = socket.gethostname()
    return {name.lower() for name in (host, machine, f"{machine}.local", socket.getfqdn())}


def _names_this_server(request: flask.Request, own_names: set[str]) -> bool:
    """Whether its Host is ours, and its Origin, if it has one, is the same."""
    host = request.headers.get("Host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
        origin = urlsplit(request.headers.get("Origin", f"//{host}"))
    except ValueError:
        return False
    if "@" in host or origin.netloc != host:
        return False
    if is_loopback(name):
        return True
    # Another site can point its own name at this machine, but not a bare address.
    return bool(own_names) and (name in own_names or _address(name) is not None)


def _is_from_another_site(request: flask.Request) -> bool:
    """Following a link from one is allowed."""
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return is_foreign and not is_link


def _ask_for_token(request: flask.Request, token: str) -> Response | None:
    """Trades a token in the address for a cookie, and refuses a request that has neither."""
    if _matches(request.args.get("token", ""), token):
        response = flask.redirect("/")
        response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax")
        return response
    if _matches(request.cookies.get(_COOKIE, ""), token):
        return None
    return _refusal(401, "Open the address that the dashboard printed, with its ?token=.")


def _matches(given: str, token: str) -> bool:
    return hmac.compare_digest(given.encode(), token.encode())


def _refusal(status: int, text: str) -> Response:
    return Response(text, status, mimetype="text/plain")
