"""The hexes inside polygons, and the hexsides along lines. Shapes are in page coordinates."""

from collections.abc import Sequence

import numpy as np
import shapely

from hexlos.grid import NOWHERE, Ints
from hexlos.grid.layout import LINE_SPACING, Floats, spacings
from hexlos.sources.features.geojson import Shape
from hexlos.terrain import HexMap

_NUDGE = np.array([np.pi, np.e]) * 1e-5
"""Moves a shape that was drawn through hex centres clear of them, always to the same side."""


def hexes_inside(polygons: Sequence[Shape], hexmap: HexMap) -> Ints:
    """The ids of the hexes whose centres lie in any of the polygons."""
    grid, found = hexmap.grid, []
    spacing = np.tile(spacings(grid.layout), 2)
    # One more each way, since every other line of hexes is shifted.
    boxes = np.floor(shapely.bounds(polygons) / spacing) + np.array([-1, -1, 2, 2])
    boxes = boxes.clip(0, (grid.cols, grid.rows) * 2).astype(np.int64)
    for polygon, (left, top, right, bottom) in zip(polygons, boxes.tolist(), strict=True):
        ids = (np.arange(top, bottom)[:, None] * grid.cols + np.arange(left, right)).ravel()
        x, y = grid.centres(ids)
        found.append(ids[shapely.contains_xy(polygon, x - _NUDGE[0], y - _NUDGE[1])])
    inside: Ints = np.concatenate(found)
    return np.unique(inside[hexmap.present[inside]])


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
