"""Builds by sweeping horizons, for lines between hex centres under a rule of slopes alone."""

import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.kernel.compiler import kernel, not_inlined
from hexlos.kernel.lanes.obstacles import SOLID, TOP, make_obstacles
from hexlos.kernel.lanes.planes import (
    NO_HEX,
    Heights,
    Planes,
    address_at,
    make_planes,
    plane_at,
    tile_corner,
    tiles_in_reach,
)
from hexlos.kernel.lanes.sightings import (
    Sightings,
    collect_blocks,
    make_sightings,
    tile_number,
    touch,
)
from hexlos.kernel.lanes.singly import SingleLines, Walked, lay_over
from hexlos.kernel.simd import bits, where
from hexlos.kernel.sweep.doubts import Doubts, doubtful_tops, make_doubts
from hexlos.kernel.sweep.horizon import Horizon, make_horizon
from hexlos.kernel.sweep.keys import Keys, make_keys
from hexlos.kernel.sweep.patch import Patch, make_patch
from hexlos.kernel.sweep.plains import Plains, is_on_plain, make_plains, settle_plain
from hexlos.kernel.sweep.quadtree import STACK_DEPTH, sweep_hexsides, sweep_sextant
from hexlos.kernel.sweep.sextant import DIRECTION_BINS, Sextant, make_sextant
from hexlos.kernel.sweep.summits import LARGEST_PATCH, make_summits
from hexlos.kernel.upward import UpwardBuffer
from hexlos.matrix.tiling import SIDE
from hexlos.rules import CLOSE_RANGE, Rules
from hexlos.rules.tables import SlopeTable
from hexlos.terrain import HexMap

FIRST_GROUPS, FIRST_SLOTS = 4, 1 << 16
"""The room that a horizon starts with. It doubles whenever a sweep runs out."""


class Scratch(NamedTuple):
    """One thread's working memory."""

    horizon: Horizon
    patch: Patch
    found: Sightings
    stack: NDArray[np.int64]
    bins: NDArray[np.int32]
    wanted: NDArray[np.bool_]
    """By tile."""


