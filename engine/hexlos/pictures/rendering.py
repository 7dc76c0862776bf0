"""`render`: a map, a viewshed, a line or exposure, as an image or on paper."""

import os
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hexlos import checks
from hexlos.errors import FileError, QueryError
from hexlos.files.inputs import refuse_input
from hexlos.files.png import png_bytes, require_room_for_png
from hexlos.files.writing import refuse_existing, replacing
from hexlos.grid.layout import Floats
from hexlos.limits import MAX_NUMBER
from hexlos.lookup import Queries
from hexlos.lookup.heights import ON_THE_GROUND, Heights, single_heights
from hexlos.lookup.watch import Watch
from hexlos.pictures import captions, colours, scenes
from hexlos.pictures.lettering import Font, printable
from hexlos.pictures.printing.cards import sight_cards
from hexlos.pictures.printing.panel import GREATEST_FITTED_PITCH, one_page
from hexlos.pictures.printing.paper import MM, Paper
from hexlos.pictures.printing.pdf import is_our_pdf, pdf_bytes
from hexlos.pictures.printing.tiles import true_size
from hexlos.pictures.sheet import LEAST_WIDTH, MOST_WIDTH, sheet
from hexlos.pictures.view import Viewport
from hexlos.terrain import Hex, Hexes, HexMap

_USUAL_RADIUS = 15
_LEAST_HEX_MM, _MOST_HEX_MM = 1, 200


class Conflict(QueryError):
    """Arguments that do not go together. To the command, that is wrong usage."""


@dataclass(frozen=True, eq=False)
class Picture:
    """What `render` drew. A notebook shows it as it is."""

    image: Image.Image
    """Of a PDF, the first page."""
    shows: str
    """map, viewshed, line, exposure or cards."""
    title: str
    caption: str
    labelled: bool
    """Whether the hexes were large enough to carry their labels."""
    _map: HexMap = field(repr=False)
    _view: Viewport = field(repr=False)
    pages: int | None = None
    """None unless it is a PDF, as are `hex_mm` and `paper`."""
    hex_mm: float | None = None
    """From one hex's centre to the next, which is also from side to side."""
    paper: str | None = None

    @property
    def hex_pixels(self) -> float:
        """From one hex's centre to the next, on `image`."""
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
    observers: Hexes | None = None,
    target: Hex | None = None,
    exposure: bool = False,
    heights: Heights = ON_THE_GROUND,
    hidden: bool = False,
    within: Hexes | None = None,
    max_range: int | None = None,
    facing: float | None = None,
    arc: float | None = None,
    around: Hex | None = None,
    radius: int | None = None,
    width: int | None = None,
    hex_mm: float | None = None,
    paper: str | None = None,
    cards: Hexes | None = None,
    title: str | None = None,
    font: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> Picture:
    """Draws a map, built or not, and writes it if there is a `path`, ending in .png or .pdf.

    observers       show what these hexes see; any empty set sees nothing
    target          show the line to this hex from the one observer, with its profile
    exposure        show how many hexes see each hex
    heights         the unit heights of those who look, and of what they look at
    hidden, within, max_range, facing, arc
                    narrow what `observers` or `cards` look at, as for `Watch`
    around, radius  show only the hexes near this one
    width           of a PNG, in pixels; by default, what suits the map
    hex_mm          in a PDF, the hexes' size from side to side; by default, what fits one page
    paper           of a PDF: a name such as "Letter", or millimetres as "500x700"; by default A4
    cards           make a PDF with a sight card for each of these hexes
    title           a title of your own
    font            a font file, for letters that are not Latin, Greek or Cyrillic
    force           replace a file at `path` even if hexlos did not draw it

    Sight needs a built map. Raises QueryError for arguments that do not fit, and FileError if
    `path` cannot be written; a file that is there is then left as it was. A letter that cannot be
    drawn gives a MapWarning.

    >>> hexlos.render(hexlos.load("maps/ridge.csv"), "map.png", around="20.12", radius=3).title
    '64 columns by 35 rows'
    """
    if not isinstance(source, HexMap | Queries):
        raise QueryError(f"cannot draw {source!r:.40}; pass what hexlos.load or hexlos.open gives")
    is_pdf = path is not None and _check_path(Path(path), source, force)
    if is_pdf and width is not None:
        raise QueryError("`width` is for a PNG; a PDF takes `hex_mm` and `paper`")
    if not is_pdf and not (hex_mm is None and paper is None and cards is None):
        raise QueryError("`hex_mm`, `paper` and `cards` need a file whose name ends in .pdf")
    if width is not None:
        width = checks.whole(width, "the width", LEAST_WIDTH, MOST_WIDTH, QueryError)
    if not isinstance(title, str | None):
        raise checks.wrong("`title`", title, "it must be text", QueryError)
    title = printable(title or "", 200).strip()
    hexmap = source if isinstance(source, HexMap) else source.map
    heights, lettering, pitch = single_heights(heights), Font(font), _pitch(hex_mm)
    stock = Paper.named("A4" if paper is None else paper)
    given = {"hidden": hidden or None, "within": within, "max_range": max_range}
    given |= {"facing": facing, "arc": arc}
    narrowing: dict[str, Any] = {name: v for name, v in given.items() if v is not None}

    if cards is not None:
        if exposure or any(other is not None for other in (observers, target, around, radius)):
            raise Conflict("`cards` show one hex's sight each; crop them with `max_range`")
        watch = Watch(_built(source), cards, heights=heights, **narrowing)
        if not len(watch.ids):
            raise QueryError("`cards` names no hex")
        document = sight_cards(watch, title, stock, pitch or GREATEST_FITTED_PITCH, lettering)
        conditions = captions.conditions(watch.los, heights, max_range)
        shows, title = "cards", title or "Sight cards"
        caption = f"{checks.counted(len(watch.ids), 'card')}. {conditions}"
    else:
        scene = _scene(source, observers, target, exposure, heights, narrowing)
        scene.palette = colours.ON_PAPER if is_pdf else colours.ON_SCREEN
        if title:
            scene.title, scene.caption = title, f"{scene.title}. {scene.caption}"
        shows, title, caption = scene.shows, scene.title, scene.caption
        if around is not None:
            radius = _USUAL_RADIUS if radius is None else radius
            reach = checks.whole(radius, "the radius", 0, MAX_NUMBER, QueryError)
            scene.window = Viewport.around(hexmap.grid, np.array([hexmap.id(around)]), reach)
        elif radius is not None:
            raise Conflict("`radius` needs a hex to be `around`")
        if pitch:
            document = true_size(scene, stock, pitch, lettering)
        elif is_pdf:
            document = one_page(scene, stock, GREATEST_FITTED_PITCH, lettering)
        else:
            document = sheet(scene, width, lettering)

    image, view = document.first_page(lettering)
    printed = (len(document.pages), round(document.pitch / MM, 6), stock.name) if is_pdf else ()
    picture = Picture(image, shows, title, caption, document.labelled, hexmap, view, *printed)
    if path is not None:
        data = pdf_bytes(document.pages, title, caption, lettering) if is_pdf else picture.png()
        with replacing(Path(path)) as partial:
            partial.write_bytes(data)
    lettering.warn()
    return picture


