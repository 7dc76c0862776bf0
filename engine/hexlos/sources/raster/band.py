"""A raster's stored values as heights in metres."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import ColorInterp

from hexlos.checks import listed, whole
from hexlos.errors import MapError
from hexlos.lengths import FOOT, format_length
from hexlos.sources.heights import EXACT
from hexlos.sources.options import MapOptions
from hexlos.sources.raster import cells
from hexlos.sources.raster.frame import Frame
from hexlos.sources.raster.opening import Dataset
from hexlos.sources.raster.vertical import height_unit
from hexlos.sources.remarks import Remarks

LOWEST, HIGHEST = -11_500.0, 9_000.0
"""No ground on Earth is outside this range, in metres."""

_PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
_HEIGHTS = re.compile(r"(elev(ation)?|heights?|altitude|d[est]m|z)([ _(]+(m|ft)\)?)?", re.I)
_USUAL_NODATA = (-999, -9999, -32767, -32768, 32767, 65535)
_NODATA_GAP = 400
"""A usual no-data value counts as a height only if another cell comes this close to it."""


class HeightBand:
    """metres = stored value * scale + offset."""

    def __init__(
        self, dataset: Dataset, frame: Frame, options: MapOptions, remarks: Remarks
    ) -> None:
        index = _band_index(dataset, options, remarks)
        self.dataset, self.index, self.nodata = dataset, index, options.nodata
        dtype = dataset.dtypes[index - 1]
        if dtype.startswith("complex"):
            raise MapError("the band holds complex numbers, not heights; choose one with `band`")
        self.grey_from_colours = options.band is None and dataset.colorinterp[0] == ColorInterp.red
        if self.grey_from_colours and dataset.count >= 3:
            _refuse_colours(cells.sparse_sample(dataset, band) for band in (1, 2, 3))
        if options.z_range:
            unit = FOOT if options.z_unit == "ft" else 1.0
            low, high = (end.value * (1 if end.has_unit else unit) for end in options.z_range)
            scale, offset = (high - low) / _white_value(dataset, index), low
            remarks.notes.append(f"black is {format_length(low)}, white {format_length(high)}")
        else:
            if not options.z_unit:
                _refuse_greys(dataset, index, frame, options)
            unit = height_unit(dataset, index, frame, options, remarks)
            scale, offset = dataset.scales[index - 1] * unit, dataset.offsets[index - 1] * unit
        if not (0 < abs(scale) < 1e15 and abs(offset) < 1e15):
            raise MapError(f"the heights have scale {scale:g} and offset {offset:g}; see `z_range`")
        self.scale, self.offset = float(scale), float(offset)
        self.refuses_unlikely = not options.z_range and options.nodata != "none"

    @property
    def error(self) -> float:
        """The relative error of a stored height."""
        single = self.dataset.dtypes[self.index - 1] == "float32"
        rounded_scale = abs(self.scale) not in (1, FOOT) and np.float32(self.scale) == self.scale
        return float(np.finfo(np.float32).eps) if single or rounded_scale else EXACT

    def read(self, area: cells.CellBox) -> NDArray[np.float64]:
        """NaN where there is no data."""
        stored, valid = cells.read(self.dataset, self.index, area, use_nodata=self.nodata != "none")
        if isinstance(self.nodata, float):
            valid &= ~cells.equal(stored, self.nodata)
        if self.grey_from_colours:
            bands = range(1, min(self.dataset.count, 3) + 1)
            _refuse_colours(cells.read(self.dataset, band, area)[0][valid] for band in bands)
        if self.refuses_unlikely and valid.any():
            self._refuse_undeclared_nodata(stored[valid])
        metres: NDArray[np.float64] = np.where(valid, stored, np.float64(np.nan))
        metres *= self.scale
        metres += self.offset
        return metres

    def _refuse_undeclared_nodata(self, stored: NDArray[Any]) -> None:
        for extreme in (stored.min().item(), stored.max().item()):
            possible = LOWEST <= extreme * self.scale + self.offset <= HIGHEST
            if extreme in _USUAL_NODATA:
                others = stored[stored != extreme].astype(np.float64)
                possible &= bool((np.abs(others - extreme) < _NODATA_GAP).any())
            if not possible:
                raise MapError(
                    f"some cells hold {extreme:.9g}, which is not a likely height; if it marks "
                    f"missing data, add `nodata` {extreme:.9g}.\nIf it is a height, set `z_unit` "
                    "or `z_range`, or add `nodata` none"
                )


def _band_index(dataset: Dataset, options: MapOptions, remarks: Remarks) -> int:
    if isinstance(options.band, int):
        return whole(options.band, "band", 1, dataset.count, MapError)
    kinds = dataset.colorinterp
    if kinds[0] == ColorInterp.palette:
        greys = [colour[:3] for colour in dataset.colormap(1).values()]
        if greys != [(value,) * 3 for value in range(len(greys))]:
            raise MapError("this picture has a palette; save it in greys, or add `band` 1 or `rgb`")
    elif kinds[0] != ColorInterp.red and sum(kind != ColorInterp.alpha for kind in kinds) > 1:
        names = [name or "" for name in dataset.descriptions]
        heights = [number for number, name in enumerate(names, 1) if _HEIGHTS.fullmatch(name)]
        if len(heights) != 1:
            named = f" ({listed(names)})" if all(names) else ""
            raise MapError(
                f"it has {dataset.count} bands{named}; say which holds the heights, as in `band` 1"
            )
        remarks.notes.append(f"band {heights[0]} is read, since its name says heights (`band`)")
        return heights[0]
    return 1


def _refuse_colours(bands: Iterable[NDArray[Any]]) -> None:
    if not all(np.array_equal(one, other) for one, other in pairwise(bands)):
        raise MapError(
            "this is a colour picture; if its colours encode heights, add `rgb` mapbox "
            "or terrarium, and if not, use a grey one, or choose a `band`"
        )


def _refuse_greys(dataset: Dataset, index: int, frame: Frame, options: MapOptions) -> None:
    """Refuses a picture whose values run from black to white, with no unit."""
    is_picture = frame.is_picture or dataset.driver in _PICTURE_FORMATS
    if not is_picture or dataset.units[index - 1] or dataset.scales[index - 1] != 1:
        return
    values = np.unique(cells.sparse_sample(dataset, index))
    if values.dtype == np.uint16:  # one impossible height would be a mark for no data
        greys, keep = (values > HIGHEST).sum() > 1 and options.nodata != "none", "`nodata` none"
    else:
        fractions = values.size > 1 and 0 <= values[0] < values[-1] <= 1
        greys, keep = fractions or values.dtype == np.uint8, "`z_unit` m"
    if greys:
        raise MapError(
            "its values are shades of grey; give the heights of black and of white with "
            f"`z_range` LOW HIGH.\nIf they are heights in metres already, add {keep}"
        )


def _white_value(dataset: Dataset, index: int) -> float:
    dtype = np.dtype(dataset.dtypes[index - 1])
    if dtype.kind == "f":
        return 1.0
    bits = dataset.tags(index, ns="IMAGE_STRUCTURE").get("NBITS", "")
    return float(2 ** int(bits) - 1 if bits.isdecimal() and len(bits) < 3 else np.iinfo(dtype).max)
