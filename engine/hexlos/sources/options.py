"""The table of map options, which gives the flags, the scenario keys and a CSV's option lines."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

import numpy as np

from hexlos.checks import unknown
from hexlos.errors import MapError
from hexlos.grid import LAYOUTS, Grid
from hexlos.lengths import USUAL_HEX_SIZE, USUAL_LEVEL_HEIGHT, parse_contours, parse_length
from hexlos.sources import values
from hexlos.sources.printed import SheetChoice
from hexlos.terrain.names import CREST, TerrainNames

# The groups of options, by which an importer names what it takes.
ANY = "any map"
FITTING = "a map whose size, labels or levels have to be worked out"
CSV = "CSV"
WORKBOOK = "Workbook"
TILED = "Tiled"
RASTER = "Raster"


@dataclass(frozen=True)
class Option:
    group: str
    form: str | tuple[str, ...]
    """The words to choose from, or a placeholder for each value in the help. "" is a switch.

    In a scenario, a LENGTH needs a unit, and a FILE is relative to the scenario.
    """
    help: str
    check: Callable[[Any, str], Any] = values.text
    """From a value as given and the option's name, to the value to keep. Raises MapError."""
    line: bool = False
    """Whether a CSV file may set it, in a line such as `# layout = even-q`."""
    table: str | None = None
    """If it holds values by key: the name of its table in a scenario."""
    flag: Mapping[str, Any] = field(default_factory=dict)
    """Further settings for `click.option`."""

    def checked(self, value: object, name: str) -> Any:
        if isinstance(self.form, tuple):
            return values.choice(value, name, self.form)
        return self.check(value, name) if self.form else values.switch(value, name)


def _option(*args: Any, **settings: Any) -> Any:
    return field(default=None, metadata={"option": Option(*args, **settings)})


_line_option = partial(_option, line=True)
_first_number = partial(_line_option, ANY, "N", check=values.number, flag={"type": int})


