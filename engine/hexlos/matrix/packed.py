"""The stored matrix: a packed block for each unordered pair of tiers.

A pair belongs to its lesser tier, whose places are the block's rows. Each tier's blocks are
followed by its index: a word for each group of 32 slots, and then an entry for each slot that is
marked as seen, which counts back to the block.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.matrix.tiling import PLACES, Mask, Tiling, Words
from hexlos.matrix.unpacking import MASKS, block_words, counting, read_bits

TILE_RECORD = np.dtype(
    [
        ("start", "<u8"),  # where the tier's index begins
        ("top", "<u4"),  # the rectangle of tiles that its index covers
        ("left", "<u4"),
        ("height", "<u4"),
        ("width", "<u4"),
        ("present", "<u8"),  # a bit for each place that holds a hex
    ]
)
GROUP_SLOTS = 32
"""The low half of a group's word marks its slots; the high half says where their entries are."""
ALL_BLOCKED = 0
"""Blocks are named by their first word. This one is shared by all tiers that see nothing."""
EVERY_PLACE = 2**64 - 1

MOST_TIERS_SPREAD = 4096
"""Up to here (64 MB), a busy reader spreads the index out to one entry for every pair of tiers."""
_READS_BEFORE_SPREADING = 16

Codes = NDArray[np.int32]
"""Hexes at stored heights: 64 times the tier, plus the place."""


class QuickTables(NamedTuple):
    """For single pairs on the ground. The lists are by id, with None at holes."""

    spread: Any = ()
    row: Any = ()
    tier: Any = ()
    """The block of hexes `a` and `b` is `spread[row[a] + tier[b]]`."""
    read: Any = None
    """From that block, `a` and `b`, to the answer."""


