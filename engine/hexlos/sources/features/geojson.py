"""A GeoJSON file as shapes with properties."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape as shape_of

from hexlos.checks import one_line, shown
from hexlos.errors import MapError
from hexlos.files.text import is_remote, read_text
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.terrain.placement import WGS84

MAX_GEOJSON_BYTES = 1 << 28

Shape = Any
"""A shapely geometry; shapely has no type stubs."""

# Only a code is taken from the name, since GDAL would fetch a URL.
_CRS_NAME = re.compile(r".*\b(?:(EPSG|ESRI)[:/](?:[0-9.]*[:/])?([0-9]{1,9})|CRS:?84h?)", re.I)
_BAD_SHAPE = (
    ShapelyError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    RecursionError,
)
_OTHER_FORMATS = (".shp", ".gpkg", ".kml", ".kmz", ".osm", ".pbf", ".gpx", ".fgb", ".zip")
_CONVERT = "convert it to GeoJSON with QGIS, ogr2ogr or osmtogeojson"


class Feature(NamedTuple):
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
    document = _parsed(read_text(Path(name), remarks.notes, most=MAX_GEOJSON_BYTES))
    if "elements" in document:
        raise MapError("this is Overpass's own JSON; export it as GeoJSON, or use osmtogeojson")
    listed = [document] if "geometry" in document else document.get("features")
    if not isinstance(listed, list):
        raise MapError(f"this is JSON, but not a Feature or a FeatureCollection; {_CONVERT}")
    features = (_feature(given, number) for number, given in enumerate(listed, 1))
    return [feature for feature in features if feature], _crs(document.get("crs"))


def _parsed(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise MapError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise MapError("its JSON is nested too deeply, or has too long a number") from None
    return document if isinstance(document, dict) else {"features": document}


def _feature(given: object, number: int) -> Feature | None:
    if not isinstance(given, dict) or "geometry" not in given:
        raise MapError(f"feature {number} has no geometry; it must be a GeoJSON Feature")
    if given["geometry"] is None:
        return None
    try:
        with np.errstate(invalid="ignore"):
            shape = shape_of(given["geometry"])
    except _BAD_SHAPE as error:
        raise MapError(f"feature {number} has a bad geometry: {one_line(str(error), 90)}") from None
    if not (np.abs(shapely.get_coordinates(shape)) < 1e15).all():
        raise MapError(f"feature {number} has a coordinate that is not a usable number")
    properties = _lowered(given.get("properties"))
    # Older osmtogeojson keeps OpenStreetMap's tags in a table of their own.
    return Feature(shape, properties | _lowered(properties.get("tags")))


def _lowered(table: object) -> dict[str, Any]:
    return {k.strip().lower(): v for k, v in table.items()} if isinstance(table, dict) else {}


def _crs(member: object) -> str | None:
    if member is None:
        return None
    about = _lowered(_lowered(member).get("properties"))
    name = f"EPSG:{about['code']}" if "code" in about else about.get("name", member)
    match = _CRS_NAME.fullmatch(name[:200].strip()) if isinstance(name, str) else None
    if not match:
        raise MapError(f"its crs is {shown(name)}; save it with an EPSG code, or in WGS 84")
    return f"{match[1].upper()}:{match[2]}" if match[1] else WGS84
