"""The hexes inside polygons, and the hexsides along lines. Shapes are in page coordinates."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from hexlos.grid import NOWHERE, Grid, Ints
from hexlos.grid.layout import LINE_SPACING, Floats, spacings
from hexlos.sources.features.geojson import Shape, Shapes
from hexlos.terrain import HexMap

_NUDGE = np.array([np.pi, np.e]) * 1e-5
"""Moves a shape that was drawn through hex centres clear of them, always to the same side."""
_BOX_MARGIN = np.array([-1, -1, 2, 2])
"""One more hex each way, since every other line of hexes is shifted."""
_NARROW = 1.2
"""A polygon that is less wide than this, in hexes, may lie between centres."""
TOO_THIN = 0.25
"""One that is less wide than this stands only where it holds a centre."""
_SHORTEST_RUN = 0.25
"""A narrow polygon stands in a hex if it runs through it for this share of a hex.

One that runs along a hexside gives a little more than this to each of its two hexes.
"""


def hexes_inside(polygon: Shape, grid: Grid, free: NDArray[np.bool_]) -> Ints:
    """The ids of the hexes whose centres lie in the polygon, among those that are `free`."""
    box = np.floor(shapely.bounds(polygon) / np.tile(spacings(grid.layout), 2)) + _BOX_MARGIN
    left, top, right, bottom = box.clip(0).astype(np.int64).tolist()
    rows, cols = np.nonzero(free.reshape(grid.shape)[top:bottom, left:right])
    ids = (rows + top) * grid.cols + cols + left
    x, y = grid.centres(ids)
    inside: Ints = ids[shapely.contains_xy(polygon, x - _NUDGE[0], y - _NUDGE[1])]
    return inside


def widths(polygons: Shapes) -> Floats:
    """For each, the width of the rectangle that has its area and its perimeter."""
    area, perimeter = shapely.area(polygons), shapely.length(polygons)
    excess = perimeter**2 - 16 * area
    width: Floats = np.where(excess > 0, (perimeter - np.sqrt(np.abs(excess))) / 4, np.sqrt(area))
    return width


def middles(polygons: Shapes, grid: Grid) -> Ints:
    """The hex under the middle of each, or NOWHERE."""
    points = shapely.centroid(polygons)
    outside = ~shapely.contains(polygons, points)
    points[outside] = shapely.point_on_surface(polygons[outside])
    return grid.id_at_point(shapely.get_x(points), shapely.get_y(points))


def hexes_under_narrow(polygons: Shapes, grid: Grid) -> Ints:
    """The hexes in which narrow polygons stand, whether or not they hold their centres.

    A house stands in the hex under its middle, and a terrace in all that it runs through.
    """
    width = widths(polygons)
    narrow = (width >= TOO_THIN) & (width < _NARROW)
    found = [middles(polygons[narrow], grid)]
    for long in np.flatnonzero(narrow & (shapely.area(polygons) > 1.5 * width)):
        outline = shapely.get_coordinates(shapely.segmentize(polygons[long], 0.25))
        ids = np.unique(grid.id_at_point(*outline.T))
        hexagons = shapely.polygons(np.column_stack(grid.centres(ids))[:, None] + grid.corners)
        runs = shapely.area(shapely.intersection(polygons[long], hexagons)) / width[long]
        found.append(ids[runs >= _SHORTEST_RUN])
    return np.setdiff1d(np.concatenate(found), NOWHERE)


def sides_along(lines: Sequence[Shape], hexmap: HexMap) -> Ints:
    """Rows of (lower id, higher id): the neighbours between whose centres a line passes.

    Joining neighbours' centres cuts the page into triangles, each around one corner of a hex. A
    line goes from triangle to triangle, so its sides go from corner to corner, with no gap.
    """
    grid = hexmap.grid
    points, line = shapely.get_coordinates(lines, return_index=True)
    x, y = (points + _NUDGE).T
    across, along = (x, y) if grid.flat_topped else (y, x)
    axial = across / LINE_SPACING, along - across / LINE_SPACING / 2
    q, r = axial if grid.flat_topped else axial[::-1]
    cube, starts = np.array([q, r, -q - r]), np.flatnonzero(np.diff(line) == 0)
    q0, r0 = grid.axial(0)
    found = []
    for axis in range(3):  # the triangles' edges lie where one cube coordinate is whole
        whole, other = _crossings(cube[axis], cube[(axis + 1) % 3], starts)
        ends = [np.roll([whole, n, -whole - n], axis, axis=0) for n in (other, other + 1)]
        found.append([grid.id_at_axial(end[0] + q0, end[1] + r0) for end in ends])
    sides = np.sort(np.hstack(found).T, axis=1)
    sides = sides[(sides[:, 0] != NOWHERE) & hexmap.present[sides].all(axis=1)]
    return np.unique(sides, axis=0)


def _crossings(u: Floats, v: Floats, starts: Ints) -> tuple[Ints, Ints]:
    """On the segments from these points to the next: each whole u, and the floor of v there."""
    before, after = np.floor(u[starts]).astype(np.int64), np.floor(u[starts + 1]).astype(np.int64)
    counts = np.abs(after - before)
    first = np.minimum(before, after) + 1
    whole = np.repeat(first - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
    at = np.repeat(starts, counts)
    share = (whole - u[at]) / (u[at + 1] - u[at])
    return whole, np.floor(v[at] + share * (v[at + 1] - v[at])).astype(np.int64)
