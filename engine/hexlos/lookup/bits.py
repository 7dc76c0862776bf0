"""Reads bits out of a block-sparse matrix. Ids are trusted here; block numbers never are."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.blocks import PLACES, SIDE, Matrix, Tiling, Words
from hexlos.grid import Ints

Mask = NDArray[np.bool_]

MOST_TILES_SPREAD = 4096
"""Up to here (64 MB), a busy reader spreads the index out to one entry for every pair of tiles."""
_READS_BEFORE_SPREADING = 16
_WORDS_AT_ONCE = 1 << 17
_CHUNK = 1 << 15
"""Pairs at a time: few enough that NumPy's temporaries stay in the CPU's cache."""


class QuickTables(NamedTuple):
    """Lists by id, None at holes, which make one lookup a single expression."""

    words: Any = ()
    block_starts: Any = ()
    row: Any = ()
    place: Any = ()
    tile: Any = ()
    bit: Any = ()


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


class Bits:
    """Every method raises IndexError if the index names a block that does not exist."""

    def __init__(self, matrix: Matrix, tiling: Tiling) -> None:
        self.matrix, self.tiling = matrix, tiling
        self.present: Words = matrix.tiles["present"].copy()
        self._words = matrix.blocks.reshape(-1)
        self._reads = 0

    def busy(self, reads: int) -> bool:
        """Counts reads, and says whether there have been enough to pay for the spread index."""
        self._reads += reads
        return self._reads > _READS_BEFORE_SPREADING and len(self.present) <= MOST_TILES_SPREAD

    def has_hex(self, hex_id: int) -> bool:
        tile, place = self.tiling.locate(hex_id)
        on_grid = 0 <= hex_id < self.tiling.rows * self.tiling.cols
        return on_grid and bool(self.present.item(tile) >> place & 1)

    def pair(self, a: int, b: int) -> bool:
        tile, place = self.tiling.locate(a)
        start, top, left, height, width, _ = self.matrix.tiles.item(tile)
        row, col = divmod(b, self.tiling.cols)
        down, across = row // SIDE - top, col // SIDE - left
        if not (0 <= down < height and 0 <= across < width):
            return False
        block = self.matrix.index.item(start + down * width + across)
        word: int = self._words.item(block * PLACES + place)
        return bool(word >> (row % SIDE * SIDE + col % SIDE) & 1)

    def pairs(self, a: Ints, b: Ints) -> Mask:
        """For flat arrays of the same length."""
        read = self._spread_pairs if self.busy(len(a) // PLACES + 1) else self._sparse_pairs
        answers = np.empty(len(a), np.bool_)
        for start in range(0, len(a), _CHUNK):
            part = slice(start, start + _CHUNK)
            np.not_equal(read(a[part], b[part]), 0, out=answers[part])
        return answers

    def row(self, hex_id: int) -> Words:
        """What one hex sees: a word for each tile. Bits at holes mean nothing."""
        tile, place = self.tiling.locate(hex_id)
        starts = self._block_starts[tile] if self.busy(1) else self.block_numbers(tile) * PLACES
        words: Words = self._words[place:].take(starts)
        return words

    def union(self, ids: Ints) -> Words:
        """`row`, for what at least one of these hexes sees."""
        seen = np.zeros_like(self.present)
        if not self.busy(len(ids)):
            for hex_id in ids.tolist():
                seen |= self.row(hex_id)
            return seen
        at_once = _WORDS_AT_ONCE // len(seen)
        for start in range(0, len(ids), at_once):
            # Most blocks are empty, so only the others are read, into rows that are then joined.
            tiles, places = np.divmod(self._codes.take(ids[start : start + at_once]), PLACES)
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
        start, top, left, height, width, _ = self.matrix.tiles.item(tile)
        numbers = np.zeros((self.tiling.down, self.tiling.across), np.int64)
        entries = self.matrix.index[start : start + height * width]
        numbers[top : top + height, left : left + width] = entries.reshape(height, width)
        return numbers.reshape(-1)

    def quick_tables(self) -> QuickTables:
        tile, place = np.divmod(self._codes, PLACES)
        present, count = self._codes >= 0, self.tiling.count

        def by_id(values: Any, which: NDArray[np.int32]) -> list[int | None]:
            # Every hex shares one of a few int objects, so the lists stay small.
            shared = np.array([*values, None], object)
            return shared[np.where(present, which, -1)].tolist()  # type: ignore[no-any-return]

        return QuickTables(
            words=self._words.data.cast("B").cast("Q"),
            block_starts=self._block_starts.reshape(-1).data,
            row=by_id(range(0, count * count, count), tile),
            place=by_id(range(PLACES), place),
            tile=by_id(range(count), tile),
            bit=by_id((1 << bit for bit in range(PLACES)), place),
        )

    def compiled(self) -> Compiled:
        small = self.tiling.count <= MOST_TILES_SPREAD
        block_starts = self._block_starts.reshape(-1) if small else np.empty(0, np.int32)
        return Compiled(self._codes, block_starts, self._rectangles, self.matrix.index, self._words)

    @cached_property
    def _rectangles(self) -> Ints:
        fields = [self.matrix.tiles[name] for name in ("start", "top", "left", "height", "width")]
        own_place = np.divmod(np.arange(self.tiling.count), self.tiling.across)
        return np.stack([*fields, *own_place], axis=1, dtype=np.int64, casting="unsafe")

    @cached_property
    def _block_starts(self) -> NDArray[np.int32]:
        """(tile, tile): the first word of their block."""
        if self.matrix.index.max() >= min(len(self.matrix.blocks), 2**31 // PLACES):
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

    @cached_property
    def _codes(self) -> NDArray[np.int32]:
        tile, place = self.tiling.locate(np.arange(self.tiling.rows * self.tiling.cols))
        return np.where(self.tiling.unpack(self.present), tile * PLACES + place, -1).astype(
            np.int32
        )

    def _spread_pairs(self, a: Ints, b: Ints) -> NDArray[Any]:
        first, second = self._codes.take(a), self._codes.take(b)
        starts = self._block_starts.reshape(-1).take(
            (first >> 6) * self.tiling.count + (second >> 6)
        )
        # In halves of words, which keeps all the arithmetic in 32 bits.
        halves = self._words.view(np.int32).take((starts + (first & 63)) * 2 + (second >> 5 & 1))
        return halves >> (second & 31) & 1  # type: ignore[no-any-return]

    def _sparse_pairs(self, a: Ints, b: Ints) -> NDArray[Any]:
        (tile, place), (other, other_place) = self.tiling.locate(a), self.tiling.locate(b)
        record = self.matrix.tiles.take(tile)
        down, across = np.divmod(other, self.tiling.across)
        down, across = down - record["top"], across - record["left"]
        inside = (
            (down >= 0) & (down < record["height"]) & (across >= 0) & (across < record["width"])
        )
        entry = record["start"].astype(np.int64) + down * record["width"] + across
        block = (self.matrix.index.take(entry * inside) * inside).astype(np.int64)
        words: Ints = self._words.view(np.int64).take(block * PLACES + place)
        return words >> other_place & 1
