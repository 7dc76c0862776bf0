"""Which terrain each feature is, from its properties."""

from collections import Counter
from collections.abc import Iterator, Sequence

import shapely

from hexlos.checks import counted, listed, one_line
from hexlos.errors import MapError
from hexlos.sources.features.geojson import Feature, Shape
from hexlos.sources.remarks import Remarks
from hexlos.terrain.names import split_names

USUAL_PROPERTIES = ("terrain", "building", "barrier", "natural", "landuse", "landcover", "leisure")
"""Our own, and then OpenStreetMap's for what stands on the ground."""

_ABSENT = ("", "no", "false", "null", "none")
_ITSELF = ("yes", "true")


def named_shapes(
    features: Sequence[Feature], chosen: str | None, remarks: Remarks
) -> tuple[list[str], list[Shape]]:
    """Terrain names, and a shape for each. `chosen` is properties to try, with commas between."""
    keys = [key.strip().lower() for key in chosen.split(",")] if chosen else USUAL_PROPERTIES
    drawn = [f for f in features if shapely.get_dimensions(f.shape) > 0 and not f.shape.is_empty]
    if not drawn:
        raise MapError("it has no polygon or line; points make no terrain")
    if skipped := len(features) - len(drawn):
        remarks.notes.append(f"left out as points, or empty: {counted(skipped, 'feature')}")
    found = [list(_named(feature, keys, usual=not chosen)) for feature in drawn]
    if unnamed := [feature for feature, named in zip(drawn, found, strict=True) if not named]:
        others = Counter(one_line(key) for feature in unnamed for key in feature.properties)
        lack = (
            f"no {' or '.join(map(one_line, keys))}; name a property with `feature_property`: "
            f"they have {listed([key for key, _ in others.most_common()]) or 'none'}"
        )
        if len(unnamed) == len(drawn):
            raise MapError(f"its features have {lack}")
        remarks.doubts.append(f"left out: {counted(len(unnamed), 'feature')}, with {lack}")
    pairs = [pair for named in found for pair in named]
    return [name for name, _ in pairs], [shape for _, shape in pairs]


def _named(feature: Feature, keys: Sequence[str], usual: bool) -> Iterator[tuple[str, Shape]]:
    shape, is_area = feature.shape, feature.shape.geom_type.endswith("Polygon")
    names = {key: name for key in keys if (name := _name(feature, key))}
    if usual and "building" in names:
        names["building"] = "building"  # its values are uses, such as house and school
    # In OpenStreetMap, a barrier on an area runs round it, unless area=yes says that it fills it.
    if is_area and "barrier" in names and _name(feature, "area") != "area":
        yield names.pop("barrier"), shape.boundary
    if names:
        yield next(iter(names.values())), shape


def _name(feature: Feature, key: str) -> str:
    """The property's value, or for "yes" its own name, or "" for nothing."""
    value = feature.properties.get(key)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    name = "" if isinstance(value, dict | list) else "+".join(split_names(str(value)))
    return "" if name in _ABSENT else key if name in _ITSELF else name