@dataclass(frozen=True)
class MapOptions:
    """Checked options, with lengths in metres. None is "not given"."""

    layout: str | None = _line_option(
        ANY, LAYOUTS, "Which columns (q) sit lower, or rows (r) further right. [odd-q]"
    )
    rows_from: str | None = _line_option(
        ANY, ("top", "bottom"), "Where the lowest row number is. [top]"
    )
    first_col: int | None = _first_number("The first column's number, if no label gives it. [0]")
    first_row: int | None = _first_number("The first row's number, if no label gives it. [0]")
    size: tuple[int, int] | None = _line_option(
        FITTING, "COLSxROWS", "The size of the hex grid, as in 62x34.", values.size
    )
    hex_size: float | None = _line_option(
        ANY, "LENGTH", f"From centre to centre, as in 100m. [{USUAL_HEX_SIZE}]", parse_length
    )
    level_height: float | None = _line_option(
        ANY, "LENGTH", f"The height of one level. [{USUAL_LEVEL_HEIGHT}]", parse_length
    )
    base_height: float | str | None = _line_option(
        FITTING, "LENGTH", "The height at which level 0 starts, or lowest. [0]", values.base_height
    )
    contours: tuple[float, ...] | None = _line_option(
        FITTING, "LENGTH,...", "Where uneven levels start, as in 0m,10m,25m.", parse_contours
    )
    terrain: Mapping[tuple[str, str], int] | None = _line_option(
        ANY,
        "NAME=LEVELS",
        "A terrain's height, or NAME.hindrance=POINTS.",
        values.terrain_traits,
        table="terrain",
    )
    letters: str | None = _line_option(
        FITTING, ("doubled", "spreadsheet"), "Columns after Z are AA, BB (doubled) or AA, AB."
    )
    position: str | None = _line_option(
        CSV, ("label", "col-row", "axial", "id"), "the columns that place a hex, given a choice."
    )
    decimal: str | None = _line_option(
        CSV, ("point", "comma"), "the decimal mark, where 1,234 leaves it open."
    )
    curved: bool | None = _line_option(
        CSV, "", "its levels are already lowered for the Earth's curve."
    )
    encoding: str | None = _option(CSV, "NAME", "the encoding, if not Unicode or Windows-1252.")
    sheet: str | None = _option(WORKBOOK, "NAME", "The sheet of a workbook that holds the map.")
    tile: Mapping[str, str] | None = _option(
        TILED,
        "NAME=TERRAIN",
        "what a tileset, a picture or tileset:id is: woods, or with a level, 2 woods.",
        values.tiles,
        table="tile",
    )
    sample: str | None = _option(
        RASTER, ("max", "mean", "centre"), "a hex's height from its cells. [max]"
    )
    bounds: tuple[float, float, float, float] | None = _option(
        RASTER, "W S E N", "map only this window.", values.bounds, flag={"type": float}
    )
    anchor: tuple[values.Anchor, ...] | None = _option(
        RASTER,
        "LABEL X Y",
        "put this hex's centre here; a second sets rotation and hex size.",
        values.anchors,
        flag={"type": (str, float, float), "multiple": True},
    )
    lonlat: bool | None = _option(
        RASTER, "", "the window and anchors are in longitude and latitude."
    )
    fill_voids: bool | None = _option(RASTER, "", "interpolate enclosed no-data. [fill-voids]")
    curvature: bool | None = _option(RASTER, "", "lower far ground, as the Earth's curve does.")
    refraction: float | None = _option(
        RASTER, "K", "how much of that curve light follows. [1/7]", values.refraction
    )
    z_unit: str | None = _option(RASTER, ("m", "ft"), "the unit of its heights.")
    nodata: float | str | None = _option(
        RASTER, "VALUE", "the value of missing cells, or none.", values.nodata
    )
    crs: str | None = _option(RASTER, "CRS", "its coordinate system, as in EPSG:4326.", values.crs)
    cell_size: float | None = _option(
        RASTER, "LENGTH", "a cell's width, where there is no CRS.", parse_length
    )
    z_range: tuple[values.Height, values.Height] | None = _option(
        RASTER, "LOW HIGH", "the heights of black and of white in a heightmap.", values.height_range
    )
    band: int | str | None = _option(
        RASTER, "N|NAME", "the band, or netCDF variable, with the heights.", values.band
    )
    rgb: str | None = _option(RASTER, ("mapbox", "terrarium"), "how its colours encode heights.")
    raw_size: tuple[int, int] | None = _option(
        RASTER, "COLSxROWS", "the cells of a .r16 or .raw file that is not square.", values.size
    )
    byte_order: str | None = _option(RASTER, ("little", "big"), "of a .r16 or .raw file. [little]")
    cover: str | None = _option(RASTER, "FILE", "a raster of land-cover classes, for terrain.")
    cover_classes: Mapping[int, str] | None = _option(
        RASTER, "N=TERRAIN", "what a cover class is.", values.cover_classes, table="cover"
    )
    features: str | None = _option(
        RASTER, "FILE", "GeoJSON: polygons for terrain, lines for walls."
    )
    feature_property: str | None = _option(
        RASTER, "NAME", "the property that names a feature's terrain; commas part several."
    )
    allow_remote: bool | None = _option(ANY, "", "Let the map use the network.")

    joined_sheet: SheetChoice | None = None
    """Set by a scenario, to pick one sheet from a list that has several. This and the two below
    are not users' options."""
    staggered_axis: str | None = None
    """Either "q" or "r", where a workbook's merged cells show which way its hexes lie."""
    other_tiles: tuple[str, ...] | None = None
    """The rasters after the first, where a map is made of several."""

    @classmethod
    def checked(cls, given: Mapping[str, object]) -> "MapOptions":
        """Raises MapError for an unknown name or a bad value."""
        for name in given:
            if name not in OPTIONS:
                raise unknown("map option", name, OPTIONS, MapError)
        return cls(**{k: OPTIONS[k].checked(v, k) for k, v in given.items() if v is not None})

    def over(self, weaker: "MapOptions") -> "MapOptions":
        """These options, with `weaker` ones where these are not given. Tables merge by key."""
        merged = dict(vars(weaker))
        for name, value in vars(self).items():
            if isinstance(value, dict):
                merged[name] = (merged[name] or {}) | value
            elif value is not None:
                merged[name] = value
        return MapOptions(**merged)

    def refuse(self, names: Iterable[str], source: str) -> None:
        """Raises MapError if one of these is given, since ignoring it would hide a mistake."""
        for name in names:
            if getattr(self, name) is not None and getattr(self, name) is not False:
                raise MapError(f"`{name}` does not apply to {source}; leave it out")

    @property
    def metres_a_hex(self) -> float:
        return self.hex_size or parse_length(USUAL_HEX_SIZE, "hex_size")

    @property
    def metres_a_level(self) -> float:
        if self.contours and len(self.contours) > 1 and not self.level_height:
            mean_interval = (self.contours[-1] - self.contours[0]) / (len(self.contours) - 1)
            return float(f"{mean_interval:.6g}")
        return self.level_height or parse_length(USUAL_LEVEL_HEIGHT, "level_height")

    @property
    def terrain_names(self) -> TerrainNames:
        """With these heights and points, and no hexes yet."""
        heights, points = (
            {name: n for (name, trait), n in (self.terrain or {}).items() if trait == wanted}
            for wanted in ("height", "hindrance")
        )
        return TerrainNames(("",), np.zeros(0, np.uint16), heights, points)

    def names_terrain(self, text: str) -> bool:
        """Whether text that may be anything, such as a layer's name, is all terrain."""
        names = self.terrain_names.names_in(text)
        return bool(names) and all(map(self.terrain_names.knows, names))

    def stands_up(self, terrain: str) -> bool:
        """Whether these names change sight: whether one has a height, or is a crest."""
        given = self.terrain_names
        return any(name == CREST or given.height(name) for name in given.names_in(terrain))

    def grid(self, *, cols: int, rows: int) -> Grid:
        first = self.first_col or 0, self.first_row or 0
        return Grid(rows, cols, self.layout or "odd-q", *first, self.rows_from or "top")


OPTIONS: dict[str, Option] = {
    f.name: f.metadata["option"] for f in fields(MapOptions) if f.metadata
}
