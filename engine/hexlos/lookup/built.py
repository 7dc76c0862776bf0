"""What a file, or a build in memory, holds. Its games and overlays share it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import FileError
from hexlos.grid import Ints
from hexlos.lookup.heights import Heights
from hexlos.lookup.sectors import SectorRows
from hexlos.matrix import Matrix, Tiling, Words
from hexlos.matrix.rows import Rows
from hexlos.matrix.tiling import PLACES, UNKNOWN
from hexlos.store import Contents, StoredFile
from hexlos.store.header import missing_block

if TYPE_CHECKING:
    from hexlos.lookup.live_map import LiveMap

Result = TypeVar("Result")


class _Held(NamedTuple):
    """What closing lets go of."""

    source: StoredFile | Contents
    cache: dict[str, Any]


class Built:
    """A map, its rules and, unless there is none, its matrix. Ids and heights come checked."""

    def __init__(self, source: StoredFile | Contents, matrix: Matrix | None = None) -> None:
        """A file brings its own matrix."""
        self.rules = source.rules
        self.path: Path | None
        self._held: _Held | None = _Held(source, {})
        if isinstance(source, StoredFile):
            self.path, self.name, self.is_mapped = source.path, source.name, source.is_mapped
            has_matrix, self.tiling = source.header.has_matrix, Tiling(*source.header.grid.shape)
        else:
            self.path, self.name, self.is_mapped = None, "the matrix in memory", False
            has_matrix, self.tiling = matrix is not None, Tiling(*source.hexmap.shape)
            self._held.cache["matrix"], self.contents = matrix, source
        self.heights = self.rules.heights if has_matrix else ()
        """The unit heights that the matrix holds."""

    @cached_property
    def contents(self) -> Contents:
        """Read on first use, since lookups by id need none of it."""
        assert isinstance(self.source, StoredFile)
        return self.source.contents

    @cached_property
    def present(self) -> Words:
        return self.tiling.pack(self.contents.hexmap.present)

    @cached_property
    def sector_rows(self) -> SectorRows:
        return SectorRows(self.contents.hexmap.grid)

    @property
    def is_open(self) -> bool:
        return self._held is not None

    @property
    def source(self) -> StoredFile | Contents:
        return self._open().source

    @property
    def matrix(self) -> Matrix:
        return self.kept("matrix", lambda: self.source.matrix)  # type: ignore[union-attr,return-value]

    @property
    def live_map(self) -> "LiveMap":
        """The map as it was built, for compiled code. It never changes."""

        def as_built() -> "LiveMap":
            from hexlos.lookup.live_map import LiveMap

            return LiveMap.of(self.contents)

        return self.kept("live_map", as_built)

    @property
    def stored_bits(self) -> Any:
        """The matrix, for compiled code."""
        from hexlos.kernel.live.stored import stored_bits

        source, matrix = self.source, self.matrix if self.heights else None
        stamp = source.header_checksum if isinstance(source, StoredFile) else None
        parts = matrix, self.heights, self.contents.hexmap.present, stamp
        return self.kept("stored_bits", lambda: self.read(stored_bits, *parts))

    def layer(self, height: Any) -> Any:
        """Which of the stored heights this is, or -1. It takes arrays too."""
        if type(height) is int:
            return self.heights.index(height) if height in self.heights else -1
        return self._layers.take(height, mode="clip")

    def holds(self, heights: Heights) -> bool:
        """Whether the matrix has the answers for all of these heights."""
        return bool(self.heights) and self._has(heights[0]) and self._has(heights[1])

    def read(self, method: Callable[..., Result], *arguments: Any) -> Result:
        """Calls something that reads the matrix. Raises FileError if that cannot be trusted."""
        source: Any = self._open().source
        if self.is_mapped:
            source.require_unchanged()
        try:
            return method(*arguments)
        except IndexError:
            raise missing_block(self.name) from None
        finally:
            if self.is_mapped:
                source.require_unchanged()

    def bits(self, a: Ints, b: Ints, heights: Heights) -> NDArray[np.int8]:
        """For flat ids: 1, 0 or UNKNOWN."""
        own, far = map(self.layer, heights)
        known = (own | far) >= 0
        if known is False or not self.heights:
            return np.full(len(a), UNKNOWN, np.int8)
        matrix = self.matrix
        first, second = matrix.codes.take(a), matrix.codes.take(b)
        if matrix.layers > 1:
            first += PLACES * own * known
            second += PLACES * far * known
        bits = self.read(matrix.pairs, first, second).view(np.int8)
        return bits if known is True else np.where(known, bits, np.int8(UNKNOWN))

    def row(self, hex_id: int, own: int, far: int) -> Words:
        """What one hex sees, at stored heights. Bits at holes mean nothing."""
        tile, place = self.tiling.locate(hex_id)
        code = (tile * len(self.heights) + self.heights.index(own)) * PLACES + place
        return self.read(self._rows.one, code, self.heights.index(far))

    def rows(self, ids: Ints, own: Any, far: Any) -> tuple[Words, Any]:
        """`row` for flat ids, and which of those are stored: True for all, False, or a mask."""
        layer = self.layer(own)
        known = layer >= 0 if type(own) is int else bool(layer.min() >= 0) or layer >= 0
        if known is False or not self._has(far):
            return np.zeros((len(ids), self.tiling.count), np.uint64), False
        codes = self.matrix.codes.take(ids)
        if len(self.heights) > 1:
            codes += PLACES * (layer if known is True else layer * known)
        if type(far) is int:
            return self.read(self._rows.many, codes, self.layer(far)), known
        rows = np.zeros((len(ids), self.tiling.count), np.uint64)
        for far_layer, height in enumerate(self.heights):
            if (at_height := far == height).any():
                rows |= self.read(self._rows.many, codes, far_layer) & self.tiling.pack(at_height)
        return rows, known

    def exposure(self, own: int, far: int) -> NDArray[np.int32]:
        """At stored heights."""
        if isinstance(self.source, StoredFile):
            self.source.check_exposure()
        stored: NDArray[np.uint32] = self.matrix.exposure[self.layer(own), self.layer(far)]
        return self.read(lambda: stored.astype(np.int32))

    def close(self) -> None:
        self._held = None
        vars(self).pop("sector_rows", None)

    def _has(self, height: Any) -> bool:
        if type(height) is int:
            return height in self.heights
        return bool(self.layer(height).min(initial=0) >= 0)

    @cached_property
    def _layers(self) -> NDArray[np.int32]:
        """By height, up to one past the greatest that is stored."""
        layers = np.full(max(self.heights, default=0) + 2, -1, np.int32)
        layers[list(self.heights)] = range(len(self.heights))
        return layers

    @property
    def _rows(self) -> Rows:
        return self.kept("rows", lambda: Rows(self.matrix))

    def kept(self, name: str, make: Callable[[], Result]) -> Result:
        """What `make` gives, made once and held until closing."""
        cache = self._open().cache
        if name not in cache:
            cache[name] = make()
        return cache[name]  # type: ignore[no-any-return]

    def _open(self) -> _Held:
        held = self._held
        if held is None:
            raise FileError(f"{self.name} has been closed")
        return held

    def __reduce__(self) -> tuple[Any, ...]:
        source = self.source
        if isinstance(source, StoredFile):
            return _reopen, (str(source.path), source.header.fingerprint)
        return Built, (source, self.matrix)


def _reopen(path: str, fingerprint: bytes) -> Built:
    file = StoredFile(path)
    if file.header.fingerprint != fingerprint:
        raise FileError(f"{path} has changed since it was pickled: it holds another map or rules")
    return Built(file)
