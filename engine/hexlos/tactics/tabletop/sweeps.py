"""Continuous collision detection: when a moving block overlaps a shape, solved for exactly.

Everything here is in the block's own frame: its front edge runs from (-frontage/2, 0) to
(frontage/2, 0), and it lies behind that. Other shapes are convex *pieces*, an array of shape
(..., corners, 2). A *span* is a stretch of a move, in centimetres or degrees, during which the
block overlaps a piece.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.grid.layout import Floats

TOUCH = 1e-4
"""A gap or an overlap of up to this many centimetres is a touch."""

Spans = tuple[Floats, Floats]
"""Starts and ends. A span that never happens starts at infinity."""


@dataclass(frozen=True)
class Block:
    """A rectangle that may sink `margin` into a piece before that counts as an overlap."""

    frontage: float
    depth: float
    margin: float = TOUCH

    def overlap(self, pieces: Floats) -> Floats:
        """How far the block must move to be clear of each piece: negative if it is already.

        By the separating axis theorem, two convex shapes are apart if and only if their
        projections on the normal of some edge are. The least overlap of those is the depth.
        """
        normals = _normal_angles(pieces)
        own_axes = np.broadcast_to([0, np.pi / 2], (*normals.shape[:-1], 2))
        angles = np.concatenate([normals, own_axes], axis=-1)
        cos, sin = np.cos(angles), np.sin(angles)
        projected = (pieces + np.array([0, self.depth / 2])) @ np.stack([cos, sin], axis=-2)
        reach = (self.frontage * abs(cos) + self.depth * abs(sin)) / 2
        depths: Floats = np.minimum(reach - projected.min(axis=-2), reach + projected.max(axis=-2))
        return np.asarray(depths.min(axis=-1))

    def advance_spans(self, pieces: Floats) -> Spans:
        """From where the front edge meets each piece, to where the rear edge leaves it."""
        near, far = lane_extent(pieces, self.frontage / 2 - self.margin)
        ends = far + self.depth
        return np.where(ends > self.margin, near, np.inf), ends

    def wheel_spans(self, pieces: Floats, sign: int) -> Spans:
        """Several spans a piece, for a full circle to the right (`sign` 1) or the left (-1).

        Overlap can only begin or end as a corner of one shape crosses the line of an edge of
        the other. So find all those angles, and test once between each two.
        """
        pivot = np.array([self.frontage / 2, 0])
        around = pieces * np.array([sign, 1]) - pivot
        diagonal = np.hypot(self.frontage, self.depth)
        in_reach = in_box(around, -diagonal, diagonal)
        if not in_reach.any():
            return np.full((len(pieces), 1), np.inf), np.zeros((len(pieces), 1))
        around = around[in_reach]
        events = np.sort(self._crossings(around) % 360, axis=-1)
        events = np.pad(events, ((0, 0), (1, 1)), constant_values=(0, 360))
        between = _rotated(around[:, None], (events[:, :-1, None] + events[:, 1:, None]) / 2)
        shrunk = Block(self.frontage - 2 * self.margin, self.depth - 2 * self.margin)
        overlaps = shrunk.overlap(between + pivot + np.array([0, self.margin])) > 0
        starts = np.full((len(pieces), overlaps.shape[1]), np.inf)
        ends = np.zeros_like(starts)
        starts[in_reach], ends[in_reach] = np.where(overlaps, events[:, :-1], np.inf), events[:, 1:]
        return starts, ends

    def after_wheels(self, pieces: Floats, degrees: Floats, sign: int) -> Floats:
        """The pieces as the block finds them after each wheel, with the wheels as a new axis."""
        pivot = np.array([sign * self.frontage / 2, 0])
        return np.asarray(_rotated(pieces - pivot, sign * degrees[:, None, None]) + pivot)

    def grazing_wheels(self, points: Floats, sign: int) -> Floats:
        """The wheels after which a side of the block, going straight on, just touches a point."""
        around = points * np.array([sign, 1]) - np.array([self.frontage / 2, 0])
        return _angles_onto(around[:, None], 0, np.array([0, -self.frontage])).ravel() % 360

    def pinches(self, points: Floats, sign: int) -> tuple[Floats, Floats]:
        """Each advance and wheel after which the block's sides just touch two of the points."""
        around = points * np.array([sign, 1]) - np.array([self.frontage / 2, 0])
        # Where the first point and the second lie: on the inner side, or on the outer.
        first, second = np.array([[0, 0, 1], [0, 1, 1]]) * -self.frontage
        degrees = _angles_onto((around[:, None] - around)[:, :, None], 0, first - second) % 360
        across, ahead = around.T[:, :, None, None, None]
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        advances = ahead - (across * cos - first[:, None]) / np.where(sin > 1e-9, sin, np.nan)
        return advances.ravel(), degrees.ravel()

    def _crossings(self, around: Floats) -> Floats:
        """The right wheels, about the origin, at which a corner crosses the line of an edge."""
        near = -self.margin
        left, rear = self.margin - self.frontage, self.margin - self.depth
        own_normals = np.array([0, 0, np.pi / 2, np.pi / 2])
        theirs = _angles_onto(around[:, :, None], own_normals, np.array([near, left, near, rear]))
        normals = _normal_angles(around)
        offsets = around[..., 0] * np.cos(normals) + around[..., 1] * np.sin(normals)
        corners = np.array([(near, near), (left, near), (left, rear), (near, rear)])
        ours = -_angles_onto(corners, normals[..., None], offsets[..., None])
        return np.concatenate([theirs, ours], axis=1).reshape(len(around), -1)


