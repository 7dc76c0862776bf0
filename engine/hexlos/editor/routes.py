"""The editor's page, and the requests that only that page may make."""

import asyncio
import hashlib
import secrets
from importlib.resources import files
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from hexlos import viewer
from hexlos.checks import choice
from hexlos.editor.actions import ACTIONS, state_of
from hexlos.editor.downloads import ENDINGS, made
from hexlos.editor.draft import Draft
from hexlos.errors import MapError
from hexlos.protocol.messages import parse
from hexlos.protocol.refusals import Refusal, bad_request
from hexlos.server.app import read_body
from hexlos.server.pages import file_route, folder_routes

KEY_HEADER = "Hexlos-Key"
_PAGE = files("hexlos.editor") / "page"


class Editor:
    def __init__(self, draft: Draft, scan: bytes | None) -> None:
        self.key = secrets.token_urlsafe(24)
        """It is in the address that is opened, and nowhere else."""
        self._draft, self._scan, self._turn = draft, scan, asyncio.Lock()
        self._scan_name = scan and hashlib.sha256(scan).hexdigest()

    def routes(self) -> list[Route]:
        page = (viewer.PAGE / "index.html").read_text("utf-8")
        panel = (_PAGE / "panel.html").read_text("utf-8")
        page = page.replace("viewer/main.js", "editor/main.js")
        return [
            file_route("/", page.replace("</aside>", f"{panel}</aside>").encode()),
            *folder_routes("editor", _PAGE),
            Route("/edit", self._edit, methods=["POST"]),
            Route("/edit/download", self._download, methods=["POST"]),
            Route("/edit/scan", self._send_scan),
        ]

    async def _edit(self, request: Request) -> Response:
        sent = await self._read(request)
        async with self._turn:
            return JSONResponse(await run_in_threadpool(self._act, sent))

    def _act(self, sent: dict[str, Any]) -> dict[str, Any]:
        ACTIONS[choice(sent.get("action"), "action", ACTIONS, bad_request)](self._draft, sent)
        return state_of(self._draft, sent.get("terrain")) | {"scan": self._scan_name}

    async def _download(self, request: Request) -> Response:
        sent, draft = await self._read(request), self._draft
        kind = choice(sent.get("kind"), "kind", ("map", "set_aside", *ENDINGS), bad_request)
        async with self._turn:
            step, set_aside = draft.history.now, next(reversed(draft.set_aside), None)
        if kind in ENDINGS:  # out of turn, so that painting goes on during a build
            data = await run_in_threadpool(made, kind, step.map, draft.file.path.stem, sent)
        elif (text := step.text if kind == "map" else set_aside) is None:
            raise Refusal("not-found", "no work has been set aside")
        else:
            try:
                data = draft.file.bytes_for(text)
            except MapError:  # the file has been saved in a narrower encoding since
                data = text.encode()
        return Response(data, media_type="application/octet-stream")

    async def _send_scan(self, request: Request) -> Response:
        self._require_key(request)
        if self._scan is None:
            raise Refusal("not-found", "there is no scan; start the editor with --underlay")
        return Response(self._scan, media_type="image/jpeg")

    async def _read(self, request: Request) -> dict[str, Any]:
        self._require_key(request)
        sent = await run_in_threadpool(parse, await read_body(request))
        if not isinstance(sent, dict):
            raise bad_request('an edit must be an object such as {"action": "undo"}')
        return sent

    def _require_key(self, request: Request) -> None:
        key = request.headers.get(KEY_HEADER, "")
        if not secrets.compare_digest(key.encode(), self.key.encode()):
            raise Refusal(
                "read-only", "only the address that `hexlos edit` last printed can edit the map"
            )
