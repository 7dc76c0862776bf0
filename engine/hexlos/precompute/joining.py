"""The second pass: from swept batches to the rows of the matrix, a band of tiers at a time."""

import threading
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hexlos.errors import BuildError
from hexlos.kernel.interrupts import interruptible
from hexlos.kernel.join import NOTHING_SEEN, OldRows, Rows, Spare, Tiers, join_rows
from hexlos.kernel.packing import MOST_WORDS
from hexlos.kernel.upward import WHOLLY_SEEN, Upward
from hexlos.matrix import Matrix, Words
from hexlos.matrix.interface import TILE_RECORD
from hexlos.matrix.tiling import PLACES
from hexlos.precompute.journal import Journal
from hexlos.precompute.plan import Plan
from hexlos.store.versions import VERSIONS

_BANDS = 16
_LEAST_BAND_BYTES, _MOST_BAND_BYTES = 1 << 21, 1 << 25
"""Small bands share out well and stay in the CPU's cache; large ones need fewer reads."""


class MissingBlock(Exception):
    """The old matrix of an update names a block that it does not have."""


class Band(NamedTuple):
    rows: Rows
    opened: int
    closed: int
    """Ordered pairs that an update changed."""


class Sink(Protocol):
    def append(self, words: Words, index: Any) -> None: ...
    def finish(self, tiers: NDArray[np.void], exposure: NDArray[np.uint32]) -> None: ...


class MemorySink:
    """Collects a matrix that has no file."""

    matrix: Matrix

    def __init__(self, plan: Plan) -> None:
        self._tiling, self._encoding = plan.tiling, VERSIONS[plan.version].encoding
        self._index: list[NDArray[np.uint32]] = []
        self._words = [self._encoding.SHARED]

    def append(self, words: Words, index: Any) -> None:
        self._index.append(index)
        self._words.append(words)

    def finish(self, tiers: NDArray[np.void], exposure: NDArray[np.uint32]) -> None:
        index = None if self._encoding.packed else np.concatenate(self._index)
        words = np.concatenate(self._words)
        self.matrix = self._encoding(self._tiling, tiers, exposure, words, index)


