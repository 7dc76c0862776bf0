"""A raster's stored values as heights in metres."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import ColorInterp

from hexlos.checks import whole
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

_USUAL_NODATA = (-999, -9999, -32767, -32768, 32767, 65535)
_NODATA_GAP = 400
"""A usual no-data value counts as a height only if another cell comes this close to it."""


@dataclass(frozen=True)
class HeightBand:
    """metres = stored value * scale + offset."""

    dataset: Dataset
    index: int
    scale: float
    offset: float
    nodata: float | str | None
    refuses_unlikely: bool
    grey_from_colours: bool

    @classmethod
    def of(
        cls, dataset: Dataset, frame: Frame, options: MapOptions, remarks: Remarks
    ) -> "HeightBand":
        index = _band_index(dataset, options, remarks)
        dtype = dataset.dtypes[index - 1]
        if dtype.startswith("complex"):
            raise MapError("the band holds complex numbers, not heights; choose one with `band`")
        if options.z_range:
            unit = FOOT if options.z_unit == "ft" else 1.0
            low, high = (end.value * (1 if end.has_unit else unit) for end in options.z_range)
            scale, offset = (high - low) / _white_value(dataset, index), low
            remarks.notes.append(f"black is {format_length(low)}, white {format_length(high)}")
        else:
            unit = height_unit(dataset, index, frame, options, remarks)
            scale, offset = dataset.scales[index - 1] * unit, dataset.offsets[index - 1] * unit
            if frame.is_picture and dtype == "uint8":
                remarks.doubts.append("grey values are taken as heights; set them with `z_range`")
        if not (0 < abs(scale) < 1e15 and abs(offset) < 1e15):
            raise MapError(f"the heights have scale {scale:g} and offset {offset:g}; see `z_range`")
        coloured = options.band is None and dataset.colorinterp[0] == ColorInterp.red
        checked = not options.z_range and options.nodata != "none"
        return cls(dataset, index, scale, offset, options.nodata, checked, coloured)

    @property
    def error(self) -> float:
        """The relative error of a stored height."""
        single = self.dataset.dtypes[self.index - 1] == "float32"
        rounded_scale = abs(self.scale) not in (1, FOOT) and np.float32(self.scale) == self.scale
        return float(np.finfo(np.float32).eps) if single or rounded_scale else EXACT

    def read(self, area: cells.Area) -> NDArray[np.float64]:
        """NaN where there is no data."""
        stored, valid = cells.read(self.dataset, self.index, area, use_nodata=self.nodata != "none")
        if isinstance(self.nodata, float):
            valid &= ~cells.equal(stored, self.nodata)
        if self.grey_from_colours:
            for other in range(2, min(self.dataset.count, 3) + 1):
                if (cells.read(self.dataset, other, area)[0] != stored)[valid].any():
                    raise MapError(
                        "this is a colour picture; if its colours encode heights, add `rgb` mapbox "
                        "or terrarium, and if not, use a grey one, or choose a `band`"
                    )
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
        remarks.doubts.append(f"band 1 of {dataset.count} is read; choose one with `band`")
    return 1


def _white_value(dataset: Dataset, index: int) -> float:
    dtype = np.dtype(dataset.dtypes[index - 1])
    if dtype.kind == "f":
        return 1.0
    bits = dataset.tags(index, ns="IMAGE_STRUCTURE").get("NBITS", "")
    return float(2 ** int(bits) - 1 if bits.isdecimal() and len(bits) < 3 else np.iinfo(dtype).max)
