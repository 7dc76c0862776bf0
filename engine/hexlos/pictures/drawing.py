"""A scene's map at one scale, with its key: the part that an image and a page share."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hexlos.grid import Ints
from hexlos.grid.layout import Floats
from hexlos.pictures import barriers, borders, colours, ground, legend, marks
from hexlos.pictures.legend import Entry
from hexlos.pictures.lettering import Font
from hexlos.pictures.pen import INK, PAPER, Pen, Shades
from hexlos.pictures.scenes import MapScene
from hexlos.pictures.view import Viewport, Window

_BARE_MARGINS, _NUMBERED_MARGINS = np.full((2, 2), 6), np.array([(44, 26), (14, 10)])
"""Left and top, then right and bottom."""
_LEAST_PITCH_FOR_EDGES, _LEAST_PITCH_FOR_OUTLINES = 9, 5
_PITCH_OF_A_SYMBOL, _MOST_SYMBOLS = 14, 4
"""A hex has room for one more terrain's symbol with each such step in its size."""
_MOST_IN_KEY = 48


class Drawing:
    """Its top left is at (0, 0)."""

    def __init__(self, scene: MapScene, window: Window, pitch: float, font: Font) -> None:
        self.scene, self._ids = scene, window.ids.ravel()
        self._label_size = ground.label_size(pitch, 1)
        if self._label_size >= ground.LEAST_LABEL_SIZE:
            ids = self._ids[scene.map.present[self._ids]]
            self._label_size = ground.label_size(pitch, ground.widest_label(scene.map, ids, font))
        self.labelled = self._label_size >= ground.LEAST_LABEL_SIZE
        margins = _BARE_MARGINS if self.labelled else _NUMBERED_MARGINS
        self.view = Viewport.fitting(window, pitch).moved(*margins[0])
        self.size: Floats = window.extent * pitch + margins.sum(axis=0)
        self._symbols_in_a_hex = min(int(pitch / _PITCH_OF_A_SYMBOL), _MOST_SYMBOLS)

    @classmethod
    def fitting(
        cls, scene: MapScene, window: Window, room: ArrayLike, most: float, font: Font
    ) -> "Drawing":
        """As large as the room allows, up to a pitch of `most`."""
        for margins in (_BARE_MARGINS, _NUMBERED_MARGINS):
            pitch = float(((np.asarray(room) - margins.sum(axis=0)) / window.extent).min())
            drawing = cls(scene, window, min(pitch, most), font)
            if drawing.labelled:
                break
        return drawing

    def key(self) -> list[Entry]:
        scene, view, ids = self.scene, self.view, self._ids
        entries, symbols = [*self._colouring[1]], self._symbols_in_a_hex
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
            if view.window.holds(places).any():
                entries.append(legend.swatch(name, symbol=name.split()[0]))
        entries += self._contours.key(view.pitch) if self._contours else []
        entries += legend.uneven_contours(scene.map, ids)
        if view.window.holds(scene.map.walls.table[:, :2]).any():
            entries.append(barriers.wall_icon("wall", view.pitch))
        entries += barriers.hindrance_key(view, scene.map) if scene.shows_hindrance else []
        entries += scene.mark_key(view, self.labelled)
        if self.labelled:
            obstacles = " + obstacle" * bool(scene.obstacles[ids].any())
            entries.append(legend.remark(f"under each label: level{obstacles}"))
        return entries

    def draw(self, pen: Pen, part: tuple[Floats, Floats] | None = None) -> None:
        """All of it, or at least what lies between the corners of `part`."""
        scene, hexmap = self.scene, self.scene.map
        view = self.view if part is None else self.view.cropped(*part)
        ids = view.window.ids.ravel()
        shades, present = self._shades[self.view.window.places(ids)], hexmap.present[ids]
        pen.hexes(view, shades, present, float(view.pitch >= _LEAST_PITCH_FOR_EDGES))
        if self._contours:
            self._contours.draw(pen, view)
        if view.pitch >= _LEAST_PITCH_FOR_OUTLINES:
            width = float(np.clip(view.pitch / 17, 0.8, 5))
            pen.lines(borders.side_lines(view, self._outlines), INK, width)
        barriers.draw_walls(pen, borders.side_lines(view, hexmap.walls.table[:, :2]), view.pitch)

        ids, shades = ids[present], shades[present]
        if part is not None:
            centres, reach = view.centres(ids), 0.6 * view.pitch
            near = ((centres > part[0] - reach) & (centres < part[1] + reach)).all(axis=1)
            ids, shades = ids[near], shades[near]
        if self.labelled:  # first, so that no mark hides what is written
            scene.mark(pen, self.view, labelled=True)
        if self._symbols_in_a_hex:
            ground.stamp_symbols(pen, view, ids, shades, self._symbols(ids), self.labelled)
        if self.labelled:
            ground.write_labels(pen, view, scene, ids, shades, self._label_size)
        if scene.shows_hindrance:
            barriers.draw_hindrance(pen, view, hexmap, ids)
        if not self.labelled:
            if hexmap.labels.typed:
                marks.label_some(pen, self.view, hexmap)
            else:
                marks.number_edges(pen, self.view)
            scene.mark(pen, self.view, labelled=False)

    def _symbols(self, ids: Ints) -> list[list[str]]:
        (looks, kinds, codes), most = self.scene.terrain, self._symbols_in_a_hex
        rows = [[looks[n].symbol for n in kinds[code][:most]] for code in codes[ids].tolist()]
        for name, places in self.scene.extras.items():
            for index in np.flatnonzero(np.isin(ids, places)).tolist():
                rows[index].append(name.split()[0])
        return rows

    @cached_property
    def _colouring(self) -> tuple[Shades, list[Entry]]:
        return self.scene.colour(self._ids)

    @cached_property
    def _shades(self) -> Shades:
        scene, ids, shades = self.scene, self._ids, self._colouring[0]
        if scene.tints_terrain:
            shades = colours.with_terrain(shades, scene.terrain, ids)
        strength = scene.shading(ids) * scene.palette.relief[self.labelled]
        if not np.any(strength):
            return shades
        return colours.shaded(shades, strength * colours.hillshade(scene.map, ids))

    @cached_property
    def _sides(self) -> Ints:
        return borders.inner_sides(self.scene.map, self.view.window)

    @cached_property
    def _outlines(self) -> Ints:
        inside = self.scene.outlined(self._ids)[self.view.window.places(self._sides)]
        return np.asarray(self._sides[inside[:, 0] != inside[:, 1]])

    @cached_property
    def _contours(self) -> borders.Contours | None:
        """Not among small hexes whose colours are an answer, which they would obscure."""
        pitch = self.view.pitch
        if pitch < borders.LEAST_PITCH_FOR_CONTOURS or not (
            self.labelled or self.scene.tints_terrain
        ):
            return None
        # Heavy ones would be taken for the outlines that the other scenes draw.
        plain = self.scene.shows != "map"
        return borders.Contours.along(self.scene.map, self.view.window, self._sides, pitch, plain)