class HorizonSweep:
    def __init__(self, hexmap: HexMap, rules: Rules, table: SlopeTable) -> None:
        # The corner of a largest patch that overlaps the map stays within this margin.
        planes = make_planes(hexmap, rules, margin=2 * LARGEST_PATCH + 3 * SIDE)
        things = make_obstacles(planes, hexmap, rules, np.uint16)
        tops = things.tops.reshape(-1, planes.size)
        # After the ends come the solid tops, unless one of those serves, and any doubtful tops.
        layers = list(planes.heights.reshape(-1, planes.size))
        same = (number for number, ends in enumerate(layers) if np.array_equal(ends, tops[SOLID]))
        self._tops = next(same, len(layers))
        layers += [tops[SOLID]] * (self._tops == len(layers))
        has_doubts = things.has_soft or things.has_walls or things.corners
        layers += [doubtful_tops(planes, things)] if has_doubts else []
        self._planes = planes = planes._replace(heights=np.concatenate(layers))
        self._things = things if has_doubts else None
        self._summits = make_summits(np.max(layers, axis=0), planes.stride)
        self._keys = make_keys(planes, table, rules.overtop)
        highest = np.maximum(tops[TOP], layers[-1]) if has_doubts else tops[TOP]
        self._plains = make_plains(planes, highest, rules)
        self._singles = SingleLines(planes, hexmap, rules, table, planes.reach)
        self._local = threading.local()

    def add_blocks(self, out: UpwardBuffer, tiers: Ints, wanted: NDArray[np.bool_]) -> None:
        memory: dict[str, Any] = self._local.__dict__
        ground = self._planes, self._summits, self._keys, self._plains
        walked = self._singles.walk(tiers, out.stop)
        while True:
            if "scratch" not in memory:
                memory["scratch"] = self._scratch(memory.setdefault("room", 1))
            scratch, doubts = memory["scratch"]
            if sweep_tiles(*ground, walked, scratch, doubts, out, tiers, wanted):
                return
            out.filled[:] = 0
            memory["room"] *= 2
            del memory["scratch"]

    def _scratch(self, room: int) -> tuple[Scratch, Doubts | None]:
        planes, found = self._planes, make_sightings(self._planes)
        scratch = Scratch(
            make_horizon(
                self._keys.level_key, planes.reach, FIRST_GROUPS * room, FIRST_SLOTS * room
            ),
            make_patch(len(planes.heights) // planes.size, self._tops),
            found,
            stack=np.empty((STACK_DEPTH, 3), np.int64),
            bins=np.empty(DIRECTION_BINS + 2, np.int32),
            wanted=np.empty(found.touched.size, np.bool_),
        )
        return scratch, self._things and make_doubts(planes, self._keys, self._things)


@not_inlined
def _count_wanted_bins(
    planes: Planes,
    found: Sightings,
    sextant: Sextant,
    wanted: NDArray[np.bool_],
    bins: NDArray[np.int32],
) -> None:
    """Finds the directions in which the wanted tiles lie, as `sweep_sextant` takes them."""
    for number in range(len(bins)):
        bins[number] = number > 0 and not len(wanted)
    for row in tiles_in_reach(planes, sextant.row, planes.rows * (len(wanted) > 0)):
        for col in tiles_in_reach(planes, sextant.col, planes.cols):
            if not wanted[tile_number(planes, found, row, col)]:
                continue
            low, high, most_u, most_v = 1.0, 0.0, -1, -1
            for corner in range(4):  # of the box of offsets between the two tiles
                x = 2 * (col * SIDE - sextant.col) + (2 * SIDE - 1) * (2 * (corner & 1) - 1)
                y = row * SIDE - sextant.row + (SIDE - 1) * ((corner & 2) - 1)
                u, v = x * sextant.vy - y * sextant.vx, y * sextant.ux - x * sextant.uy
                most_u, most_v = max(most_u, u), max(most_v, v)
                low = min(low, v / (u + v) if u + v > 0 else 0.0)
                high = max(high, v / (u + v) if u + v > 0 else 1.0)
            if most_u >= 0 and most_v >= 0:
                last = int(min(high, 1.0) * DIRECTION_BINS)
                for number in range(int(max(low, 0.0) * DIRECTION_BINS), last + 1):
                    bins[number + 1] = 1
    for number in range(1, len(bins)):
        bins[number] += bins[number - 1]


@kernel
def sweep_tiles(
    planes: Planes,
    summits: Heights,
    keys: Keys,
    plains: Plains,
    walked: Walked,
    scratch: Scratch,
    doubts: Doubts | None,
    out: UpwardBuffer,
    tiers: Ints,
    all_wanted: NDArray[np.bool_],
) -> bool:
    """Adds the upward blocks of `tiers` to `out`. False if the horizon needs more room.

    `all_wanted` is (one of `tiers`, any tile), or has no columns if every pair is.
    """
    horizon, patch, found, stack, bins, unsettled = scratch
    for position, tier in enumerate(tiers):
        if out.stop[0] or not out.present[tier]:
            continue
        (row, col), layer = tile_corner(planes, tier // planes.layers), tier % planes.layers
        wanted = steered = all_wanted[position]
        if is_on_plain(plains, layer, row, col):
            for tile in range(len(unsettled)):
                unsettled[tile] = not len(wanted) or wanted[tile]
            wanted, in_reach = unsettled, len(tiles_in_reach(planes, row, planes.rows))
            in_reach *= len(tiles_in_reach(planes, col, planes.cols))
            settled = settle_plain(planes, plains, found, out, tier, row, col, wanted)
            if settled == in_reach:
                continue
            if 2 * settled > in_reach:  # or else steering would cost more than it saves
                steered = wanted

        # Where the tile has no hex, a height from which nothing is ever seen.
        address = address_at(planes, row, col)
        eyes = plane_at(planes, layer, address)
        present, eyes = bits(eyes > NO_HEX), where(eyes > NO_HEX, eyes, -NO_HEX)
        for plane in range(planes.layers):
            found.seen[plane * planes.size + address] = present
        near = SIDE - 1 + CLOSE_RANGE
        touch(found, row - CLOSE_RANGE, row + near, col - CLOSE_RANGE, col + near)
        for number in range(6):
            sextant = make_sextant(planes, row, col, address, number)
            _count_wanted_bins(planes, found, sextant, steered, bins)
            if not bins[-1]:
                continue
            if not sweep_sextant(
                planes, summits, keys, horizon, patch, found, doubts, sextant, eyes, bins, stack
            ):
                return False
            sweep_hexsides(planes, keys, patch.tops, found, sextant, eyes)
        lay_over(walked, position, found)
        collect_blocks(planes, found, out, tier, row, col, wanted)
    return True
