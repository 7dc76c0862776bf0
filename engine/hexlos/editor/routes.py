"""The editor's page, and the requests that only that page may make."""

import asyncio
import hashlib
import secrets
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from hexlos.checks import choice
from hexlos.editor.draft import Draft
from hexlos.editor.map_file import ChangedMeanwhile
from hexlos.protocol.messages import parse
from hexlos.protocol.refusals import Refusal, bad_request
from hexlos.server.app import read_body
from hexlos.server.pages import VIEWER, file_route, folder_routes
from hexlos.terrain import TERRAIN_HEIGHTS
from hexlos.terrain.names import HARMLESS

KEY_HEADER = "Hexlos-Key"
_PAGE = files("hexlos.editor") / "page"


class Editor:
    def __init__(self, draft: Draft, scan: bytes | None) -> None:
        self.key = secrets.token_urlsafe(24)
        """It is in the address that is opened, and nowhere else."""
        self._draft, self._scan, self._turn = draft, scan, asyncio.Lock()
        self._scan_name = scan and hashlib.sha256(scan).hexdigest()
        self._actions: dict[str, Callable[[dict[str, Any]], None]] = {
            "state": lambda _: None,
            "paint": lambda sent: draft.paint(
                *map(sent.get, ("stroke", "brush", "value", "hexes"))
            ),
            "undo": lambda _: draft.undo(),
            "redo": lambda _: draft.redo(),
            "save": lambda _: draft.save(),
            "merge": lambda _: draft.merge(),
        }

    def routes(self) -> list[Route]:
        page = (VIEWER / "index.html").read_text("utf-8")
        panel = (_PAGE / "panel.html").read_text("utf-8")
        page = page.replace("viewer/main.js", "editor/main.js").replace(
            "</aside>", f"{panel}</aside>"
        )
        return [
            file_route("/", page.encode()),
            *folder_routes("editor", _PAGE),
            Route("/edit", self._edit, methods=["POST"]),
            Route("/edit/scan", self._send_scan),
        ]

    async def _edit(self, request: Request) -> Response:
        self._require_key(request)
        body = await read_body(request)
        async with self._turn:
            return JSONResponse(await run_in_threadpool(self._act, body))

    async def _send_scan(self, request: Request) -> Response:
        self._require_key(request)
        if self._scan is None:
            raise Refusal("not-found", "there is no scan; start the editor with --underlay")
        return Response(self._scan, media_type="image/jpeg")

    def _require_key(self, request: Request) -> None:
        if not secrets.compare_digest(
            request.headers.get(KEY_HEADER, "").encode(), self.key.encode()
        ):
            raise Refusal(
                "read-only", "only the address that `hexlos edit` printed can edit the map"
            )

    def _act(self, body: bytes) -> dict[str, Any]:
        sent, draft = parse(body), self._draft
        if not isinstance(sent, dict):
            raise bad_request('an edit must be an object such as {"action": "undo"}')
        try:
            self._actions[choice(sent.get("action"), "action", self._actions, bad_request)](sent)
        except ChangedMeanwhile as error:
            raise Refusal("changed", f"{error}, so nothing was saved") from None
        terrain = draft.map.terrain
        return {
            "unsaved": draft.unsaved,
            "can_undo": draft.can_undo,
            "can_redo": draft.can_redo,
            "terrain": dict.fromkeys(sorted(HARMLESS), 0)
            | dict(terrain.heights if terrain else TERRAIN_HEIGHTS),
            "scan": self._scan_name,
        }
