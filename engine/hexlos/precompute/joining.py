"""The second pass: from swept batches to the rows of the matrix, a band of tiers at a time."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.kernel.interrupts import interruptible
from hexlos.kernel.join import (
    EVERY_PLACE,
    NOTHING_SEEN,
    Table,
    count_opened,
    join_halves,
    place_halves,
    write_rows,
)
from hexlos.kernel.packing import MOST_WORDS, SPARE_WORDS
from hexlos.kernel.upward import WHOLLY_SEEN
from hexlos.matrix import Matrix, Words
from hexlos.matrix.packed import TILE_RECORD
from hexlos.matrix.tiling import PLACES
from hexlos.precompute.journal import Journal, Slice
from hexlos.precompute.plan import Plan
from hexlos.store import StoredFile
from hexlos.store.header import missing_block

_BANDS = 16
_LEAST_BAND_BYTES, _MOST_BAND_BYTES = 1 << 21, 1 << 25
"""Small bands share out well and stay in the CPU's cache; large ones need fewer reads."""
_MOST_OLD_WORDS = 1 << 30
"""A band of a sound file has far fewer, and a table could not name many more."""


class Band(NamedTuple):
    first: int
    records: Ints
    """(row, 5): the first fields of its tier records, with `start` counted from its own words."""
    words: Words
    opened: int
    """Ordered pairs that an update made clear."""


