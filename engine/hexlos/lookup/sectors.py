"""Range and facing: the part of the map that each unit looks at."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hexlos.checks import whole, wrong
from hexlos.errors import QueryError
from hexlos.grid import Grid, Ints, hex_distance
from hexlos.grid.layout import from_axial, to_axial
from hexlos.limits import MAX_NUMBER
from hexlos.matrix import Mask, Tiling, Words
from hexlos.matrix.tiling import PLACES, SIDE
from hexlos.terrain.given import refuse_masked

_EDGE = 1e-7
"""In degrees: less than lies between the directions of any two hexes."""
_LONGEST_LISTED = 64
"""Up to this range a unit's hexes are listed, even on a map that is little larger."""


class Sectors(NamedTuple):
    """Each has a value for each unit, or is None."""

    max_range: Ints | None
    facing: NDArray[np.float64] | None
    arc: NDArray[np.float64] | None

    @classmethod
    def checked(cls, count: int, max_range: Any, facing: Any, arc: Any) -> "Sectors | None":
        """None if every unit looks everywhere."""
        if max_range is facing is arc is None:
            return None
        if (facing is None) != (arc is None):
            raise QueryError("give `facing` and `arc` together: a direction, and the whole width")
        ranges = facings = arcs = None
        if max_range is not None:
            ranges = _for_each(max_range, "`max_range`", count)
            for value in {*ranges.tolist()}:
                whole(value, "`max_range`", 0, MAX_NUMBER, QueryError)
        if facing is not None:
            # The caller's type may be too narrow to hold 360.
            facings = _for_each(facing, "`facing`", count).astype(np.float64)
            arcs = _for_each(arc, "`arc`", count).astype(np.float64)
            if not np.isfinite(facings).all():
                raise wrong("`facing`", facing, "it must be a number of degrees", QueryError)
            if not ((arcs >= 0) & (arcs <= 360)).all():
                raise wrong("`arc`", arc, "it must be from 0 to 360 degrees", QueryError)
        return cls(None if ranges is None else ranges.astype(np.int64), facings, arcs)

    @property
    def ranges_differ(self) -> bool:
        return self.max_range is not None and len({*self.max_range.tolist()}) > 1

    def listed_range(self, grid: Grid) -> int | None:
        """The longest range, if asking about each hex within it costs less than a viewshed."""
        if self.max_range is None:
            return None
        longest = min(int(self.max_range.max(initial=0)), grid.diameter)
        return longest if longest <= _LONGEST_LISTED or 64 * longest**2 < grid.size else None

    def sole_range(self, grid: Grid) -> int | None:
        """`listed_range`, if every unit looks that far, and all round."""
        return None if self.facing is not None or self.ranges_differ else self.listed_range(grid)

    def hold(self, grid: Grid, units: Any, a: Any, b: Ints, ranged: bool = True) -> Mask:
        """Whether each hex `b` lies in the sector of the unit with that number, which is at `a`."""
        held = np.ones(len(b), np.bool_)
        if ranged and self.max_range is not None:
            held &= grid.distance(a, b) <= self.max_range[units]
        if self.facing is not None and self.arc is not None:
            aside = (grid.bearing(a, b) - self.facing[units] % 360 + 180) % 360 - 180
            held &= (abs(aside) <= self.arc[units] / 2 + _EDGE) | (a == b)
        return held


def within(grid: Grid, ids: Ints, reach: int) -> tuple[Ints, Ints]:
    """The positions within `reach` of each hex, in order of id: its place in `ids`, and theirs."""
    row, col = np.divmod(ids.astype(np.int32), grid.cols)
    down, across = _disc(grid.page_layout, reach)
    parity = (col if grid.flat_topped else row) & 1
    rows, cols = down[parity] + row[:, None], across[parity] + col[:, None]
    inside = np.flatnonzero((rows.view(np.uint32) < grid.rows) & (cols.view(np.uint32) < grid.cols))
    return inside // down.shape[1], (rows * grid.cols + cols).take(inside).astype(np.int64)


def words_within(grid: Grid, tiling: Tiling, ids: Ints, reach: int) -> Words:
    """The same positions, as a row of words for each hex."""
    tile, place = np.divmod(tiling.places.take(ids), PLACES)
    down, across = np.divmod(tile, tiling.across)
    discs = _discs_as_words(grid.page_layout, grid.flat_topped, tiling, reach)
    words: Words = discs[place, down, across]
    return words.reshape(len(ids), tiling.count)


@lru_cache(maxsize=8)
def _discs_as_words(layout: str, flat_topped: bool, tiling: Tiling, reach: int) -> Words:
    """(a hex's place, its tile's row and column, any tile's row and column), as a view."""
    spare, (down, across) = -(-reach // SIDE), _disc(layout, reach)
    sides = tiling.down + spare, tiling.across + spare
    words = np.zeros((PLACES, 2 * sides[0] + 1, 2 * sides[1] + 1), np.uint64)
    for place, (row, col) in enumerate(np.ndindex(SIDE, SIDE)):
        parity = (col if flat_topped else row) & 1
        rows, cols = down[parity] + row + SIDE * sides[0], across[parity] + col + SIDE * sides[1]
        bits = np.uint64(1) << (rows % SIDE * SIDE + cols % SIDE).astype(np.uint64)
        np.bitwise_or.at(words[place], (rows // SIDE, cols // SIDE), bits)
    windows = sliding_window_view(words, (tiling.down, tiling.across), axis=(1, 2))
    return windows[:, sides[0] :: -1, sides[1] :: -1]


@lru_cache(maxsize=32)
def _disc(layout: str, reach: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Rows down and columns across, from a hex in an even and in an odd line, in reading order."""
    dq, dr = np.indices((2 * reach + 1,) * 2).reshape(2, -1) - reach
    near, discs = hex_distance(dq, dr) <= reach, []
    for parity in (0, 1):
        q, r = to_axial(layout, parity, parity)
        col, row = from_axial(layout, q + dq[near], r + dr[near])
        discs.append(np.array([row, col])[:, np.lexsort((col, row))] - parity)
    down, across = np.stack(discs, axis=1).astype(np.int32)
    return down, across


def _for_each(given: Any, name: str, count: int) -> NDArray[Any]:
    refuse_masked(given, name)
    try:
        values = np.asarray(given)
    except ValueError:
        values = np.array(None)
    if values.size and values.dtype.kind not in "iuf":
        raise wrong(name, given, "give a number, or one for each unit", QueryError)
    if values.ndim and values.size != count:
        raise QueryError(f"{name} has {values.size:,} values, for {count:,} units")
    return values.ravel() if values.ndim else values.repeat(count)
