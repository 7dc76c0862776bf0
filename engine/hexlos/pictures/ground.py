"""The hexes themselves: their colours, edges, symbols and labels."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hexlos.grid import Ints
from hexlos.pictures.colours import Shades
from hexlos.pictures.covers import Cover, draw_symbol
from hexlos.pictures.pen import INK, PAPER, Colour, Pen, printable, text_width
from hexlos.pictures.view import View
from hexlos.terrain import HexMap

LEAST_LABEL_SIZE = 9
_LEAST_PITCH_FOR_EDGES, LEAST_PITCH_FOR_SYMBOLS = 9, 16
_LABEL_ROOM = 0.74
"""The share of the pitch that a label may span."""
_TINTS = (1, 0.8, 0.45)
"""The brightness of a hex's inside, its edge, and an edge between zones."""
_SAMPLES = 2
"""Supersampling, to smooth the edges: the samples along each side of a pixel."""
_SAMPLES_AT_ONCE = 1 << 19


def paint(view: View, shades: Shades, present: NDArray[np.bool_], zones: NDArray[Any]) -> Pen:
    """Arrays follow the window's flat ids. The edge between two `zones` is drawn darker."""
    # The last entry of each table serves for NOWHERE, which is -1.
    on_map = np.append(present, False)
    edged = view.pitch >= _LEAST_PITCH_FOR_EDGES
    tints = np.full((len(_TINTS) if edged else 1, len(on_map), 4), 255, np.uint8)
    for tint, strength in zip(tints, _TINTS, strict=False):
        np.copyto(tint[:-1, :3], shades * strength + 0.5, "unsafe", present[:, None])
    table = tints.view(np.uint32).ravel()
    zones = np.where(on_map, np.append(zones, 0), zones.min().item() - 1)

    width, height = view.size
    pen = Pen.blank(width, height)
    x = (np.arange(-1, width * _SAMPLES + 1) + 0.5) / _SAMPLES
    strip = max(1, _SAMPLES_AT_ONCE // (len(x) * _SAMPLES))
    for top in range(0, height, strip):
        y = top + (np.arange(-1, min(strip, height - top) * _SAMPLES + 1) + 0.5) / _SAMPLES
        places = view.places(x, y)
        entries = places[1:-1, 1:-1] % len(on_map)
        if edged:
            tint = np.maximum(_edges(places), 2 * _edges(zones[places]))
            entries = entries + tint * on_map[entries] * len(on_map)
        samples = table[entries].view(np.uint8).reshape(*entries.shape, 4)
        pen.image.paste(Image.fromarray(samples).convert("RGB").reduce(_SAMPLES), (0, top))
    return pen


def _edges(values: NDArray[Any]) -> NDArray[np.int32]:
    """1 for each inner sample that differs from one beside it."""
    inner = values[1:-1, 1:-1]
    sides = (values[:-2, 1:-1], values[2:, 1:-1], values[1:-1, :-2], values[1:-1, 2:])
    return np.logical_or.reduce([inner != side for side in sides]).astype(np.int32)  # type: ignore[no-any-return]


def label_size(hexmap: HexMap, ids: Ints, pitch: float) -> int:
    """The size of text at which every label fits in its hex."""
    usual = min(int(pitch / 4.2), 20)
    if usual < LEAST_LABEL_SIZE:
        return usual
    return min(usual, int(pitch * _LABEL_ROOM / _widest_label(hexmap, ids)))


def pitch_for_labels(hexmap: HexMap, ids: Ints) -> float:
    return max(44, (LEAST_LABEL_SIZE + 1) * _widest_label(hexmap, ids) / _LABEL_ROOM + 0.5)


def _widest_label(hexmap: HexMap, ids: Ints) -> float:
    """In units of the text's size."""
    labels = sorted((printable(hexmap.labels.label(i)) for i in ids.tolist()), key=len)
    return max(text_width(label, 100) for label in labels[-20:]) / 100


def inks(shades: Shades) -> list[Colour]:
    """Dark or light, whichever reads better on each shade."""
    return [INK if light else PAPER for light in (shades @ (0.3, 0.59, 0.11) > 128).tolist()]


def write_labels(
    pen: Pen, view: View, hexmap: HexMap, ids: Ints, shades: Shades, size: int
) -> None:
    """Each hex's label, and under it "2" for its level, or "2+3" with an obstacle."""
    for hex_id, (x, y), ink in zip(ids.tolist(), view.centres(ids), inks(shades), strict=True):
        pen.text(x, y - 0.25 * view.pitch, printable(hexmap.labels.label(hex_id)), size, ink)
        obstacle = hexmap.obstacle[hex_id]
        height = f"{hexmap.level[hex_id]}{f'+{obstacle}' if obstacle else ''}"
        pen.text(x, y + 0.02 * view.pitch, height, size + 2 * (len(height) < 5), ink)


def stamp_symbols(
    pen: Pen,
    view: View,
    ids: Ints,
    shades: Shades,
    covers: Sequence[Cover | None],
    crests: NDArray[np.bool_],
    labelled: bool,
) -> None:
    unit = view.pitch * (0.095 if labelled else 0.15)
    half = int(3 * unit) + 2

    @cache
    def stamp(symbol: str) -> Image.Image:
        sheet = Pen(Image.new("RGB", (2 * half, 2 * half)))
        draw_symbol(sheet, symbol, (half, half), unit, (210, 210, 210))
        return sheet.image.convert("L")

    centres = view.centres(ids) + np.array([0, 0.29 * view.pitch * labelled]) - half
    for (x, y), ink, cover, crest in zip(centres, inks(shades), covers, crests, strict=True):
        symbols = [*([cover.symbol] if cover else []), *["crest"] * int(crest)]
        for symbol, offset in zip(symbols, (-1, 1.6) if len(symbols) > 1 else (0,), strict=False):
            pen.image.paste(ink, (round(x + offset * unit), round(y)), stamp(symbol))
