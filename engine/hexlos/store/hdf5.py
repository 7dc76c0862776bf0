"""Has HDF5 lay a file out, without letting it touch one.

The blocks are streamed to disk before their number is known, but HDF5 needs a contiguous
dataset's size first. So HDF5 describes the finished file to a recorder, and the writer copies
those few records around the data. Every real write is then one whose failure we see.
"""

import io
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

import h5py
import numpy as np

from hexlos.store.header import (
    EXPOSURE,
    FORMAT_VERSION,
    HEADER_BYTES,
    PAGE,
    STAMPED_FROM,
    TIERS,
    WORDS,
)
from hexlos.terrain import HexMap
from hexlos.terrain.fields import FIELDS

_DESCRIPTIONS = {
    "/": "Line of sight between every pair of hexes. docs/format.md in hexlos gives every byte.",
    TIERS: "For each 8x8 tile at each stored height: where its index is, and its hexes as bits.",
    WORDS: "For each tier, its packed blocks of bits and then its index to them.",
    EXPOSURE: "[from, to, row, col]: how many other hexes at one height see this one at another.",
    "rule/code": "The whole rule, with its tests as postfix code, for readers that work lines out.",
    "recipe": "JSON: the options and flags that the build was given, which an update repeats.",
    "meta": "JSON: the rules, the scale in metres, terrain names and the place on the ground.",
    "thresholds": "[run, slope]: the least rise that has this slope. 32767 is never reached.",
    **{field.dataset: field.description for field in FIELDS},
    "map/walls": "A row for each wall: the lower id beside it, the higher id, and its levels.",
    "map/zones": "JSON: the ids of each named zone.",
    "map/labels": "JSON: each position's label, in reading order.",
    "map/terrain": "Each hex's place in the list of terrain kinds in meta.",
    "fine/level": "Each raster cell's level; -32768 where it has no data.",
    "fine/owner": "The id of the hex that holds each raster cell, or -1.",
    "fine/peak": "Each hex's highest cell, as an index into the flattened raster, or -1.",
    "fine/middle": "The cell nearest each hex's centre, or -1.",
}

_BY_HEX = (*(field.dataset for field in FIELDS), "map/terrain", "fine/peak", "fine/middle")
_AXES = {EXPOSURE: ("from_layer", "to_layer", "row", "col")} | dict.fromkeys(
    _BY_HEX, ("row", "col")
)

Shapes = Mapping[str, tuple[tuple[int, ...], np.dtype[Any]]]


class FileLayout(NamedTuple):
    offsets: dict[str, int]
    records: list[tuple[int, bytes]]
    """What HDF5 writes, and where."""
    length: int


class _Recorder(io.RawIOBase):
    """A file that only remembers what is written to it."""

    def __init__(self) -> None:
        self.records: list[tuple[int, bytes]] = []
        self.length = self._position = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.length)[whence]
        return self._position

    def write(self, data: Any) -> int:
        self.records.append((self._position, bytes(data)))
        self._position += len(data)
        self.length = max(self.length, self._position)
        return len(data)

    def readinto(self, buffer: Any) -> int:
        start, found = self._position, bytearray(len(buffer))
        for offset, data in self.records:
            first, stop = max(offset, start), min(offset + len(data), start + len(found))
            if first < stop:
                found[first - start : stop - start] = data[first - offset : stop - offset]
        memoryview(buffer).cast("B")[:] = found
        self._position += len(found)
        return len(found)

    def truncate(self, size: int | None = None) -> int:
        self.length = self._position if size is None else size
        return self.length


def grid_attributes(hexmap: HexMap) -> dict[str, Any]:
    """What a reader with only an HDF5 library needs, to place and name the hexes."""
    return asdict(hexmap.grid) | {"hex_size": hexmap.hex_size, "level_height": hexmap.level_height}


def lay_out(shapes: Shapes, attributes: Mapping[str, Any]) -> FileLayout:
    """Places datasets in the order given. The first one's offset depends on nothing else."""
    recorder = _Recorder()
    with h5py.File(
        recorder,
        "w",
        userblock_size=HEADER_BYTES,
        alignment_threshold=STAMPED_FROM,
        alignment_interval=PAGE,
        meta_block_size=4 * PAGE,
    ) as file:
        # Spacers keep the page before a dataset free for its stamp. They have no name, so they
        # vanish on closing, and a tool that copies the datasets leaves the stamps behind.
        spacers, datasets = [], {}
        for name, (shape, dtype) in shapes.items():
            if math.prod(shape) * dtype.itemsize >= STAMPED_FROM:
                spacers.append(_allocate(file, (PAGE,), np.dtype(np.uint8)))
            datasets[name] = _allocate(file, shape, dtype)
        file.attrs.update(format="hexlos", format_version=FORMAT_VERSION, **attributes)
        file.attrs["description"] = _DESCRIPTIONS["/"]
        for name, dataset in datasets.items():
            file[name] = dataset
            dataset.attrs["description"] = _DESCRIPTIONS[name]
            if name in _AXES:
                dataset.attrs["DIMENSION_LABELS"] = _AXES[name]
        offsets = {name: dataset.id.get_offset() for name, dataset in datasets.items()}
    return FileLayout(offsets, recorder.records, recorder.length)


def _allocate(file: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    options = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    options.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    options.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    options.set_obj_track_times(False)
    space = h5py.h5s.create_simple(shape) if shape else h5py.h5s.create(h5py.h5s.SCALAR)
    kind = h5py.h5t.py_create(dtype, logical=True)
    return h5py.Dataset(h5py.h5d.create(file.id, None, kind, space, dcpl=options))
