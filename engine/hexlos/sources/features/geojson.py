"""A GeoJSON file as shapes with properties."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry import shape as shape_of

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.files.text import is_remote, read_text
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.terrain.placement import WGS84

MAX_GEOJSON_BYTES = 1 << 28

Shape = Any
"""A shapely geometry; shapely has no type stubs."""
Shapes = NDArray[np.object_]

# Only a code is taken from the name, since GDAL would fetch a URL. Of a compound CRS, the first
# code is the plane's.
_CRS_NAME = re.compile(r"\b(?:(EPSG|ESRI)[:/](?:[0-9.]*[:/])?([0-9]{1,9})\b|CRS:?84h?\b)", re.I)
_NEXT_DOCUMENT = re.compile(r"[^\s,]")  # white space includes the record separator, 1E
_OTHER_FORMATS = (".shp", ".gpkg", ".kml", ".kmz", ".osm", ".pbf", ".gpx", ".fgb", ".zip")
_CONVERT = "convert it to GeoJSON with QGIS or ogr2ogr"


class Feature(NamedTuple):
    number: int
    shape: Shape
    properties: dict[str, Any]
    """By name in lower case."""


def read_geojson(
    name: str, options: MapOptions, remarks: Remarks
) -> tuple[list[Feature], str | None]:
    """The features that have a shape, and the code of the CRS if the file names one."""
    if is_remote(name):
        raise MapError("`features` must be a local file; download it first")
    if name.lower().endswith(_OTHER_FORMATS):
        raise MapError(f"this is not GeoJSON; {_CONVERT}")
    listed, systems = [], set()
    for document in _documents(read_text(Path(name), remarks.notes, most=MAX_GEOJSON_BYTES)):
        if "elements" in document:
            raise MapError("this is Overpass's own JSON; export it as GeoJSON, or use osmtogeojson")
        if "geometryType" in document or "spatialReference" in document:
            raise MapError(f"this is Esri's own JSON; {_CONVERT}, or ask the server for f=geojson")
        own = [document] if "geometry" in document else document.get("features")
        if not isinstance(own, list):
            raise MapError(f"this is JSON, but not a Feature or a FeatureCollection; {_CONVERT}")
        listed += own
        systems.add(_crs(document.get("crs")))
    if len({crs or WGS84 for crs in systems}) > 1:
        raise MapError("its parts have different coordinate systems; save them all in one")
    features = (_feature(given, number) for number, given in enumerate(listed, 1))
    return [feature for feature in features if feature], next(filter(None, systems), None)


def _documents(text: str) -> Iterator[dict[str, Any]]:
    """One, or several in a row, as in a file with a feature on each line."""
    decoder, end = json.JSONDecoder(), 0
    while start := _NEXT_DOCUMENT.search(text, end):
        try:
            document, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise MapError(
                f"line {error.lineno} is not valid JSON, at column {error.colno}; "
                "mend it there, or export the file again"
            ) from None
        except (ValueError, RecursionError):
            raise MapError("its JSON is nested too deeply, or has too long a number") from None
        yield document if isinstance(document, dict) else {"features": document}


def _feature(given: object, number: int) -> Feature | None:
    if not isinstance(given, dict) or "geometry" not in given:
        raise MapError(f"feature {number} has no geometry; it must be a GeoJSON Feature")
    if given["geometry"] is None:
        return None
    try:
        with np.errstate(invalid="ignore"):
            shape = shape_of(_flat(given["geometry"]))
    except Exception:  # shapely has no one error for a malformed geometry
        raise MapError(
            f"feature {number} has a bad geometry; it needs a type such as Polygon, and "
            "positions of two numbers: two or more for a line, and four or more for a ring"
        ) from None
    if not (np.abs(shapely.get_coordinates(shape)) < 1e15).all():
        raise MapError(f"feature {number} has a coordinate that is not a usable number")
    properties = _lowered(given.get("properties"))
    # Older osmtogeojson keeps OpenStreetMap's tags in a table of their own.
    return Feature(number, shape, properties | _lowered(properties.get("tags")))


def _flat(part: Any) -> Any:
    """A geometry with only the x and y of each position. A measure may follow, and be null."""
    if isinstance(part, dict):
        return {key: _flat(value) for key, value in part.items()}
    if not isinstance(part, list):
        return part
    is_position = part and not isinstance(part[0], list | dict)
    return part[:2] if is_position else [_flat(each) for each in part]


def _lowered(table: object) -> dict[str, Any]:
    return {k.strip().lower(): v for k, v in table.items()} if isinstance(table, dict) else {}


def _crs(member: object) -> str | None:
    if member is None:
        return None
    about = _lowered(_lowered(member).get("properties"))
    name = f"EPSG:{about['code']}" if "code" in about else about.get("name", member)
    match = _CRS_NAME.search(name[:400]) if isinstance(name, str) else None
    if not match:
        raise MapError(f"its crs is {shown(name)}; save it with an EPSG code, or in WGS 84")
    return f"{match[1].upper()}:{match[2]}" if match[1] else WGS84
