"""Settles whole pairs of tiles across seas and plains, with no line looked at.

A top that is no higher than the lower end is never in the way. So where nothing in the rectangle
round two tiles stands above any observer, each observer sees whatever is at least as high.
"""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined, not_inlined
from hexlos.kernel.lanes.planes import NO_HEX, Heights, Planes, address_at, tiles_in_reach
from hexlos.kernel.lanes.sightings import Sightings, tile_number
from hexlos.kernel.sweep.summits import highest_within_one
from hexlos.kernel.upward import WHOLLY_SEEN, UpwardBuffer, keep_pair
from hexlos.limits import MAX_NUMBER
from hexlos.matrix.tiling import SIDE, Tiling
from hexlos.rules import Rules

_LEAST, _GREATEST = range(2)


class Plains(NamedTuple):
    highest: Heights
    """(tile row, tile column): of all that could be in the way, in the tile or next to it."""
    ends: Heights
    """(tile row, tile column, layer, 2): the least and the greatest end."""
    reach: int
    close: int
    """Tiles this near are left to the sweep, since the close-range rule ignores heights."""
    both_ways: bool
    """Whether a line between level ends must be found clear from each."""


def make_plains(planes: Planes, tops: Heights, rules: Rules) -> Plains:
    """`tops` is by address."""
    tiling = Tiling(planes.rows, planes.cols)
    addresses = address_at(planes, *np.ogrid[: planes.rows, : planes.cols])  # type: ignore[arg-type]

    def by_tile(values: Heights) -> Heights:
        return tiling.by_tile(values[addresses], NO_HEX).reshape(tiling.down, tiling.across, -1)

    layers = planes.heights.reshape(-1, planes.size)[: planes.layers]
    ends = np.stack([by_tile(layer) for layer in layers], axis=2)
    least = np.where(ends == NO_HEX, np.int16(-NO_HEX), ends).min(axis=3)
    return Plains(
        highest=by_tile(highest_within_one(tops, planes.stride)).max(axis=2),
        ends=np.stack([least, ends.max(axis=3)], axis=3),
        reach=rules.max_range or MAX_NUMBER,
        close=1 if rules.rule_set.close_range else -1,
        both_ways=rules.level_ends_differ,
    )


@inlined
def is_on_plain(plains: Plains, layer: int, row: int, col: int) -> bool:
    row, col = row // SIDE, col // SIDE
    return plains.highest[row, col] <= plains.ends[row, col, layer, _LEAST]  # type: ignore[no-any-return]


@not_inlined
def settle_plain(
    planes: Planes,
    plains: Plains,
    found: Sightings,
    out: UpwardBuffer,
    tier: int,
    row: int,
    col: int,
    wanted: NDArray[np.bool_],
) -> int:
    """Keeps the wholly seen pairs. Strikes settled tiles from `wanted`, and counts them."""
    rows, cols = tiles_in_reach(planes, row, planes.rows), tiles_in_reach(planes, col, planes.cols)
    row, col, settled = row // SIDE, col // SIDE, 0
    eyes = plains.ends[row, col, tier % planes.layers]
    least, greatest = eyes[_LEAST], eyes[_GREATEST]
    for stop, towards in ((rows.stop, 1), (rows.start - 1, -1)):
        first, last = cols.start, cols.stop - 1
        for y in range(row, stop, towards):
            # The rectangle stays open only as far to each side as every row before did.
            left = right = col
            if plains.highest[y, col] > least:
                break
            while left > first and plains.highest[uintp(y), uintp(left - 1)] <= least:
                left -= 1
            while right < last and plains.highest[uintp(y), uintp(right + 1)] <= least:
                right += 1
            first, last = left, right
            for x in range(first, last + 1):
                tile = tile_number(planes, found, y, x)
                down, across = SIDE * (abs(y - row) + 1), SIDE * (abs(x - col) + 1)
                is_settled = wanted[uintp(tile)] and max(down, across + down // 2) <= plains.reach
                is_settled &= max(abs(y - row), abs(x - col)) > plains.close
                ends = plains.ends[uintp(y), uintp(x)]
                for layer in range(planes.layers):
                    is_settled &= ends[layer, _LEAST] >= greatest or ends[layer, _GREATEST] < least
                for layer in range(planes.layers * is_settled):
                    target = tile * planes.layers + layer
                    # Between level tiles, one direction is enough.
                    needed = plains.both_ways or target >= tier or ends[layer, _GREATEST] > least
                    if needed and ends[layer, _GREATEST] >= least:
                        keep_pair(out, tier, target, WHOLLY_SEEN)
                wanted[uintp(tile)] &= not is_settled
                settled += is_settled
    return settled
