"""What is drawn over the hexes: observers, a line, hindrance, and column and row numbers."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from hexlos.grid import Ints
from hexlos.grid.layout import Floats, spacings
from hexlos.pictures.colours import BLOCKED, CLEAR
from hexlos.pictures.legend import Entry, icon, round_number
from hexlos.pictures.lettering import printable
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Colour, Pen, Shape
from hexlos.pictures.view import Viewport
from hexlos.rules import Sight
from hexlos.terrain import HexMap
from hexlos.terrain.symbols import circle

POINTS: Colour = (20, 74, 48)
_MOST_TAGS = 12
_LEAST_PITCH_FOR_DOTS, _LEAST_PITCH_FOR_OUTLINES, _LEAST_PITCH_FOR_BADGES = 6, 14, 36


def draw_ring(pen: Pen) -> None:
    for radius, fill in ((9, PAPER), (7.5, INK), (3, PAPER)):
        pen.dot(radius, fill)


def draw_cross(pen: Pen, radius: float = 9) -> None:
    pen.dot(radius * 7 / 6, PAPER)
    pen.dot(radius, BLOCKED)
    pen.lines(np.array([[(1, 1), (-1, -1)], [(1, -1), (-1, 1)]]) * 0.4 * radius, PAPER, radius / 4)


def draw_badge(pen: Pen, points: int = 1, radius: float = 8) -> None:
    pen.dot(radius, POINTS)
    pen.text(0, 0, str(points), int(radius * 7 / (3 + len(str(points)))), PAPER)


def draw_hindrance(pen: Pen, view: Viewport, hexmap: HexMap, ids: Ints) -> None:
    """A badge with the points in each hex, or where hexes are small, a dot that grows with them."""
    ids, pitch = ids[hexmap.hindrance[ids] > 0], view.pitch
    for points in np.unique(hexmap.hindrance[ids]).tolist():
        centres = view.centres(ids[hexmap.hindrance[ids] == points])
        if pitch >= _LEAST_PITCH_FOR_BADGES:
            for x, y in centres.tolist():
                draw_badge(pen.moved(x + 0.375 * pitch, y + 0.02 * pitch), points, 0.11 * pitch)
        elif pitch >= _LEAST_PITCH_FOR_DOTS:
            radius = 0.08 * pitch * min(points, 4) ** 0.5
            pen.moved(0, -0.3 * pitch).stamp("dot", radius, centres, [POINTS] * len(centres))


def hindrance_key(view: Viewport, hexmap: HexMap) -> list[Entry]:
    if view.pitch < _LEAST_PITCH_FOR_DOTS or not hexmap.hindrance[view.ids].any():
        return []
    if view.pitch >= _LEAST_PITCH_FOR_BADGES:
        return [icon("points of hindrance", draw_badge)]
    return [icon("hindrance, larger for more", lambda pen: pen.dot(4, POINTS))]


def mark_icon(count: int, labelled: bool) -> Shape:
    """For the key: what `mark_hexes` draws on each of so many hexes."""
    if labelled:
        return lambda pen: pen.line(12.5 * circle(6)[np.arange(7) % 6], INK, 3.5)
    return draw_ring if count <= _MOST_TAGS else lambda pen: pen.dot(4, INK)


def mark_hexes(
    pen: Pen, view: Viewport, hexmap: HexMap, ids: Collection[int], labelled: bool, side: ArrayLike
) -> None:
    """A frame round a labelled hex, which leaves its level in sight. Any other gets a ring and
    a tag on this side, or a dot where so many would hide the map."""
    shown = [hex_id for hex_id in ids if view.holds(hex_id)]
    if labelled:
        _frame(pen, view, shown, INK)
    elif len(ids) > _MOST_TAGS:
        pen.stamp("dot", min(5, view.pitch / 3), view.centres(shown), [INK] * len(shown))
    else:
        for centre in view.centres(shown):
            draw_ring(pen.moved(*centre))
        for hex_id in shown:
            _tag(pen, view, hexmap, hex_id, side)


def _frame(pen: Pen, view: Viewport, ids: list[int], colour: Colour) -> None:
    width, outlines = view.pitch / 14, view.outlines(ids)
    pen.lines(outlines, PAPER, 1.8 * width)
    pen.lines(outlines, INK, 1.15 * width)  # so that a coloured frame is as plain in grey
    if colour != INK:
        pen.lines(outlines, colour, 0.65 * width)


def mark_line(pen: Pen, view: Viewport, hexmap: HexMap, sight: Sight, labelled: bool) -> None:
    """Solid from the lower end, where the rule starts, and dashed from the blocker on."""
    a, b = hexmap.id(sight.lower), hexmap.id(sight.higher)
    holds = view.holds
    if view.pitch >= _LEAST_PITCH_FOR_OUTLINES:
        crossed = [*filter(holds, [*(passed.id for passed in sight.line), a, b])]
        pen.lines(view.outlines(crossed), INK, max(1.7, view.pitch / 30))
    start, end = view.centres([a, b])
    heading = (end - start) / (np.linalg.norm(end - start) or 1)
    blocker = None if sight.blocker is None else hexmap.id(sight.blocker)
    stop = start
    if blocker is not None:
        beyond = hexmap.id(sight.wall.far) if sight.wall else blocker
        cross = view.centres([blocker, beyond]).mean(axis=0)
        stop = start + heading * ((cross - start) @ heading)
    if labelled:
        _frame(pen, view, [*filter(holds, (a, b))], INK)
        if blocker is not None and holds(blocker) and not sight.wall:
            _frame(pen, view, [blocker], BLOCKED)
            cross = cross - (0.39 * view.pitch, 0)
    draw_sight(pen, start, None if sight.clear else stop, end, np.clip(view.pitch / 18, 3.4, 5))

    aside = np.array([heading[1], -heading[0]]) if a != b else np.array([0, -1])
    aside = aside if aside[1] <= 0 else -aside
    if not labelled:
        mark_hexes(pen, view, hexmap, dict.fromkeys((a, b)), labelled, aside)
    if blocker is not None and holds(blocker):
        draw_cross(pen.moved(*cross), view.pitch / 8 if labelled else 9)
        if not labelled and not sight.wall:
            _tag(pen, view, hexmap, blocker, -aside, BLOCKED)


def draw_sight(pen: Pen, start: Floats, stop: Floats | None, end: Floats, width: float) -> None:
    """Dashed from where it stops, if it does. Without its pale edge, red is lost on green."""
    for colour, thickness in ((PAPER, width + 2.6), (CLEAR if stop is None else BLOCKED, width)):
        pen.line([start, end if stop is None else stop], colour, thickness)
        if stop is not None:
            pen.dashes(stop, end, colour, thickness)


def _tag(
    pen: Pen, view: Viewport, hexmap: HexMap, hex_id: int, side: ArrayLike, colour: Colour = INK
) -> None:
    """It states the level, since the ring hides the hex's tint."""
    text = f"{printable(hexmap.labels.label(hex_id))}, level {hexmap.level[hex_id]}"
    x, y = view.centres(hex_id) + np.asarray(side) * (pen.font.width(text, 14) / 2 + 20, 24)
    pen.tag(x, y, text, 14, colour)


def number_edges(pen: Pen, view: Viewport) -> None:
    """Column numbers above the map, and row numbers to its left."""
    grid, ids = view.grid, view.ids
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
    ids = view.ids
    some = ids[min(step, len(ids)) // 2 :: step, min(step, ids.shape[1]) // 2 :: step].ravel()
    for hex_id in some[hexmap.present[some]].tolist():
        there = pen.moved(*view.centres(hex_id))
        there.dot(2.5, INK)
        there.tag(0, -13, printable(hexmap.labels.label(hex_id)), 11, FAINT_INK)
