"""Reads packed blocks, many at once, with NumPy alone.

A packed block is a mask of the rows that have any bit set, a mask of such columns, and then the
bits of just those rows and columns, row by row. A bit's place is found by rank: the count of set
bits below its own in each mask.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.matrix.tiling import PLACES, Mask, Words

MASKS = 2
"""The words of a block before its bits."""
_DOUBLINGS = (1, 2, 4, 8, 16, 32)


def block_words(words: Words, blocks: Ints) -> Ints:
    """How many words each block takes."""
    bits: Ints = _count(words.take(blocks)) * _count(words.take(blocks + 1))
    return MASKS + (bits + PLACES - 1) // PLACES


def read_bits(words: Words, blocks: Ints, rows: NDArray[np.int32], cols: NDArray[np.int32]) -> Mask:
    """One bit of each block. Only the low six bits of `rows` and `cols` count."""
    col_mask = words.take(blocks + 1)
    # With a place's own bit at the top, the sign says if it is marked, and the rest give its rank.
    up_to_row = words.take(blocks) << (~rows & 63).astype(np.uint8)
    up_to_col = col_mask << (~cols & 63).astype(np.uint8)
    marked = (up_to_row & up_to_col).view(np.int64) < 0
    bit = ((_count(up_to_row) - 1) * _count(col_mask) + _count(up_to_col) - 1) * marked
    return _bits_at(words, ((blocks + MASKS) * PLACES + bit) * marked).view(np.bool_) & marked


def read_lines(words: Words, blocks: Ints, transposed: Mask, place: int) -> Words:
    """Row `place` of each block, or that column of one that is `transposed`."""
    lines = np.zeros(len(blocks), np.uint64)
    up_to_place = words.take(blocks + transposed) << (63 - place)
    marked = np.flatnonzero(up_to_place.view(np.int64) < 0)
    blocks, transposed = blocks[marked], transposed[marked]
    along, width = words.take(blocks + ~transposed), _count(words.take(blocks + 1))
    stride, length = np.where(transposed, width, 1), _count(along)
    first = (blocks + MASKS) * PLACES + (_count(up_to_place[marked]) - 1) * (width + 1 - stride)
    places = _flags(along)
    bits = _bits_at(words, first.repeat(length) + counting(length) * stride.repeat(length))
    places[np.flatnonzero(places)] = bits.view(np.bool_)
    lines[marked] = np.packbits(places, bitorder="little").view(np.uint64)
    return lines


def unpack(words: Words, blocks: Ints) -> Words:
    """(row, block): the blocks in full."""
    row_mask, col_mask = words.take(blocks), words.take(blocks + 1)
    marked = np.flatnonzero(_flags(row_mask))
    block, heights = marked >> 6, _count(row_mask)
    bit = ((blocks + MASKS) * PLACES).take(block) + counting(heights) * _count(col_mask).take(block)
    word, shift = bit >> 6, (bit & 63).view(np.uint64)
    rows = words.take(word) >> shift | words.take(word + 1, mode="clip") << (64 - shift)
    full = np.zeros((PLACES, len(blocks)), np.uint64)
    full.reshape(-1)[(marked & 63) * len(blocks) + block] = _deposit(rows, col_mask, heights)
    return full


def transpose(full: Words) -> None:
    """Swaps the rows and columns of each block of (row, block), by quarters of quarters."""
    for size in _DOUBLINGS:
        halves = full.reshape(PLACES // size // 2, 2, size, full.shape[1])
        moved = (halves[:, 0] >> size ^ halves[:, 1]) & (2**64 - 1) // (2**size + 1)
        halves[:, 0] ^= moved << size
        halves[:, 1] ^= moved


def counting(lengths: NDArray[Any]) -> Ints:
    """0 up to the first length, then 0 up to the second, and so on."""
    ends: Ints = lengths.cumsum(dtype=np.int64)
    starts: Ints = (ends - lengths).repeat(lengths)
    return np.arange(len(starts)) - starts


def _deposit(values: Words, masks: Words, repeats: Ints) -> Words:
    """Each value's low bits, moved up to the set bits of its mask, which serves `repeats` values.

    This is the parallel-suffix "expand" of Warren's Hacker's Delight.
    """
    moving: list[Any] = []
    mask: Any = masks
    zeros_below = ~mask << 1
    for size in _DOUBLINGS:
        odd = zeros_below.copy()
        for shift in _DOUBLINGS:
            odd ^= odd << shift
        moving.append(odd & mask)
        mask, zeros_below = mask ^ moving[-1] | moving[-1] >> size, zeros_below & ~odd
    for size, moves in zip(_DOUBLINGS[::-1], moving[::-1], strict=True):
        values ^= (values << size ^ values) & moves.repeat(repeats)
    return values & masks.repeat(repeats)


def _count(masks: NDArray[Any]) -> Ints:
    counts: Ints = np.bitwise_count(masks).astype(np.int64)
    return counts


def _flags(masks: Words) -> Mask:
    return np.unpackbits(masks.view(np.uint8), bitorder="little").view(np.bool_)


def _bits_at(words: Words, bits: Ints) -> NDArray[Any]:
    return np.asarray(words.view(np.uint8).take(bits >> 3) >> (bits.astype(np.uint8) & 7) & 1)
