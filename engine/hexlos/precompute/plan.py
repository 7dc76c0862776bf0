"""What is to be built, checked, and its division into batches of tiles."""

from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from hexlos.checks import whole
from hexlos.errors import BuildError, MapError, RulesError
from hexlos.grid import NOWHERE
from hexlos.kernel.affected import mark_affected
from hexlos.kernel.sweeper import tiles_in_reach
from hexlos.limits import MAX_HEIGHT, MAX_NUMBER
from hexlos.matrix import Mask
from hexlos.matrix.tiling import BLOCK_BYTES, SIDE, Tiling
from hexlos.precompute.edits import Edits
from hexlos.rules import Rules
from hexlos.store import Contents
from hexlos.terrain import HexMap

_MOST_BATCH_BYTES = 1 << 28
"""What a batch's blocks would take if every one were needed."""
_BATCHES = 64


@dataclass(frozen=True)
class Plan:
    """The division depends only on the map and rules, so any machine can resume any other's."""

    contents: Contents
    edits: Edits | None = None
    """For an update that sweeps only some pairs."""

    @classmethod
    def for_map(cls, hexmap: HexMap, rules: Rules | None) -> "Plan":
        if not isinstance(hexmap, HexMap):
            raise MapError(f"expected a HexMap, not {type(hexmap).__name__}; hexlos.load makes one")
        rules = (hexmap.rules or Rules()) if rules is None else rules
        if not isinstance(rules, Rules):
            raise RulesError(f'rules is {rules!r:.40}; give a Rules, such as hexlos.Rules("lob")')
        highest = int(hexmap.ground[hexmap.present].max()) + rules.eye
        if highest > MAX_HEIGHT:
            raise RulesError(
                f"with eye {rules.eye} an end is at {highest:,} levels; the limit is {MAX_HEIGHT:,}"
            )
        if rules.sightline == "peak":
            _require_peaks(hexmap)
        table = rules.rule_set.table(hexmap.hex_size, hexmap.level_height, hexmap.grid.diameter)
        return cls(Contents(hexmap, rules, table))

    @cached_property
    def tiling(self) -> Tiling:
        return Tiling(*self.contents.hexmap.shape)

    @cached_property
    def tiles_in_reach(self) -> int:
        return tiles_in_reach(self.tiling, self.contents.rules)

    @cached_property
    def batch_size(self) -> int:
        """Tiles in a batch."""
        fits = _MOST_BATCH_BYTES // (self.tiles_in_reach * BLOCK_BYTES)
        return max(1, min(fits, -(-self.tiling.count // _BATCHES), 256))

    @property
    def batches(self) -> range:
        return range(-(-self.tiling.count // self.batch_size))

    def tiles(self, batches: range) -> range:
        return range(self.tiling.count)[
            batches.start * self.batch_size : batches.stop * self.batch_size
        ]

    def within_reach(self, tiles: range) -> range:
        """The whole rows of tiles that hold everything that these tiles can see."""
        across, reach = self.tiling.across, self.contents.rules.max_range
        away = -(-reach // SIDE) if reach else self.tiling.down
        first, last = tiles[0] // across - away, tiles[-1] // across + away
        return range(max(first, 0) * across, min(last + 1, self.tiling.down) * across)

    def affected(self, tiles: range) -> Mask | None:
        """(one of `tiles`, any tile): the pairs to work out. None stands for all."""
        if self.edits is None:
            return None
        affected = np.zeros((len(tiles), self.tiling.count), np.bool_)
        others = self.within_reach(tiles) if tiles else tiles
        mark_affected(*self.edits, tiles.start, (others.start, others.stop), affected)
        return affected


def thread_count(threads: int | None) -> int:
    """By default, the cores that this process may use."""
    if threads is None:
        return int(numba.config.NUMBA_DEFAULT_NUM_THREADS)
    return whole(threads, "threads", 1, MAX_NUMBER, BuildError)


def _require_peaks(hexmap: HexMap) -> None:
    if hexmap.fine is None:
        raise RulesError(f"this map cannot have peak-to-peak lines: {hexmap.why_no_fine}")
    bare = np.flatnonzero(hexmap.present & (hexmap.fine.peak == NOWHERE))
    if len(bare):
        raise RulesError(
            f"this map cannot have peak-to-peak lines: hex {hexmap.label(bare[0])} has no raster "
            "cell under it"
        )
