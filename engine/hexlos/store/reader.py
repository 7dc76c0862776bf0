"""Maps a built file into memory, after the checks that are cheap."""

import mmap
import os
import zlib
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hexlos.blocks import PLACES, SHARED_BLOCKS, TILE_RECORD, Matrix, Tiling
from hexlos.errors import FileError, MapError, RulesError
from hexlos.store import contents
from hexlos.store.header import (
    BLOCKS,
    EXPOSURE,
    FINGERPRINT_BYTES,
    HEADER_BYTES,
    INDEX,
    STAMPED_FROM,
    TILES,
    Header,
    damaged,
)

Decoded = TypeVar("Decoded")
_CHUNK = 1 << 24


class StoredFile:
    """An open file. Its memory stays mapped for as long as any array from it is alive."""

    def __init__(self, path: str | os.PathLike[str], name: str | None = None) -> None:
        self.name = name or os.fspath(path)
        self.path = Path(path).absolute()
        try:
            if self.path.exists() and not self.path.is_file():
                raise FileError(f"{self.name} is a folder or a device, not a hexlos file")
            with self.path.open("rb") as file:
                self.header = Header.unpack(file.read(HEADER_BYTES), self.name)
                self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise FileError(f"cannot read {self.name}: {reason}") from error
        self._bytes = memoryview(self._mapping)
        self._require_in_place()
        self.rules = self._decode(lambda: contents.read_rules(self._checked))
        self.matrix = self._decode(self._read_matrix)

    @property
    def size(self) -> int:
        return len(self._bytes)

    @cached_property
    def contents(self) -> contents.Contents:
        found = self._decode(lambda: contents.read_contents(self._checked, self.header.grid))
        # Compiled code sizes its buffers by one, and reads by the other.
        present = Tiling(*found.hexmap.shape).pack(found.hexmap.present)
        if not np.array_equal(present, self.matrix.tiles["present"]):
            raise damaged(self.name, "its matrix and its map have different hexes")
        return found

    def check(self, names: Iterable[str]) -> None:
        """Raises unless these datasets match their checksums."""
        for name in names:
            region = self.header.regions[name]
            if self._checksum([range(region.offset, region.end)]) != region.checksum:
                raise damaged(self.name, f"the checksum of /{name} is wrong")

    def check_matrix(self) -> None:
        """Raises unless the index and blocks are whole, and safe to read with no more checks."""
        self.check([INDEX, BLOCKS])
        if self.matrix.index.max() >= len(self.matrix.blocks):
            raise damaged(self.name, "its index names a block that it does not have")

    def check_all(self) -> None:
        """Raises if any byte of the file differs from what was written."""
        self.check_matrix()
        self.check(name for name in self.header.regions if name not in (INDEX, BLOCKS))
        rest = self._checksum(self.header.gaps())
        if rest != self.header.rest_checksum or self.size != self.header.file_length:
            raise damaged(self.name, "its HDF5 records have changed since it was built")

    def _checksum(self, spans: Iterable[range]) -> int:
        checksum = 0
        for span in spans:
            for start in span[::_CHUNK]:
                stop = min(start + _CHUNK, span.stop)
                checksum = zlib.crc32(self._bytes[start:stop], checksum)
                if len(span) > 16 * _CHUNK and hasattr(mmap, "MADV_DONTNEED"):
                    # Or reading a large file through would leave it all resident.
                    page = start - start % mmap.PAGESIZE
                    self._mapping.madvise(mmap.MADV_DONTNEED, page, stop - page)
        return checksum

    def _require_in_place(self) -> None:
        header = self.header
        for region in header.regions.values():
            stamp = self._bytes[region.offset - FINGERPRINT_BYTES : region.offset]
            stamped = region.length >= STAMPED_FROM and region.offset <= self.size
            if stamped and stamp != header.fingerprint:
                raise FileError(
                    f"{self.name} is damaged, or its datasets were moved by a tool such as "
                    "h5repack, so they cannot be memory-mapped. Use the original, or build it again"
                )
        if self.size < header.file_length:
            raise FileError(
                f"{self.name} is truncated, or was compressed by a tool such as h5repack: it has "
                f"{self.size:,} of its {header.file_length:,} bytes. Copy or build it again"
            )

    def _decode(self, read: Callable[[], Decoded]) -> Decoded:
        nonsense = (ValueError, TypeError, LookupError, OverflowError, RecursionError)
        try:
            return read()
        except (*nonsense, MapError, RulesError) as error:
            reason = " ".join(str(error)[:120].split())
            raise damaged(self.name, f"its datasets make no sense ({reason})") from error

    def _checked(self, name: str) -> memoryview | None:
        region = self.header.regions.get(name)
        if region is None:
            return None
        self.check([name])
        return self._bytes[region.offset : region.end]

    def _array(self, name: str, dtype: Any) -> NDArray[Any]:
        region = self.header.regions[name]
        values = np.frombuffer(self._bytes[region.offset : region.end], dtype)
        if region.length < STAMPED_FROM:  # small datasets are not aligned
            values = values.copy()
            values.flags.writeable = False
        elif region.offset % 8:
            raise ValueError(f"/{name} is not aligned")
        return values

    def _read_matrix(self) -> Matrix:
        tiling = Tiling(*self.header.grid.shape)
        self.check([TILES])
        tiles = self._array(TILES, TILE_RECORD).reshape(tiling.count)
        index = self._array(INDEX, np.uint32)
        blocks = self._array(BLOCKS, np.uint64).reshape(-1, PLACES)
        top, left, height, width = (
            tiles[name].astype(np.uint64) for name in ("top", "left", "height", "width")
        )
        inside = (top + height <= tiling.down) & (left + width <= tiling.across)
        inside &= (tiles["start"] <= len(index)) & (tiles["start"] + height * width <= len(index))
        if not inside.all() or not len(index):
            raise ValueError("a tile's entries lie outside the index")
        if not np.array_equal(blocks[:2], SHARED_BLOCKS):
            raise ValueError("the two shared blocks are wrong")
        exposure = self._array(EXPOSURE, np.uint32).reshape(self.header.grid.size)
        return Matrix(tiles, index, blocks, exposure)
