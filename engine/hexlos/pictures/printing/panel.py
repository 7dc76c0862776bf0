"""A heading, a map and what goes under it, on an image, a page or a card."""

import math
from collections.abc import Callable

import numpy as np

from hexlos.errors import QueryError
from hexlos.grid.layout import Floats
from hexlos.pictures import legend
from hexlos.pictures.drawing import Drawing
from hexlos.pictures.lettering import Font, printable
from hexlos.pictures.pen import FAINT_INK
from hexlos.pictures.printing.paper import MARGIN, MM, Document, Page, Paper
from hexlos.pictures.scenes import MapScene

GREATEST_FITTED_PITCH = 25 * MM
_LEAST_MAP_HEIGHT = 20 * MM

Under = Callable[["Panel"], None]
"""Adds what goes under the map."""


def _key_and_charts(panel: "Panel") -> None:
    drawing = panel.drawing
    panel.key([*drawing.key(), legend.scale_bar(drawing.scene.map, drawing.view.pitch)])
    drawing.scene.add_charts(panel)


class Panel(legend.Column):
    def __init__(
        self, drawing: Drawing, width: float, under: Under = _key_and_charts, text_scale: float = 1
    ) -> None:
        super().__init__(width, drawing.font, text_scale)
        self.paragraph(printable(drawing.scene.title, 200), legend.TITLE)
        self.paragraph(printable(drawing.scene.caption, 2000), ink=FAINT_INK)
        self.height += 6 * text_scale
        left, height = round((width - drawing.size[0]) / 2), round(drawing.size[1])
        self.drawing, self.view = drawing, drawing.view.moved(left, self.height)
        self.add(height + 8, lambda pen: drawing.draw(pen.framed(width, height).moved(left, 0)))
        under(self)

    def alone(self, height: float, margin: float) -> Document:
        """On a page of its own, which is this high inside its margins."""
        size, title = np.array([self.width, height]) + 2 * margin, self.drawing.scene.title
        page = Page(title, size, lambda pen: self.draw(pen.moved(margin, margin)))
        view = self.view.moved(margin, margin)
        return Document([page], view.pitch, self.drawing.labelled, view)


def fitted(
    scene: MapScene, room: Floats, most: float, font: Font, under: Under, text_scale: float = 1
) -> Panel | None:
    """With the largest hexes that fit, up to a pitch of `most`. None if the text fills the room."""
    width, left = room[0], math.floor(room[1])
    while left >= _LEAST_MAP_HEIGHT:
        # The key depends on the hexes' size, and their size on the room that the key leaves.
        panel = Panel(Drawing.fitting(scene, (width, left), most, font), width, under, text_scale)
        if panel.height <= room[1]:
            return panel
        left = round(panel.drawing.size[1]) - math.ceil(panel.height - room[1])
    return None


def one_page(
    scene: MapScene, paper: Paper, most: float, font: Font, under: Under = _key_and_charts
) -> Document:
    """Upright or on its side: whichever gives the larger hexes, and else upright."""
    ways = [
        panel.alone(size[1] - 2 * MARGIN, MARGIN)
        for size in paper.ways
        if (panel := fitted(scene, size - 2 * MARGIN, most, font, under))
    ]
    if not ways:
        raise no_room(paper)
    return max(ways, key=lambda way: way.pitch)


def no_room(paper: Paper) -> QueryError:
    return QueryError(f"the key leaves no room for the map on {paper.name}; give a larger `paper`")
