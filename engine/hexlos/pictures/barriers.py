"""Walls on their hexsides, and each hex's points of hindrance."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from hexlos.grid import Ints
from hexlos.pictures.borders import SIDES_ICON
from hexlos.pictures.legend import Entry, icon
from hexlos.pictures.pen import PAPER, Colour, Pen
from hexlos.pictures.view import Viewport
from hexlos.terrain import HexMap

WALL: Colour = (112, 40, 92)
POINTS: Colour = (20, 74, 48)
_LEAST_PITCH_FOR_DOTS, _LEAST_PITCH_FOR_NUMBERS = 6, 36


def draw_walls(pen: Pen, ends: ArrayLike, pitch: float, colour: Colour = WALL) -> None:
    """With a pale edge, which shows on dark ground and tells them from contours in grey."""
    width = float(np.clip(pitch / 9, 1.5, 8))
    pen.lines(ends, PAPER, 1.5 * width)
    pen.lines(ends, colour, width)


def wall_icon(name: str, pitch: float, colour: Colour = WALL) -> Entry:
    return icon(name, lambda pen, at: draw_walls(pen, [at + SIDES_ICON], max(pitch, 36), colour))


def draw_hindrance(pen: Pen, view: Viewport, hexmap: HexMap, ids: Ints) -> None:
    """A badge with the points in each hex, or where hexes are small, a dot that grows with them."""
    pitch, numbered = view.pitch, view.pitch >= _LEAST_PITCH_FOR_NUMBERS
    ids = ids[hexmap.hindrance[ids] > 0]
    for points in np.unique(hexmap.hindrance[ids]).tolist() * (pitch >= _LEAST_PITCH_FOR_DOTS):
        offset = np.array((0.375, 0.02) if numbered else (0, -0.3)) * pitch
        centres = view.centres(ids[hexmap.hindrance[ids] == points]) + offset
        radius = pitch * (0.11 if numbered else 0.08 * min(points, 4) ** 0.5)
        pen.stamp(partial(_dot, radius), radius, centres, [POINTS] * len(centres))
        for x, y in centres.tolist() if numbered else ():
            pen.text(x, y, str(points), int(pitch / (3.9 + 1.3 * len(str(points)))), PAPER)


def _dot(radius: float, pen: Pen, centre: ArrayLike, colour: Colour) -> None:
    pen.dot(centre, radius, colour)


def hindrance_key(view: Viewport, hexmap: HexMap) -> list[Entry]:
    if view.pitch < _LEAST_PITCH_FOR_DOTS or not hexmap.hindrance[view.window.ids].any():
        return []
    if view.pitch >= _LEAST_PITCH_FOR_NUMBERS:
        return [icon("points of hindrance", lambda pen, centre: draw_points(pen, centre, 1))]
    return [icon("hindrance, larger for more", partial(_dot, 4, colour=POINTS))]


def draw_points(pen: Pen, centre: ArrayLike, points: int) -> None:
    x, y = np.asarray(centre)
    pen.dot(centre, 8, POINTS)
    pen.text(x, y, str(points), 12 if points < 100 else 8, PAPER)