class Matrix:
    """Sight between tiers. A tier is a tile at one stored height: `tile * layers + layer`.

    Ids are trusted, but the index never is: IndexError says that it names a missing block.
    """

    SHARED = np.repeat(np.array([0, EVERY_PLACE], np.uint64), [MASKS, MASKS + PLACES])
    """The words begin with these: the blocks ALL_BLOCKED and `all_clear`."""
    all_clear = MASKS
    """The block that is shared by all pairs of tiers that see each other whole."""

    def __init__(
        self, tiling: Tiling, tiers: NDArray[np.void], exposure: NDArray[np.uint32], words: Words
    ) -> None:
        # Read-only in memory as in a file, so that compiled code sees one type for both.
        words.flags.writeable = False
        self.tiling, self.tiers, self.words = tiling, tiers, words
        self.layers = len(tiers) // tiling.count
        self.exposure = exposure.reshape(self.layers, self.layers, tiling.rows * tiling.cols)
        self.present: Words = tiers["present"][:: self.layers].copy()
        self._entries, self._word_list = words.view(np.uint32), words.data.cast("B").cast("Q")
        self._reads = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Matrix, (self.tiling, self.tiers, self.exposure, self.words)

    @property
    def is_small(self) -> bool:
        """Whether a busy reader may spread its index out."""
        return len(self.tiers) <= MOST_TIERS_SPREAD

    def has_hex(self, hex_id: int) -> bool:
        tile, place = self.tiling.locate(hex_id)
        on_grid = 0 <= hex_id < self.tiling.rows * self.tiling.cols
        return on_grid and bool(self.present.item(tile) >> place & 1)

    @cached_property
    def codes(self) -> Codes:
        """By id, in layer 0; -1 at a hole."""
        firsts = np.arange(0, len(self.tiers) * PLACES, self.layers * PLACES, dtype=np.int32)
        codes = self.tiling.by_id(firsts[:, None] + np.arange(PLACES, dtype=np.int32))
        return np.where(self.tiling.unpack(self.present), codes, np.int32(-1))

    def pair(self, a: int, b: int, layer: int, other_layer: int) -> bool:
        """Whether one hex sees another."""
        (tile, row), (other, col) = self.tiling.locate(a), self.tiling.locate(b)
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
        back = self._entries.item(2 * start + (marks >> 32) + (marks & ~(-1 << slot)).bit_count())
        if back > start:
            raise IndexError
        return not back or _bit(words, start - back, 1 << row, 1 << col)

    def pairs(self, first: Codes, second: Codes) -> Mask:
        """`pair`, for flat arrays of the same length."""
        if self._busy(len(first) // PLACES + 1):
            blocks = self.spread.reshape(-1).take((first >> 6) * len(self.tiers) + (second >> 6))
            seen = np.flatnonzero(blocks != ALL_BLOCKED)
            blocks = blocks.take(seen).astype(np.int64)
        else:
            tiers, others = (first >> 6).astype(np.int64), (second >> 6).astype(np.int64)
            seen, blocks = self.find(np.minimum(tiers, others), np.maximum(tiers, others))
        answers = np.zeros(len(first), np.bool_)
        first, second = first.take(seen), second.take(seen)
        rows, cols = np.minimum(first, second), np.maximum(first, second)
        answers[seen] = read_bits(self.words, blocks, rows, cols)
        return answers

    def quick_tables(self) -> QuickTables | None:
        """None until there have been reads enough to pay for them."""
        if not self._busy(1):
            return None
        (tiers, places), count = np.divmod(self.codes, PLACES), len(self.tiers)
        tier = self._by_id(range(count), tiers)
        words, bit = self._word_list, self._by_id((1 << n for n in range(PLACES)), places)

        def read(block: int, a: int, b: int) -> bool:
            row, col = (bit[b], bit[a]) if tier[a] > tier[b] else (bit[a], bit[b])
            return words[block] & row != 0 and _bit(words, block, row, col)

        row = self._by_id(range(0, count * count, count), tiers)
        return QuickTables(self.spread.reshape(-1).data, row, tier, read)

    def find(self, tiers: Any, others: Any) -> tuple[Ints, Ints]:
        """Which of some pairs have a block, and those blocks.

        `tiers` are the lesser ones. Each argument is a tier, a slice of them, or an array.
        """
        start, top, left, height, width, row, col, layer = self.rectangles
        down, across, widths = row[others] - top[tiers], col[others] - left[tiers], width[tiers]
        inside = (down < height[tiers]) & (across < widths)
        slots = down * widths + across
        if self.layers > 1:
            slots = slots * self.layers + layer[others]
        slots = slots * inside
        groups = start[tiers] + (slots >> 5)
        marks = self.words.take(groups, mode="clip")
        seen = np.flatnonzero((marks >> (slots & 31)).astype(np.uint8) & inside)
        slots = slots[seen]
        return seen, self._follow(groups[seen] - (slots >> 5), marks[seen], slots & 31)

    def blocks_of(self, tiers: range) -> tuple[Ints, Ints, Ints]:
        """What these tiers' indexes hold, as the tier, the other tier and their block.

        Every block is checked to lie within `words`, so compiled code may trust it.
        """
        start, top, left, height, width, *_ = self.rectangles
        sizes = -(-(height * width)[tiers.start : tiers.stop].astype(int) * self.layers // 32)
        owners, groups = np.array(tiers, np.int64).repeat(sizes), counting(sizes)
        marks = self.words.take(start[owners] + groups)
        flags = np.unpackbits(marks.astype(np.uint32).view(np.uint8), bitorder="little")
        group, slot = np.divmod(np.flatnonzero(flags.view(np.bool_)), GROUP_SLOTS)
        owners = owners[group]
        blocks = self._follow(start[owners], marks[group], slot.view(np.uint64))
        cells, layer = np.divmod(groups[group] * GROUP_SLOTS + slot, self.layers)
        down, across = np.divmod(cells, width[owners])
        too_long = blocks + block_words(self.words, blocks) > len(self.words)
        if too_long.any() or (down >= height[owners]).any():
            raise IndexError
        tiles = (top[owners] + down) * self.tiling.across + left[owners] + across
        return owners, tiles * self.layers + layer, blocks

    def check_index(self) -> None:
        for tiers in self._in_runs():
            self.blocks_of(tiers)

    @cached_property
    def rectangles(self) -> list[NDArray[Any]]:
        """By tier: start, top, left, height and width, then its own row, column and layer.

        They are unsigned, so that a tile before a rectangle counts as past it.
        """
        tile, layer = np.divmod(np.arange(len(self.tiers), dtype=np.uint32), self.layers)
        sides = [self.tiers[name].copy() for name in ("top", "left", "height", "width")]
        start = self.tiers["start"].astype(np.int64)
        return [start, *sides, *np.divmod(tile, self.tiling.across), layer]

    @cached_property
    def spread(self) -> NDArray[np.int32]:
        """(tier, tier): their block."""
        if len(self.words) > 2**30 + 2 * PLACES:  # more than so few tiers can need
            raise IndexError
        spread = np.zeros((len(self.tiers), len(self.tiers)), np.int32)
        for run in self._in_runs():
            tiers, others, blocks = self.blocks_of(run)
            spread[tiers, others] = spread[others, tiers] = blocks
        return spread

    def _follow(self, start: Ints, marks: Words, slots: Any) -> Ints:
        """The blocks that marked slots of groups name."""
        rank = np.bitwise_count(marks << (63 - slots)) - 1
        back = self._entries.take(2 * start + (marks >> 32).view(np.int64) + rank)
        blocks = np.where(back, start - back, self.all_clear)
        if blocks.min(initial=ALL_BLOCKED) < 0:
            raise IndexError
        return blocks

    def _busy(self, reads: int) -> bool:
        """Counts reads, and says whether there have been enough to pay for the spread index."""
        self._reads += reads
        return self._reads > _READS_BEFORE_SPREADING and self.is_small

    def _by_id(self, values: Iterable[int], which: Codes) -> Any:
        """A list of `values[which]`, with None at holes. Sharing the ints keeps it small."""
        return np.array([*values, None], object)[np.where(self.codes >= 0, which, -1)].tolist()

    def _in_runs(self) -> Iterable[range]:
        tiers, run = range(len(self.tiers)), 1 + (1 << 20) // len(self.tiers)
        return (tiers[first : first + run] for first in tiers[::run])


def _bit(words: "memoryview[int]", block: int, row: int, col: int) -> bool:
    """One bit of a block. `row` and `col` each have just their place's bit set."""
    rows, cols = words[block], words[block + 1]
    if not (rows & row and cols & col):
        return False
    bit = (rows & row - 1).bit_count() * cols.bit_count() + (cols & col - 1).bit_count()
    return words[block + MASKS + (bit >> 6)] >> (bit & 63) & 1 == 1
