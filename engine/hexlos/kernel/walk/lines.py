"""The walk of one line: it serves whatever the sweep cannot."""

from numba import uintp

from hexlos.kernel.compiler import shared, step
from hexlos.kernel.simd import signed
from hexlos.kernel.walk.cells import distance, walk_cells
from hexlos.kernel.walk.centres import make_course, walk_centres
from hexlos.kernel.walk.landscape import ADDRESS, Landscape, Q, R, ground_at
from hexlos.kernel.walk.sightline import BLOCKED, make_sightline


@step
def end_height(land: Landscape, hex_id: int, unit_height: int) -> int:
    return ground_at(land, land.places[uintp(hex_id), ADDRESS]) + land.rule.eye + unit_height


@shared
def points_between(land: Landscape, a: int, b: int, a_end: int, b_end: int) -> int:
    """The hindrance between two hexes whose ends are at these heights, or BLOCKED."""
    span = distance(land, a, b)
    if span <= 1 or span > land.rule.reach:
        return 0 if span <= 1 else BLOCKED
    low, high = (a, b) if a_end <= b_end else (b, a)
    line = make_sightline(land, min(a_end, b_end), max(a_end, b_end), span)
    # Between level ends, rounding can make the two directions differ, unless overtop decides.
    both_ways = a_end == b_end and len(land.limits) > 0 and not land.rule.overtop
    most = 0
    for _ in range(1 + both_ways):
        if land.cells.width:
            points = walk_cells(land, line, low, high)
        else:
            near, far = land.places[uintp(low)], land.places[uintp(high)]
            dq, dr = far[Q] - near[Q], far[R] - near[R]
            course = make_course(signed(near[ADDRESS]), dq, dr, land.stride, land.rule.corners)
            points = walk_centres(land, line, course)
        if points == BLOCKED:
            return BLOCKED
        most, low, high = max(most, points), high, low
    return most
