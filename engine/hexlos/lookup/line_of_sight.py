"""LineOfSight: a built map, open for queries."""

import os
from functools import partial
from typing import Any, Self

import numpy as np

from hexlos.errors import FileError
from hexlos.lookup.answering import Answering
from hexlos.lookup.built import Built
from hexlos.lookup.explaining import explain_line
from hexlos.lookup.game import Game
from hexlos.lookup.heights import ON_THE_GROUND, Heights, single_heights
from hexlos.lookup.queries import Queries
from hexlos.matrix import Matrix
from hexlos.matrix.packed import QuickTables
from hexlos.rules import Sight
from hexlos.store import FORMAT_VERSION, Contents, StoredFile
from hexlos.store.header import wrong_answer
from hexlos.terrain import Hex

_MOST_LABELS_REMEMBERED = 1 << 18
_NO_TABLES = tuple(QuickTables())  # a plain tuple unpacks faster


def open(path: str | os.PathLike[str]) -> "LineOfSight":
    """Opens a built file, read-only. Raises FileError if it is not one, or not whole."""
    return LineOfSight(StoredFile(path))


class LineOfSight(Queries):
    """What `hexlos.open` and `hexlos.build` return. Safe across threads and fork.

    It goes on answering from the file that it opened, even after a rebuild has replaced it.
    """

    def __init__(self, source: StoredFile | Contents | Built, matrix: Matrix | None = None) -> None:
        """`matrix` goes with `Contents`; a file brings its own."""
        super().__init__(Answering(source if isinstance(source, Built) else Built(source, matrix)))
        file = self._built.source
        self._header = file.header if isinstance(file, StoredFile) else None
        self.format_version = self._header.version if self._header else FORMAT_VERSION
        self._quick = _NO_TABLES
        self._ids: dict[str, int] = {}

    @property
    def fingerprint(self) -> str:
        return self._header.fingerprint.hex() if self._header else super().fingerprint

    def sees(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> bool:
        if type(a) is not int:
            a = self._id(a)
        if type(b) is not int:
            b = self._id(b)
        spread, row, tier, read = self._quick
        try:
            if a >= 0 and b >= 0 and heights is ON_THE_GROUND:
                block = spread[row[a] + tier[b]]
                return read(block, a, b) if block else False
        except (TypeError, IndexError):
            pass  # a hole, a bad id, or no tables yet
        return self._sees_slowly(a, b, heights)

    def _sees_slowly(self, a: int, b: int, heights: Heights) -> bool:
        built, (own, far) = self._built, single_heights(heights)
        if own not in built.heights or far not in built.heights:
            return super().sees(a, b, heights)
        matrix = built.matrix
        if not (matrix.has_hex(a) and matrix.has_hex(b)):
            self.map.ids([a, b])  # raises, and names the culprit
        wants_tables = matrix.is_small and self._quick is _NO_TABLES
        if wants_tables and (tables := built.read(matrix.quick_tables)):
            if built.is_mapped:
                tables = tables._replace(read=partial(built.read, tables.read))
            self._quick = tuple(tables)
            if not built.is_open:  # another thread has closed the file meanwhile
                self.close()
        return built.read(matrix.pair, a, b, built.layer(own), built.layer(far))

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

    def explain(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> Sight:
        built, heights = self._built, single_heights(heights)
        a, b = self.map.id(a), self.map.id(b)
        sight = explain_line(self.contents, a, b, heights)
        layers = [built.layer(height) for height in heights]
        if min(layers) >= 0 and sight.clear != built.read(built.matrix.pair, a, b, *layers):
            raise wrong_answer(built.name, self.map.label(a), self.map.label(b))
        return sight

    def live(self) -> Game:
        """A game: the same queries, on a map that can change. The file is left alone.

        >>> game = hexlos.build(hexlos.load("maps/ridge.csv")).live()
        >>> before = game.mark()
        >>> game.set("41.06", obstacle=0)
        >>> game.sees("38.07", "44.05")
        True
        >>> game.undo(before)
        >>> game.sees("38.07", "44.05")
        False
        """
        return Game(self._built, self._built.live_map.copy(logged=True))

    def close(self) -> None:
        """Lets go of the file. Queries under way in other threads finish first."""
        self._built.close()
        self._quick = _NO_TABLES

    def __fspath__(self) -> str:
        """So an open file can stand wherever its path can."""
        if self.path is None:
            raise FileError("this matrix is in memory, and has no file: give `build` a path")
        return str(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return LineOfSight, (self._built,)

    def __repr__(self) -> str:
        state = "" if self._built.is_open else "; closed"
        return f"<LineOfSight {self.path or 'in memory'}: {self.rules}{state}>"
