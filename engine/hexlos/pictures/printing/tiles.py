"""A map at true size over many pages, after an index to them."""

from functools import cached_property, partial

import numpy as np

from hexlos.checks import counted
from hexlos.grid.layout import Floats
from hexlos.pictures import legend
from hexlos.pictures.drawing import Drawing
from hexlos.pictures.lettering import Font
from hexlos.pictures.pen import FAINT_INK, INK, PAPER, Pen
from hexlos.pictures.printing.panel import Panel, one_page
from hexlos.pictures.printing.paper import MARGIN, MM, Document, Page, Paper, require_few_pages
from hexlos.pictures.scenes import MapScene

BLEED = 5 * MM
"""How far the map runs past the trim marks. Two pages overlap by twice this."""
_FOOTER = 6 * MM
_MARK = np.array([1, 5]) * MM
"""How far from the map a trim mark starts and ends."""
_RULER = legend.ruler(50 * MM, "50 mm")
_FEWER = "lower `hex_mm`, give a larger `paper`, or show a part with `around`"


def true_size(scene: MapScene, paper: Paper, pitch: float, font: Font) -> Document:
    """On one page, if the title and the key fit there too."""
    whole = one_page(scene, paper, pitch, font)
    if whole.pitch == pitch:
        return whole
    drawing = Drawing(scene, pitch, font)
    tiling = min((_Tiling(drawing, size) for size in paper.ways), key=lambda way: way.shape.prod())
    require_few_pages(1 + int(tiling.shape.prod()), _FEWER)  # with the index
    index = _index(tiling, paper)
    tiles = [Page(_name(at), tiling.page, partial(tiling.draw, at)) for at in tiling.numbers]
    return Document([*index.pages, *tiles], pitch, drawing.labelled, index.first_view)


class _Tiling:
    """A drawing cut into equal tiles, one to a page. A place is a column and a row."""

    def __init__(self, drawing: Drawing, page: Floats) -> None:
        self.drawing, self.page = drawing, page
        room = page - 2 * (MARGIN + BLEED) - (0, _FOOTER)
        self.shape = np.ceil(drawing.size / room).astype(int)
        self.step = drawing.size / self.shape
        """The size of a tile, between its trim marks."""

    def corners(self, place: tuple[int, int]) -> Floats:
        return np.asarray(np.array([place, np.add(place, 1)]) * self.step)

    @cached_property
    def numbers(self) -> dict[tuple[int, int], int]:
        """Each tile's page, in reading order. A map with holes may leave a tile out."""
        places = ((col, row) for row, col in np.ndindex(*self.shape[::-1]))
        kept = (place for place in places if len(self.drawing.hexes_between(*self.corners(place))))
        return {place: number for number, place in enumerate(kept, 2)}

    def draw(self, place: tuple[int, int], pen: Pen) -> None:
        low, high = self.corners(place) + np.array([[-BLEED], [BLEED]])
        width, height = size = high - low
        left, top = (self.page - (0, _FOOTER) - size) / 2
        tile = pen.moved(left, top)
        self.drawing.draw(tile.moved(*-low).framed(*self.drawing.size), (low, high))
        tile.mat(width, height)

        for x in (BLEED, width - BLEED):
            tile.lines([[(x, y) for y in ends] for ends in (-_MARK, height + _MARK)], INK, 0.8)
        for y in (BLEED, height - BLEED):
            tile.lines([[(x, y) for x in ends] for ends in (-_MARK, width + _MARK)], INK, 0.8)
        for step in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            if (beside := (place[0] + step[0], place[1] + step[1])) in self.numbers:
                x, y = size / 2 + np.array(step) * (size / 2 + (3.2 * MM, 2.4 * MM))
                tile.text(x, y, _name(beside), 13, FAINT_INK)

        footer, room = pen.moved(MARGIN, self.page[1] - MARGIN + MM), self.page[0] - 2 * MARGIN
        start, end = pen.font.width(_name(place), legend.TITLE) + 14, room - _RULER.width(pen.font)
        about = f". Page {self.numbers[place]} of {len(self.numbers) + 1}."
        free = end - start - 20 - pen.font.width(f"…{about}", 13)
        title, *rest = pen.font.wrapped(self.drawing.scene.title, 13, free)
        footer.text(0, 0, _name(place), legend.TITLE, anchor="lm")
        footer.text(start, 0, title + "…" * bool(rest) + about, 13, FAINT_INK, "lm")
        _RULER.draw(footer.moved(end, 0))


def _name(place: tuple[int, int]) -> str:
    """As a spreadsheet names its cells."""
    letters, col = "", place[0] + 1
    while col:
        col, letter = divmod(col - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[1] + 1}"


def _index(tiling: _Tiling, paper: Paper) -> Document:
    """The whole map in small with the tiles on it, and the key to the tiles."""
    full, scene = tiling.drawing, tiling.drawing.scene
    across, down = (full.size / MM).tolist()
    advice = (
        f"{counted(len(tiling.numbers), 'page')} of {paper.name} make a map of {across:,.0f} by "
        f"{down:,.0f} mm, with hexes {full.view.pitch / MM:.4g} mm across. Print at 100%, or "
        f'"actual size", and measure the ruler. Neighbouring pages overlap by {2 * BLEED // MM} '
        "mm: cut each page's top and left along its trim marks, and lay it on its neighbours."
    )

    def under(panel: Panel) -> None:
        panel.key([*full.key(), legend.scale_bar(scene.map, panel.view.pitch), _RULER])
        panel.height += 8
        panel.paragraph(advice, ink=FAINT_INK)
        scene.add_charts(panel)

    small = one_page(scene, paper, full.view.pitch, full.font, under)
    ratio, origin = small.pitch / full.view.pitch, small.first_view.origin
    boxes = {at: (tiling.corners(at) - full.view.origin) * ratio + origin for at in tiling.numbers}

    def draw(pen: Pen) -> None:
        small.pages[0].draw(pen)
        outlines = [box[[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], [0, 1]] for box in boxes.values()]
        pen.lines(outlines, PAPER, 3.6)
        pen.lines(outlines, INK, 1.8)
        size = float(np.clip(tiling.step.min() * ratio / 4, 8, 20))
        for place, box in boxes.items():
            x, y = box.mean(axis=0).tolist()
            pen.plate(x, y, _name(place), size * 1.45, INK)
            pen.plate(x, y, _name(place), size * 1.3, PAPER)
            pen.text(x, y, _name(place), size)

    links = [(tiling.numbers[place], box) for place, box in boxes.items()]
    return small._replace(pages=[Page("Index", small.pages[0].size, draw, links)])
