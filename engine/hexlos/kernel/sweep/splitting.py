"""Halves a horizon's arcs, a fan at a time, in the directions where something may be seen.

Until a fan is made, the wider arcs that it would come from stand for it. Their floors are still
lower bounds, so far ground can be skipped by them, and most fans far out are never made.
"""

from typing import Any

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined, not_inlined
from hexlos.kernel.simd import Lanes, any_lane, load, maximum, minimum, rolled, store
from hexlos.kernel.sweep.horizon import (
    FAN,
    WHOLE,
    Horizon,
    arc_of,
    edge_at,
    floor_of,
    lowest_floor,
    set_arc,
)
from hexlos.kernel.sweep.sextant import DIRECTION_BINS
from hexlos.matrix.tiling import PLACES


@inlined
def _narrowest_made(horizon: Horizon, shift: int, direction: int) -> int:
    while not horizon.made[uintp(arc_of(shift, direction) // FAN)]:
        shift += 1
    return shift


@inlined
def lowest_made_floor(horizon: Horizon, shift: int, first: int, last: int, wall: Lanes) -> Lanes:
    """As `lowest_floor`, from the narrowest arcs that have been made. `wall` is above all keys."""
    lowest, last = wall, min(last, WHOLE)
    while first <= last:
        wide = _narrowest_made(horizon, shift, first)
        # The other half of a wide fan may have been split already.
        stop = min(last, first | ((FAN << wide >> (wide > shift)) - 1))
        lowest, first = minimum(lowest, lowest_floor(horizon, wide, first, stop)), stop + 1
    return lowest


@inlined
def _split_arc(horizon: Horizon, shift: int, number: int) -> None:
    """Makes the arcs `2 * number` and `2 * number + 1` of this width, from one twice as wide."""
    arc, half = arc_of(shift + 1, 0) + number, arc_of(shift, 0) + 2 * number
    floor = left_floor = right_floor = floor_of(horizon, arc)
    middle, count = (2 * number + 1) << shift, horizon.counts[uintp(arc)]
    left = right = number = 0
    while number < count:
        edge = edge_at(horizon, arc, number)
        bound, slot = horizon.bounds[edge], horizon.slots[edge]
        # An edge stays one in the half that holds its bound, and hides all of the other or none.
        in_left = (bound ^ (bound >> 31)) < middle
        left_floor = maximum(left_floor, load(horizon.pool, slot * ((bound < 0) > in_left)))
        right_floor = maximum(right_floor, load(horizon.pool, slot * ((bound >= 0) & in_left)))
        kept = edge_at(horizon, half + 1 - in_left, left if in_left else right)
        horizon.bounds[kept], horizon.slots[kept] = bound, slot
        stands = any_lane(load(horizon.pool, slot) > floor)
        left, right = left + (stands & in_left), right + (stands > in_left)
        number = rolled(number + 1)
    store(horizon.floors, half * PLACES, left_floor)
    store(horizon.floors, (half + 1) * PLACES, right_floor)
    horizon.counts[uintp(half)], horizon.counts[uintp(half + 1)] = left, right
    horizon.counts[uintp(arc)] = 0


@inlined
def finish_fan(
    horizon: Horizon, wanted: NDArray[np.int32], shift: int, start: int, wall_key: Any
) -> None:
    """Marks the fan that begins with this arc as made, and walls off any arc that is not wanted."""
    horizon.made[uintp((arc_of(shift, 0) + start) // FAN)] = 1
    if wanted[-1] < len(wanted) - 1:
        bin_width = WHOLE // DIRECTION_BINS
        for arc in range(start, min(start + FAN, (WHOLE >> shift) + 1)):
            past = min((((arc + 1) << shift) - 1) // bin_width + 1, len(wanted) - 1)
            if wanted[past] == wanted[(arc << shift) // bin_width]:
                set_arc(horizon, arc_of(shift, 0) + arc, wall_key)


@not_inlined
def make_arcs(
    horizon: Horizon, wanted: NDArray[np.int32], shift: int, first: int, last: int, wall_key: Any
) -> None:
    """Splits whatever is still wider than `shift` in these directions."""
    while first <= min(last, WHOLE):
        wide = _narrowest_made(horizon, shift, first)
        if wide == shift:
            first = (first | ((FAN << shift) - 1)) + 1
            continue
        start = first >> (wide - 1) & -FAN
        number = start // 2
        while number < (start + FAN) // 2:
            _split_arc(horizon, wide - 1, number)
            number = rolled(number + 1)
        finish_fan(horizon, wanted, wide - 1, start, wall_key)
