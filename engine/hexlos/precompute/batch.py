"""A batch of tiles, swept: the unit that threads, clusters and resuming all deal in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.kernel.interrupts import interruptible
from hexlos.kernel.sweeper import Sweeper
from hexlos.kernel.upward import NUMBER, TARGET
from hexlos.matrix.tiling import Words
from hexlos.precompute.plan import Plan


class Swept(NamedTuple):
    """Upward blocks in order of target tile, so that each run of rows needs one slice of them."""

    batch: int
    pairs: NDArray[np.int32]
    """As in `Upward`, but a NUMBER says only whether the pair has a block: the next in turn."""
    blocks: Words


def make_sweeper(plan: Plan) -> Sweeper:
    """Also compiles its kernels, on the calling thread, where Ctrl-C can stop that."""
    with interruptible():
        sweeper = Sweeper(plan.contents.hexmap, plan.contents.rules, plan.contents.table)
        sweeper.sweep(np.arange(0, dtype=np.int64), plan.affected(range(0)))
    return sweeper


def sweep_batch(plan: Plan, sweeper: Sweeper, batch: int) -> Swept:
    tiles = plan.tiles(range(batch, batch + 1))
    observers = np.arange(tiles.start, tiles.stop, dtype=np.int64)
    pairs, blocks = sweeper.sweep(observers, plan.affected(tiles))
    pairs = pairs.take(pairs[:, TARGET].argsort(kind="stable"), axis=0)
    numbers = pairs[:, NUMBER]
    return Swept(batch, pairs, blocks.take(numbers[numbers >= 0], axis=0))
