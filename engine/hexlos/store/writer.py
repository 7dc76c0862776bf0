"""Writes a new file, with its matrix streamed in. Errors from the disk come out as OSError."""

import os
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.files.writing import sync
from hexlos.matrix import Matrix, Words
from hexlos.store.contents import Contents
from hexlos.store.hdf5 import FileLayout, Shapes, grid_attributes, lay_out
from hexlos.store.header import (
    EXPOSURE,
    FINGERPRINT_BYTES,
    FORMAT_VERSION,
    STAMPED_FROM,
    TIERS,
    UNFINISHED,
    WORDS,
    Header,
    Region,
)

_CHUNK = 1 << 20
"""Small enough to be still in the CPU's cache between its checksum and its write."""
_SYNC_FROM = 1 << 22


class FileWriter:
    """Call `append` for each run of rows and then `finish`, or only `finish_without_matrix`.

    Until then, readers refuse the file.
    """

    def __init__(self, path: Path, contents: Contents) -> None:
        self._contents = contents
        self._words: Region | None = None
        self._syncer, self._synced = ThreadPoolExecutor(1, "hexlos-sync"), 0
        self._syncing: Future[None] = Future()
        self._syncing.set_result(None)
        self._file = path.open("w+b", buffering=2 * len(UNFINISHED))
        self._file.write(UNFINISHED)  # into the buffer, so it cannot fail and leave the file open

    def close(self) -> None:
        self._syncer.shutdown()
        with suppress(OSError):  # after `finish` nothing is unwritten; before it, nothing matters
            self._file.close()

    def append(self, words: Words) -> None:
        if self._words is None:
            self._words = self._write(Region(_start_of_words(), 0, 0), Matrix.SHARED)
        self._words = self._write(self._words, words)
        # The disk works while the next rows are joined, so the last sync has little to wait for.
        if self._words.length >= self._synced + _SYNC_FROM and self._syncing.done():
            self._syncing.result()  # the system reports a failed write only once
            self._synced = self._words.length
            self._syncing = self._syncer.submit(os.fsync, self._file.fileno())

    def finish(self, tiers: NDArray[np.void], exposure: NDArray[np.uint32]) -> None:
        """`exposure` is (from layer, to layer, row, column)."""
        assert self._words is not None
        self.append(np.zeros(max(STAMPED_FROM - self._words.length, 0) // 8, np.uint64))
        self._finish({TIERS: tiers, EXPOSURE: exposure, **self._contents.datasets})

    def finish_without_matrix(self) -> None:
        self._finish(self._contents.datasets)

    def _finish(self, arrays: dict[str, NDArray[Any]]) -> None:
        contents, hexmap, words = self._contents, self._contents.hexmap, self._words
        shapes = {name: (values.shape, values.dtype) for name, values in arrays.items()}
        streamed = _shape_of_words(words.length) if words else {}
        layout = lay_out({**streamed, **shapes}, grid_attributes(hexmap))
        regions = dict.fromkeys((TIERS, WORDS, EXPOSURE), words) if words else {}
        for name, values in arrays.items():
            regions[name] = self._write(Region(layout.offsets[name], 0, 0), values)
        header = Header(
            version=FORMAT_VERSION,
            fingerprint=contents.fingerprint,
            file_length=layout.length,
            grid=hexmap.grid,
            own_labels=hexmap.labels.typed is not None,
            heights=contents.rules.heights,
            regions=regions,
            rest_checksum=0,
            has_matrix=words is not None,
        )
        self._write_gaps(header, layout)
        rest = zlib.crc32(b"".join(self._read(gap) for gap in header.gaps()))
        self._write_at(0, replace(header, rest_checksum=rest).pack())
        self._syncing.result()
        sync(self._file)

    def _write(self, region: Region, values: NDArray[Any]) -> Region:
        """Extends a region."""
        offset, length, checksum = region
        self._file.seek(region.end)
        data = values.reshape(-1).view(np.uint8).data
        for start in range(0, len(data), _CHUNK):
            checksum = zlib.crc32(data[start : start + _CHUNK], checksum)
            length += self._file.write(data[start : start + _CHUNK])
        return Region(offset, length, checksum)

    def _write_gaps(self, header: Header, layout: FileLayout) -> None:
        stamped = [region for region in header.regions.values() if region.length >= STAMPED_FROM]
        stamps = [(region.offset - FINGERPRINT_BYTES, header.fingerprint) for region in stamped]
        taken = [(offset, offset + len(stamp)) for offset, stamp in stamps]
        taken += [(region.offset, region.end) for region in header.regions.values()]
        moved = any(layout.offsets[name] != at.offset for name, at in header.regions.items())
        for offset, record in layout.records:
            overlaps = any(offset < end and start < offset + len(record) for start, end in taken)
            if overlaps or moved:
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


@cache
def _start_of_words() -> int:
    """It is the same for any length that is large enough to be stamped."""
    return lay_out(_shape_of_words(STAMPED_FROM), {}).offsets[WORDS]


def _shape_of_words(length: int) -> Shapes:
    return {WORDS: ((length // 8,), np.dtype("<u8"))}