def _check_path(path: Path, source: HexMap | Queries, force: bool) -> bool:
    """Whether it names a PDF."""
    if isinstance(source, Queries):
        refuse_input(path, source.path)
    recipe = (source if isinstance(source, HexMap) else source.map).recipe
    refuse_input(path, *(recipe.inputs if recipe else ()))
    ending = path.suffix.lower()
    if ending == ".png":
        require_room_for_png(path, force)
    elif ending != ".pdf":
        raise FileError(f"{path}: a picture's name must end in .png or .pdf")
    elif not force and not is_our_pdf(path):
        refuse_existing(path)
    return ending == ".pdf"


def _pitch(hex_mm: object) -> float | None:
    if hex_mm is None:
        return None
    is_number = isinstance(hex_mm, Real) and not isinstance(hex_mm, bool)
    if is_number and _LEAST_HEX_MM <= hex_mm <= _MOST_HEX_MM:  # type: ignore[operator]
        return float(hex_mm) * MM  # type: ignore[arg-type]
    fix = f"it must be a number from {_LEAST_HEX_MM} to {_MOST_HEX_MM}"
    raise checks.wrong("`hex_mm`", hex_mm, fix, QueryError)


def _built(source: HexMap | Queries) -> Queries:
    if isinstance(source, HexMap):
        raise QueryError("this map is not built, so it cannot show sight; pass hexlos.build(map)")
    return source


def _scene(
    source: HexMap | Queries,
    observers: Hexes | None,
    target: Hex | None,
    exposure: bool,
    heights: Heights,
    narrowing: dict[str, Any],
) -> scenes.MapScene:
    hexmap = source if isinstance(source, HexMap) else source.map
    ids = np.unique(hexmap.members([] if observers is None else observers))
    if exposure and observers is not None:
        raise Conflict("give `observers` or `exposure`, not both")
    if target is not None and len(ids) != 1:
        raise Conflict("a line to a target needs exactly one observer, as `observers`")
    if narrowing and (observers is None or exposure or target is not None):
        raise Conflict(f"`{next(iter(narrowing))}` needs `observers` or `cards`, and no target")
    if target is not None:
        return scenes.LineScene(_built(source), ids.item(), hexmap.id(target), heights)
    if exposure:
        return scenes.ExposureScene(_built(source), heights)
    # A map that is not built has no sight to show, so with nobody looking it is drawn bare.
    if observers is None or (source is hexmap and not len(ids) and not narrowing):
        if any(heights):
            raise Conflict("unit heights need `observers`, `exposure` or `cards`")
        return scenes.MapScene(source)
    watch = Watch(_built(source), observers, heights=heights, **narrowing)
    return scenes.ViewshedScene(watch)
