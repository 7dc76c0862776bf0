"""Lookups for your own Numba code.

@numba.njit
def threats(compiled, hex_id, enemies):
    return sum([hexlos.jit.sees(compiled, hex_id, enemy) for enemy in enemies])

threats(los.compiled, 17, enemies)
"""

import numba
from numba import int64, uint64

from hexlos.errors import FileError, UnknownHex
from hexlos.kernel.simd import count_bits
from hexlos.matrix.interface import ALL_BLOCKED, Compiled
from hexlos.matrix.tiling import PLACES
from hexlos.matrix.unpacking import MASKS

__all__ = ["sees"]

_compile = numba.njit(nogil=True, forceinline=True, _nrt=False)


@_compile  # type: ignore[untyped-decorator]
def sees(compiled: Compiled, a: int, b: int) -> bool:
    """Whether the hexes with ids `a` and `b` see each other. A bad id raises UnknownHex."""
    codes = compiled.codes
    # Unsigned, a negative number is too large, so one comparison checks both ends of a range.
    # The `| 0` keeps a float from compiling.
    if uint64(a | 0) >= uint64(len(codes)) or uint64(b | 0) >= uint64(len(codes)):
        raise UnknownHex("an id is negative, or too large for this map")
    first, second = codes[uint64(a)], codes[uint64(b)]
    if first | second < 0:
        raise UnknownHex("an id names a hole in the map")
    return bool(_stored_bit(compiled, first, second))


@_compile  # type: ignore[untyped-decorator]
def _stored_bit(compiled: Compiled, first: int, second: int) -> bool:
    if compiled.packed:
        first, second = min(first, second), max(first, second)
    tier, other, words = first >> 6, second >> 6, compiled.words
    if len(compiled.spread):
        block = compiled.spread[uint64(tier * len(compiled.rectangles) + other)]
    else:
        block = _find_block(compiled, uint64(tier), uint64(other))
    if not compiled.packed:
        return bool(words[uint64(block + (first & 63))] >> uint64(second & 63) & uint64(1))
    # With a place's own bit at the top, the sign says if it is marked, and the rest give its rank.
    cols = words[uint64(block + 1)]
    up_to_row, up_to_col = words[uint64(block)] << uint64(~first & 63), cols << uint64(~second & 63)
    if int64(up_to_row & up_to_col) >= 0:
        return False
    bit = (_count(up_to_row) - 1) * _count(cols) + _count(up_to_col) - 1
    return bool(words[uint64(block + MASKS + (bit >> 6))] >> uint64(bit & 63) & uint64(1))


@_compile  # type: ignore[untyped-decorator]
def _find_block(compiled: Compiled, tier: int, other: int) -> int:
    """The block of two tiers, checked to lie within the words."""
    table, words, entries = compiled.rectangles, compiled.words, compiled.entries
    start, height, width = table[tier, 0], table[tier, 3], table[tier, 4]
    down, across = table[other, 5] - table[tier, 1], table[other, 6] - table[tier, 2]
    if uint64(down) >= uint64(height) or uint64(across) >= uint64(width):
        return ALL_BLOCKED
    slot = (down * width + across) * compiled.layers + table[other, 7]
    if not compiled.packed:
        block = PLACES * int64(entries[uint64(start + slot)])
        if block < len(words):
            return int(block)
    else:
        marks = words[uint64(start + (slot >> 5))]
        up_to_slot = marks << uint64(63 - (slot & 31))
        if int64(up_to_slot) >= 0:
            return ALL_BLOCKED
        entry = 2 * start + int64(marks >> uint64(32)) + _count(up_to_slot) - 1
        if entry < len(entries):
            block = start - entries[uint64(entry)] if entries[uint64(entry)] else MASKS
            if 0 <= block < len(words) - 1:
                bits = _count(words[uint64(block)]) * _count(words[uint64(block + 1)])
                if (block + MASKS) * PLACES + bits <= len(words) * PLACES:
                    return int(block)
    raise FileError("the file is damaged: its index names a block that it does not have")


@_compile  # type: ignore[untyped-decorator]
def _count(word: int) -> int:
    return int(int64(count_bits(word)))
