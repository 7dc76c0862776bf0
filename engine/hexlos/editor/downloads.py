"""The files that the page can download, each made in a temporary folder from the map on show."""

import tempfile
from pathlib import Path
from typing import Any

import hexlos
from hexlos.terrain import HexMap

ENDINGS = ("h5", "pdf", "html")


def made(ending: str, hexmap: HexMap, stem: str, asked: dict[str, Any]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{stem}.{ending}")
        if ending == "h5":
            hexlos.build(hexmap, path).close()
        elif ending == "pdf":
            sizes: dict[str, Any] = {key: asked.get(key) for key in ("paper", "hex_mm")}
            hexlos.render(hexmap, path, title=stem, **sizes)
        else:
            has_peaks = hexmap.rules is not None and hexmap.rules.sightline == "peak"
            with hexlos.build(hexmap, path.with_suffix(".h5"), matrix=has_peaks) as los:
                hexlos.export(los, path)
        return path.read_bytes()
