"""Vector terrain over a raster's map: polygons become terrain, and lines become walls."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hexlos.checks import listed
from hexlos.errors import MissingExtra
from hexlos.grid import Ints
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.terrain import HexMap, TerrainNames
from hexlos.terrain.walls import Side, Walls

try:
    import shapely
except ImportError:
    raise MissingExtra.named("features", "Reading GeoJSON") from None

from hexlos.sources.features.geojson import read_geojson
from hexlos.sources.features.hexes import hexes_inside, sides_along
from hexlos.sources.features.names import named_shapes
from hexlos.sources.features.placing import on_page


def with_features(hexmap: HexMap, file: str, options: MapOptions, remarks: Remarks) -> HexMap:
    """The map with the features of a GeoJSON file, added to the terrain that it has."""
    with naming(file):
        features, crs = read_geojson(file, options, remarks)
        names, given = named_shapes(features, options.feature_property, remarks)
        shapes, origins = on_page(given, crs, hexmap, options, remarks)
    parts = defaultdict(list)
    for shape, origin in zip(shapes, origins, strict=True):
        parts[isinstance(shape, shapely.Polygon), names[origin]].append(shape)
    areas: dict[str, Ints] = {}
    lines: dict[str, Ints] = {}
    for (is_area, name), some in parts.items():
        found = (hexes_inside if is_area else sides_along)(some, hexmap)
        if found.size:
            (areas if is_area else lines)[name] = found
    if nowhere := sorted(set(names) - {*areas, *lines}):
        remarks.doubts.append(
            f"features that are off the map, or too small for a hex, do nothing: {listed(nowhere)}"
        )
    hexmap = _with_walls(_with_terrain(hexmap, areas), lines, remarks)
    covered = np.unique(np.concatenate([[], *areas.values()])).size
    remarks.notes.append(
        f"features give terrain to {covered:,} hexes, and {len(hexmap.walls):,} walls"
    )
    return hexmap


def _with_terrain(hexmap: HexMap, areas: Mapping[str, Ints]) -> HexMap:
    old = hexmap.terrain
    assert old is not None
    texts, codes = list(old.kinds), old.codes.astype(np.int64)
    for name, ids in sorted(areas.items()):
        before, which = np.unique(codes[ids], return_inverse=True)
        codes[ids] = len(texts) + which
        texts += [f"{texts[code]}+{name}" for code in before]
    used, codes = np.unique(codes, return_inverse=True)
    terrain, implied = TerrainNames.parse(
        [texts[code] for code in used], codes, old.heights, old.points
    )
    implied["crest"] |= hexmap.crest
    return replace(hexmap, terrain=terrain, **implied)


def _with_walls(hexmap: HexMap, lines: Mapping[str, Ints], remarks: Remarks) -> HexMap:
    terrain = hexmap.terrain
    assert terrain is not None
    heights: dict[Side, int] = {}
    for name in sorted(lines, key=terrain.height):  # on a shared side, the tallest is the last
        heights |= dict.fromkeys(map(tuple, lines[name].tolist()), terrain.height(name))
    names = {part for name in lines for part in name.split("+")}
    remarks.wall_names |= names
    if flat := sorted(names - {*terrain.heights}):
        remarks.doubts.append(
            f"lines with no height make no walls: {listed(flat)}; "
            "set heights, or 0, with `terrain` or a scenario's [terrain]"
        )
    return replace(hexmap, walls=Walls(heights))
