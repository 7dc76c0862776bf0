"""The title above a picture, and the key and scale below it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from hexlos.lengths import FOOT, format_length
from hexlos.pictures.colours import Ramp
from hexlos.pictures.covers import draw_symbol
from hexlos.pictures.marks import round_number
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Colour, Pen, circle, printable, text_width
from hexlos.terrain import HexMap

MARGIN = 24
_TEXT, _TITLE = 15, 24
_ROW, _GAP, _ICON, _BAR = 40, 24, 34, 180


class Entry(NamedTuple):
    """One item of the key."""

    width: float
    draw: Callable[[Pen, float, float], None]
    """Takes the left edge and the middle of its row."""


def heading(title: str, caption: str, width: int) -> Image.Image:
    lines = [
        (line, size, colour)
        for text, size, colour in ((title, _TITLE, INK), (caption, _TEXT, FAINT_INK))
        for line in _wrapped(printable(text, 500), size, width - 2 * MARGIN)
    ]
    bottoms = 12 + np.cumsum([size + 8 for _, size, _ in lines])
    pen = Pen.blank(width, int(bottoms[-1]) + 8)
    for (line, size, colour), y in zip(lines, bottoms, strict=True):
        pen.text(MARGIN, y, line, size, colour, "ls")
    return pen.image


def _wrapped(text: str, size: int, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def key(entries: Sequence[Entry], width: int) -> Image.Image:
    """The entries in rows, as words in a paragraph."""
    x, row, placed = float(MARGIN), 0, []
    for entry in entries:
        if x > MARGIN and x + entry.width > width - MARGIN:
            x, row = MARGIN, row + 1
        placed.append((entry, x, row))
        x += entry.width + _GAP
    pen = Pen.blank(width, (row + 1) * _ROW + 16)
    for entry, x, row in placed:
        entry.draw(pen, x, (row + 0.5) * _ROW)
    return pen.image


def icon(name: str, draw_icon: Callable[[Pen, ArrayLike], None]) -> Entry:
    def draw(pen: Pen, x: float, y: float) -> None:
        draw_icon(pen, (x + 14, y))
        pen.text(x + _ICON, y, name, _TEXT, anchor="lm")

    return Entry(_ICON + text_width(name, _TEXT), draw)


def swatch(name: str, colour: Colour = PAPER, symbol: str = "") -> Entry:
    def draw_hex(pen: Pen, centre: ArrayLike) -> None:
        pen.fill(np.asarray(centre) + 14 * circle(6), FAINT_INK)
        pen.fill(np.asarray(centre) + 13 * circle(6), colour)
        draw_symbol(pen, symbol, centre, 4.5, INK)

    return icon(printable(name), draw_hex)


def remark(text: str) -> Entry:
    width = text_width(text, _TEXT)
    return Entry(width, lambda pen, x, y: pen.text(x, y, text, _TEXT, FAINT_INK, "lm"))


def colour_bar(ramp: Ramp) -> Entry:
    """In steps where the values are few, since then each has a colour of its own."""
    count = ramp.high - ramp.low + 1
    if count <= 9:
        values = np.arange(ramp.low, ramp.high + 1)
        bar = ramp.shades(values).repeat(max(_BAR // 9, 8 * len(str(ramp.high)) + 10), axis=0)
        ticks = [((i + 0.5) / count, value) for i, value in enumerate(values.tolist())]
    else:
        bar = ramp.along(np.linspace(0, 1, _BAR))
        ticks = [(share, ramp.value_at(share)) for share in (0, 0.5, 1)]
    strip = Image.fromarray(bar.round().astype(np.uint8)[None].repeat(12, axis=0))
    start = text_width(ramp.name, _TEXT) + 12

    def draw(pen: Pen, x: float, y: float) -> None:
        pen.text(x, y, ramp.name, _TEXT, anchor="lm")
        left, top = round(x + start), round(y - 6)
        pen.box(left - 1, top - 1, left + strip.width + 1, top + strip.height + 1, FAINT_INK)
        pen.image.paste(strip, (left, top))
        for share, value in ticks:
            pen.text(left + share * strip.width, y + 16, f"{value:,}", 12)

    return Entry(start + strip.width + 8, draw)


def scale_bar(hexmap: HexMap, pitch: float) -> Entry:
    hexes = max(1, round_number(_BAR / pitch))
    span = length_text(hexes * hexmap.hex_size, _is_in_feet(hexmap.hex_size))
    text = f"{hexes:,.0f} {'hex' if hexes == 1 else 'hexes'}, {span}"
    length = hexes * pitch

    def draw(pen: Pen, x: float, y: float) -> None:
        pen.box(x, y + 2, x + length, y + 5, INK)
        for end in (x, x + length - 1):
            pen.box(end, y - 5, end + 1, y + 5, INK)
        pen.text(x + length + 10, y, text, _TEXT, anchor="lm")

    return Entry(length + 10 + text_width(text, _TEXT), draw)


def length_text(metres: float, in_feet: bool | None = None) -> str:
    """To four figures. By default, in feet where that is the rounder number."""
    in_feet = _is_in_feet(metres) if in_feet is None else in_feet
    small, large = (("ft", FOOT), ("mi", 5280 * FOOT)) if in_feet else (("m", 1.0), ("km", 1e3))
    unit, size = large if metres >= large[1] else small
    return f"{metres / size:,.4g} {unit}"


def _is_in_feet(metres: float) -> bool:
    return format_length(metres).endswith("ft")
