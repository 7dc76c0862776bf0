"""A map at true size over many pages, after an index to them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hexlos.checks import counted
from hexlos.grid.layout import Floats
from hexlos.pictures import legend
from hexlos.pictures.drawing import Drawing
from hexlos.pictures.legend import Block
from hexlos.pictures.lettering import Font
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Pen
from hexlos.pictures.printing.panel import Panel, best_way, one_page
from hexlos.pictures.printing.paper import (
    MARGIN,
    MM,
    Document,
    Link,
    Page,
    Paper,
    require_few_pages,
)
from hexlos.pictures.scenes import MapScene
from hexlos.pictures.view import Viewport, Window

BLEED = 5 * MM
"""How far the map runs past the trim marks. Two pages overlap by twice this."""
_FOOTER = 6 * MM
_MARK = np.array([1, 5]) * MM
"""How far from the map a trim mark starts and ends."""
_RULER_MM = 50
_FEWER = "lower `hex_mm`, give a larger `paper`, or show a part with `around`"


class _Tiling(NamedTuple):
    """A drawing cut into equal tiles. A place is a column and a row."""

    page: Floats
    step: Floats
    """The size of a tile, between its trim marks."""
    shape: tuple[int, int]

    @classmethod
    def of(cls, size: Floats, page: Floats) -> "_Tiling":
        room = page - 2 * (MARGIN + BLEED) - (0, _FOOTER)
        across, down = np.ceil(size / room).astype(int).tolist()
        return cls(page, size / (across, down), (across, down))

    def corners(self, place: tuple[int, int]) -> Floats:
        return np.asarray(np.array([place, np.add(place, 1)]) * self.step)

    def with_hexes(self, drawing: Drawing) -> list[tuple[int, int]]:
        """In reading order. A map with holes may leave a tile empty."""
        view, places = drawing.view, []
        for row, col in np.ndindex(self.shape[::-1]):
            low, high = self.corners((col, row))
            ids = view.cropped(low, high).window.ids.ravel()
            centres = view.centres(ids[drawing.scene.map.present[ids]])
            reach = view.window.grid.corners.max(axis=0) * view.pitch
            if ((centres + reach > low) & (centres - reach < high)).all(axis=1).any():
                places.append((col, row))
        return places


def true_size(scene: MapScene, window: Window, paper: Paper, pitch: float, font: Font) -> Document:
    """On one page, if the title and the key fit there too."""
    whole = one_page(scene, window, paper, pitch, font)
    if whole.pitch == pitch:
        return whole
    drawing = Drawing(scene, window, pitch, font)
    tilings = (_Tiling.of(drawing.size, size) for size in paper.ways)
    tiling = min(tilings, key=lambda way: way.shape[0] * way.shape[1])
    require_few_pages(1 + tiling.shape[0] * tiling.shape[1], _FEWER)  # with the index
    numbers = {place: number for number, place in enumerate(tiling.with_hexes(drawing), 2)}

    index, view = _index(drawing, tiling, numbers, paper, font)
    tiles = [
        Page(_name(place), tiling.page, partial(_draw_tile, drawing, tiling, numbers, place))
        for place in numbers
    ]
    return Document([index, *tiles], pitch, drawing.labelled, view)


def _name(place: tuple[int, int]) -> str:
    """As a spreadsheet names its cells."""
    letters, col = "", place[0] + 1
    while col:
        col, letter = divmod(col - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[1] + 1}"


def _index(
    full: Drawing, tiling: _Tiling, numbers: dict[tuple[int, int], int], paper: Paper, font: Font
) -> tuple[Page, Viewport]:
    """The whole map in small with the tiles on it, and the key to the tiles."""
    scene, window = full.scene, full.view.window
    across, down = (full.size / MM).tolist()
    advice = (
        f"{counted(len(numbers), 'page')} of {paper.name} make a map of {across:,.0f} by "
        f"{down:,.0f} mm, with hexes {full.view.pitch / MM:.4g} mm across. Print at 100%, or "
        f'"actual size", and measure the ruler. Neighbouring pages overlap by {2 * BLEED // MM} '
        "mm: cut each page's top and left along its trim marks, and lay it on its neighbours."
    )

    def fit(room: Floats) -> Panel | None:
        def under(small: Drawing) -> Block:
            entries = [*full.key(), legend.scale_bar(scene.map, small.view.pitch), _ruler()]
            return legend.stack(
                legend.key(entries, room[0], font),
                legend.space(8),
                legend.paragraph(advice, room[0], font, ink=FAINT_INK),
                *scene.charts(room[0], font),
            )

        return Panel.fitting(scene, window, room, full.view.pitch, font, under)

    panel = best_way(paper, fit)
    view = panel.view_at(MARGIN, MARGIN)
    ratio = view.pitch / full.view.pitch
    boxes = {
        place: ((tiling.corners(place) - full.view.origin) * ratio + view.origin)
        for place in numbers
    }

    def draw(pen: Pen) -> None:
        panel.draw(pen.moved(MARGIN, MARGIN))
        outlines = [box[[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], [0, 1]] for box in boxes.values()]
        pen.lines(outlines, PAPER, 3.6)
        pen.lines(outlines, INK, 1.8)
        size = float(np.clip(tiling.step.min() * ratio / 4, 8, 20))
        for place, box in boxes.items():
            x, y = box.mean(axis=0).tolist()
            pen.plate(x, y, _name(place), size * 1.45, INK)
            pen.plate(x, y, _name(place), size * 1.3, PAPER)
            pen.text(x, y, _name(place), size)

    links = [Link(box, numbers[place]) for place, box in boxes.items()]
    return Page("Index", panel.room + 2 * MARGIN, draw, links), view


def _ruler() -> legend.Entry:
    return legend.ruler(_RULER_MM * MM, f"{_RULER_MM} mm")


def _draw_tile(
    drawing: Drawing,
    tiling: _Tiling,
    numbers: dict[tuple[int, int], int],
    place: tuple[int, int],
    pen: Pen,
) -> None:
    low, high = tiling.corners(place) + np.array([[-BLEED], [BLEED]])
    width, height = size = high - low
    left, top = (tiling.page - (0, _FOOTER) - size) / 2
    tile = pen.moved(left, top)
    drawing.draw(tile.moved(*-low).framed(*drawing.size), (low, high))
    tile.mat(width, height)

    for x in (BLEED, width - BLEED):
        tile.lines([[(x, y) for y in ends] for ends in (-_MARK, height + _MARK)], INK, 0.8)
    for y in (BLEED, height - BLEED):
        tile.lines([[(x, y) for x in ends] for ends in (-_MARK, width + _MARK)], INK, 0.8)
    for step in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        if (beside := (place[0] + step[0], place[1] + step[1])) in numbers:
            x, y = size / 2 + np.array(step) * (size / 2 + (3.2 * MM, 2.4 * MM))
            tile.text(x, y, _name(beside), 13, FAINT_INK)

    footer, room = pen.moved(MARGIN, tiling.page[1] - MARGIN + MM), tiling.page[0] - 2 * MARGIN
    ruler, start = _ruler(), pen.font.width(_name(place), legend.TITLE) + 14
    free = room - start - ruler.width(pen.font) - 20
    about = f". Page {numbers[place]} of {len(numbers) + 1}."
    title = pen.font.cut(drawing.scene.title, 13, free - pen.font.width(about, 13))
    footer.text(0, 0, _name(place), legend.TITLE, anchor="lm")
    footer.text(start, 0, title + about, 13, FAINT_INK, "lm")
    ruler.draw(footer.moved(room - ruler.width(pen.font), 0))
