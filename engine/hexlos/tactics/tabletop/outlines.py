"""Polygon work, which Shapely does."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from hexlos.grid.layout import Floats
from hexlos.tactics.tabletop.units import Unit

CORNERS = 6
"""Every convex piece has this many corners, repeated if need be, so that pieces form one array."""


def as_piece(corners: Floats) -> Floats:
    return corners[np.minimum(np.arange(CORNERS), len(corners) - 1)]


def encloses_ground(outline: ArrayLike) -> bool:
    """Whether an outline has an inside, and does not cross or touch itself."""
    polygon = shapely.Polygon(outline)
    return bool(polygon.is_valid and polygon.area > 1e-6)


def convex_pieces(outline: ArrayLike) -> Floats:
    """An outline cut into triangles."""
    triangles = shapely.constrained_delaunay_triangles(shapely.Polygon(outline)).geoms
    return np.array([as_piece(np.array(triangle.exterior.coords)) for triangle in triangles])


def gap(first: Floats, second: Floats) -> float:
    """The distance between two outlines, either of which may be a line of two points."""
    return float(shapely.distance(_shape(first), _shape(second)))


def nearest_point(first: Floats, second: Floats) -> tuple[float, float]:
    """The point of `first` nearest to `second`; where two edges lie together, their middle."""
    near = _shape(first) & _shape(second).buffer(gap(first, second) + 1e-5)
    point = near.centroid if near else shapely.shortest_line(_shape(first), _shape(second)).centroid
    return point.x, point.y


def wheel_outline(unit: Unit, degrees: float) -> Floats:
    """The ground that a wheel passes over, with its arcs in steps of a degree.

    Along any circle about the pivot the unit is one unbroken arc, so the shape is the unit where
    it starts and ends, and the fan drawn by its diagonal.
    """
    pivot, opposite = unit.corners[[1, 3] if degrees > 0 else [0, 2]]
    dx, dy = opposite - pivot
    steps = math.ceil(abs(degrees)) + 2
    angles = math.atan2(dy, dx) + np.radians(np.linspace(0, degrees, steps))
    arc = pivot + unit.diagonal * np.column_stack([np.cos(angles), np.sin(angles)])
    return joined([unit.corners, unit.wheeled(degrees).corners, np.vstack([pivot, arc])])


def joined(outlines: Sequence[Floats]) -> Floats:
    """The outline of shapes that overlap one another."""
    # The tiny buffer closes the cracks that rounding leaves along shared edges.
    shapes = [shapely.make_valid(_shape(o)).buffer(1e-7, join_style="bevel") for o in outlines]
    whole = max(shapely.get_parts(shapely.union_all(shapes)), key=lambda part: part.area)
    return np.array(whole.simplify(1e-6).exterior.coords)[:-1]


def shared(outline: Floats, pieces: Floats) -> list[Floats]:
    """The outline of each patch that an outline has in common with some convex pieces."""
    whole = shapely.union_all([_shape(piece).buffer(1e-7, join_style="bevel") for piece in pieces])
    parts = shapely.get_parts(shapely.make_valid(_shape(outline)) & whole)
    return [np.array(part.exterior.coords)[:-1] for part in parts if part.area > 1e-4]


def _shape(points: Floats) -> Any:
    return shapely.LineString(points) if len(points) == 2 else shapely.Polygon(points)
