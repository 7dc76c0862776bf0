"""LineOfSight: a built matrix, open for queries."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hexlos.blocks import Matrix, Tiling
from hexlos.errors import FileError
from hexlos.grid import Ints
from hexlos.lookup.bits import Bits, Compiled, Mask, QuickTables
from hexlos.lookup.layers import Layers
from hexlos.lookup.overlay import Overlay
from hexlos.lookup.queries import Queries, deliver
from hexlos.lookup.walk import explain_line
from hexlos.rules import Sight
from hexlos.store import Contents, StoredFile
from hexlos.store.header import EXPOSURE, damaged
from hexlos.terrain import Hex, Hexes, HexMap

Answer = TypeVar("Answer")

_MOST_LABELS_REMEMBERED = 1 << 18


def open(path: str | os.PathLike[str]) -> "LineOfSight":
    """Opens a built file, read-only. Raises FileError if it is not one, or not whole."""
    file = StoredFile(path)
    return LineOfSight(file, file.matrix)


class LineOfSight(Queries):
    """What `hexlos.open` and `hexlos.build` return. Safe across threads and fork.

    It goes on answering from the file that it opened, even after a rebuild has replaced it.
    """

    path: Path | None
    """The file, or None for a build kept in memory."""
    fingerprint: str
    """Identifies the map and the rules."""

    def __init__(self, source: StoredFile | Contents, matrix: Matrix) -> None:
        if isinstance(source, StoredFile):
            self.path, self._name = source.path, source.name
            self.fingerprint, shape = source.header.fingerprint.hex(), source.header.grid.shape
        else:
            self.path, self._name = None, "the matrix in memory"
            self.fingerprint, shape = source.fingerprint.hex(), source.hexmap.shape
        self.rules = source.rules
        self._open: tuple[StoredFile | Contents, Bits] | None = source, Bits(matrix, Tiling(*shape))
        self._contents = source if isinstance(source, Contents) else None
        self._quick = tuple(QuickTables())  # a plain tuple unpacks faster
        self._ids: dict[str, int] = {}

    @property
    def contents(self) -> Contents:
        """The map, the rules and their slope table. Read from the file on first use."""
        if self._contents is None:
            source = self._parts()[0]
            self._contents = source.contents if isinstance(source, StoredFile) else source
        return self._contents

    @property
    def map(self) -> HexMap:
        return self.contents.hexmap

    @property
    def compiled(self) -> Compiled:
        """A value for `hexlos.jit.sees`, in your own Numba code. It outlives `close`."""
        return self._read(Bits.compiled)

    def sees(self, a: Hex, b: Hex) -> bool:
        if type(a) is not int:
            a = self._id(a)
        if type(b) is not int:
            b = self._id(b)
        words, block_starts, row, place, tile, bit = self._quick
        try:
            if a >= 0 and b >= 0:
                return words[block_starts[row[a] + tile[b]] + place[a]] & bit[b] != 0  # type: ignore[no-any-return]
        except (TypeError, IndexError):
            pass  # a hole, a bad id, or no tables yet
        return self._sees_slowly(a, b)

    def _sees_slowly(self, a: int, b: int) -> bool:
        bits = self._parts()[1]
        if not (bits.has_hex(a) and bits.has_hex(b)):
            self.map.ids([a, b])  # names the culprit
        if not self._quick[-1] and bits.busy(1):
            self._quick = tuple(self._read(Bits.quick_tables))
            if self._open is None:  # another thread has closed the file meanwhile
                self.close()
        return self._read(Bits.pair, a, b)

    def _id(self, hex_: Hex) -> int:
        """An id for anything but a Python int. One from NumPy is not yet checked."""
        if type(hex_) is not str:
            return int(hex_) if isinstance(hex_, np.integer) else self.map.id(hex_)
        hex_id = self._ids.get(hex_)
        if hex_id is None:
            hex_id = self.map.id(hex_)
            if len(self._ids) < _MOST_LABELS_REMEMBERED and len(hex_) < 32:
                self._ids[hex_] = hex_id
        return hex_id

    def seen_by(self, units: Hexes, *, out: Mask | None = None) -> Mask:
        bits, seen = self._parts()[1], self._read(Bits.union, self.map.ids(units).ravel())
        return deliver(bits.tiling.unpack(seen & bits.present), out)

    def exposure(self, *, out: NDArray[np.int32] | None = None) -> NDArray[np.int32]:
        source, bits = self._parts()
        if isinstance(source, StoredFile):
            source.check([EXPOSURE])
        return deliver(bits.matrix.exposure.astype(np.int32), out)

    def explain(self, a: Hex, b: Hex) -> Sight:
        first, second = self.map.id(a), self.map.id(b)
        sight = explain_line(self.contents, self._layers, first, second)
        if sight.clear != self._read(Bits.pair, first, second):
            pair = f"{self.map.label(first)} to {self.map.label(second)}"
            raise damaged(self._name, f"its answer for {pair} is not the rule's")
        return sight

    def _under(self, layers: Layers) -> Overlay:
        return Overlay(self, layers)

    def _pairs(self, a: Ints, b: Ints) -> Mask:
        return self._read(Bits.pairs, a, b)

    def _viewshed(self, hex_id: int) -> Mask:
        bits = self._parts()[1]
        return bits.tiling.unpack(self._read(Bits.row, hex_id) & bits.present)

    def _parts(self) -> tuple[StoredFile | Contents, Bits]:
        parts = self._open
        if parts is None:
            raise FileError(f"{self._name} has been closed")
        return parts

    def _read(self, method: Callable[..., Answer], *ids: int | Ints) -> Answer:
        try:
            return method(self._parts()[1], *ids)
        except IndexError:
            raise damaged(self._name, "its index names a block that it does not have") from None

    def close(self) -> None:
        """Lets go of the file. Queries under way in other threads finish first."""
        self._open, self._quick = None, tuple(QuickTables())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        source, bits = self._parts()
        if isinstance(source, StoredFile):
            return _reopen, (str(source.path), self.fingerprint)
        return _restore, (source, bits.matrix)

    def __repr__(self) -> str:
        state = "" if self._open else "; closed"
        return f"<LineOfSight {self.path or 'in memory'}: {self.rules}{state}>"


def _reopen(path: str, fingerprint: str) -> LineOfSight:
    los = open(path)
    if los.fingerprint != fingerprint:
        los.close()
        raise FileError(f"{path} has changed since it was pickled: it holds another map or rules")
    return los


def _restore(contents: Contents, matrix: Matrix) -> LineOfSight:
    return LineOfSight(contents, matrix.frozen())
