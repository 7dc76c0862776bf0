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
    """As in `Upward`, but a NUMBER is a packed block's size, or a run as in `merge_wholes`."""
    words: Words


def make_sweeper(plan: Plan) -> Sweeper:
    """Also compiles its kernels, on the calling thread, where Ctrl-C can stop that."""
    with interruptible():
        sweeper = Sweeper(plan.contents.hexmap, plan.contents.rules, plan.contents.table)
        sweep_tiers(plan, sweeper, range(0))
    return sweeper


def sweep_batch(plan: Plan, sweeper: Sweeper, batch: int) -> Swept:
    return Swept(batch, *sweep_tiers(plan, sweeper, plan.tiers(range(batch, batch + 1))))


def sweep_tiers(plan: Plan, sweeper: Sweeper, tiers: range) -> tuple[NDArray[np.int32], Words]:
    observers = np.arange(tiers.start, tiers.stop, dtype=np.int64)
    pairs, blocks = sweeper.sweep(observers, plan.affected(tiers))
    if len(pairs) - len(blocks) > _WHOLES_WORTH_MERGING:
        pairs = pairs[: merge_wholes(pairs, np.zeros(plan.tier_count, np.int64))]
    # NumPy sorts narrow integers by radix, which is several times as fast.
    targets = pairs[:, TARGET].astype(np.min_scalar_type(plan.tier_count))
    pairs = pairs.take(targets.argsort(kind="stable"), axis=0)
    words = np.empty(len(blocks) * MOST_WORDS, np.uint64)
    used = pack_blocks(pairs, blocks.reshape(-1), np.empty(SPARE_WORDS, np.uint64), words)
    return pairs, words[:used].copy()
