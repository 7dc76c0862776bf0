"""What is to be built, and its division into batches of tiers."""

from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from hexlos.checks import whole
from hexlos.errors import BuildError
from hexlos.kernel.affected import mark_affected
from hexlos.kernel.sweeper import tiles_in_reach
from hexlos.limits import MAX_NUMBER
from hexlos.matrix import Mask
from hexlos.matrix.tiling import BLOCK_BYTES, SIDE, Tiling
from hexlos.precompute.edits import Edits
from hexlos.store import Contents

_MOST_BATCH_BYTES = 1 << 28
"""What a batch's blocks would take if every one were needed."""


@dataclass(frozen=True)
class Plan:
    """The division depends only on the map and rules, so any machine can resume any other's."""

    contents: Contents
    edits: Edits | None = None
    """For an update that sweeps only some pairs."""
    least_batches: int = 64

    @cached_property
    def tiling(self) -> Tiling:
        return Tiling(*self.contents.hexmap.shape)

    @cached_property
    def layers(self) -> int:
        return len(self.contents.rules.heights)

    @cached_property
    def tier_count(self) -> int:
        return self.tiling.count * self.layers

    @property
    def is_brief(self) -> bool:
        """Whether the whole sweep takes a few milliseconds."""
        return self.tier_count <= 36 and self.contents.rules.sightline != "peak"

    @cached_property
    def tiers_in_reach(self) -> int:
        return tiles_in_reach(self.tiling, self.contents.rules) * self.layers

    @cached_property
    def batch_size(self) -> int:
        """Tiers in a batch."""
        fits = _MOST_BATCH_BYTES // (self.tiers_in_reach * BLOCK_BYTES)
        return max(1, min(fits, -(-self.tier_count // self.least_batches), 256))

    @property
    def batches(self) -> range:
        return range(-(-self.tier_count // self.batch_size))

    def tiers(self, batches: range) -> range:
        size = self.batch_size
        return range(self.tier_count)[batches.start * size : batches.stop * size]

    def tiers_of(self, batch: int) -> range:
        return self.tiers(range(batch, batch + 1))

    def within_reach(self, tiers: range) -> range:
        """The tiers of the whole rows of tiles that hold everything that these can see."""
        line, reach = self.tiling.across * self.layers, self.contents.rules.max_range
        away = -(-reach // SIDE) if reach else self.tiling.down
        first, last = tiers[0] // line - away, tiers[-1] // line + away
        return range(max(first, 0) * line, min(last + 1, self.tiling.down) * line)

    def affected(self, tiers: range) -> Mask | None:
        """(one of `tiers`, any tile): the pairs to work out. None stands for all."""
        if self.edits is None:
            return None
        affected = np.zeros((len(tiers), self.tiling.count), np.bool_)
        near = self.within_reach(tiers) if tiers else tiers
        tiles = np.array(tiers, np.int64) // self.layers
        others = near.start // self.layers, near.stop // self.layers
        mark_affected(*self.edits, tiles, others, affected)
        return affected


def thread_count(threads: int | None) -> int:
    """By default, the cores that this process may use."""
    if threads is None:
        return int(numba.config.NUMBA_DEFAULT_NUM_THREADS)
    return whole(threads, "threads", 1, MAX_NUMBER, BuildError)
