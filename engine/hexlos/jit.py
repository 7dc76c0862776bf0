"""Lookups for your own Numba code.

@numba.njit
def threats(compiled, hex_id, enemies):
    return sum([hexlos.jit.sees(compiled, hex_id, enemy) for enemy in enemies])

threats(los.compiled, 17, enemies)
"""

import numba
from numba import uint64

from hexlos.errors import FileError, UnknownHex
from hexlos.matrix.plain import Compiled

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
    tile, other = first >> 6, second >> 6
    if len(compiled.block_starts):
        start = compiled.block_starts[uint64(tile * len(compiled.tiles) + other)]
    else:
        start = 64 * _block_number(compiled, uint64(tile), uint64(other))
        if start >= len(compiled.words):
            raise FileError("the file is damaged: its index names a block that it does not have")
    return bool(compiled.words[uint64(start + (first & 63))] >> uint64(second & 63) & uint64(1))


@_compile  # type: ignore[untyped-decorator]
def _block_number(compiled: Compiled, tile: int, other: int) -> int:
    tiles = compiled.tiles
    start, height, width = tiles[tile, 0], tiles[tile, 3], tiles[tile, 4]
    down, across = tiles[other, 5] - tiles[tile, 1], tiles[other, 6] - tiles[tile, 2]
    inside = (uint64(down) < uint64(height)) & (uint64(across) < uint64(width))
    return int(compiled.entries[uint64((start + down * width + across) * inside)] * inside)