class Joiner:
    """`join` may run on many threads; `deliver` takes its results in order."""

    def __init__(self, plan: Plan, journal: Journal, old: StoredFile | None = None) -> None:
        """`old` is the file that an update starts from."""
        self._plan, self._journal, self._old_file = plan, journal, old
        self._old = old.matrix if old else None
        hexmap, rules, tiling = plan.contents.hexmap, plan.contents.rules, plan.tiling
        self._ends = None
        if rules.level_ends_differ:
            heights = np.array(rules.heights, np.int16)[:, None]
            self._ends = (tiling.by_tile(hexmap.ground)[:, None] + heights).reshape(-1, PLACES)
        self._present = tiling.pack(hexmap.present).repeat(plan.layers)
        self._tiles = np.indices((tiling.down, tiling.across, plan.layers)).reshape(3, -1).T.copy()
        self._records = np.zeros(plan.tier_count, TILE_RECORD)
        self._records["present"] = self._present
        self._exposures: dict[tuple[int, bool], NDArray[np.uint32]] = {}
        """By thread, since a block adds to the counts of tiers outside its band."""
        self._words, self.opened = len(Matrix.SHARED), 0

    def bands(self) -> list[range]:
        """Runs of batches, each of about the same size."""
        plan = self._plan
        columns = len(plan.within_reach(range(plan.tier_count // 2, plan.tier_count // 2 + 1)))
        sizes = self._journal.bytes_by_batch() + 8 * columns * plan.batch_size
        if self._old is not None:
            sizes += self._old.words.nbytes // len(sizes)
        limit = min(max(sizes.sum() // _BANDS, _LEAST_BAND_BYTES), _MOST_BAND_BYTES)
        starts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // limit, prepend=-1)).tolist()
        return [range(*ends) for ends in zip(starts, [*starts[1:], len(sizes)], strict=True)]

    def warm_up(self) -> None:
        """Compiles the kernels, on the calling thread, where Ctrl-C can stop that."""
        with interruptible():
            self._join(range(0), 0, [])

    def join(self, batches: range) -> Band:
        plan, slices = self._plan, self._journal.slices
        tiers = plan.tiers(batches)
        stop = plan.within_reach(tiers).stop
        nearby = range(batches.start, -(-stop // plan.batch_size))
        parts = slices(batches, nearby) + slices(nearby[len(batches) :], batches)
        return self._join(tiers, stop - tiers.start, parts)

    def _join(self, tiers: range, columns: int, slices: list[Slice]) -> Band:
        first, spare = tiers.start, np.empty(SPARE_WORDS, np.uint64)
        pairs = np.empty((sum(len(part.pairs) for part in slices), 3), np.int32)
        swept = sum(len(part.words) for part in slices)
        before, old_words = self._old_rows(tiers, columns, swept)
        # Room for the worst case. Only the part that gets filled takes real memory.
        blocks = len(pairs) if self._ends is None else len(tiers) * columns
        blocks += 0 if before is None else int(np.count_nonzero(before >= 0))
        end = swept + len(old_words)
        packed = np.empty(end + blocks * MOST_WORDS, np.uint64)
        self._journal.read(slices, pairs, packed)
        packed[swept:end] = old_words

        table, inward = np.full((2, len(tiers), columns), NOTHING_SEEN, np.int32)
        place_halves(pairs, first, table, inward)
        kept = self._unaffected(tiers, columns)
        if kept is not None:
            table[kept] = inward[kept] = NOTHING_SEEN
        exposure = self._exposure(old=False)
        join_halves(first, table, inward, packed, end, self._present, self._ends, exposure, spare)
        opened = 0 if before is None else self._compare(first, before, table, kept, packed)

        records, seen = np.zeros((len(tiers), 5), np.int64), np.empty((columns, 2), np.int64)
        words = np.empty(blocks * MOST_WORDS + len(tiers) * (2 * columns + 2), np.uint64)
        tiles, entries = self._tiles[first:], words.view(np.uint32)
        used = write_rows(table, packed, tiles, self._plan.layers, records, words, entries, seen)
        return Band(first, records, words[:used], opened)

    def _exposure(self, old: bool) -> NDArray[np.uint32]:
        """This thread's counts: of the blocks that it joins, or of the old ones in their place."""
        key, plan = (threading.get_ident(), old), self._plan
        if key not in self._exposures:
            shape = plan.tier_count, plan.layers, EVERY_PLACE + 1
            self._exposures[key] = np.zeros(shape, np.uint32)
        return self._exposures[key]

    def _old_rows(self, tiers: range, columns: int, start: int) -> tuple[Table | None, Words]:
        """A table of the old blocks, at the heights that are still stored, and their words.

        The table names them as if the words were put at `start`.
        """
        old, file, plan = self._old, self._old_file, self._plan
        if old is None or file is None:
            return None, np.empty(0, np.uint64)
        tiles = tiers.start // plan.layers, -(-tiers.stop // plan.layers)
        try:
            *ends, blocks = old.blocks_of(range(tiles[0] * old.layers, tiles[1] * old.layers))
        except IndexError:
            raise missing_block(file.name) from None
        heights, gone = plan.contents.rules.heights, plan.tier_count
        layers = np.array([heights.index(h) if h in heights else gone for h in file.rules.heights])
        row, column = (
            tier // old.layers * plan.layers + layers[tier % old.layers] - tiers.start
            for tier in ends
        )
        near = (row >= 0) & (row < len(tiers)) & (column >= row) & (column < columns)
        blocks = blocks[near]
        mixed = blocks != old.all_clear
        low, high = blocks[mixed].min(initial=len(old.words)), blocks[mixed].max(initial=0)
        if high - low > _MOST_OLD_WORDS:
            raise missing_block(file.name)
        table = np.full((len(tiers), columns), NOTHING_SEEN, np.int32)
        table[row[near], column[near]] = np.where(mixed, blocks - low + start, WHOLLY_SEEN)
        return table, old.words[low : high + MOST_WORDS]

    def _unaffected(self, tiers: range, columns: int) -> NDArray[np.bool_] | None:
        affected = self._plan.affected(tiers)
        if affected is None:
            return None
        return ~affected.repeat(self._plan.layers, axis=1)[:, tiers.start : tiers.start + columns]

    def _compare(
        self, first: int, before: Table, table: Table, kept: NDArray[np.bool_] | None, packed: Words
    ) -> int:
        """Counts the pairs that have opened, and enters the blocks that are `kept` in `table`."""
        assert self._old is not None
        were, spare = self._old.present.repeat(self._plan.layers), np.empty(SPARE_WORDS, np.uint64)
        opened = count_opened(first, before, table, packed, were, self._present, spare)
        if kept is not None:
            np.copyto(table, before, where=kept)
            before[kept] = NOTHING_SEEN
            nothing, exposure = np.full_like(before, NOTHING_SEEN), self._exposure(old=True)
            join_halves(first, before, nothing, packed, 0, were, None, exposure, spare)
        return opened

    def deliver(self, band: Band) -> Words:
        """Gives the words that come next in the matrix."""
        band.records[:, 0] += self._words
        for name, values in zip(TILE_RECORD.names or (), band.records.T, strict=False):
            self._records[name][band.first : band.first + len(values)] = values
        self._words += len(band.words)
        self.opened += band.opened
        return band.words

    def finish(self) -> tuple[NDArray[np.void], NDArray[np.uint32]]:
        """The tier records, and the exposure by (from layer, to layer, row, column)."""
        plan, hexmap, old = self._plan, self._plan.contents.hexmap, self._old
        exposure = self._others_seen(hexmap.present, old=False)
        if old is not None and plan.edits is not None:
            exposure += old.exposure - self._others_seen(plan.tiling.unpack(old.present), old=True)
        return self._records, exposure.reshape(plan.layers, plan.layers, *hexmap.shape)

    def _others_seen(self, present: NDArray[np.bool_], old: bool) -> NDArray[np.uint32]:
        """Less one for each hex itself. In an update that may wrap round, and back again."""
        layers, by_id = range(self._plan.layers), self._plan.tiling.by_id
        counts = sum(each for (_, is_old), each in self._exposures.items() if is_old == old)
        assert isinstance(counts, np.ndarray)
        seen = counts[..., :EVERY_PLACE] + counts[..., EVERY_PLACE:] - 1
        by_tile = seen.reshape(-1, len(layers), len(layers), PLACES)
        others = np.array([[by_id(by_tile[:, to, at]) for to in layers] for at in layers])
        return np.where(present, others, np.uint32(0))
