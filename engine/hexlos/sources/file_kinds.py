"""What a file is, where its ending does not choose an importer, and what would load it."""

import re
from pathlib import Path

from hexlos.errors import MapError
from hexlos.files.text import encoding_of, read_start

GRID_HEADER_LINE = re.compile(
    r"\s*(ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value|byteorder"
    r"|(?:north|south|east|west|rows|cols|null|type|multiplier)(?=\s*:))(?:\s*[:=]|[\s,;])",
    re.IGNORECASE,
)
"""The key of a line above the values of an ArcGIS or GRASS text grid."""

_START = 1 << 14
_BY_ENDING = {
    "zip gz tgz bz2 xz zst 7z rar tar": "an archive; unpack it, and name the map inside",
    "geojson geojsonl geojsons": "GeoJSON; lay it over a raster with `features`",
    "shp kml kmz gpx osm": "vector data; as GeoJSON, it can lie over a raster with `features`",
    "las laz": "a lidar point cloud; grid it to a GeoTIFF, as with PDAL",
    "hgt": "an SRTM tile, which needs its full size and a name such as N44W072.hgt",
    "bil bip bsq flt": "bare cells, which need their .hdr file beside them",
    "prj hdr tfw pgw jgw wld": "a file that goes beside a raster; name the raster itself",
    "npy npz": "a NumPy array; give its levels to hexlos.HexMap.from_arrays",
}
_BY_START = {
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file itself with git lfs pull",
    rb"(?i)\s*<(!doctype html|html)": "a web page, as a failed download leaves; fetch it again",
}
_FRACTION = r"[-+]?\d*[.,]\d+(e[-+]?\d+)?"
_COORDINATE = rf"{_FRACTION}|[-+]?\d{{5,}}"
_POINT_NAMES = re.compile(r"\W*(x|y|lon|lat|east|north)[a-z]*\W+(x|y|lon|lat|east|north)", re.I)


def not_a_map(path: Path) -> MapError:
    """For a file that no importer takes. It is given a name only where that is certain."""
    start, ending = read_start(path, 100), path.suffix[1:].lower()
    kinds = [kind for pattern, kind in _BY_START.items() if re.match(pattern, start)]
    kinds += [kind for endings, kind in _BY_ENDING.items() if ending in endings.split()]
    if kind := kinds[0] if kinds else table_of_heights(path):
        return MapError(f"this is not a map that hexlos reads.\nIt looks like {kind}")
    return MapError(
        "this is not a raster that hexlos reads, and its ending is not that of another map.\n"
        "Those are .csv and .xlsx for levels, .tmx and .tmj for Tiled, .board, and .toml"
    )


def is_text_grid(path: Path) -> bool:
    entries = map(GRID_HEADER_LINE.match, _first_lines(path)[:12])
    keys = [entry[1].lower() if entry else "" for entry in entries]
    return bool(keys and keys[0]) and ("ncols" in keys or "north" in keys)


def table_of_heights(path: Path) -> str | None:
    """What to call text that holds a survey's points or a raster's cells, and not hexes."""
    lines = [line for line in _first_lines(path) if not line.startswith("#")]
    rows = [re.findall(r'[^\s;"]+' if re.search("[;\t]", s) else r'[^\s,"]+', s) for s in lines]
    rows = rows[:-1] or rows  # the last may be cut short
    words = [word.lower() for row in rows for word in row]

    def mostly(pattern: str) -> bool:
        return 2 * sum(bool(re.fullmatch(pattern, word)) for word in words) > len(words)

    is_headed = _POINT_NAMES.match("".join(lines[:1])) and re.search(r"\d$", "".join(lines[1:2]))
    if is_headed or ({*map(len, rows)} == {3} and mostly(_COORDINATE)):
        return (
            "a list of points, x y z; if they lie on a regular grid, with numbers only and in "
            "rows, give it the ending .xyz, and if not, grid them with gdal_grid"
        )
    if mostly(_FRACTION):
        return (
            "a grid of heights; to read it as a raster, put five lines above it: "
            "ncols N, nrows N, xllcorner 0, yllcorner 0 and cellsize METRES"
        )
    return None


def _first_lines(path: Path) -> list[str]:
    """None at all for a folder, or for a file that is not text."""
    try:
        start = read_start(path, _START)
        text = start.decode(encoding_of(start), errors="replace")
    except MapError:
        return []
    return [line for line in text.splitlines() if line.strip()]
