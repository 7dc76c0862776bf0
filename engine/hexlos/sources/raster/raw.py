"""Game engines' heightmaps: 16-bit values, with no header to give their size or byte order."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.io import MemoryFile

from hexlos.errors import MapError
from hexlos.files.text import read_start
from hexlos.sources.options import MapOptions
from hexlos.sources.raster.opening import Dataset
from hexlos.sources.remarks import Remarks

MAX_RAW_BYTES = 1 << 30

_SAMPLES = 4096
_MOST_OBLONG = 64
"""Shapes are tried up to this many times as long as they are wide."""

Values = NDArray[np.uint16]


def is_raw(name: str) -> bool:
    """With a header beside it, a .raw file is GDAL's to read."""
    stem, ending = os.path.splitext(name)  # noqa: PTH122 (the name may be a URL)
    headers = (start + end for start in (stem, name) for end in (".hdr", ".HDR"))
    return ending.lower() in (".r16", ".raw") and not any(map(os.path.exists, headers))


@contextmanager
def open_raw(name: str, options: MapOptions, remarks: Remarks) -> Iterator[Dataset]:
    """The heightmap as a grey picture, with its first row at the top."""
    values = _values(Path(name), options.byte_order)
    cols, rows = _size(values, options.raw_size, remarks)
    if options.z_range is None and options.z_unit is None:
        also = "" if options.cell_size else ", and `cell_size`"
        raise MapError(
            f"a raw heightmap does not say how high it is; add `z_range` LOW HIGH{also}.\n"
            "If its values are heights already, give `z_unit` instead"
        )
    remarks.notes.append(f"{cols}x{rows} cells of 16 bits, {options.byte_order or 'little'}-endian")
    with MemoryFile() as memory:
        with memory.open("GTiff", cols, rows, 1, dtype="uint16") as picture:
            picture.write(values.reshape(1, rows, cols))
        del values
        with memory.open() as dataset:
            yield dataset


def _values(path: Path, byte_order: str | None) -> Values:
    read_start(path, 1)
    if (size := path.stat().st_size) > MAX_RAW_BYTES:
        raise MapError(f"the file has {size:,} bytes; the size limit is {MAX_RAW_BYTES:,}")
    if size % 2:
        raise MapError(f"{size:,} bytes are not 16-bit values; export the heightmap with 16 bits")
    values = np.frombuffer(read_start(path, size), ">u2" if byte_order == "big" else "<u2")
    if byte_order is None and _roughness(values, 1) > 2 * _roughness(values.view(">u2"), 1):
        raise MapError(
            "the ground is much smoother with its bytes swapped; "
            "add `byte_order` big (Mac), or little (Windows) if it is meant to be so"
        )
    return values.astype(np.uint16, copy=False)


def _size(values: Values, given: tuple[int, int] | None, remarks: Remarks) -> tuple[int, int]:
    count = values.size
    cols, rows = given or (math.isqrt(count),) * 2
    width = _likely_width(values)
    likely = f"it looks like `raw_size` {width}x{count // width}" if width else ""
    if cols * rows != count:
        fix = likely or "give its columns and rows with `raw_size`"
        if not given and math.isqrt(2 * count) ** 2 == 2 * count:
            fix = f"if it is a square of 8 or 32 bits, export it with 16, and if not, {fix}"
        shape = f"{cols}x{rows}" if given else "a square"
        raise MapError(f"the file has {count:,} values of 16 bits, which is not {shape}; {fix}")
    if width and _roughness(values, width) < 0.6 * _roughness(values, cols):
        fault = f"rows of {cols} cells do not line up; {likely}"
        if not given:
            raise MapError(f"{fault}.\nIf it is a square, give `raw_size` {cols}x{rows}")
        if width == rows:
            raise MapError(f"{fault}, columns first.\nIf not, give its size in an ENVI .hdr file")
        remarks.notes.append(fault)
    return cols, rows


def _likely_width(values: Values) -> int | None:
    """At the right width, a cell is most like the one exactly a row further on."""
    count = values.size
    sides = range(max(2, math.ceil(math.sqrt(count / _MOST_OBLONG))), math.isqrt(count) + 1)
    widths = [width for side in sides if count % side == 0 for width in (side, count // side)]
    best = min(widths, key=lambda width: _roughness(values, width), default=None)
    if best is None:
        return None
    # On ground that is level along its rows, any shorter step is smoother, and proves nothing.
    nearly = (_roughness(values, best + miss * max(1, best // 8)) for miss in (-1, 1))
    return best if _roughness(values, best) < 0.8 * min(nearly) else None


def _roughness(values: Values, step: int) -> float:
    """The mean difference between values this far apart, over a sample of them."""
    if values.size <= step:
        return 0.0
    # The golden ratio spreads the sample evenly over rows and columns, whatever the width.
    at = (np.arange(_SAMPLES) * (math.sqrt(5) - 1) / 2 % 1 * (values.size - step)).astype(np.int64)
    return float(np.abs(values[at + step].astype(np.int64) - values[at]).mean())
