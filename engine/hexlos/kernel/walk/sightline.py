"""The line from a lower end to a higher one, and what a single hex or wall does to it."""

from typing import NamedTuple

from numba import uintp

from hexlos.kernel.compiler import inlined, not_inlined
from hexlos.kernel.simd import highest_bit, signed
from hexlos.kernel.walk.block_tests import TABLED_HEIGHT, any_test_holds, first_run
from hexlos.kernel.walk.landscape import (
    CREST,
    ENDLESS,
    HINDRANCE,
    HOLE,
    OBSTACLE,
    OPAQUE,
    SMOKE_LEVELS,
    SMOKE_POINTS,
    Landscape,
    wall_top,
)

BLOCKED = -1
"""In place of a clear line's points."""
_GENTLE = 16
"""Most lines have a slope below this."""


class Sightline(NamedTuple):
    low: int
    climb: int
    """The lower end's height, and the higher end's rise above that."""
    span: int
    slope: int
    """The overall slope, where slopes are rounded."""
    ceiling: int
    """Any rise above this is in the way."""
    close: bool
    """Whether the close-range rule takes the place of slopes and tests."""
    tabled: int
    """Rises below this are in the table of tests."""
    run_zero: int
    """Where in that table this line's entries start."""


@inlined
def make_sightline(land: Landscape, low: int, high: int, span: int) -> Sightline:
    climb, slope, close = high - low, 0, span <= land.rule.close_range
    steepest = len(land.limits) - 1
    bit = 1 << highest_bit(steepest) if steepest > 0 and climb and not close else 0
    if bit and land.limits[_GENTLE - 1, uintp(span)] >= climb:
        bit = _GENTLE // 2
    while bit:  # a binary search
        slope += bit * (land.limits[uintp(min(slope + bit - 1, steepest)), uintp(span)] < climb)
        bit >>= 1
    ceiling = climb if land.rule.overtop else 2 * ENDLESS
    tabled = TABLED_HEIGHT * ((span <= land.tests.reach) & (climb < TABLED_HEIGHT))
    run_zero = first_run(span) * TABLED_HEIGHT + climb
    return Sightline(low, climb, span, slope, ceiling, close, tabled, run_zero)


@inlined
def _too_steep(land: Landscape, line: Sightline, rise: int, run: int) -> bool:
    """By slopes, or by overtop."""
    if len(land.limits):
        return rise > min(land.limits[uintp(line.slope), uintp(run)], line.ceiling)
    return (land.rule.exact & (rise * line.span > line.climb * run)) | (rise > line.ceiling)


@inlined
def may_be_in_the_way(land: Landscape, line: Sightline, top: int, run: int) -> bool:
    """False only if nothing at this run, up to this top, is in the way."""
    rise, allowed = top - line.low, 0
    if not len(land.tests.program):
        return _too_steep(land, line, rise, run)
    if line.tabled:
        allowed = land.tests.allowed[uintp(line.run_zero + run * TABLED_HEIGHT)]
    return (rise > allowed) | _too_steep(land, line, rise, run)


@inlined
def in_the_way(land: Landscape, line: Sightline, top: int, run: int) -> bool:
    """Whether something with this top, at this run, blocks or hinders the line."""
    rise, may_be = top - line.low, may_be_in_the_way(land, line, top, run)
    if may_be and rise >= line.tabled and not _too_steep(land, line, rise, run):
        return any_test_holds(land.tests.program, rise, line.climb, run, line.span)
    return may_be


@inlined
def totalled(land: Landscape, points: int, more: int) -> int:
    return max(points, more) if land.rule.greatest else points + more


@inlined
def judge_hex(
    land: Landscape, line: Sightline, address: int, level: int, run: int, hill: int
) -> tuple[bool, int]:
    """Whether a hex with its ground at `level` is solidly in the way, and the points that it adds.

    At close range, a hex no higher than `hill` is part of the higher end's hill.
    """
    hex_ = land.fields[uintp(address)]
    points = hex_[HINDRANCE] * (land.rule.limit > 0)
    cover, ground = hex_[CREST] + hex_[OBSTACLE] * (points == 0), level + hex_[CREST]
    if line.close:
        solid = cover + hex_[OPAQUE] > 0 or level > max(line.low, hill)
        return solid, totalled(land, points, signed(hex_[SMOKE_POINTS]))
    solid = (hex_[OPAQUE] > 0) | in_the_way(land, line, level + cover, run)
    if points:
        points *= in_the_way(land, line, ground + hex_[OBSTACLE], run)
    if hex_[SMOKE_POINTS] and in_the_way(land, line, ground + hex_[SMOKE_LEVELS], run):
        points = totalled(land, points, signed(hex_[SMOKE_POINTS]))
    return solid, points


@not_inlined
def wall_blocks(land: Landscape, line: Sightline, one: int, other: int, run: int) -> bool:
    """For the side between two addresses, the nearer of which is at `run`."""
    top = wall_top(land, one, other)
    return top != HOLE and (line.close or in_the_way(land, line, top, run))
