"""Vector terrain over a raster's map: polygons become terrain, and lines become walls."""

from collections import defaultdict

import numpy as np

from hexlos.checks import listed
from hexlos.errors import MapError, needing_packages
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks, naming
from hexlos.terrain import HexMap

with needing_packages("Reading GeoJSON", "features"):
    import shapely

from hexlos.sources.features.geojson import read_geojson
from hexlos.sources.features.laying import Drawn, with_areas, with_walls
from hexlos.sources.features.names import named_shapes
from hexlos.sources.features.placing import on_page


def with_features(hexmap: HexMap, file: str, options: MapOptions, remarks: Remarks) -> HexMap:
    """The map with the features of a GeoJSON file, added to the terrain that it has."""
    with naming(file):
        features, crs = read_geojson(file, options, remarks)
        named = named_shapes(features, options, remarks)
        given = np.array([shape for _, shape in named], object)
        shapes, origins = on_page(given, crs, hexmap, options, remarks)
        if named and not shapes.size and not (options.bounds or options.size or options.anchor):
            raise MapError(
                "no feature lies on the raster; check the file's crs, and that x or longitude "
                "comes first.\nIf they belong elsewhere, leave out `features`"
            )
        areas: Drawn = defaultdict(list)
        lines: Drawn = defaultdict(list)
        for shape, origin in zip(shapes, origins, strict=True):
            (areas if isinstance(shape, shapely.Polygon) else lines)[named[origin][0]].append(shape)
        hexmap = with_areas(hexmap, areas, remarks)
        hexmap = with_walls(hexmap, lines, options.terrain_names, remarks)
    if away := sorted({thing.name for thing, _ in named} - {t.name for t in (*areas, *lines)}):
        remarks.notes.append(f"features that are all off the map: {listed(away)}")
    return hexmap
