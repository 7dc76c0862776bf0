"""Refuses a file that is cut short, in the formats whose missing cells GDAL would make up."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hexlos.errors import MapError

_CLASSIC = {b"CDF\1": (4, 4), b"CDF\2": (4, 8), b"CDF\5": (8, 8)}
"""By the start of a classic netCDF file: the bytes of a count, and of an offset."""
_HEADER_BYTES = {"ENVI": 0, "PCRaster": 256}
_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 4, 6: 8, 7: 1, 8: 2, 9: 4, 10: 8, 11: 8}


def refuse_truncated(dataset: Any) -> None:
    path = dataset.files[0] if dataset.files else ""
    if not os.path.isfile(path):  # noqa: PTH113 (it may be a URL)
        return
    header = dataset.tags(ns="ENVI")
    if dataset.driver == "netCDF":
        classic_dimensions(path)
    elif dataset.driver in _HEADER_BYTES and header.get("file_compression", "0") == "0":
        offset, usual = header.get("header_offset", ""), _HEADER_BYTES[dataset.driver]
        start = int(offset) if offset.isdecimal() and len(offset) < 20 else usual
        cell_bytes = dataset.count * np.dtype(dataset.dtypes[0]).itemsize
        _require(path, start + dataset.width * dataset.height * cell_bytes)


def _require(path: str, end: int) -> None:
    if end > (size := Path(path).stat().st_size):
        raise MapError(
            f"the file is cut short: it has {size:,} bytes, and its header calls for at least "
            f"{end:,}; fetch or export it again"
        )


def classic_dimensions(path: str) -> dict[str, list[str]] | None:
    """By variable, its dimensions in order; None unless this is a classic netCDF file.

    GDAL must have opened the file, which shows that its header is well formed.
    """
    with Path(path).open("rb") as file:
        widths = _CLASSIC.get(file.read(4))
        return widths and _read_header(file, *widths)


def _read_header(file: BinaryIO, count_bytes: int, offset_bytes: int) -> dict[str, list[str]]:
    def padded(size: int) -> bytes:
        _require(file.name, file.tell() + size)
        return file.read(size + -size % 4)[:size]

    def number(size: int = count_bytes) -> int:
        return int.from_bytes(padded(size))

    def names() -> Iterator[str]:
        number(4)  # what the list holds
        return (padded(number()).decode(errors="replace") for _ in range(number()))

    def skip_attributes() -> None:
        for _ in names():
            padded(_TYPE_BYTES[number(4)] * number())

    records, lengths = number(), [(name, number()) for name in names()]
    skip_attributes()
    dimensions, record_end, record_sizes = {}, 0, []
    for variable in names():
        own = [lengths[number()] for _ in range(number())]
        dimensions[variable] = [name for name, _ in own]
        skip_attributes()
        size = _TYPE_BYTES[number(4)] * math.prod(length or 1 for _, length in own)
        number()  # the size again, which overflows in a large file
        end = number(offset_bytes) + size
        if all(length for _, length in own):
            _require(file.name, end)
        else:  # a dimension of length 0 runs over the records, which hold such variables in turn
            record_end = max(record_end, end)
            record_sizes.append(size)
    if records:
        padding = sum(-size % 4 for size in record_sizes) if len(record_sizes) > 1 else 0
        _require(file.name, record_end + (records - 1) * (sum(record_sizes) + padding))
    return dimensions
