"""Which pairs of tiles an edit can affect."""

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.blocks import SIDE
from hexlos.kernel.compiler import kernel

# In half hexes: a hex centre is within 7.5 of its tile's middle, and a line touches a hex within
# 1.5 of its column and row. Both allow for the half-hex stagger, in any layout.
_MARGIN = 9


@kernel
def mark_affected(
    edits: NDArray[np.int64], first: int, across: int, affected: NDArray[np.bool_]
) -> None:
    """Sets (tile - first, other tile) where a line between the two can meet an edited hex.

    `edits` are boxes: top row, bottom row, left column, right column. A line between two tiles
    stays near the segment that joins their middles, so that segment is tested against each box,
    grown by the margin. The answer is the same from either tile.
    """
    for row in range(len(affected)):
        for edit in range(len(edits)):
            half_height = edits[edit, 1] - edits[edit, 0] + _MARGIN
            half_width = edits[edit, 3] - edits[edit, 2] + _MARGIN
            # The middle of tile (0, 0), from the middle of the box.
            y0 = SIDE - 1 - edits[edit, 0] - edits[edit, 1]
            x0 = SIDE - 1 - edits[edit, 2] - edits[edit, 3]
            y = y0 + 2 * SIDE * ((first + row) // across)
            x = x0 + 2 * SIDE * ((first + row) % across)
            for other_row in range(affected.shape[1] // across):
                other_y = y0 + 2 * SIDE * other_row
                if min(y, other_y) > half_height or max(y, other_y) < -half_height:
                    continue
                for other_col in range(across):
                    other_x = x0 + 2 * SIDE * other_col
                    within = (min(x, other_x) <= half_width) & (max(x, other_x) >= -half_width)
                    reach = half_width * abs(other_y - y) + half_height * abs(other_x - x)
                    meets = within & (abs(x * other_y - y * other_x) <= reach)
                    affected[uintp(row), uintp(other_row * across + other_col)] |= meets
