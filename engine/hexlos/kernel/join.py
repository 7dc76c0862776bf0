"""Joins upward blocks with their mirrors, into finished rows of the matrix.

A row is what one tier stores. Blocks here have a word for each place of the other tier.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel, routine, step
from hexlos.kernel.packing import pack_block, transpose, unpack_block
from hexlos.kernel.simd import (
    Lanes,
    Word,
    any_lane,
    bits,
    convert,
    count_bits,
    load,
    signed,
    store,
    total,
)
from hexlos.kernel.upward import NUMBER, OBSERVER, TARGET, WHOLLY_SEEN, Upward, whole_block
from hexlos.matrix.packed import GROUP_SLOTS
from hexlos.matrix.tiling import PLACES, Words
from hexlos.matrix.unpacking import MASKS

NOTHING_SEEN = -2
Table = NDArray[np.int64]
"""(row, column): a block's first word, or WHOLLY_SEEN or NOTHING_SEEN."""


class Tiers(NamedTuple):
    """What joining needs to know of the map."""

    present: Words
    """By tier."""
    across: int
    layers: int
    ends: NDArray[np.int16]
    """(tier, place), where the two directions between level ends can differ; else empty."""
    packed: bool
    """Whether to write a packed triangle, or a plain square."""


class Rows(NamedTuple):
    """Room for the rows from tier `first` on, whose columns start at tier `first_column`."""

    first: int
    first_column: int
    """The first tier of a row of tiles."""
    records: NDArray[np.int64]
    """(row, 5): where its index starts, and its rectangle's top, left, height and width."""
    words: Words
    entries: NDArray[np.uint32]
    """The plain index, in which blocks count from 2; or for the packed one, `words` in halves."""
    exposure: NDArray[np.uint32]
    """(tier, layer seen from, place), to add to. Each hex counts itself."""


class OldRows(NamedTuple):
    """The same rows before an edit. The tables are empty for a fresh build."""

    blocks: Table
    words: Words
    present: Words
    affected: NDArray[np.bool_]
    """(row, column): whether the pair has been swept again."""


class Spare(NamedTuple):
    """Blocks to work in."""

    one: Words
    other: Words


@routine
def _read(
    words: Words, at: int, packed: bool, flip: bool, whole: tuple[Word, Word], spare: Spare
) -> Lanes:
    """The block that a table names. `whole` is the rows and columns that could be seen."""
    if at < 0:
        return whole_block(whole[1], whole[0] if at == WHOLLY_SEEN else uint64(0))
    if packed:
        unpack_block(words, at, spare.other, spare.one)
    else:
        store(spare.one, 0, load(words, at))
    if flip:
        transpose(spare.one)
    return load(spare.one, 0)


@step
def _level_ends(tiers: Tiers, tier: int, other: int, block: Words) -> Lanes:
    own = load(tiers.ends, tier * PLACES)
    for place in range(PLACES):
        block[place] = bits(own == tiers.ends[other, place])
    return load(block, 0)


@step
def _count_words(exposure: NDArray[np.uint32], line: int, block: Words, sign: int) -> None:
    seen = convert(count_bits(load(block, 0)), exposure)
    store(exposure, line * PLACES, load(exposure, line * PLACES) + seen * sign)


@routine
def _expose(
    tiers: Tiers, exposure: NDArray[np.uint32], tier: int, other: int, block: Words, sign: int
) -> None:
    """Adds a block's bits to its hexes' counts, or takes them away. It is left transposed."""
    if tiers.packed and other != tier:  # it stands for its mirror too
        _count_words(exposure, other * tiers.layers + tier % tiers.layers, block, sign)
    transpose(block)
    _count_words(exposure, tier * tiers.layers + other % tiers.layers, block, sign)


@routine
def _copy_block(source: Words, start: int, packed: bool, words: Words, at: int) -> int:
    """Copies the block that a table names, if it has one, to `words[at]`. Gives its end."""
    size = PLACES if start >= 0 else 0
    if packed and size:
        area = signed(count_bits(source[start])) * signed(count_bits(source[start + 1]))
        size = MASKS + (area + PLACES - 1) // PLACES
    for word in range(size):
        words[uintp(at + word)] = source[uintp(start + word)]
    return at + size


