"""Which pairs of tiles an edit can affect."""

from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import kernel

_MARGIN = 2
"""In halves: enough for the stagger of hexes in any layout, and for a hex's or cell's own size."""


class Boxes(NamedTuple):
    """Rectangles of rows and columns, in halves. `half` runs to the middle of the outermost."""

    middle_y: NDArray[np.int64]
    middle_x: NDArray[np.int64]
    half_height: NDArray[np.int64]
    half_width: NDArray[np.int64]


@kernel
def mark_affected(
    tiles: Boxes,
    edits: Boxes,
    own: NDArray[np.int64],
    others: tuple[int, int],
    affected: NDArray[np.bool_],
) -> None:
    """Sets (one of the `own` tiles, other tile) where a line between the two can meet an edit.

    Such a line stays within the larger tile's size of the segment that joins their middles, so
    that segment is tested against the edit, grown by as much. The answer is the same both ways.
    """
    for row in range(len(affected)):
        tile = own[row]
        for edit in range(len(edits.middle_y)):
            edit_y, edit_x = edits.middle_y[edit], edits.middle_x[edit]
            tall, wide = edits.half_height[edit] + _MARGIN, edits.half_width[edit] + _MARGIN
            y, x = tiles.middle_y[tile] - edit_y, tiles.middle_x[tile] - edit_x
            for other in range(uintp(others[0]), uintp(others[1])):
                to_y, to_x = tiles.middle_y[other] - edit_y, tiles.middle_x[other] - edit_x
                height = tall + max(tiles.half_height[tile], tiles.half_height[other])
                width = wide + max(tiles.half_width[tile], tiles.half_width[other])
                meets = (min(y, to_y) <= height) & (max(y, to_y) >= -height)
                meets &= (min(x, to_x) <= width) & (max(x, to_x) >= -width)
                meets &= abs(x * to_y - y * to_x) <= width * abs(to_y - y) + height * abs(to_x - x)
                affected[uintp(row), other] |= meets
