"""Streams a matrix into a new file. Errors from the disk come out as OSError."""

import math
import os
import tempfile
import zlib
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.files.writing import sync
from hexlos.matrix import Words
from hexlos.store.contents import Contents
from hexlos.store.hdf5 import Layout, Shapes, lay_out
from hexlos.store.header import FINGERPRINT_BYTES, STAMPED_FROM, UNFINISHED, Header, Region
from hexlos.store.versions import VERSIONS

_CHUNK = 1 << 20
"""Small enough to be still in the CPU's cache between its checksum and its write."""
_INDEX_IN_MEMORY = 1 << 26
_SYNC_FROM = 1 << 22


class FileWriter:
    """Call `append` for each run of rows, then `finish`. Until then, readers refuse the file."""

    def __init__(self, path: Path, contents: Contents, version: int) -> None:
        self._contents, self._number, self._version = contents, version, VERSIONS[version]
        # Any size that is large enough to be stamped gives the same start.
        self._start = self._lay_out(STAMPED_FROM, {}).offsets[self._version.blocks]
        with ExitStack() as stack:
            self._file = stack.enter_context(path.open("w+b"))
            # An index of its own follows the blocks, so it waits until their end is known.
            self._index = stack.enter_context(
                tempfile.SpooledTemporaryFile(_INDEX_IN_MEMORY, dir=str(path.parent))
            )
            self._syncer = stack.enter_context(ThreadPoolExecutor(1, "hexlos-sync"))
            self._syncing: Future[None] = Future()
            self._syncing.set_result(None)
            self._synced = 0
            self._file.write(UNFINISHED)
            self._blocks = self._write(Region(self._start, 0, 0), [self._version.encoding.SHARED])
            self._open_files = stack.pop_all()

    def close(self) -> None:
        with suppress(OSError):  # after `finish` nothing is unwritten; before it, nothing matters
            self._open_files.close()

    def append(self, words: Words, index: Any) -> None:
        self._blocks = self._write(self._blocks, [words])
        self._index.write(index)
        # The disk works while the next rows are joined, so the last sync has little to wait for.
        if self._blocks.length >= self._synced + _SYNC_FROM and self._syncing.done():
            self._syncing.result()  # the system reports a failed write only once
            self._synced = self._blocks.length
            self._syncing = self._syncer.submit(os.fsync, self._file.fileno())

    def finish(self, tiers: NDArray[np.void], exposure: NDArray[np.uint32]) -> None:
        """`exposure` is (from layer, to layer, row, column)."""
        contents, version = self._contents, self._version
        if self._blocks.length < STAMPED_FROM:
            self.append(np.zeros((STAMPED_FROM - self._blocks.length) // 8, np.uint64), b"")
        arrays = {
            version.tiles: tiers,
            version.exposure: exposure if version.encoding.packed else exposure[0, 0],
            **contents.datasets,
        }
        shapes = {name: (values.shape, values.dtype) for name, values in arrays.items()}
        if version.index:
            shapes = {version.index: ((self._index.tell() // 4,), np.dtype("<u4")), **shapes}
        layout = self._lay_out(self._blocks.length, shapes)
        regions = dict.fromkeys(version.datasets, self._blocks)
        self._index.seek(0)
        for name in shapes:
            parts = (
                [arrays[name]] if name in arrays else iter(lambda: self._index.read(_CHUNK), b"")
            )
            regions[name] = self._write(Region(layout.offsets[name], 0, 0), parts)
        grid, own_labels = contents.hexmap.grid, contents.hexmap.labels.typed is not None
        header = Header(
            self._number,
            contents.fingerprint,
            layout.length,
            grid,
            own_labels,
            contents.rules.heights,
            regions,
            0,
        )
        self._write_gaps(header, layout)
        rest = zlib.crc32(b"".join(self._read(gap) for gap in header.gaps()))
        self._write_at(0, replace(header, rest_checksum=rest).pack())
        self._syncing.result()
        sync(self._file)

    def _lay_out(self, block_bytes: int, others: Shapes) -> Layout:
        each = self._version.block_shape
        blocks = (block_bytes // 8 // math.prod(each), *each), np.dtype("<u8")
        return lay_out({self._version.blocks: blocks, **others}, self._number)

    def _write(self, region: Region, parts: Iterable[NDArray[Any] | bytes]) -> Region:
        """Extends a region."""
        offset, length, checksum = region
        self._file.seek(region.end)
        for part in parts:
            data = memoryview(
                part if isinstance(part, bytes) else part.reshape(-1).view(np.uint8).data
            )
            for start in range(0, len(data), _CHUNK):
                checksum = zlib.crc32(data[start : start + _CHUNK], checksum)
                length += self._file.write(data[start : start + _CHUNK])
        return Region(offset, length, checksum)

    def _write_gaps(self, header: Header, layout: Layout) -> None:
        stamped = [region for region in header.regions.values() if region.length >= STAMPED_FROM]
        stamps = [(region.offset - FINGERPRINT_BYTES, header.fingerprint) for region in stamped]
        taken = [(offset, offset + len(stamp)) for offset, stamp in stamps]
        taken += [(region.offset, region.end) for region in header.regions.values()]
        for offset, record in layout.records:
            overlaps = any(offset < end and start < offset + len(record) for start, end in taken)
            if overlaps or layout.offsets[self._version.blocks] != self._start:
                raise RuntimeError("this version of HDF5 lays files out in an unforeseen way")
        for offset, data in layout.records + stamps:
            self._write_at(offset, data)
        self._file.truncate(layout.length)

    def _write_at(self, offset: int, data: bytes) -> None:
        self._file.seek(offset)
        self._file.write(data)

    def _read(self, span: range) -> bytes:
        self._file.seek(span.start)
        return self._file.read(len(span))
