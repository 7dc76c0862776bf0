"""What every encoding of a matrix answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.matrix.tiling import PLACES, Mask, Tiling, Words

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
ALL_BLOCKED = 0
"""Blocks are named by their first word. This one is shared by all tiers that see nothing."""

MOST_TIERS_SPREAD = 4096
"""Up to here (64 MB), a busy reader spreads the index out to one entry for every pair of tiers."""
_READS_BEFORE_SPREADING = 16
_CHUNK = 1 << 15
"""Pairs at a time: few enough that NumPy's temporaries stay in the CPU's cache."""

Codes = NDArray[np.int32]
Layers = tuple[int, int]
"""Of the two ends: which of the stored heights each has."""


class Compiled(NamedTuple):
    """A matrix in the form that compiled code reads."""

    codes: Codes
    spread: NDArray[np.int32]
    """The spread index, flat. Empty on a large map, where `rectangles` lead into the file's."""
    rectangles: Ints
    """By tier: start, top, left, height and width, then its own row, column and layer."""
    entries: NDArray[np.uint32]
    words: Words
    layers: int
    packed: bool


class QuickTables(NamedTuple):
    """For single pairs at layers (0, 0). The lists are by id, with None at holes."""

    spread: Any = ()
    row: Any = ()
    tier: Any = ()
    """The block of hexes `a` and `b` is `spread[row[a] + tier[b]]`."""
    read: Any = None
    """From that block, `a` and `b`, to the answer."""


