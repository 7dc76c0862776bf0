"""The line from a lower end to a higher one, and what a single hex or wall does to it."""

from typing import NamedTuple

from numba import uintp

from hexlos.kernel.compiler import step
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
from hexlos.rules.tables import STEEPEST

BLOCKED = -1
"""In place of a clear line's points."""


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
    """Whether the close-range rule takes the place of slopes."""


@step
def make_sightline(land: Landscape, low: int, high: int, span: int) -> Sightline:
    climb, slope = high - low, 0
    if len(land.limits):
        for bit in (256, 128, 64, 32, 16, 8, 4, 2, 1):
            slope += bit * (land.limits[uintp(min(slope + bit - 1, STEEPEST)), uintp(span)] < climb)
    ceiling = climb if land.rule.overtop else 2 * ENDLESS
    return Sightline(low, climb, span, slope, ceiling, span <= land.rule.close_range)


@step
def in_the_way(land: Landscape, line: Sightline, top: int, run: int) -> bool:
    """Whether something with this top, at this run, fails the test of slopes."""
    rise = top - line.low
    if len(land.limits):
        return rise > min(land.limits[uintp(line.slope), uintp(run)], line.ceiling)
    above = rise * line.span - line.climb * run  # the line, in parts of a level
    return (above >= max(land.rule.clearance * line.span, 1)) | (rise > line.ceiling)


@step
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
        return cover + hex_[OPAQUE] > 0 or level > max(line.low, hill), points + hex_[SMOKE_POINTS]
    solid = (hex_[OPAQUE] > 0) | in_the_way(land, line, level + cover, run)
    points *= in_the_way(land, line, ground + hex_[OBSTACLE], run)
    if hex_[SMOKE_POINTS]:
        points += hex_[SMOKE_POINTS] * in_the_way(land, line, ground + hex_[SMOKE_LEVELS], run)
    return solid, points


@step
def wall_blocks(land: Landscape, line: Sightline, one: int, other: int, run: int) -> bool:
    """For the side between two addresses, the nearer of which is at `run`."""
    top = wall_top(land, one, other)
    return top != HOLE and (line.close or in_the_way(land, line, top, run))
