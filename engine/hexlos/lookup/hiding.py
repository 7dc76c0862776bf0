"""Finds which of many clear lines an overlay hides, a whole array at a time.

The stored answer already covers the ground, so only the overlay's own hexes need testing, and one
cross product for each rules out nearly every line.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import NOWHERE, Ints, hex_distance
from hexlos.lookup.explaining import explain_line
from hexlos.lookup.layers import Layers
from hexlos.matrix import Mask
from hexlos.rules import CLOSE_RANGE
from hexlos.store import Contents
from hexlos.terrain import NO_GROUND

_PRODUCTS_AT_ONCE = 1 << 17

Points = tuple[NDArray[Any], NDArray[Any]]


class OverlayTest:
    def __init__(self, contents: Contents, layers: Layers) -> None:
        self._contents, self._layers = contents, layers
        self._map, self._rules = contents.hexmap, contents.rules
        self._units = np.array(sorted(layers.enemy | layers.friendly), np.int64)
        self._hexes = np.array(sorted(layers.obstacles.keys() | layers.opaque), np.int64)
        added = [layers.obstacles.get(hex_id, 0) for hex_id in self._hexes.tolist()]
        self._cover = self._map.top.astype(np.int32) - self._map.level
        self._cover[self._hexes] += np.maximum(added - self._map.obstacle[self._hexes], 0).astype(
            np.int32
        )
        self._opaque = np.zeros(self._map.grid.size, np.bool_)
        self._opaque[list(layers.opaque)] = True
        self._fine = self._map.fine if self._rules.sightline == "peak" else None
        if self._fine is not None:
            under = np.isin(self._fine.owner, self._hexes) & (self._fine.level != NO_GROUND)
            self._cells = np.flatnonzero(under)

    def hides(self, a: Ints, b: Ints) -> Mask:
        """For flat ids of pairs that see each other without the overlay."""
        span = self._map.grid.distance(a, b)
        hidden = np.zeros(len(a), np.bool_)
        if len(self._hexes):
            crossings = self._crossed_cells if self._fine is not None else self._crossed_hexes
            hidden[crossings(a, b, span)] = True
        # At close range, units and the shape of the hill matter. Such lines are few and short.
        close_rule = self._rules.rule_set.close_range
        nearby = np.concatenate([self._units, self._hexes]) if close_rule else self._units
        close = np.flatnonzero((span > 1) & (span <= CLOSE_RANGE))
        if close_rule:
            hidden[close] = False
        if len(nearby) and len(close):
            close = close[self._passes_near(a[close], b[close], span[close], nearby)]
            lines, which = np.unique(
                np.stack([a[close], b[close]], axis=1), axis=0, return_inverse=True
            )
            worked = [
                not explain_line(self._contents, self._layers, *line).clear
                for line in lines.tolist()
            ]
            hidden[close] = np.array(worked, np.bool_)[which.ravel()]
        if self._layers.max_range is not None:
            hidden |= span > self._layers.max_range
        return hidden & (span > 1)

    def _passes_near(self, a: Ints, b: Ints, span: Ints, hexes: Ints) -> Mask:
        grid, near = self._map.grid, np.zeros(len(a), np.bool_)
        detour = 1 if self._fine is None else 2 * CLOSE_RANGE  # peaks lie anywhere in their hexes
        at_once = max(1, _PRODUCTS_AT_ONCE // len(a))
        for start in range(0, len(hexes), at_once):
            some = hexes[start : start + at_once, None]
            near |= (grid.distance(a, some) + grid.distance(some, b) <= span + detour).any(axis=0)
        return near

    def _axial(self, ids: Ints) -> Points:
        (q, r), (q0, r0) = self._map.grid.axial(ids), self._map.grid.axial(0)
        return q - q0, r - r0

    def _crossed_hexes(self, a: Ints, b: Ints, span: Ints) -> Ints:
        """The places of the lines that one of the overlay's hexes blocks."""
        grid = self._map.grid
        (aq, ar), (bq, br), (xq, xr) = self._axial(a), self._axial(b), self._axial(self._hexes)
        dq, dr = bq - aq, br - ar
        width = np.maximum(np.maximum(abs(dq - dr), abs(2 * dq + dr)), abs(dq + 2 * dr))
        line, which = _near_lines((aq, ar), (dq, dr), width // 3, (xq, xr))
        dq, dr, q, r = dq[line], dr[line], xq[which] - aq[line], xr[which] - ar[line]
        run, span = hex_distance(q, r), span[line]
        on_edge = 3 * abs(dq * r - dr * q) == width[line]
        hexside = on_edge & ((dq == dr) | (dq == -2 * dr) | (dr == -2 * dq))
        on_line = (run < span) & (hex_distance(dq - q, dr - r) < span) & (hexside | ~on_edge)
        line, hexes, hexside = line[on_line], self._hexes[which[on_line]], hexside[on_line]
        blocks = self._blocks(a[line], b[line], hexes, self._map.level[hexes])
        if self._rules.hexside == "both":
            # The two hexes of a hexside add up to twice the point of the line between them.
            dq, dr, q, r, run, span = (v[on_line][hexside] for v in (dq, dr, q, r, run, span))
            first, second = a[line[hexside]], b[line[hexside]]
            start_q, start_r = grid.axial(first)
            other = grid.id_at_axial(
                start_q + 2 * dq * run // span - q, start_r + 2 * dr * run // span - r
            )
            missing = (other == NOWHERE) | ~self._map.present[other]
            other = np.where(missing, hexes[hexside], other)
            blocks[hexside] &= self._blocks(first, second, other, self._map.level[other])
        return np.compress(blocks, line)

    def _crossed_cells(self, a: Ints, b: Ints, span: Ints) -> Ints:
        """The same for peak-to-peak lines, from the raster cells of the overlay's hexes."""
        assert self._fine is not None
        fine, width = self._fine, self._fine.level.shape[1]
        (ay, ax), (by, bx) = (np.divmod(fine.peak[end].astype(np.int64), width) for end in (a, b))
        dy, dx, (y, x) = by - ay, bx - ax, np.divmod(self._cells, width)
        line, which = _near_lines((ay, ax), (dy, dx), (abs(dy) + abs(dx) - 1) // 2, (y, x))
        y, x, cells = y[which], x[which], self._cells[which]
        hexes = fine.owner.ravel()[cells].astype(np.int64)
        between = ((y - ay[line]) * (y - by[line]) <= 0) & ((x - ax[line]) * (x - bx[line]) <= 0)
        between &= (hexes != a[line]) & (hexes != b[line])
        line, hexes, levels = line[between], hexes[between], fine.level.ravel()[cells[between]]
        return np.compress(self._blocks(a[line], b[line], hexes, levels), line)

    def _blocks(self, a: Ints, b: Ints, hexes: Ints, levels: NDArray[np.int16]) -> Mask:
        """Whether each hex, which is on its line, fails the test of slopes."""
        grid = self._map.grid
        end_a, end_b = (self._map.ground[end].astype(np.int32) + self._rules.eye for end in (a, b))
        from_a, from_b = grid.distance(a, hexes), grid.distance(b, hexes)
        # Between level ends, the nearer one has the steeper view.
        run = np.where((end_a < end_b) | ((end_a == end_b) & (from_a < from_b)), from_a, from_b)
        rise, climb = levels + self._cover[hexes] - np.minimum(end_a, end_b), abs(end_a - end_b)
        blocks = self._contents.table.steeper(rise, run, climb, grid.distance(a, b))
        return blocks | self._opaque[hexes] | (self._rules.overtop & (rise > climb))


def _near_lines(start: Points, heading: Points, reach: Ints, points: Points) -> tuple[Ints, Ints]:
    """The (line, point) pairs in which |heading × (point - start)| is at most the line's reach."""
    largest = max(abs(values).max(initial=0) for values in (*start, *points, *heading))
    dtype: Any = np.int32 if largest < 1 << 14 else np.int64
    offset = (heading[0] * start[1] - heading[1] * start[0]).astype(dtype)
    first, second, reach, x, y = (v.astype(dtype) for v in (*heading, reach, *points))

    def found() -> Iterator[Ints]:
        yield np.empty((2, 0), np.int64)
        lines_at_once = min(len(first), _PRODUCTS_AT_ONCE // 16) or 1
        points_at_once = _PRODUCTS_AT_ONCE // lines_at_once
        for line in range(0, len(first), lines_at_once):
            lines = slice(line, line + lines_at_once)
            for point in range(0, len(x), points_at_once):
                some = slice(point, point + points_at_once)
                cross = first[lines] * y[some, None]
                cross -= second[lines] * x[some, None]
                cross -= offset[lines]
                near = np.flatnonzero(np.abs(cross, out=cross) <= reach[lines])
                yield np.stack([near % cross.shape[1] + line, near // cross.shape[1] + point])

    line, point = np.concatenate(list(found()), axis=1)
    return line, point
