"""Keeps other sites' pages, and other machines without the token, away from the server."""

import hmac
import ipaddress
import mimetypes
import socket
from urllib.parse import urlsplit

import flask
from werkzeug.wrappers import Response

import twin

SHORTEST_TOKEN = 16
_COOKIE = "chaintwin-token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'; script-src 'self'",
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
    return host == "localhost" or bool((address := _address(host)) and address.is_loopback)


def guard(server: flask.Flask, host: str, token: str, script_hashes: list[str]) -> None:
    if not token and not is_loopback(host):
        raise twin.InputError(
            f"Other machines could reach {host}. Give a secret with --token or TWIN_TOKEN."
        )
    if token and len(token) < SHORTEST_TOKEN:
        raise twin.InputError(f"The token is too short. Give {SHORTEST_TOKEN} characters or more.")

    # Python takes its types from the Windows registry, where some programs enter scripts as text/plain.
    for suffix, media_type in _STRICT_TYPES.items():
        mimetypes.add_type(media_type, suffix)

    names = (
        set()
        if is_loopback(host)
        else {host, (own := socket.gethostname()), f"{own}.local", socket.getfqdn()}
    )

    def is_ours(name: str) -> bool:
        """Another site can point its own name at this machine, but not a bare address."""
        elsewhere = name in map(str.lower, names) or _address(name) is not None
        return is_loopback(name) or (not is_loopback(host) and elsewhere)

    @server.before_request
    def check() -> Response | None:
        request, given = flask.request, flask.request.headers.get("Host", "")
        try:
            name, origin = (
                urlsplit(f"//{given}").hostname or "",
                urlsplit(request.headers.get("Origin", f"//{given}")),
            )
        except ValueError:
            name, origin = "", urlsplit("")
        is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        is_foreign = (
            request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not is_link
        )
        if "@" in given or not is_ours(name) or origin.netloc != given or is_foreign:
            return _refusal(403, "This request names another host, or comes from another site.")
        if token and _matches(request.args.get("token", ""), token):
            response = flask.redirect("/")
            response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax")
            return response
        if token and not _matches(request.cookies.get(_COOKIE, ""), token):
            return _refusal(401, "Open the address that the dashboard printed, with its ?token=.")
        return None

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers["Content-Security-Policy"] += "".join(f" {each}" for each in script_hashes)
        return response


def _matches(given: str, token: str) -> bool:
    return hmac.compare_digest(given.encode(), token.encode())


def _refusal(status: int, text: str) -> Response:
    return Response(text, status, mimetype="text/plain")
