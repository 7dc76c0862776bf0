"""Packs and unpacks blocks. `matrix/unpacking.py` describes the packed form.

A block is worked on in `block`, an array of 64 words: a word for each column, and a bit for each
row. Dropping empty words is easy and dropping empty bits is not, so the block is transposed
between the two steps. That needs no instruction that some CPUs lack.
"""

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel, routine
from hexlos.kernel.simd import (
    any_lane,
    bits,
    count_bits,
    full,
    load,
    lowest_bit,
    prefetch,
    signed,
    store,
    transpose_bits,
)
from hexlos.kernel.upward import NUMBER, WHOLLY_SEEN
from hexlos.matrix.tiling import PLACES, Words
from hexlos.matrix.unpacking import MASKS

MOST_WORDS = MASKS + PLACES + 1
"""The room that packing one block may need."""


@routine
def transpose(block: Words) -> None:
    store(block, 0, transpose_bits(load(block, 0)))


@routine
def pack_block(source: Words, start: int, block: Words, packed: Words, at: int) -> int:
    """Packs the block at `source[start]` to `packed[at]`, and gives its end. `block` is spoilt."""
    words = load(source, start)
    rows, cols = any_lane(words), bits(words != 0)
    packed[uintp(at)], packed[uintp(at + 1)] = rows, cols
    store(block, 0, full(block, 0))
    width = 0
    while cols:
        block[uintp(width)] = source[uintp(start + lowest_bit(cols))]
        width, cols = width + 1, cols & (cols - uint64(1))
    transpose(block)
    at, word, filled = at + MASKS, uint64(0), 0
    while rows:
        row, rows = block[uintp(lowest_bit(rows))], rows & (rows - uint64(1))
        packed[uintp(at)] = word = word | row << uint64(filled)
        spilt = row >> uint64(1) >> uint64(63 - filled)
        filled += width
        word, at, filled = spilt if filled >= PLACES else word, at + (filled >> 6), filled & 63
    packed[uintp(at)] = word
    return at + (filled > 0)


@routine
def unpack_block(packed: Words, at: int, block: Words, target: Words) -> None:
    """Unpacks the block at `packed[at]` to `target`. `block` is spoilt."""
    rows, cols = packed[uintp(at)], packed[uintp(at + 1)]
    bit, width, last = (at + MASKS) * PLACES, signed(count_bits(cols)), len(packed) - 1
    store(block, 0, full(block, 0))
    while rows:
        # Bits past the row's end come along, but they fall in columns that are never read.
        low, high = packed[uintp(min(bit >> 6, last))], packed[uintp(min((bit >> 6) + 1, last))]
        row = low >> uint64(bit & 63) | high << uint64(1) << uint64(~bit & 63)
        block[uintp(lowest_bit(rows))] = row
        bit, rows = bit + width, rows & (rows - uint64(1))
    transpose(block)
    store(target, 0, full(target, 0))
    for column in range(width):
        target[uintp(lowest_bit(cols))], cols = block[uintp(column)], cols & (cols - uint64(1))


@kernel
def pack_blocks(pairs: NDArray[np.int32], blocks: Words, block: Words, packed: Words) -> int:
    """Packs the pairs' blocks in turn, and gives their end. Each NUMBER becomes a size in words."""
    at = 0
    for pair in range(len(pairs)):
        start, number = at, pairs[pair, NUMBER]
        for line in range(0, PLACES, 8):
            prefetch(blocks, pairs[min(pair + 2, len(pairs) - 1), NUMBER] * PLACES + line)
        if number != WHOLLY_SEEN:
            at = pack_block(blocks, number * PLACES, block, packed, at)
        pairs[pair, NUMBER] = at - start
    return at
