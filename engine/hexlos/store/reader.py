"""Opens a built file: a small one is read and checked whole, and a large one is mapped."""

import mmap
import os
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import one_line, wrong
from hexlos.errors import FileError, MapError, RulesError, reason
from hexlos.files.inputs import note_input
from hexlos.matrix import Matrix, Tiling
from hexlos.matrix.packed import GROUP_SLOTS, TILE_RECORD
from hexlos.store import decoding, version1
from hexlos.store.contents import Contents
from hexlos.store.header import (
    FINGERPRINT_BYTES,
    FORMAT_VERSION,
    HEADER_BYTES,
    HEADER_CHECKSUM,
    STAMPED_FROM,
    Header,
    damaged,
    missing_block,
    overwritten,
)
from hexlos.terrain.compare import same_place

Decoded = TypeVar("Decoded")
MOST_BYTES_READ_WHOLE = 1 << 25
_CHUNK = 1 << 24


class StoredFile:
    """An open file. Its memory is held for as long as any array from it is alive."""

    def __init__(self, path: str | os.PathLike[str], name: str | None = None) -> None:
        if not isinstance(path, str | os.PathLike):
            raise wrong("the file", path, "give its path", FileError)
        self.name = name or os.fspath(path)
        self.path = Path(path).absolute()
        self._mapping: mmap.mmap | None = None
        self._sound: set[str] = set()
        """The datasets whose checksums have been found right."""
        try:
            self._load()
        except (OSError, ValueError) as error:
            raise FileError(f"cannot read {self.name}: {reason(error)}") from error
        header = self.header
        self._require_in_place()
        self.check(header.matrix_datasets[:1] if self.is_mapped else header.regions)
        self.rules = self._decode(lambda: decoding.read_rules(self._checked, self.name))
        decoding.require_known_fields(header.regions, self.name)
        if self.rules.heights != header.heights:
            raise damaged(self.name, "its matrix and its rules have different heights")
        # A large file of version 1 takes long to repack, which reading its map does not need.
        if header.version == FORMAT_VERSION or not self.is_mapped:
            _ = self.matrix

    def _load(self) -> None:
        if self.path.exists() and not self.path.is_file():
            raise FileError(f"{self.name} is a folder or a device, not a hexlos file")
        note_input(self.path)
        with self.path.open("rb", buffering=0) as file:
            block = file.read(HEADER_BYTES)
            self.header = Header.unpack(block, self.name)
            self._checksum_on_opening = block[HEADER_CHECKSUM]
            if os.fstat(file.fileno()).st_size > MOST_BYTES_READ_WHOLE:
                self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                self._bytes = memoryview(self._mapping)
            else:
                file.seek(0)
                # NumPy asks for huge pages, which make scattered reads a fifth quicker.
                self._bytes = np.fromfile(file, np.uint8).data.toreadonly()

    @property
    def size(self) -> int:
        return len(self._bytes)

    @property
    def is_mapped(self) -> bool:
        """Whether its arrays would change if another file were copied over it."""
        return self._mapping is not None

    @property
    def header_checksum(self) -> NDArray[np.uint32]:
        """One item, which changes if a mapped file is overwritten. It is for compiled code."""
        return np.frombuffer(self._bytes[HEADER_CHECKSUM], np.uint32)

    def require_unchanged(self) -> None:
        """Raises FileError if a mapped file has been overwritten. Call it around each read.

        A copy first empties its target, and to touch a mapping past the file's end is a crash.
        """
        mapping = self._mapping
        if mapping is not None and (
            mapping.size() < len(mapping) or mapping[HEADER_CHECKSUM] != self._checksum_on_opening
        ):
            raise overwritten(self.name)

    @cached_property
    def matrix(self) -> Matrix | None:
        self.require_unchanged()
        return self._decode(self._read_matrix) if self.header.has_matrix else None

    @cached_property
    def contents(self) -> Contents:
        grid, rules = self.header.grid, self.rules
        found = self._decode(lambda: decoding.read_contents(self._checked, grid, rules))
        self.require_unchanged()
        if self.header.has_matrix:  # compiled code sizes its buffers by one, and reads by the other
            stored = self._decode(self._tiers)["present"][:: len(self.header.heights)]
            if not np.array_equal(Tiling(*found.hexmap.shape).pack(found.hexmap.present), stored):
                raise damaged(self.name, "its matrix and its map have different hexes")
        return found

    def holds(self, wanted: Contents) -> bool:
        """Whether building these contents today would give this file, but for its notes."""
        header, own = self.header, self.contents.hexmap
        if header.version != FORMAT_VERSION or header.grid != wanted.hexmap.grid:
            return False
        noted_alike = replace(wanted.hexmap, notes=own.notes, placement=own.placement)
        datasets = replace(wanted, hexmap=noted_alike).datasets
        return (
            same_place(own.placement, wanted.hexmap.placement)
            and datasets.keys() == header.regions.keys() - set(header.matrix_datasets)
            and all(
                bytes(self._checked(name) or b"") == datasets[name].tobytes() for name in datasets
            )
        )

    def _tiers(self) -> NDArray[np.void]:
        count = Tiling(*self.header.grid.shape).count * len(self.header.heights)
        return self._array(self.header.matrix_datasets[0], TILE_RECORD).reshape(count)

    def _read_matrix(self) -> Matrix:
        tiling, layers = Tiling(*self.header.grid.shape), len(self.header.heights)
        _, *index, blocks, exposure = self.header.matrix_datasets
        tiers, words = self._tiers(), self._array(blocks, np.uint64)
        top, left, height, width = (
            tiers[name].astype(np.uint64) for name in ("top", "left", "height", "width")
        )
        if ((top + height > tiling.down) | (left + width > tiling.across)).any():
            raise ValueError("a tile's rectangle lies outside the map")
        if index:
            self.check_matrix()
            tiers, words = version1.repacked(tiling, tiers, self._array(index[0], np.uint32), words)
        start, groups = tiers["start"], (height * width * layers + GROUP_SLOTS - 1) // GROUP_SLOTS
        if ((start > len(words)) | (start + groups > len(words))).any():
            raise ValueError("a tile's entries lie outside the index")
        if not np.array_equal(words[: len(Matrix.SHARED)], Matrix.SHARED):
            raise ValueError("the two shared blocks are wrong")
        return Matrix(tiling, tiers, self._array(exposure, np.uint32), words)

    def check(self, names: Iterable[str]) -> None:
        """Raises unless these datasets match their checksums."""
        self.require_unchanged()
        for name in names:
            region = self.header.regions[name]
            if name not in self._sound:
                if self._checksum([range(region.offset, region.end)]) != region.checksum:
                    raise damaged(self.name, f"the checksum of /{name} is wrong")
                self._sound.add(name)

    def check_matrix(self) -> None:
        self.check(self.header.matrix_datasets)

    def check_exposure(self) -> None:
        self.check(self.header.matrix_datasets[-1:])

    def check_all(self) -> None:
        """Raises if any byte of the file differs from what was written."""
        self.check(self.header.regions)
        try:
            if self.matrix is not None:
                self.matrix.check_index()
        except IndexError:
            raise missing_block(self.name) from None
        rest = self._checksum(self.header.gaps())
        if rest != self.header.rest_checksum or self.size != self.header.file_length:
            raise damaged(self.name, "its HDF5 records have changed since it was built")

    def _checksum(self, spans: Iterable[range]) -> int:
        checksum = 0
        for span in spans:
            for start in span[::_CHUNK]:
                stop = min(start + _CHUNK, span.stop)
                checksum = zlib.crc32(self._bytes[start:stop], checksum)
                if self._mapping and len(span) > 16 * _CHUNK and hasattr(mmap, "MADV_DONTNEED"):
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
                    "h5repack, so they cannot be found. Use the original, or build it again"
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
