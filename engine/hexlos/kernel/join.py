"""Joins upward blocks with their mirrors, into finished rows of the matrix."""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel, step
from hexlos.kernel.simd import (
    Lanes,
    Word,
    any_lane,
    bits,
    count_bits,
    load,
    store,
    total,
    transpose_bits,
)
from hexlos.kernel.upward import NUMBER, OBSERVER, TARGET, WHOLLY_SEEN, Upward, whole_block
from hexlos.matrix.plain import ALL_BLOCKED, ALL_CLEAR
from hexlos.matrix.tiling import PLACES, Words

FIRST_OWN_BLOCK = ALL_CLEAR + 1
NOTHING_SEEN = -2


class Tiles(NamedTuple):
    """What joining needs to know of the map."""

    present: Words
    across: int
    ends: NDArray[np.int16]
    """(tile, place), where the two directions between level ends can differ; else empty."""


class Rows(NamedTuple):
    """Finished rows of the matrix, for tiles from `first` on, with blocks numbered from 2."""

    first: int
    rectangles: NDArray[np.int64]
    """(row, 4): top, left, height and width."""
    index: NDArray[np.uint32]  # type: ignore[assignment]
    blocks: Words
    exposure: Words
    """(row, place). Each hex has counted itself."""


class OldRows(NamedTuple):
    """The same rows before an edit. All empty for a fresh build."""

    numbers: NDArray[np.uint32]
    """(row, column): the block."""
    blocks: Words
    present: Words
    affected: NDArray[np.bool_]
    """(row, tile): whether the pair has been swept again."""


@step
def _upward_block(upward: Upward, number: int, targets: Word, observers: Word) -> Lanes:
    if number >= 0:
        return load(upward.blocks, number * PLACES)
    return whole_block(targets, observers if number == WHOLLY_SEEN else np.uint64(0))


@step
def _old_block(old: OldRows, number: int, tile: int, other: int) -> Lanes:
    if number == ALL_CLEAR:
        return whole_block(old.present[tile], old.present[other])
    return load(old.blocks, number * PLACES)


@step
def _level_ends(tiles: Tiles, tile: int, other: int, words: Words) -> Lanes:
    others = load(tiles.ends, other * PLACES)
    for place in range(PLACES):
        words[place] = bits(others == tiles.ends[tile, place])
    return load(words, 0)


@step
def _index_row(
    rows: Rows, row: int, numbers: NDArray[np.int32], span: range, across: int, at: int
) -> int:
    """Enters the bounding rectangle of a row's blocks in the index, from `at`. Gives the end."""
    top, bottom, left, right = span.stop, -1, across, -1
    for tile_row in range(span.start // across, span.stop // across):
        for tile_col in range(across):
            if numbers[uintp(row), uintp(tile_row * across + tile_col - span.start)] != ALL_BLOCKED:
                top, bottom = min(top, tile_row), tile_row
                left, right = min(left, tile_col), max(right, tile_col)
    if bottom >= 0:
        rows.rectangles[row, 0], rows.rectangles[row, 1] = top, left
        rows.rectangles[row, 2], rows.rectangles[row, 3] = bottom + 1 - top, right + 1 - left
    for tile_row in range(top, bottom + 1):
        for tile_col in range(left, right + 1):
            column = tile_row * across + tile_col - span.start
            rows.index[uintp(at)] = numbers[uintp(row), uintp(column)]
            at += 1
    return at


@kernel
def join_rows(
    tiles: Tiles,
    looking: Upward,
    looked_at: Upward,
    old: OldRows,
    rows: Rows,
    first_column: int,
    numbers: tuple[NDArray[np.int32], NDArray[np.int32]],
    words: Words,
) -> tuple[int, int, int, int]:
    """Fills `rows`. Gives the counts of index entries, blocks, and bits that were set and cleared.

    In `looking` the rows' tiles are the observers, and in `looked_at` the targets. The rows'
    blocks lie in whole rows of tiles from `first_column` on; `numbers` is two tables of
    (row, column) that hold NOTHING_SEEN.
    """
    outward, inward = numbers
    for pair in range(len(looking.pairs)):
        row, column = (
            looking.pairs[pair, OBSERVER] - rows.first,
            looking.pairs[pair, TARGET] - first_column,
        )
        outward[row, column] = looking.pairs[pair, NUMBER]
    for pair in range(len(looked_at.pairs)):
        row, column = (
            looked_at.pairs[pair, TARGET] - rows.first,
            looked_at.pairs[pair, OBSERVER] - first_column,
        )
        inward[row, column] = looked_at.pairs[pair, NUMBER]

    entries = blocks = opened = closed = 0
    updating, span = len(old.numbers) > 0, range(first_column, first_column + outward.shape[1])
    for row in range(len(outward)):
        tile = rows.first + row
        here, seen_whole = tiles.present[tile], np.uint64(0)
        for other in span:
            column = uintp(other - first_column)
            out, back = outward[uintp(row), column], inward[uintp(row), column]
            before = old.numbers[uintp(row), column] if updating else ALL_BLOCKED
            outward[uintp(row), column] = ALL_BLOCKED  # from here on, the finished block's number
            if out == NOTHING_SEEN and back == NOTHING_SEEN and before == ALL_BLOCKED:
                continue
            there = tiles.present[uintp(other)]
            if updating and not old.affected[uintp(row), uintp(other)]:
                block = _old_block(old, before, tile, other)
            else:
                block = _upward_block(looked_at, back, here, there)
                looks = whole_block(here, there if out == WHOLLY_SEEN else np.uint64(0))
                if out >= 0:
                    looks = transpose_bits(load(looking.blocks, out * PLACES))
                one_way = block ^ looks
                block = block | looks
                if len(tiles.ends):  # between level ends, a line must be clear from both
                    block = block ^ (one_way & _level_ends(tiles, tile, other, words))
                if updating:
                    changed = block ^ _old_block(old, before, tile, other)
                    opened += int(np.int64(total(count_bits(changed & block))))
                    closed += int(np.int64(total(count_bits(changed & (block ^ -1)))))
            if not any_lane(block ^ whole_block(here, there)):
                outward[uintp(row), column] = ALL_CLEAR if here and there else ALL_BLOCKED
                seen_whole += count_bits(there)
            elif any_lane(block):
                outward[uintp(row), column] = FIRST_OWN_BLOCK + blocks
                store(rows.blocks, blocks * PLACES, block)
                blocks += 1
                store(
                    rows.exposure,
                    row * PLACES,
                    load(rows.exposure, row * PLACES) + count_bits(block),
                )
        exposure = load(rows.exposure, row * PLACES) + whole_block(here, seen_whole)
        store(rows.exposure, row * PLACES, exposure)
        entries = _index_row(rows, row, outward, span, tiles.across, entries)
    return entries, blocks, opened, closed
