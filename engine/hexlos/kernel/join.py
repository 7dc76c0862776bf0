"""Joins upward blocks with their mirrors, into finished rows of the matrix.

A row is what one tier stores: its blocks with itself and with greater tiers, then their index.
The kernels work on a band of rows, through tables of (row, column) that name each pair's block.
Rows and columns are both tiers, counted from the band's `first`.
"""

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel
from hexlos.kernel.packing import BY_COLUMN, BY_ROW, pack_block, unpack_block
from hexlos.kernel.simd import bits, convert, count_bits, load, signed, store, total, transpose_bits
from hexlos.kernel.upward import NUMBER, OBSERVER, TARGET, WHOLLY_SEEN
from hexlos.matrix.packed import GROUP_SLOTS
from hexlos.matrix.tiling import PLACES, Words
from hexlos.matrix.unpacking import MASKS

NOTHING_SEEN = -2
Table = NDArray[np.int32]
"""(row, column): a packed block's first word, or WHOLLY_SEEN or NOTHING_SEEN."""

EVERY_PLACE = PLACES
"""One more place in a tier's exposure, whose count belongs to every hex of the tier."""


@kernel
def place_halves(pairs: NDArray[np.int32], first: int, outward: Table, inward: Table) -> None:
    """Enters pairs, as `pack_blocks` leaves them, by whether the row's tier looks or is seen."""
    start, (rows, columns) = 0, outward.shape
    for pair in range(len(pairs)):
        observer, target = pairs[pair, OBSERVER] - first, pairs[pair, TARGET] - first
        size = pairs[pair, NUMBER]
        block, stop = WHOLLY_SEEN, observer - size
        if size > 0:
            block, stop, start = start, observer + 1, start + size
        while observer < stop:
            if (observer <= target) & (target < columns) & (observer < rows):
                outward[uintp(observer), uintp(target)] = block
            if (target <= observer) & (observer < columns) & (target < rows):
                inward[uintp(target), uintp(observer)] = block
            observer += 1


@kernel
def join_halves(
    first: int,
    outward: Table,
    inward: Table,
    packed: Words,
    end: int,
    present: Words,
    ends: NDArray[np.int16] | None,
    exposure: NDArray[np.uint32],
    spare: Words,
) -> None:
    """Makes `outward` name the finished blocks. Those that are new go in `packed`, from `end`.

    present   by tier
    ends      the height of each (tier, place), if a line between level ends must be clear from
              both. With None either direction will do, and the test is not compiled
    exposure  (tier, layer seen from, place), to add to. Each hex counts itself
    """
    _, layers, places = exposure.shape
    for row in range(len(outward)):
        for column in range(row, outward.shape[1]):
            at = uintp(row), uintp(column)
            out, back = outward[at], inward[at]
            if (out == NOTHING_SEEN) & (back == NOTHING_SEEN):
                continue
            tier, other = first + row, first + column
            own, far = present[uintp(tier)], present[uintp(other)]
            block = out if back == NOTHING_SEEN else back
            if (out == WHOLLY_SEEN) + (back == WHOLLY_SEEN) > (ends is not None):
                block = WHOLLY_SEEN
            else:
                unpack_block(packed, signed(block), own, far, spare)
                if (out != NOTHING_SEEN) & (back != NOTHING_SEEN) | (ends is not None):
                    one = load(spare, BY_COLUMN)
                    unpack_block(packed, out + back - block, own, far, spare)
                    two = load(spare, BY_COLUMN)
                    if row == column:  # both halves name the same upward block
                        two = transpose_bits(two)
                    joined = one | two
                    if ends is not None:
                        for place in range(PLACES):
                            spare[place] = bits(load(ends, tier * PLACES) == ends[other, place])
                        joined = joined ^ ((one ^ two) & load(spare, 0))
                    store(spare, BY_COLUMN, joined)
                    seen = total(count_bits(joined))
                    block = WHOLLY_SEEN if seen else NOTHING_SEEN
                    if (seen > 0) & (seen < count_bits(own) * count_bits(far)):
                        block, end = end, pack_block(spare, packed, end)
            outward[at] = block

            # A block between two tiers stands for its mirror too.
            for side in range(1 + (row != column)):
                hexes, seers, part = (other, tier, BY_COLUMN) if side else (tier, other, BY_ROW)
                layer = signed(uintp(seers) % uintp(layers))
                if block == WHOLLY_SEEN:
                    seen = count_bits(present[uintp(seers)])
                    exposure[uintp(hexes), uintp(layer), EVERY_PLACE] += seen
                elif block != NOTHING_SEEN:
                    line = (hexes * layers + layer) * places
                    counts = convert(count_bits(load(spare, part)), exposure)
                    store(exposure, line, load(exposure, line) + counts)


