"""What is drawn over the hexes: observers, a line, and column and row numbers."""

import math

import numpy as np
from numpy.typing import ArrayLike

from hexlos.grid.layout import LINE_SPACING
from hexlos.pictures.colours import BLOCKED, CLEAR
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Colour, Pen, printable, text_width
from hexlos.pictures.view import View
from hexlos.rules import Sight
from hexlos.terrain import HexMap

_MOST_TAGS = 12
_PITCH_OF_A_TAG = 36
"""From this pitch up, a tag is about as wide as its hex, and sits where the label would."""
_LEAST_PITCH_FOR_OUTLINES = 14


def draw_ring(pen: Pen, centre: ArrayLike, colour: Colour = INK) -> None:
    for radius, fill in ((9, PAPER), (7.5, colour), (3, PAPER)):
        pen.dot(centre, radius, fill)


def draw_cross(pen: Pen, centre: ArrayLike) -> None:
    pen.dot(centre, 10.5, PAPER)
    pen.dot(centre, 9, BLOCKED)
    for arm in np.array([(4, 4), (4, -4)]):
        pen.line(np.asarray(centre) + np.array([arm, -arm]), PAPER, 2.3)


def mark_hexes(pen: Pen, view: View, hexmap: HexMap, ids: list[int]) -> None:
    """A ring on each, and its label unless so many labels would hide the map."""
    shown = [hex_id for hex_id in ids if view.window.holds(hex_id)]
    for hex_id in shown:
        draw_ring(pen, view.centres(hex_id))
    for hex_id in shown if len(shown) <= _MOST_TAGS or view.pitch >= _PITCH_OF_A_TAG else ():
        _tag(pen, view, hexmap, hex_id, np.array([0, -1]))


def mark_line(pen: Pen, view: View, hexmap: HexMap, sight: Sight) -> None:
    """Solid from the lower end, where the rule starts, and dashed from the blocker on."""
    a, b = hexmap.id(sight.lower), hexmap.id(sight.higher)
    colour = CLEAR if sight.clear else BLOCKED
    if view.pitch >= _LEAST_PITCH_FOR_OUTLINES:
        for hex_id in filter(view.window.holds, [*(passed.id for passed in sight.line), a, b]):
            pen.line(view.outline(hex_id), INK, 1.7)
    start, end = view.centres([a, b])
    heading = (end - start) / (np.linalg.norm(end - start) or 1)
    blocker = None if sight.blocker is None else hexmap.id(sight.blocker)
    stop = end if sight.clear else start
    if blocker is not None:
        beyond = hexmap.id(sight.wall.far) if sight.wall else blocker
        cross = view.centres([blocker, beyond]).mean(axis=0)
        stop = start + heading * ((cross - start) @ heading)
    for stroke, width in ((PAPER, 6), (colour, 3.4)):
        pen.line([start, stop], stroke, width)
        if not sight.clear:
            pen.dashes(stop, end, stroke, width)

    aside = np.array([heading[1], -heading[0]]) if a != b else np.array([0, -1])
    aside = aside if aside[1] <= 0 else -aside
    for hex_id in filter(view.window.holds, (a, b)):
        draw_ring(pen, view.centres(hex_id))
        _tag(pen, view, hexmap, hex_id, aside)
    if blocker is not None and view.window.holds(blocker):
        draw_cross(pen, cross)
    if blocker is not None and view.window.holds(blocker) and not sight.wall:
        # Away from the line where hexes are large, and otherwise away from the ends' tags.
        above = view.pitch >= _PITCH_OF_A_TAG and (view.centres(blocker) - stop) @ aside > -1
        _tag(pen, view, hexmap, blocker, aside if above else -aside, BLOCKED)


def _tag(
    pen: Pen, view: View, hexmap: HexMap, hex_id: int, side: ArrayLike, colour: Colour = INK
) -> None:
    label = printable(hexmap.labels.label(hex_id))
    offset = np.asarray(side) * (text_width(label, 15) / 2 + 20, 24)
    if view.pitch >= _PITCH_OF_A_TAG:
        offset = np.array([0, 22 if offset[1] > 0 else -22])
    x, y = view.centres(hex_id) + offset
    pen.tag(x, y, label, colour=colour)


def number_edges(pen: Pen, view: View, left: int, top: int) -> None:
    """Column numbers above the map, and row numbers to its left."""
    grid, ids = view.window.grid, view.window.ids
    spacings = (LINE_SPACING, 1) if grid.flat_topped else (1, LINE_SPACING)
    for axis, edge in enumerate((ids[0], ids[:, 0])):
        numbers = grid.numbers(edge)[axis]
        step = max(1, round_number(140 / (view.pitch * spacings[axis])))
        chosen = numbers % step == 0
        chosen[0] |= not chosen.any()
        for number, (x, y) in zip(numbers[chosen], view.centres(edge[chosen]), strict=True):
            if axis == 0:
                pen.box(x - 0.5, top - 6, x + 0.5, top - 1, FAINT_INK)
                pen.text(x, top - 9, f"{number:02d}", 12, FAINT_INK, "ms")
            else:
                pen.box(left - 6, y - 0.5, left - 1, y + 0.5, FAINT_INK)
                pen.text(left - 9, y, f"{number:02d}", 12, FAINT_INK, "rm")


def label_some(pen: Pen, view: View, hexmap: HexMap) -> None:
    """For a map with labels of its own, where column and row numbers would mean little."""
    step = math.ceil(170 / view.pitch)
    ids = view.window.ids
    some = ids[min(step, len(ids)) // 2 :: step, min(step, ids.shape[1]) // 2 :: step].ravel()
    for hex_id in some[hexmap.present[some]].tolist():
        x, y = centre = view.centres(hex_id)
        pen.dot(centre, 2.5, INK)
        pen.tag(x, y - 13, printable(hexmap.labels.label(hex_id)), 11, FAINT_INK)


def round_number(most: float) -> float:
    """The greatest of 1, 2 and 5 times a power of ten that is no more than `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return next((digit * power for digit in (5, 2) if digit * power <= most), power)
