"""How terrain looks. Each kind has a symbol as well as a colour, so colour never stands alone."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.grid import Ints
from hexlos.pictures.pen import Colour, Pen, circle, printable
from hexlos.terrain import HexMap, TerrainNames

_LOOKS: dict[tuple[str, ...], tuple[str, Colour]] = {
    ("woods", "forest", "jungle"): ("trees", (116, 174, 128)),
    ("orchard",): ("rings", (190, 216, 138)),
    ("town", "building", "village"): ("houses", (198, 146, 172)),
    ("water", "creek", "lake", "pond", "river", "sea", "stream"): ("wave", (128, 186, 232)),
    ("bridge", "ford", "road", "railroad", "track", "trail"): ("lanes", (196, 190, 186)),
    ("marsh", "swamp"): ("reeds", (160, 206, 200)),
    ("field", "fields"): ("furrows", (240, 220, 130)),
}
_KNOWN = {name: look for names, look in _LOOKS.items() for name in names}
_SPARE_COLOURS = ((180, 176, 214), (232, 170, 150), (170, 186, 196), (232, 196, 220))
_LETTERS_WORTH_TRYING = 40
_OPEN = ("", "clear", "none", "open")

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_SWELL = np.linspace(-1.6, 1.6, 17)
_FILLED: dict[str, list[ArrayLike]] = {
    "trees": [
        np.array([(0, -0.9), (0.7, 0.8), (-0.7, 0.8)]) + np.array([x, 0]) for x in (-0.8, 0.8)
    ],
    "houses": [_SQUARE * 0.6 + (x, 0) for x in (-0.85, 0.85)],
    "obstacle": [circle(4)],
}
_STROKED: dict[str, list[ArrayLike]] = {
    "rings": [circle(12)[np.arange(14) % 12] * 0.55 + (x, 0) for x in (-0.85, 0.85)],
    "wave": [np.stack([_SWELL, np.sin(_SWELL * 4) * 0.4], axis=1)],
    "lanes": [[(-1.5, y), (1.5, y)] for y in (-0.35, 0.35)],
    "reeds": [[(x / 2, 0.7), (x, -0.7)] for x in (-1, 0, 1)],
    "furrows": [[(x - 0.4, 0.7), (x + 0.4, -0.7)] for x in (-0.9, 0, 0.9)],
    "crest": [[(-0.9, 0.6), (0, -0.7), (0.9, 0.6)]],
}


@dataclass(frozen=True)
class Cover:
    name: str
    symbol: str
    """The name of a shape, or a letter."""
    colour: Colour


def find_covers(hexmap: HexMap, ids: Ints) -> tuple[list[Cover], NDArray[np.intp]]:
    """The covers among these hexes, and for each hex the index of its own, or -1."""
    terrain = hexmap.terrain or TerrainNames(("",), np.zeros(hexmap.grid.size, np.uint16))
    main_names = [_main_name(kind, terrain) for kind in terrain.kinds]
    names = sorted({*main_names, "", "obstacle"})
    numbers = {name: number for number, name in enumerate(names)}
    named = np.array([numbers[name] for name in main_names])[terrain.codes[ids]]
    named[(named == 0) & (hexmap.obstacle[ids] > 0)] = numbers["obstacle"]
    named[~hexmap.present[ids]] = 0

    counts = np.bincount(named, minlength=len(names))
    used = [n for n in np.argsort(-counts, kind="stable").tolist() if n and counts[n]]
    covers: list[Cover] = []
    spares = cycle(_SPARE_COLOURS)
    for name in (names[number] for number in used):
        symbol = name if name == "obstacle" else _initial(name, covers)
        covers.append(Cover(name, *(_KNOWN.get(name) or (symbol, next(spares)))))
    index = np.full(len(names), -1, np.intp)
    index[used] = np.arange(len(used))
    return covers, index[named]


def _initial(name: str, others: list[Cover]) -> str:
    """The first of its letters that no other cover has, as R and U for rough and rubble."""
    letters = printable(name).upper().replace(" ", "") or "?"
    taken = {cover.symbol for cover in others[:_LETTERS_WORTH_TRYING]}
    return next((letter for letter in letters if letter not in taken), letters[0])


def _main_name(kind: str, terrain: TerrainNames) -> str:
    """The tallest of a hex's terrains, and then one that has a look of its own."""
    name = max(kind.split("+"), key=lambda name: (terrain.height(name), name in _KNOWN))
    return "" if name in _OPEN else name


def draw_symbol(pen: Pen, symbol: str, centre: ArrayLike, unit: float, colour: Colour) -> None:
    """About three units wide and two high."""
    x, y = middle = np.asarray(centre)
    for outline in _FILLED.get(symbol, ()):
        pen.fill(middle + np.asarray(outline) * unit, colour)
    for stroke in _STROKED.get(symbol, ()):
        pen.line(middle + np.asarray(stroke) * unit, colour, max(1, unit / 3.5))
    if len(symbol) == 1:
        pen.text(x, y, symbol, max(7, round(unit * 2.3)), colour)
