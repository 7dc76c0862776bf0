"""What is drawn over the hexes: observers, a line, and column and row numbers."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from hexlos.grid.layout import spacings
from hexlos.pictures.colours import BLOCKED, CLEAR
from hexlos.pictures.lettering import printable
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Colour, Pen
from hexlos.pictures.view import Viewport
from hexlos.rules import Sight
from hexlos.terrain import HexMap
from hexlos.terrain.symbols import circle

_MOST_TAGS = 12
_LEAST_PITCH_FOR_OUTLINES = 14


def draw_ring(pen: Pen, centre: ArrayLike, colour: Colour = INK) -> None:
    for radius, fill in ((9, PAPER), (7.5, colour), (3, PAPER)):
        pen.dot(centre, radius, fill)


def draw_cross(pen: Pen, centre: ArrayLike, radius: float = 9) -> None:
    pen.dot(centre, radius * 7 / 6, PAPER)
    pen.dot(centre, radius, BLOCKED)
    arms = np.array([[(1, 1), (-1, -1)], [(1, -1), (-1, 1)]]) * 0.4 * radius
    pen.lines(np.asarray(centre) + arms, PAPER, radius / 4)


def mark_icon(count: int, labelled: bool) -> Callable[[Pen, ArrayLike], None]:
    """For the key: what `mark_hexes` draws on each of so many hexes."""
    frame = 12.5 * circle(6)[np.arange(7) % 6]
    if labelled:
        return lambda pen, centre: pen.line(np.asarray(centre) + frame, INK, 3.5)
    return draw_ring if count <= _MOST_TAGS else lambda pen, centre: pen.dot(centre, 4, INK)


def mark_hexes(pen: Pen, view: Viewport, hexmap: HexMap, ids: list[int], labelled: bool) -> None:
    """A frame round a labelled hex, which leaves its level in sight. Any other gets a ring and
    a tag, or a dot where so many would hide the map."""
    shown = [hex_id for hex_id in ids if view.window.holds(hex_id)]
    if labelled:
        _frame(pen, view, shown, INK)
        return
    for hex_id in shown:
        if len(ids) <= _MOST_TAGS:
            draw_ring(pen, view.centres(hex_id))
        else:
            pen.dot(view.centres(hex_id), min(5, view.pitch / 3), INK)
    for hex_id in shown if len(ids) <= _MOST_TAGS else ():
        _tag(pen, view, hexmap, hex_id, np.array([0, -1]))


def _frame(pen: Pen, view: Viewport, ids: list[int], colour: Colour) -> None:
    width, outlines = view.pitch / 14, view.outlines(ids)
    pen.lines(outlines, PAPER, 1.8 * width)
    pen.lines(outlines, INK, 1.15 * width)  # so that a coloured frame is as plain in grey
    if colour != INK:
        pen.lines(outlines, colour, 0.65 * width)


def mark_line(pen: Pen, view: Viewport, hexmap: HexMap, sight: Sight, labelled: bool) -> None:
    """Solid from the lower end, where the rule starts, and dashed from the blocker on."""
    a, b = hexmap.id(sight.lower), hexmap.id(sight.higher)
    colour, holds = CLEAR if sight.clear else BLOCKED, view.window.holds
    if view.pitch >= _LEAST_PITCH_FOR_OUTLINES:
        crossed = [*filter(holds, [*(passed.id for passed in sight.line), a, b])]
        pen.lines(view.outlines(crossed), INK, max(1.7, view.pitch / 30))
    start, end = view.centres([a, b])
    heading = (end - start) / (np.linalg.norm(end - start) or 1)
    blocker = None if sight.blocker is None else hexmap.id(sight.blocker)
    stop = end if sight.clear else start
    if blocker is not None:
        beyond = hexmap.id(sight.wall.far) if sight.wall else blocker
        cross = view.centres([blocker, beyond]).mean(axis=0)
        stop = start + heading * ((cross - start) @ heading)
    if labelled:
        _frame(pen, view, [*filter(holds, (a, b))], INK)
        if blocker is not None and holds(blocker) and not sight.wall:
            _frame(pen, view, [blocker], BLOCKED)
            cross = cross - (0.39 * view.pitch, 0)
    weight = float(np.clip(view.pitch / 18, 3.4, 5))
    for stroke, width in ((PAPER, weight + 2.6), (colour, weight)):
        pen.line([start, stop], stroke, width)
        if not sight.clear:
            pen.dashes(stop, end, stroke, width)

    aside = np.array([heading[1], -heading[0]]) if a != b else np.array([0, -1])
    aside = aside if aside[1] <= 0 else -aside
    for hex_id in () if labelled else filter(holds, (a, b)):
        draw_ring(pen, view.centres(hex_id))
        _tag(pen, view, hexmap, hex_id, aside)
    if blocker is not None and holds(blocker):
        draw_cross(pen, cross, view.pitch / 8 if labelled else 9)
        if not labelled and not sight.wall:
            _tag(pen, view, hexmap, blocker, -aside, BLOCKED)


def _tag(
    pen: Pen, view: Viewport, hexmap: HexMap, hex_id: int, side: ArrayLike, colour: Colour = INK
) -> None:
    """It states the level, since the ring hides the hex's tint."""
    text = f"{printable(hexmap.labels.label(hex_id))}, level {hexmap.level[hex_id]}"
    x, y = view.centres(hex_id) + np.asarray(side) * (pen.font.width(text, 14) / 2 + 20, 24)
    pen.tag(x, y, text, 14, colour)


def number_edges(pen: Pen, view: Viewport) -> None:
    """Column numbers above the map, and row numbers to its left."""
    grid, ids = view.window.grid, view.window.ids
    apart, (left, top) = spacings(grid.layout), view.bounds()[0]
    for axis, edge in enumerate((ids[0], ids[:, 0])):
        numbers = grid.numbers(edge)[axis]
        step = max(1, round_number(140 / (view.pitch * apart[axis])))
        chosen = numbers % step == 0
        chosen[0] |= not chosen.any()
        for number, (x, y) in zip(numbers[chosen], view.centres(edge[chosen]), strict=True):
            if axis == 0:
                pen.box(x - 0.5, top - 6, x + 0.5, top - 1, FAINT_INK)
                pen.text(x, top - 9, f"{number:02d}", 12, FAINT_INK, "ms")
            else:
                pen.box(left - 6, y - 0.5, left - 1, y + 0.5, FAINT_INK)
                pen.text(left - 9, y, f"{number:02d}", 12, FAINT_INK, "rm")


def label_some(pen: Pen, view: Viewport, hexmap: HexMap) -> None:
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
