"""Reads the matrix of format version 1, by laying it out afresh as today's.

It has one layer, and a block of 64 plain words for each ordered pair of tiles. With two full masks
in front, such a block is a packed one.
"""

import numpy as np
from numpy.typing import NDArray

from hexlos.matrix import Matrix, Tiling, Words
from hexlos.matrix.packed import GROUP_SLOTS
from hexlos.matrix.tiling import PLACES
from hexlos.matrix.unpacking import MASKS

_ALL_CLEAR = 1
"""The number of the block with every bit set. Block 0 has none, and the rest are mixed."""


def repacked(
    tiling: Tiling, tiles: NDArray[np.void], index: NDArray[np.uint32], plain: Words
) -> tuple[NDArray[np.void], Words]:
    """The tier records and the words. Raises ValueError or IndexError if these make no sense."""
    blocks, slots = plain.reshape(-1, PLACES), tiles["height"].astype(np.int64) * tiles["width"]
    if slots.sum() > len(index):
        raise ValueError("the tiles' entries overlap")
    if blocks[0].any() or (~blocks[_ALL_CLEAR]).any():
        raise ValueError("the two shared blocks are wrong")
    # Room for both triangles, of which one is kept. Only that part takes real memory.
    end, tiers = len(Matrix.SHARED), tiles.copy()
    words = np.empty(end + len(blocks) * (MASKS + PLACES) + len(index) + 2 * len(tiles), np.uint64)
    words[:end] = Matrix.SHARED
    for tile, (start, top, left, height, width, _) in enumerate(tiles.tolist()):
        others = (top + np.arange(height))[:, None] * tiling.across + left + np.arange(width)
        numbers = index[start : start + height * width].reshape(height, width) * (others >= tile)
        if numbers.max(initial=0) >= len(blocks):
            raise ValueError("its index names a block that it does not have")
        mixed = numbers[numbers > _ALL_CLEAR]
        own = words[end : end + len(mixed) * (MASKS + PLACES)].reshape(-1, MASKS + PLACES)
        own[:, :MASKS], own[:, MASKS:] = 2**64 - 1, blocks[mixed]
        tiers["start"][tile] = end = end + own.size
        row_index = _index(numbers.ravel())
        words[end : end + len(row_index)] = row_index
        end += len(row_index)
    return tiers, words[:end]


def _index(numbers: NDArray[np.uint32]) -> Words:
    """The groups and entries for these slots, whose mixed blocks lie just before."""
    seen = np.zeros(-(-len(numbers) // GROUP_SLOTS) * GROUP_SLOTS, np.bool_)
    seen[: len(numbers)] = numbers
    marks = np.packbits(seen, bitorder="little").view(np.uint32)
    counts = np.bitwise_count(marks).astype(np.int64)
    groups = np.stack([marks, 2 * len(marks) + counts.cumsum() - counts], axis=1)
    mixed = numbers[numbers > 0] > _ALL_CLEAR
    entries = mixed * mixed[::-1].cumsum()[::-1] * (MASKS + PLACES)
    padding = np.zeros(len(entries) % 2, np.int64)
    return np.concatenate([groups.ravel(), entries, padding]).astype(np.uint32).view(np.uint64)
