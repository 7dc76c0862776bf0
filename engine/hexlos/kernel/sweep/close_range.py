"""The close-range rule of `lob`, for the 64 observers of a tile at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import hex_distance, line_steps
from hexlos.kernel.compiler import routine
from hexlos.kernel.simd import bits, maximum, minimum, where
from hexlos.kernel.sweep.field import HOLE, Field, Heights, spread, tile_at
from hexlos.kernel.sweep.sextant import Sightings, observers, touch
from hexlos.matrix.tiling import SIDE
from hexlos.rules import CLOSE_RANGE
from hexlos.terrain import HexMap

_MOST_STEPS = 2 * CLOSE_RANGE


class CloseRange(NamedTuple):
    levels: Heights
    cover: Heights
    """Above 0 where a hex has an obstacle or a crest."""
    lines: NDArray[np.int64]
    """(line, step, 2), as differences of address. Step 0 is the far end and the number of steps;
    the rest go back towards the observer, each a hexside's two hexes, or one hex twice."""


def make_close_range(field: Field, hexmap: HexMap, applies: bool) -> CloseRange:
    if not applies:
        return CloseRange(field.heights, field.heights, np.zeros((0, _MOST_STEPS, 2), np.int64))
    around = range(-CLOSE_RANGE, CLOSE_RANGE + 1)
    longest = min(CLOSE_RANGE, field.reach)
    offsets = [(q, r) for q in around for r in around if 2 <= hex_distance(q, r) <= longest]
    lines = np.zeros((len(offsets), _MOST_STEPS, 2), np.int64)
    for line, (dq, dr) in zip(lines, offsets, strict=True):
        steps = line_steps(dq, dr)
        line[0] = dr * field.stride + dq, len(steps)
        for number, hexes in enumerate(reversed(steps), 1):
            line[number] = [r * field.stride + q for q, r in (hexes[0], hexes[-1])]
    cover = (hexmap.obstacle > 0) | hexmap.crest
    return CloseRange(spread(field, hexmap, hexmap.level), spread(field, hexmap, cover), lines)


@routine
def decide_close_range(
    field: Field, close: CloseRange, found: Sightings, row: int, col: int, address: int, layer: int
) -> None:
    """Replaces what the sweep found at close range."""
    eyes = observers(field, layer, address)
    for case in range(len(close.lines) * field.layers):
        line, target_layer = divmod(case, field.layers)
        target = target_layer * field.size + address + close.lines[line, 0, 0]
        # A hex is part of the higher end's hill if it is no higher than anything after it.
        hill = tile_at(field, field.heights, target)
        hidden = eyes > hill
        for number in range(1, close.lines[line, 0, 1] + 1):
            one, other = (
                address + close.lines[line, number, 0],
                address + close.lines[line, number, 1],
            )
            level, other_level = (
                tile_at(field, close.levels, one),
                tile_at(field, close.levels, other),
            )
            allowed = maximum(eyes, hill)
            blocks = (tile_at(field, close.cover, one) > 0) | (level > allowed)
            other_blocks = (tile_at(field, close.cover, other) > 0) | (other_level > allowed)
            blocked, pair_level = blocks | other_blocks, maximum(level, other_level)
            if field.both:
                is_pair = minimum(level, other_level) > HOLE
                blocked = where(is_pair, blocks & other_blocks, blocked)
                pair_level = where(is_pair, minimum(level, other_level), pair_level)
            hidden = hidden | blocked
            hill = where(pair_level > HOLE, minimum(hill, pair_level), hill)
        found.seen[target] = ~bits(hidden)
    reach = SIDE - 1 + CLOSE_RANGE
    touch(found, row - CLOSE_RANGE, row + reach, col - CLOSE_RANGE, col + reach)
