"""Sizes of paper, and what a document is made of."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image

from hexlos.checks import wrong
from hexlos.errors import QueryError
from hexlos.grid.layout import Floats
from hexlos.pictures.image_pen import ImagePen
from hexlos.pictures.lettering import Font
from hexlos.pictures.pen import Shape
from hexlos.pictures.view import Viewport

MM = 5
"""A pen's units in a millimetre. At this, a caption is in 8.5-point type."""
MARGIN = 10 * MM
"""Printers leave the edge of the paper blank."""
MOST_PAGES = 500

PAPERS = {
    **{"A0": (841, 1189), "A1": (594, 841), "A2": (420, 594), "A3": (297, 420)},
    **{"A4": (210, 297), "A5": (148, 210)},
    **{"Letter": (215.9, 279.4), "Legal": (215.9, 355.6), "Tabloid": (279.4, 431.8)},
}
_SHORTEST_MM, _LONGEST_MM = 140, 5000
_FIRST_PAGE_PIXELS = 1400
_SIDE = r"([0-9]{1,5}(?:\.[0-9]{1,5})?)"


class Paper(NamedTuple):
    name: str
    ways: Floats
    """Its size upright, and on its side, in a pen's units."""

    @classmethod
    def named(cls, given: object) -> "Paper":
        text = given.strip() if isinstance(given, str) else ""
        if text.capitalize() in PAPERS:
            short, long = PAPERS[text.capitalize()]
            return cls(text.capitalize(), np.array([(short, long), (long, short)], float) * MM)
        match = re.fullmatch(rf"{_SIDE} *[x×] *{_SIDE} *(mm|in|)", text.lower())
        if not match:
            fix = f"give one of {', '.join(PAPERS)}, or a size such as 500x700 (mm) or 22x34in"
            raise wrong("`paper`", given, fix, QueryError)
        sides = np.sort([float(match[1]), float(match[2])]) * (25.4 if match[3] == "in" else 1)
        if sides[0] < _SHORTEST_MM or sides[1] > _LONGEST_MM:
            fix = f"its sides must be from {_SHORTEST_MM} to {_LONGEST_MM:,} mm"
            raise wrong("`paper`", given, fix, QueryError)
        return cls("{:g}x{:g}".format(*sides), np.array([sides, sides[::-1]]) * MM)


class Page(NamedTuple):
    name: str
    """For its bookmark."""
    size: Floats
    draw: Shape
    links: Iterable[tuple[int, Floats]] = ()
    """Each is a page's number, from 1, and the corners of a box that leads to it."""


class Document(NamedTuple):
    pages: list[Page]
    pitch: float
    """Of its largest hexes."""
    labelled: bool
    first_view: Viewport
    """Where the map lies on the first page."""
    scale: float | None = None
    """Pixels in a pen's unit, for a page that is laid out as an image."""

    def first_page(self, font: Font) -> tuple[Image.Image, Viewport]:
        """As an image, and where the map lies on that."""
        page = self.pages[0]
        pen = ImagePen(page.size, font, self.scale or _FIRST_PAGE_PIXELS / page.size.max())
        page.draw(pen)
        return pen.image, self.first_view.scaled(pen.scale)


def require_few_pages(count: int, fix: str) -> None:
    if count > MOST_PAGES:
        raise QueryError(f"that would take {count:,} pages, and the limit is {MOST_PAGES}; {fix}")
