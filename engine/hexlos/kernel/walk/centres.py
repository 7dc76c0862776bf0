"""Walks the line between two hex centres.

The offset between the ends is `u` steps of one kind and `v` of the next kind round, with v <= u.
At each run the line passes between two hexes: the inner one, and the outer one with a step more of
the second kind. As in Bresenham's algorithm, `error` is how far it is from the inner one, in parts
of which `span` reach the outer. It crosses one of the two, or both, and then the outer one first.
"""

from typing import NamedTuple

from numba import uintp

from hexlos.kernel.compiler import step
from hexlos.kernel.simd import rolled
from hexlos.kernel.walk.landscape import (
    ENDLESS,
    ENEMY,
    FRIENDLY,
    HOLE,
    LEVEL,
    Landscape,
)
from hexlos.kernel.walk.sightline import BLOCKED, Sightline, in_the_way, judge_hex, wall_blocks
from hexlos.rules import CLOSE_RANGE


class Course(NamedTuple):
    start: int
    u_step: int
    v_step: int
    """An address, and the two kinds of step as differences of address."""
    v: int
    span: int
    crosses: int
    """The line passes through a hex whose centre is fewer than these parts away."""
    touches: int
    """The same for the hexes that count as on the line."""
    along_sides: bool


@step
def make_course(start: int, dq: int, dr: int, stride: int, corners: bool) -> Course:
    """From an address, over an axial offset."""
    ds = dq + dr
    span = max(abs(dq), abs(dr), abs(ds))
    if span == abs(ds):
        forward, u_step, v_step, v = ds > 0, 1, stride, abs(dr)
    elif span == abs(dr):
        forward, u_step, v_step, v = dr > 0, stride, stride - 1, abs(dq)
    else:
        forward, u_step, v_step, v = dq > 0, 1, 1 - stride, abs(dr)
    if not forward:
        u_step, v_step = -u_step, -v_step
    if 2 * v > span:
        u_step, v_step, v = v_step, u_step, span - v
    corner = 2 * span - v  # a hex's corners reach a third of this to either side
    along_sides, crosses = 2 * v == span, (corner + 2) // 3
    touches = corner // 3 + 1 if along_sides or corners else crosses
    return Course(start, u_step, v_step, v, span, crosses, touches, along_sides)


@step
def advance(course: Course, inner: int, error: int) -> tuple[int, int]:
    """The inner hex and the error at the next run."""
    # By masks, since a branch would be mispredicted.
    turns = rolled(course.span - course.v - 1 - error >> 63)
    inner += course.u_step + (course.v_step - course.u_step & turns)
    return inner, error + course.v - (course.span & turns)


@step
def hexes_at(course: Course, inner: int, error: int, within: int) -> tuple[int, int]:
    """The first and the last hex at a run whose centres are `within` of the line. May be one."""
    outer = inner + course.v_step - course.u_step
    return outer if course.span - error < within else inner, inner if error < within else outer


@step
def _lowest_after(
    land: Landscape, line: Sightline, course: Course, inner: int, error: int, run: int
) -> int:
    """The lowest of the higher end and the levels at later runs."""
    lowest = line.low + line.climb
    for _ in range(run + 1, course.span):
        inner, error = advance(course, inner, error)
        first, last = hexes_at(course, inner, error, course.touches)
        one, other = land.fields[uintp(first), LEVEL], land.fields[uintp(last), LEVEL]
        level = min(one, other)
        if level == HOLE or (course.along_sides and not land.rule.both):
            level = max(one, other)
        lowest = lowest if level == HOLE else min(lowest, level)
    return lowest


@step
def _walls_block(
    land: Landscape, line: Sightline, course: Course, inner: int, error: int, run: int
) -> bool:
    """For the sides that the line crosses within a run, and on leaving it."""
    first, last = hexes_at(course, inner, error, course.crosses)
    if first != last and wall_blocks(land, line, first, last, run):
        return True
    if run + 1 == course.span:
        return False
    inner, error = advance(course, inner, error)
    return wall_blocks(land, line, last, hexes_at(course, inner, error, course.crosses)[0], run)


@step
def _way_round(
    land: Landscape, line: Sightline, course: Course, inner: int, by: int, run: int
) -> bool:
    """Whether a wall blocks the way past a hexside through the hex `by`."""
    before, after = inner - course.u_step, inner + course.v_step
    return (run > 1 and wall_blocks(land, line, before, by, run - 1)) or (
        run + 1 < course.span and wall_blocks(land, line, by, after, run)
    )


@step
def _judge_run(
    land: Landscape, line: Sightline, course: Course, inner: int, error: int, run: int
) -> tuple[bool, int, int]:
    """Whether the line is blocked at one run, and the points there on its left and its right."""
    first, last = hexes_at(course, inner, error, course.touches)
    one, other = land.fields[uintp(first)], land.fields[uintp(last)]
    is_side = course.along_sides and first != last
    hill = _lowest_after(land, line, course, inner, error, run) if line.close else 0
    solid = other_solid = False
    points = other_points = 0
    if other[LEVEL] != HOLE:
        other_solid, other_points = judge_hex(land, line, last, other[LEVEL], run, hill)
        hill = hill if is_side else min(hill, other[LEVEL])
    if one[LEVEL] != HOLE and first != last:
        solid, points = judge_hex(land, line, first, one[LEVEL], run, hill)

    if course.span <= CLOSE_RANGE:
        friends = one[FRIENDLY] & other[FRIENDLY] if is_side else one[FRIENDLY] | other[FRIENDLY]
        if one[ENEMY] | other[ENEMY] | friends:
            return True, 0, 0
    if not is_side:
        walled = not course.along_sides and _walls_block(land, line, course, inner, error, run)
        return solid or other_solid or walled, points + other_points, points + other_points

    needed = 2 if land.rule.both and min(one[LEVEL], other[LEVEL]) != HOLE else 1
    walled_ways = 0
    for by in (first, last):
        walled_ways += _way_round(land, line, course, inner, by, run)
    blocked = max(solid + other_solid, walled_ways) >= needed
    left = points + other_points * (solid or one[LEVEL] == HOLE)
    right = other_points + points * (other_solid or other[LEVEL] == HOLE)
    return blocked or wall_blocks(land, line, first, last, run), left, right


@step
def walk_centres(land: Landscape, line: Sightline, course: Course) -> int:
    """The points on a line from its lower end, or BLOCKED."""
    look_at_all, was_high = course.span <= CLOSE_RANGE, False
    inner, error, left, right, points = course.start, 0, 0, 0, 0
    for run in range(1, course.span):
        inner, error = advance(course, inner, error)
        first, last = hexes_at(course, inner, error, course.touches)
        top = max(land.highest[uintp(first)], land.highest[uintp(last)])
        is_high = (top == ENDLESS) | in_the_way(land, line, top, run)
        # The walls of the hex before a hexside are judged with that hexside.
        look, was_high = look_at_all | is_high | was_high, is_high & course.along_sides
        if look:
            blocked, on_left, on_right = _judge_run(land, line, course, inner, error, run)
            left, right = left + on_left, right + on_right
            points = min(left, right) if land.rule.both else max(left, right)
            if blocked or points >= land.rule.limit > 0:
                return BLOCKED
    return points
