"""The HTTP routes: the API under /api, and the viewer's files."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from hexlos.errors import HexlosError
from hexlos.protocol import limits
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.messages import Reply, parse, refuse, reply_to
from hexlos.protocol.ops import OPS, QUERIES
from hexlos.protocol.refusals import Refusal, bad_request
from hexlos.server.allowance import Allowance, send_in_parts
from hexlos.server.effort import Effort, effort_of
from hexlos.server.guard import Guard, as_response
from hexlos.server.lanes import Lane
from hexlos.server.latest import Build
from hexlos.server.pages import viewer_routes
from hexlos.viewer.facts import map_facts

FINGERPRINT_HEADER, CHECKSUM_HEADER = "Hexlos-Fingerprint", "Hexlos-Checksum"

_VIEWERS_MAP = "/viewer/map"
_EVERY_PAIR = ("exposure", "commanding")
_SMALL_BODY = 1 << 12
_TEXT_PARAMETERS = ("from", "to", "hex", "within", "tag")


def make_app(
    latest: Callable[[], Build],
    routes: Sequence[Route],
    *,
    origins: Collection[str],
    loopback: bool,
    stopping: Callable[[], bool],
) -> Starlette:
    """`routes` come before the usual ones. Slow queries give up once `stopping` is true."""
    api = _Api(latest, stopping)
    app = Starlette(
        routes=[
            *routes,
            *(Route(f"/api/{op}", api, methods=["GET"]) for op in OPS),
            Route("/api/query", api, methods=["POST"]),
            Route(_VIEWERS_MAP, api, methods=["GET"]),
            *viewer_routes(),
        ],
        exception_handlers={HexlosError: _refused, HTTPException: _refused},
    )
    app.router.redirect_slashes = False
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=list(origins),
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=[FINGERPRINT_HEADER, CHECKSUM_HEADER],
        )
    app.add_middleware(Guard, origins=origins, loopback=loopback)  # the last added runs first
    return app


class _Api:
    """The routes that answer from the map. Bodies and answers count against the allowance."""

    def __init__(self, latest: Callable[[], Build], stopping: Callable[[], bool]) -> None:
        self._latest, self._allowance = latest, Allowance()
        self._short = Lane("short requests", limits.SHORT_REQUESTS, stopping)
        self._long = Lane("long requests", limits.LONG_REQUESTS, stopping)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        hold = partial(self._allowance.hold, id(request))
        try:
            response = await self._respond(request, hold)
            hold(len(response.body))
            await send_in_parts(response, scope, receive, send)
        finally:
            self._allowance.release(id(request))

    async def _respond(self, request: Request, hold: Callable[[int], None]) -> Response:
        path = request.scope["path"]
        if request.method == "POST":  # a large body stays bytes, to be parsed in its turn
            body = await read_body(request, hold)
            message = parse(body) if len(body) <= _SMALL_BODY else body
        else:
            message = {**_as_fields(request.query_params), "op": path.rpartition("/")[2]}
        los, checksum, in_full = self._latest()

        def work(deadline: Deadline) -> Reply:
            if path == _VIEWERS_MAP:
                return map_facts(los, deadline)
            parsed = parse(message) if isinstance(message, bytes) else message
            if in_full and isinstance(parsed, dict) and parsed.get("op") in _EVERY_PAIR:
                return reply_to(in_full(deadline), parsed, deadline)
            return reply_to(los, parsed, deadline)

        if (effort := effort_of(message, los)) is Effort.PLAIN:
            reply = work(Deadline())
        else:
            lane = self._long if effort is Effort.LONG else self._short
            threaded = effort is not Effort.BRIEF
            reply = await lane.answer(work, request.receive, hold, threaded=threaded)
        response = as_response(reply)
        response.headers[FINGERPRINT_HEADER] = los.fingerprint
        response.headers[CHECKSUM_HEADER] = checksum
        return response


async def read_body(request: Request, hold: Callable[[int], None] = lambda _: None) -> bytes:
    """`hold` is told how many bytes have come, and may raise a Refusal."""
    body = bytearray()
    try:
        async with asyncio.timeout(limits.UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                hold(len(body))
                if len(body) > limits.REQUEST_BYTES:
                    break  # enough for `parse` to refuse
    except ClientDisconnect:
        raise bad_request("the body was cut short") from None
    except TimeoutError:
        raise Refusal("stalled", f"the body took over {limits.UPLOAD_SECONDS} s to come") from None
    return bytes(body)


def _as_fields(parameters: QueryParams) -> dict[str, Any]:
    """Labels and the tag are text, the rest is JSON, and a repeated name makes a list."""
    lists: dict[str, list[Any]] = {}
    for name, text in parameters.multi_items():
        value = text
        if name not in _TEXT_PARAMETERS:
            with suppress(Refusal):  # left as text, it gets a message that names the field
                value = parse(text.encode())
        lists.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, HexlosError):
        return as_response(refuse(error))
    assert isinstance(error, HTTPException)
    routes = f"use POST /api/query, or GET /api/ and one of {', '.join(QUERIES)}"
    if error.status_code == 405:
        refusal = Refusal("bad-method", f"this path does not take that method; {routes}")
    else:
        refusal = Refusal("not-found", f"there is no such path; {routes}")
    response = as_response(refuse(refusal))
    response.headers.update(error.headers or {})
    return response
