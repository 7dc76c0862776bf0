"""Heights that are encoded as colours, as web maps serve them: Terrain-RGB and Terrarium."""

import math
import re
from pathlib import Path

import numpy as np
from affine import Affine
from rasterio.crs import CRS
from rasterio.enums import ColorInterp

from hexlos.errors import MapError
from hexlos.grid.layout import Floats
from hexlos.sources.options import MapOptions
from hexlos.sources.raster import cells
from hexlos.sources.raster.band import HIGHEST, LOWEST, HeightBand
from hexlos.sources.raster.frame import Frame
from hexlos.sources.raster.opening import Dataset
from hexlos.sources.remarks import Remarks

_ENCODINGS = {"mapbox": (0.1, -10_000.0), "terrarium": (1 / 256, -32_768.0)}
"""The scale and offset that turn a colour, as a 24-bit number, into metres."""
_PLACE = re.compile(r"(?<![0-9])([0-9]{1,2})([/_-])([0-9]{1,9})\2([0-9]{1,9})(?:@[0-9]x)?\.\w+$")
_BORDERS = {258: 1, 260: 2, 514: 1, 516: 2}
"""By a tile's width, the cells on each side that repeat its neighbours'."""
_WEB_MERCATOR, _EQUATOR = 3857, 2 * math.pi * 6_378_137


class RgbBand(HeightBand):
    """Three bands read as one number. Black and transparent cells have no data."""

    @classmethod
    def of(cls, dataset: Dataset, frame: Frame, options: MapOptions, remarks: Remarks) -> "RgbBand":
        options.refuse(("band", "z_range", "z_unit", "nodata"), "heights that `rgb` decodes")
        coloured = dataset.count >= 3 or dataset.colorinterp[0] == ColorInterp.palette
        if not coloured or set(dataset.dtypes) != {"uint8"}:
            raise MapError("`rgb` needs red, green and blue of 8 bits each; leave it out")
        stored = [dataset.driver, *dataset.tags(ns="IMAGE_STRUCTURE").values()]
        if any(word.endswith(("JPEG", "LOSSY")) for word in stored):
            raise MapError(
                "JPEG and lossy WebP change colours, and so spoil the heights; use the original"
            )
        remarks.notes.append(f"heights in metres, from {options.rgb} colours")
        scale, offset = _ENCODINGS[str(options.rgb)]
        return cls(dataset, 1, scale, offset, None, True, False)

    def read(self, area: cells.Area) -> Floats:
        red, green, blue, *alpha = self._colours(area)
        number = red * 65536 + green * 256 + blue
        valid = (number > 0) & np.all(alpha, axis=0)
        metres: Floats = np.where(valid, number * self.scale + self.offset, np.nan)
        if (unlikely := metres[(metres < LOWEST) | (metres > HIGHEST)]).size:
            raise MapError(
                f"a colour comes to {unlikely[0]:,.0f} m, which is not a likely height; "
                "try the other kind of `rgb`, unless this is an ordinary picture"
            )
        return metres

    def _colours(self, area: cells.Area) -> list[Floats]:
        """Red, green and blue, and any layers that are 0 where there is no data."""
        dataset = self.dataset
        window = (area.top, area.bottom), (area.left, area.right)
        stored = dataset.read(window=window)
        if dataset.colorinterp[0] == ColorInterp.palette:
            palette = dataset.colormap(1)
            table = np.array([palette.get(index, (0,) * 4) for index in range(256)], np.float64)
            return list(table.T[:, stored[0]])
        # A no-data value marks a cell only if every band has it: any one of them may be 0.
        has_data = dataset.read_masks((1, 2, 3), window=window).any(axis=0)
        return [*stored[:4].astype(np.float64), has_data]


def web_tile_frame(
    name: str, dataset: Dataset, options: MapOptions, remarks: Remarks
) -> Frame | None:
    """Where a web map's tile lies, if its path ends in zoom, x and y, as 12/2126/1459.png does."""
    place = _PLACE.search(Path(name).absolute().as_posix())
    unplaced = dataset.transform == Affine.identity() and options.cell_size is None
    if not (options.rgb and place and unplaced and dataset.width == dataset.height):
        return None
    count, x, y = 2 ** int(place[1]), int(place[3]), int(place[4])
    if max(x, y) >= count or count > 2**24:
        return None
    options.refuse(("crs",), "a web map's tile")
    side = _EQUATOR / count
    border = _BORDERS.get(dataset.width, 0)
    cell = side / (dataset.width - 2 * border)
    west, north = x * side - _EQUATOR / 2 - border * cell, _EQUATOR / 2 - y * side + border * cell
    remarks.notes.append("placed in Web Mercator by the zoom, x and y in the file's path")
    wkt = CRS.from_epsg(_WEB_MERCATOR).to_wkt(version="WKT2_2019")
    return Frame(Affine(cell, 0, west, 0, -cell, north), wkt, 1.0)
