"""Limits on decompression, so that a small file cannot use up all time or memory."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.io import DatasetReader

from hexlos.errors import MapError

ALWAYS_ALLOWED = 1 << 28
"""This many cells to read, or bytes in a block, may come from a file of any size."""
MAX_RATIO = 100


def refuse_many_cells(count: int, datasets: Iterable[Any]) -> None:
    if count > ALWAYS_ALLOWED and count > MAX_RATIO * (stored := _stored_bytes(datasets)):
        raise MapError(
            f"{stored:,.0f} bytes would unpack to {count:,} cells; past {ALWAYS_ALLOWED:,} cells "
            f"the limit is {MAX_RATIO} a byte, so choose a part with `bounds`"
        )


def refuse_large_block(dataset: Any) -> None:
    """GDAL unpacks a whole block, often of every band, to read one cell of it."""
    size = sum(
        rows * cols * (16 if dtype.startswith("complex") else np.dtype(dtype).itemsize)
        for (rows, cols), dtype in zip(dataset.block_shapes, dataset.dtypes, strict=True)
    )
    if size > ALWAYS_ALLOWED and size > MAX_RATIO * (stored := _stored_bytes([dataset])):
        raise MapError(
            f"{stored:,.0f} bytes would unpack to a block of {size:,}; past {ALWAYS_ALLOWED:,} "
            f"bytes the limit is {MAX_RATIO} times the file, so save it as a tiled GeoTIFF"
        )


def _stored_bytes(datasets: Iterable[Any]) -> float:
    """Infinite where some are not on a disk."""
    pending = [name for dataset in datasets for name in dataset.files]
    sizes: dict[str, int] = {}
    while pending:
        if (name := pending.pop()) in sizes:
            continue
        if name.startswith("/vsimem/") and name.endswith(".vrt"):  # a mosaic's masked copy
            with DatasetReader(name, driver=["VRT"]) as mosaic:
                pending += mosaic.files
            sizes[name] = 0
        elif os.path.exists(name):  # noqa: PTH110 (the name may be a URL)
            sizes[name] = Path(name).stat().st_size
        else:
            return float("inf")
    return sum(sizes.values())
