"""A window of one band, read a piece at a time so that memory does not follow its size."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import ColorInterp, MaskFlags

from hexlos.errors import MapError
from hexlos.grid.layout import Floats
from hexlos.sources.raster.opening import Dataset

MAX_CELLS = 1 << 32
"""The most cells that are read from one raster."""

PIECE_CELLS = 1 << 20
_MAX_BLOCK_CELLS = 1 << 28
_NEVER_DATA = 1e30


class CellBox(NamedTuple):
    """A rectangle of cells; `right` and `bottom` are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def around(self, x: Floats, y: Floats, margin: float) -> "CellBox":
        """The part whose cell centres are within `margin` cells of these points' bounding box."""
        if not (np.isfinite(x).all() and np.isfinite(y).all()):
            return self
        starts = (int(np.ceil(axis.min() - margin - 0.5)) for axis in (x, y))
        ends = (int(np.floor(axis.max() + margin + 0.5)) for axis in (x, y))
        return self.overlap(CellBox(*starts, *ends))

    def overlap(self, other: "CellBox") -> "CellBox":
        return CellBox(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def holds(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        return (x >= self.left) & (x < self.right) & (y >= self.top) & (y < self.bottom)


def pieces(dataset: Dataset, band: int, area: CellBox) -> Iterator[CellBox]:
    """The area in parts of about PIECE_CELLS, cut along the edges of the file's blocks."""
    block_rows, block_cols = dataset.block_shapes[band - 1]
    if area.size > MAX_CELLS:
        raise MapError(
            f"the raster has {area.size:,} cells; the size limit is {MAX_CELLS:,}, "
            "so choose a part with `bounds`"
        )
    if block_rows * block_cols > _MAX_BLOCK_CELLS:
        raise MapError("the raster is stored in one huge block; save it as a tiled GeoTIFF")
    rows = min(block_rows, 1024)
    cols = PIECE_CELLS // rows
    if cols >= area.shape[1]:
        rows, cols = rows * (cols // area.shape[1]), area.right
    else:
        cols = cols // block_cols * block_cols or cols
    for top in range(area.top - area.top % rows, area.bottom, rows):
        for left in range(area.left - area.left % cols, area.right, cols):
            yield area.overlap(CellBox(left, top, left + cols, top + rows))


def read(
    dataset: Dataset, band: int, area: CellBox, *, use_nodata: bool = True
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The stored values, and which of them the file calls data."""
    window = (area.top, area.bottom), (area.left, area.right)
    values = dataset.read(band, window=window)
    valid = np.isfinite(values)
    if values.dtype.kind == "f":
        valid &= np.abs(values) < _NEVER_DATA
    flags = dataset.mask_flag_enums[band - 1]
    if MaskFlags.all_valid not in flags and MaskFlags.nodata not in flags:
        valid &= dataset.read_masks(band, window=window) != 0
    if MaskFlags.alpha not in flags:  # GDAL heeds alpha only in 8 or 16 bits, as band 2 or 4
        for other, kind in enumerate(dataset.colorinterp, 1):
            if kind == ColorInterp.alpha and other != band:
                valid &= dataset.read(other, window=window).real > 0
    for mark in _nodata_values(dataset, band) if use_nodata else ():
        valid &= ~equal(values, mark)
    return values, valid


def sparse_sample(dataset: Dataset, band: int) -> NDArray[Any]:
    """Some thousands of stored values from all over the band, without its no-data."""
    shape = min(dataset.height, 48), min(dataset.width, 48)
    values = dataset.read(band, out_shape=shape, masked=True)
    return np.asarray(np.ma.masked_invalid(values).compressed())


def _nodata_values(dataset: Dataset, band: int) -> Iterator[float]:
    if dataset.nodatavals[band - 1] is not None:
        yield dataset.nodatavals[band - 1]
    # netCDF may list further marks beside its fill value, and GDAL reports only one.
    for text in dataset.tags(band).get("missing_value", "").strip("{}").split(","):
        with suppress(ValueError):
            yield float(text)


def equal(values: NDArray[Any], mark: float) -> NDArray[np.bool_]:
    """Compares at the band's own precision: a float32 -9999.9 differs from Python's -9999.9."""
    with np.errstate(over="ignore"):
        rounded = values.dtype.type(mark) if values.dtype.kind == "f" else mark
    return np.asarray(values == rounded)
