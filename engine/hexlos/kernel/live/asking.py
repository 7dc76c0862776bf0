"""Answers for pairs and for viewsheds."""

from typing import NamedTuple

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel, step
from hexlos.kernel.live.changes import CHANGED, OPENING, UNITS, Live
from hexlos.kernel.live.stored import MISSING, stored_bit
from hexlos.kernel.simd import lowest_bit, signed
from hexlos.kernel.walk.landscape import ADDRESS, CREST, LEVEL, OPAQUE, Q, R
from hexlos.kernel.walk.lines import end_height, points_between
from hexlos.kernel.walk.sightline import BLOCKED
from hexlos.limits import MAX_HEIGHT
from hexlos.matrix.tiling import PLACES, Words
from hexlos.rules import CLOSE_RANGE

TOO_HIGH, DAMAGED = -2, -3
"""In place of points: an end is above the limit, or the file is damaged."""
_HOLDS, _UNSURE = -1, -2
_FEW_CHANGES = 16


class _Strip(NamedTuple):
    """The hexes that a line between centres touches."""

    q: int
    r: int
    dq: int
    dr: int
    span: int
    corner: int
    length: int


@step
def _strip(live: Live, a: int, b: int) -> _Strip:
    places = live.land.places
    q, r = signed(places[uintp(a), Q]), signed(places[uintp(a), R])
    dq, dr = places[uintp(b), Q] - q, places[uintp(b), R] - r
    by_q, by_r = 2 * dq + dr, dq + 2 * dr
    span, corner = max(abs(dq), abs(dr), abs(dq + dr)), max(abs(dq - dr), abs(by_q), abs(by_r))
    return _Strip(q, r, dq, dr, span, corner, dq * by_q + dr * by_r)


@step
def _depth(live: Live, line: _Strip, kind: int, number: int) -> int:
    """Above 0 if the line crosses a listed hex; 0 if it only touches it, or ends there."""
    entry = live.changed[kind, uintp(number)]
    q, r = entry[0] - line.q, entry[1] - line.r
    inside = line.corner - 3 * abs(line.dq * r - line.dr * q)
    if inside < 0:
        return -1
    along = q * (2 * line.dq + line.dr) + r * (line.dq + 2 * line.dr)
    return min(inside, along, line.length - along)  # type: ignore[no-any-return]


@step
def _check(live: Live, line: _Strip, a: int, b: int, clear: bool) -> int:
    """Whether a line's stored answer _HOLDS, or is _UNSURE; or a changed hex that shuts it."""
    kind = CHANGED if clear else OPENING
    count, span = live.counters[kind], line.span
    if clear and (span > live.land.rule.reach or (span <= CLOSE_RANGE and live.counters[UNITS])):
        return _UNSURE
    # A peak-to-peak line strays from the hexes between the centres. And past some number of
    # changes, walking costs less than looking for one on the line.
    if count and (live.land.cells.width or count > _FEW_CHANGES + 8 * span):
        return _UNSURE
    outcome = _HOLDS
    for number in range(count):
        depth = _depth(live, line, kind, number)
        if depth < 0:
            continue
        hex_id = live.changed[kind, uintp(number), 2]
        address = uintp(live.land.places[uintp(hex_id), ADDRESS])
        now, built = live.land.fields[address], live.built[address]
        if depth > 0 and clear and now[OPAQUE]:
            return number
        # Of an end, only the ground counts.
        if a != hex_id != b or now[LEVEL] + now[CREST] != built[LEVEL] + built[CREST]:
            outcome = _UNSURE
    return outcome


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
        outcome = _HOLDS
        if not live.as_built and (bit or live.counters[OPENING]):
            outcome = _check(live, _strip(live, a, b), a, b, bit > 0)
        if outcome >= 0 or (outcome == _HOLDS and not has_points):
            return 0 if bit and outcome == _HOLDS else BLOCKED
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
    shutter = -1  # the opaque hex that shut the last line is likely to shut its neighbour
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
                line = _strip(live, unit, other)
                if shutter >= 0 and _depth(live, line, CHANGED, shutter) > 0:
                    continue
                outcome = _check(live, line, unit, other, clear)
                if outcome >= 0:
                    shutter, clear = outcome, False
                elif outcome == _UNSURE:
                    points = _walk(live, unit, other, heights[0], heights[1])
                    if points == TOO_HIGH:
                        return False
                    clear = points != BLOCKED
                seen[tile] |= uint64(clear) << uint64(place)
    return True
