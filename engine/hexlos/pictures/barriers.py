"""Walls on their hexsides, and each hex's points of hindrance."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from hexlos.pictures.legend import Entry, icon
from hexlos.pictures.pen import PAPER, Colour, Pen
from hexlos.pictures.view import View
from hexlos.terrain import HexMap

WALL: Colour = (112, 40, 92)
POINTS: Colour = (20, 74, 48)
_HALF_A_SIDE = 0.5 / 3**0.5
_LEAST_PITCH_FOR_DOTS, _LEAST_PITCH_FOR_NUMBERS = 6, 36


def draw_walls(pen: Pen, view: View, hexmap: HexMap) -> list[Entry]:
    """Gives the key to what it drew."""
    sides = hexmap.walls.table[:, :2]
    sides = sides[np.isin(sides, view.window.ids).any(axis=1)]
    if not len(sides):
        return []
    a, b = view.centres(sides[:, 0]), view.centres(sides[:, 1])
    along = (b - a)[:, ::-1] * (_HALF_A_SIDE, -_HALF_A_SIDE)
    walls = np.stack([(a + b) / 2 - along, (a + b) / 2 + along], axis=1)
    width = float(np.clip(view.pitch / 9, 1.5, 6))
    # A pale edge, so that they show on dark ground too.
    for colour, stroke in ((PAPER, 1.5 * width), (WALL, width)):
        for wall in walls:
            pen.line(wall, colour, stroke)
            for end in wall if width > 2 else ():
                pen.dot(end, stroke / 2, colour)
    return [wall_entry()]


def wall_entry() -> Entry:
    def draw(pen: Pen, centre: ArrayLike) -> None:
        pen.line(np.asarray(centre) + np.array([(-12, 5), (-4, -5), (12, -5)]), WALL, 4)

    return icon("wall", draw)


def draw_hindrance(pen: Pen, view: View, hexmap: HexMap) -> list[Entry]:
    """A badge with the points in each hex, or where hexes are small, a dot that grows with them."""
    ids = view.window.ids.ravel()
    ids = ids[hexmap.hindrance[ids] > 0]
    if not len(ids) or view.pitch < _LEAST_PITCH_FOR_DOTS:
        return []
    numbered = view.pitch >= _LEAST_PITCH_FOR_NUMBERS
    half = int(view.pitch / 5) + 2

    @cache
    def stamp(points: int) -> Image.Image:
        sheet = Pen(Image.new("RGB", (2 * half, 2 * half)))
        share = 0.12 if numbered else 0.08 * min(points, 4) ** 0.5
        sheet.dot((half, half), share * view.pitch, PAPER)
        return sheet.image.convert("L")

    offset = np.array((0.385, 0.02) if numbered else (0, -0.3)) * view.pitch
    places = (view.centres(ids) + offset).round().astype(int).tolist()
    for (x, y), points in zip(places, hexmap.hindrance[ids].tolist(), strict=True):
        pen.image.paste(POINTS, (x - half, y - half), stamp(points))
        if numbered:
            pen.text(x, y, str(points), int(view.pitch / (3.7 + len(str(points)))), PAPER)
    if numbered:
        return [points_entry()]
    return [icon("hindrance, larger for more", lambda pen, centre: pen.dot(centre, 4, POINTS))]


def draw_points(pen: Pen, centre: ArrayLike, points: int) -> None:
    x, y = np.asarray(centre)
    pen.dot(centre, 8, POINTS)
    pen.text(x, y, str(points), 12 if points < 100 else 8, PAPER)


def points_entry() -> Entry:
    return icon("points of hindrance", lambda pen, centre: draw_points(pen, centre, 1))
