"""Routes for the files of a page."""

from importlib.resources.abc import Traversable
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hexlos import viewer
from hexlos.viewer.facts import tables_script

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
        file_route("/", (viewer.PAGE / "index.html").read_bytes()),
        file_route("/viewer/tables.js", tables_script().encode()),
        *folder_routes("viewer", viewer.PAGE),
    ]


def folder_routes(name: str, folder: Traversable) -> list[Route]:
    """For its scripts, styles and icons."""
    wanted = (file for file in folder.iterdir() if file.name.endswith((".js", ".css", ".svg")))
    return [file_route(f"/{name}/{file.name}", file.read_bytes()) for file in wanted]


def file_route(path: str, content: bytes) -> Route:
    async def send(_: Request) -> Response:
        return Response(content, 200, _HEADERS, _MEDIA_TYPES[PurePath(path).suffix or ".html"])

    return Route(path, send)
