"""The viewer, the JavaScript reader and one map, as a single page that needs no server."""

import base64
import gzip
import hashlib
import json
import re
from importlib.resources import files
from typing import Any

from hexlos import readers, viewer
from hexlos.viewer.facts import tables_script

_ALONE = files("hexlos.viewer") / "alone"
_FOLDER_OF_IMPORT = re.compile(r'(?<=from ")\.[./\w]*/(?=\w+\.m?js")')
_LINKS = re.compile(r'\s*<link rel="icon".*?</script>', re.DOTALL)


def standalone_page(built_file: bytes, facts: dict[str, Any]) -> str:
    """All that came from a user is in base64, so none of it can become markup."""
    import_map = json.dumps({"imports": _modules()})
    style = (viewer.PAGE / "style.css").read_text("utf-8")
    icon = _data_url("image/svg+xml", (viewer.PAGE / "icon.svg").read_text("utf-8"))
    start = 'import "main.js";'
    policy = (
        f"default-src 'none'; script-src data: {_hash(import_map)} {_hash(start)}; "
        f"style-src {_hash(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    )
    head = f"""
  <meta http-equiv="Content-Security-Policy" content="{policy}">
  <link rel="icon" href="{icon}">
  <style>{style}</style>
  <script type="importmap">{import_map}</script>
  <script type="module">{start}</script>
  <script type="text/plain" id="built-file">{_zipped(built_file)}</script>
  <script type="text/plain" id="map-facts">{_zipped(json.dumps(facts).encode())}</script>"""
    return _LINKS.sub(lambda _: head, (viewer.PAGE / "index.html").read_text("utf-8"), count=1)


def _modules() -> dict[str, str]:
    """By name, as data: URLs. Those have no folder, so each import becomes a bare name."""
    scripts = [*viewer.PAGE.iterdir(), *_ALONE.iterdir(), readers.FOLDER / "hexlos.mjs"]
    texts = {s.name: s.read_text("utf-8") for s in scripts if s.name.endswith((".js", ".mjs"))}
    texts["tables.js"] = tables_script()
    return {
        name: _data_url("text/javascript", _FOLDER_OF_IMPORT.sub("", text))
        for name, text in sorted(texts.items())
    }


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{base64.b64encode(text.encode()).decode()}"


def _zipped(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
