"""`render`: a map, a viewshed, a line or exposure, as a picture."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from hexlos import checks
from hexlos.errors import QueryError
from hexlos.exports.exporting import distinct_observers
from hexlos.files.png import png_bytes, require_room_for_png
from hexlos.files.writing import refuse_input, replacing
from hexlos.grid import Ints
from hexlos.grid.layout import Floats
from hexlos.limits import MAX_NUMBER
from hexlos.lookup import Queries
from hexlos.lookup.heights import ON_THE_GROUND, Heights, single_heights
from hexlos.pictures import scenes
from hexlos.pictures.sheet import LEAST_WIDTH, MOST_WIDTH, draw_sheet
from hexlos.pictures.view import View, Window
from hexlos.terrain import Hex, Hexes, HexMap

_USUAL_RADIUS = 15


@dataclass(frozen=True, eq=False)
class Picture:
    """What `render` drew. A notebook shows it as it is."""

    image: Image.Image
    shows: str
    """map, viewshed, line or exposure."""
    title: str
    caption: str
    labelled: bool
    """Whether the hexes were large enough to carry their labels."""
    _map: HexMap = field(repr=False)
    _view: View = field(repr=False)

    @property
    def hex_pixels(self) -> float:
        """From one hex's centre to the next."""
        return self._view.pitch

    def centres(self, hexes: Hexes) -> Floats:
        """Hex centres as (x, y) pixels along a last axis, for drawing on `image`."""
        return self._view.centres(self._map.ids(hexes))

    def png(self) -> bytes:
        """`image` as the bytes of a PNG file."""
        return png_bytes(self.image, Title=self.title, Description=self.caption)

    _repr_png_ = png


def render(
    source: HexMap | Queries,
    path: str | os.PathLike[str] | None = None,
    *,
    observers: Hexes = (),
    target: Hex | None = None,
    exposure: bool = False,
    heights: Heights = ON_THE_GROUND,
    around: Hex | None = None,
    radius: int | None = None,
    width: int | None = None,
    force: bool = False,
) -> Picture:
    """Draws a map, built or not, and writes it as a PNG file if there is a `path`.

    observers       show what these hexes see
    target          show the line to this hex from the one observer, with its profile
    exposure        show how many hexes see each hex
    heights         the unit heights of those who look, and of what they look at
    around, radius  show only the hexes near this one
    width           of the picture, in pixels; by default, what suits the map
    force           replace a file at `path` even if hexlos did not draw it

    `observers` and `exposure` need a built map. Raises QueryError for arguments that do not fit,
    and FileError if `path` cannot be written; a file that is there is then left as it was.

    >>> hexlos.render(hexlos.load("maps/ridge.csv"), "map.png", around="20.12", radius=3).title
    '64 columns by 35 rows'
    """
    if not isinstance(source, HexMap | Queries):
        raise QueryError(f"cannot draw {source!r:.40}; pass what hexlos.load or hexlos.open gives")
    if path is not None:
        refuse_input(Path(path), source.path if isinstance(source, Queries) else None)
        require_room_for_png(Path(path), force)
    if width is not None:
        width = checks.whole(width, "the width", LEAST_WIDTH, MOST_WIDTH, QueryError)
    hexmap = source if isinstance(source, HexMap) else source.map
    ids = distinct_observers(hexmap, observers, exposure)
    scene = _scene(source, ids, target, exposure, single_heights(heights))
    if around is not None:
        radius = _USUAL_RADIUS if radius is None else radius
        reach = checks.whole(radius, "the radius", 0, MAX_NUMBER, QueryError)
        window = Window.around(hexmap.grid, np.array([hexmap.id(around)]), reach)
    elif radius is None:
        window = scene.window()
    else:
        raise QueryError("a radius needs a hex to be around")

    image, view, labelled = draw_sheet(scene, window, width)
    picture = Picture(image, scene.shows, scene.title, scene.caption, labelled, hexmap, view)
    if path is not None:
        with replacing(Path(path)) as partial:
            partial.write_bytes(picture.png())
    return picture


def _scene(
    source: HexMap | Queries, observers: Ints, target: Hex | None, exposure: bool, heights: Heights
) -> scenes.MapScene:
    if target is not None and len(observers) != 1:
        raise QueryError("a line to a target needs exactly one observer")
    if not exposure and not len(observers):
        if any(heights):
            raise QueryError("unit heights need `observers` or `exposure`")
        return scenes.MapScene(source)
    if isinstance(source, HexMap):
        raise QueryError("this map is not built, so it cannot show sight; pass hexlos.build(map)")
    if target is not None:
        return scenes.LineScene(source, int(observers[0]), source.map.id(target), heights)
    if exposure:
        return scenes.ExposureScene(source, heights)
    return scenes.ViewshedScene(source, observers, heights)
