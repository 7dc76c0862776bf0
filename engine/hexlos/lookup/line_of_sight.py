"""LineOfSight: a built matrix, open for queries."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import FileError
from hexlos.grid import Ints
from hexlos.lookup.explaining import explain_line
from hexlos.lookup.game import Game
from hexlos.lookup.heights import (
    ON_THE_GROUND,
    Heights,
    are_stored,
    checked_heights,
    single_heights,
)
from hexlos.lookup.overlay import Overlayable
from hexlos.lookup.queries import Answer, Units, deliver
from hexlos.lookup.sectors import words_within
from hexlos.matrix import Mask, Matrix
from hexlos.matrix.interface import QuickTables
from hexlos.rules import Sight
from hexlos.store import Contents, StoredFile
from hexlos.store.header import missing_block, wrong_answer
from hexlos.terrain import Hex

if TYPE_CHECKING:
    from hexlos.lookup.scene import Scene

_MOST_LABELS_REMEMBERED = 1 << 18
_MOST_TIERS_UNPACKED = 1024
_NO_TABLES = tuple(QuickTables())  # a plain tuple unpacks faster


def open(path: str | os.PathLike[str]) -> "LineOfSight":
    """Opens a built file, read-only. Raises FileError if it is not one, or not whole."""
    file = StoredFile(path)
    return LineOfSight(file, file.matrix)


class LineOfSight(Overlayable):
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
        self._built_scene: Scene | None = None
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
        matrix = self._parts()[1]
        layers = heights if heights is ON_THE_GROUND else self._layers_of(single_heights(heights))
        if layers is None:
            return super().sees(a, b, heights)
        if not (matrix.has_hex(a) and matrix.has_hex(b)):
            self.map.ids([a, b])  # names the culprit
        wants_tables = matrix.is_small and self._quick is _NO_TABLES
        if wants_tables and (tables := self._read(matrix.quick_tables)):
            self._quick = tuple(tables)
            if self._open is None:  # another thread has closed the file meanwhile
                self.close()
        return self._read(matrix.pair, a, b, layers)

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

    def exposure(
        self, *, heights: Heights = ON_THE_GROUND, out: NDArray[np.int32] | None = None
    ) -> NDArray[np.int32]:
        layers = self._layers_of(checked_heights(heights))
        if layers is None:
            return super().exposure(heights=heights, out=out)
        source, matrix = self._parts()
        if isinstance(source, StoredFile):
            source.check_exposure()
        return deliver(matrix.exposure[layers].astype(np.int32), out)

    def explain(self, a: Hex, b: Hex, heights: Heights = ON_THE_GROUND) -> Sight:
        first, second, heights = self.map.id(a), self.map.id(b), single_heights(heights)
        sight = explain_line(self.contents, self._added, first, second, heights)
        matrix, layers = self._matrix, self._layers_of(heights)
        if layers and sight.clear != self._read(matrix.pair, first, second, layers):
            raise wrong_answer(self._name, self.map.label(first), self.map.label(second))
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
        return Game(self, self._scene.copy(logged=True))

    def _pairs(self, a: Ints, b: Ints, heights: Heights) -> Mask:
        if not are_stored(heights, self.rules):
            return super()._pairs(a, b, heights)
        layers = self._layers_of(heights) or tuple(
            np.searchsorted(self.rules.heights, end).astype(np.int32) for end in heights
        )
        return self._read(self._matrix.pairs, a, b, layers)

    def _one_against(self, hex_id: int, others: Ints) -> Mask:
        matrix = self._matrix
        if len(matrix.tiers) > _MOST_TIERS_UNPACKED or not others.ndim:
            return super()._one_against(hex_id, others)
        # On a small map, a whole row takes fewer NumPy calls than a few pairs do.
        row = self._read(matrix.row, hex_id).view(np.uint8)
        return (
            np.unpackbits(row, bitorder="little")
            .view(np.bool_)
            .take(matrix.tiling.places.take(others))
        )

    def _viewshed(self, hex_id: int, heights: Heights) -> Mask:
        layers = self._layers_of(heights)
        return (
            self._mask(self._matrix.row, hex_id, layers)
            if layers
            else super()._viewshed(hex_id, heights)
        )

    def _viewsheds(self, ids: Ints, heights: Heights) -> Mask:
        layers = self._layers_of(heights)
        return (
            self._mask(self._matrix.rows, ids, layers)
            if layers
            else super()._viewsheds(ids, heights)
        )

    def _seen_by(self, ids: Ints, heights: Heights) -> Mask:
        layers = self._layers_of(heights)
        return (
            self._mask(self._matrix.union, ids, layers)
            if layers
            else super()._seen_by(ids, heights)
        )

    def _seen_in_sectors(self, units: Units) -> Mask:
        (ids, own, far, sectors), matrix, grid = units, self._matrix, self.map.grid
        layers, reach = self._layers_of((own, far)), sectors and sectors.sole_range(grid)
        if not (layers and reach) or max(len(matrix.tiers), len(ids)) > _MOST_TIERS_UNPACKED:
            return super()._seen_in_sectors(units)
        # On a small map, whole rows take fewer NumPy calls than the pairs within range do.
        rows = self._read(matrix.scattered_rows, ids, layers)
        rows &= words_within(grid, matrix.tiling, ids, reach)
        return matrix.tiling.unpack(np.bitwise_or.reduce(rows) & matrix.present)

    @property
    def _scene(self) -> "Scene":
        from hexlos.lookup.scene import Scene

        matrix, scene = self._matrix, self._built_scene
        if scene is None:
            scene = self._read(Scene.as_built, self.contents, matrix, self.rules.heights)
            self._built_scene = scene
        return scene

    @property
    def _matrix(self) -> Matrix:
        return self._parts()[1]

    def _parts(self) -> tuple[StoredFile | Contents, Matrix]:
        parts = self._open
        if parts is None:
            raise FileError(f"{self._name} has been closed")
        return parts

    def _read(self, method: Callable[..., Answer], *arguments: Any) -> Answer:
        self._parts()
        try:
            return method(*arguments)
        except IndexError:
            raise missing_block(self._name) from None

    def close(self) -> None:
        """Lets go of the file. Queries under way in other threads finish first."""
        self._open, self._quick, self._built_scene = None, _NO_TABLES, None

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
