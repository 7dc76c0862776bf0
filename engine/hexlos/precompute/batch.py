"""A batch of tiles, swept: the unit that threads, clusters and resuming all deal in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.kernel.interrupts import interruptible
from hexlos.kernel.packing import MOST_WORDS, SPARE_WORDS, merge_wholes, pack_blocks
from hexlos.kernel.sweeper import Sweeper
from hexlos.kernel.upward import TARGET
from hexlos.matrix.tiling import Words
from hexlos.precompute.plan import Plan

_WHOLES_WORTH_MERGING = 1024
"""With fewer in a batch, as on any small map, that kernel is not even compiled."""


class Swept(NamedTuple):
    """Upward blocks in order of target, so that each run of rows needs one slice of them."""

    batch: int
    pairs: NDArray[np.int32]
    """As in `UpwardBuffer`, but a NUMBER is a packed size, or a run as in `merge_wholes`."""
    words: Words


class BatchSweeper:
    """Any number of threads may share one."""

    def __init__(self, plan: Plan) -> None:
        self._plan, contents = plan, plan.contents
        self._sweeper = Sweeper(contents.hexmap, contents.rules, contents.table)
        self.stop = self._sweeper.stop

    @classmethod
    def warmed_up(cls, plan: Plan) -> "BatchSweeper":
        """Compiles its kernels on the calling thread, where Ctrl-C can stop that."""
        with interruptible():
            sweeper = cls(plan)
            sweeper.sweep_tiers(range(0))
        return sweeper

    def sweep(self, batch: int) -> Swept:
        return Swept(batch, *self.sweep_tiers(self._plan.tiers_of(batch)))

    def sweep_tiers(self, tiers: range) -> tuple[NDArray[np.int32], Words]:
        plan, observers = self._plan, np.arange(tiers.start, tiers.stop, dtype=np.int64)
        pairs, blocks = self._sweeper.sweep(observers, plan.affected(tiers))
        if len(pairs) - len(blocks) > _WHOLES_WORTH_MERGING:
            pairs = pairs[: merge_wholes(pairs, np.zeros(plan.tier_count, np.int64))]
        # NumPy sorts narrow integers by radix, which is several times as fast.
        targets = pairs[:, TARGET].astype(np.min_scalar_type(plan.tier_count))
        pairs = pairs.take(targets.argsort(kind="stable"), axis=0)
        words = np.empty(len(blocks) * MOST_WORDS, np.uint64)
        used = pack_blocks(pairs, blocks.reshape(-1), np.empty(SPARE_WORDS, np.uint64), words)
        return pairs, words[:used].copy()