@kernel
def write_rows(
    table: Table,
    packed: Words,
    tiles: NDArray[np.int64],
    layers: int,
    records: NDArray[np.int64],
    words: Words,
    entries: NDArray[np.uint32],
    seen: NDArray[np.int64],
) -> int:
    """Writes each row's blocks and index to `words`, and gives their end.

    tiles    for each column: its tile's row and column on the map, and its layer
    records  to fill, for each row: its index's start, and its rectangle's top, left, height, width
    entries  the same memory as `words`
    seen     room for a column and a block's start, for each column
    """
    end = 0
    for row in range(len(table)):
        count, top, left = 0, tiles[row, 0], tiles[row, 1]
        bottom, right = top, left
        for column in range(row, table.shape[1]):
            block = table[uintp(row), uintp(column)]
            if block == NOTHING_SEEN:
                continue
            seen[uintp(count), 0], seen[uintp(count), 1] = column, end if block >= 0 else block
            count, bottom, across = count + 1, tiles[uintp(column), 0], tiles[uintp(column), 1]
            left, right = across if across < left else left, across if across > right else right
            if block >= 0:
                area = count_bits(packed[uintp(block)]) * count_bits(packed[uintp(block + 1)])
                stop = end + MASKS + (signed(area) + PLACES - 1 >> 6)
                while end < stop:
                    words[uintp(end)] = packed[uintp(block)]
                    end, block = end + 1, block + 1
        records[row, 0] = start = end
        if not count:
            continue
        width = right + 1 - left
        records[row, 1], records[row, 2] = top, left
        records[row, 3], records[row, 4] = bottom + 1 - top, width

        groups = ((bottom + 1 - top) * width * layers + GROUP_SLOTS - 1) // GROUP_SLOTS
        done = 0
        for group in range(groups):
            marks = uint64(2 * groups + done) << uint64(32)
            while done < count:
                column, block = uintp(seen[uintp(done), 0]), seen[uintp(done), 1]
                cell = (tiles[column, 0] - top) * width + tiles[column, 1] - left
                slot = cell * layers + tiles[column, 2] - group * GROUP_SLOTS
                if slot >= GROUP_SLOTS:
                    break
                marks |= uint64(1) << uint64(slot)
                entries[uintp(2 * (start + groups) + done)] = start - block if block >= 0 else 0
                done += 1
            words[uintp(start + group)] = marks
        entries[uintp(2 * (start + groups) + count)] = 0  # pads an odd count to a whole word
        end = start + groups + (count + 1 >> 1)
    return end


@kernel
def count_opened(
    first: int,
    before: Table,
    after: Table,
    packed: Words,
    were_present: Words,
    present: Words,
    spare: Words,
) -> int:
    """The ordered pairs of hexes that are clear in the table `after`, and not in `before`."""
    opened = 0
    for row in range(len(after)):
        for column in range(row, after.shape[1]):
            if after[row, column] == NOTHING_SEEN:
                continue
            tier, other = first + row, first + column
            unpack_block(
                packed, before[row, column], were_present[tier], were_present[other], spare
            )
            was = load(spare, BY_COLUMN)
            unpack_block(packed, after[row, column], present[tier], present[other], spare)
            block = load(spare, BY_COLUMN)
            opened += (1 + (row != column)) * signed(total(count_bits((block ^ was) & block)))
    return opened
