"""The highest point of each patch of offsets, by which hidden ground is skipped."""

import numpy as np

from hexlos.grid import NEIGHBOURS
from hexlos.kernel.lanes.planes import Heights

SMALLEST_PATCH, LARGEST_PATCH = 4, 32
"""The sides of the patches that are skipped whole when no observer sees into them."""
_SIZES = 3
"""Those above the smallest."""


def make_summits(highest: Heights, stride: int) -> Heights:
    """(patch size, sextant % 3, address), flat: the highest in the patch with that corner."""
    summits = np.empty((_SIZES, 3, len(highest)), np.int16)
    for sextant in range(3):
        heights, size = highest, 1
        while size < LARGEST_PATCH:
            for dq, dr in NEIGHBOURS[sextant : sextant + 2]:
                heights = _higher_of(heights, size * (dr * stride + dq))
            size *= 2
            if size > SMALLEST_PATCH:
                summits[(size // SMALLEST_PATCH).bit_length() - 2, sextant] = heights
    return summits.ravel()


def highest_within_one(heights: Heights, stride: int) -> Heights:
    """At each address, the highest of that hex and its neighbours."""
    for dq, dr in NEIGHBOURS[::2]:  # these three steps, each taken or not, reach all seven
        heights = _higher_of(heights, dr * stride + dq)
    return heights


def _higher_of(heights: Heights, offset: int) -> Heights:
    """At each address, the higher of that hex and the one `offset` on."""
    higher, near, far = heights.copy(), slice(-abs(offset)), slice(abs(offset), None)
    here, there = (near, far) if offset > 0 else (far, near)
    np.maximum(heights[here], heights[there], out=higher[here])
    return higher
