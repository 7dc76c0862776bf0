"""The exact hexes on the line between two hex centres."""

from functools import lru_cache

from hexlos.grid.layout import hex_distance

Offset = tuple[int, int]

NEIGHBOURS: tuple[Offset, ...] = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))


@lru_cache(maxsize=256)
def line_steps(dq: int, dr: int, corners: bool = False) -> tuple[tuple[Offset, ...], ...]:
    """What the line from (0, 0) to the axial offset (dq, dr) passes, in order, ends left out.

    A step is one hex whose interior the line crosses, or the two hexes of a hexside that it runs
    along, with the same side first each time. A hex that is touched only at a corner is a step
    only with `corners`.
    """
    span = hex_distance(dq, dr)
    # A hex's corners reach width / 3 to either side of its centre, in units of the cross product.
    width = max(abs(dq - dr), abs(2 * dq + dr), abs(dq + 2 * dr))
    along_hexsides = dq == dr or dq == -2 * dr or dr == -2 * dq
    steps: dict[int, list[Offset]] = {}
    for run in range(1, span):
        near_q, near_r = dq * run // span, dr * run // span
        for q, r in ((near_q + i, near_r + j) for i in (0, 1) for j in (0, 1)):
            if hex_distance(q, r) != run:
                continue
            aside = 3 * abs(dq * r - dr * q)
            if aside < width or (aside == width and (along_hexsides or corners)):
                # The dot product with the line: equal only for the two hexes of a hexside.
                progress = q * (2 * dq + dr) + r * (dq + 2 * dr)
                steps.setdefault(progress, []).append((q, r))
    return tuple(tuple(steps[progress]) for progress in sorted(steps))
