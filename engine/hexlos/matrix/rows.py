"""Viewsheds from a matrix. They are slow to read in place, so those in demand are kept unpacked."""

from collections import Counter

import numpy as np

from hexlos.grid import Ints
from hexlos.matrix.packed import EVERY_PLACE, Codes, Matrix
from hexlos.matrix.tiling import BLOCK_BYTES, PLACES, Mask, Words
from hexlos.matrix.unpacking import read_lines, transpose, unpack

MOST_BYTES_DENSE = 1 << 27
"""A matrix that is no larger unpacked goes into one table, where a batch is a single `take`."""
MOST_BYTES_UNPACKED = 1 << 28
_READS_BEFORE_UNPACKING = 2
_BLOCKS_AT_ONCE = 1 << 11


class Rows:
    """A row is what one hex sees at one layer: a word a tile. Bits at holes mean nothing."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix, tiers = matrix, len(matrix.tiers)
        self.is_dense = tiers * tiers * BLOCK_BYTES <= MOST_BYTES_DENSE
        if self.is_dense:  # only the part that gets filled takes real memory
            self._table = np.zeros((matrix.layers, tiers * PLACES, matrix.tiling.count), np.uint64)
            self._filled = np.zeros((matrix.layers, tiers), np.bool_)
        self._forget()

    def one(self, code: int, layer: int) -> Words:
        row = np.zeros(self._matrix.tiling.count, np.uint64)
        tiles, words = self._seen_tiles(code, layer)
        row[tiles] = words
        return row

    def many(self, codes: Codes, layer: int) -> Words:
        if self.is_dense:
            filled = self._filled[layer].take(codes >> 6)
            if np.count_nonzero(filled) < len(codes):
                self._fill(np.unique(codes[~filled] >> 6).astype(np.int64), layer)
            rows: Words = self._table[layer].take(codes, axis=0)
            return rows
        rows = np.zeros((len(codes), self._matrix.tiling.count), np.uint64)
        for row, code in zip(rows, codes.tolist(), strict=True):
            tiles, words = self._seen_tiles(code, layer)
            row[tiles] = words
        return rows

    def _fill(self, missing: Ints, layer: int) -> None:
        matrix, count = self._matrix, self._matrix.tiling.count
        table, at_once = self._table[layer].reshape(-1, PLACES, count), 1 + _BLOCKS_AT_ONCE // count
        for start in range(0, len(missing), at_once):
            some = missing[start : start + at_once]
            tiers = some.repeat(count)
            others = np.tile(np.arange(layer, len(matrix.tiers), matrix.layers), len(some))
            seen, blocks = matrix.find(np.minimum(tiers, others), np.maximum(tiers, others))
            full = self._unpack(blocks, (tiers > others)[seen])
            table[tiers[seen], :, seen % count] = full.T
            self._filled[layer, some] = True

    def _seen_tiles(self, code: int, layer: int) -> tuple[Ints, Words]:
        """The tiles that a hex's tier sees into, and the hex's word for each."""
        tier, place = code >> 6, code & 63
        kept = self._unpacked.get((tier, layer))
        if kept is not None:
            return kept[0], kept[1][place]
        matrix, layers = self._matrix, self._matrix.layers
        before = max(0, -((layer - tier) // layers))  # tiles whose pairs belong to the other
        split = before * layers + layer
        lesser, their_blocks = matrix.find(slice(layer, split, layers), tier)
        greater, own_blocks = matrix.find(tier, slice(split, None, layers))
        tiles = np.concatenate([lesser, greater + before])
        blocks, transposed = np.concatenate([their_blocks, own_blocks]), tiles < before
        self._asked[tier, layer] += 1
        if self._asked[tier, layer] <= _READS_BEFORE_UNPACKING:
            words, mixed = np.full(len(tiles), EVERY_PLACE, np.uint64), blocks != matrix.all_clear
            words[mixed] = read_lines(matrix.words, blocks[mixed], transposed[mixed], place)
            return tiles, words
        full = self._unpack(blocks, transposed)
        if self._bytes_unpacked > MOST_BYTES_UNPACKED:
            self._forget()
        self._bytes_unpacked += full.nbytes
        self._unpacked[tier, layer] = tiles, full
        return tiles, full[place]

    def _unpack(self, blocks: Ints, transposed: Mask) -> Words:
        """(place, block)."""
        full = np.full((PLACES, len(blocks)), EVERY_PLACE, np.uint64)
        mixed = np.flatnonzero(blocks != self._matrix.all_clear)
        mixed = mixed[transposed[mixed].argsort(kind="stable")]
        unpacked = unpack(self._matrix.words, blocks[mixed])
        transpose(unpacked[:, len(mixed) - np.count_nonzero(transposed[mixed]) :])
        full[:, mixed] = unpacked
        return full

    def _forget(self) -> None:
        self._unpacked: dict[tuple[int, int], tuple[Ints, Words]] = {}
        self._asked: Counter[tuple[int, int]] = Counter()
        self._bytes_unpacked = 0
