"""The picture of a `Difference`: what changed, and which hexes gained or lost sight by it."""

from pathlib import Path
from typing import Any

import numpy as np

from hexlos.checks import counted
from hexlos.files.png import png_bytes
from hexlos.files.writing import replacing
from hexlos.grid import Ints
from hexlos.lookup import Difference
from hexlos.pictures import borders, legend
from hexlos.pictures.colours import Ramp
from hexlos.pictures.legend import Entry
from hexlos.pictures.lettering import Font, printable
from hexlos.pictures.pen import INK, Colour, Pen
from hexlos.pictures.scenes import Colouring, MapScene
from hexlos.pictures.sheet import sheet
from hexlos.pictures.view import Viewport
from hexlos.terrain.fields import FIELDS

_SAME: Colour = (226, 226, 222)
_EVEN: Colour = (190, 168, 214)
_WALL: Colour = (214, 0, 150)
_OPENED = ((176, 214, 240), (74, 150, 208), (8, 70, 140))
_CLOSED = ((254, 208, 150), (240, 130, 40), (150, 48, 4))


class DifferenceScene(MapScene):
    shows, tints_terrain, marked_as = "difference", False, "changed hex"

    def __init__(self, found: Difference, title: str) -> None:
        # A hex that went is drawn too, since it has lost all that it saw.
        old, new = found.old, found.new
        fields = (field.name for field in FIELDS)
        kept: dict[str, Any] = {
            name: np.where(new.present, getattr(new, name), getattr(old, name)) for name in fields
        }
        super().__init__(new.replace(**kept))
        self._found, self.title = found, printable(title, 200)
        self.marked = dict.fromkeys(found.hexes.tolist(), INK)
        self._sides = np.array([*found.walls], np.int64).reshape(-1, 2)
        things = {"hex": len(found.hexes), "wall": len(found.walls), "rule": len(found.rules)}
        changed = ", ".join(counted(count, name) for name, count in things.items() if count)
        self.caption = (
            f"Changed: {changed or 'nothing'}. From unit height {found.heights[0]} to "
            f"{found.heights[1]}, {counted(found.opened, 'line')} opened and {found.closed:,} "
            "closed. A hex's colour is how many more or fewer hexes it sees."
        )
        ids = np.hstack([found.hexes, self._sides.flat, np.flatnonzero(found.gained + found.lost)])
        if len(ids):
            self.window = Viewport.around(self.map.grid, ids, 2)

    def colour(self, ids: Ints) -> Colouring:
        gained, lost = self._found.gained[ids], self._found.lost[ids]
        shades, entries = np.full((len(ids), 3), _SAME, np.float32), []
        for name, stops, net in (
            ("sees more", _OPENED, gained - lost),
            ("sees fewer", _CLOSED, lost - gained),
        ):
            if (net > 0).any():
                # A cube root, or the changed hexes themselves would take the whole scale.
                ramp = Ramp(name, stops, 1, int(net.max()), 1 / 3)
                shades[net > 0] = ramp.shades(net[net > 0])
                entries.append(legend.colour_bar(ramp))
        if (even := (gained == lost) & (gained > 0)).any():
            shades[even] = _EVEN
            entries.append(legend.swatch("as many, but others", _EVEN))
        entries.append(legend.swatch("sees the same", _SAME))
        return Colouring(shades, entries, np.where(gained + lost, 0, 0.25))

    def mark(self, pen: Pen, view: Viewport, labelled: bool) -> None:
        super().mark(pen, view, labelled)
        # As on large hexes, or the change would be lost on a large map.
        ends = borders.side_lines(view, self._sides, shortest=10)
        borders.draw_walls(pen, ends, max(view.pitch, 30), _WALL)

    def mark_key(self, view: Viewport, labelled: bool) -> list[Entry]:
        walls = [borders.wall_icon("changed wall", view.pitch, _WALL)] * bool(self._found.walls)
        return super().mark_key(view, labelled) + walls


def draw_difference(found: Difference, title: str, path: Path) -> None:
    scene, font = DifferenceScene(found, title), Font()
    image, _ = sheet(scene, None, font).first_page(font)
    with replacing(path) as partial:
        partial.write_bytes(png_bytes(image, Title=scene.title, Description=scene.caption))
    font.warn()
