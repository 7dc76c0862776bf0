"""What each feature is, from its properties: OpenStreetMap's tags, or our own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from hexlos.checks import counted, listed, one_line
from hexlos.errors import MapError
from hexlos.sources.features.geojson import Feature, Shape
from hexlos.sources.features.heights import is_blank, own_field, own_height, refuse_misspelt
from hexlos.sources.features.placing import single_parts
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.terrain.fields import HINDRANCE, OBSTACLE
from hexlos.terrain.known import known
from hexlos.terrain.names import CREST, split_names

USUAL_PROPERTIES = ("terrain", "building", "barrier", "natural", "landuse", "landcover", "leisure")
"""Our own, and then OpenStreetMap's for what stands on the ground."""

_AREA_PROPERTIES = ("building", "natural", "landuse", "landcover", "leisure")
"""In OpenStreetMap, a closed line with one of these is an area, but for those named below."""
_LANDFORMS = ("cliff", "coastline", "ridge", "arete", "earth_bank", "gully", "valley")
"""Lines whose height is part of the ground already."""
_LINES = ("tree_row", "hedge", *_LANDFORMS)
_BURIED = (("location", "underground"), ("location", "underwater"), ("parking", "underground"))


class Thing(NamedTuple):
    """What one polygon or line stands for. Where it has no value of its own, its name gives one."""

    name: str
    obstacle: int | None = None
    hindrance: int | None = None


def named_shapes(
    features: Sequence[Feature], options: MapOptions, remarks: Remarks
) -> list[tuple[Thing, Shape]]:
    """Single polygons and lines, and what each is."""
    chosen = options.feature_property
    keys = [key.strip().lower() for key in chosen.split(",")] if chosen else USUAL_PROPERTIES
    given = np.array([feature.shape for feature in features], object)
    shapes, origins = single_parts(given, np.arange(len(features)))
    if not shapes.size:
        raise MapError("it has no polygon or line; points make no terrain")
    if skipped := len(features) - np.unique(origins).size:
        remarks.notes.append(f"left out as points, or empty: {counted(skipped, 'feature')}")
    found, buried, unnamed = [], set(), set()
    for shape, origin in zip(shapes, origins.tolist(), strict=True):
        feature = features[origin]._replace(shape=shape)
        if any(_name(feature, key) == value for key, value in _BURIED):
            buried.add(origin)
            continue
        with naming(f"feature {feature.number}"):
            things = list(_things(feature, keys, options, remarks))
        found += things
        if not things:
            unnamed.add(origin)
    if buried:
        remarks.notes.append(f"left out as underground: {counted(len(buried), 'feature')}")
    if unnamed:
        others = Counter(one_line(key) for at in sorted(unnamed) for key in features[at].properties)
        fix = "give them a property such as terrain"
        if commonest := [key for key, _ in others.most_common()]:
            fix = f"name a property with `feature_property`: they have {listed(commonest)}"
        lack = f"no {' or '.join(map(one_line, keys))}; {fix}"
        if not found:
            raise MapError(f"its features have {lack}")
        remarks.doubts.append(f"left out: {counted(len(unnamed), 'feature')}, with {lack}")
    # Exporters such as osmium write a closed way twice: as a polygon, and as its outline.
    areas = {(thing, shape.bounds) for thing, shape in found if isinstance(shape, shapely.Polygon)}
    return [(t, s) for t, s in found if not (_is_ring(s) and (t, s.bounds) in areas)]


def _things(
    feature: Feature, keys: Sequence[str], options: MapOptions, remarks: Remarks
) -> Iterator[tuple[Thing, Shape]]:
    refuse_misspelt(feature.properties)
    names = {key: name for key in keys if (name := _name(feature, key))}
    if not options.feature_property and "building" in names:
        names["building"] = "building"  # its values are uses, such as house and school
    shape, area = feature.shape, str(feature.properties.get("area")).lower()
    tagged_as_area = any(key in _AREA_PROPERTIES and names[key] not in _LINES for key in names)
    if _is_ring(shape) and area != "no" and (tagged_as_area or area == "yes"):
        shape = shapely.Polygon(shape)
    is_area = isinstance(shape, shapely.Polygon)
    # A barrier on an area runs round it, unless area=yes says that it fills it.
    fence = names.pop("barrier") if is_area and "barrier" in names and area != "yes" else ""
    # A wet forest is a forest.
    if len(names) > 1 and not options.feature_property and "terrain" not in names:
        names = {key: name for key, name in names.items() if options.stands_up(name)} or names
    name = next(iter(names.values()), "")
    if fence and not options.stands_up(name):  # the height of a walled park is its wall's
        inside, around = Thing(name), _with_own_values(fence, feature, options, remarks)
    elif name or is_area or not is_blank(feature.properties.get(OBSTACLE.name)):
        inside, around = _with_own_values(name, feature, options, remarks), Thing(fence)
    else:  # a line with only a height is a contour
        inside = around = Thing("")
    if _name(feature, CREST) in (CREST, "1"):
        inside = inside._replace(name=f"{name}+{CREST}")
    if fence:
        yield from ((around, ring) for ring in shapely.get_parts(shape.boundary))
    if inside != Thing(""):
        yield inside, shape


def _with_own_values(name: str, feature: Feature, options: MapOptions, remarks: Remarks) -> Thing:
    obstacle = own_field(feature.properties, OBSTACLE, remarks)
    is_ground = name in _LANDFORMS or ((row := known(name)) and not row.height)
    if obstacle is None and not is_ground:  # a lake's or a cliff's height is the ground's
        obstacle = own_height(feature.properties, options.metres_a_level, remarks)
    return Thing(name, obstacle, own_field(feature.properties, HINDRANCE, remarks))


def _is_ring(shape: Shape) -> bool:
    return isinstance(shape, shapely.LineString) and shape.is_closed and len(shape.coords) > 3


def _name(feature: Feature, key: str) -> str:
    """The property's value, or for "yes" its own name, or "" for nothing."""
    value = feature.properties.get(key)
    if is_blank(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    name = "+".join(split_names(str(value)))
    if name in ("no", "false") or (key, name) == ("building", "0"):
        return ""
    return key if name in ("yes", "true") else name
