"""Draws the symbols that stand for terrain, smoke and units."""

import numpy as np
from numpy.typing import ArrayLike

from hexlos.pictures.pen import Colour, Pen
from hexlos.terrain.symbols import FILLED, STROKED


def draw_symbol(symbol: str, unit: float, pen: Pen, centre: ArrayLike, colour: Colour) -> None:
    """A shape by its name, or letters with a capital: about three units wide and two high."""
    x, y = middle = np.asarray(centre)
    for outline in FILLED.get(symbol, ()):
        pen.fill(middle + np.asarray(outline) * unit, colour)
    for stroke in STROKED.get(symbol, ()):
        pen.line(middle + np.asarray(stroke) * unit, colour, max(0.9, unit / 4.5))
    if symbol.istitle():
        pen.text(x, y, symbol, unit * min(2.5, 3.2 / pen.font.width(symbol, 1)), colour)
