"""The small shapes that stand for terrain, smoke and units."""

import numpy as np
from numpy.typing import ArrayLike

from hexlos.pictures.pen import Colour, Pen, circle

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_PEAK = np.array([(0, -0.9), (0.7, 0.8), (-0.7, 0.8)])
_SWELL = np.linspace(-1.5, 1.5, 17)
_FRAME = (_SQUARE * (1.2, 0.8))[[0, 1, 2, 3, 0]]
_PUFFS = ((-0.85, 0.3, 0.55), (0, 0, 0.85), (0.85, 0.3, 0.55))

_FILLED: dict[str, list[ArrayLike]] = {
    "trees": [_PEAK + np.array([x, 0]) for x in (-0.75, 0.75)],
    "houses": [_SQUARE * 0.58 + (x, 0) for x in (-0.8, 0.8)],
    "obstacle": [circle(4)],
    "stones": [
        circle(5) * radius + (x, y)
        for x, y, radius in ((-0.95, 0.4, 0.45), (0, -0.35, 0.55), (0.9, 0.45, 0.4))
    ],
    "grains": [circle(6) * 0.2 + (x * 0.55, 0.4 - x % 2 * 0.8) for x in range(-2, 3)],
    "smoke": [circle(14) * radius + (x, y) for x, y, radius in _PUFFS],
    "opaque": [_SQUARE * (1.2, 0.8)],
    "raised": [[(0, -1), (1, 0), (0.35, 0), (0.35, 0.9), (-0.35, 0.9), (-0.35, 0), (-1, 0)]],
}
_STROKED: dict[str, list[ArrayLike]] = {
    "rings": [circle(12)[np.arange(13) % 12] * 0.55 + (x, 0) for x in (-0.8, 0.8)],
    "wave": [np.stack([_SWELL, np.sin(_SWELL * 4.2) * 0.4], axis=1)],
    "lanes": [[(-1.4, y), (1.4, y)] for y in (-0.35, 0.35)],
    "bridge": [[(-1.4, 2.4 * y), (-0.9, y), (0.9, y), (1.4, 2.4 * y)] for y in (-0.33, 0.33)],
    "sleepers": [[(-1.4, 0), (1.4, 0)], *([(x, -0.5), (x, 0.5)] for x in (-0.8, 0, 0.8))],
    "reeds": [[(x / 2, 0.7), (x, -0.7)] for x in (-1, 0, 1)],
    "furrows": [[(x - 0.4, 0.7), (x + 0.4, -0.7)] for x in (-0.9, 0, 0.9)],
    "crosses": [[(x - 0.4, -y), (x + 0.4, y)] for x in (-0.75, 0.75) for y in (-0.45, 0.45)],
    "puddles": [[(x - 0.4, y), (x + 0.4, y)] for x, y in ((-0.8, 0.4), (0, -0.4), (0.8, 0.4))],
    "slabs": [_FRAME * 0.7, [(0, -0.56), (0, 0.56)]],
    "crest": [[(-0.9, 0.6), (0, -0.7), (0.9, 0.6)]],
    "enemy": [circle(4)[[0, 1, 2, 3, 0]], [(-0.5, -0.5), (0.5, 0.5)], [(-0.5, 0.5), (0.5, -0.5)]],
    "friendly": [_FRAME, _FRAME[[0, 2]], _FRAME[[1, 3]]],
}


def draw_symbol(symbol: str, unit: float, pen: Pen, centre: ArrayLike, colour: Colour) -> None:
    """A shape by its name, or letters with a capital: about three units wide and two high."""
    x, y = middle = np.asarray(centre)
    for outline in _FILLED.get(symbol, ()):
        pen.fill(middle + np.asarray(outline) * unit, colour)
    for stroke in _STROKED.get(symbol, ()):
        pen.line(middle + np.asarray(stroke) * unit, colour, max(0.9, unit / 4.5))
    if symbol.istitle():
        pen.text(x, y, symbol, unit * min(2.5, 3.2 / pen.font.width(symbol, 1)), colour)