class Matrix(ABC):
    """Sight between tiers. A tier is a tile at one stored height: `tile * layers + layer`.

    Ids are trusted, but the index never is: IndexError says that it names a missing block.
    """

    packed: bool
    SHARED: Words
    """The words begin with these: the blocks ALL_BLOCKED and `all_clear`."""
    all_clear: int
    """The block that is shared by all pairs of tiers that see each other whole."""

    def __init__(
        self,
        tiling: Tiling,
        tiers: NDArray[np.void],
        exposure: NDArray[np.uint32],
        words: Words,
        entries: NDArray[np.uint32] | None = None,
    ) -> None:
        """Without `entries`, they are halves of the words."""
        entries = words.view(np.uint32) if entries is None else entries
        # Read-only in memory as in a file, so that compiled code sees one type for both.
        words.flags.writeable = entries.flags.writeable = False
        self.tiling, self.tiers, self.words, self.entries = tiling, tiers, words, entries
        self.layers = len(tiers) // tiling.count
        self.exposure = exposure.reshape(self.layers, self.layers, tiling.rows * tiling.cols)
        self.present: Words = tiers["present"][:: self.layers].copy()
        self._reads = 0

    def __reduce__(self) -> tuple[Any, ...]:
        entries = None if self.packed else self.entries
        return type(self), (self.tiling, self.tiers, self.exposure, self.words, entries)

    @property
    def is_small(self) -> bool:
        """Whether a busy reader may spread its index out."""
        return len(self.tiers) <= MOST_TIERS_SPREAD

    @abstractmethod
    def pair(self, a: int, b: int, layers: Layers = (0, 0)) -> bool:
        """Whether one hex sees another."""

    def pairs(self, a: Ints, b: Ints, layers: tuple[Any, Any] = (0, 0)) -> Mask:
        """`pair`, for flat arrays of the same length. Either layer may be such an array too."""
        spread = self._busy(len(a) // PLACES + 1)
        answers = np.empty(len(a), np.bool_)
        for start in range(0, len(a), _CHUNK):
            part = slice(start, start + _CHUNK)
            ends = [self.codes.take(a[part]), self.codes.take(b[part])]
            for codes, layer in zip(ends, layers, strict=True) if self.layers > 1 else ():
                codes += PLACES * (layer[part] if np.ndim(layer) else layer)
            self._read_pairs(ends[0], ends[1], spread, answers[part])
        return answers

    @abstractmethod
    def row(self, hex_id: int, layers: Layers = (0, 0)) -> Words:
        """What one hex sees: a word for each tile. Bits at holes mean nothing."""

    @abstractmethod
    def rows(self, ids: Ints, layers: Layers = (0, 0)) -> Words:
        """`row`, for each of some hexes. It is for reading whole tiles, once."""

    def scattered_rows(self, ids: Ints, layers: Layers = (0, 0)) -> Words:
        """`rows`, for hexes here and there."""
        rows = [self.row(hex_id, layers) for hex_id in ids.tolist()]
        return np.array(rows, np.uint64).reshape(len(ids), self.tiling.count)

    @abstractmethod
    def union(self, ids: Ints, layers: Layers = (0, 0)) -> Words:
        """`row`, for what at least one of these hexes sees."""

    @abstractmethod
    def blocks_of(self, tiers: range) -> tuple[Ints, Ints, Ints]:
        """What these tiers' indexes hold, as the tier, the other tier and their block.

        Every block is checked to lie within `words`, so compiled code may trust it.
        """

    def quick_tables(self) -> QuickTables | None:
        """None until there have been reads enough to pay for them."""
        if not self._busy(1):
            return None
        (tiers, places), count = np.divmod(self.codes, PLACES), len(self.tiers)
        tier = self._by_id(range(count), tiers)
        row = self._by_id(range(0, count * count, count), tiers)
        return QuickTables(self._spread.reshape(-1).data, row, tier, self._bit_reader(tier, places))

    def compiled(self) -> Compiled:
        spread = self._spread.reshape(-1) if self.is_small else np.empty(0, np.int32)
        rectangles = np.stack(self._rectangles, axis=1, dtype=np.int64)
        return Compiled(
            self.codes, spread, rectangles, self.entries, self.words, self.layers, self.packed
        )

    def check_index(self) -> None:
        for tiers in self._in_runs():
            self.blocks_of(tiers)

    def has_hex(self, hex_id: int) -> bool:
        tile, place = self.tiling.locate(hex_id)
        on_grid = 0 <= hex_id < self.tiling.rows * self.tiling.cols
        return on_grid and bool(self.present.item(tile) >> place & 1)

    @cached_property
    def codes(self) -> Codes:
        """By id: 64 times its tier in layer 0, plus its place; or -1 at a hole."""
        firsts = np.arange(0, len(self.tiers) * PLACES, self.layers * PLACES, dtype=np.int32)
        codes = self.tiling.by_id(firsts[:, None] + np.arange(PLACES, dtype=np.int32))
        return np.where(self.tiling.unpack(self.present), codes, np.int32(-1))

    @abstractmethod
    def _read_pairs(self, first: Codes, second: Codes, spread: bool, answers: Mask) -> None: ...

    @abstractmethod
    def _bit_reader(self, tier: list[int], places: Codes) -> Callable[[int, int, int], bool]: ...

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

    @cached_property
    def _rectangles(self) -> list[NDArray[Any]]:
        """The columns of `Compiled.rectangles`. Unsigned, a place before a rectangle is past it."""
        tile, layer = np.divmod(np.arange(len(self.tiers), dtype=np.uint32), self.layers)
        sides = [self.tiers[name].copy() for name in ("top", "left", "height", "width")]
        start = self.tiers["start"].astype(np.int64)
        return [start, *sides, *np.divmod(tile, self.tiling.across), layer]

    def _slots(self, tiers: Any, others: Any) -> tuple[Ints, NDArray[np.uint32], Mask]:
        """Where the index of `tiers` starts, the slot of `others` in it, and whether it has one.

        Each is a tier, a slice of them, or an array.
        """
        start, top, left, height, width, row, col, layer = self._rectangles
        down, across, widths = row[others] - top[tiers], col[others] - left[tiers], width[tiers]
        inside = (down < height[tiers]) & (across < widths)
        slots = down * widths + across
        if self.layers > 1:
            slots = slots * self.layers + layer[others]
        return start[tiers], slots * inside, inside

    def _tiers_at(self, tiers: Ints, slots: Ints) -> Ints:
        """The inverse of `_slots`. Raises IndexError for a slot past the end of its rectangle."""
        _, top, left, height, width, *_ = self._rectangles
        cells, layer = np.divmod(slots, self.layers)
        down, across = np.divmod(cells, width[tiers])
        if (down >= height[tiers]).any():
            raise IndexError
        tiles: Ints = (top[tiers] + down) * self.tiling.across + left[tiers] + across
        return np.asarray(tiles * self.layers + layer)

    @cached_property
    def _spread(self) -> NDArray[np.int32]:
        """(tier, tier): their block."""
        if len(self.words) > 2**30 + 2 * PLACES:  # more than so few tiers can need
            raise IndexError
        spread = np.zeros((len(self.tiers), len(self.tiers)), np.int32)
        for run in self._in_runs():
            tiers, others, blocks = self.blocks_of(run)
            spread[tiers, others] = blocks
            if self.packed:
                spread[others, tiers] = blocks
        return spread


def counting(lengths: NDArray[Any]) -> Ints:
    """0 up to the first length, then 0 up to the second, and so on."""
    ends: Ints = lengths.cumsum(dtype=np.int64)
    starts: Ints = (ends - lengths).repeat(lengths)
    return np.arange(len(starts)) - starts
