"""The exact hexes on the line between two hex centres."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from hexlos.grid.layout import Grid, Ints, hex_distance

NEIGHBOURS = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))
_AROUND_Q, _AROUND_R = np.indices((2, 2)).reshape(2, -1)


def positions_along(grid: Grid, a: int, b: int, corners: bool = False) -> tuple[Ints, list[slice]]:
    """`line_offsets` between two ids, as ids, with NOWHERE for a position off the grid."""
    (aq, ar), (bq, br) = grid.axial(a), grid.axial(b)
    q, r, steps = line_offsets(bq - aq, br - ar, corners)
    return grid.id_at_axial(aq + q, ar + r), steps


@lru_cache(maxsize=256)
def line_offsets(dq: int, dr: int, corners: bool = False) -> tuple[Ints, Ints, list[slice]]:
    """What the line from (0, 0) to the axial offset (dq, dr) passes, in order, ends left out:
    each hex's q and r, and the slice of those that makes each step.

    A step is one hex whose interior the line crosses, or the two hexes of a hexside that it runs
    along, with the same side first each time. A hex that is touched only at a corner is a step
    only with `corners`.
    """
    span = hex_distance(dq, dr)
    # A hex's corners reach width / 3 to either side of its centre, in units of the cross product.
    width = max(abs(dq - dr), abs(2 * dq + dr), abs(dq + 2 * dr))
    along_hexsides = dq == dr or dq == -2 * dr or dr == -2 * dq
    run = np.arange(1, span, dtype=np.int64)[:, None]
    q, r = dq * run // span + _AROUND_Q, dr * run // span + _AROUND_R
    aside = 3 * abs(dq * r - dr * q)
    passed = (hex_distance(q, r) == run) & (aside < width + (along_hexsides or corners))
    q, r = q[passed], r[passed]
    # The dot product with the line: equal only for the two hexes of a hexside.
    progress = q * (2 * dq + dr) + r * (dq + 2 * dr)
    order = progress.argsort(kind="stable")
    starts = np.unique(progress[order], return_index=True)[1].tolist()
    return q[order], r[order], [slice(*ends) for ends in pairwise([*starts, len(order)])]
