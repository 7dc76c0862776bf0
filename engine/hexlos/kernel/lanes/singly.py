"""Lines that the vectors cannot hold go to the walk of one line, and are laid over the rest."""

from typing import NamedTuple

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.grid import NOWHERE, Ints, hex_distance
from hexlos.kernel.compiler import inlined, kernel
from hexlos.kernel.lanes.planes import Planes, address_at, row_start, spread, tile_corner
from hexlos.kernel.lanes.sightings import Sightings
from hexlos.kernel.references import by_reference
from hexlos.kernel.simd import signed
from hexlos.kernel.walk.landscape import Landscape, make_landscape
from hexlos.kernel.walk.lines import end_height, points_between
from hexlos.kernel.walk.sightline import BLOCKED
from hexlos.matrix.tiling import PLACES, SIDE, Words
from hexlos.rules import Rules
from hexlos.rules.tables import SlopeTable
from hexlos.terrain import HexMap

_MOST_WORDS = 1 << 20


class Walked(NamedTuple):
    """Words for `Sightings.seen`, for each of a batch of tiers."""

    starts: Ints
    """Where each tier's words start, and then where the last one's end."""
    places: Ints
    words: Words


class SingleLines:
    """Those at close range, and those longer than `vector_reach`."""

    def __init__(
        self, planes: Planes, hexmap: HexMap, rules: Rules, table: SlopeTable, vector_reach: int
    ) -> None:
        close = min(rules.rule_set.close_range, planes.reach)
        furthest = planes.reach if vector_reach < planes.reach else close
        down, across = (min(furthest + 1, side + SIDE) for side in (planes.rows, planes.cols))
        y, x = np.mgrid[-down : down + 1, -across : across + 1].reshape(2, -1)
        span = hex_distance(row_start(planes, y) + x - y * planes.stride, y)  # type: ignore[arg-type]
        chosen = (span > 1) & (span <= furthest) & ((span <= close) | (span > vector_reach))
        self._offsets = np.stack([y[chosen], x[chosen]], axis=1).astype(np.int64)
        self._planes, self._heights = planes, np.array(rules.heights, np.int64)
        self._words_a_tier = len(self._offsets) * planes.layers
        self.tiers_at_once = max(_MOST_WORDS // max(self._words_a_tier, 1), 1)
        if self._words_a_tier:
            self._land = make_landscape(hexmap, rules, table)
            self._ids = spread(planes, hexmap, np.arange(hexmap.grid.size, dtype=np.int32), NOWHERE)

    def walk(self, tiers: Ints, stop: NDArray[np.uint8]) -> Walked:
        room = len(tiers) * self._words_a_tier
        starts = np.zeros(len(tiers) + 1, np.int64)
        walked = Walked(starts, np.empty(room, np.int64), np.empty(room, np.uint64))
        if self._words_a_tier:
            lines = self._ids, self._offsets, self._heights, tiers
            _walk_singly(self._planes, self._land, *lines, walked, stop)
        return walked


@kernel
def _walk_singly(
    planes: Planes,
    land: Landscape,
    ids: NDArray[np.int32],
    offsets: Ints,
    heights: Ints,
    tiers: Ints,
    walked: Walked,
    stop: NDArray[np.uint8],
) -> None:
    land, count = by_reference(land), 0
    for number, tier in enumerate(tiers):
        row, col = tile_corner(planes, tier // planes.layers)
        own, own_height = address_at(planes, row, col), heights[tier % planes.layers]
        for offset in range(len(offsets)):
            y, x = row + offsets[offset, 0], col + offsets[offset, 1]
            if stop[0] or not (-SIDE < y < planes.rows and -SIDE <= x <= planes.cols):
                continue
            far = address_at(planes, y, x)
            for layer in range(planes.layers):
                clear = uint64(0)
                for place in range(PLACES):
                    shift = row_start(planes, place >> 3) + (place & 7)
                    a, b = signed(ids[uintp(own + shift)]), signed(ids[uintp(far + shift)])
                    if a == NOWHERE or b == NOWHERE:
                        continue
                    a_end, b_end = (
                        end_height(land, a, own_height),
                        end_height(land, b, heights[layer]),
                    )
                    if a_end <= b_end and points_between(land, a, b, a_end, b_end) != BLOCKED:
                        clear |= uint64(1) << uint64(place)
                walked.places[count], walked.words[count] = layer * planes.size + far, clear
                count += 1
        walked.starts[number + 1] = count


@inlined
def lay_over(walked: Walked, number: int, found: Sightings) -> None:
    """For a batch's tier of that number."""
    for at in range(walked.starts[number], walked.starts[number + 1]):
        found.seen[uintp(walked.places[uintp(at)])] = walked.words[uintp(at)]
