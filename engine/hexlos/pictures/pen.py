"""What every picture is drawn with. `ImagePen` puts it on pixels, and `PdfPen` on a page."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexlos.grid.layout import Floats
from hexlos.matrix import Mask
from hexlos.pictures.lettering import Face, Font
from hexlos.pictures.view import Viewport
from hexlos.terrain.symbols import FILLED, STROKED, circle

Colour = tuple[int, int, int]
Shades = NDArray[np.float32]
"""Red, green and blue from 0 to 255, along the last axis."""
Shape = Callable[["Pen"], None]
"""Draws at the pen's (0, 0)."""

INK: Colour = (28, 32, 38)
FAINT_INK: Colour = (88, 94, 102)
PAPER: Colour = (255, 255, 255)

_FILLED = FILLED | {"dot": [circle(32)]}
_DASH = 7
_HALF_A_CAPITAL = 0.36
"""In units of the text's size."""


class Pen(ABC):
    """A point is (x, y), with y down. Points, widths and text sizes are all in one unit.

    A subclass has units of its own, `scale` to the pen's one. `_at` and `_text` work in those.
    """

    def __init__(self, size: ArrayLike, font: Font, scale: float) -> None:
        self.font, self.scale = font, scale
        self._origin = np.zeros(2)
        self._frame = np.array([(0, 0), size], np.float64) * scale
        """The corners that a tag stays between."""

    def moved(self, x: float, y: float) -> Self:
        """A pen whose (0, 0) is at this point."""
        pen = copy(self)
        pen._origin = self._at((x, y))
        return pen

    def scaled(self, scale: float) -> Self:
        pen = copy(self)
        pen.scale *= scale
        return pen

    def framed(self, width: float, height: float) -> Self:
        """A pen that keeps its tags inside this size."""
        pen = copy(self)
        pen._frame = self._at([(0, 0), (width, height)])
        return pen

    def mat(self, width: float, height: float) -> None:
        """Covers with paper all of the frame that is outside this size."""
        (left, top), (right, bottom) = (self._frame - self._origin) / self.scale + ((-1,), (1,))
        self.box(left, top, right, 0, PAPER)
        self.box(left, top, 0, bottom, PAPER)
        self.box(width, top, right, bottom, PAPER)
        self.box(left, height, right, bottom, PAPER)

    def text(
        self, x: float, y: float, text: str, size: float, colour: Colour = INK, anchor: str = "mm"
    ) -> None:
        """`anchor` is l, m or r for left, middle or right, then m or s for middle or baseline."""
        runs, size = self.font.set(text), size * self.scale
        widths = [face.width(run) * size for face, run in runs]
        x = self._origin.item(0) + x * self.scale - sum(widths) * "lmr".index(anchor[0]) / 2
        y = self._origin.item(1) + y * self.scale + size * _HALF_A_CAPITAL * (anchor[1] == "m")
        for (face, run), width in zip(runs, widths, strict=True):
            self._text(x, y, run, face, size, colour)
            x += width

    def plate(self, x: float, y: float, text: str, size: float, colour: Colour) -> None:
        """A ground for text that is centred here."""
        half = np.array([self.font.width(text, size) / 2 + size / 12, size * 0.42])
        quarters = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], 4, axis=0)
        rounding = circle(12)[(np.arange(16) - np.arange(16) // 4) % 12] * size / 8
        self.fill((x, y) + quarters * half + rounding, colour)

    def tag(self, x: float, y: float, text: str, size: float = 15, colour: Colour = INK) -> None:
        """White text on a plate, moved as need be to stay in the frame."""
        half = np.array([self.font.width(text, size) / 2 + size / 2, size * 0.7])
        low, high = (self._frame - self._origin) / self.scale
        x, y = np.maximum(np.minimum((x, y), high - half), low + half).tolist()
        self.plate(x, y, text, size * 1.2, colour)
        self.text(x, y, text, size, PAPER)

    def box(self, left: float, top: float, right: float, bottom: float, colour: Colour) -> None:
        self.fill([(left, top), (right, top), (right, bottom), (left, bottom)], colour)

    @abstractmethod
    def fill(self, outline: ArrayLike, colour: Colour) -> None: ...

    def line(self, points: ArrayLike, colour: Colour, width: float) -> None:
        self.lines([points], colour, width)

    @abstractmethod
    def lines(self, paths: ArrayLike | Sequence[ArrayLike], colour: Colour, width: float) -> None:
        """Many lines, each of as many points, with round ends and corners."""

    def dashes(self, start: ArrayLike, end: ArrayLike, colour: Colour, width: float) -> None:
        ends = np.array([start, end], np.float64)
        count = int(np.linalg.norm(ends[1] - ends[0]) / (2 * _DASH)) + 1
        places = np.arange(count)[:, None] + (0.3, 0.62)
        self.lines(ends[0] + places[..., None] / count * (ends[1] - ends[0]), colour, width)

    def dot(self, radius: float, colour: Colour) -> None:
        """Centred on (0, 0), as every symbol is."""
        self.symbol("dot", radius, colour)

    def symbol(self, name: str, unit: float, colour: Colour) -> None:
        """A shape by its name, or letters with a capital: about three units wide and two high."""
        for outline in _FILLED.get(name, ()):
            self.fill(np.asarray(outline) * unit, colour)
        for stroke in STROKED.get(name, ()):
            self.line(np.asarray(stroke) * unit, colour, max(0.9, unit / 4.5))
        if name.istitle():
            self.text(0, 0, name, unit * min(2.5, 3.2 / self.font.width(name, 1)), colour)

    def stamp(self, name: str, unit: float, centres: Floats, inks: Sequence[Colour]) -> None:
        """One symbol in many places."""
        for centre, ink in zip(centres, inks, strict=True):
            self.moved(*centre).symbol(name, unit, ink)

    @abstractmethod
    def hexes(self, view: Viewport, shades: Shades, present: Mask, edge: float) -> None:
        """The arrays follow the view's flat ids. `edge` is the width of the hexes' sides."""

    def _at(self, points: ArrayLike) -> Floats:
        return np.asarray(points, np.float64) * self.scale + self._origin

    @abstractmethod
    def _text(self, x: float, y: float, text: str, face: Face, size: float, colour: Colour) -> None:
        """From the left end of its baseline."""
