"""Streams a matrix into a new file. Errors from the disk come out as OSError."""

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
from hexlos.matrix.plain import SHARED_BLOCKS
from hexlos.matrix.tiling import BLOCK_BYTES, PLACES, Words
from hexlos.store.contents import Contents
from hexlos.store.hdf5 import Layout, lay_out
from hexlos.store.header import FINGERPRINT_BYTES, STAMPED_FROM, UNFINISHED, Header, Region
from hexlos.store.version1 import BLOCKS, DATASETS, EXPOSURE, INDEX, TILES

_CHUNK = 1 << 20
"""Small enough to be still in the CPU's cache between its checksum and its write."""
_INDEX_IN_MEMORY = 1 << 26
_SYNC_FROM = 1 << 22


class FileWriter:
    """Call `append` for each run of rows, then `finish`. Until then, readers refuse the file."""

    def __init__(self, path: Path, contents: Contents) -> None:
        self._contents = contents
        self._start = lay_out({BLOCKS: (SHARED_BLOCKS.shape, SHARED_BLOCKS.dtype)}).offsets[BLOCKS]
        with ExitStack() as stack:
            self._file = stack.enter_context(path.open("w+b"))
            # The index follows the blocks, so it waits until their end is known.
            self._index = stack.enter_context(
                tempfile.SpooledTemporaryFile(_INDEX_IN_MEMORY, dir=str(path.parent))
            )
            self._syncer = stack.enter_context(ThreadPoolExecutor(1, "hexlos-sync"))
            self._syncing: Future[None] = Future()
            self._syncing.set_result(None)
            self._synced = 0
            self._file.write(UNFINISHED)
            self._blocks = self._write(Region(self._start, 0, 0), [SHARED_BLOCKS])
            self._open_files = stack.pop_all()

    def close(self) -> None:
        with suppress(OSError):  # after `finish` nothing is unwritten; before it, nothing matters
            self._open_files.close()

    def append(self, index: NDArray[np.uint32], blocks: Words) -> None:
        self._blocks = self._write(self._blocks, [blocks])
        self._index.write(index.data)
        # The disk works while the next rows are joined, so the last sync has little to wait for.
        if self._blocks.length >= self._synced + _SYNC_FROM and self._syncing.done():
            self._syncing.result()  # the system reports a failed write only once
            self._synced = self._blocks.length
            self._syncing = self._syncer.submit(os.fsync, self._file.fileno())

    def finish(self, tiles: NDArray[np.void], exposure: NDArray[np.uint32]) -> None:
        contents = self._contents
        arrays = {
            TILES: tiles,
            EXPOSURE: exposure.reshape(contents.hexmap.shape),
            **contents.datasets,
        }
        layout = lay_out(
            {
                BLOCKS: ((self._blocks.length // BLOCK_BYTES, PLACES), np.dtype("<u8")),
                INDEX: ((self._index.tell() // 4,), np.dtype("<u4")),
                **{name: (values.shape, values.dtype) for name, values in arrays.items()},
            }
        )
        self._index.seek(0)
        index_chunks = iter(lambda: self._index.read(_CHUNK), b"")
        regions = dict.fromkeys(DATASETS, self._blocks)
        regions[INDEX] = self._write(Region(layout.offsets[INDEX], 0, 0), index_chunks)
        for name, values in arrays.items():
            regions[name] = self._write(Region(layout.offsets[name], 0, 0), [values])
        own_labels = contents.hexmap.labels.typed is not None
        header = Header(
            1, contents.fingerprint, layout.length, contents.hexmap.grid, own_labels, regions, 0
        )
        self._write_gaps(header, layout)
        rest = zlib.crc32(b"".join(self._read(gap) for gap in header.gaps()))
        self._write_at(0, replace(header, rest_checksum=rest).pack())
        self._syncing.result()
        sync(self._file)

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
            if overlaps or layout.offsets[BLOCKS] != self._start:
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
