"""Shapes from their own coordinates onto the page of hexes."""

from contextlib import suppress

import numpy as np
import shapely
from rasterio import Env
from rasterio.crs import CRS
from rasterio.errors import CRSError

from hexlos.errors import MapError
from hexlos.grid import Grid, Ints
from hexlos.grid.layout import Floats
from hexlos.sources.features.geojson import Shapes
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.network import refuse_online_shift
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap
from hexlos.terrain.placement import WGS84, Placement, reproject, wrapped

MAX_OUTLINE = 1 << 23
"""The longest that all lines and outlines on the map may be together, in hexes."""

_PIECES = 256
"""A straight edge bends on the page, so it is cut into pieces: this many across the map."""
_MARGIN = 0.05


def on_page(
    shapes: Shapes, crs: str | None, hexmap: HexMap, options: MapOptions, remarks: Remarks
) -> tuple[Shapes, Ints]:
    """Single lines and polygons in page coordinates, and for each its index in `shapes`."""
    placement = hexmap.placement
    assert placement is not None
    if placement.crs is None:
        if crs:
            raise MapError(
                "the features have a CRS and the heights have none; give theirs with `crs`"
            )
        remarks.notes.append("the heights have no CRS, so features are taken in their coordinates")
    else:
        refuse_online_shift(options.allow_remote)
        crs = crs or WGS84
    in_degrees = crs is not None and _in_degrees(crs)
    if in_degrees and (np.abs(shapely.get_coordinates(shapes)) > (360, 90)).any():
        raise MapError(
            "its coordinates are not longitude and latitude; save it in WGS 84, or name its crs"
        )

    def to_page(points: Floats) -> Floats:
        x, y = reproject(crs, placement.crs, *points.T) if crs else points.T
        page = np.column_stack(placement.to_page(x, y))
        if not np.isfinite(page).all():
            raise MapError("some features have no place in the CRS of the heights; check both")
        return page

    # Far from the map a projection fails, or folds back, so shapes are cut to it beforehand.
    low, high = _window(hexmap.grid, placement, crs, in_degrees)
    turns = (-360, 0, 360) if in_degrees else (0,)
    windows = [shapely.box(low[0] + turn, low[1], high[0] + turn, high[1]) for turn in turns]
    which, near = shapely.STRtree(shapes).query(windows)
    mended = shapely.make_valid(shapes[near], method="structure", keep_collapsed=False)
    cut = shapely.intersection(mended, np.array(windows)[which])
    shapes, origins = single_parts(cut, near)
    across = float(np.hypot(*(high - low)))
    if shapely.length(shapes).sum() / across * np.hypot(*hexmap.shape) > MAX_OUTLINE:
        raise MapError(f"its outlines are too long; the size limit is {MAX_OUTLINE:,} hexes in all")
    return shapely.transform(shapely.segmentize(shapes, across / _PIECES), to_page), origins


def _in_degrees(code: str) -> bool:
    with Env(), suppress(CRSError):  # without Env, GDAL prints its errors
        crs = CRS.from_authority(*code.split(":"))
        if crs.is_geographic or crs.is_projected:
            return bool(crs.is_geographic)
    raise MapError(f"its crs, {code}, is unknown, or is not a map's; save it in WGS 84")


def _window(grid: Grid, placement: Placement, crs: str | None, in_degrees: bool) -> Floats:
    """The low and high corners of a rectangle in `crs` that holds the map."""
    across, down = (np.linspace(-2, end + 2, 33) for end in grid.centres(grid.size - 1))
    x, y = placement.to_source(*np.meshgrid(across, down))
    if crs:
        x, y = reproject(placement.crs, crs, x, y)
    points = np.column_stack([x.ravel(), y.ravel()])
    points = points[np.isfinite(points).all(axis=1)]
    if not points.size:
        raise MapError("the map has no place in the CRS of the features; check both")
    if in_degrees:
        points[:, 0] = wrapped(points[:, 0], points[len(points) // 2, 0])
    margin = _MARGIN * np.ptp(points, axis=0)
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def single_parts(shapes: Shapes, origins: Ints) -> tuple[Shapes, Ints]:
    """The lines and polygons in these shapes, however they are grouped."""
    while (shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        shapes, index = shapely.get_parts(shapes, return_index=True)
        origins = origins[index]
    drawn = (shapely.get_dimensions(shapes) > 0) & ~shapely.is_empty(shapes)
    return shapes[drawn], origins[drawn]
