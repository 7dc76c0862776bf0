"""Tiles of 8×8 hexes, and the 64×64-bit blocks that hold sight between two tiles.

Tiles are numbered in reading order, and so are the 64 places in a tile. In the block for tiles
(A, B), bit j of word i is set if place i of A sees place j of B.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid.layout import Whole

SIDE = 8
PLACES = SIDE * SIDE
BLOCK_BYTES = 8 * PLACES
UNKNOWN = -1
"""In place of a bit that is not stored."""

Words = NDArray[np.uint64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Tiling:
    """How a grid of `rows` by `cols` positions divides into tiles."""

    rows: int
    cols: int

    @cached_property
    def down(self) -> int:
        return -(-self.rows // SIDE)

    @cached_property
    def across(self) -> int:
        return -(-self.cols // SIDE)

    @cached_property
    def count(self) -> int:
        return self.down * self.across

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """By id: 64 times its tile, plus its place."""
        return self.by_id(np.arange(self.count * PLACES))

    @cached_property
    def _byte_order(self) -> NDArray[np.int64]:
        """Byte y of a word is row y of its tile. This puts all tiles' bytes in reading order."""
        return np.arange(self.count * SIDE).reshape(-1, self.across, SIDE).swapaxes(1, 2).ravel()

    def locate(self, ids: Whole) -> tuple[Whole, Whole]:
        """The tile of each id, and its place there."""
        row, col = ids // self.cols, ids % self.cols
        return row // SIDE * self.across + col // SIDE, row % SIDE * SIDE + col % SIDE

    def by_tile(self, by_id: NDArray[Any], fill: int = 0) -> NDArray[Any]:
        """Values by id, as an array of (tile, place), with `fill` beyond the grid's edges."""
        padded = np.full((self.down * SIDE, self.across * SIDE), fill, by_id.dtype)
        padded[: self.rows, : self.cols] = by_id.reshape(self.rows, self.cols)
        return padded.reshape(self.down, SIDE, self.across, SIDE).swapaxes(1, 2).reshape(-1, PLACES)

    def by_id(self, by_tile: NDArray[Any]) -> NDArray[Any]:
        """The inverse of `by_tile`."""
        padded = by_tile.reshape(self.down, self.across, SIDE, SIDE).swapaxes(1, 2)
        return padded.reshape(self.down * SIDE, -1)[: self.rows, : self.cols].ravel()

    def pack(self, mask: Mask) -> Words:
        """A mask by id, as a word for each tile."""
        rows = np.zeros((self.down * SIDE, self.across), np.uint8)
        rows[: self.rows] = np.packbits(mask.reshape(self.rows, -1), axis=1, bitorder="little")
        return rows.reshape(self.down, SIDE, -1).swapaxes(1, 2).ravel().view(np.uint64)

    def unpack(self, words: Words) -> Mask:
        """The inverse of `pack`, along the last axis."""
        rows = words.view(np.uint8).take(self._byte_order, axis=-1)
        bits = np.unpackbits(rows, bitorder="little").view(np.bool_)
        grids = bits.reshape(-1, self.down * SIDE, self.across * SIDE)[:, : self.rows, : self.cols]
        return grids.reshape(*words.shape[:-1], self.rows * self.cols)
