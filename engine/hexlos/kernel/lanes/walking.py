"""Walks the 64 lines of one offset together: they cross the same hexes and the same sides.

A *judge* says which tops are in the way. It is a named tuple with these methods, and there are
two: `RiseTable`, which holds any rule as a table, and `Doubts`, which follows a sweep.

    next_run(line, course, place, clear)       the next nearer `Place` that may hold anything
    bar(line, run)                             what a top at that run must pass
    tile(planes, values, at)                   a tile from one of the `Obstacles`' arrays
    is_over(planes, tops, line, bar, at, run)  for each lane, whether `tops[at]` passes it
    may_matter(line, at, clear)                whether a hex is worth looking at
    checks_solid(line)                         false if solid hexes are settled already
"""

from typing import Any, TypeAlias

from numba import uint64

from hexlos.kernel.compiler import inlined, method, not_inlined
from hexlos.kernel.lanes.obstacles import FIRST_WALL, SOLID, TOP, Obstacles
from hexlos.kernel.lanes.planes import Planes
from hexlos.kernel.simd import Word, bits, full, minimum, where
from hexlos.kernel.walk.centres import Course, advance, hexes_at, position
from hexlos.kernel.walk.landscape import WALLS, wall_field

_A_HOLE = 0
"""An address in the margin."""

Judge: TypeAlias = Any
Line: TypeAlias = Any
next_run, bar_at, tile_of, is_over = map(method, ("next_run", "bar", "tile", "is_over"))
may_matter, checks_solid = map(method, ("may_matter", "checks_solid"))


@inlined
def _wall_at(planes: Planes, one: int, other: int) -> int:
    """Where `Obstacles.tops` has the wall between two addresses that touch."""
    address, field = wall_field(one, other, planes.stride)
    return (FIRST_WALL + field - WALLS) * planes.size + address


@inlined
def _first_beyond(course: Course, inner: int, error: int) -> int:
    inner, error = advance(course, inner, error)
    return hexes_at(course, inner, error, course.crosses)[0]


@inlined
def _across_hexes(
    planes: Planes, things: Obstacles, judge: Judge, line: Line, course: Course, clear: Word
) -> Word:
    tops, solid = things.tops, checks_solid(judge, line)
    spare = full(things.points, things.limit)  # the points that would block each line
    far_end = course.start + (course.span - course.v) * course.u_step + course.v * course.v_step
    run, inner, error = next_run(judge, line, course, (course.span, far_end, 0), clear)
    while run > 0 and clear:
        bar = bar_at(judge, line, run)
        at, last = hexes_at(course, inner, error, course.touches)
        # A hole stands in for a second hex, since a branch would be mispredicted.
        for hex_ in (at, last if last != at else _A_HOLE):
            if things.has_soft and may_matter(judge, line, hex_, clear):
                over = is_over(judge, planes, tops, line, bar, TOP * planes.size + hex_, run)
                if solid or bits(over) & clear:  # after a sweep, few tops are in the way
                    points = where(over, tile_of(judge, planes, things.points, hex_), 0)
                    spare = spare - minimum(spare, points)
            if solid:
                over = is_over(judge, planes, tops, line, bar, SOLID * planes.size + hex_, run)
                spare = where(over, full(spare, 0), spare)
        clear &= bits(spare > 0)
        if things.has_walls:
            at, last = hexes_at(course, inner, error, course.crosses)
            beyond = _first_beyond(course, inner, error)
            # The side by which the line leaves each hex, unless that is a side of the far end.
            while at != (last if run + 1 == course.span else beyond):
                following = beyond if at == last else last
                if may_matter(judge, line, at, clear):
                    wall = _wall_at(planes, at, following)
                    clear &= ~bits(is_over(judge, planes, tops, line, bar, wall, run))
                at = following
        run, inner, error = next_run(judge, line, course, (run, inner, error), clear)
    return clear


@inlined
def _pair_blocks(both: bool, one: Word, other: Word, holes: Word) -> Word:
    """Beside a hole, the other of a pair counts alone."""
    return one & other | (one | other) & holes if both else one | other


@not_inlined
def _along_hexsides(
    planes: Planes, things: Obstacles, judge: Judge, line: Line, course: Course, clear: Word
) -> Word:
    """Odd runs have a pair of hexes, and even ones have one hex twice."""
    tops, size = things.tops, planes.size
    left = right = full(things.points, things.limit)
    bar, run = bar_at(judge, line, 1), 1
    while run < course.span and clear:
        inner, error = position(course, run)
        bar_before, bar = bar, bar_at(judge, line, run)
        one, other = hexes_at(course, inner, error, course.touches)
        one_solid = is_over(judge, planes, tops, line, bar, SOLID * size + one, run)
        other_solid = is_over(judge, planes, tops, line, bar, SOLID * size + other, run)
        one_hole = tile_of(judge, planes, tops, one) == things.no_hex
        other_hole = tile_of(judge, planes, tops, other) == things.no_hex
        holes = bits(one_hole | other_hole)
        clear &= ~_pair_blocks(planes.both, bits(one_solid), bits(other_solid), holes)
        if things.has_soft:
            # Beside a hole, or a hex that is solidly in the way, a hex counts on both sides.
            for _ in range(2):
                over = is_over(judge, planes, tops, line, bar, TOP * size + one, run)
                points = where(over, tile_of(judge, planes, things.points, one), 0)
                left = left - minimum(left, points)
                right = right - minimum(right, where(other_solid | other_hole, points, 0))
                one, other, left, right = other, one, right, left
                one_solid, other_solid = other_solid, one_solid
                one_hole, other_hole = other_hole, one_hole
            on_left, on_right = bits(left > 0), bits(right > 0)
            clear &= on_left | on_right if planes.both else on_left & on_right
        if things.has_walls and one != other:
            wall = _wall_at(planes, one, other)
            clear &= ~bits(is_over(judge, planes, tops, line, bar, wall, run))
            barred = other_barred = uint64(0)
            for by in (one, other):
                barred, other_barred = uint64(0), barred
                if run > 1:
                    wall = _wall_at(planes, inner - course.u_step, by)
                    barred = bits(is_over(judge, planes, tops, line, bar_before, wall, run - 1))
                if run + 1 < course.span:
                    wall = _wall_at(planes, by, inner + course.v_step)
                    barred |= bits(is_over(judge, planes, tops, line, bar, wall, run))
            clear &= ~_pair_blocks(planes.both, barred, other_barred, holes)
        run += 1
    return clear


@inlined
def walk_lines(
    planes: Planes, things: Obstacles, judge: Judge, line: Line, course: Course, clear: Word
) -> Word:
    """Those of the `clear` lines that stay so. `line` is what the judge needs to know of them."""
    if course.along_sides:
        return _along_hexsides(planes, things, judge, line, course, clear)
    return _across_hexes(planes, things, judge, line, course, clear)
