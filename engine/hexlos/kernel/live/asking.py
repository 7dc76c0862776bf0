"""Answers for pairs and for viewsheds."""

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel, step
from hexlos.kernel.live.changes import CHANGED, OPENING, UNITS, Live
from hexlos.kernel.live.stored import MISSING, stored_bit
from hexlos.kernel.simd import lowest_bit, signed
from hexlos.kernel.walk.landscape import Q, R
from hexlos.kernel.walk.lines import end_height, points_between
from hexlos.kernel.walk.sightline import BLOCKED
from hexlos.limits import MAX_HEIGHT
from hexlos.matrix.tiling import PLACES, Words
from hexlos.rules import CLOSE_RANGE

TOO_HIGH, DAMAGED = -2, -3
"""In place of points: an end is above the limit, or the file is damaged."""
_FEW_CHANGES = 16


@step
def _may_differ(live: Live, a: int, b: int, clear: bool) -> bool:
    """Whether a line's stored answer may no longer hold."""
    kind = CHANGED if clear else OPENING
    count, places = live.counters[kind], live.land.places
    if not (clear or count):
        return False
    q0, r0 = places[uintp(a), Q], places[uintp(a), R]
    dq, dr = places[uintp(b), Q] - q0, places[uintp(b), R] - r0
    span = max(abs(dq), abs(dr), abs(dq + dr))
    if clear and (span > live.land.rule.reach or (span <= CLOSE_RANGE and live.counters[UNITS])):
        return True
    # A peak-to-peak line strays from the hexes between the centres. And past some number of
    # changes, walking costs less than looking for one on the line.
    if count and (live.land.cells.width or count > _FEW_CHANGES + 2 * span):
        return True
    by_q, by_r = 2 * dq + dr, dq + 2 * dr
    corner, length = max(abs(dq - dr), abs(by_q), abs(by_r)), dq * by_q + dr * by_r
    for number in range(count):
        q, r = live.changed[kind, uintp(number), 0] - q0, live.changed[kind, uintp(number), 1] - r0
        if 3 * abs(dq * r - dr * q) <= corner and 0 <= q * by_q + r * by_r <= length:
            return True
    return False


@step
def _walk(live: Live, a: int, b: int, from_height: int, to_height: int) -> int:
    a_end, b_end = end_height(live.land, a, from_height), end_height(live.land, b, to_height)
    if max(a_end, b_end) > MAX_HEIGHT:
        return TOO_HIGH
    return points_between(live.land, signed(a), signed(b), a_end, b_end)


@step
def _layer(live: Live, height: int) -> int:
    for layer in range(len(live.heights)):
        if live.heights[layer] == height:
            return layer
    return -1


@step
def answer(live: Live, a: int, b: int, from_height: int, to_height: int, counting: bool) -> int:
    """A line's points, BLOCKED, TOO_HIGH or DAMAGED. Unless `counting`, points may be left at 0."""
    first, second = _layer(live, from_height), _layer(live, to_height)
    if first >= 0 and second >= 0:
        codes = live.matrix.codes
        bit = stored_bit(
            live.matrix, codes[uintp(a)] + PLACES * first, codes[uintp(b)] + PLACES * second
        )
        if bit == MISSING:
            return DAMAGED
        has_points = counting and bit > 0 and live.land.rule.limit > 0
        if not has_points and (live.as_built or not _may_differ(live, a, b, bit > 0)):
            return 0 if bit else BLOCKED
    return _walk(live, a, b, from_height, to_height)


@kernel
def answer_pairs(
    live: Live, pairs: NDArray[np.int64], counting: bool, points: NDArray[np.int32]
) -> None:
    """The rows of `pairs` are the two ends' ids, and then their unit heights."""
    for at in range(len(points)):
        points[at] = answer(live, pairs[0, at], pairs[1, at], pairs[2, at], pairs[3, at], counting)


@kernel
def add_viewsheds(
    live: Live,
    units: NDArray[np.int64],
    heights: tuple[int, int],
    stored: Words,
    ids: NDArray[np.int32],
    present: Words,
    seen: Words,
) -> bool:
    """Adds what `units` see to `seen`, from their `stored` rows. False if an end is too high.

    `ids` is (tile, place). A hex that one unit sees is not tried from the others.
    """
    for number, unit in enumerate(units):
        for tile in range(len(seen)):
            was_seen = stored[number, tile]
            waiting = present[tile] & ~seen[tile]
            if not live.counters[OPENING]:
                waiting &= was_seen
            while waiting:
                place, waiting = lowest_bit(waiting), waiting & (waiting - uint64(1))
                other, clear = (
                    ids[uintp(tile), uintp(place)],
                    was_seen >> uint64(place) & uint64(1) > 0,
                )
                if _may_differ(live, unit, other, clear):
                    points = _walk(live, unit, other, heights[0], heights[1])
                    if points == TOO_HIGH:
                        return False
                    clear = points != BLOCKED
                seen[tile] |= uint64(clear) << uint64(place)
    return True
