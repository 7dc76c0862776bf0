"""A batch of tiles, swept: the unit that threads, clusters and resuming all deal in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.kernel.interrupts import interruptible
from hexlos.kernel.packing import MOST_WORDS, pack_blocks
from hexlos.kernel.sweeper import Sweeper
from hexlos.kernel.upward import TARGET
from hexlos.matrix.tiling import PLACES, Words
from hexlos.precompute.plan import Plan


class Swept(NamedTuple):
    """Upward blocks in order of target, so that each run of rows needs one slice of them."""

    batch: int
    pairs: NDArray[np.int32]
    """As in `Upward`, but a NUMBER is the size of the pair's packed block: 0 if wholly seen."""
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
    pairs = pairs.take(pairs[:, TARGET].argsort(kind="stable"), axis=0)
    words = np.empty(len(blocks) * MOST_WORDS, np.uint64)
    used = pack_blocks(pairs, blocks.reshape(-1), np.empty(PLACES, np.uint64), words)
    return pairs, words[:used].copy()