@routine
def _write_index(tiers: Tiers, rows: Rows, row: int, table: Table, start: int) -> int:
    """Indexes a row's blocks over their bounding rectangle, from `start`. Gives the index's end.

    Both are in words if the matrix is packed, and in entries if not.
    """
    line = tiers.across * tiers.layers
    top, bottom, left, right = -1, -1, line, -1
    for down in range(table.shape[1] // line):
        for along in range(line):
            if table[uintp(row), uintp(down * line + along)] != NOTHING_SEEN:
                top, bottom = down if top < 0 else top, down
                left, right = min(left, along), max(right, along)
    if top < 0:
        rows.records[row, 0] = start
        return start
    left, width = left // tiers.layers, right // tiers.layers + 1 - left // tiers.layers
    height = bottom + 1 - top
    for field, value in enumerate((start, top + rows.first_column // line, left, height, width)):
        rows.records[row, field] = value
    groups = (height * width * tiers.layers + GROUP_SLOTS - 1) // GROUP_SLOTS
    slot, entry = 0, 2 * (start + groups) if tiers.packed else start
    for down in range(top, bottom + 1):
        for along in range(left * tiers.layers, (left + width) * tiers.layers):
            block = table[uintp(row), uintp(down * line + along)]
            if not tiers.packed:
                rows.entries[uintp(entry)] = 2 + (block if block < 0 else block // PLACES)
                entry += 1
                continue
            group = uintp(start + (slot >> 5))
            if not slot & 31:
                rows.words[group] = uint64(entry - 2 * start) << uint64(32)
            if block != NOTHING_SEEN:
                rows.words[group] |= uint64(1) << uint64(slot & 31)
                rows.entries[uintp(entry)] = 0 if block == WHOLLY_SEEN else start - block
                entry += 1
            slot += 1
    if not tiers.packed:
        return entry
    rows.entries[uintp(entry)] = 0
    return (entry + 1) // 2


@kernel
def join_rows(
    tiers: Tiers,
    looking: Upward,
    looked_at: Upward,
    old: OldRows,
    rows: Rows,
    tables: tuple[Table, Table],
    spare: Spare,
) -> tuple[int, int, int, int]:
    """Fills `rows`. Gives the counts of words, plain entries, and ordered pairs opened and closed.

    In `looking` the rows' tiers are the observers, and in `looked_at` the targets; a NUMBER is
    where a packed block starts. `tables` hold NOTHING_SEEN.
    """
    outward, inward = tables
    for pairs, table, own, far in (
        (looking.pairs, outward, OBSERVER, TARGET),
        (looked_at.pairs, inward, TARGET, OBSERVER),
    ):
        for pair in range(len(pairs)):
            row, column = pairs[pair, own] - rows.first, pairs[pair, far] - rows.first_column
            if column >= 0 and not (tiers.packed and pairs[pair, far] < pairs[pair, own]):
                table[row, column] = pairs[pair, NUMBER]

    words = entries = opened = closed = 0
    updating = len(old.blocks) > 0
    for row in range(len(outward)):
        tier = rows.first + row
        for column in range(outward.shape[1]):
            at = uintp(row), uintp(column)
            before = old.blocks[at] if updating else NOTHING_SEEN
            out, back, other = outward[at], inward[at], rows.first_column + column
            if max(out, back, before) == NOTHING_SEEN:
                continue
            if updating and not old.affected[at]:
                outward[at] = before if before < 0 else words
                words = _copy_block(old.words, before, tiers.packed, rows.words, words)
                continue
            whole = tiers.present[uintp(tier)], tiers.present[uintp(other)]
            one = _read(looking.blocks, out, True, False, whole, spare)
            two = _read(looked_at.blocks, back, True, True, whole, spare)
            block = one | two
            if len(tiers.ends):  # between level ends, a line must be clear from both
                block = block ^ ((one ^ two) & _level_ends(tiers, tier, other, spare.one))
            if updating:
                were = old.present[uintp(tier)], old.present[uintp(other)]
                was = _read(old.words, before, tiers.packed, not tiers.packed, were, spare)
                times = 1 + (tiers.packed and other != tier)  # the ordered blocks it stands for
                opened += times * signed(total(count_bits((block ^ was) & block)))
                closed += times * signed(total(count_bits((block ^ was) & was)))
                store(spare.one, 0, was)
                _expose(tiers, rows.exposure, tier, other, spare.one, -1)

            # From here on, `outward` names the finished block.
            store(spare.one, 0, block)
            outward[at] = WHOLLY_SEEN if any_lane(block) else NOTHING_SEEN
            is_mixed = (
                any_lane(block) != 0 and any_lane(block ^ whole_block(whole[1], whole[0])) != 0
            )
            if is_mixed:
                outward[at] = words
                if tiers.packed:
                    words = pack_block(spare.one, 0, spare.other, rows.words, words)
            _expose(tiers, rows.exposure, tier, other, spare.one, 1)
            if is_mixed and not tiers.packed:
                words = _copy_block(spare.one, 0, False, rows.words, words)
        end = _write_index(tiers, rows, row, outward, words if tiers.packed else entries)
        words, entries = (end, 0) if tiers.packed else (words, end)
    return words, entries, opened, closed
