"""A sight card for each of some hexes: what it sees, as a map and as a list."""

from dataclasses import replace
from functools import partial

import numpy as np

from hexlos.grid import Ints
from hexlos.grid.layout import Floats
from hexlos.lookup.watch import Watch
from hexlos.pictures import captions, colours
from hexlos.pictures.legend import Column
from hexlos.pictures.lettering import Font, printable
from hexlos.pictures.pen import FAINT_INK, Pen
from hexlos.pictures.printing.panel import Panel, fitted, no_room
from hexlos.pictures.printing.paper import MARGIN, MM, Document, Page, Paper, require_few_pages
from hexlos.pictures.scenes import ViewshedScene
from hexlos.terrain import HexMap

_CUTS = ((0, 2, 2), (0, 1, 2), (1, 2, 1), (0, 1, 1), (1, 1, 1))
"""Ways to share out a page: whether it is on its side, and its cards across and down."""
_GUTTER, _HANDY_PITCH = 10 * MM, 8.5 * MM
_TEXT_SCALE = 0.8
_LIST_SIZE, _LIST_SHARE, _MOST_LISTED = 14, 0.3, 3000
"""A list that needs more than its share of the card is left out."""


def sight_cards(watch: Watch, title: str | None, paper: Paper, most: float, font: Font) -> Document:
    """Four or two to a page where their hexes can still be read, and otherwise one."""
    ids = watch.ids

    def card(hex_id: int, room: Floats, most: float) -> Panel | None:
        scene = ViewshedScene(replace(watch, observers=hex_id))
        scene.palette = colours.ON_PAPER
        scene.title += f", level {scene.map.level[hex_id]}"
        scene.caption = f"{title}. {scene.caption}" if title else scene.caption
        listing = _listing(scene.watch, room, font)

        def under(panel: Panel) -> None:
            panel.key(panel.drawing.key())
            panel.add(listing.height, listing.draw)

        return fitted(scene, room, most, font, under, _TEXT_SCALE)

    def room_of(cut: tuple[int, int, int]) -> Floats:
        return np.asarray((paper.ways[cut[0]] - 2 * MARGIN + _GUTTER) / cut[1:] - _GUTTER)

    widest = _widest(watch)
    trials = {cut: trial for cut in _CUTS if (trial := card(widest, room_of(cut), most))}
    if not trials:
        raise no_room(paper)

    wanted = min(most, _HANDY_PITCH)

    def merit(cut: tuple[int, int, int]) -> tuple[int, float]:
        return cut[1] * cut[2] * (trials[cut].view.pitch >= wanted), trials[cut].view.pitch

    cut = max(trials, key=merit)
    (turned, across, down), room, pitch = cut, room_of(cut), trials[cut].view.pitch
    each = across * down
    require_few_pages(-(-len(ids) // each), f"at {each} to a page, make `cards` for fewer hexes")

    def card_of(hex_id: int) -> Panel:
        if (panel := card(hex_id, room, pitch)) is None:
            raise no_room(paper)
        return panel

    # Each is made again when drawn, since the cards of a large map would not all fit in memory.
    labelled = all(card_of(hex_id).drawing.labelled for hex_id in ids.tolist())

    def draw(some: list[int], pen: Pen) -> None:
        for number, hex_id in enumerate(some):
            corner = MARGIN + (room + _GUTTER) * divmod(number, across)[::-1]
            card_of(hex_id).draw(pen.moved(*corner))
        width, height = paper.ways[turned].tolist()
        if across > 1:
            pen.dashes((width / 2, MARGIN / 2), (width / 2, height - MARGIN / 2), FAINT_INK, 0.7)
        if down > 1:
            pen.dashes((MARGIN / 2, height / 2), (width - MARGIN / 2, height / 2), FAINT_INK, 0.7)

    groups = [ids[start : start + each].tolist() for start in range(0, len(ids), each)]
    label = watch.los.map.label
    pages = [
        Page(", ".join(map(label, some)), paper.ways[turned], partial(draw, some))
        for some in groups
    ]
    return Document(pages, pitch, labelled, card_of(ids.item(0)).view.moved(MARGIN, MARGIN))


def _widest(watch: Watch) -> int:
    """The observer whose card shows most of the map, since an edge crops it least."""
    grid, reach = watch.los.map.grid, captions.reach_of(watch.los, watch.max_range)
    reach = grid.diameter if reach is None else reach
    rows, cols = (
        np.minimum(places + reach + 1, count) - np.maximum(places - reach, 0)
        for places, count in zip(np.divmod(watch.ids, grid.cols), grid.shape, strict=True)
    )
    return int(watch.ids[(rows * cols).argmax()])


def _listing(watch: Watch, room: Floats, font: Font) -> Column:
    ids, word = np.flatnonzero(watch.mask), "Hidden" if watch.hidden else "Seen"
    whole = [", ".join(_runs(watch.los.map, ids)) or "none"] if len(ids) <= _MOST_LISTED else []
    for text in (*whole, "too many to list"):
        listing = Column(room[0], font, _TEXT_SCALE)
        listing.paragraph(f"{word}: {text}.", _LIST_SIZE)
        if listing.height <= _LIST_SHARE * room[1]:
            break
    return listing


def _runs(hexmap: HexMap, ids: Ints) -> list[str]:
    """Labels, with those that follow each other in a column as "12.03–12.09"."""
    if hexmap.labels.typed:
        return [printable(hexmap.label(hex_id)) for hex_id in ids.tolist()]
    cols, rows = hexmap.grid.numbers(ids)
    order = np.lexsort((rows, cols))
    breaks = (np.diff(cols[order]) != 0) | (np.diff(rows[order]) != 1)
    runs = np.split(ids[order], np.flatnonzero(breaks) + 1)
    return ["–".join(map(hexmap.label, [*run[:1], *run[1:][-1:]])) for run in runs]
