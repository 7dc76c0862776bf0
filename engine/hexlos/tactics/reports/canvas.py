"""A sheet to draw on in table coordinates."""

import textwrap
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from hexlos.grid.layout import Floats

Colour = tuple[int, int, int]
INK: Colour = (34, 34, 34)
PAPER: Colour = (252, 251, 247)

_WIDTH, _LEAST_HEIGHT, _MOST_HEIGHT = 960, 420, 760
_FINE = 2
"""Pillow does not smooth edges, so the sheet is drawn this many times too large."""
_LINE_HEIGHT, _PAD = 24, 16

_font = cache(ImageFont.load_default)


class Canvas:
    """Shows at least the given points. Widths and text sizes are in pixels."""

    def __init__(self, points: Floats) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        extent = (high - low) * 1.12 + 6
        self.scale = float(min(_WIDTH / extent[0], _MOST_HEIGHT / extent[1]))
        """Pixels a centimetre."""
        size = np.array([_WIDTH, max(round(extent[1] * self.scale), _LEAST_HEIGHT)])
        self.low: Floats = (low + high - size / self.scale) / 2
        self.high: Floats = self.low + size / self.scale
        self._image = Image.new("RGB", (_WIDTH * _FINE, int(size[1]) * _FINE), PAPER)
        self._pen = ImageDraw.Draw(self._image, "RGBA")

    def fill(self, outline: ArrayLike, colour: Colour, opacity: float = 1) -> None:
        self._pen.polygon(self._pixels(outline), fill=(*colour, round(255 * opacity)))

    def line(self, points: ArrayLike, colour: Colour, width: float = 1) -> None:
        self._pen.line(self._pixels(points), colour, round(width * _FINE), joint="curve")

    def outline(self, points: Floats, colour: Colour, width: float = 1) -> None:
        self.line(np.vstack([points, points[:2]]), colour, width)

    def dashes(self, ends: Floats, colour: Colour, width: float = 1) -> None:
        count = min(int(np.linalg.norm(ends[1] - ends[0]) * self.scale / 12) + 1, 500)
        for dash in np.linspace(ends[0], ends[1], 2 * count).reshape(count, 2, 2):
            self.line(dash, colour, width)

    def dot(self, point: ArrayLike, colour: Colour, radius: float) -> None:
        ((x, y),), r = self._pixels(point), radius * _FINE
        self._pen.ellipse((x - r, y - r, x + r, y + r), colour, INK, round(1.5 * _FINE))

    def text(
        self,
        point: ArrayLike,
        text: str,
        colour: Colour = INK,
        size: int = 15,
        *,
        halo: bool = True,
    ) -> None:
        font, stroke = _font(size * _FINE), round(size * _FINE / 7) if halo else 0
        (place,) = self._pixels(point)
        self._pen.text(place, text, colour, font, "mm", stroke_width=stroke, stroke_fill=PAPER)

    def finished(self, captions: Sequence[str]) -> Image.Image:
        """The picture with a scale bar, and the captions beneath."""
        length = 10 ** np.floor(np.log10(_WIDTH / 4 / self.scale))
        start = np.array([self.low[0], self.high[1]]) + np.array([_PAD, -_PAD]) / self.scale
        self.line([start, start + np.array([length, 0])], INK, 3)
        self.text(start + np.array([length / 2, -13 / self.scale]), f"{length:g} cm", size=13)

        lines = [line for caption in captions for line in textwrap.wrap(caption, 115)]
        view = self._image.reduce(_FINE)
        sheet = Image.new("RGB", (_WIDTH, view.height + len(lines) * _LINE_HEIGHT + _PAD), "white")
        sheet.paste(view)
        pen, font = ImageDraw.Draw(sheet), _font(16)
        pen.line([(0, view.height), (_WIDTH, view.height)], INK)
        for number, line in enumerate(lines):
            pen.text((_PAD, view.height + _PAD / 2 + number * _LINE_HEIGHT), line, INK, font)
        return sheet

    def _pixels(self, points: ArrayLike) -> list[tuple[float, float]]:
        pixels = (np.asarray(points, np.float64).reshape(-1, 2) - self.low) * self.scale * _FINE
        return [(x, y) for x, y in np.clip(pixels, -1e6, 1e6).tolist()]
