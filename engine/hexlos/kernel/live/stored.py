"""Reads one bit of a stored matrix, for users' own compiled code."""

from typing import NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined
from hexlos.kernel.simd import Word, count_bits, signed
from hexlos.matrix import Mask, Matrix, Words
from hexlos.matrix.packed import ALL_BLOCKED
from hexlos.matrix.tiling import PLACES, UNKNOWN
from hexlos.matrix.unpacking import MASKS


class StoredBits(NamedTuple):
    """A `Matrix`, in the form that compiled code reads."""

    heights: NDArray[np.int64]
    """The stored ones. With no matrix there are none, and `codes` only marks the holes."""
    codes: NDArray[np.int32]
    spread: NDArray[np.int32]
    """The spread index, flat. Empty on a large map, where `rectangles` lead into the file's."""
    rectangles: NDArray[np.int64]
    entries: NDArray[np.uint32]
    words: Words
    stamp: NDArray[np.uint32]
    """Its first item is `opened_with`, until the file is overwritten."""
    opened_with: int


def stored_bits(
    matrix: Matrix | None, heights: tuple[int, ...], present: Mask, stamp: NDArray[np.uint32] | None
) -> StoredBits:
    spread, rectangles = np.empty(0, np.int32), np.empty((0, 0), np.int64)
    if matrix is None:
        codes, words = present.astype(np.int32) - 1, np.frombuffer(b"", np.uint64)
    else:
        codes, words = matrix.codes, matrix.words
        rectangles = np.stack(matrix.rectangles, axis=1, dtype=np.int64)
        if matrix.is_small:
            spread = matrix.spread.reshape(-1)
    if stamp is None:
        stamp = np.frombuffer(bytes(4), np.uint32)
    entries = words.view(np.uint32)
    return StoredBits(
        np.array(heights, np.int64), codes, spread, rectangles, entries, words, stamp, stamp.item(0)
    )


@inlined
def layer_of(matrix: StoredBits, height: int) -> int:
    """Which of the stored heights this is, or -1."""
    for layer in range(len(matrix.heights)):
        if matrix.heights[layer] == height:
            return layer
    return -1


@inlined
def stored_bit(matrix: StoredBits, first: int, second: int) -> int:
    """For two hexes' codes with their layers added: 1 or 0; or UNKNOWN, if the file is damaged."""
    if matrix.stamp[0] != matrix.opened_with:
        return UNKNOWN
    first, second = min(first, second), max(first, second)
    tier, other, words = first >> 6, second >> 6, matrix.words
    if len(matrix.spread):
        block = matrix.spread[uint64(tier * len(matrix.rectangles) + other)]
    else:
        block = _find_block(matrix, uint64(tier), uint64(other))
        if block == UNKNOWN:
            return UNKNOWN
    # With a place's own bit at the top, the sign says if it is marked, and the rest give its rank.
    cols = words[uint64(block + 1)]
    up_to_row, up_to_col = words[uint64(block)] << uint64(~first & 63), cols << uint64(~second & 63)
    if signed(up_to_row & up_to_col) >= 0:
        return 0
    bit = (_count(up_to_row) - 1) * _count(cols) + _count(up_to_col) - 1
    return signed(words[uint64(block + MASKS + (bit >> 6))] >> uint64(bit & 63) & uint64(1))


@inlined
def _find_block(matrix: StoredBits, tier: int, other: int) -> int:
    """The block of two tiers, checked to lie within the words."""
    table, words, entries = matrix.rectangles, matrix.words, matrix.entries
    start, height, width = table[tier, 0], table[tier, 3], table[tier, 4]
    down, across = table[other, 5] - table[tier, 1], table[other, 6] - table[tier, 2]
    if uint64(down) >= uint64(height) or uint64(across) >= uint64(width):
        return ALL_BLOCKED
    slot = (down * width + across) * len(matrix.heights) + table[other, 7]
    marks = words[uint64(start + (slot >> 5))]
    up_to_slot = marks << uint64(63 - (slot & 31))
    if signed(up_to_slot) >= 0:
        return ALL_BLOCKED
    entry = 2 * start + signed(marks >> uint64(32)) + _count(up_to_slot) - 1
    if entry < len(entries):
        block = start - entries[uint64(entry)] if entries[uint64(entry)] else MASKS
        if 0 <= block < len(words) - 1:
            bits = _count(words[uint64(block)]) * _count(words[uint64(block + 1)])
            if (block + MASKS) * PLACES + bits <= len(words) * PLACES:
                return int(block)
    return UNKNOWN


@inlined
def _count(word: Word) -> int:
    return signed(count_bits(word))
