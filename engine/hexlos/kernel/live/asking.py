"""Answers for pairs and for viewsheds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import uint64, uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined, kernel, not_inlined
from hexlos.kernel.live.changes import CHANGED, OPENING, UNITS, Live
from hexlos.kernel.references import by_reference
from hexlos.kernel.simd import lowest_bit, signed
from hexlos.kernel.walk.landscape import ADDRESS, CREST, LEVEL, OPAQUE, Landscape, Q, R
from hexlos.kernel.walk.lines import end_height, points_between
from hexlos.kernel.walk.sightline import BLOCKED
from hexlos.limits import MAX_HEIGHT
from hexlos.matrix.tiling import UNKNOWN, Words

TOO_HIGH = -2
"""In place of points: an end is above the limit."""
_STILL_TRUE, MUST_WALK = -3, -4
"""What the changes mean for a line's stored answer."""
_FEW_CHANGES = 16


class _Strip(NamedTuple):
    """The hexes that a line between centres touches."""

    q: int
    r: int
    dq: int
    dr: int
    span: int
    corner: int
    """Three times how far a hex's corners reach to either side, as a cross product."""
    length: int
    """The line's dot product with itself."""


@inlined
def _strip(live: Live, a: int, b: int) -> _Strip:
    places = live.land.places
    q, r = signed(places[uintp(a), Q]), signed(places[uintp(a), R])
    dq, dr = places[uintp(b), Q] - q, places[uintp(b), R] - r
    by_q, by_r = 2 * dq + dr, dq + 2 * dr
    span, corner = max(abs(dq), abs(dr), abs(dq + dr)), max(abs(dq - dr), abs(by_q), abs(by_r))
    return _Strip(q, r, dq, dr, span, corner, dq * by_q + dr * by_r)


@inlined
def _depth(live: Live, line: _Strip, kind: int, entry: int) -> int:
    """Above 0 if the line crosses a listed hex; 0 if it only touches it, or ends there."""
    listed = live.changed[kind, uintp(entry)]
    q, r = listed[0] - line.q, listed[1] - line.r
    inside = line.corner - 3 * abs(line.dq * r - line.dr * q)
    if inside < 0:
        return -1
    along = q * (2 * line.dq + line.dr) + r * (line.dq + 2 * line.dr)
    return min(inside, along, line.length - along)  # type: ignore[no-any-return]


@inlined
def _review(live: Live, line: _Strip, a: int, b: int, clear: bool) -> int:
    """For a stored answer: _STILL_TRUE, MUST_WALK, or the entry of an opaque hex on the line."""
    kind = CHANGED if clear else OPENING
    count, span = live.counters[kind], line.span
    if clear and span <= live.land.rule.units_reach and live.counters[UNITS]:
        return MUST_WALK
    # A peak-to-peak line strays from the hexes between the centres. And past some number of
    # changes, walking costs less than looking for one on the line.
    if count and (live.land.rule.peaks or count > _FEW_CHANGES + 8 * span):
        return MUST_WALK
    outcome = _STILL_TRUE
    for entry in range(count):
        depth = _depth(live, line, kind, entry)
        if depth < 0:
            continue
        hex_id = live.changed[kind, uintp(entry), 2]
        address = uintp(live.land.places[uintp(hex_id), ADDRESS])
        now, built = live.land.fields[address], live.built[address]
        if depth > 0 and clear and now[OPAQUE]:
            return entry
        # Of an end, only the ground counts.
        if a != hex_id != b or now[LEVEL] + now[CREST] != built[LEVEL] + built[CREST]:
            outcome = MUST_WALK
    return outcome


@inlined
def recall(live: Live, a: int, b: int, stored: int, counting: bool) -> int:
    """What is known of a line without walking it: 0 points, BLOCKED or MUST_WALK.

    `stored` is its bit in the matrix, or UNKNOWN. Unless `counting`, any clear line may have 0.
    """
    if stored == 0 and not live.counters[OPENING]:
        return BLOCKED
    line = _strip(live, a, b)
    if line.span > live.reach:
        return BLOCKED
    outcome = MUST_WALK if stored == UNKNOWN else _review(live, line, a, b, stored > 0)
    if outcome == MUST_WALK:
        return MUST_WALK
    if outcome >= 0 or stored == 0:
        return BLOCKED
    return MUST_WALK if counting and live.land.rule.limit else 0


