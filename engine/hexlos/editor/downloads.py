"""The files that the page can download, each made in a temporary folder from the map on show."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hexlos
from hexlos.terrain import HexMap


def _built(hexmap: HexMap, path: Path, _: dict[str, Any]) -> None:
    hexlos.build(hexmap, path).close()


def _pdf(hexmap: HexMap, path: Path, asked: dict[str, Any]) -> None:
    sizes: dict[str, Any] = {key: asked.get(key) for key in ("paper", "hex_mm")}
    hexlos.render(hexmap, path, title=path.stem, **sizes)


def _players_page(hexmap: HexMap, path: Path, _: dict[str, Any]) -> None:
    has_peaks = hexmap.rules is not None and hexmap.rules.sightline == "peak"
    with hexlos.build(hexmap, path.with_suffix(".h5"), matrix=has_peaks) as los:
        hexlos.export(los, path)


MAKERS: dict[str, Callable[[HexMap, Path, dict[str, Any]], None]] = {
    "h5": _built,
    "pdf": _pdf,
    "html": _players_page,
}
"""By the file's ending."""


def made(ending: str, hexmap: HexMap, stem: str, asked: dict[str, Any]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        MAKERS[ending](hexmap, path := Path(folder, f"{stem}.{ending}"), asked)
        return path.read_bytes()
