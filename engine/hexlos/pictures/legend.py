"""The title above a picture, and the key and scale below it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hexlos.checks import counted
from hexlos.grid import Ints
from hexlos.lengths import FOOT, contour_names, format_length
from hexlos.pictures.colours import Ramp, inks
from hexlos.pictures.lettering import Font, printable
from hexlos.pictures.marks import round_number
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Colour, Pen
from hexlos.pictures.symbols import draw_symbol
from hexlos.terrain import HexMap
from hexlos.terrain.symbols import circle

TEXT, TITLE = 15, 24
_ROW, _GAP, _ICON, _BAR = 40, 24, 34, 180
_MOST_CONTOURS = 16


class Block(NamedTuple):
    """One of the parts that a picture stacks from top to bottom."""

    height: float
    draw: Callable[[Pen], None]
    """From its top left at (0, 0)."""


class Entry(NamedTuple):
    """One item of the key."""

    width: Callable[[Font], float]
    draw: Callable[[Pen], None]
    """From the middle of its left edge at (0, 0)."""


def stack(*blocks: Block) -> Block:
    tops = np.cumsum([0, *(block.height for block in blocks)]).tolist()

    def draw(pen: Pen) -> None:
        for block, top in zip(blocks, tops, strict=False):
            block.draw(pen.moved(0, top))

    return Block(tops[-1], draw)


def scaled(block: Block, scale: float) -> Block:
    return Block(block.height * scale, lambda pen: block.draw(pen.scaled(scale)))


def space(height: float) -> Block:
    return Block(height, lambda pen: None)


def paragraph(text: str, width: float, font: Font, size: int = TEXT, ink: Colour = INK) -> Block:
    lines, leading = font.wrapped(text, size, width), round(size * 1.2 + 3)

    def draw(pen: Pen) -> None:
        for number, line in enumerate(lines):
            pen.text(0, number * leading + size, line, size, ink, "ls")

    return Block(len(lines) * leading, draw)


def heading(title: str, caption: str, width: float, font: Font) -> Block:
    return stack(
        paragraph(printable(title, 200), width, font, TITLE),
        paragraph(printable(caption, 2000), width, font, TEXT, FAINT_INK),
        space(6),
    )


def key(entries: Sequence[Entry], width: float, font: Font) -> Block:
    """The entries in rows, as words in a paragraph."""
    x, row, placed = 0.0, 0, []
    for entry in entries:
        if x and x + entry.width(font) > width:
            x, row = 0, row + 1
        placed.append((entry, x, row))
        x += entry.width(font) + _GAP

    def draw(pen: Pen) -> None:
        for entry, x, row in placed:
            entry.draw(pen.moved(round(x), (row + 0.5) * _ROW))

    return Block((row + 1) * _ROW + 4, draw)


def _named(name: str, start: float, draw_first: Callable[[Pen], None], ink: Colour = INK) -> Entry:
    def draw(pen: Pen) -> None:
        draw_first(pen)
        pen.text(start, 0, name, TEXT, ink, "lm")

    return Entry(lambda font: start + font.width(name, TEXT), draw)


def icon(name: str, draw_icon: Callable[[Pen, ArrayLike], None]) -> Entry:
    return _named(name, _ICON, lambda pen: draw_icon(pen, (14, 0)))


def swatch(name: str, colour: Colour = PAPER, symbol: str = "", most: int = 24) -> Entry:
    def draw_hex(pen: Pen, centre: ArrayLike) -> None:
        pen.fill(np.asarray(centre) + 15 * circle(6), FAINT_INK)
        pen.fill(np.asarray(centre) + 14 * circle(6), colour)
        draw_symbol(symbol, 5.6, pen, centre, *inks(np.array([colour], np.float32)))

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
        ticks = [(share, ramp.value_at(share)) for share in (0, 0.5, 1)]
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


def scale_bar(hexmap: HexMap, pitch: float) -> Entry:
    hexes = max(1, round_number(_BAR / pitch))
    span = length_text(hexes * hexmap.hex_size, _is_in_feet(hexmap.hex_size))
    return ruler(hexes * pitch, f"{counted(round(hexes), 'hex')}, {span}")


def length_text(metres: float, in_feet: bool | None = None) -> str:
    """To four figures. By default, in feet where that is the rounder number."""
    in_feet = _is_in_feet(metres) if in_feet is None else in_feet
    small, large = (("ft", FOOT), ("mi", 5280 * FOOT)) if in_feet else (("m", 1.0), ("km", 1e3))
    unit, size = large if metres >= large[1] else small
    return f"{metres / size:,.4g} {unit}"


def _is_in_feet(metres: float) -> bool:
    return format_length(metres).endswith("ft")
