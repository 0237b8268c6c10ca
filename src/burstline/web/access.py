"""Who may ask the server, and the headers that every answer carries."""

import base64
import hmac
import ipaddress
import os
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from burstline.errors import BurstlineError

_SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d*)?")
_HEADERS = {
    "Cache-Control": "no-store",  # a deleted post must not linger in a cache
    "Content-Security-Policy": "default-src 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def is_loopback(host: str) -> bool:
    """Judged without a look-up, since anyone can point a name of theirs at this computer."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def token_for(host: str) -> str | None:
    """The token that a server on this address asks for. Only loopback can do without."""
    token = os.environ.get("BURSTLINE_TOKEN", "").strip()
    cure = f"Set BURSTLINE_TOKEN to a secret of {_SHORTEST_TOKEN} characters or more."
    if not token and not is_loopback(host):
        raise BurstlineError(f"--host {host!r} would let other computers read the posts. {cure}")
    if token and len(token) < _SHORTEST_TOKEN:
        raise BurstlineError(f"The token is short enough to guess. {cure}")
    return token or None


class Guard:
    """With a token, every request must bring it. Without, it must be addressed to loopback."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(Headers(scope=scope)) or self._app)(scope, receive, with_headers)

    def _refusal(self, headers: Headers) -> Response | None:
        if self._token:
            if hmac.compare_digest(_offered(headers.get("authorization", "")), os.fsencode(self._token)):
                return None
            error = "This server needs its token. Give it as the password, or as a bearer token."
            challenge = {"WWW-Authenticate": 'Basic realm="Burstline", charset="UTF-8"'}
            return JSONResponse({"error": error}, 401, challenge)
        host = _HOST.fullmatch(headers.get("host", ""))
        if host and is_loopback(host[1] or host[2]):
            return None
        error = "This server answers only as localhost. To use another name, set BURSTLINE_TOKEN."
        return JSONResponse({"error": error}, 403)


def _offered(authorization: str) -> bytes:
    """A bearer token, or the password that a browser asked its user for."""
    scheme, _, value = authorization.encode("latin-1").partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return base64.b64decode(value).partition(b":")[2]
        except ValueError:
            return b""
    return value.strip() if scheme.lower() == b"bearer" else b""
