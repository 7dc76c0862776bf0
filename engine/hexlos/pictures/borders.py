"""Contours, walls and other lines along hexsides."""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.grid import NEIGHBOURS, Ints
from hexlos.grid.layout import CORNER_RADIUS, Floats
from hexlos.pictures.legend import Entry, icon
from hexlos.pictures.pen import PAPER, Colour, Pen
from hexlos.pictures.view import Viewport
from hexlos.terrain import HexMap

CONTOUR: Colour = (104, 62, 24)
WALL: Colour = (112, 40, 92)
LEAST_PITCH_FOR_CONTOURS = 2.5
_SIDES_ICON = np.array([(-12, 5), (-4, -5), (12, -5)])
_ONE_WAY = NEIGHBOURS[:3]
"""Half of the axial steps to a hex's neighbours, so that each side is met once."""
_MOST_SIDES = 0.6
"""The share of hexsides that may be contours. With more, they could not be followed."""
_PITCH_FOR_MOST_SIDES = 40
_LEAST_PITCH_FOR_HEXSIDES = 9
"""Among smaller hexes, a line along their sides would only look ragged."""
_HEAVY = 5
"""Every fifth contour is heavier."""


def inner_sides(hexmap: HexMap, view: Viewport) -> Ints:
    """A row of two ids for each pair of the view's hexes that touch."""
    return np.concatenate([_groups(hexmap, view, step) for step in _ONE_WAY])


def _groups(hexmap: HexMap, view: Viewport, *steps: tuple[int, int]) -> Ints:
    """Rows of an id and those at these axial steps from it, where the view has all the hexes."""
    ids = view.ids.ravel()
    q, r = hexmap.grid.axial(ids)
    groups = np.stack([ids, *(hexmap.grid.id_at_axial(q + dq, r + dr) for dq, dr in steps)], axis=1)
    return np.asarray(groups[(view.holds(groups) & hexmap.present[groups]).all(axis=1)])


def side_lines(view: Viewport, sides: NDArray[Any], shortest: float = 0) -> Floats:
    """The two ends of each of these sides that touches the view."""
    sides = sides[view.holds(sides).any(axis=1)]
    a, b = view.centres(sides[:, 0]), view.centres(sides[:, 1])
    along = (b - a)[:, ::-1] * (1, -1) * max(CORNER_RADIUS, shortest / view.pitch) / 2
    return np.stack([(a + b) / 2 - along, (a + b) / 2 + along], axis=1)


def draw_walls(pen: Pen, ends: ArrayLike, pitch: float, colour: Colour = WALL) -> None:
    """With a pale edge, which shows on dark ground and tells them from contours in grey."""
    width = float(np.clip(pitch / 9, 1.5, 8))
    pen.lines(ends, PAPER, 1.5 * width)
    pen.lines(ends, colour, width)


def wall_icon(name: str, pitch: float, colour: Colour = WALL) -> Entry:
    return icon(name, lambda pen: draw_walls(pen, [_SIDES_ICON], max(pitch, 36), colour))


class Contours:
    """At the closest round interval that leaves them apart. If `plain`, none is heavy."""

    def __init__(self, hexmap: HexMap, view: Viewport, sides: Ints, plain: bool) -> None:
        pitch = view.pitch
        slopes = sides[np.not_equal(*hexmap.level[sides].T)]
        a, b = hexmap.level[slopes].T.astype(np.int32)
        most = max(30, len(sides) * _MOST_SIDES * min(1, pitch / _PITCH_FOR_MOST_SIDES) ** 0.45)
        intervals = (digit * 10**power for power in count() for digit in (1, 2, 5))
        # A step from below 0 to above it crosses a contour at any interval.
        interval = next(n for n in intervals if np.sum(a // n != b // n) <= most or n >= 10_000)
        if pitch < _LEAST_PITCH_FOR_HEXSIDES:
            strokes, numbers = _between_centres(hexmap, view, interval)
            heavy = numbers % _HEAVY == 0
        else:
            crossed = a // interval != b // interval
            strokes = side_lines(view, slopes[crossed])
            heavy = (a // (interval * _HEAVY) != b // (interval * _HEAVY))[crossed]
        heavy &= not plain
        width = float(np.clip(0.45 + pitch / 60, 0.5, 1.8))
        self.weights = [(interval, strokes[~heavy], width)] if len(strokes) else []
        """For the light and the heavy: levels apart, the two ends of each stroke, and width."""
        if heavy.any():
            self.weights.append((interval * _HEAVY, strokes[heavy], 2 * width))

    def draw(self, pen: Pen, low: Floats, high: Floats) -> None:
        """Those with an end between these corners."""
        for _, strokes, width in self.weights:
            near = np.any(np.all((strokes >= low) & (strokes <= high), axis=2), axis=1)
            pen.lines(strokes[near], CONTOUR, width)

    def key(self) -> list[Entry]:
        def entry(levels: int, width: float) -> Entry:
            name = f"contour every {'level' if levels == 1 else f'{levels} levels'}"
            return icon(name, lambda pen: pen.line(_SIDES_ICON, CONTOUR, width))

        return [entry(levels, width) for levels, _, width in self.weights]


def _between_centres(hexmap: HexMap, view: Viewport, interval: int) -> tuple[Floats, Ints]:
    """Strokes across the triangles that join hexes' centres, and which contour each is of."""
    first, second, third = _ONE_WAY
    corners = np.concatenate([_groups(hexmap, view, one, second) for one in (first, third)])
    corners = np.take_along_axis(corners, hexmap.level[corners].argsort(axis=1), axis=1)

    bands = hexmap.level[corners].astype(np.int64) // interval
    crossings = bands[:, 2] - bands[:, 0]
    numbers = np.arange(crossings.sum()) - (crossings.cumsum() - 1 - bands[:, 2]).repeat(crossings)
    low, middle, high = corners.repeat(crossings, axis=0).T
    heights = numbers * interval - 0.5
    other: Any = np.where(heights < hexmap.level[middle], low, high)

    def crossing(a: Ints, b: Ints) -> Floats:
        start, end = hexmap.level[a].astype(np.float64), hexmap.level[b]
        share = ((heights - start) / (end - start))[:, None]
        return np.asarray(view.centres(a) * (1 - share) + view.centres(b) * share)

    return np.stack([crossing(low, high), crossing(middle, other)], axis=1), numbers
