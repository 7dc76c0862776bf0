"""A heading, a map and what goes under it, on an image, a page or a card."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hexlos.errors import QueryError
from hexlos.grid.layout import Floats
from hexlos.pictures import legend
from hexlos.pictures.drawing import Drawing
from hexlos.pictures.legend import Block
from hexlos.pictures.lettering import Font
from hexlos.pictures.pen import Pen
from hexlos.pictures.printing.paper import MARGIN, MM, Document, Page, Paper
from hexlos.pictures.scenes import MapScene
from hexlos.pictures.view import Viewport, Window

GREATEST_FITTED_PITCH = 25 * MM
_LEAST_MAP_HEIGHT = 20 * MM
_GAP = 8


class Panel(NamedTuple):
    room: Floats
    heading: Block
    drawing: Drawing
    under: Block

    @classmethod
    def around(cls, drawing: Drawing, width: float, font: Font) -> "Panel":
        """As tall as its parts need."""
        heading = legend.heading(drawing.scene.title, drawing.scene.caption, width, font)
        under = _key_and_charts(drawing, width, font)
        height = heading.height + drawing.size[1] + under.height
        return cls(np.array([width, height]), heading, drawing, under)

    @classmethod
    def fitting(
        cls,
        scene: MapScene,
        window: Window,
        room: Floats,
        most: float,
        font: Font,
        under: Callable[[Drawing], Block] | None = None,
        text_scale: float = 1,
    ) -> "Panel | None":
        """With the largest hexes that fit, up to a pitch of `most`. None if the text fills it."""
        width, height = room.tolist()
        heading = legend.heading(scene.title, scene.caption, width / text_scale, font)
        heading, below = legend.scaled(heading, text_scale), 0.0
        while (left := height - heading.height - _GAP - below) >= _LEAST_MAP_HEIGHT:
            # The key depends on the hexes' size, and their size on the room that the key leaves.
            drawing = Drawing.fitting(scene, window, (width, left), most, font)
            block = under(drawing) if under else _key_and_charts(drawing, width, font)
            block = legend.scaled(block, text_scale)
            if block.height <= below:
                return cls(room, heading, drawing, block)
            below = block.height
        return None

    @property
    def corner(self) -> Floats:
        """The drawing's top left."""
        return np.array([round((self.room[0] - self.drawing.size[0]) / 2), self.heading.height])

    def view_at(self, x: float, y: float) -> Viewport:
        return self.drawing.view.moved(*(self.corner + np.array([x, y])))

    def draw(self, pen: Pen) -> None:
        left, top = self.corner.tolist()
        height = self.drawing.size.item(1)
        self.heading.draw(pen)
        self.drawing.draw(pen.moved(0, top).framed(self.room[0], height).moved(left, 0))
        self.under.draw(pen.moved(0, top + math.ceil(height) + _GAP))

    def alone(self, margin: float) -> Document:
        """On a page of its own."""
        size, view = self.room + 2 * margin, self.view_at(margin, margin)
        page = Page(
            self.drawing.scene.title, size, lambda pen: self.draw(pen.moved(margin, margin))
        )
        return Document([page], view.pitch, self.drawing.labelled, view)


def _key_and_charts(drawing: Drawing, width: float, font: Font) -> Block:
    scale_bar = legend.scale_bar(drawing.scene.map, drawing.view.pitch)
    key = legend.key([*drawing.key(), scale_bar], width, font)
    return legend.stack(key, *drawing.scene.charts(width, font))


def best_way(paper: Paper, fit: Callable[[Floats], Panel | None]) -> Panel:
    """Upright or on its side: whichever gives the larger hexes, and else upright."""
    panels = [panel for size in paper.ways if (panel := fit(size - 2 * MARGIN))]
    if not panels:
        raise no_room(paper)
    return max(panels, key=lambda panel: panel.drawing.view.pitch)


def no_room(paper: Paper) -> QueryError:
    return QueryError(f"the key leaves no room for the map on {paper.name}; give a larger `paper`")


def one_page(scene: MapScene, window: Window, paper: Paper, most: float, font: Font) -> Document:
    fit = partial(Panel.fitting, scene, window, most=most, font=font)
    return best_way(paper, fit).alone(MARGIN)
