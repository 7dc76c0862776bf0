"""Walks the line between two hex centres.

The offset between the ends is `u` steps of one kind and `v` of the next kind round, with v <= u.
At each run the line passes between two hexes: the inner one, and the outer one with a step more of
the second kind. As in Bresenham's algorithm, `error` is how far it is from the inner one, in parts
of which `span` reach the outer. It crosses one of the two, or both, and then the outer one first.
"""

from typing import NamedTuple

from numba import uint64, uintp

from hexlos.kernel.compiler import inlined
from hexlos.kernel.simd import rolled, signed
from hexlos.kernel.walk.landscape import (
    ENDLESS,
    ENEMY,
    FRIENDLY,
    HOLE,
    LEVEL,
    Landscape,
)
from hexlos.kernel.walk.sightline import (
    BLOCKED,
    Sightline,
    judge_hex,
    may_be_in_the_way,
    totalled,
    wall_blocks,
)

Place = tuple[int, int, int]
"""A run, with its inner hex and its error."""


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
    gradient: int
    """v / span in 32 fraction bits, and a little more."""


@inlined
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
    return course_of(start, u_step, v_step, v, span, corners)


@inlined
def course_of(start: int, u_step: int, v_step: int, v: int, span: int, corners: bool) -> Course:
    """From an address, by `span` steps of two neighbouring kinds, `v` of them of the second."""
    if 2 * v > span:
        u_step, v_step, v = v_step, u_step, span - v
    corner = 2 * span - v  # a hex's corners reach a third of this to either side
    along_sides, crosses = 2 * v == span, (corner + 2) // 3
    touches = corner // 3 + 1 if along_sides or corners else crosses
    gradient = signed(uint64(v << 32) // uint64(max(span, 1))) + 1
    return Course(start, u_step, v_step, v, span, crosses, touches, along_sides, gradient)


@inlined
def position(course: Course, run: int) -> tuple[int, int]:
    """The inner hex and the error at any run."""
    turns = run * course.gradient >> 32
    inner = course.start + (run - turns) * course.u_step + turns * course.v_step
    return inner, run * course.v - turns * course.span


@inlined
def advance(course: Course, inner: int, error: int) -> tuple[int, int]:
    """The inner hex and the error at the next run."""
    # By masks, since a branch would be mispredicted.
    turns = rolled(course.span - course.v - 1 - error >> 63)
    inner += course.u_step + (course.v_step - course.u_step & turns)
    return inner, error + course.v - (course.span & turns)


@inlined
def retreat(course: Course, inner: int, error: int) -> tuple[int, int]:
    """The same at the run before."""
    turns = rolled(error - course.v >> 63)
    inner -= course.u_step + (course.v_step - course.u_step & turns)
    return inner, error - course.v + (course.span & turns)


@inlined
def hexes_at(course: Course, inner: int, error: int, within: int) -> tuple[int, int]:
    """The first and the last hex at a run whose centres are `within` of the line. May be one."""
    outer = inner + course.v_step - course.u_step
    return outer if course.span - error < within else inner, inner if error < within else outer


@inlined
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


@inlined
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


@inlined
def _way_round(
    land: Landscape, line: Sightline, course: Course, inner: int, by: int, run: int
) -> bool:
    """Whether a wall blocks the way past a hexside through the hex `by`."""
    before, after = inner - course.u_step, inner + course.v_step
    return (run > 1 and wall_blocks(land, line, before, by, run - 1)) or (
        run + 1 < course.span and wall_blocks(land, line, by, after, run)
    )


@inlined
def _judge_run(
    land: Landscape, line: Sightline, course: Course, inner: int, error: int, run: int
) -> tuple[bool, int, int]:
    """Whether the line is blocked at one run, and the points there on its left and its right."""
    first, last = hexes_at(course, inner, error, course.touches)
    one, other = land.fields[uintp(first)], land.fields[uintp(last)]
    is_side = course.along_sides and first != last
    hill = HOLE
    if line.close and max(one[LEVEL], other[LEVEL]) > line.low:
        hill = _lowest_after(land, line, course, inner, error, run)
    solid = other_solid = False
    points = other_points = 0
    if other[LEVEL] != HOLE:
        other_solid, other_points = judge_hex(land, line, last, signed(other[LEVEL]), run, hill)
        hill = hill if is_side else min(hill, other[LEVEL])
    if one[LEVEL] != HOLE and first != last:
        solid, points = judge_hex(land, line, first, signed(one[LEVEL]), run, hill)

    if course.span <= land.rule.units_reach:
        friends = one[FRIENDLY] & other[FRIENDLY] if is_side else one[FRIENDLY] | other[FRIENDLY]
        if one[ENEMY] | other[ENEMY] | friends:
            return True, 0, 0
    if not is_side:
        walled = not course.along_sides and _walls_block(land, line, course, inner, error, run)
        points = totalled(land, points, other_points)
        return solid or other_solid or walled, points, points

    needed = 2 if land.rule.both and min(one[LEVEL], other[LEVEL]) != HOLE else 1
    walled_ways = 0
    for by in (first, last):
        walled_ways += _way_round(land, line, course, inner, by, run)
    blocked = max(solid + other_solid, walled_ways) >= needed
    left = totalled(land, points, other_points * (solid or one[LEVEL] == HOLE))
    right = totalled(land, other_points, points * (other_solid or other[LEVEL] == HOLE))
    return blocked or wall_blocks(land, line, first, last, run), left, right


@inlined
def walk_centres(land: Landscape, line: Sightline, course: Course) -> int:
    """The points on a line from its lower end, or BLOCKED."""
    look_at_all, was_high = course.span <= max(land.rule.units_reach, land.rule.close_range), False
    inner, error, left, right, points = course.start, 0, 0, 0, 0
    for run in range(1, course.span):
        inner, error = advance(course, inner, error)
        first, last = hexes_at(course, inner, error, course.touches)
        top = signed(max(land.highest[uintp(first)], land.highest[uintp(last)]))
        is_high = (top == ENDLESS) | may_be_in_the_way(land, line, top, run)
        # The walls of the hex before a hexside are judged with that hexside.
        look, was_high = look_at_all | is_high | was_high, is_high & course.along_sides
        if look:
            blocked, on_left, on_right = _judge_run(land, line, course, inner, error, run)
            left, right = totalled(land, left, on_left), totalled(land, right, on_right)
            points = min(left, right) if land.rule.both else max(left, right)
            if blocked or points >= land.rule.limit > 0:
                return BLOCKED
    return points