class Joiner:
    """`join` may run on many threads; `deliver` takes its results in order."""

    def __init__(self, plan: Plan, journal: Journal, old: Matrix | None) -> None:
        self._plan, self._journal, self._old = plan, journal, old
        hexmap, rules, tiling = plan.contents.hexmap, plan.contents.rules, plan.tiling
        encoding, ends = VERSIONS[plan.version].encoding, np.empty((0, PLACES), np.int16)
        if not rules.overtop and rules.rule_set.rounds:
            heights = np.array(plan.contents.rules.heights, np.int16)[:, None]
            ends = (tiling.by_tile(hexmap.ground)[:, None] + heights).reshape(-1, PLACES)
        present = tiling.pack(hexmap.present).repeat(plan.layers)
        self._tiers = Tiers(present, tiling.across, plan.layers, ends, encoding.packed)
        self._records = np.zeros(plan.tier_count, TILE_RECORD)
        self._records["present"] = present
        self._exposures: dict[int, NDArray[np.uint32]] = {}
        """By thread, since a block adds to the counts of tiers outside its band."""
        self._words, self._entries = len(encoding.SHARED), 0
        self.opened = self.closed = 0

    def bands(self) -> list[range]:
        """Runs of batches, each of about the same size."""
        plan = self._plan
        columns = len(plan.within_reach(range(plan.tier_count // 2, plan.tier_count // 2 + 1)))
        sizes = self._journal.bytes_by_batch() * (1 if self._tiers.packed else 5)
        sizes += 8 * columns * plan.batch_size
        if self._old is not None:
            sizes += self._old.words.nbytes // len(sizes)
        limit = min(max(sizes.sum() // _BANDS, _LEAST_BAND_BYTES), _MOST_BAND_BYTES)
        starts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // limit, prepend=-1)).tolist()
        return [range(*ends) for ends in zip(starts, [*starts[1:], len(sizes)], strict=True)]

    def warm_up(self) -> None:
        """Compiles the kernel, on the calling thread, where Ctrl-C can stop it."""
        nothing = Upward(np.empty((0, 3), np.int64), np.empty(0, np.uint64))
        with interruptible():
            self._join(range(0), range(0), nothing, nothing)

    def join(self, batches: range) -> Band:
        plan, read = self._plan, self._journal.read
        tiers = plan.tiers(batches)
        columns = plan.within_reach(tiers)
        nearby = range(columns[0] // plan.batch_size, columns[-1] // plan.batch_size + 1)
        if self._tiers.packed:  # only the upper triangle
            line = plan.tiling.across * plan.layers
            columns = range(tiers.start // line * line, columns.stop)
            nearby = range(batches.start, nearby.stop)
        return self._join(tiers, columns, read(batches, nearby), read(nearby, batches))

    def _join(self, tiers: range, columns: range, looking: Upward, looked_at: Upward) -> Band:
        shape, packed = (len(tiers), len(columns)), self._tiers.packed
        old = self._old_rows(tiers, columns)
        blocks = len(looking.pairs) + len(looked_at.pairs) + np.count_nonzero(old.blocks >= 0)
        # Room for the worst case. Only the part that gets filled takes real memory.
        words = np.empty(blocks * MOST_WORDS + len(tiers) * (len(columns) + 2), np.uint64)
        entries = words.view(np.uint32) if packed else np.empty(shape, np.uint32).reshape(-1)
        records = np.zeros((len(tiers), 5), np.int64)
        rows = Rows(tiers.start, columns.start, records, words, entries, self._own_exposure())
        tables = np.full(shape, NOTHING_SEEN, np.int64), np.full(shape, NOTHING_SEEN, np.int64)
        spare = Spare(*np.empty((2, PLACES), np.uint64))
        word_count, entry_count, opened, closed = join_rows(
            self._tiers, looking, looked_at, old, rows, tables, spare
        )
        filled = rows._replace(words=words[:word_count], entries=entries[:entry_count])
        return Band(filled, opened, closed)

    def _own_exposure(self) -> NDArray[np.uint32]:
        thread, plan = threading.get_ident(), self._plan
        if thread not in self._exposures:
            self._exposures[thread] = np.zeros((plan.tier_count, plan.layers, PLACES), np.uint32)
        return self._exposures[thread]

    def _old_rows(self, tiers: range, columns: range) -> OldRows:
        old, plan, shape = self._old, self._plan, (len(tiers), len(columns))
        if old is None or not tiers:
            words = np.empty(0, np.uint64)
            words.flags.writeable = False  # like a file's, so that one compiled kernel serves
            unused = np.empty((0, 0), np.int64)
            return OldRows(unused, words, self._tiers.present, unused.astype(np.bool_))
        try:
            owners, others, blocks = old.blocks_of(tiers)
        except IndexError:
            raise MissingBlock from None
        table = np.full(shape, NOTHING_SEEN)
        near = (others >= (owners if old.packed else columns.start)) & (others < columns.stop)
        blocks[blocks == old.all_clear] = WHOLLY_SEEN
        table[owners[near] - tiers.start, others[near] - columns.start] = blocks[near]
        affected = plan.affected(tiers)
        if affected is None:
            affected = np.ones(shape, np.bool_)
        else:
            affected = affected.repeat(plan.layers, axis=1)[:, columns.start : columns.stop].copy()
        return OldRows(table, old.words, old.present.repeat(plan.layers), affected)

    def deliver(self, band: Band, sink: Sink) -> None:
        rows, packed = band.rows, self._tiers.packed
        rows.records[:, 0] += self._words if packed else self._entries
        for name, values in zip(TILE_RECORD.names or (), rows.records.T, strict=False):
            self._records[name][rows.first : rows.first + len(values)] = values
        if not packed:
            if self._words + len(rows.words) > PLACES << 32:
                raise BuildError("the matrix needs more than 2 TB of blocks; set a maximum range")
            rows.entries[:] += (rows.entries > 1) * np.uint32(self._words // PLACES - 2)
        sink.append(rows.words, rows.entries)
        self._words += len(rows.words)
        self._entries += len(rows.entries)
        self.opened, self.closed = self.opened + band.opened, self.closed + band.closed

    def finish(self, sink: Sink) -> None:
        plan, hexmap, layers = self._plan, self._plan.contents.hexmap, range(self._plan.layers)
        seen = sum(self._exposures.values(), start=np.uint32(0))
        by_tile = seen.reshape(-1, len(layers), len(layers), PLACES)
        by_id = [[plan.tiling.by_id(by_tile[:, to, at]) for to in layers] for at in layers]
        others = np.array(by_id) - hexmap.present
        if self._old is not None:  # only differences were counted, which wrap round
            others += self._old.exposure + plan.tiling.unpack(self._old.present)
        sink.finish(self._records, others.reshape(len(layers), len(layers), *hexmap.shape))
