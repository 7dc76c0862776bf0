"""Range and facing: the part of the map that a unit looks at.

On a large map, `in_sector` tests a list of hexes. Otherwise a sector is drawn once, as a stencil
of bits, which is then moved about.
"""

import threading
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, reduce
from itertools import count, repeat
from operator import or_
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from hexlos.grid import Grid, Ints, hex_distance, to_axial
from hexlos.grid.layout import LINE_SPACING, Floats, spacings
from hexlos.matrix import Mask, Tiling, Words
from hexlos.matrix.tiling import PLACES, SIDE

_EDGE = 1e-7
"""In degrees: less than lies between the directions of any two hexes."""
_MOST_BYTES_KEPT, _MOST_KEPT = 1 << 24, 1 << 17
"""Of stencils. Either leaves room for the largest batch of units."""
_FULL, _EVEN_AND_ODD = np.uint8(0xFF), np.array([0x55, 0xAA], np.uint8).reshape(2, 1, 1)
_SIX_SIDES = np.arange(0, 360, 60).reshape(6, 1, 1, 1, 1)

Offsets = tuple[Any, Any]
"""Axial: dq and dr."""
Sector = tuple[Any, Any, Any]
"""`max_range`, `facing` and `arc`. Each is None, a number, or an array."""
EVERYWHERE: Sector = None, None, None


def in_sector(grid: Grid, sector: Sector, offsets: Offsets) -> Any:
    """Whether the hexes at `offsets` from a unit are in its sector. All of them broadcast."""
    max_range, facing, arc = sector
    inside = True if max_range is None else hex_distance(*offsets) <= max_range
    if facing is None:
        return inside
    x, y = grid.on_page(*offsets)
    left, right = (x * np.cos(edge) + y * np.sin(edge) <= 0 for edge in _arc_edges(facing, arc))
    return inside & _in_arc(arc, left, right, np.True_)


def _arc_edges(facing: Any, arc: Any) -> Floats:
    """For the left edge and the right: the angle of its outward normal, in radians from x to y."""
    middle, half = np.float64(facing) % 360, arc / np.float64(2) + _EDGE  # bytes do not hold 360
    return np.radians([middle - half + 180, middle + half])


def _in_arc(arc: Any, left: Any, right: Any, true: Any) -> Any:
    """Inside both edges of a narrow arc, one of a wide arc, and none of a circle: flags or bits."""
    halves = (arc + np.float64(2 * _EDGE)) // 180
    return left & right | (left | right) & true * (halves > 0) | true * (halves > 1)


def turned(sector: Sector) -> Sector:
    """The sector in which a hex finds the units that have it in theirs."""
    max_range, facing, arc = sector
    return max_range, None if facing is None else facing % 360 + 180, arc


def within(grid: Grid, ids: Ints, reach: int, sector: Sector = EVERYWHERE) -> tuple[Ints, Ints]:
    """The positions within `reach` of each hex, in order of id: its place in `ids`, and theirs.

    They are also in `sector`, whose arrays are columns, with a value for each hex.
    """
    row, col = np.divmod(ids.astype(np.int32), grid.cols)
    down, across, dq, dr = _disc(grid.page_layout, reach)
    parity = (col if grid.flat_topped else row) & 1
    rows, cols = down.take(parity, 0) + row[:, None], across.take(parity, 0) + col[:, None]
    inside = (rows.view(np.uint32) < grid.rows) & (cols.view(np.uint32) < grid.cols)
    if sector is not EVERYWHERE:
        inside &= in_sector(grid, sector, (dq[parity], dr[parity]))
    found = np.flatnonzero(inside)
    return found // down.shape[1], (rows * grid.cols + cols).take(found).astype(np.int64)


