"""From tiles of observers to their upward blocks, for lines between hex centres."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel, routine, step
from hexlos.kernel.simd import bits, filler, load, loader, store
from hexlos.kernel.sweep.close_range import CloseRange, decide_close_range
from hexlos.kernel.sweep.field import HOLE, Field, plane_at, row_start, tiles_in_reach
from hexlos.kernel.sweep.horizon import Horizon
from hexlos.kernel.sweep.keys import Keys
from hexlos.kernel.sweep.patch import Patch
from hexlos.kernel.sweep.quadtree import DIRECTION_BINS, sweep_hexsides, sweep_sextant
from hexlos.kernel.sweep.sextant import Sextant, Sightings, make_sextant, touch
from hexlos.kernel.sweep.thinning import Extras, Memo, thin_out
from hexlos.kernel.upward import UpwardBuffer, keep_block
from hexlos.matrix.tiling import PLACES, SIDE, Words

_ROW_OF_OBSERVERS, _COLUMN_OF_OBSERVERS = np.uint64(0xFF), np.uint64(0x0101010101010101)
_load_row, _load_two_rows = loader(SIDE), loader(2 * SIDE)
_full_row, _full_two_rows, _full_wipe = filler(SIDE), filler(2 * SIDE), filler(2 * SIDE + 1)


class Scratch(NamedTuple):
    """One thread's working memory."""

    horizon: Horizon
    patch: Patch
    memo: Memo
    found: Sightings
    stack: NDArray[np.int64]
    bins: NDArray[np.int32]
    words: Words
    """Three blocks."""


@step
def _tile_number(field: Field, found: Sightings, row: int, col: int) -> int:
    down, across = found.touched.shape
    return col * down + row if field.mirrored else row * across + col  # type: ignore[no-any-return]


