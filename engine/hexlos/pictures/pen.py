"""Smooth shapes and text on an image."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]

INK: Colour = (28, 32, 38)
FAINT_INK: Colour = (98, 104, 112)
PAPER: Colour = (255, 255, 255)

_font = cache(ImageFont.load_default)
_BEYOND_ASCII = "©«°±´·»‘’“”…‹›⁄™"
"""All that Pillow's own font has."""
_PLAIN_LETTERS = str.maketrans("ŁłØøĐđıß–—", "LlOoDdis--")
_FINE = 3
"""Pillow does not smooth edges, so shapes are supersampled: drawn this many times too large."""
_MOST_MASK_PIXELS = 1 << 25
_LEAST_SMOOTH_TEXT = 14
"""Smaller text is sharper on whole pixels; larger text is better spaced if drawn as shapes are."""
_DASH = 7


def printable(text: str, most: int = 24) -> str:
    """A user's text as the font can show it: accents dropped, other letters as "?"."""
    letters = unicodedata.normalize("NFD", text.translate(_PLAIN_LETTERS))
    plain = "".join(
        c if " " <= c <= "~" or c in _BEYOND_ASCII else "?"
        for c in letters
        if not unicodedata.combining(c)
    )
    return plain if len(plain) <= most else plain[: most - 1] + "…"


def text_width(text: str, size: int) -> float:
    return _font(size * _FINE).getlength(text) / _FINE


class Pen:
    """A point is (x, y), with the top left pixel's centre at (0.5, 0.5)."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._draw = ImageDraw.Draw(image)

    @classmethod
    def blank(cls, width: int, height: int) -> "Pen":
        return cls(Image.new("RGB", (width, height), PAPER))

    def text(
        self, x: float, y: float, text: str, size: int, colour: Colour = INK, anchor: str = "mm"
    ) -> None:
        if size < _LEAST_SMOOTH_TEXT:
            self._draw.text((round(x), round(y)), text, colour, _font(size), anchor)
            return
        font = _font(size * _FINE)
        box = np.array(font.getbbox(text, anchor=anchor)) // _FINE + (0, 0, 1, 1)
        left, top, right, bottom = box.astype(int).tolist()
        mask = Image.new("L", ((right - left) * _FINE, (bottom - top) * _FINE))
        ImageDraw.Draw(mask).text((-left * _FINE, -top * _FINE), text, 255, font, anchor)
        self.image.paste(colour, (round(x) + left, round(y) + top), mask.reduce(_FINE))

    def tag(self, x: float, y: float, text: str, size: int = 15, colour: Colour = INK) -> None:
        """White text on a plate, moved as need be to stay on the image."""
        half_width, half_height = text_width(text, size) / 2 + size / 3, size * 0.7
        x = max(min(x, self.image.width - half_width - 1), half_width)
        y = max(min(y, self.image.height - half_height - 1), half_height)
        plate = (x - half_width, y - half_height, x + half_width, y + half_height)
        self._draw.rounded_rectangle([round(edge) for edge in plate], 3, colour)
        self.text(x, y, text, size, PAPER)

    def box(self, left: float, top: float, right: float, bottom: float, colour: Colour) -> None:
        """On whole pixels, and at least one of them."""
        x, y = round(left), round(top)
        self._draw.rectangle((x, y, max(x, round(right) - 1), max(y, round(bottom) - 1)), colour)

    def fill(self, outline: ArrayLike, colour: Colour) -> None:
        self._shape(outline, colour, 0)

    def line(self, points: ArrayLike, colour: Colour, width: float) -> None:
        self._shape(points, colour, width)

    def dashes(self, start: ArrayLike, end: ArrayLike, colour: Colour, width: float) -> None:
        ends = np.array([start, end], np.float64)
        count = int(np.linalg.norm(ends[1] - ends[0]) / (2 * _DASH)) + 1
        for dash in np.linspace(ends[0], ends[1], 2 * count).reshape(count, 2, 2):
            self.line(dash, colour, width)

    def dot(self, centre: ArrayLike, radius: float, colour: Colour) -> None:
        self.fill(np.asarray(centre) + radius * circle(32), colour)

    def _shape(self, points: ArrayLike, colour: Colour, width: float) -> None:
        places = np.asarray(points, np.float64)
        box = np.array([places.min(axis=0) - width, places.max(axis=0) + width + 1])
        box = box.clip(0, self.image.size).astype(int)
        (left, top), size = box[0].tolist(), box[1] - box[0]
        if not size.all():
            return
        fine = _FINE if size.prod() * _FINE**2 < _MOST_MASK_PIXELS else 1
        mask = Image.new("L", (int(size[0]) * fine, int(size[1]) * fine))
        path = ((places - (left, top)) * fine).ravel().tolist()
        if width:
            ImageDraw.Draw(mask).line(path, 255, max(1, round(width * fine)), "curve")
        else:
            ImageDraw.Draw(mask).polygon(path, 255)
        self.image.paste(colour, (left, top), mask.reduce(fine))


def circle(corners: int) -> NDArray[np.float64]:
    """The corners of a regular polygon of radius 1, the first to the right."""
    angles = np.arange(corners) * 2 * np.pi / corners
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)
