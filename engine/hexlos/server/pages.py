"""Routes for the files of a page."""

import json
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath

import numpy as np
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hexlos import symbols
from hexlos.terrain import TERRAIN_HEIGHTS
from hexlos.viridis import VIRIDIS

VIEWER = files("hexlos.server") / "viewer"

# Not left to the mimetypes module: on some Windows machines it calls scripts plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
}


def viewer_routes() -> list[Route]:
    return [
        file_route("/", (VIEWER / "index.html").read_bytes()),
        file_route("/viewer/tables.js", _tables()),
        *folder_routes("viewer", VIEWER),
    ]


def _tables() -> bytes:
    """A script with the colours and shapes that pictures use."""
    looks = [
        {"names": names, "glyph": shape, "rgb": rgb, "tall": any(map(TERRAIN_HEIGHTS.get, names))}
        for names, (shape, rgb) in symbols.LOOKS.items()
    ]
    tables = {
        name: getattr(symbols, name) for name in ("OPEN", "BARE_OBSTACLE", "FILLED", "STROKED")
    }
    return "\n".join(
        f"export const {name} = {json.dumps(table, default=np.ndarray.tolist)};"
        for name, table in (tables | {"LOOKS": looks, "VIRIDIS": VIRIDIS}).items()
    ).encode()


def folder_routes(name: str, folder: Traversable) -> list[Route]:
    """For its scripts, styles and icons."""
    wanted = (file for file in folder.iterdir() if file.name.endswith((".js", ".css", ".svg")))
    return [file_route(f"/{name}/{file.name}", file.read_bytes()) for file in wanted]


def file_route(path: str, content: bytes) -> Route:
    async def send(_: Request) -> Response:
        return Response(content, 200, _HEADERS, _MEDIA_TYPES[PurePath(path).suffix or ".html"])

    return Route(path, send)
