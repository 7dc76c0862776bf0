"""The walk of one line: it serves whatever the sweep cannot."""

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel, shared, step
from hexlos.kernel.simd import load, lowest_bit, store
from hexlos.kernel.upward import (
    NUMBER,
    OBSERVER,
    TARGET,
    Upward,
    UpwardBuffer,
    keep_block,
    whole_block,
)
from hexlos.kernel.walk.cells import distance, walk_cells
from hexlos.kernel.walk.centres import make_course, walk_centres
from hexlos.kernel.walk.landscape import ADDRESS, Landscape, ground_at
from hexlos.kernel.walk.sightline import BLOCKED, make_sightline
from hexlos.matrix.tiling import PLACES, Words


@step
def end_height(land: Landscape, hex_id: int, unit_height: int) -> int:
    return ground_at(land, land.places[uintp(hex_id), ADDRESS]) + land.rule.eye + unit_height


@shared
def points_between(land: Landscape, a: int, b: int, a_end: int, b_end: int) -> int:
    """The hindrance between two hexes whose ends are at these heights, or BLOCKED."""
    span = distance(land, a, b)
    if span <= 1 or span > land.rule.reach:
        return 0 if span <= 1 else BLOCKED
    low, high = (a, b) if a_end <= b_end else (b, a)
    line = make_sightline(land, min(a_end, b_end), max(a_end, b_end), span)
    # Between level ends, rounding can make the two directions differ, unless overtop decides.
    both_ways = a_end == b_end and len(land.limits) > 0 and not land.rule.overtop
    most = 0
    for _ in range(1 + both_ways):
        if land.cells.width:
            points = walk_cells(land, line, low, high)
        else:
            points = walk_centres(land, line, make_course(land, low, high))
        if points == BLOCKED:
            return BLOCKED
        most, low, high = max(most, points), high, low
    return most


@kernel
def walk_blocks(
    land: Landscape,
    ids: NDArray[np.int32],
    heights: NDArray[np.int64],
    swept: Upward,
    out: UpwardBuffer,
    block: Words,
) -> None:
    """Adds to `out` what is left of swept blocks once their lines are walked. `ids` is by tile."""
    layers = len(heights)
    for pair in range(len(swept.pairs)):
        if out.stop[0]:
            return
        observer, target = swept.pairs[pair, OBSERVER], swept.pairs[pair, TARGET]
        if swept.pairs[pair, NUMBER] < 0:
            store(block, 0, whole_block(out.present[target], out.present[observer]))
        else:
            store(block, 0, load(swept.blocks, swept.pairs[pair, NUMBER] * PLACES))
        own_ids, far_ids = ids[observer // layers], ids[target // layers]
        own_height, far_height = heights[observer % layers], heights[target % layers]
        for far in range(PLACES):
            waiting, high = block[far], far_ids[far]
            while waiting:
                own, waiting = lowest_bit(waiting), waiting & (waiting - uint64(1))
                low = own_ids[uintp(own)]
                span = distance(land, low, high)
                if span > 1:
                    ends = end_height(land, low, own_height), end_height(land, high, far_height)
                    line = make_sightline(land, ends[0], ends[1], span)
                    blocked = walk_centres(land, line, make_course(land, low, high)) == BLOCKED
                    block[far] ^= uint64(blocked) << uint64(own)
        keep_block(out, observer, target, load(block, 0))