@routine
def _count_wanted_bins(
    field: Field, scratch: Scratch, sextant: Sextant, wanted: NDArray[np.bool_], first: int
) -> None:
    """Finds the directions in which the wanted tiles lie, as `sweep_sextant` takes them."""
    bins, (down, across) = scratch.bins, scratch.found.touched.shape
    for number in range(len(bins)):
        bins[number] = 0
    for row in tiles_in_reach(field, sextant.row // SIDE, down):
        for col in tiles_in_reach(field, sextant.col // SIDE, across):
            if not wanted[first + _tile_number(field, scratch.found, row, col)]:
                continue
            low, high, most_u, most_v = 1.0, 0.0, -1, -1
            for corner in range(4):  # of the box of offsets between the two tiles
                x = 2 * (col * SIDE - sextant.col) + (2 * SIDE - 1) * (2 * (corner & 1) - 1)
                y = row * SIDE - sextant.row + (SIDE - 1) * ((corner & 2) - 1)
                u, v = x * sextant.vy - y * sextant.vx, y * sextant.ux - x * sextant.uy
                most_u, most_v = max(most_u, u), max(most_v, v)
                low = min(low, v / (u + v) if u + v > 0 else 0.0)
                high = max(high, v / (u + v) if u + v > 0 else 1.0)
            if most_u >= 0 and most_v >= 0:
                last = int(min(high, 1.0) * DIRECTION_BINS)
                for number in range(int(max(low, 0.0) * DIRECTION_BINS), last + 1):
                    bins[number + 1] = 1
    for number in range(1, len(bins)):
        bins[number] += bins[number - 1]


@step
def _mirror_block(words: Words) -> None:
    """Swaps rows and columns within both tiles of the block at the start of `words`."""
    block = load(words, 0)
    for shift, mask in (
        (7, 0x00AA00AA00AA00AA),
        (14, 0x0000CCCC0000CCCC),
        (28, 0x00000000F0F0F0F0),
    ):
        moved = (block ^ (block >> shift)) & mask
        block = block ^ moved ^ (moved << shift)
    store(words, PLACES, block)
    for row in range(SIDE):
        for col in range(SIDE):
            words[row * SIDE + col] = words[PLACES + col * SIDE + row]


@step
def _gather_block(field: Field, seen: Words, address: int, words: Words) -> None:
    """Turns masks by offset into the block of the target tile at `address`.

    Observer (y, x) finds its bit for a target in the mask that lies (y, x) before that target.
    Taking the rows first and the columns second does this a vector at a time.
    """
    for row in range(SIDE):
        wide = _full_two_rows(seen, 0)
        for y in range(SIDE):
            masks = _load_two_rows(
                seen, address + row_start(field, row) - row_start(field, y) - SIDE
            )
            wide = wide | (masks & (_ROW_OF_OBSERVERS << np.uint64(SIDE * y)))
        store(words, PLACES + 2 * SIDE * row, wide)
    for row in range(SIDE):
        line = _full_row(seen, 0)
        for x in range(SIDE):
            masks = _load_row(words, PLACES + 2 * SIDE * row + SIDE - x)
            line = line | (masks & (_COLUMN_OF_OBSERVERS << np.uint64(x)))
        store(words, SIDE * row, line)


@routine
def _collect_blocks(
    field: Field,
    scratch: Scratch,
    out: UpwardBuffer,
    place: tuple[int, int],
    layer: int,
    wanted: NDArray[np.bool_],
    first: int,
) -> None:
    """Keeps the blocks of the tiles that the sweep touched, and wipes what it wrote."""
    found, (down, across) = scratch.found, scratch.found.touched.shape
    observer = _tile_number(field, found, place[0], place[1]) * field.layers + layer
    rows, cols = tiles_in_reach(field, place[0], down), tiles_in_reach(field, place[1], across)
    for row in rows:
        for col in cols:
            target = _tile_number(field, found, row, col)
            if found.touched[row, col] and (len(wanted) == 0 or wanted[first + target]):
                address = field.origin + row_start(field, row * SIDE) + col * SIDE
                for plane in range(field.layers):
                    _gather_block(field, found.seen, plane * field.size + address, scratch.words)
                    if field.mirrored:
                        _mirror_block(scratch.words)
                    keep_block(out, observer, target * field.layers + plane, load(scratch.words, 0))
    for row in rows:
        for col in cols:
            for plane in range(field.layers * found.touched[row, col]):
                left = plane * field.size + field.origin + (col - 1) * SIDE
                for line in range((row - 1) * SIDE + 1, (row + 1) * SIDE):
                    store(found.seen, left + row_start(field, line), _full_wipe(found.seen, 0))
            found.touched[row, col] = 0


@kernel
def sweep_tiles(
    field: Field,
    keys: Keys,
    close: CloseRange,
    extras: Extras | None,
    scratch: Scratch,
    out: UpwardBuffer,
    tiers: NDArray[np.int64],
    wanted: NDArray[np.bool_],
) -> bool:
    """Adds the upward blocks of `tiers` to `out`. False if the horizon needs more room.

    `wanted` is empty, or (one of `tiers`, any tile), flat: the pairs to work out.
    """
    found, (down, across) = scratch.found, scratch.found.touched.shape
    for number in range(len(scratch.bins)):
        scratch.bins[number] = number
    for position in range(len(tiers)):
        (tile, layer), first = divmod(tiers[position], field.layers), position * down * across
        if out.stop[0] or not out.present[tiers[position]]:
            continue
        place = (tile % down, tile // down) if field.mirrored else (tile // across, tile % across)
        row, col = place[0] * SIDE, place[1] * SIDE
        address = field.origin + row_start(field, row) + col
        for plane in range(field.layers):
            found.seen[plane * field.size + address] = bits(plane_at(field, 0, address) > HOLE)
        touch(found, row, row, col, col)
        for number in range(6):
            sextant = make_sextant(field, row, col, address, layer, number)
            if len(wanted):
                _count_wanted_bins(field, scratch, sextant, wanted, first)
            if not scratch.bins[-1]:
                continue
            if not sweep_sextant(
                field,
                keys,
                scratch.horizon,
                scratch.patch,
                found,
                sextant,
                scratch.bins,
                scratch.stack,
            ):
                return False
            sweep_hexsides(field, keys, found, sextant)
        if len(close.lines):
            decide_close_range(field, close, found, row, col, address, layer)
        if extras is not None:  # Numba compiles this only for a map that needs it
            thin_out(field, keys, extras, scratch.memo, found, row, col, layer)
        _collect_blocks(field, scratch, out, place, layer, wanted, first)
    return True