def walking_by(between: Callable[..., int]) -> Callable[[Landscape, int, int, int, int], int]:
    """`points_between` for two unit heights, which gives points, BLOCKED or TOO_HIGH."""

    @inlined
    def walk(land: Landscape, a: int, b: int, from_height: int, to_height: int) -> int:
        a_end, b_end = end_height(land, a, from_height), end_height(land, b, to_height)
        return TOO_HIGH if max(a_end, b_end) > MAX_HEIGHT else between(land, a, b, a_end, b_end)

    return walk


# As a part of `answer`, and not a kernel of its own, the walk is optimised only once.
_walk = walking_by(not_inlined(points_between.py_func))  # type: ignore[attr-defined]


class Lines(NamedTuple):
    pairs: NDArray[np.int32] = np.empty((5, 0), np.int32)
    """Its rows are the two ends' ids, their unit heights, and the stored bits."""
    counting: bool = False
    points: NDArray[np.int32] = np.empty(0, np.int32)
    """To fill."""


class Viewsheds(NamedTuple):
    units: NDArray[np.int64] = np.empty((4, 0), np.int64)
    """Its rows are ids, unit heights, whether `stored` has the viewshed, and the row of `seen`."""
    far: NDArray[np.int64] = np.empty(0, np.int64)
    """The height of what they look at: for each id, or one for all."""
    ids: NDArray[np.int32] = np.empty((0, 0), np.int32)
    """(tile, place)."""
    stored: Words = np.empty((0, 0), np.uint64)
    wanted: Words = stored
    """Both are (unit, tile)."""
    seen: Words = stored
    """To add to. A hex that is already in a unit's row is not tried again."""


@kernel
def answer(live: Live, lines: Lines, viewsheds: Viewsheds) -> bool:
    """False if an end is too high. Both kinds of question share a kernel, to compile one walk."""
    live, pairs = by_reference(live), lines.pairs
    for at in range(len(lines.points)):
        a, b = signed(pairs[0, at]), signed(pairs[1, at])
        points = recall(live, a, b, signed(pairs[4, at]), lines.counting)
        if points == MUST_WALK:
            points = _walk(live.land, a, b, signed(pairs[2, at]), signed(pairs[3, at]))
        if points == TOO_HIGH:
            return False
        lines.points[at] = points
    return _add_viewsheds(live, viewsheds)


@inlined
def _add_viewsheds(live: Live, viewsheds: Viewsheds) -> bool:
    units, far, ids, stored, wanted, seen = viewsheds
    screen = -1  # the opaque hex that blocked the last line is likely to block its neighbour
    for number in range(units.shape[1]):
        unit, height, is_stored = units[0, number], units[1, number], units[2, number]
        row = units[3, number]
        for tile in range(len(ids)):
            was_seen = stored[number, tile]
            waiting = wanted[number, tile] & ~seen[row, tile]
            if is_stored and not live.counters[OPENING]:
                waiting &= was_seen
            while waiting:
                place, waiting = lowest_bit(waiting), waiting & (waiting - uint64(1))
                other = signed(ids[uintp(tile), uintp(place)])
                clear = was_seen >> uint64(place) & uint64(1) > 0
                line = _strip(live, unit, other)
                if line.span > live.reach:
                    continue
                if screen >= 0 and _depth(live, line, CHANGED, screen) > 0:
                    continue
                outcome = _review(live, line, unit, other, clear) if is_stored else MUST_WALK
                if outcome >= 0:
                    screen, clear = outcome, False
                elif outcome == MUST_WALK:
                    other_height = far[uintp(other * (len(far) > 1))]
                    points = _walk(live.land, unit, other, height, other_height)
                    if points == TOO_HIGH:
                        return False
                    clear = points != BLOCKED
                seen[row, tile] |= uint64(clear) << uint64(place)
    return True
