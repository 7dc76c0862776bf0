"""The questions that a built map answers, with or without an overlay."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import QueryError
from hexlos.grid import Ints
from hexlos.matrix import Mask, Tiling
from hexlos.rules import Rules, Sight
from hexlos.store import Contents
from hexlos.terrain import Hex, Hexes, HexMap

MAX_MATRIX_SIDE = 1 << 15
"""The most hexes in a dense matrix: a gigabyte."""


class Queries(ABC):
    """A hex is a label or an id; one that is unknown, or a hole, raises UnknownHex.

    Masks are flat, indexed by id, and false at holes. `out` is an array to write the answer
    into, of its shape and type.
    """

    rules: Rules
    path: Path | None

    @property
    @abstractmethod
    def contents(self) -> Contents:
        """The map, the rules and their slope table."""

    @property
    def map(self) -> HexMap:
        """The map that was built."""
        return self.contents.hexmap

    @abstractmethod
    def sees(self, a: Hex, b: Hex) -> bool:
        """Whether two hexes see each other. A hex sees itself and its neighbours.

        >>> los = hexlos.build(hexlos.load("maps/ridge.csv"))
        >>> los.sees("38.07", "40.06"), los.sees("38.07", "44.05")
        (True, False)
        """

    @abstractmethod
    def explain(self, a: Hex, b: Hex) -> Sight:
        """The steps of the rule for one line, with their numbers.

        It works the line afresh, and raises FileError if the stored answer differs.

        >>> sight = hexlos.build(hexlos.load("maps/ridge.csv")).explain("38.07", "44.05")
        >>> sight.reason, sight.blocker
        ('slope', '41.06')
        """

    @abstractmethod
    def _pairs(self, a: Ints, b: Ints) -> Mask:
        """For checked, flat ids."""

    @abstractmethod
    def _viewshed(self, hex_id: int) -> Mask:
        """For a checked id."""

    def sees_many(self, a: Hexes, b: Hexes, *, out: Mask | None = None) -> Mask:
        """`sees` for arrays of hexes, broadcast against each other as in NumPy."""
        first, second = np.broadcast_arrays(*self.map.pairs(a, b))
        return deliver(self._pairs(first.ravel(), second.ravel()).reshape(first.shape), out)

    def viewshed(self, hex_: Hex, /, *, out: Mask | None = None) -> Mask:
        """A mask of the hexes that one hex sees, itself included.

        >>> hexlos.build(hexlos.HexMap.from_arrays([[0, 0, 5, 0]], layout="odd-r")).viewshed(0)
        array([ True,  True,  True, False])
        """
        return deliver(self._viewshed(self.map.id(hex_)), out)

    def seen_by(self, units: Hexes, *, out: Mask | None = None) -> Mask:
        """A mask of the hexes that at least one of `units` sees."""
        seen = np.zeros(self.map.grid.size, np.bool_)
        for viewshed in self._each_viewshed(units):
            seen |= viewshed
        return deliver(seen, out)

    def count_seen_by(
        self, units: Hexes, *, out: NDArray[np.int32] | None = None
    ) -> NDArray[np.int32]:
        """For each hex, how many of `units` see it. A hex given twice counts twice."""
        counts = np.zeros(self.map.grid.size, np.int32)
        for viewshed in self._each_viewshed(units):
            counts += viewshed
        return deliver(counts, out)

    def exposure(self, *, out: NDArray[np.int32] | None = None) -> NDArray[np.int32]:
        """For each hex, how many other hexes see it."""
        present = self.map.present
        return deliver(self.count_seen_by(np.flatnonzero(present)) - present, out)

    def matrix(self, units: Hexes | None = None, *, out: Mask | None = None) -> Mask:
        """Who sees whom among `units`, as a square; by default, among all ids of a small map."""
        count = self.map.grid.size if units is None else (ids := self.map.ids(units).ravel()).size
        if count > MAX_MATRIX_SIDE:
            raise QueryError(
                f"a dense matrix of {count:,} hexes would take {count * count / 1e9:,.1f} GB; "
                f"the limit is {MAX_MATRIX_SIDE:,} hexes, so pass the ones that you need"
            )
        at_once = max(1, (1 << 22) // max(count, 1))
        if units is None and self.map.hex_count == count <= at_once:
            return deliver(self._viewsheds(np.arange(count)), out)
        square = np.zeros((count, count), np.bool_)
        if units is None:
            # Tile by tile, which is how they are stored.
            hexes = Tiling(*self.map.shape).by_tile(
                np.where(self.map.present, range(count), -1), -1
            )
            for some in np.array_split(hexes[hexes >= 0], -(-self.map.hex_count // at_once)):
                square[some] = self._viewsheds(some)
        else:
            for start in range(0, count, at_once):
                square[start : start + at_once] = self.sees_many(
                    ids[start : start + at_once, None], ids
                )
        return deliver(square, out)

    def _viewsheds(self, ids: Ints) -> Mask:
        """`_viewshed` as rows, for checked ids that fill whole tiles."""
        return np.array([self._viewshed(hex_id) for hex_id in ids.tolist()])

    def _each_viewshed(self, units: Hexes) -> Iterator[Mask]:
        return (self._viewshed(hex_id) for hex_id in self.map.ids(units).ravel().tolist())


def deliver(answer: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]:
    if out is None:
        return answer
    fits = isinstance(out, np.ndarray) and out.shape == answer.shape and out.flags.writeable
    if not fits or not np.can_cast(answer.dtype, out.dtype):
        raise QueryError(f"out must be a writable {answer.dtype} array of shape {answer.shape}")
    np.copyto(out, answer)
    return out
