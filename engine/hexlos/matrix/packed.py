"""The encoding of format version 2: a packed block for each unordered pair of tiers.

A pair belongs to its lesser tier, whose places are the block's rows. Each tier's blocks are
followed by its index: a word for each group of 32 slots, and then an entry for each slot that is
marked as seen, which counts back to the block.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from hexlos.grid import Ints
from hexlos.matrix.interface import ALL_BLOCKED, Codes, Layers, Matrix, counting
from hexlos.matrix.tiling import PLACES, Mask, Words
from hexlos.matrix.unpacking import MASKS, block_words, read_bits, read_lines, transpose, unpack

GROUP_SLOTS = 32
"""The low half of a group's word marks its slots; the high half says where their entries are."""

_READS_BEFORE_UNPACKING = 2
MOST_BYTES_UNPACKED = 1 << 28
_EVERYTHING = 2**64 - 1


class PackedMatrix(Matrix):
    packed, all_clear = True, MASKS
    SHARED = np.repeat(np.array([0, _EVERYTHING], np.uint64), [MASKS, MASKS + PLACES])

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self._word_list = self.words.data.cast("B").cast("Q")
        self._forget_unpacked()

    def _forget_unpacked(self) -> None:
        self._unpacked: dict[tuple[int, int], tuple[Ints, Words]] = {}
        self._asked: Counter[tuple[int, int]] = Counter()
        self._bytes_unpacked = 0

    def pair(self, a: int, b: int, layers: Layers = (0, 0)) -> bool:
        (tile, row), (other, col) = self.tiling.locate(a), self.tiling.locate(b)
        layer, other_layer = layers
        if (tile, layer) > (other, other_layer):
            tile, layer, row, other, other_layer, col = other, other_layer, col, tile, layer, row
        start, top, left, height, width, _ = self.tiers.item(tile * self.layers + layer)
        down, across = other // self.tiling.across - top, other % self.tiling.across - left
        if not (0 <= down < height and 0 <= across < width):
            return False
        group, slot = divmod((down * width + across) * self.layers + other_layer, GROUP_SLOTS)
        words = self._word_list
        marks = words[start + group]
        if not marks >> slot & 1:
            return False
        back = self.entries.item(2 * start + (marks >> 32) + (marks & ~(-1 << slot)).bit_count())
        if back > start:
            raise IndexError
        return not back or _bit(words, start - back, 1 << row, 1 << col)

    def row(self, hex_id: int, layers: Layers = (0, 0)) -> Words:
        tile, place = self.tiling.locate(hex_id)
        seen = np.zeros(self.tiling.count, np.uint64)
        tiles, words = self._line(tile * self.layers + layers[0], layers[1], place)
        seen[tiles] = words
        return seen

    def union(self, ids: Ints, layers: Layers = (0, 0)) -> Words:
        seen, (layer, other_layer) = np.zeros(self.tiling.count, np.uint64), layers
        for code in self.codes.take(ids).tolist():
            tiles, words = self._line((code >> 6) + layer, other_layer, code & 63)
            seen.put(tiles, seen.take(tiles) | words)
        return seen

    def scattered_rows(self, ids: Ints, layers: Layers = (0, 0)) -> Words:
        rows, (layer, other_layer) = np.zeros((len(ids), self.tiling.count), np.uint64), layers
        for row, code in zip(rows, self.codes.take(ids).tolist(), strict=True):
            tiles, words = self._line((code >> 6) + layer, other_layer, code & 63)
            row[tiles] = words
        return rows

    def rows(self, ids: Ints, layers: Layers = (0, 0)) -> Words:
        codes, count = self.codes.take(ids), self.tiling.count
        wanted, which = np.unique((codes >> 6) + layers[0], return_inverse=True)
        tiers = wanted.repeat(count)
        others = np.tile(np.arange(layers[1], len(self.tiers), self.layers), len(wanted))
        seen, blocks = self._find(np.minimum(tiers, others), np.maximum(tiers, others))
        full = np.zeros((PLACES, len(tiers)), np.uint64)
        full[:, seen] = self._unpack(blocks, (tiers > others)[seen])
        rows: Words = full.reshape(PLACES, len(wanted), count)[codes & 63, which]
        return rows

    def blocks_of(self, tiers: range) -> tuple[Ints, Ints, Ints]:
        start, _, _, height, width, *_ = self._rectangles
        sizes = -(-(height * width)[tiers.start : tiers.stop].astype(int) * self.layers // 32)
        owners, groups = np.array(tiers, np.int64).repeat(sizes), counting(sizes)
        marks = self.words.take(start[owners] + groups)
        flags = np.unpackbits(marks.astype(np.uint32).view(np.uint8), bitorder="little")
        group, slot = np.divmod(np.flatnonzero(flags.view(np.bool_)), GROUP_SLOTS)
        owners = owners[group]
        blocks = self._follow(start[owners], marks[group], slot.view(np.uint64))
        if (blocks + block_words(self.words, blocks) > len(self.words)).any():
            raise IndexError
        return owners, self._tiers_at(owners, groups[group] * GROUP_SLOTS + slot), blocks

    def _find(self, tiers: Any, others: Any) -> tuple[Ints, Ints]:
        """Which of some pairs have a block, and those blocks. The pairs are as for `_slots`."""
        start, slots, inside = self._slots(tiers, others)
        groups = start + (slots >> 5)
        marks = self.words.take(groups, mode="clip")
        seen = np.flatnonzero((marks >> (slots & 31)).astype(np.uint8) & inside)
        slots = slots[seen]
        return seen, self._follow(groups[seen] - (slots >> 5), marks[seen], slots & 31)

    def _follow(self, start: Ints, marks: Words, slots: Any) -> Ints:
        """The blocks that marked slots of groups name."""
        rank = np.bitwise_count(marks << (63 - slots)) - 1
        back = self.entries.take(2 * start + (marks >> 32).view(np.int64) + rank)
        blocks = np.where(back, start - back, self.all_clear)
        if blocks.min(initial=ALL_BLOCKED) < 0:
            raise IndexError
        return blocks

    def _read_pairs(self, first: Codes, second: Codes, spread: bool, answers: Mask) -> None:
        if spread:
            blocks = self._spread.reshape(-1).take((first >> 6) * len(self.tiers) + (second >> 6))
            seen = np.flatnonzero(blocks != ALL_BLOCKED)
            blocks = blocks.take(seen).astype(np.int64)
        else:
            tiers, others = (first >> 6).astype(np.int64), (second >> 6).astype(np.int64)
            seen, blocks = self._find(np.minimum(tiers, others), np.maximum(tiers, others))
        first, second = first.take(seen), second.take(seen)
        answers[:] = False
        rows, cols = np.minimum(first, second), np.maximum(first, second)
        answers[seen] = read_bits(self.words, blocks, rows, cols)

    def _bit_reader(self, tier: list[int], places: Codes) -> Callable[[int, int, int], bool]:
        words, bit = self._word_list, self._by_id((1 << n for n in range(PLACES)), places)

        def read(block: int, a: int, b: int) -> bool:
            row, col = (bit[b], bit[a]) if tier[a] > tier[b] else (bit[a], bit[b])
            return words[block] & row != 0 and _bit(words, block, row, col)

        return read

    def _line(self, tier: int, layer: int, place: int) -> tuple[Ints, Words]:
        """The tiles that a tier sees into at a layer, and a word of each for one of its places.

        That is slow to read in place, so the tiers that are asked for often are kept unpacked.
        """
        kept = self._unpacked.get((tier, layer))
        if kept is not None:
            return kept[0], kept[1][place]
        before = max(0, -((layer - tier) // self.layers))  # tiles whose pairs belong to the other
        split = before * self.layers + layer
        lesser, their_blocks = self._find(slice(layer, split, self.layers), tier)
        greater, own_blocks = self._find(tier, slice(split, None, self.layers))
        tiles = np.concatenate([lesser, greater + before])
        blocks, transposed = np.concatenate([their_blocks, own_blocks]), tiles < before
        self._asked[tier, layer] += 1
        if self._asked[tier, layer] <= _READS_BEFORE_UNPACKING:
            words, mixed = np.full(len(tiles), _EVERYTHING, np.uint64), blocks != self.all_clear
            words[mixed] = read_lines(self.words, blocks[mixed], transposed[mixed], place)
            return tiles, words
        full = self._unpack(blocks, transposed)
        if self._bytes_unpacked > MOST_BYTES_UNPACKED:
            self._forget_unpacked()
        self._bytes_unpacked += full.nbytes
        self._unpacked[tier, layer] = tiles, full
        return tiles, full[place]

    def _unpack(self, blocks: Ints, transposed: Mask) -> Words:
        """(place, block)."""
        full = np.full((PLACES, len(blocks)), _EVERYTHING, np.uint64)
        mixed = np.flatnonzero(blocks != self.all_clear)
        mixed = mixed[transposed[mixed].argsort(kind="stable")]
        unpacked = unpack(self.words, blocks[mixed])
        transpose(unpacked[:, len(mixed) - np.count_nonzero(transposed[mixed]) :])
        full[:, mixed] = unpacked
        return full


def _bit(words: "memoryview[int]", block: int, row: int, col: int) -> bool:
    """One bit of a block. `row` and `col` each have just their place's bit set."""
    rows, cols = words[block], words[block + 1]
    if not (rows & row and cols & col):
        return False
    bit = (rows & row - 1).bit_count() * cols.bit_count() + (cols & col - 1).bit_count()
    return words[block + MASKS + (bit >> 6)] >> (bit & 63) & 1 == 1
