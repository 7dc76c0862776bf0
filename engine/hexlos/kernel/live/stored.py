"""Reads one bit of a stored matrix, in either encoding."""

from numba import uint64

from hexlos.kernel.compiler import step
from hexlos.kernel.simd import Word, count_bits, signed
from hexlos.matrix.interface import ALL_BLOCKED, Compiled
from hexlos.matrix.tiling import PLACES
from hexlos.matrix.unpacking import MASKS

MISSING = -1
"""In place of a bit or a block: the index of a damaged file names a block that is not there."""


@step
def stored_bit(matrix: Compiled, first: int, second: int) -> int:
    """1, 0 or MISSING, for two hexes' codes with their layers added."""
    if matrix.packed:
        first, second = min(first, second), max(first, second)
    tier, other, words = first >> 6, second >> 6, matrix.words
    if len(matrix.spread):
        block = matrix.spread[uint64(tier * len(matrix.rectangles) + other)]
    else:
        block = _find_block(matrix, uint64(tier), uint64(other))
        if block == MISSING:
            return MISSING
    if not matrix.packed:
        return signed(words[uint64(block + (first & 63))] >> uint64(second & 63) & uint64(1))
    # With a place's own bit at the top, the sign says if it is marked, and the rest give its rank.
    cols = words[uint64(block + 1)]
    up_to_row, up_to_col = words[uint64(block)] << uint64(~first & 63), cols << uint64(~second & 63)
    if signed(up_to_row & up_to_col) >= 0:
        return 0
    bit = (_count(up_to_row) - 1) * _count(cols) + _count(up_to_col) - 1
    return signed(words[uint64(block + MASKS + (bit >> 6))] >> uint64(bit & 63) & uint64(1))


@step
def _find_block(matrix: Compiled, tier: int, other: int) -> int:
    """The block of two tiers, checked to lie within the words."""
    table, words, entries = matrix.rectangles, matrix.words, matrix.entries
    start, height, width = table[tier, 0], table[tier, 3], table[tier, 4]
    down, across = table[other, 5] - table[tier, 1], table[other, 6] - table[tier, 2]
    if uint64(down) >= uint64(height) or uint64(across) >= uint64(width):
        return ALL_BLOCKED
    slot = (down * width + across) * matrix.layers + table[other, 7]
    if not matrix.packed:
        block = PLACES * signed(entries[uint64(start + slot)])
        if block < len(words):
            return int(block)
    else:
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
    return MISSING


@step
def _count(word: Word) -> int:
    return signed(count_bits(word))
