"""Contours, and other lines along hexsides."""

from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.grid import NEIGHBOURS, NOWHERE, Ints
from hexlos.grid.layout import CORNER_RADIUS, Floats
from hexlos.pictures.legend import Entry, icon
from hexlos.pictures.pen import Colour, Pen
from hexlos.pictures.view import Viewport, Window
from hexlos.terrain import HexMap

CONTOUR: Colour = (104, 62, 24)
LEAST_PITCH_FOR_CONTOURS = 2.5
SIDES_ICON = np.array([(-12, 5), (-4, -5), (12, -5)])
_ONE_WAY = NEIGHBOURS[:3]
"""Half of the axial steps to a hex's neighbours, so that each side is met once."""
_MOST_SIDES = 0.6
"""The share of hexsides that may be contours. With more, they could not be followed."""
_PITCH_FOR_MOST_SIDES = 40
_LEAST_PITCH_FOR_HEXSIDES = 9
"""Among smaller hexes, a line along their sides would only look ragged."""
_HEAVY = 5
"""Every fifth contour is heavier."""


def inner_sides(hexmap: HexMap, window: Window) -> Ints:
    """A row of two ids for each pair of the window's hexes that touch."""
    ids = window.ids.ravel()
    ids = ids[hexmap.present[ids]]
    q, r = hexmap.grid.axial(ids)
    sides = np.concatenate(
        [np.stack([ids, hexmap.grid.id_at_axial(q + dq, r + dr)], axis=1) for dq, dr in _ONE_WAY]
    )
    others = sides[:, 1]
    return np.asarray(sides[(others != NOWHERE) & hexmap.present[others] & window.holds(others)])


def side_lines(view: Viewport, sides: NDArray[Any], shortest: float = 0) -> Floats:
    """The two ends of each of these sides that touches the view's window."""
    sides = sides[view.window.holds(sides).any(axis=1)]
    a, b = view.centres(sides[:, 0]), view.centres(sides[:, 1])
    along = (b - a)[:, ::-1] * (1, -1) * max(CORNER_RADIUS, shortest / view.pitch) / 2
    return np.stack([(a + b) / 2 - along, (a + b) / 2 + along], axis=1)


class Contours(NamedTuple):
    interval: int
    """In levels."""
    light: Floats
    heavy: Floats
    """Each has the two ends of each stroke, in hexes on the page."""

    @classmethod
    def along(
        cls, hexmap: HexMap, window: Window, sides: Ints, pitch: float, plain: bool
    ) -> "Contours":
        """At the closest round interval that leaves them apart. If `plain`, none is heavy."""
        slopes = sides[np.not_equal(*hexmap.level[sides].T)]
        a, b = hexmap.level[slopes].T.astype(np.int32)
        most = max(30, len(sides) * _MOST_SIDES * min(1, pitch / _PITCH_FOR_MOST_SIDES) ** 0.45)
        intervals = (digit * 10**power for power in count() for digit in (1, 2, 5))
        # A step from below 0 to above it crosses a contour at any interval.
        interval = next(n for n in intervals if np.sum(a // n != b // n) <= most or n >= 10_000)
        page = Viewport(window, 1, np.zeros(2))
        if pitch < _LEAST_PITCH_FOR_HEXSIDES:
            strokes, numbers = _between_centres(hexmap, page, interval)
            heavy = numbers % _HEAVY == 0
        else:
            crossed = a // interval != b // interval
            strokes = side_lines(page, slopes[crossed])
            heavy = (a // (interval * _HEAVY) != b // (interval * _HEAVY))[crossed]
        heavy &= not plain
        return cls(interval, strokes[~heavy], strokes[heavy])

    def draw(self, pen: Pen, view: Viewport) -> None:
        low, high = view.window.bounds()
        for strokes, width in zip((self.light, self.heavy), _widths(view.pitch), strict=True):
            near = np.any(np.all((strokes >= low) & (strokes <= high), axis=2), axis=1)
            pen.lines(strokes[near] * view.pitch + view.origin, CONTOUR, width)

    def key(self, pitch: float) -> list[Entry]:
        def entry(levels: int, width: float) -> Entry:
            def draw(pen: Pen, centre: ArrayLike) -> None:
                pen.line(np.asarray(centre) + SIDES_ICON, CONTOUR, width)

            return icon(f"contour every {'level' if levels == 1 else f'{levels} levels'}", draw)

        light, heavy = _widths(pitch)
        entries = [entry(self.interval, light)] * bool(len(self.light) or len(self.heavy))
        return entries + [entry(self.interval * _HEAVY, heavy)] * bool(len(self.heavy))


def _between_centres(hexmap: HexMap, view: Viewport, interval: int) -> tuple[Floats, Ints]:
    """Strokes across the triangles that join hexes' centres, and which contour each is of."""
    ids = view.window.ids.ravel()
    q, r = hexmap.grid.axial(ids)
    first, second, third = (hexmap.grid.id_at_axial(q + dq, r + dr) for dq, dr in _ONE_WAY)
    corners = np.concatenate([np.stack([ids, one, second], axis=1) for one in (first, third)])
    corners = corners[(view.window.holds(corners) & hexmap.present[corners]).all(axis=1)]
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


def _widths(pitch: float) -> tuple[float, float]:
    light = float(np.clip(0.45 + pitch / 60, 0.5, 1.8))
    return light, 2 * light
