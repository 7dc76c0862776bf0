"""The text above a picture and below it, with its key and its scale."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hexlos.checks import counted
from hexlos.grid import Ints
from hexlos.lengths import FOOT, contour_names, format_length
from hexlos.pictures.colours import Ramp, inks
from hexlos.pictures.lettering import Font, printable
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Colour, Pen, Shape
from hexlos.terrain import HexMap
from hexlos.terrain.symbols import circle

TEXT, TITLE = 15, 24
_ROW, _GAP, _ICON, _BAR = 40, 24, 34, 180
_MOST_CONTOURS = 16


class Entry(NamedTuple):
    """One item of the key."""

    width: Callable[[Font], float]
    draw: Shape
    """From the middle of its left edge at (0, 0)."""


class Column:
    """Text, keys and pictures, one under another. Its top left is at (0, 0)."""

    def __init__(self, width: float, font: Font, text_scale: float = 1) -> None:
        self.width, self.height, self.font, self._text_scale = width, 0.0, font, text_scale
        self._parts: list[tuple[float, float, float, Shape]] = []
        """Each one's x, y and scale, and what draws it."""

    def add(self, height: float, shape: Shape, scale: float = 1) -> None:
        self._parts.append((0, self.height, scale, shape))
        self.height += height * scale

    def paragraph(self, text: str, size: int = TEXT, ink: Colour = INK) -> None:
        for line in self.font.wrapped(text, size, self.width / self._text_scale):
            write = partial(Pen.text, x=0, y=size, text=line, size=size, colour=ink, anchor="ls")
            self.add(round(size * 1.2 + 3), write, self._text_scale)

    def key(self, entries: Sequence[Entry]) -> None:
        """The entries in rows, as words in a paragraph."""
        x, scale = 0.0, self._text_scale
        for entry in entries:
            if x and x + entry.width(self.font) > self.width / scale:
                x, self.height = 0, self.height + _ROW * scale
            self._parts.append(
                (round(x) * scale, self.height + _ROW / 2 * scale, scale, entry.draw)
            )
            x += entry.width(self.font) + _GAP
        self.height += (_ROW + 4) * scale

    def draw(self, pen: Pen) -> None:
        for x, y, scale, shape in self._parts:
            shape(pen.moved(x, y).scaled(scale))


def _named(name: str, start: float, draw_first: Shape, ink: Colour = INK) -> Entry:
    def draw(pen: Pen) -> None:
        draw_first(pen)
        pen.text(start, 0, name, TEXT, ink, "lm")

    return Entry(lambda font: start + font.width(name, TEXT), draw)


def icon(name: str, shape: Shape) -> Entry:
    return _named(name, _ICON, lambda pen: shape(pen.moved(14, 0)))


def swatch(name: str, colour: Colour = PAPER, symbol: str = "", most: int = 24) -> Entry:
    def draw_hex(pen: Pen) -> None:
        pen.fill(15 * circle(6), FAINT_INK)
        pen.fill(14 * circle(6), colour)
        pen.symbol(symbol, 5.6, *inks(np.array([colour], np.float32)))

    return icon(printable(name, most), draw_hex)


def remark(text: str) -> Entry:
    return _named(text, 0, lambda pen: None, FAINT_INK)


def colour_bar(ramp: Ramp) -> Entry:
    """In steps where the values are few, since then each has a colour of its own."""
    count = ramp.high - ramp.low + 1
    if count <= 10:
        values = np.arange(ramp.low, ramp.high + 1)
        digits = max(len(f"{value:,}") for value in (ramp.low, ramp.high))
        shades, step = ramp.shades(values), max(_BAR // 9, 8 * digits + 10)
        ticks = [((i + 0.5) / count, value) for i, value in enumerate(values.tolist())]
    else:
        shades, step = ramp.along(np.linspace(0, 1, _BAR // 3)), 3
        ticks = [(at, round(ramp.low + (count - 1) * at ** (1 / ramp.power))) for at in (0, 0.5, 1)]
    length = len(shades) * step

    def start(font: Font) -> int:
        return round(font.width(ramp.name, TEXT)) + 12

    def draw(pen: Pen) -> None:
        pen.text(0, 0, ramp.name, TEXT, anchor="lm")
        pen = pen.moved(start(pen.font), 0)
        pen.box(-1, -7, length + 1, 7, FAINT_INK)
        for number, (red, green, blue) in enumerate(shades.round().astype(int).tolist()):
            pen.box(number * step, -6, length, 6, (red, green, blue))
        for share, value in ticks:
            pen.text(share * length, 16, f"{value:,}", 12)

    return Entry(lambda font: start(font) + length + 8, draw)


def uneven_contours(hexmap: HexMap, ids: Ints) -> list[Entry]:
    """The height at which each level among these hexes starts, or a sample of many."""
    levels = hexmap.level[ids[hexmap.present[ids]]]
    if not hexmap.contours or not len(levels):
        return []
    starts = contour_names(hexmap.contours)
    shown = range(max(int(levels.min()), 0), min(int(levels.max()) + 1, len(starts)))
    return [remark(f"level {n}: {starts[n]}") for n in shown[:: len(shown) // _MOST_CONTOURS + 1]]


def ruler(length: float, text: str) -> Entry:
    def draw(pen: Pen) -> None:
        pen.box(0, 2, length, 5, INK)
        for end in (0, length - 1):
            pen.box(end, -5, end + 1, 5, INK)

    return _named(text, length + 10, draw)


def round_number(most: float) -> float:
    """The greatest of 1, 2 and 5 times a power of ten that is no more than `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return next((digit * power for digit in (5, 2) if digit * power <= most), power)


def scale_bar(hexmap: HexMap, pitch: float) -> Entry:
    hexes = max(1, round_number(_BAR / pitch))
    span = length_text(hexmap.hex_size, hexes)
    return ruler(hexes * pitch, f"{counted(round(hexes), 'hex')}, {span}")


def length_text(step: float, count: float = 1) -> str:
    """So many steps, to four figures: in feet if the step is a rounder number in feet."""
    metres, in_feet = step * count, format_length(step).endswith("ft")
    small, large = (("ft", FOOT), ("mi", 5280 * FOOT)) if in_feet else (("m", 1.0), ("km", 1e3))
    unit, size = large if metres >= large[1] else small
    return f"{metres / size:,.4g} {unit}"
