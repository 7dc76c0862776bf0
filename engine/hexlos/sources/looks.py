"""What a file looks like from its first bytes, and what would load it."""

import codecs
import re
from pathlib import Path

from hexlos.files.text import read_start

GRID_HEADER_LINE = re.compile(
    r"\s*(ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value|byteorder"
    r"|(?:north|south|east|west|rows|cols|null|type|multiplier)(?=\s*:))(?:\s*[:=]|[\s,;])",
    re.IGNORECASE,
)
"""The key of a line above the values of an ArcGIS or GRASS text grid."""

_START = 1 << 14
_UNPACK = "; unpack it, and name the raster inside"
_VECTORS = "; lay it over a raster with `features`, once it is GeoJSON, or grid it with gdal_grid"
_BY_START = {
    rb"PK\x03\x04": "a zip archive" + _UNPACK,
    rb"\x1f\x8b|BZh|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|.{257}ustar": "an archive" + _UNPACK,
    rb"LASF": "a lidar point cloud; grid it to a GeoTIFF, as with PDAL",
    rb"%PDF": "a PDF, which holds no heights; use a DEM, or type the levels into a CSV file",
    rb"\0\0\x27\x0a": "a shapefile" + _VECTORS,
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file itself with git lfs pull",
    rb"(?i)\s*<(!doctype html|html)": "a web page, as a failed download leaves; fetch it again",
    rb".*<kml": "KML" + _VECTORS,
    rb".*<map [^>]*orientation=": "a Tiled map; give it the ending .tmx",
    rb'\s*\{.*"(tiledversion|orientation|tilewidth)"': "a Tiled map; give it the ending .tmj",
    rb'\s*\{.*"(FeatureCollection|Feature)"': "GeoJSON; lay it over a raster with `features`",
}
_BESIDE = "a file that goes beside a raster; name the raster itself"
_BY_ENDING = {
    (".hgt",): "an SRTM tile, which needs its full size and a name such as N44W072.hgt",
    (".bil", ".bip", ".bsq", ".flt", ".bin"): "bare cells, which need their .hdr file beside them",
    (".prj", ".hdr", ".tfw", ".pgw", ".jgw", ".wld", ".aux.xml"): _BESIDE,
    (".npy", ".npz"): "a NumPy array; give its levels to hexlos.HexMap.from_arrays",
}
_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?")
_POINT_NAMES = re.compile(r"\W*(x|y|lon|lat|east|north)[a-z]*\W+(x|y|lon|lat|east|north)", re.I)


def text_encoding(path: Path) -> str:
    """As a byte-order mark says, for text whose numbers and keywords are ASCII."""
    start = read_start(path, 3)
    if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "utf-16"
    return "utf-8-sig" if start == codecs.BOM_UTF8 else "utf-8"


def is_text_grid(path: Path) -> bool:
    if path.is_dir():
        return False
    entries = map(GRID_HEADER_LINE.match, _lines(path)[:12])
    keys = [entry[1].lower() if entry else "" for entry in entries]
    return bool(keys and keys[0]) and ("ncols" in keys or "north" in keys)


def known_kind(path: Path) -> str | None:
    """The end of the sentence "it looks like", for a file that is not a raster."""
    start = read_start(path, _START)
    for pattern, kind in _BY_START.items():
        if re.match(pattern, start, re.DOTALL):
            return kind
    name = path.name.lower()
    return next((kind for endings, kind in _BY_ENDING.items() if name.endswith(endings)), None)


def table_of_heights(path: Path) -> str | None:
    """The same, for text that holds a survey's points or a raster's cells, and not hexes."""
    lines = [line for line in _lines(path) if not line.startswith("#")]
    named = bool(lines and _POINT_NAMES.match(lines[0]))
    rows = [_words(line) for line in lines[named:]]
    rows = rows[:-1] or rows  # the last may be cut short
    words = [word for row in rows for word in row]
    numbers = [word for word in words if _NUMBER.fullmatch(word)]
    if 2 * len(numbers) <= len(words):
        return None
    fractions = 2 * sum("." in number for number in numbers) > len(numbers)
    far = 2 * sum(abs(float(number)) > 20_000 for number in numbers) > len(numbers)
    if named or ({len(row) for row in rows} == {3} and (fractions or far)):
        return (
            "a list of points, x y z; if they lie on a regular grid, with numbers only and in "
            "rows, give it the ending .xyz, and if not, grid them with gdal_grid"
        )
    if fractions:
        return (
            "a grid of heights; to read it as a raster, put five lines above it: "
            "ncols N, nrows N, xllcorner 0, yllcorner 0 and cellsize METRES"
        )
    return None


def is_table(path: Path) -> bool:
    lines = _lines(path)
    return len(lines) > 1 and all(line.replace("\t", " ").isprintable() for line in lines)


def _words(line: str) -> list[str]:
    if ";" in line or "\t" in line:
        line = line.replace(",", ".")
    return re.findall(r'[^\s,;"]+', line)


def _lines(path: Path) -> list[str]:
    text = read_start(path, _START).decode(text_encoding(path), errors="replace")
    return [line for line in text.splitlines() if line.strip()]
