"""A scene's map at one scale, with its key: the part that an image and a page share."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hexlos.grid import Ints
from hexlos.grid.layout import Floats
from hexlos.pictures import borders, colours, legend, marks
from hexlos.pictures.legend import Entry
from hexlos.pictures.lettering import Font, printable
from hexlos.pictures.pen import INK, PAPER, Pen, Shades
from hexlos.pictures.scenes import Colouring, MapScene

LEAST_LABEL_SIZE = 9
_BARE_MARGINS, _NUMBERED_MARGINS = np.full((2, 2), 6), np.array([(44, 26), (14, 10)])
"""Left and top, then right and bottom."""
_LEAST_PITCH_FOR_EDGES, _LEAST_PITCH_FOR_OUTLINES = 9, 5
_PITCH_OF_A_SYMBOL, _MOST_SYMBOLS = 14, 4
"""A hex has room for one more terrain's symbol with each such step in its size."""
_MOST_IN_KEY = 48
_LABEL_ROOM, _LEVEL_ROOM, _CROWDED_LEVEL_ROOM, _SYMBOL_ROOM = 0.72, 0.8, 0.48, 0.66
"""The share of the pitch that each may span."""
_LABEL_AT, _LEVEL_AT, _SYMBOLS_AT = -0.26, 0.02, 0.29
"""Below the centre, as a share of the pitch."""
_SYMBOL_STEP = 3.4
"""In a symbol's units."""


def pitch_for_labels(scene: MapScene, font: Font) -> float:
    return max(44, (LEAST_LABEL_SIZE + 1) * _widest_label(scene, font) / _LABEL_ROOM + 0.5)


def _widest_label(scene: MapScene, font: Font) -> float:
    """In units of the text's size."""
    hexmap, ids = scene.map, scene.window.ids
    ids = ids[hexmap.present[ids]]
    if not hexmap.labels.typed:  # numbers are longest at the edges
        rows, cols = np.divmod(ids, hexmap.grid.cols)
        ids = ids[np.isin(rows, (rows.min(), rows.max())) | np.isin(cols, (cols.min(), cols.max()))]
    return max(1, *(font.width(printable(hexmap.labels.label(i)), 1) for i in ids.tolist()))


