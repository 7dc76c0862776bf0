"""What is to be built, checked, and its division into batches of tiers."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import numba
import numpy as np

from hexlos.checks import LISTED, listed, whole
from hexlos.errors import BuildError, MapError, MapWarning, RulesError
from hexlos.grid import NOWHERE
from hexlos.kernel.affected import mark_affected
from hexlos.kernel.sweeper import tiles_in_reach
from hexlos.limits import MAX_HEIGHT, MAX_NUMBER
from hexlos.matrix import Mask
from hexlos.matrix.tiling import BLOCK_BYTES, SIDE, Tiling
from hexlos.precompute.edits import Edits
from hexlos.rules import Rules
from hexlos.store import FORMAT_VERSION, Contents
from hexlos.terrain import HexMap

_MOST_BATCH_BYTES = 1 << 28
"""What a batch's blocks would take if every one were needed."""


@dataclass(frozen=True)
class Plan:
    """The division depends only on the map and rules, so any machine can resume any other's."""

    contents: Contents
    edits: Edits | None = None
    """For an update that sweeps only some pairs."""
    version: int = FORMAT_VERSION
    least_batches: int = 64

    @classmethod
    def for_map(cls, hexmap: HexMap, rules: Rules | None, version: int = FORMAT_VERSION) -> "Plan":
        version = whole(version, "format", 1, FORMAT_VERSION, BuildError)
        if not isinstance(hexmap, HexMap):
            raise MapError(f"expected a HexMap, not {type(hexmap).__name__}; hexlos.load makes one")
        rules = (hexmap.rules or Rules()) if rules is None else rules
        if not isinstance(rules, Rules):
            raise RulesError(f'rules is {rules!r:.40}; give a Rules, such as hexlos.Rules("lob")')
        highest = int(hexmap.ground[hexmap.present].max()) + rules.eye + rules.heights[-1]
        if highest > MAX_HEIGHT:
            raise RulesError(
                f"with eye {rules.eye} and a unit height of {rules.heights[-1]}, an end is at "
                f"{highest:,} levels; the limit is {MAX_HEIGHT:,}"
            )
        walked = _walked_parts(hexmap, rules)
        if rules.sightline == "peak":
            _require_peaks(hexmap)
            if walked:
                raise RulesError(
                    f"peak-to-peak lines cannot have {walked[0]}, whose rule is for the hexes and "
                    "sides between two centres; use lines between centres"
                )
        beyond = walked + ["several unit heights"] * (len(rules.heights) > 1)
        if version == 1 and beyond:
            raise BuildError(
                f"format version 1 cannot hold {beyond[0]}; build the file without `format`"
            )
        if version == 1:
            hexmap = _without_hindrance(hexmap)
        _warn_of_flat_hindrance(hexmap, rules)
        _warn_of_coarse_curvature(hexmap, rules)
        table = rules.rule_set.table(hexmap.hex_size, hexmap.level_height, hexmap.grid.diameter)
        return cls(Contents(hexmap, rules, table), version=version)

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


def _walked_parts(hexmap: HexMap, rules: Rules) -> list[str]:
    """In words, what the map and rules have that the slopes of solid hexes do not decide."""
    parts = {
        f"the rule set {rules.name}": rules.rule_set.corners,
        "a hindrance limit": rules.hindrance_limit,
        "walls": hexmap.walls,
    }
    return [part for part, used in parts.items() if used]


def _without_hindrance(hexmap: HexMap) -> HexMap:
    """Readers of version 1 refuse points, which without a limit decide nothing."""
    terrain = hexmap.terrain and replace(hexmap.terrain, points={})
    return replace(hexmap, hindrance=np.zeros_like(hexmap.hindrance), terrain=terrain)


def _warn_of_flat_hindrance(hexmap: HexMap, rules: Rules) -> None:
    flat = (
        np.flatnonzero((hexmap.hindrance > 0) & (hexmap.obstacle == 0))
        if rules.hindrance_limit
        else ()
    )
    if len(flat):
        labels = listed([hexmap.label(hex_id) for hex_id in flat[:LISTED]], len(flat))
        message = f"hindrance with no height adds to hardly any line: give an obstacle to {labels}"
        warnings.warn(message, MapWarning, stacklevel=4)


def _warn_of_coarse_curvature(hexmap: HexMap, rules: Rules) -> None:
    if hexmap.curved and (rules.rule_set.rounds or rules.rule_set.clearance):
        message = (
            f"the rule set {rules.name} is too coarse for the Earth's curvature, and misplaces "
            "the horizon; use the rule set exact"
        )
        warnings.warn(message, MapWarning, stacklevel=4)


def _require_peaks(hexmap: HexMap) -> None:
    if hexmap.fine is None:
        raise RulesError(f"this map cannot have peak-to-peak lines: {hexmap.why_no_fine}")
    bare = np.flatnonzero(hexmap.present & (hexmap.fine.peak == NOWHERE))
    if len(bare):
        raise RulesError(
            f"this map cannot have peak-to-peak lines: hex {hexmap.label(bare[0])} has no raster "
            "cell under it"
        )
