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
from hexlos.sources.raster.band import HIGHEST, LOWEST
from hexlos.sources.raster.frame import Frame
from hexlos.sources.raster.opening import Dataset
from hexlos.sources.remarks import Remarks

_ENCODINGS = {"mapbox": (0.1, -10_000.0), "terrarium": (1 / 256, -32_768.0)}
"""The scale and offset that turn a colour, as a 24-bit number, into metres."""
_USUAL_NODATA = (-9999, -9999.9, -32767)
"""Marks that an encoder took for heights."""
_FEW_CELLS, _FEW_SHARE = 4, 0.02
"""Up to this many impossible heights are stray cells. More mean the wrong encoding."""
_PLACE = re.compile(r"(?<!\d)(\d\d?)([/_-])(\d{1,9})\2(\d{1,9})(?:@\dx)?(?:[._-][A-Za-z][^\W_]*)+$")
_BORDERS = {258: 1, 260: 2, 514: 1, 516: 2}
"""By a tile's width, the cells on each side that repeat its neighbours'."""
_WEB_MERCATOR, _EQUATOR = 3857, 2 * math.pi * 6_378_137


class RgbBand:
    """Three bands read as one number: metres = number * scale + offset."""

    index, error = 1, 1e-9  # the offset is large, so small heights lose digits

    def __init__(self, dataset: Dataset, options: MapOptions, remarks: Remarks) -> None:
        options.refuse(("band", "z_range", "z_unit"), "heights that `rgb` decodes")
        coloured = dataset.count >= 3 or dataset.colorinterp[0] == ColorInterp.palette
        if not coloured or set(dataset.dtypes) != {"uint8"}:
            raise MapError("`rgb` needs red, green and blue of 8 bits each; leave it out")
        stored = [dataset.driver, *dataset.tags(ns="IMAGE_STRUCTURE").values()]
        if any(word.endswith(("JPEG", "LOSSY")) for word in stored):
            raise MapError(
                "JPEG and lossy WebP change colours, and so spoil the heights; use the original"
            )
        remarks.notes.append(f"heights in metres, from {options.rgb} colours")
        self.dataset, self.nodata, self.remarks = dataset, options.nodata, remarks
        self.scale, self.offset = _ENCODINGS[str(options.rgb)]

    def read(self, area: cells.CellBox) -> Floats:
        """NaN where there is no data."""
        red, green, blue, *alpha = self._colours(area)
        number = red * 65536 + green * 256 + blue
        metres: Floats = np.where(np.all(alpha, axis=0), number * self.scale + self.offset, np.nan)
        if self.nodata == "none":
            return metres
        for mark in (self.offset, *_USUAL_NODATA, self.nodata):  # the first is black
            if mark is not None:
                metres[np.abs(metres - float(mark)) < self.scale / 2] = np.nan
        wild = (metres < LOWEST) | (metres > HIGHEST)
        if wild.sum() > max(_FEW_CELLS, _FEW_SHARE * wild.size):
            heights, counts = np.unique(metres[wild], return_counts=True)
            height = f"{heights[counts.argmax()]:.9g}"
            raise MapError(
                f"a colour comes to {height} m, which is not a likely height; try the other kind "
                f"of `rgb`, unless this is an ordinary picture.\nIf that colour marks missing "
                f"data, add `nodata` {height}"
            )
        if wild.any():
            self.remarks.notes.append("stray colours that give no likely height count as no data")
        return np.where(wild, np.nan, metres)

    def _colours(self, area: cells.CellBox) -> list[Floats]:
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
    path = Path(name).absolute()
    place = _PLACE.search(path.as_posix())
    unplaced = dataset.transform == Affine.identity() and options.cell_size is None
    if not (options.rgb and place and unplaced and dataset.width == dataset.height):
        return None
    count, x, y = 2 ** int(place[1]), int(place[3]), int(place[4])
    if max(x, y) >= count or count > 2**24:
        return None
    options.refuse(("crs",), "a web map's tile")
    if place[2] == "/" and path.parents[2].joinpath("tilemapresource.xml").is_file():
        remarks.notes.append("y counts from the south (TMS), since tilemapresource.xml is there")
        y = count - 1 - y
    side = _EQUATOR / count
    border = _BORDERS.get(dataset.width, 0)
    cell = side / (dataset.width - 2 * border)
    west, north = x * side - _EQUATOR / 2 - border * cell, _EQUATOR / 2 - y * side + border * cell
    remarks.notes.append("placed in Web Mercator by the zoom, x and y in the file's path")
    wkt = CRS.from_epsg(_WEB_MERCATOR).to_wkt(version="WKT2_2019")
    return Frame(Affine(cell, 0, west, 0, -cell, north), dataset.shape, wkt, 1.0)
