"""What a unit can look at, and which of its faces an enemy stands before."""

import math
from typing import Literal

import numpy as np

from hexlos.grid.layout import Floats
from hexlos.tactics.tabletop.sweeps import TOUCH, lane_extent
from hexlos.tactics.tabletop.units import Unit

Face = Literal["front", "right", "rear", "left"]
FACES: tuple[Face, ...] = ("front", "right", "rear", "left")
"""In the order of a unit's corners: each face runs from its corner to the next."""


def face_edge(unit: Unit, face: Face) -> Floats:
    """The two ends of a face, on the table."""
    first = FACES.index(face)
    return unit.corners[[first, (first + 1) % 4]]


def bearings(unit: Unit, points: Floats) -> Floats:
    """The degrees off straight ahead that each point lies, from the front edge's nearest point."""
    across, ahead = unit.to_own(points).T
    beside = np.maximum(abs(across) - unit.frontage / 2 - TOUCH, 0)
    return np.asarray(np.degrees(np.arctan2(beside, ahead + TOUCH)))


def bearing_of(unit: Unit, target: Unit) -> float:
    """The least bearing of any part of the target."""
    _, far = lane_extent(unit.to_own(target.corners), unit.frontage / 2)
    return 0.0 if far >= 0 else float(bearings(unit, target.corners).min())


def zone_depths(target: Unit, points: Floats, zone_angle: float) -> Floats:
    """How far inside each zone each point lies, negative if outside; zones on the last axis."""
    own = target.to_own(points)
    across, ahead = own[..., 0], own[..., 1] + target.depth / 2
    cos, sin = math.cos(math.radians(zone_angle)), math.sin(math.radians(zone_angle))
    half_width, half_depth = target.frontage / 2, target.depth / 2

    # The lines of opposite zones meet inside the target or behind it, hence the second bounds.
    def end(out: Floats) -> Floats:
        return np.minimum(out * sin - (abs(across) - half_width) * cos, out)

    def flank(out: Floats) -> Floats:
        return np.minimum(out * cos - (abs(ahead) - half_depth) * sin, out)

    front, rear = end(ahead - half_depth), end(-ahead - half_depth)
    right, left = flank(across - half_width), flank(-across - half_width)
    return np.stack([front, right, rear, left], axis=-1)


def count_models(charger: Unit, target: Unit, zone_angle: float) -> dict[Face, int]:
    """For each zone that the charger stands in at all, its models that are wholly there."""
    depths = zone_depths(target, charger.model_corners, zone_angle)
    wholly = (depths >= -TOUCH).all(axis=1).sum(axis=0)
    partly = (depths > TOUCH).any(axis=(0, 1))
    stands_in = partly | (wholly > 0) | (not partly.any())
    return {face: int(wholly[index]) for index, face in enumerate(FACES) if stands_in[index]}


def zone_lines(target: Unit, zone_angle: float, length: float) -> Floats:
    """The boundary from each corner, as two points on the table."""
    angle = math.radians(zone_angle)
    outwards = np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)]) * [math.sin(angle), math.cos(angle)]
    ends = target.to_table(target.to_own(target.corners) + outwards * length)
    return np.stack([target.corners, ends], axis=1)
