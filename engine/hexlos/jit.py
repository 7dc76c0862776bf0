"""Lookups for your own Numba code.

@numba.njit
def threats(compiled, hex_id, enemies):
    return sum([hexlos.jit.sees(compiled, hex_id, enemy) for enemy in enemies])

threats(los.compiled, 17, enemies)
"""

import numba
from numba import uint64

from hexlos.errors import FileError, UnknownHex
from hexlos.lookup.bits import Compiled

__all__ = ["sees"]


@numba.njit(nogil=True, forceinline=True, _nrt=False)  # type: ignore[untyped-decorator]
def sees(compiled: Compiled, a: int, b: int) -> bool:
    """Whether the hexes with ids `a` and `b` see each other. A bad id raises UnknownHex."""
    places, tiles = compiled.places, compiled.tiles
    # Unsigned, a negative number is too large, so one comparison checks both ends of a range.
    if uint64(a | 0) >= uint64(len(places)) or uint64(b | 0) >= uint64(len(places)):
        raise UnknownHex("an id is negative, or too large for this map")
    first, second = places[uint64(a)], places[uint64(b)]
    if first | second < 0:
        raise UnknownHex("an id names a hole in the map")
    tile = uint64((first >> 16) * compiled.across + (first >> 6 & 1023))
    down, across = (second >> 16) - tiles[tile, 1], (second >> 6 & 1023) - tiles[tile, 2]
    inside = (uint64(down) < uint64(tiles[tile, 3])) & (uint64(across) < uint64(tiles[tile, 4]))
    entry = (tiles[tile, 0] + down * tiles[tile, 4] + across) * inside
    word = uint64(compiled.entries[uint64(entry)] * inside * 64 + (first & 63))
    if word >= uint64(len(compiled.words)):
        raise FileError("the file is damaged: its index names a block that it does not have")
    return bool(compiled.words[word] >> uint64(second & 63) & uint64(1))
