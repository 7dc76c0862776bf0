"""Lays a scene out: the heading, the map at a fitting scale, its key, and any panels."""

import math

import numpy as np
from PIL import Image

from hexlos.errors import QueryError
from hexlos.pictures import barriers, colours, ground, legend, marks
from hexlos.pictures.covers import find_covers
from hexlos.pictures.legend import MARGIN, Entry
from hexlos.pictures.pen import PAPER, Pen
from hexlos.pictures.scenes import MapScene
from hexlos.pictures.view import View, Window
from hexlos.terrain import HexMap

LEAST_WIDTH, MOST_WIDTH = 480, 16_000
MOST_PIXELS = 80_000_000
"""Pillow warns of a decompression bomb on opening a little more than this."""

_USUAL_LEAST_WIDTH = 760
_LABELLED_AREA, _USUAL_AREA, _SMALL_MAP_SIDE = 8e6, 2e6, 900
_LONGEST_SIDE, _GREATEST_PITCH = 6000, 110
_SIDE, _ABOVE, _BELOW = 2 * MARGIN, 28, 14
"""Room around the map, for numbers and tags."""
_MOST_COVERS_IN_KEY = 16


def draw_sheet(
    scene: MapScene, window: Window, width: int | None
) -> tuple[Image.Image, View, bool]:
    """The image, where the map lies on it, and whether its hexes carry their labels."""
    view = View.fitting(window, _pitch(scene.map, window, width))
    width = width or max(view.size[0] + 2 * _SIDE, _USUAL_LEAST_WIDTH)
    if width * view.size[1] > MOST_PIXELS:
        raise QueryError(
            f"the picture would be {width:,} by {view.size[1]:,} pixels, and the limit is "
            f"{MOST_PIXELS:,} in all; lower `width`, or show a part with `around`"
        )
    hexes, entries, labelled = _draw_hexes(scene, view)

    left = (width - hexes.width) // 2
    pen = Pen.blank(width, hexes.height + _ABOVE + _BELOW)
    pen.image.paste(hexes, (left, _ABOVE))
    view = view.moved(left, _ABOVE)
    if not labelled and scene.map.labels.typed:
        marks.label_some(pen, view, scene.map)
    elif not labelled:
        marks.number_edges(pen, view, left, _ABOVE)
    entries += [*scene.mark(pen, view), legend.scale_bar(scene.map, view.pitch)]

    heading = legend.heading(scene.title, scene.caption, width)
    parts = [heading, pen.image, legend.key(entries, width), *scene.panels(width)]
    image, top = Pen.blank(width, sum(part.height for part in parts)).image, 0
    for part in parts:
        image.paste(part, (0, top))
        top += part.height
    return image, view.moved(0, heading.height), labelled


def _pitch(hexmap: HexMap, window: Window, width: int | None) -> float:
    """Large enough for labels where the picture stays a handy size, and otherwise modest."""
    low, high = window.bounds()
    across, down = (high - low).tolist()
    if width is not None:
        # A narrow map leaves the width unfilled, or its height would have no bound.
        tallest = max(_LONGEST_SIDE, 2 * width)
        return float(min((width - 2 * _SIDE) / across, width / 4, tallest / down))

    def filling(area: float) -> float:
        return float(min(math.sqrt(area / (across * down)), _LONGEST_SIDE / max(across, down)))

    if filling(_LABELLED_AREA) >= 4 * ground.LEAST_LABEL_SIZE:
        ids = window.ids.ravel()
        needed = ground.pitch_for_labels(hexmap, ids[hexmap.present[ids]])
        if needed <= filling(_LABELLED_AREA):
            return float(max(needed, min(_SMALL_MAP_SIDE / max(across, down * 1.4), 80)))
    return min(filling(_USUAL_AREA), _GREATEST_PITCH)


def _draw_hexes(scene: MapScene, view: View) -> tuple[Image.Image, list[Entry], bool]:
    hexmap, ids = scene.map, view.window.ids.ravel()
    present = hexmap.present[ids]
    shades, entries = scene.colour(ids)
    covers, cover_of = find_covers(hexmap, ids)
    if scene.tints_terrain and covers:
        shades = colours.with_terrain(shades, covers, cover_of)
    size = ground.label_size(hexmap, ids[present], view.pitch)
    labelled = size >= ground.LEAST_LABEL_SIZE
    strength = scene.shading(ids) * (0.6 if labelled else 1.3)  # labels must stay legible
    light = strength * colours.hillshade(hexmap, ids) if np.any(strength) else np.zeros(len(ids))
    pen = ground.paint(view, colours.shaded(shades, light), present, scene.zones(ids))

    symbols = view.pitch >= ground.LEAST_PITCH_FOR_SYMBOLS
    if symbols or scene.tints_terrain:
        entries += [
            legend.swatch(c.name, c.colour if scene.tints_terrain else PAPER, c.symbol * symbols)
            for c in covers[:_MOST_COVERS_IN_KEY]
        ]
        if len(covers) > _MOST_COVERS_IN_KEY:
            entries.append(legend.remark(f"and {len(covers) - _MOST_COVERS_IN_KEY:,} more"))
    if symbols:
        crests = hexmap.crest[ids]
        some = np.flatnonzero((cover_of >= 0) | crests)
        theirs = [covers[index] if index >= 0 else None for index in cover_of[some].tolist()]
        ground.stamp_symbols(pen, view, ids[some], shades[some], theirs, crests[some], labelled)
        entries += [legend.swatch("crest", symbol="crest")] * bool(crests.any())
    if labelled:
        free = present & ~np.isin(ids, scene.marked)
        ground.write_labels(pen, view, hexmap, ids[free], shades[free], size)
        obstacles = " + obstacle" * bool(hexmap.obstacle[ids].any())
        entries.append(legend.remark(f"under each label: level{obstacles}"))
    entries += barriers.draw_walls(pen, view, hexmap)
    if scene.shows_hindrance:
        entries += barriers.draw_hindrance(pen, view, hexmap)
    return pen.image, entries, labelled
