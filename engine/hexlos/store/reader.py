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

from hexlos.checks import one_line, wrong
from hexlos.errors import FileError, MapError, RulesError, reason
from hexlos.matrix import Tiling
from hexlos.store import contents
from hexlos.store.header import (
    FINGERPRINT_BYTES,
    HEADER_BYTES,
    STAMPED_FROM,
    Header,
    damaged,
    missing_block,
    newer,
)
from hexlos.store.versions import VERSIONS

Decoded = TypeVar("Decoded")
_CHUNK = 1 << 24


class StoredFile:
    """An open file. Its memory stays mapped for as long as any array from it is alive."""

    def __init__(self, path: str | os.PathLike[str], name: str | None = None) -> None:
        if not isinstance(path, str | os.PathLike):
            raise wrong("the file", path, "give its path", FileError)
        self.name = name or os.fspath(path)
        self.path = Path(path).absolute()
        try:
            if self.path.exists() and not self.path.is_file():
                raise FileError(f"{self.name} is a folder or a device, not a hexlos file")
            with self.path.open("rb") as file:
                self.header = Header.unpack(file.read(HEADER_BYTES), self.name)
                self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (OSError, ValueError) as error:
            raise FileError(f"cannot read {self.name}: {reason(error)}") from error
        self._bytes = memoryview(self._mapping)
        self._require_in_place()
        self.rules = self._decode(lambda: contents.read_rules(self._checked))
        self._decode(lambda: contents.require_known_fields(self.header.regions))
        if self.rules.heights != self.header.heights:
            raise damaged(self.name, "its matrix and its rules have different heights")
        self._version = version = VERSIONS[self.header.version]
        self.check([version.tiles])
        size = Tiling(*self.header.grid.shape), len(self.header.heights)
        self.matrix = self._decode(lambda: version.read_matrix(self._array, *size))

    @property
    def size(self) -> int:
        return len(self._bytes)

    @cached_property
    def contents(self) -> contents.Contents:
        found = self._decode(lambda: contents.read_contents(self._checked, self.header.grid))
        # Compiled code sizes its buffers by one, and reads by the other.
        present = Tiling(*found.hexmap.shape).pack(found.hexmap.present)
        if not np.array_equal(present, self.matrix.present):
            raise damaged(self.name, "its matrix and its map have different hexes")
        return found

    def check(self, names: Iterable[str]) -> None:
        """Raises unless these datasets match their checksums."""
        for name in names:
            region = self.header.regions[name]
            if self._checksum([range(region.offset, region.end)]) != region.checksum:
                raise damaged(self.name, f"the checksum of /{name} is wrong")

    def check_matrix(self) -> None:
        """Raises unless the matrix's datasets match their checksums."""
        self.check(self._version.datasets)

    def check_exposure(self) -> None:
        self.check([self._version.exposure])

    def check_all(self) -> None:
        """Raises if any byte of the file differs from what was written."""
        self.check_matrix()
        try:
            self.matrix.check_index()
        except IndexError:
            raise missing_block(self.name) from None
        self.check(name for name in self.header.regions if name not in self._version.datasets)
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
        except contents.Unknown as unknown:
            raise newer(self.name, one_line(str(unknown), 120)) from None
        except (*nonsense, MapError, RulesError) as error:
            why = one_line(str(error), 120)
            raise damaged(self.name, f"its datasets make no sense ({why})") from error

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
