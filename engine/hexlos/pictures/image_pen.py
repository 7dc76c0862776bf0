"""A pen for pixels. Pillow does not smooth edges, so shapes are drawn large and then shrunk."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from hexlos.grid.layout import Floats
from hexlos.matrix import Mask
from hexlos.pictures.lettering import Face, Font
from hexlos.pictures.pen import PAPER, Colour, Pen, Shades
from hexlos.pictures.view import Viewport

_FINE, _FINE_FOR_HEXES = 3, 2
"""The samples along each side of a pixel."""
_HEX_SAMPLES_AT_ONCE, _ROWS_AT_ONCE = 1 << 19, 256
_LEAST_SMOOTH_TEXT, _MOST_SHARP_LETTERS = 14, 12
"""Small words are sharper on whole pixels; other text is better spaced if drawn as shapes are."""
_EDGE_BRIGHTNESS, _LEAST_EDGE = 0.8, 1 / 70
"""The second is a width, as a share of the pitch."""


class ImagePen(Pen):
    """At a scale of 1, the top left pixel's centre is at (0.5, 0.5)."""

    def __init__(self, size: ArrayLike, font: Font, scale: float = 1) -> None:
        super().__init__(size, font, scale)
        width, height = (np.asarray(size) * scale).round().astype(int).tolist()
        self.image = Image.new("RGB", (width, height), PAPER)

    def stamp(self, name: str, unit: float, centres: Floats, inks: Sequence[Colour]) -> None:
        half = int(2 * unit * self.scale) + 2
        middle = np.full(2, half / self.scale)
        sheet = ImagePen(2 * middle, self.font, self.scale)
        sheet.moved(*middle).symbol(name, unit, (0, 0, 0))
        mask = sheet.image.convert("L").point(lambda light: 255 - light)
        corners = (self._at(centres) - half).round().astype(int).tolist()
        for (x, y), ink in zip(corners, inks, strict=True):
            self.image.paste(ink, (x, y), mask)

    def fill(self, outline: ArrayLike, colour: Colour, opacity: float = 1) -> None:
        for draw, (path,) in self._strips(self._at(outline)[None], colour, 0):
            draw.polygon(path, round(255 * opacity))

    def box(self, left: float, top: float, right: float, bottom: float, colour: Colour) -> None:
        """On whole pixels, and at least one of them."""
        corners = self._at([(left, top), (right, bottom)]).round().astype(int)
        corners[1] = np.maximum(corners[1], corners[0] + 1)
        self.image.paste(colour, tuple(corners.ravel().tolist()))

    def _text(self, x: float, y: float, text: str, face: Face, size: float, colour: Colour) -> None:
        if size < _LEAST_SMOOTH_TEXT and len(text) <= _MOST_SHARP_LETTERS:
            # From the middle, since whole pixels change the width a little.
            place = round(x + face.width(text) * size / 2), round(y)
            ImageDraw.Draw(self.image).text(place, text, colour, face.for_text(text, size), "ms")
            return
        font = face.for_text(text, size * _FINE)
        box = np.array(font.getbbox(text, anchor="ls")) // _FINE + (0, 0, 1, 1)
        left, top, right, bottom = box.astype(int).tolist()
        mask = Image.new("L", ((right - left) * _FINE, (bottom - top) * _FINE))
        ImageDraw.Draw(mask).text((-left * _FINE, -top * _FINE), text, 255, font, "ls")
        self.image.paste(colour, (round(x) + left, round(y) + top), mask.reduce(_FINE))

    def lines(self, paths: ArrayLike | Sequence[ArrayLike], colour: Colour, width: float) -> None:
        width *= self.scale
        fine_width = max(1, round(width * _FINE))
        radius = fine_width / 2 - 0.5
        for draw, some in self._strips(self._at(np.asarray(paths)), colour, width):
            for path in some:
                draw.line(path, 255, fine_width)
                for x, y in zip(path[::2], path[1::2], strict=True) if width > 1.5 else ():
                    draw.ellipse((x - radius, y - radius, x + radius, y + radius), 255)

    def _strips(
        self, paths: Floats, colour: Colour, margin: float
    ) -> Iterator[tuple[ImageDraw.ImageDraw, list[list[float]]]]:
        """Masks to draw on, each with the paths that touch it. Strips keep the memory small."""
        if not len(paths):
            return
        lows, highs = paths.min(axis=1) - margin, paths.max(axis=1) + margin + 1
        box = np.array([lows.min(axis=0), highs.max(axis=0)]).clip(0, self.image.size)
        left, first, right, last = box.astype(int).ravel().tolist()
        for top in range(first, last, _ROWS_AT_ONCE) if right > left else ():
            bottom = min(top + _ROWS_AT_ONCE, last)
            some = paths[(lows[:, 1] < bottom) & (highs[:, 1] > top)]
            mask = Image.new("L", ((right - left) * _FINE, (bottom - top) * _FINE))
            places = ((some - (left, top)) * _FINE).reshape(len(some), 2 * paths.shape[1])
            yield ImageDraw.Draw(mask), places.tolist()
            self.image.paste(colour, (left, top), mask.reduce(_FINE))

    def hexes(self, view: Viewport, shades: Shades, present: Mask, edge: float) -> None:
        view, edge = view.scaled(self.scale).moved(*self._origin), edge * self.scale
        # The last entry of each table serves for NOWHERE, which is -1.
        on_map, fine = np.append(present, False), _FINE_FOR_HEXES
        tints = np.full((2 if edge else 1, len(on_map), 4), 255, np.uint8)
        for tint, strength in zip(tints, (1, _EDGE_BRIGHTNESS), strict=False):
            np.copyto(tint[:-1, :3], shades * strength + 0.5, "unsafe", present[:, None])
        table = tints.view(np.uint32).ravel()
        pad = max(1, round(max(edge, view.pitch * _LEAST_EDGE) * fine / 2))

        low, high = view.bounds()
        box = np.array([np.floor(low + 1e-6), np.ceil(high - 1e-6)]).clip(0, self.image.size)
        left, first, right, last = box.astype(int).ravel().tolist()
        x = left + (np.arange(-pad, (right - left) * fine + pad) + 0.5) / fine
        strip = max(1, _HEX_SAMPLES_AT_ONCE // (len(x) * fine))
        for top in range(first, last, strip) if right > left else ():
            y = top + (np.arange(-pad, min(strip, last - top) * fine + pad) + 0.5) / fine
            places = view.places_at(x, y)
            entries = places[pad:-pad, pad:-pad] % len(on_map)
            if edge:
                entries = entries + _near_edges(places, pad) * len(on_map)
            samples = table[entries].view(np.uint8).reshape(*entries.shape, 4)
            self.image.paste(Image.fromarray(samples).convert("RGB").reduce(fine), (left, top))


def _near_edges(places: NDArray[np.int32], pad: int) -> Mask:
    """For each inner sample, whether it differs from one that is `pad` away."""
    inner, before, after = slice(pad, -pad), slice(-2 * pad), slice(2 * pad, None)
    sides = ((before, inner), (after, inner), (inner, before), (inner, after))
    return np.asarray(np.logical_or.reduce([places[inner, inner] != places[s] for s in sides]))
