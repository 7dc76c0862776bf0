"""The walk of one line: it serves whatever the sweep cannot."""

from numba import uintp

from hexlos.kernel.compiler import inlined, kernel
from hexlos.kernel.references import by_reference
from hexlos.kernel.simd import signed
from hexlos.kernel.walk.cells import walk_cells
from hexlos.kernel.walk.centres import make_course, walk_centres
from hexlos.kernel.walk.landscape import ADDRESS, Cells, Landscape, Q, R, ground_at, hex_range
from hexlos.kernel.walk.sightline import BLOCKED, Sightline, make_sightline


@inlined
def end_height(land: Landscape, hex_id: int, unit_height: int) -> int:
    return ground_at(land, land.places[uintp(hex_id), ADDRESS]) + land.rule.eye + unit_height


@inlined
def _walk_upward(land: Landscape, cells: Cells | None, line: Sightline, low: int, high: int) -> int:
    if cells is not None:
        return walk_cells(land, cells, line, low, high)
    near, far = land.places[uintp(low)], land.places[uintp(high)]
    dq, dr = far[Q] - near[Q], far[R] - near[R]
    course = make_course(signed(near[ADDRESS]), dq, dr, land.stride, land.rule.corners)
    return walk_centres(land, line, course)


@kernel
def points_between(land: Landscape, a: int, b: int, a_end: int, b_end: int) -> int:
    """The hindrance between two hexes whose ends are at these heights, or BLOCKED."""
    land = by_reference(land)
    span = hex_range(land.places, a, b)
    if span <= 1 or span > land.rule.reach:
        return 0 if span <= 1 else BLOCKED
    low, high = (a, b) if a_end <= b_end else (b, a)
    line = make_sightline(land, min(a_end, b_end), max(a_end, b_end), span)
    both_ways = a_end == b_end and land.rule.level_ends_differ
    most = 0
    for _ in range(1 + both_ways):
        points = _walk_upward(land, land.cells, line, low, high)
        if points == BLOCKED:
            return BLOCKED
        most, low, high = max(most, points), high, low
    return most
