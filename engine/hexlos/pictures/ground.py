"""What is written in the hexes: labels, levels and symbols."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from hexlos.grid import Ints
from hexlos.pictures.colours import inks
from hexlos.pictures.lettering import Font, printable
from hexlos.pictures.pen import PAPER, Pen, Shades
from hexlos.pictures.scenes import MapScene
from hexlos.pictures.symbols import draw_symbol
from hexlos.pictures.view import Viewport
from hexlos.terrain import HexMap

LEAST_LABEL_SIZE = 9
_LABEL_ROOM, _LEVEL_ROOM, _CROWDED_LEVEL_ROOM, _SYMBOL_ROOM = 0.72, 0.8, 0.48, 0.66
"""The share of the pitch that each may span."""
_LABEL_AT, _LEVEL_AT, _SYMBOLS_AT = -0.26, 0.02, 0.29
"""Below the centre, as a share of the pitch."""
_SYMBOL_STEP = 3.4
"""In a symbol's units."""


def label_size(pitch: float, widest: float) -> int:
    """The size of text at which every label fits in its hex. Large hexes keep room for play."""
    return int(min(pitch / 4.2, 7 + pitch / 11, pitch * _LABEL_ROOM / widest))


def pitch_for_labels(widest: float) -> float:
    return max(44, (LEAST_LABEL_SIZE + 1) * widest / _LABEL_ROOM + 0.5)


def widest_label(hexmap: HexMap, ids: Ints, font: Font) -> float:
    """In units of the text's size."""
    if not hexmap.labels.typed:  # numbers are longest at the edges
        rows, cols = np.divmod(ids, hexmap.grid.cols)
        ids = ids[np.isin(rows, (rows.min(), rows.max())) | np.isin(cols, (cols.min(), cols.max()))]
    return max(1, *(font.width(printable(hexmap.labels.label(i)), 1) for i in ids.tolist()))


def write_labels(
    pen: Pen, view: Viewport, scene: MapScene, ids: Ints, shades: Shades, size: int
) -> None:
    """Each hex's label, and under it "2" for its level, or "2+3" with an obstacle.

    A marked hex's label is on a plate of its colour. In a crossed hex, the text is on plates of
    the hex's own shade, so that the line passes behind it.
    """
    hexmap, marked, crossed = scene.map, scene.marked, scene.crossed(view, ids)
    places, grounds = view.centres(ids).tolist(), shades.round().astype(int).tolist()
    for hex_id, (x, y), ink, shade in zip(ids.tolist(), places, inks(shades), grounds, strict=True):
        label, obstacle = printable(hexmap.labels.label(hex_id)), scene.obstacles[hex_id]
        level = f"{hexmap.level[hex_id]}{f'+{obstacle}' if obstacle else ''}"
        crowded = hexmap.hindrance[hex_id] or (hex_id in marked and hex_id in crossed)
        room = view.pitch * (_CROWDED_LEVEL_ROOM if crowded else _LEVEL_ROOM)
        level_size = min(size + 2 * (len(level) < 5), int(room / pen.font.width(level, 1)))
        above, middle = y + _LABEL_AT * view.pitch, y + _LEVEL_AT * view.pitch
        if hex_id in marked or hex_id in crossed:
            pen.plate(x, above, label, size, marked.get(hex_id, tuple(shade)))
            pen.plate(x, middle, level, level_size, tuple(shade))
        pen.text(x, above, label, size, PAPER if hex_id in marked else ink)
        pen.text(x, middle, level, level_size, ink)


def stamp_symbols(
    pen: Pen,
    view: Viewport,
    ids: Ints,
    shades: Shades,
    symbols: Sequence[Sequence[str]],
    labelled: bool,
) -> None:
    """Each hex's symbols, side by side."""
    places: dict[tuple[str, int, int], list[int]] = defaultdict(list)
    for index, row in enumerate(symbols):
        for place, symbol in enumerate(row):
            places[symbol, place, len(row)].append(index)
    usual = min(0.095, 0.05 + 2.4 / view.pitch) if labelled else 0.17
    for (symbol, place, count), some in places.items():
        room = _SYMBOL_ROOM if labelled else 0.95
        unit = view.pitch * min(usual, room / (count * _SYMBOL_STEP))
        offset = (
            (place - (count - 1) / 2) * _SYMBOL_STEP * unit,
            _SYMBOLS_AT * view.pitch * labelled,
        )
        centres = view.centres(ids[some]) + offset
        pen.stamp(partial(draw_symbol, symbol, unit), 2 * unit, centres, inks(shades[some]))
