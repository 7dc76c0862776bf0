"""A tile of observers looking into a sixth of the plane, and what they have found.

A sextant is the offsets u * U + v * V, for u, v >= 0 and two adjacent unit steps U and V. Such an
offset is at run u + v, in direction v / (u + v). Whatever can hide it has no greater u or v.
"""

from typing import NamedTuple

import numpy as np

from hexlos.grid import NEIGHBOURS
from hexlos.kernel.compiler import inlined
from hexlos.kernel.lanes.planes import Planes
from hexlos.kernel.lanes.sightings import Sightings, touch
from hexlos.kernel.simd import Word, highest_bit, lowest_bit, signed
from hexlos.kernel.sweep.summits import SMALLEST_PATCH
from hexlos.matrix.tiling import SIDE

DIRECTION_BINS = 128
"""Equal parts of a sextant, for notes that need not be exact."""
_UNIT_STEPS = np.array(NEIGHBOURS + NEIGHBOURS[:1])


class Sextant(NamedTuple):
    row: int
    col: int
    address: int
    number: int
    u_step: int
    v_step: int
    """U and V as differences of address."""
    ux: int
    uy: int
    vx: int
    vy: int
    """U and V on the page, in half hexes to the right and rows down."""


@inlined
def make_sextant(planes: Planes, row: int, col: int, address: int, number: int) -> Sextant:
    uq, ur = _UNIT_STEPS[number, 0], _UNIT_STEPS[number, 1]
    vq, vr = _UNIT_STEPS[number + 1, 0], _UNIT_STEPS[number + 1, 1]
    u_step, v_step = ur * planes.stride + uq, vr * planes.stride + vq
    return Sextant(row, col, address, number, u_step, v_step, 2 * uq + ur, ur, 2 * vq + vr, vr)


@inlined
def address_of(sextant: Sextant, u: int, v: int) -> int:
    return sextant.address + u * sextant.u_step + v * sextant.v_step


@inlined
def bounds(sextant: Sextant, u: int, v: int, size: int) -> tuple[int, int, int, int]:
    """The rows and columns, inclusive, that the observers reach through a patch of offsets."""
    x, y, far = u * sextant.ux + v * sextant.vx, u * sextant.uy + v * sextant.vy, size - 1
    top = y + far * (min(sextant.uy, 0) + min(sextant.vy, 0))
    bottom = y + far * (max(sextant.uy, 0) + max(sextant.vy, 0)) + SIDE - 1
    left = (x + far * (min(sextant.ux, 0) + min(sextant.vx, 0))) >> 1
    right = ((x + far * (max(sextant.ux, 0) + max(sextant.vx, 0)) + 1) >> 1) + SIDE - 1
    return sextant.row + top, sextant.row + bottom, sextant.col + left, sextant.col + right


@inlined
def in_reach(planes: Planes, sextant: Sextant, u: int, v: int, size: int) -> bool:
    top, bottom, left, right = bounds(sextant, u, v, size)
    on_map = (bottom >= 0) & (top < planes.rows) & (right >= 0) & (left < planes.cols)
    return on_map & (u + v <= planes.reach)


@inlined
def touch_seen(found: Sightings, sextant: Sextant, corner: tuple[int, int], seeing: Word) -> None:
    """Marks the tiles that some observers, a bit each, reach through a smallest patch."""
    top, bottom, left, right = bounds(sextant, corner[0], corner[1], SMALLEST_PATCH)
    columns = seeing = signed(seeing)
    for rows in (4, 2, 1):
        columns |= columns >> rows * SIDE & (1 << rows * SIDE) - 1
    columns &= (1 << SIDE) - 1
    top, bottom = (
        top + lowest_bit(seeing) // SIDE,
        bottom - (SIDE - 1 - highest_bit(seeing) // SIDE),
    )
    touch(found, top, bottom, left + lowest_bit(columns), right - (SIDE - 1 - highest_bit(columns)))
