"""The second pass: from swept batches to the rows of the matrix, a band of tiles at a time."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import BuildError
from hexlos.kernel.interrupts import interruptible
from hexlos.kernel.join import FIRST_OWN_BLOCK, NOTHING_SEEN, OldRows, Rows, Tiles, join_rows
from hexlos.kernel.upward import Upward
from hexlos.matrix import PlainMatrix
from hexlos.matrix.interface import TILE_RECORD
from hexlos.matrix.plain import ALL_CLEAR, SHARED_BLOCKS
from hexlos.matrix.tiling import PLACES, Tiling, Words
from hexlos.precompute.journal import Journal
from hexlos.precompute.plan import Plan

_BANDS = 32
_LEAST_BAND_BYTES, _MOST_BAND_BYTES = 1 << 21, 1 << 26
"""Small bands share out well and stay in the CPU's cache; large ones need fewer reads."""


class Band(NamedTuple):
    rows: Rows
    opened: int
    closed: int
    """Ordered pairs that an update changed."""


class Sink(Protocol):
    def append(self, index: NDArray[np.uint32], blocks: Words) -> None: ...
    def finish(self, tiles: NDArray[np.void], exposure: NDArray[np.uint32]) -> None: ...


class MemorySink:
    """Collects a matrix that has no file."""

    matrix: PlainMatrix

    def __init__(self, tiling: Tiling) -> None:
        self._tiling = tiling
        self._index: list[NDArray[np.uint32]] = []
        self._blocks = [SHARED_BLOCKS]

    def append(self, index: NDArray[np.uint32], blocks: Words) -> None:
        self._index.append(index)
        self._blocks.append(blocks)

    def finish(self, tiles: NDArray[np.void], exposure: NDArray[np.uint32]) -> None:
        index, blocks = np.concatenate(self._index), np.concatenate(self._blocks)
        self.matrix = PlainMatrix(self._tiling, tiles, exposure, index, blocks)


class Joiner:
    """`join` may run on many threads; `deliver` takes its results in order."""

    def __init__(self, plan: Plan, journal: Journal, old: PlainMatrix | None) -> None:
        self._plan, self._journal, self._old = plan, journal, old
        hexmap, rules, tiling = plan.contents.hexmap, plan.contents.rules, plan.tiling
        one_way = not rules.overtop and rules.rule_set.rounds
        ends = tiling.by_tile(hexmap.ground) if one_way else np.empty((0, PLACES), np.int16)
        self._map_tiles = Tiles(tiling.pack(hexmap.present), tiling.across, ends.copy())
        self._tiles = np.zeros(tiling.count, TILE_RECORD)
        self._exposure = np.zeros((tiling.count, PLACES), np.uint32)
        self._blocks = FIRST_OWN_BLOCK
        self.opened = self.closed = 0

    def bands(self) -> list[range]:
        """Runs of batches, each of about the same size."""
        plan = self._plan
        columns = len(plan.within_reach(range(plan.tiling.count // 2, plan.tiling.count // 2 + 1)))
        sizes = self._journal.bytes_by_batch() + 12 * columns * plan.batch_size
        if self._old is not None:
            sizes += self._old.blocks.nbytes // len(sizes)
        limit = min(max(sizes.sum() // _BANDS, _LEAST_BAND_BYTES), _MOST_BAND_BYTES)
        starts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // limit, prepend=-1)).tolist()
        return [range(*ends) for ends in zip(starts, [*starts[1:], len(sizes)], strict=True)]

    def warm_up(self) -> None:
        """Compiles the kernel, on the calling thread, where Ctrl-C can stop it."""
        nothing = Upward(np.empty((0, 3), np.int32), np.empty((0, PLACES), np.uint64))
        with interruptible():
            self._join(range(0), range(0), nothing, nothing)

    def join(self, batches: range) -> Band:
        plan = self._plan
        tiles = plan.tiles(batches)
        columns = plan.within_reach(tiles)
        nearby = range(columns[0] // plan.batch_size, columns[-1] // plan.batch_size + 1)
        looking, looked_at = (
            self._journal.read(batches, nearby),
            self._journal.read(nearby, batches),
        )
        return self._join(tiles, columns, looking, looked_at)

    def _join(self, tiles: range, columns: range, looking: Upward, looked_at: Upward) -> Band:
        shape = len(tiles), len(columns)
        old = self._old_rows(tiles, columns)
        most_blocks = (
            len(looking.pairs) + len(looked_at.pairs) + np.count_nonzero(old.numbers > ALL_CLEAR)
        )
        rows = Rows(
            first=tiles.start,
            rectangles=np.zeros((len(tiles), 4), np.int64),
            index=np.empty(len(tiles) * len(columns), np.uint32),
            blocks=np.empty((most_blocks, PLACES), np.uint64),
            exposure=np.zeros((len(tiles), PLACES), np.uint64),
        )
        numbers = np.full(shape, NOTHING_SEEN, np.int32), np.full(shape, NOTHING_SEEN, np.int32)
        words = np.empty(PLACES, np.uint64)
        entries, blocks, opened, closed = join_rows(
            self._map_tiles, looking, looked_at, old, rows, columns.start, numbers, words
        )
        return Band(
            rows._replace(index=rows.index[:entries], blocks=rows.blocks[:blocks]), opened, closed
        )

    def _old_rows(self, tiles: range, columns: range) -> OldRows:
        if self._old is None or not tiles:
            blocks = SHARED_BLOCKS.view()
            blocks.flags.writeable = False  # like a file's, so that one compiled kernel serves
            return OldRows(
                np.empty((0, 0), np.uint32),
                blocks,
                self._map_tiles.present,
                np.empty((0, 0), np.bool_),
            )
        numbers = np.empty((len(tiles), len(columns)), np.uint32)
        for tile, row in zip(tiles, numbers, strict=True):
            row[:] = self._old.block_numbers(tile)[columns.start : columns.stop]
        affected = self._plan.affected(tiles)
        if affected is None:
            affected = np.ones((len(tiles), self._plan.tiling.count), np.bool_)
        return OldRows(numbers, self._old.blocks, self._old.present, affected)

    def deliver(self, band: Band, sink: Sink) -> None:
        rows = band.rows
        if self._blocks + len(rows.blocks) > 2**32:
            raise BuildError("the matrix needs more than 2 TB of blocks; set a maximum range")
        rows.index[:] += (rows.index > ALL_CLEAR) * np.uint32(self._blocks - FIRST_OWN_BLOCK)
        sink.append(rows.index, rows.blocks)
        self._blocks += len(rows.blocks)
        tiles = slice(rows.first, rows.first + len(rows.rectangles))
        for name, values in zip(("top", "left", "height", "width"), rows.rectangles.T, strict=True):
            self._tiles[name][tiles] = values
        self._exposure[tiles] = rows.exposure
        self.opened, self.closed = self.opened + band.opened, self.closed + band.closed

    def finish(self, sink: Sink) -> None:
        sizes = self._tiles["height"].astype(np.uint64) * self._tiles["width"]
        self._tiles["start"], self._tiles["present"] = (
            sizes.cumsum() - sizes,
            self._map_tiles.present,
        )
        others_seen = self._plan.tiling.by_id(self._exposure) - self._plan.contents.hexmap.present
        sink.finish(self._tiles, others_seen)
