"""The encoding of format version 1: a full block of 64 words for each ordered pair of tiles."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.matrix.interface import Matrix
from hexlos.matrix.tiling import PLACES, SIDE, Mask, Tiling, Words

ALL_BLOCKED, ALL_CLEAR = 0, 1
"""The numbers of the two blocks that every uniform pair of tiles shares."""
SHARED_BLOCKS = np.repeat(np.array([[0], [2**64 - 1]], np.uint64), PLACES, axis=1)

MOST_TILES_SPREAD = 4096
"""Up to here (64 MB), a busy reader spreads the index out to one entry for every pair of tiles."""
_READS_BEFORE_SPREADING = 16
_WORDS_AT_ONCE = 1 << 17
_CHUNK = 1 << 15
"""Pairs at a time: few enough that NumPy's temporaries stay in the CPU's cache."""


class Compiled(NamedTuple):
    """A matrix in the form that `hexlos.jit.sees` reads. Its fields are not a public interface."""

    codes: NDArray[np.int32]
    """By id: tile * 64 + place, or -1 at a hole."""
    block_starts: NDArray[np.int32]
    """The spread index, flat. Empty on a large map, where the next two serve."""
    tiles: Ints
    """By tile: start, top, left, height and width, then its own row and column."""
    entries: NDArray[np.uint32]
    words: Words


class PlainMatrix(Matrix):
    def __init__(
        self,
        tiling: Tiling,
        tiles: NDArray[np.void],
        exposure: NDArray[np.uint32],
        index: NDArray[np.uint32],
        blocks: Words,
    ) -> None:
        super().__init__(tiling, tiles, exposure)
        # Read-only in memory as in a file, so that compiled code sees one type for both.
        index.flags.writeable = blocks.flags.writeable = False
        self.index, self.blocks, self._words = index, blocks, blocks.reshape(-1)
        self._reads = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return PlainMatrix, (self.tiling, self.tiles, self.exposure, self.index, self.blocks)

    def _busy(self, reads: int) -> bool:
        """Counts reads, and says whether there have been enough to pay for the spread index."""
        self._reads += reads
        return self._reads > _READS_BEFORE_SPREADING and len(self.present) <= MOST_TILES_SPREAD

    def pair(self, a: int, b: int) -> bool:
        tile, place = self.tiling.locate(a)
        start, top, left, height, width, _ = self.tiles.item(tile)
        row, col = divmod(b, self.tiling.cols)
        down, across = row // SIDE - top, col // SIDE - left
        if not (0 <= down < height and 0 <= across < width):
            return False
        block = self.index.item(start + down * width + across)
        word: int = self._words.item(block * PLACES + place)
        return bool(word >> (row % SIDE * SIDE + col % SIDE) & 1)

    def pairs(self, a: Ints, b: Ints) -> Mask:
        read = self._spread_pairs if self._busy(len(a) // PLACES + 1) else self._sparse_pairs
        answers = np.empty(len(a), np.bool_)
        for start in range(0, len(a), _CHUNK):
            part = slice(start, start + _CHUNK)
            np.not_equal(read(a[part], b[part]), 0, out=answers[part])
        return answers

    def row(self, hex_id: int) -> Words:
        tile, place = self.tiling.locate(hex_id)
        starts = self._block_starts[tile] if self._busy(1) else self.block_numbers(tile) * PLACES
        words: Words = self._words[place:].take(starts)
        return words

    def union(self, ids: Ints) -> Words:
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
            rows.reshape(-1)[where[0]] = self._words.take(where[1])
            seen |= np.bitwise_or.reduce(rows)
        return seen

    def block_numbers(self, tile: int) -> Ints:
        """The block between this tile and each tile."""
        start, top, left, height, width, _ = self.tiles.item(tile)
        numbers = np.zeros((self.tiling.down, self.tiling.across), np.int64)
        entries = self.index[start : start + height * width]
        numbers[top : top + height, left : left + width] = entries.reshape(height, width)
        return numbers.reshape(-1)

    def quick_pair(self) -> Callable[[int, int], bool] | None:
        if not self._busy(1):
            return None
        tiles, places = np.divmod(self.codes, PLACES)
        present, count = self.codes >= 0, self.tiling.count

        def by_id(values: Iterable[int], which: NDArray[np.int32]) -> Any:
            # Every hex shares one of a few int objects, so the lists stay small.
            return np.array([*values, None], object)[np.where(present, which, -1)].tolist()

        words, starts = self._words.data.cast("B").cast("Q"), self._block_starts.reshape(-1).data
        row, tile = by_id(range(0, count * count, count), tiles), by_id(range(count), tiles)
        place, bit = by_id(range(PLACES), places), by_id((1 << n for n in range(PLACES)), places)
        return lambda a, b: words[starts[row[a] + tile[b]] + place[a]] & bit[b] != 0

    def check_index(self) -> None:
        if self.index.max() >= len(self.blocks):
            raise IndexError

    def compiled(self) -> Compiled:
        small = self.tiling.count <= MOST_TILES_SPREAD
        block_starts = self._block_starts.reshape(-1) if small else np.empty(0, np.int32)
        return Compiled(self.codes, block_starts, self._rectangles, self.index, self._words)

    @cached_property
    def _rectangles(self) -> Ints:
        fields = [self.tiles[name] for name in ("start", "top", "left", "height", "width")]
        own_place = np.divmod(np.arange(self.tiling.count), self.tiling.across)
        return np.stack([*fields, *own_place], axis=1, dtype=np.int64, casting="unsafe")

    @cached_property
    def _block_starts(self) -> NDArray[np.int32]:
        """(tile, tile): the first word of their block."""
        if self.index.max() >= min(len(self.blocks), 2**31 // PLACES):
            raise IndexError
        starts = np.empty((self.tiling.count, self.tiling.count), np.int32)
        for tile, row in enumerate(starts):
            row[:] = self.block_numbers(tile) * PLACES
        return starts

    @cached_property
    def _seen_tiles(self) -> list[NDArray[np.int32]]:
        """By tile, two rows: the tiles that it sees into, and the first words of their blocks."""
        rows = ((np.flatnonzero(starts), starts) for starts in self._block_starts)
        return [np.array([tiles, starts[tiles]], np.int32) for tiles, starts in rows]

    def _spread_pairs(self, a: Ints, b: Ints) -> NDArray[Any]:
        first, second = self.codes.take(a), self.codes.take(b)
        starts = self._block_starts.reshape(-1).take(
            (first >> 6) * self.tiling.count + (second >> 6)
        )
        # In halves of words, which keeps all the arithmetic in 32 bits.
        halves = self._words.view(np.int32).take((starts + (first & 63)) * 2 + (second >> 5 & 1))
        return halves >> (second & 31) & 1  # type: ignore[no-any-return]

    def _sparse_pairs(self, a: Ints, b: Ints) -> NDArray[Any]:
        (tile, place), (other, other_place) = self.tiling.locate(a), self.tiling.locate(b)
        record = self.tiles.take(tile)
        down, across = np.divmod(other, self.tiling.across)
        down, across = down - record["top"], across - record["left"]
        inside = (
            (down >= 0) & (down < record["height"]) & (across >= 0) & (across < record["width"])
        )
        entry = record["start"].astype(np.int64) + down * record["width"] + across
        block = (self.index.take(entry * inside) * inside).astype(np.int64)
        words: Ints = self._words.view(np.int64).take(block * PLACES + place)
        return words >> other_place & 1
