"""What a tile of observers has found, by offset, and its turning into upward blocks."""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined, not_inlined
from hexlos.kernel.lanes.planes import Planes, address_at, row_start, tiles_in_reach
from hexlos.kernel.simd import Lanes, aligned, filler, load, loader, rolled, store, transpose_lanes
from hexlos.kernel.upward import UpwardBuffer, keep_block
from hexlos.matrix.tiling import PLACES, SIDE, Tiling, Words

_ROW_OF_OBSERVERS, _COLUMN_OF_OBSERVERS = np.uint64(0xFF), np.uint64(0x0101010101010101)
_load_row, _load_two_rows = loader(SIDE), loader(2 * SIDE)
_full_row, _full_two_rows, _full_wipe = filler(SIDE), filler(2 * SIDE), filler(2 * SIDE + 1)


class Sightings(NamedTuple):
    seen: Words
    """(target layer, the tile's address plus an offset), flat: who sees the hex that far off."""
    touched: NDArray[np.uint8]
    """(tile row, tile column): whether anything may have been seen there."""
    words: Words
    """Room for two blocks."""


def make_sightings(planes: Planes) -> Sightings:
    tiling = Tiling(planes.rows, planes.cols)
    return Sightings(
        np.zeros(planes.layers * planes.size, np.uint64),
        np.zeros((tiling.down, tiling.across), np.uint8),
        aligned(2 * PLACES, np.dtype(np.uint64)),
    )


@inlined
def tile_number(planes: Planes, found: Sightings, tile_row: int, tile_col: int) -> int:
    down, across = found.touched.shape
    return tile_col * down + tile_row if planes.mirrored else tile_row * across + tile_col  # type: ignore[no-any-return]


@inlined
def touch(found: Sightings, top: int, bottom: int, left: int, right: int) -> None:
    """Marks the tiles that hold these rows and columns."""
    down, across = found.touched.shape
    for row in range(max(top, 0) // SIDE, min(bottom // SIDE + 1, down)):
        for col in range(max(left, 0) // SIDE, min(right // SIDE + 1, across)):
            found.touched[uintp(row), uintp(col)] = 1


@inlined
def _gather_block(planes: Planes, found: Sightings, address: int) -> None:
    """Turns masks by offset into the block of the target tile at `address`, in `found.words`.

    Observer (y, x) finds its bit for a target in the mask that lies (y, x) before that target.
    Taking the rows first and the columns second does this a vector at a time.
    """
    words, row = found.words, 0
    while row < SIDE:
        wide, start = _full_two_rows(words, 0), address + row_start(planes, row) - SIDE
        for y in range(SIDE):
            masks = _load_two_rows(found.seen, start - row_start(planes, y))
            wide = wide | (masks & (_ROW_OF_OBSERVERS << np.uint64(SIDE * y)))
        store(words, 2 * SIDE * row, wide)
        row = rolled(row + 1)
    row = 0
    while row < SIDE:
        line = _full_row(words, 0)
        for x in range(SIDE):
            masks = _load_row(words, 2 * SIDE * row + SIDE - x)
            line = line | (masks & (_COLUMN_OF_OBSERVERS << np.uint64(x)))
        store(words, SIDE * row, line)
        row = rolled(row + 1)


@inlined
def _mirrored(block: Lanes) -> Lanes:
    """Swaps rows and columns within both tiles."""
    for shift, mask in ((7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0xF0F0F0F0)):
        moved = (block ^ (block >> shift)) & mask
        block = block ^ moved ^ (moved << shift)
    return transpose_lanes(block)


@not_inlined
def collect_blocks(
    planes: Planes,
    found: Sightings,
    out: UpwardBuffer,
    observer: int,
    row: int,
    col: int,
    wanted: NDArray[np.bool_],
) -> None:
    """Keeps the blocks of the touched tiles, and wipes `found` for the next tier.

    `wanted` is by tile, or empty for all.
    """
    rows, cols = tiles_in_reach(planes, row, planes.rows), tiles_in_reach(planes, col, planes.cols)
    for row in rows:
        for col in cols:
            target = tile_number(planes, found, row, col)
            if found.touched[row, col] and (len(wanted) == 0 or wanted[target]):
                address = address_at(planes, row * SIDE, col * SIDE)
                for layer in range(planes.layers):
                    _gather_block(planes, found, layer * planes.size + address)
                    block = load(found.words, 0)
                    if planes.mirrored:
                        block = _mirrored(block)
                    keep_block(out, observer, target * planes.layers + layer, block)
    for row in rows:
        for col in cols:
            for layer in range(planes.layers * found.touched[row, col]):
                line = (row - 1) * SIDE + 1
                while line < (row + 1) * SIDE:
                    left = layer * planes.size + address_at(planes, line, (col - 1) * SIDE)
                    store(found.seen, left, _full_wipe(found.seen, 0))
                    line = rolled(line + 1)
            found.touched[row, col] = 0
