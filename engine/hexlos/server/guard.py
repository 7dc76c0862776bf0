"""Keeps other web sites from using the server through a visitor's browser."""

import ipaddress
import re
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from hexlos.protocol.messages import Reply, refuse
from hexlos.protocol.refusals import STATUSES, Refusal

_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::[0-9]+)?")
_HEADERS_BY_CODE: dict[str | None, dict[str, str]] = {
    "busy": {"Retry-After": "1"},
    "stalled": {"Connection": "close"},
}


def as_response(reply: Reply) -> Response:
    status = STATUSES[reply.code] if reply.code else 200
    headers = {"X-Content-Type-Options": "nosniff", **_HEADERS_BY_CODE.get(reply.code, {})}
    return Response(reply.body, status, headers, "application/json")


class Guard:
    """Refuses a foreign Origin and, on loopback, a foreign Host: the mark of DNS rebinding.

    Starlette's own middleware answers in plain text, and still runs a foreign page's request.
    """

    def __init__(self, app: ASGIApp, origins: Collection[str], loopback: bool) -> None:
        self._app, self._origins, self._loopback = app, origins, loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        app = as_response(refuse(refusal)) if refusal else self._app
        await app(scope, receive, send)

    def _refusal(self, headers: Headers) -> Refusal | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if self._loopback and not _is_loopback(host):
            return Refusal(
                "bad-host",
                f"the Host is {host[:80]!r}; use localhost or a loopback address, "
                "or start the server with --host",
            )
        own = (None, f"http://{host}", f"https://{host}")
        if origin in own or origin in self._origins or "*" in self._origins:
            return None
        return Refusal("bad-origin", f"to allow {origin!r:.80}, start the server with --cors")


def _is_loopback(host: str) -> bool:
    parts = _HOST.fullmatch(host)
    name = (parts["ipv6"] or parts["name"]) if parts else ""
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