def in_box(pieces: Floats, low: Floats, high: Floats) -> NDArray[np.bool_]:
    """Whether each piece's bounding box meets the box from `low` to `high`."""
    return np.asarray(((pieces.max(axis=1) >= low) & (pieces.min(axis=1) <= high)).all(axis=1))


def lane_extent(pieces: Floats, half_width: float) -> tuple[Floats, Floats]:
    """How far ahead each piece begins and ends within a lane; (inf, -inf) if it is outside."""
    across, ahead = pieces[..., 0], pieces[..., 1]
    following = np.arange(1, across.shape[-1] + 1) % across.shape[-1]
    next_across, rise = across[..., following], ahead[..., following] - ahead
    found = [np.where(abs(across) <= half_width, ahead, np.nan)]
    for side in (-half_width, half_width):
        crosses = (across < side) != (next_across < side)
        share = (side - across) / np.where(crosses, next_across - across, np.nan)
        found.append(ahead + share * rise)
    points = np.concatenate(found, axis=-1)
    return (
        np.fmin.reduce(points, axis=-1, initial=np.inf),
        np.fmax.reduce(points, axis=-1, initial=-np.inf),
    )


def covered(spans: Spans, limit: ArrayLike) -> Floats:
    """How much of 0 to `limit` lies in at least one span. Spans run along the last axis."""
    most = np.asarray(limit, np.float64)[..., None]
    starts = np.clip(spans[0], 0, most)
    ends = np.clip(spans[1], starts, most)
    # Sorting starts and ends separately keeps their union, and leaves no span inside another.
    starts, ends = np.sort(starts, axis=-1), np.sort(ends, axis=-1)
    starts[..., 1:] = np.maximum(starts[..., 1:], ends[..., :-1])
    return np.asarray((ends - starts).sum(axis=-1))


def merged(spans: Spans) -> Spans:
    """The spans of all the pieces as one sorted list, with those that overlap merged."""
    happens = np.isfinite(spans[0])
    starts, ends = np.sort(spans[0][happens]), np.sort(spans[1][happens])
    gaps = np.flatnonzero(starts[1:] > ends[:-1])
    return np.concatenate([starts[:1], starts[gaps + 1]]), np.concatenate([ends[gaps], ends[-1:]])


def _normal_angles(pieces: Floats) -> Floats:
    edges = np.roll(pieces, -1, axis=-2) - pieces
    return np.arctan2(edges[..., 0], -edges[..., 1])


def _rotated(points: Floats, degrees: Floats) -> Floats:
    """Fixed points as a block sees them after it has wheeled right about the origin."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    across, ahead = points[..., 0], points[..., 1]
    return np.stack([across * cos - ahead * sin, across * sin + ahead * cos], axis=-1)


def _angles_onto(points: Floats, normal: ArrayLike, offset: Floats) -> Floats:
    """Both rotations, in degrees, that put a point on a line; or the nearest, if none does.

    A point at radius r and angle a, rotated by t, is on the line when r cos(a + t - normal) is
    the line's offset from the origin.
    """
    radius = np.maximum(np.hypot(points[..., 0], points[..., 1]), 1e-12)
    middle = np.asarray(normal) - np.arctan2(points[..., 1], points[..., 0])
    spread = np.arccos(np.clip(offset / radius, -1, 1))
    return np.asarray(np.degrees(np.stack([middle - spread, middle + spread], axis=-1)))