class Drawing:
    """Its top left is at (0, 0)."""

    def __init__(self, scene: MapScene, pitch: float, font: Font) -> None:
        self.scene, self.font, self._ids = scene, font, scene.window.ids.ravel()
        size = min(pitch / 4.2, 7 + pitch / 11)  # large hexes keep room for play
        if size >= LEAST_LABEL_SIZE:
            size = min(size, pitch * _LABEL_ROOM / _widest_label(scene, font))
        self._label_size, self.labelled = int(size), size >= LEAST_LABEL_SIZE
        margins = _BARE_MARGINS if self.labelled else _NUMBERED_MARGINS
        view = scene.window.scaled(pitch)
        self.view = view.moved(*(margins[0] - view.bounds()[0]))
        self.size: Floats = view.extent + margins.sum(axis=0)
        self._symbols_in_a_hex = min(int(pitch / _PITCH_OF_A_SYMBOL), _MOST_SYMBOLS)

    @classmethod
    def fitting(cls, scene: MapScene, room: ArrayLike, most: float, font: Font) -> "Drawing":
        """As large as the room allows, up to a pitch of `most`."""
        for margins in (_BARE_MARGINS, _NUMBERED_MARGINS):
            pitch = float(((np.asarray(room) - margins.sum(axis=0)) / scene.window.extent).min())
            drawing = cls(scene, min(pitch, most), font)
            if drawing.labelled:
                break
        return drawing

    def key(self) -> list[Entry]:
        scene, view, ids = self.scene, self.view, self._ids
        entries, symbols = [*self._colouring.key], self._symbols_in_a_hex
        if symbols or scene.tints_terrain:
            looks, kinds, codes = scene.terrain
            shown = {n for code in np.unique(codes[ids]) for n in kinds[code][: max(1, symbols)]}
            entries += [
                legend.swatch(
                    name, colour if scene.tints_terrain else PAPER, symbol * bool(symbols)
                )
                for name, symbol, colour, _ in (looks[n] for n in sorted(shown)[:_MOST_IN_KEY])
            ]
            if len(shown) > _MOST_IN_KEY:
                entries.append(legend.remark(f"and {len(shown) - _MOST_IN_KEY:,} more"))
        for name, places in scene.extras.items() if symbols else ():
            if view.holds(places).any():
                entries.append(legend.swatch(name, symbol=name.split()[0]))
        entries += self._contours.key() if self._contours else []
        entries += legend.uneven_contours(scene.map, ids)
        if view.holds(scene.map.walls.table[:, :2]).any():
            entries.append(borders.wall_icon("wall", view.pitch))
        entries += marks.hindrance_key(view, scene.map) if scene.shows_hindrance else []
        entries += scene.mark_key(view, self.labelled)
        if self.labelled:
            obstacles = " + obstacle" * bool(scene.obstacles[ids].any())
            entries.append(legend.remark(f"under each label: level{obstacles}"))
        return entries

    def hexes_between(self, low: Floats, high: Floats) -> Ints:
        """Those that may show between these corners."""
        ids = self.view.cropped(low, high).ids.ravel()
        centres = self.view.centres(ids)
        reach = self.scene.map.grid.corners.max(axis=0) * self.view.pitch
        near = ((centres + reach > low) & (centres - reach < high)).all(axis=1)
        return np.asarray(ids[near & self.scene.map.present[ids]])

    def draw(self, pen: Pen, part: tuple[Floats, Floats] | None = None) -> None:
        """All of it, or at least what lies between the corners of `part`."""
        scene, hexmap = self.scene, self.scene.map
        view = self.view if part is None else self.view.cropped(*part)
        ids = view.ids.ravel()
        shades, present = self._shades[scene.window.places(ids)], hexmap.present[ids]
        pen.hexes(view, shades, present, float(view.pitch >= _LEAST_PITCH_FOR_EDGES))
        if self._contours:
            self._contours.draw(pen, *view.bounds())
        if scene.outlined is not None and view.pitch >= _LEAST_PITCH_FOR_OUTLINES:
            sides = self._sides[np.not_equal(*scene.outlined[self._sides].T)]
            pen.lines(borders.side_lines(view, sides), INK, np.clip(view.pitch / 17, 0.8, 5))
        borders.draw_walls(pen, borders.side_lines(view, hexmap.walls.table[:, :2]), view.pitch)

        ids = ids[present] if part is None else self.hexes_between(*part)
        if self.labelled:  # first, so that no mark hides what is written
            scene.mark(pen, self.view, labelled=True)
        if self._symbols_in_a_hex:
            self._stamp_symbols(pen, ids)
        if self.labelled:
            self._write_labels(pen, ids)
        if scene.shows_hindrance:
            marks.draw_hindrance(pen, view, hexmap, ids)
        if not self.labelled:
            if hexmap.labels.typed:
                marks.label_some(pen, self.view, hexmap)
            else:
                marks.number_edges(pen, self.view)
            scene.mark(pen, self.view, labelled=False)

    def _write_labels(self, pen: Pen, ids: Ints) -> None:
        """Each hex's label, and under it "2" for its level, or "2+3" with an obstacle.

        A marked hex's label is on a plate of its colour. In a crossed hex, the text is on plates of
        the hex's own shade, so that the line passes behind it.
        """
        scene, hexmap, pitch, size = self.scene, self.scene.map, self.view.pitch, self._label_size
        marked, crossed = scene.marked, scene.crossed(self.view, ids)
        shades = self._shades[scene.window.places(ids)]
        places, grounds = self.view.centres(ids).tolist(), shades.round().astype(int).tolist()
        inks = colours.inks(shades)
        for hex_id, (x, y), ink, shade in zip(ids.tolist(), places, inks, grounds, strict=True):
            label, obstacle = printable(hexmap.labels.label(hex_id)), scene.obstacles[hex_id]
            level = f"{hexmap.level[hex_id]}{f'+{obstacle}' if obstacle else ''}"
            crowded = hexmap.hindrance[hex_id] or (hex_id in marked and hex_id in crossed)
            room = pitch * (_CROWDED_LEVEL_ROOM if crowded else _LEVEL_ROOM)
            level_size = min(size + 2 * (len(level) < 5), int(room / pen.font.width(level, 1)))
            above, middle = y + _LABEL_AT * pitch, y + _LEVEL_AT * pitch
            if hex_id in marked or hex_id in crossed:
                pen.plate(x, above, label, size, marked.get(hex_id, tuple(shade)))
                pen.plate(x, middle, level, level_size, tuple(shade))
            pen.text(x, above, label, size, PAPER if hex_id in marked else ink)
            pen.text(x, middle, level, level_size, ink)

    def _stamp_symbols(self, pen: Pen, ids: Ints) -> None:
        """Each hex's symbols, side by side."""
        (looks, kinds, codes), most = self.scene.terrain, self._symbols_in_a_hex
        rows = [[looks[n].symbol for n in kinds[code][:most]] for code in codes[ids].tolist()]
        for name, places in self.scene.extras.items():
            for index in np.flatnonzero(np.isin(ids, places)).tolist():
                rows[index].append(name.split()[0])
        alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for hex_id, row in zip(ids.tolist(), rows, strict=True):
            alike[tuple(row)].append(hex_id)
        pitch = self.view.pitch
        usual = min(0.095, 0.05 + 2.4 / pitch) if self.labelled else 0.17
        room = _SYMBOL_ROOM if self.labelled else 0.95
        for symbols, some in alike.items():
            inks = colours.inks(self._shades[self.scene.window.places(np.array(some))])
            for place, symbol in enumerate(symbols):
                unit = pitch * min(usual, room / (len(symbols) * _SYMBOL_STEP))
                across = (place - (len(symbols) - 1) / 2) * _SYMBOL_STEP * unit
                beside = pen.moved(across, _SYMBOLS_AT * pitch * self.labelled)
                beside.stamp(symbol, unit, self.view.centres(some), inks)

    @cached_property
    def _colouring(self) -> Colouring:
        return self.scene.colour(self._ids)

    @cached_property
    def _shades(self) -> Shades:
        scene, ids, shades = self.scene, self._ids, self._colouring.shades
        if scene.tints_terrain:
            shades = colours.with_terrain(shades, scene.terrain, ids)
        strength = self._colouring.relief * scene.palette.relief[self.labelled]
        if not np.any(strength):
            return shades
        return colours.shaded(shades, strength * colours.hillshade(scene.map, ids))

    @cached_property
    def _sides(self) -> Ints:
        return borders.inner_sides(self.scene.map, self.view)

    @cached_property
    def _contours(self) -> borders.Contours | None:
        """Not among small hexes whose colours are an answer, which they would obscure."""
        is_wanted = self.labelled or self.scene.tints_terrain
        if not is_wanted or self.view.pitch < borders.LEAST_PITCH_FOR_CONTOURS:
            return None
        # Heavy ones would be taken for the outlines that the other scenes draw.
        return borders.Contours(self.scene.map, self.view, self._sides, self.scene.shows != "map")
