"""Bounds the memory that clients can tie up, by sending slowly or by never reading."""

import asyncio
from threading import Lock

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from hexlos.protocol import limits
from hexlos.protocol.refusals import Refusal

PART_BYTES = 1 << 16
"""An answer goes out in parts of this size. One no larger is never refused."""


class Allowance:
    """The bytes of the bodies and answers that are in memory, for all clients together."""

    def __init__(self) -> None:
        self._held: dict[object, int] = {}
        self._lock = Lock()

    def hold(self, request: object, size: int) -> None:
        """Raises Refusal if there is no room. A request that is alone may be of any size."""
        if size <= PART_BYTES:
            return
        with self._lock:
            others = sum(self._held.values()) - self._held.get(request, 0)
            if others and others + size > limits.HELD_BYTES:
                raise Refusal("busy", "too many large answers wait to be read; try again shortly")
            self._held[request] = size

    def release(self, request: object) -> None:
        with self._lock:
            self._held.pop(request, None)


async def send_in_parts(response: Response, scope: Scope, receive: Receive, send: Send) -> None:
    """Returns once the client has taken it all, or has gone. In one piece, it would be copied into
    the connection's buffer, and stay there uncounted."""
    body = response.body
    if len(body) <= PART_BYTES:
        return await response(scope, receive, send)
    status, headers = response.status_code, response.raw_headers
    await send({"type": "http.response.start", "status": status, "headers": headers})
    for start in range(0, len(body), PART_BYTES):
        part = bytes(body[start : start + PART_BYTES])
        await send({"type": "http.response.body", "body": part, "more_body": True})
        await asyncio.sleep(0)  # or a lost connection goes unnoticed, and each part logs a warning
    await send({"type": "http.response.body"})
