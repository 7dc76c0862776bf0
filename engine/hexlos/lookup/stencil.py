"""A sector that many hexes share. Its shape is worked out once, and then moved about."""

from functools import lru_cache

import numpy as np

from hexlos.grid import Grid, Ints
from hexlos.lookup.sectors import Sectors
from hexlos.matrix import Mask, Tiling, Words
from hexlos.matrix.tiling import PLACES, SIDE

_HEXES_AT_ONCE = 1 << 16


class _Plane(Grid):
    def __post_init__(self) -> None:
        """It may be twice as wide as the widest map."""


class Stencil:
    """`sector` is for one unit. Nothing is worked out beyond `reach`."""

    def __init__(self, grid: Grid, sector: Sectors, reach: int) -> None:
        self._grid = grid
        self._sector = [None if values is None else values.item() for values in sector]
        reach = reach if sector.max_range is None else min(reach, sector.max_range.item())
        # In tiles from the middle one. The outermost are a margin, for what `roll` wraps round.
        self._half = [-(-min(reach, side) // SIDE) + 1 for side in grid.shape]
        rows, cols = ((2 * half + 1) * SIDE for half in self._half)
        self._plane = _Plane(rows, cols, grid.page_layout)

    def cover(self, ids: Ints) -> Mask:
        """By id, the positions in the sector of any of these hexes."""
        covered = np.zeros(self._grid.shape, np.bool_)
        for hex_id in ids.tolist():
            row, col = divmod(hex_id, self._grid.cols)
            shape, (down, across) = self._shape(row, col)
            top, left = row - down, col - across
            part = covered[max(top, 0) : top + len(shape), max(left, 0) : left + shape.shape[1]]
            part |= shape[max(-top, 0) :, max(-left, 0) :][: len(part), : part.shape[1]]
        return covered.ravel()

    def blocks(self) -> Words:
        """(place, down, across): for each place of the middle tile, its sector in every tile."""
        tiling, words = Tiling(*self._plane.shape), []
        for place in np.ndindex(SIDE, SIDE):
            shape, apex = self._shape(*place)
            moved = np.roll(shape, np.multiply(self._half, SIDE) + place - apex, (0, 1))
            words.append(tiling.pack(moved))
        blocks: Words = np.reshape(words, (PLACES, tiling.down, tiling.across))
        blocks[:, [0, -1]] = blocks[:, :, [0, -1]] = 0
        return blocks

    def _shape(self, row: int, col: int) -> tuple[Mask, tuple[int, int]]:
        """The sector of a hex on the plane, and that hex's place. Odd lines have their own."""
        plane, odd = self._plane, (col if self._grid.flat_topped else row) & 1
        down, across = (half * SIDE + odd for half in self._half)
        return _held(plane, down * plane.cols + across, *self._sector), (down, across)


@lru_cache(maxsize=4)  # a server asks about one sector for a few observers at a time
def _held(plane: Grid, apex: int, *values: float | None) -> Mask:
    sector, starts = Sectors.checked(1, *values), range(0, plane.size, _HEXES_AT_ONCE)
    assert sector is not None
    runs = (np.arange(start, min(start + _HEXES_AT_ONCE, plane.size)) for start in starts)
    return np.concatenate([sector.hold(plane, 0, apex, ids) for ids in runs]).reshape(plane.shape)