@lru_cache(maxsize=32)
def _disc(layout: str, reach: int) -> NDArray[np.int32]:
    """Rows down, columns across, dq and dr: from a hex in an even line, and in an odd one."""
    down, across = np.indices((2 * reach + 1,) * 2).reshape(2, -1) - reach
    discs = []
    for parity in (0, 1):
        dq, dr = _offsets(layout, parity, down, across)
        discs.append(np.array([down, across, dq, dr], np.int32)[:, hex_distance(dq, dr) <= reach])
    return np.stack(discs, axis=1)


def _offsets(layout: str, parity: Any, down: Any, across: Any) -> Offsets:
    """To the hexes so many rows down and columns across, from one in an even or an odd line."""
    q, r = to_axial(layout, parity, parity)
    far_q, far_r = to_axial(layout, parity + across, parity + down)
    return far_q - q, far_r - r


def stencils(grid: Grid, places: Ints, sector: Sector) -> Words:
    """(unit, down, across): the sectors of units at these places of the middle tile, in words.

    A sector has straight edges, so each row is filled up to where an edge crosses it. Even and
    odd columns are filled apart, since one may be half a hex lower than the other.
    """
    # Axes: edge, unit, even or odd columns, row, and the row's byte in each tile.
    max_range, facing, arc = (v if v is None else np.array(v).reshape(-1, 1, 1, 1) for v in sector)
    reach = grid.diameter if max_range is None else int(max_range.max())
    above, beside = (min(-(-reach // SIDE), (side - 1) // SIDE) for side in grid.shape)
    x, y = _row_starts(grid, above, beside).take(places, axis=1)
    width, step = 2 * beside + 1, 2 * spacings(grid.layout)[0]
    filled, starts = _filled_rows(width)

    def inside(edges: Floats, distance: Any = 0) -> Any:
        """Each edge is so far from the unit. No cosine is quite 0."""
        right, down = np.cos(edges), np.sin(edges)
        crossing = (distance - x * right - y * down) / (step * right)
        pairs = np.minimum(np.maximum(crossing + 1, 0), 4 * width).astype(np.intp)
        return filled[starts.take(pairs)].view(np.uint8) ^ _FULL * (right < 0)

    bits: Any = _EVEN_AND_ODD
    if facing is not None:
        left, right = inside(_arc_edges(facing, arc))
        bits = bits & _in_arc(arc, left, right, _FULL)
    if max_range is not None:
        sides = np.radians(_SIX_SIDES + (0 if grid.flat_topped else 30))
        bits = bits & np.bitwise_and.reduce(inside(sides, (max_range + 0.5) * LINE_SPACING))
    words: Words = (bits[:, 0] | bits[:, 1]).swapaxes(1, 2).copy().view(np.uint64).swapaxes(1, 2)
    words[:, above, beside] |= np.uint64(1) << places.astype(np.uint64)  # it lies on an arc's edges
    return words


@lru_cache(maxsize=8)
def _row_starts(grid: Grid, above: int, beside: int) -> Floats:
    """x and y of the first two hexes in each row of a stencil, from each place of its middle."""
    row, col = np.divmod(np.arange(PLACES).reshape(-1, 1, 1, 1), SIDE)
    down = np.arange((2 * above + 1) * SIDE)[:, None] - (above * SIDE + row)
    across = np.arange(2)[:, None, None] - (beside * SIDE + col)
    offsets = _offsets(grid.page_layout, (col if grid.flat_topped else row) & 1, down, across)
    return np.array(np.broadcast_arrays(*grid.on_page(*offsets)))


@lru_cache(maxsize=32)
def _filled_rows(width: int) -> tuple[NDArray[np.void], Ints]:
    """Overlapping rows of `width` bytes; and by n, which has just its first n pairs of bits set."""
    ramps = np.zeros((4, 2 * width), np.uint8)
    ramps[:, :width], ramps[:, width] = _FULL, (0, 0b11, 0b1111, 0b111111)
    full_bytes, more_pairs = np.divmod(np.arange(4 * width + 1), 4)
    rows = np.ndarray(ramps.size - width + 1, f"V{width}", ramps, strides=(1,))
    return rows, more_pairs * 2 * width + width - full_bytes


def covered(grid: Grid, ids: Ints, sector: Sector, steps: Callable[[int], Iterable[slice]]) -> Mask:
    """By id, the positions in the sector of any of these hexes."""
    tiling = Tiling(*grid.shape)
    units, words = np.zeros(grid.size, np.bool_), np.zeros((tiling.down, tiling.across), np.uint64)
    units[ids] = True
    places = tiling.pack(units)

    @cache
    def around_one(place: int) -> Words:
        return np.ascontiguousarray(stencils(grid, np.array([place]), sector)[0])

    @lru_cache(maxsize=1)  # tiles are taken in order of their words, so that full ones share this
    def around_all(word: int) -> Words:
        return reduce(or_, (around_one(n) for n in range(PLACES) if word >> n & 1))

    tiles = places.argsort()[np.count_nonzero(places == 0) :]
    for some in steps(len(tiles)):
        for tile in tiles[some].tolist():
            around, (row, col) = around_all(places.item(tile)), divmod(tile, tiling.across)
            top, left = row - len(around) // 2, col - around.shape[1] // 2
            part = words[max(top, 0) : top + len(around), max(left, 0) : left + around.shape[1]]
            part |= around[max(-top, 0) :, max(-left, 0) :][: len(part), : part.shape[1]]
    return tiling.unpack(words.ravel())


class SectorRows(threading.local):
    """Units' sectors, as a word for each tile of a small map.

    It keeps the stencil of each sector and place that it has met, with a margin as wide as the
    map. A unit's row is then a window on that, and many windows are one gather.
    """

    def __init__(self, grid: Grid) -> None:
        tiling = Tiling(*grid.shape)
        self._grid, shape = grid, (2 * tiling.down - 1, 2 * tiling.across - 1)
        room = min(_MOST_BYTES_KEPT // (8 * shape[0] * shape[1]), _MOST_KEPT)
        self._kept = np.empty((room, *shape), np.uint64)  # what is not filled takes no memory
        self._starts: dict[tuple[Any, ...], int] = {}
        """By place and sector: the first word of its stencil."""
        tiles, self._places = np.divmod(tiling.places, PLACES)
        down, across = np.divmod(tiles, tiling.across)
        self._corners = (tiling.down - 1 - down) * shape[1] + tiling.across - 1 - across
        windows = self._kept.size - self._kept[0].size + self._corners[0] + 1
        sides = windows, tiling.down, tiling.across
        self._windows = as_strided(self._kept, sides, (8, 8 * shape[1], 8))

    def of(self, ids: Ints, sector: Sector) -> Words:
        """(unit, tile), for flat ids. The sector's arrays have a value for each."""
        each = [v.ravel().tolist() if type(v) is np.ndarray else repeat(v) for v in sector]
        places = self._places.take(ids).tolist()
        try:
            starts = map(self._starts.__getitem__, zip(places, *each))  # noqa: B905
            corners = np.fromiter(starts, np.int64, len(places))
        except KeyError:
            self._keep(set(zip(places, *each)))  # noqa: B905
            return self.of(ids, sector)
        corners += self._corners.take(ids)
        rows: Words = self._windows[corners].reshape(len(ids), -1)
        return rows

    def _keep(self, keys: set[tuple[Any, ...]]) -> None:
        if len(self._starts) + len(keys) > len(self._kept):
            self._starts.clear()
        new, first = list(keys.difference(self._starts)), len(self._starts)
        places, *sector = (None if v[0] is None else v for v in zip(*new, strict=True))
        drawn = stencils(self._grid, np.array(places), tuple(sector))  # type: ignore[arg-type]
        kept = self._kept[first : first + len(new)]
        top, left = (kept.shape[1] - drawn.shape[1]) // 2, (kept.shape[2] - drawn.shape[2]) // 2
        kept[:] = 0
        kept[:, top : top + drawn.shape[1], left : left + drawn.shape[2]] = drawn
        self._starts.update(zip(new, count(first * kept[0].size, kept[0].size)))
