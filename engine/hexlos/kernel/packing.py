"""Packs and unpacks blocks. `matrix/unpacking.py` describes the packed form.

Dropping empty words is easy and dropping empty bits is not, so a block is transposed between
losing its empty columns and losing its empty rows. That needs no instruction that some CPUs lack.

The work is done in `spare`, an array with room for three blocks of 64 words.
"""

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel, not_inlined
from hexlos.kernel.simd import (
    Word,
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
from hexlos.kernel.upward import NUMBER, OBSERVER, TARGET, WHOLLY_SEEN, whole_block
from hexlos.matrix.tiling import PLACES, Words
from hexlos.matrix.unpacking import MASKS

BY_COLUMN = 0
"""In `spare`: the block, with a word for each column and a bit for each row."""
BY_ROW = PLACES
"""A word for each row. Packing and unpacking leave it with bits for just the marked columns."""
_MARKED_COLUMNS = 2 * PLACES
SPARE_WORDS = 3 * PLACES

MOST_WORDS = MASKS + PLACES + 1
"""The room that packing one block may need."""


@not_inlined
def pack_block(spare: Words, packed: Words, at: int) -> int:
    """Packs the block BY_COLUMN to `packed[at]`, and gives its end."""
    block = load(spare, BY_COLUMN)
    rows, cols = any_lane(block), bits(block != 0)
    packed[uintp(at)], packed[uintp(at + 1)] = rows, cols
    store(spare, _MARKED_COLUMNS, full(spare, 0))
    width = 0
    while cols:
        spare[uintp(_MARKED_COLUMNS + width)] = spare[uintp(BY_COLUMN + lowest_bit(cols))]
        width, cols = width + 1, cols & (cols - uint64(1))
    store(spare, BY_ROW, transpose_bits(load(spare, _MARKED_COLUMNS)))
    at, word, filled = at + MASKS, uint64(0), 0
    while rows:
        row, rows = spare[uintp(BY_ROW + lowest_bit(rows))], rows & (rows - uint64(1))
        packed[uintp(at)] = word = word | row << uint64(filled)
        spilt = row >> uint64(1) >> uint64(63 - filled)
        filled += width
        word, at, filled = spilt if filled >= PLACES else word, at + (filled >> 6), filled & 63
    packed[uintp(at)] = word
    return at + (filled > 0)


@not_inlined
def unpack_block(packed: Words, at: int, row_hexes: Word, column_hexes: Word, spare: Words) -> None:
    """Unpacks the block at `packed[at]` to BY_COLUMN.

    With WHOLLY_SEEN for `at`, the block has all these hexes. Any other negative one is empty.
    """
    if at < 0:
        store(spare, BY_COLUMN, whole_block(column_hexes, row_hexes * uint64(at == WHOLLY_SEEN)))
        return
    rows, cols = packed[uintp(at)], packed[uintp(at + 1)]
    bit, width = (at + MASKS) * PLACES, signed(count_bits(cols))
    own_bits = ~uint64(0) >> uint64(-width & 63)
    store(spare, BY_ROW, full(spare, 0))
    while rows and width:  # a forged block may have rows and no columns
        first, last = packed[uintp(bit >> 6)], packed[uintp(bit + width - 1 >> 6)]
        row = first >> uint64(bit & 63) | last << uint64(1) << uint64(~bit & 63)
        spare[uintp(BY_ROW + lowest_bit(rows))] = row & own_bits
        bit, rows = bit + width, rows & (rows - uint64(1))
    store(spare, _MARKED_COLUMNS, transpose_bits(load(spare, BY_ROW)))
    store(spare, BY_COLUMN, full(spare, 0))
    column = _MARKED_COLUMNS
    while cols:
        spare[uintp(BY_COLUMN + lowest_bit(cols))] = spare[uintp(column)]
        column, cols = column + 1, cols & (cols - uint64(1))


@kernel
def merge_wholes(pairs: NDArray[np.int32], latest: NDArray[np.int64]) -> int:
    """Shortens a list of upward pairs in place, and gives its new length. Flat ground gains most.

    A NUMBER of -n then stands for n observers in a row that see their target whole. `latest` is
    by target, and starts as zeros.
    """
    count = 0
    for pair in range(len(pairs)):
        observer, target, number = pairs[pair, OBSERVER], pairs[pair, TARGET], pairs[pair, NUMBER]
        run = uintp(latest[uintp(target)])
        if (
            (number == WHOLLY_SEEN)
            & (pairs[run, NUMBER] < 0)
            & (pairs[run, TARGET] == target)
            & (pairs[run, OBSERVER] - pairs[run, NUMBER] == observer)
        ):
            pairs[run, NUMBER] -= 1
        else:
            kept = uintp(count)
            pairs[kept, OBSERVER], pairs[kept, TARGET] = observer, target
            pairs[kept, NUMBER], latest[uintp(target)] = number, count
            count += 1
    return count


@kernel
def pack_blocks(pairs: NDArray[np.int32], blocks: Words, spare: Words, packed: Words) -> int:
    """Packs the pairs' blocks in turn, and gives their end. A block's NUMBER becomes its size.

    A packed block's rows are the lesser tier's places, as in the matrix.
    """
    end = 0
    for pair in range(len(pairs)):
        if pairs[pair, NUMBER] < 0:
            continue
        coming = pairs[pair + 2 * (pair + 2 < len(pairs)), NUMBER] * PLACES
        for line in range(0, PLACES, 8):
            prefetch(blocks, coming + line)
        block = load(blocks, pairs[pair, NUMBER] * PLACES)
        if pairs[pair, OBSERVER] > pairs[pair, TARGET]:
            block = transpose_bits(block)
        store(spare, BY_COLUMN, block)
        pairs[pair, NUMBER] = pack_block(spare, packed, end) - end
        end += pairs[pair, NUMBER]
    return end
