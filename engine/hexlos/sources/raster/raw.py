"""Game engines' heightmaps: 16-bit values with no header, so their shape and order are unsaid."""

import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.errors import NotGeoreferencedWarning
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
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            with memory.open("GTiff", cols, rows, 1, dtype="uint16") as picture:
                picture.write(values.reshape(1, rows, cols))
            dataset = memory.open()
        del values
        with dataset:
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
    count, side = values.size, math.isqrt(values.size)
    if given and given[0] * given[1] == count:
        cols = given[0]
    elif not given and side * side == count:
        cols = side
    else:
        cols = 0
    # At the right width, a cell is most like the one a row further on.
    narrow = [n for n in range(2, side + 1) if count % n == 0 and n * n * _MOST_OBLONG >= count]
    rough = {width: _roughness(values, width) for n in narrow for width in (n, count // n)}
    best = min(rough, key=rough.__getitem__, default=0)
    hint = f"`raw_size` {best}x{count // best}" if best and rough[best] else ""
    if not cols:
        shape = "{}x{}".format(*given) if given else "a square"
        fix = f"it looks like {hint}" if hint else "give its columns and rows with `raw_size`"
        if not given and math.isqrt(2 * count) ** 2 == 2 * count:
            fix = f"if it is a square of 8 or 32 bits, export it with 16, and if not, {fix}"
        raise MapError(f"the file has {count:,} values of 16 bits, which is not {shape}; {fix}")
    if hint and rough[best] < 0.6 * rough.get(cols, 0):
        remarks.doubts.append(f"rows of {cols} cells do not line up; it looks like {hint}")
    return cols, count // cols


def _roughness(values: Values, step: int) -> float:
    """The mean difference between values this far apart, over a sample of them."""
    if values.size <= step:
        return 0.0
    # The golden ratio spreads the sample evenly over rows and columns, whatever the width.
    at = (np.arange(_SAMPLES) * (math.sqrt(5) - 1) / 2 % 1 * (values.size - step)).astype(np.int64)
    return float(np.abs(values[at + step].astype(np.int64) - values[at]).mean())
