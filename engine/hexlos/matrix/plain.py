"""The encoding of format version 1: a full block of 64 words for each ordered pair of tiles.

It has one layer, so a tier is a tile.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.matrix.interface import Codes, Layers, Matrix, counting
from hexlos.matrix.tiling import PLACES, SIDE, Mask, Words

_WORDS_AT_ONCE = 1 << 17


class PlainMatrix(Matrix):
    """An entry of its index is the number of a block."""

    packed, all_clear = False, PLACES
    SHARED = np.repeat(np.array([0, 2**64 - 1], np.uint64), PLACES)

    def pair(self, a: int, b: int, layers: Layers = (0, 0)) -> bool:
        tile, place = self.tiling.locate(a)
        start, top, left, height, width, _ = self.tiers.item(tile)
        row, col = divmod(b, self.tiling.cols)
        down, across = row // SIDE - top, col // SIDE - left
        if not (0 <= down < height and 0 <= across < width):
            return False
        number = self.entries.item(start + down * width + across)
        word: int = self.words.item(number * PLACES + place)
        return bool(word >> (row % SIDE * SIDE + col % SIDE) & 1)

    def row(self, hex_id: int, layers: Layers = (0, 0)) -> Words:
        tile, place = self.tiling.locate(hex_id)
        blocks = self._spread[tile] if self._busy(1) else self._blocks_from(tile)
        words: Words = self.words[place:].take(blocks)
        return words

    def rows(self, ids: Ints, layers: Layers = (0, 0)) -> Words:
        tiles, places = np.divmod(self.codes.take(ids), PLACES)
        wanted, which = np.unique(tiles, return_inverse=True)
        blocks = np.array([self._blocks_from(tile) for tile in wanted.tolist()])
        words: Words = self.words.take(blocks[which] + places[:, None])
        return words

    def union(self, ids: Ints, layers: Layers = (0, 0)) -> Words:
        seen = np.zeros_like(self.present)
        if not self._busy(len(ids)):
            for hex_id in ids.tolist():
                seen |= self.row(hex_id)
            return seen
        at_once = _WORDS_AT_ONCE // len(seen)
        for start in range(0, len(ids), at_once):
            # Most blocks are empty, so only the others are read, into rows that are then joined.
            tiles, places = np.divmod(self.codes.take(ids[start : start + at_once]), PLACES)
            parts = [self._seen_tiles[tile] for tile in tiles.tolist()]
            shifts = np.stack([np.arange(len(tiles)) * len(seen), places])
            where = shifts.repeat([part.shape[1] for part in parts], axis=1)
            where += np.concatenate(parts, axis=1)
            rows = np.zeros((len(tiles), len(seen)), np.uint64)
            rows.reshape(-1)[where[0]] = self.words.take(where[1])
            seen |= np.bitwise_or.reduce(rows)
        return seen

    def blocks_of(self, tiers: range) -> tuple[Ints, Ints, Ints]:
        start, _, _, height, width, *_ = self._rectangles
        tiles, sizes = np.array(tiers, np.int64), (height * width)[tiers.start : tiers.stop]
        tiles, slots = tiles.repeat(sizes), counting(sizes)
        blocks = self.entries.take(start[tiles] + slots).astype(np.int64) * PLACES
        if blocks.max(initial=0) >= len(self.words):
            raise IndexError
        seen = np.flatnonzero(blocks)
        return tiles[seen], self._tiers_at(tiles[seen], slots[seen]), blocks[seen]

    def _blocks_from(self, tile: int) -> Ints:
        """The block between this tile and each tile."""
        start, top, left, height, width, _ = self.tiers.item(tile)
        numbers = np.zeros((self.tiling.down, self.tiling.across), np.int64)
        entries = self.entries[start : start + height * width]
        numbers[top : top + height, left : left + width] = entries.reshape(height, width)
        return numbers.reshape(-1) * PLACES

    def _read_pairs(self, first: Codes, second: Codes, spread: bool, answers: Mask) -> None:
        if spread:
            blocks = self._spread.reshape(-1).take((first >> 6) * len(self.tiers) + (second >> 6))
        else:
            start, slots, inside = self._slots(first >> 6, second >> 6)
            numbers = self.entries.take(start + slots, mode="clip") * inside
            blocks = numbers.astype(np.int64) * PLACES
        # In halves of words, which keeps the arithmetic in 32 bits.
        halves = self.words.view(np.int32).take((blocks + (first & 63)) * 2 + (second >> 5 & 1))
        np.not_equal(halves >> (second & 31) & 1, 0, out=answers)

    def _bit_reader(self, tier: list[int], places: Codes) -> Callable[[int, int, int], bool]:
        words, place = self.words.data.cast("B").cast("Q"), self._by_id(range(PLACES), places)
        bit = self._by_id((1 << n for n in range(PLACES)), places)
        return lambda block, a, b: words[block + place[a]] & bit[b] != 0

    @cached_property
    def _seen_tiles(self) -> list[NDArray[np.int32]]:
        """By tile, two rows: the tiles that it sees into, and their blocks."""
        rows = ((np.flatnonzero(blocks), blocks) for blocks in self._spread)
        return [np.array([tiles, blocks[tiles]], np.int32) for tiles, blocks in rows]
