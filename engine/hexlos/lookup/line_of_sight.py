"""LineOfSight: a built matrix, open for queries."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import FileError
from hexlos.grid import Ints
from hexlos.lookup.explaining import explain_line
from hexlos.lookup.overlay import Layered
from hexlos.lookup.queries import deliver
from hexlos.matrix import Mask, Matrix, Words
from hexlos.matrix.interface import QuickTables
from hexlos.rules import Sight
from hexlos.store import Contents, StoredFile
from hexlos.store.header import damaged, missing_block
from hexlos.terrain import Hex, Hexes

Answer = TypeVar("Answer")

_MOST_LABELS_REMEMBERED = 1 << 18
_NO_TABLES = tuple(QuickTables())  # a plain tuple unpacks faster


def open(path: str | os.PathLike[str]) -> "LineOfSight":
    """Opens a built file, read-only. Raises FileError if it is not one, or not whole."""
    file = StoredFile(path)
    return LineOfSight(file, file.matrix)


class LineOfSight(Layered):
    """What `hexlos.open` and `hexlos.build` return. Safe across threads and fork.

    It goes on answering from the file that it opened, even after a rebuild has replaced it.
    """

    path: Path | None
    """The file, or None for a build kept in memory."""
    format_version: int
    """The file's own."""

    def __init__(self, source: StoredFile | Contents, matrix: Matrix, version: int = 0) -> None:
        if isinstance(source, StoredFile):
            self.path, self._name = source.path, source.name
            self.fingerprint = source.header.fingerprint.hex()
        else:
            self.path, self._name = None, "the matrix in memory"
        self.rules = source.rules
        self.format_version = source.header.version if isinstance(source, StoredFile) else version
        self._open: tuple[StoredFile | Contents, Matrix] | None = source, matrix
        self._contents = source if isinstance(source, Contents) else None
        self._quick = _NO_TABLES
        self._ids: dict[str, int] = {}

    @cached_property
    def fingerprint(self) -> str:
        """Identifies what decides the answers and names the hexes: the same on any machine."""
        return self.contents.fingerprint.hex()

    @property
    def contents(self) -> Contents:
        if self._contents is None:  # read on first use, since lookups by id need none of it
            source = self._parts()[0]
            self._contents = source.contents if isinstance(source, StoredFile) else source
        return self._contents

    @property
    def compiled(self) -> Any:
        """A value for `hexlos.jit.sees`, in your own Numba code. It outlives `close`."""
        return self._read(self._matrix.compiled)

    def sees(self, a: Hex, b: Hex) -> bool:
        if type(a) is not int:
            a = self._id(a)
        if type(b) is not int:
            b = self._id(b)
        spread, row, tier, read = self._quick
        try:
            if a >= 0 and b >= 0:
                block = spread[row[a] + tier[b]]
                return read(block, a, b) if block else False
        except (TypeError, IndexError):
            pass  # a hole, a bad id, or no tables yet
        return self._sees_slowly(a, b)

    def _sees_slowly(self, a: int, b: int) -> bool:
        matrix = self._matrix
        if not (matrix.has_hex(a) and matrix.has_hex(b)):
            self.map.ids([a, b])  # names the culprit
        if self._quick is _NO_TABLES and (tables := self._read(matrix.quick_tables)):
            self._quick = tuple(tables)
            if self._open is None:  # another thread has closed the file meanwhile
                self.close()
        return self._read(matrix.pair, a, b)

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
        return deliver(self._mask(self._matrix.union, self.map.ids(units).ravel()), out)

    def exposure(self, *, out: NDArray[np.int32] | None = None) -> NDArray[np.int32]:
        source, matrix = self._parts()
        if isinstance(source, StoredFile):
            source.check_exposure()
        return deliver(matrix.exposure[0, 0].astype(np.int32), out)

    def explain(self, a: Hex, b: Hex) -> Sight:
        first, second = self.map.id(a), self.map.id(b)
        sight = explain_line(self.contents, self._layers, first, second)
        if sight.clear != self._read(self._matrix.pair, first, second):
            pair = f"{self.map.label(first)} to {self.map.label(second)}"
            raise damaged(self._name, f"its answer for {pair} is not the rule's")
        return sight

    def _pairs(self, a: Ints, b: Ints) -> Mask:
        return self._read(self._matrix.pairs, a, b)

    def _viewshed(self, hex_id: int) -> Mask:
        return self._mask(self._matrix.row, hex_id)

    def _viewsheds(self, ids: Ints) -> Mask:
        return self._mask(self._matrix.rows, ids)

    def _mask(self, method: Callable[..., Words], ids: int | Ints) -> Mask:
        matrix = self._matrix
        return matrix.tiling.unpack(self._read(method, ids) & matrix.present)

    @property
    def _matrix(self) -> Matrix:
        return self._parts()[1]

    def _parts(self) -> tuple[StoredFile | Contents, Matrix]:
        parts = self._open
        if parts is None:
            raise FileError(f"{self._name} has been closed")
        return parts

    def _read(self, method: Callable[..., Answer], *ids: int | Ints) -> Answer:
        try:
            return method(*ids)
        except IndexError:
            raise missing_block(self._name) from None

    def close(self) -> None:
        """Lets go of the file. Queries under way in other threads finish first."""
        self._open, self._quick = None, _NO_TABLES

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        source, matrix = self._parts()
        if isinstance(source, StoredFile):
            return _reopen, (str(source.path), self.fingerprint)
        return LineOfSight, (source, matrix, self.format_version)

    def __repr__(self) -> str:
        state = "" if self._open else "; closed"
        return f"<LineOfSight {self.path or 'in memory'}: {self.rules}{state}>"


def _reopen(path: str, fingerprint: str) -> LineOfSight:
    los = open(path)
    if los.fingerprint != fingerprint:
        los.close()
        raise FileError(f"{path} has changed since it was pickled: it holds another map or rules")
    return los
